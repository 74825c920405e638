package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/exec/capture"
	"example.com/verify/internal/show"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/workspace"
	"example.com/verify/parsers"
	"example.com/verify/reports"
	"example.com/verify/result"
)

func (c *cli) parseCommand() *cobra.Command {
	var opts parsers.Options
	cmd := &cobra.Command{
		Use:   "parse PARSER [FILE]",
		Short: "Find the problems in a saved log or report",
		Long: "Find the problems in a saved log or report, or in stdin. " +
			"The parsers are " + strings.Join(parsers.Names(), ", ") + ", and the parser blocks of the HCL.",
		Example:   "  verify parse maven ci.log --log-root /home/runner/work/shop/shop",
		Args:      cobra.RangeArgs(1, 2),
		ValidArgs: parsers.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.parse(cmd.Context(), args[0], append(args, "-")[1], opts)
		},
	}
	cmd.Flags().StringVar(&opts.Dir, "dir", ".", "the `DIR` in which the tool ran, from the project root")
	cmd.Flags().StringVar(&opts.LogRoot, "log-root", "",
		"the `PATH` at which the project root stood when the log was written")
	return cmd
}

func (c *cli) parse(ctx context.Context, parser, file string, opts parsers.Options) error {
	format, err := c.format()
	if err != nil {
		return err
	}
	ws, err := open(ctx, c, workspace.Open)
	if err != nil {
		return err
	}
	tree, err := ws.Worktree.Snapshot(ctx)
	if err != nil {
		return err
	}
	opts.Root, opts.Dir, opts.FS, opts.Files = ws.Root, filepath.ToSlash(opts.Dir), os.DirFS(ws.Root), tree.Paths
	if !slices.Contains(parsers.Names(), parser) {
		config, _, err := ws.LoadConfig(ctx, workspace.Fixed(tree))
		if err != nil {
			return err
		}
		opts.Custom = config.Parsers
	}
	input, name, err := c.input(ctx, file)
	if err != nil {
		return err
	}
	defer input.Close()
	found, err := parsers.Parse(parser, input, opts)
	if err != nil {
		return usage.Errorf("parse %s: %w", name, err)
	}
	flaky := len(found.Problems)
	found.Problems = slices.DeleteFunc(found.Problems, func(p result.Problem) bool {
		return p.Kind == result.KindFlakyTest
	})
	flaky -= len(found.Problems)
	if flaky > 0 {
		c.say("%s passed only on a rerun", show.Count(flaky, "flaky test"))
	}
	failed := slices.ContainsFunc(found.Problems, isError)
	if !failed && found.Counts != nil && found.Counts.Failed > 0 {
		failed, found.Problems = true, append(found.Problems, result.Problem{
			Kind: result.KindTestFailure, Category: result.CategoryTest, Severity: result.SeverityError,
			Message: show.Count(found.Counts.Failed, "test") + " failed, and the log does not say which",
		})
	}
	annotate.Quote(found.Problems, ws.Root, func(string) bool { return false })
	annotate.Redactor{Redactor: capture.NewRedactor(nil), InProject: tree.Has}.Problems("", found.Problems)
	annotate.Fingerprint(found.Problems)
	if err := reports.WriteProblems(c.stdout, format, found.Problems, c.style(c.stdout)); err != nil {
		return err
	}
	if found.Omitted > 0 {
		c.say("%d more problems are not listed", found.Omitted)
	}
	if failed {
		return statusFailed
	}
	return nil
}
