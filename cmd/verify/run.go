package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"example.com/verify/pipeline"
	"example.com/verify/reports"
	"example.com/verify/result"
)

func (c *cli) runCommand() *cobra.Command {
	var sel selection
	var out outputs
	cmd := &cobra.Command{
		Use:   "run [STAGE...]",
		Short: "Run the stages, and what they need",
		Long: `Run the stages, and what they need. A STAGE is a name such as test, or one instance
such as 'test[api]'.

At a timeout, Ctrl-C, TERM or a hang-up (unless under nohup), each command and its
children get TERM, and KILL two seconds later. The report is still written. A second
signal ends verify, though no sooner than three seconds after the first.`,
		Example: `  verify run
  verify run test --format agent
  verify run --base main --only-new --output sarif=verify.sarif`,
		ValidArgsFunction: c.completeFromConfig(stageNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := out.prepare(c); err != nil {
				return err
			}
			opts, err := sel.options(cmd, args)
			if err != nil {
				return err
			}
			run, err := c.run(cmd.Context(), opts, out.format)
			if err != nil {
				return errors.Join(err, out.writeFailure(c, reportOfFailure(cmd.Context(), err)))
			}
			return out.write(c, run)
		},
	}
	sel.addFlags(cmd)
	out.addFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&sel.OnlyNew, "only-new", false, "pass if every error is one that the base has too")
	flags.BoolVar(&sel.Fix, "fix", false, "keep the edits of formatters")
	flags.BoolVar(&sel.FailFast, "fail-fast", false, "stop at the first failure")
	return cmd
}

func (c *cli) run(ctx context.Context, opts pipeline.Options, format reports.Format) (*result.Run, error) {
	p, err := open(ctx, c, pipeline.Open)
	if err != nil {
		return nil, err
	}
	// A model reads stderr too, where lines of progress would only cost it tokens.
	if format != reports.Agent || c.isTerminal(c.stderr) {
		progress := c.progress()
		defer progress.Close()
		opts.Observer = progress
	}
	return p.Run(ctx, opts)
}
