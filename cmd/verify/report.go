package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/verify/pipeline"
	"example.com/verify/reports"
	"example.com/verify/result"
)

func (c *cli) reportCommand() *cobra.Command {
	var out outputs
	var complete bool
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Merge saved JSON reports into one verdict, in any format",
		Long: `Merge saved JSON reports into one verdict, in any format. The verdict is never better
than its parts: where reports differ on a stage the worst stands, and one that errored or
was cancelled prevents a pass. Shards of different splits must still cover every stage.

Run shards with --shard, and not by the names of their stages: the first shard also
answers for the stages that the base had and the change lost.`,
		Example: "  verify report --complete shard-*.json --output sarif=verify.sarif",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := out.prepare(c); err != nil {
				return err
			}
			runs, err := c.readReports(cmd.Context(), files)
			if err != nil {
				return err
			}
			merged, err := pipeline.Merge(runs, complete)
			if err != nil {
				return err
			}
			return out.write(c, merged)
		},
	}
	out.addFlags(cmd)
	cmd.Flags().BoolVar(&complete, "complete", false, "fail if a configured stage is in none of the reports")
	return cmd
}

func (c *cli) readReports(ctx context.Context, files []string) ([]*result.Run, error) {
	var runs []*result.Run
	for _, file := range files {
		run, err := c.readReport(ctx, file)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (c *cli) readReport(ctx context.Context, file string) (*result.Run, error) {
	input, name, err := c.input(ctx, file)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	run, err := reports.Read(input)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return run, nil
}
