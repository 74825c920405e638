package main

import (
	"errors"

	"github.com/spf13/cobra"

	"example.com/verify/internal/serve/lsp"
	"example.com/verify/internal/usage"
)

func (c *cli) lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Help an editor with the HCL, over the Language Server Protocol on stdio",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := c.settings()
			if err != nil {
				return err
			}
			if settings.Config != "" {
				return usage.Errorf("lsp takes no --config: it finds the verify.hcl of each open file itself")
			}
			if err = lsp.Serve(cmd.Context(), settings, c.stdin, c.stdout); errors.Is(err, lsp.ErrNoShutdown) {
				return statusFailed // The protocol asks for this code.
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", true, "changes nothing; some editors always pass it")
	return cmd
}
