package main

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/internal/usage"
	"example.com/verify/internal/version"
	"example.com/verify/project"
	"example.com/verify/reports"
	"example.com/verify/result"
)

// A cli holds the process's streams and environment, and the flags that every command takes.
type cli struct {
	stdin, stdout, stderr *os.File
	env                   []string

	dir, config, sandbox string
	vars                 []string
	formatName           string
	// parsed means that the command line was understood, so that an error is not one of usage.
	parsed bool
}

func (c *cli) commands() []*cobra.Command {
	return []*cobra.Command{
		c.runCommand(),
		c.watchCommand(),
		c.initCommand(),
		c.planCommand(),
		c.checkCommand(),
		c.fmtCommand(),
		c.profilesCommand(),
		c.execCommand(),
		c.approveCommand(),
		c.denyCommand(),
		c.auditCommand(),
		c.showCommand(),
		c.parseCommand(),
		c.reportCommand(),
		c.doctorCommand(),
		c.cleanCommand(),
		c.cacheCommand(),
		c.mcpCommand(),
		c.lspCommand(),
		c.hookCommand(),
		c.repairCommand(),
		c.reviewCommand(),
		c.acceptCommand(),
	}
}

func (c *cli) execute(ctx context.Context, args []string) status {
	root := &cobra.Command{
		Use:           "verify",
		Short:         "Run a project's checks in a sandbox, and say what is wrong and where",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			c.parsed = err == nil
			return err
		},
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&c.dir, "directory", "C", ".", "work as if started in `DIR`")
	flags.StringVar(&c.config, "config", "", "read the HCL at `PATH` instead of the project's verify.hcl")
	flags.StringArrayVar(&c.vars, "var", nil, "set a variable of the HCL, as `NAME=VALUE` (repeatable)")
	flags.StringVar(&c.formatName, "format", "text", "print the result as `FORMAT`: "+strings.Join(formatNames(), ", "))
	flags.StringVar(&c.sandbox, "sandbox", "auto", "confine commands at `LEVEL`: "+strings.Join(levelNames(), ", "))
	completeFlag(root, "format", formatNames())
	completeFlag(root, "sandbox", levelNames())

	root.AddCommand(c.commands()...)
	root.SetArgs(args)
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !c.parsed {
		err = usage.Errorf("%w\nhint: see %s --help", err, cmd.CommandPath())
	}
	return c.exitStatus(ctx, err)
}

// settings returns what the flags say of the project.
func (c *cli) settings() (project.Settings, error) {
	s := project.Settings{Dir: c.dir, Env: c.env, Config: c.config, Vars: map[string]string{}}
	for _, assignment := range c.vars {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok {
			return s, usage.Errorf("--var %q has no value; write --var NAME=VALUE", assignment)
		}
		s.Vars[name] = value
	}
	level := strings.ToLower(c.sandbox)
	if !slices.Contains(levelNames(), level) {
		levels := strings.Join(levelNames(), ", ")
		return s, usage.Errorf("there is no sandbox level %q; use one of %s", c.sandbox, levels)
	}
	if level != "auto" {
		s.Sandbox = result.Level(level)
	}
	for _, stream := range []*os.File{c.stdout, c.stderr} {
		info, err := stream.Stat()
		if err == nil && (info.Mode().IsRegular() || info.Mode().Type() == fs.ModeNamedPipe) {
			s.Logs = append(s.Logs, info)
		}
	}
	return s, nil
}

// open calls one of the functions that open a project, with the settings of the flags.
func open[T any](ctx context.Context, c *cli, opener func(context.Context, project.Settings) (T, error)) (T, error) {
	settings, err := c.settings()
	if err != nil {
		var none T
		return none, err
	}
	return opener(ctx, settings)
}

// path resolves a path of the command line against -C.
func (c *cli) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.dir, name)
}

func (c *cli) format() (reports.Format, error) {
	return reports.ParseFormat(c.formatName)
}

func levelNames() []string {
	return []string{
		"auto",
		string(result.LevelNamespaces),
		string(result.LevelLandlock),
		string(result.LevelSeatbelt),
		string(result.LevelNone),
	}
}

func formatNames() []string {
	var names []string
	for _, format := range reports.Formats() {
		names = append(names, string(format))
	}
	return names
}
