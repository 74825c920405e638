package main

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/serve/loop"
	"example.com/verify/internal/usage"
	"example.com/verify/project"
)

func (c *cli) openLoop(ctx context.Context, base string) (*loop.Loop, error) {
	return open(ctx, c, func(ctx context.Context, settings project.Settings) (*loop.Loop, error) {
		return loop.Open(ctx, settings, base)
	})
}

func addLoopBaseFlag(cmd *cobra.Command, base *string) {
	cmd.Flags().StringVar(base, "base", "",
		"hold the work to the merge base of `REV` and HEAD, and not to the worktree as it was at the start")
}

// agentVariable is set for the agent that repair starts.
const agentVariable = "VERIFY_REPAIR_AGENT"

// refuseAgent fails if the caller is the agent of `verify repair`. Its brief names commands
// that are meant for a person, such as `verify accept`, and it may try to run them itself.
func (c *cli) refuseAgent(cmd *cobra.Command, _ []string) error {
	if environ.Get(c.env, agentVariable) != "" {
		return usage.Errorf("%s is for a person, and the agent of verify repair may not run it; "+
			"say what you need accepted, and why", cmd.CommandPath())
	}
	return nil
}
