package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/internal/cienv"
	"example.com/verify/internal/usage"
	"example.com/verify/pipeline"
	"example.com/verify/reports"
)

func (c *cli) planCommand() *cobra.Command {
	var sel selection
	var shards int
	var timed []string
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
				return c.printShards(cmd.Context(), p, opts, shards, timed)
			}
			if len(timed) > 0 {
				return usage.Errorf("--durations balances shards; give their number with --shards")
			}
			plan, err := p.Plan(cmd.Context(), opts)
			if err != nil {
				return err
			}
			return reports.WritePlan(c.stdout, reports.Format(strings.ToLower(c.formatName)), plan)
		},
	}
	sel.addFlags(cmd)
	cmd.Flags().IntVar(&shards, "shards", 0,
		"split the stages into `N` self-contained groups, and print them as a GitHub matrix")
	cmd.Flags().StringArrayVar(&timed, "durations", nil, "balance the groups by the JSON report in `FILE` (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("shard", "shards")
	return cmd
}

// printShards prints a matrix, balanced by the reports in the files and by this project's own runs.
func (c *cli) printShards(
	ctx context.Context, p *pipeline.Pipeline, opts pipeline.Options, n int, files []string,
) error {
	runs, err := c.readReports(ctx, files)
	if err != nil {
		return err
	}
	groups, split, err := p.BalancedShards(ctx, opts, n, runs)
	if err != nil {
		return err
	}
	return c.printJSON(cienv.NewMatrix(groups, func(index int) string {
		return pipeline.Shard{Index: index, Count: n, Split: split}.String()
	}))
}
