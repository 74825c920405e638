package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/verify/dsl"
	"example.com/verify/internal/textfile"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/workspace"
)

func (c *cli) fmtCommand() *cobra.Command {
	var checkOnly bool
	cmd := &cobra.Command{
		Use:   "fmt",
		Short: "Format the HCL, and list the files that changed",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return c.formatHCL(cmd.Context(), checkOnly) },
	}
	cmd.Flags().BoolVar(&checkOnly, "check", false, "change nothing, and exit 1 if a file would change")
	return cmd
}

func (c *cli) formatHCL(ctx context.Context, checkOnly bool) error {
	p, err := open(ctx, c, workspace.Find)
	if err != nil {
		return err
	}
	sources, err := p.Sources()
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return usage.Errorf("there is no verify.hcl in %s to format; verify init writes one", p.Root)
	}
	changed, err := reformat(sources)
	if err != nil {
		return err
	}
	for _, source := range changed {
		if !checkOnly {
			if err := writeSource(p.Root, source); err != nil {
				return fmt.Errorf("write %s: %w", source.Name, err)
			}
		}
		fmt.Fprintln(c.stdout, sanitize(source.Name))
	}
	if checkOnly && len(changed) > 0 {
		return statusFailed
	}
	return nil
}

// reformat returns the sources that change, or else the syntax errors of them all.
func reformat(sources []dsl.Source) ([]dsl.Source, error) {
	var changed []dsl.Source
	var all dsl.Error
	for _, source := range sources {
		if !source.IsHCL() {
			continue
		}
		text, err := dsl.Format(source)
		var mistakes *dsl.Error
		switch {
		case errors.As(err, &mistakes):
			all.Problems = append(all.Problems, mistakes.Problems...)
		case err != nil:
			return nil, err
		case !bytes.Equal(text, source.Text):
			changed = append(changed, dsl.Source{Name: source.Name, Text: text})
		}
	}
	if len(all.Problems) > 0 {
		return nil, &all
	}
	return changed, nil
}

// writeSource writes a source, whose name is absolute if it lies outside the project.
func writeSource(root string, source dsl.Source) error {
	path := source.Name
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	return textfile.Replace(path, source.Text)
}
