package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/dsl"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/serve/ci"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/workspace"
)

// initCI adds --ci, which writes a job at the top of the repository.
func (c *cli) initCI(cmd *cobra.Command) initStep {
	system := cmd.Flags().String("ci", "", "also write a job for `SYSTEM`: "+strings.Join(ci.Systems(), ", "))
	source := cmd.Flags().String("ci-source", "",
		"the job builds verify from the git repository at `URL` (default: its variable VERIFY_SOURCE)")
	completeFlag(cmd, "ci", ci.Systems())
	return func(ctx context.Context, ws *workspace.Workspace) error {
		if !cmd.Flags().Changed("ci") && *source == "" {
			return nil
		}
		opts := ci.JobOptions{Project: ws.Worktree.Git.Prefix, Source: *source}
		if config, _, err := ws.LoadConfig(ctx, ws.LazySnapshot(ctx)); err == nil {
			opts.SharesCache = config.Cache.URL != ""
		}
		job, err := ci.NewJob(*system, opts)
		if err != nil {
			return err
		}
		top, err := snapshot.Top(ctx, ws.Root, ws.Env)
		if err != nil {
			return err
		}
		if top == "" {
			return usage.Errorf("a CI job belongs in a repository, and %s is in none; run git init", ws.Root)
		}
		path := filepath.Join(top, filepath.FromSlash(job.Path))
		if old, err := os.ReadFile(path); err == nil && string(old) != job.Text {
			c.say("%s is not the job that init writes; "+
				"to get that, move the file aside, run this again, and join the two", job.Path)
		} else if *source == "" {
			c.say("set the CI variable VERIFY_SOURCE to the address of a clone of verify; the job fails until then")
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		return c.create(top, dsl.Source{Name: job.Path, Text: []byte(job.Text)})
	}
}
