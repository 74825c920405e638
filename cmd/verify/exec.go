package main

import (
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"example.com/verify/agentcmds"
	"example.com/verify/internal/usage"
	"example.com/verify/reports"
	"example.com/verify/result"
)

type execFlags struct {
	// shared holds what the flags say of every request.
	shared    result.Request
	timeout   time.Duration
	lines     []string
	file      string
	keepGoing bool
}

func (c *cli) execCommand() *cobra.Command {
	var f execFlags
	cmd := &cobra.Command{
		Use:   "exec [PROFILE [-- ARG...]]",
		Short: "Run one profile, as a model would request it",
		Long: `Run one profile, as a model would request it. It exits 0 on success, 1 if the command
failed, 3 if it could not run, and 4 if it was refused or waits for approval.

A search that finds nothing succeeds, and so does a diff that finds a difference.
Programs are looked up on PATH outside the project, unless the profile names a file.`,
		Example: `  verify exec maven.test --reason 'check the fix' -- -Dtest=CartTest
  verify exec --line 'git log --oneline -20'
  echo '{"profile": "git.status"}' | verify exec --request - --format json`,
		ValidArgsFunction: c.completeProfile,
		RunE:              func(cmd *cobra.Command, args []string) error { return c.exec(cmd, f, args) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.lines, "line", nil,
		"run the profile that fits a command `LINE`, which no shell reads (repeatable)")
	flags.BoolVar(&f.keepGoing, "keep-going", false, "go on to the next --line after a failure")
	flags.StringVar(&f.file, "request", "", "read a JSON request from `FILE`; - is standard input")
	flags.StringVar(&f.shared.WorkingDirectory, "dir", "", "run in the folder `DIR`, relative to the project root")
	flags.StringVar(&f.shared.Reason, "reason", "", "record `TEXT` as the reason")
	flags.DurationVar(&f.timeout, "timeout", 0, "end it after `TIME`; more than the profile's needs approval")
	flags.StringVar(&f.shared.Memory, "memory", "",
		"limit its memory to `SIZE`; more than the profile's needs approval")
	addBaseFlag(cmd)
	for _, flag := range []string{"line", "dir", "reason", "timeout", "memory"} {
		cmd.MarkFlagsMutuallyExclusive("request", flag)
	}
	return cmd
}

func (c *cli) exec(cmd *cobra.Command, f execFlags, args []string) error {
	format, err := c.format()
	if err != nil {
		return err
	}
	opts, err := catalogOptions(cmd)
	if err != nil {
		return err
	}
	if (len(args) > 0) == (len(f.lines) > 0 || f.file != "") {
		return usage.Errorf("give one of a profile, --line or --request; verify profiles lists the profiles")
	}
	ctx := cmd.Context()
	catalog, err := open(ctx, c, agentcmds.Open)
	if err != nil {
		return err
	}
	if f.file != "" {
		input, _, err := c.input(ctx, f.file)
		if err != nil {
			return fmt.Errorf("--request: %w", err)
		}
		defer input.Close()
		res, err := catalog.ExecJSON(ctx, input, opts)
		if err != nil {
			return err
		}
		return c.printResult(format, res)
	}

	var first error
	for _, req := range f.requests(args) {
		res, err := catalog.Exec(ctx, req, opts)
		if err != nil {
			return err
		}
		if err = c.printResult(format, res); ctx.Err() != nil {
			return statusCancelled
		}
		if first == nil {
			first = err
		}
		if err != nil && !f.keepGoing {
			break
		}
	}
	return first
}

func (f execFlags) requests(args []string) []result.Request {
	req := f.shared
	req.TimeoutSeconds = int(math.Ceil(f.timeout.Seconds()))
	if len(args) > 0 {
		req.Profile, req.ExtraArgs = args[0], args[1:]
		return []result.Request{req}
	}
	requests := make([]result.Request, len(f.lines))
	for i, line := range f.lines {
		req.Line = line
		requests[i] = req
	}
	return requests
}

// printResult prints a result, and returns the status of one that is not a success.
func (c *cli) printResult(format reports.Format, res *result.Command) error {
	switch err := reports.WriteCommand(c.stdout, format, res, c.style(c.stdout)); {
	case err != nil || res.OK:
		return err
	case res.Code.Refused():
		return statusRefused
	case res.Code.Unverified():
		return statusUnverified
	case res.Code == result.CodeCancelled:
		return statusCancelled
	}
	return statusFailed
}
