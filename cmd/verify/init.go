package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/verify/dsl"
	"example.com/verify/internal/textfile"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/workspace"
	"example.com/verify/verifiers"
)

// An initStep is one thing that init sets up in a project.
type initStep func(context.Context, *workspace.Workspace) error

func (c *cli) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Detect the project's stacks, and write the HCL that uses them",
		Long: `Detect the project's stacks, and write verify.hcl and verify.profiles.hcl for them.
They hold what verify run uses when there is no verify.hcl. No file is overwritten.`,
		Args: cobra.NoArgs,
	}
	// A step with a flag of its own adds that to cmd, and does nothing unless it is given.
	steps := []initStep{
		c.initAgentsOr(cmd, c.initHCL(cmd)),
		c.initCI(cmd),
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ws, err := open(cmd.Context(), c, workspace.Open)
		if err != nil {
			return err
		}
		for _, step := range steps {
			if err := step(cmd.Context(), ws); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

func (c *cli) initHCL(cmd *cobra.Command) initStep {
	expand := cmd.Flags().Bool("expand", false,
		"write every stage in full, where a use block would follow each release")
	return func(ctx context.Context, ws *workspace.Workspace) error { return c.writePresets(ctx, ws, *expand) }
}

// writePresets writes the presets that are in use, so the project's configuration stays what it was.
func (c *cli) writePresets(ctx context.Context, ws *workspace.Workspace, expand bool) error {
	own, err := ws.Sources()
	if err != nil {
		return err
	}
	tree := ws.LazySnapshot(ctx)
	hcl, err := ws.OrPresets(ctx, workspace.HCL{Sources: own}, tree)
	if err != nil {
		return err
	}
	if len(hcl.Sources) == 0 {
		const example = `stage "test" { command = ["make", "test"] }`
		return usage.Errorf("there is no project of a known stack in %s; write a verify.hcl with a stage, such as: %s",
			ws.Root, example)
	}
	presets := hcl.Sources[:len(hcl.Sources)-len(own)]
	if expand && len(presets) > 0 {
		hcl.Sources = presets // without the defaults of the project's other files
		config, err := ws.Load(hcl, tree)
		if err != nil {
			return err
		}
		presets[0].Text = verifiers.Expanded(config)
	}
	for _, source := range presets {
		if err := c.create(ws.Root, source); err != nil {
			return err
		}
	}
	for _, source := range own {
		if !source.InModule {
			fmt.Fprintln(c.stdout, "kept", sanitize(source.Name))
		}
	}
	return nil
}

// create writes a file of the project unless there is one, and says which it did.
func (c *cli) create(root string, source dsl.Source) error {
	err := textfile.Create(filepath.Join(root, filepath.FromSlash(source.Name)), source.Text)
	switch {
	case errors.Is(err, fs.ErrExist):
		fmt.Fprintln(c.stdout, "kept", source.Name)
	case err != nil:
		return fmt.Errorf("write %s: %w", source.Name, err)
	default:
		fmt.Fprintln(c.stdout, "wrote", source.Name)
	}
	return nil
}
