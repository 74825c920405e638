package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/internal/serve/loop"
	"example.com/verify/internal/show"
)

func (c *cli) acceptCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "accept [ID...]",
		Short: "Accept findings that verify review shows, or the whole tree as it stands",
		Long: `Accept a change that you wanted and that verify holds against the agent, such
as a changed expectation, a removed test or an edit of verify.hcl. Run it yourself.

An ID from verify review covers that finding with that content, and nothing
later. With no ID, the tree as it stands becomes the base of the repair loop.
A run with --base takes no notice of either: give it --allow.`,
		PreRunE: c.refuseAgent,
		RunE: func(cmd *cobra.Command, ids []string) error {
			l, err := c.openLoop(cmd.Context(), "")
			if err != nil {
				return err
			}
			if len(ids) > 0 {
				return c.acceptFindings(cmd.Context(), l, ids)
			}
			if err := l.Accept(cmd.Context()); err != nil {
				return err
			}
			return c.printAccepted("Accepted. The agent's work is now compared with the tree as it stands.", "ID")
		},
	}
}

func (c *cli) acceptFindings(ctx context.Context, l *loop.Loop, ids []string) error {
	asJSON, err := c.listsJSON()
	if err != nil {
		return err
	}
	progress := c.progress()
	run, accepted, err := l.AcceptFindings(ctx, ids, progress)
	progress.Close()
	if err != nil {
		return err
	}
	if !asJSON {
		news := "Accepted " + show.Count(accepted, "finding") + "."
		if accepted == 0 {
			news = "That was accepted before, so nothing changed."
		}
		if err := c.printAccepted(news, strings.Join(ids, ",")); err != nil {
			return err
		}
	}
	return c.printWaiting(run, asJSON, "")
}

// printAccepted adds to the news that a run with its own base needs to be told again.
func (c *cli) printAccepted(news, allow string) error {
	if err := c.printLine("%s", news); err != nil {
		return err
	}
	return c.printLine("This holds for the repair loop and `verify review`. "+
		"A run with --base needs `--allow %s`.", allow)
}
