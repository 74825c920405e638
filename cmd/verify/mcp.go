package main

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"example.com/verify/internal/serve/mcp"
	"example.com/verify/internal/usage"
)

func (c *cli) mcpCommand() *cobra.Command {
	var opts mcp.Options
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve verification and the profiles to a coding agent, over MCP on stdio",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if opts.DetachAfter <= 0 {
				return usage.Errorf("--detach-after is %s; give a time above zero, such as 45s", opts.DetachAfter)
			}
			settings, err := c.settings()
			if err = cmp.Or(err, checkBase(cmd)); err != nil {
				return err
			}
			return mcp.Serve(cmd.Context(), settings, opts, c.stdin, c.stdout)
		},
	}
	addLoopBaseFlag(cmd, &opts.Base)
	cmd.Flags().DurationVar(&opts.DetachAfter, "detach-after", 45*time.Second,
		"after `DURATION`, a call returns an id and its work goes on in the background")
	return cmd
}
