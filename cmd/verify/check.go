package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/verify/agentcmds"
	"example.com/verify/dsl"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/workspace"
	"example.com/verify/reports"
	"example.com/verify/result"
)

func (c *cli) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Validate the HCL, and run nothing",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return c.check(cmd.Context()) },
	}
}

func isError(p result.Problem) bool { return p.Severity == result.SeverityError }

func (c *cli) check(ctx context.Context) error {
	format, err := c.format()
	if err != nil {
		return err
	}
	ws, err := open(ctx, c, workspace.Open)
	if err != nil {
		return err
	}
	forPerson := format == reports.Text || format == reports.Agent
	config, hcl, err := ws.LoadConfig(ctx, ws.LazySnapshot(ctx))
	var mistakes *dsl.Error
	switch {
	case errors.As(err, &mistakes) && !forPerson:
		return errors.Join(statusUsage, reports.WriteProblems(c.stdout, format, mistakes.Problems, reports.Options{}))
	case err != nil:
		return err
	case len(config.Files) == 0:
		return usage.Errorf("there is no verify.hcl in %s, and no stack was detected there", ws.Root)
	}
	problems := slices.Concat(config.Warnings, agentcmds.Check(config, ws.Root))
	var verdict error
	if slices.ContainsFunc(problems, isError) {
		verdict = statusUsage
	}
	if !forPerson {
		return errors.Join(verdict, reports.WriteProblems(c.stdout, format, problems, reports.Options{}))
	}
	if len(problems) > 0 {
		err := errors.Join(verdict, reports.WriteProblems(c.stderr, reports.Text, problems, c.style(c.stderr)))
		if err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(c.stdout, "The configuration (%s) is valid. Stages: %d. Profiles: %d.\n",
		hcl.From, len(config.Stages), len(config.Profiles))
	return err
}
