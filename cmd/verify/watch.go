package main

import (
	"context"
	"fmt"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"example.com/verify/internal/serve/watch"
	"example.com/verify/internal/show"
	"example.com/verify/pipeline"
	"example.com/verify/reports"
	"example.com/verify/result"
)

func (c *cli) watchCommand() *cobra.Command {
	var sel selection
	cmd := &cobra.Command{
		Use:   "watch [STAGE...]",
		Short: "Run the stages now, and again after each edit",
		Example: `  verify watch
  verify watch test --fail-fast`,
		ValidArgsFunction: c.completeFromConfig(stageNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := sel.options(cmd, args)
			if err != nil {
				return err
			}
			return c.watch(cmd.Context(), opts)
		},
	}
	sel.addFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&sel.OnlyNew, "only-new", false, "pass if every error is one that the base has too")
	flags.BoolVar(&sel.FailFast, "fail-fast", false, "stop each run at its first failure")
	return cmd
}

func (c *cli) watch(ctx context.Context, opts pipeline.Options) error {
	format, err := c.format()
	if err != nil {
		return err
	}
	settings, err := c.settings()
	if err != nil {
		return err
	}
	view := &watchView{cli: c, ctx: ctx, format: format, live: c.isTerminal(c.stdout) && c.isTerminal(c.stderr)}
	defer view.endProgress()
	return watch.Run(ctx, settings, opts, view)
}

// A watchView shows each run in the place of the last on a terminal, and one after another elsewhere.
type watchView struct {
	*cli
	ctx    context.Context
	format reports.Format
	live   bool
	// heading says when the latest run began, and why. running shows its stages, and is nil between runs.
	heading string
	running *reports.Progress
	// notes were given since the last verdict. They are shown again if the screen is cleared.
	notes []string
}

func (v *watchView) Begin(edited []string) pipeline.Observer {
	v.heading = time.Now().Format(time.TimeOnly) + "  verifying"
	if len(edited) > 0 {
		v.heading += " after a change to " + show.Line(edited[0])
	}
	if len(edited) > 1 {
		v.heading += fmt.Sprintf(" and %d more", len(edited)-1)
	}
	if !v.startScreen() {
		fmt.Fprintln(v.stderr, v.heading)
	}
	v.running = v.progress()
	return v.running
}

// startScreen clears the terminal down to the heading, and reports whether there is one.
func (v *watchView) startScreen() bool {
	if v.live {
		fmt.Fprint(v.stderr, ansi.CursorHomePosition+ansi.EraseScreenBelow+v.heading+"\n")
		for _, note := range v.notes {
			fmt.Fprintln(v.stderr, note)
		}
		fmt.Fprintln(v.stderr)
	}
	return v.live
}

func (v *watchView) Outdated() {
	v.endProgress()
	fmt.Fprintln(v.stderr, "outdated: the project has changed")
}

func (v *watchView) Report(run *result.Run) error {
	v.endProgress()
	v.startScreen()
	if err := reports.Write(v.stdout, v.format, run, v.style(v.stdout)); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	v.sayWaiting()
	return nil
}

func (v *watchView) Fail(err error) {
	v.endProgress()
	_ = v.exitStatus(v.ctx, err) // the watch goes on, so there is no exit status
	v.sayWaiting()
}

func (v *watchView) Note(message string) {
	note := "note: " + show.Line(sanitize(message))
	v.notes = append(v.notes, note)
	if v.running != nil {
		v.running.Note(sanitize(message))
		return
	}
	fmt.Fprintln(v.stderr, note)
}

func (v *watchView) sayWaiting() {
	v.notes = nil
	fmt.Fprintln(v.stderr, "\nwatching for edits; Ctrl-C ends it")
}

func (v *watchView) endProgress() {
	if v.running != nil {
		v.running.Close()
		v.running = nil
	}
}
