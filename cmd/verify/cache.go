package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/verify/internal/engine/cache/remote"
	"example.com/verify/internal/usage"
)

func (c *cli) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Set up a cache that machines share",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usage.Errorf("verify cache needs a subcommand; to make a key pair, run verify cache keygen")
		},
	}
	cmd.AddCommand(c.keygenCommand())
	return cmd
}

type keyPair struct {
	Public  string `json:"public"`
	Private string `json:"private"`
}

const keygenText = `public   %s
private  %s

Add the public key to trust, in the cache block of verify.hcl.
Set VERIFY_CACHE_KEY to the private key where trusted code alone runs, such as CI on the default branch.
`

func (c *cli) keygenCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "keygen",
		Short: "Print a new key pair for signing results",
		Long:  "Print a new key pair for signing results. Nothing is stored.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			asJSON, err := c.listsJSON()
			if err != nil {
				return err
			}
			public, private, err := remote.GenerateKey(name)
			if err != nil {
				return err
			}
			if asJSON {
				return c.printJSON(keyPair{public, private})
			}
			_, err = fmt.Fprintf(c.stdout, keygenText, public, private)
			return err
		},
	}
	cmd.Flags().StringVar(&name, "name", "ci", "the `NAME` that reports show beside the results that the key signed")
	return cmd
}
