package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.com/verify/internal/workspace"
)

func (c *cli) cleanCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "clean",
		Short: "Free this project's build trees and caches",
		Long:  "Free this project's build trees and caches. Its runs, audit log, approvals and repair loop are kept.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ws, err := open(cmd.Context(), c, workspace.Open)
			if err != nil {
				return err
			}
			sayWaiting := func() { fmt.Fprintln(c.stderr, "waiting for another verify in this project") }
			release, err := ws.Lock(cmd.Context(), sayWaiting)
			if err != nil {
				return err
			}
			defer release()
			freed, err := ws.Clean()
			if err != nil {
				return fmt.Errorf("clean: %w", err)
			}
			_, err = fmt.Fprintf(c.stdout, "Freed %s.\n", humanize.IBytes(uint64(freed)))
			return err
		},
	}
}
