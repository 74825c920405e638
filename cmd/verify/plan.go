package main

import (
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/internal/cienv"
	"example.com/verify/pipeline"
	"example.com/verify/reports"
)

func (c *cli) planCommand() *cobra.Command {
	var sel selection
	var shards int
	cmd := &cobra.Command{
		Use:   "plan [STAGE...]",
		Short: "Say what would run, and why",
		Long:  "Say what would run, and why. The formats are text, json and mermaid.",
		Example: `  verify plan --format mermaid
  verify plan --shards 3`,
		ValidArgsFunction: c.completeFromConfig(stageNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := sel.options(cmd, args)
			if err != nil {
				return err
			}
			p, err := open(cmd.Context(), c, pipeline.Open)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("shards") {
				groups, err := p.Shards(cmd.Context(), opts, shards)
				if err != nil {
					return err
				}
				return c.printJSON(cienv.NewMatrix(groups))
			}
			plan, err := p.Plan(cmd.Context(), opts)
			if err != nil {
				return err
			}
			return reports.WritePlan(c.stdout, reports.Format(strings.ToLower(c.formatName)), plan)
		},
	}
	sel.addFlags(cmd)
	cmd.Flags().IntVar(&shards, "shards", 0, "split the stages into `N` self-contained groups, and print them as a GitHub matrix")
	cmd.MarkFlagsMutuallyExclusive("shard", "shards")
	return cmd
}
