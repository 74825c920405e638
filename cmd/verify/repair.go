package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/verify/dsl"
	"example.com/verify/internal/environ"
	"example.com/verify/internal/serve/loop"
	"example.com/verify/internal/usage"
	"example.com/verify/pipeline"
	"example.com/verify/result"
)

// agentGrace is how long an interrupted agent has before it is killed.
const agentGrace = 5 * time.Second

func (c *cli) repairCommand() *cobra.Command {
	var out outputs
	var base string
	cmd := &cobra.Command{
		Use:   "repair [flags] -- AGENT...",
		Short: "Have an agent mend the problems, round by round, until the checks pass",
		Long: `Verify, give the brief to the agent's command on stdin, and repeat until a pass,
a stall or budget.attempts. Every problem counts, old ones too. The agent's
command is your own, and is not confined. Its output goes to stderr.`,
		Example: `  verify repair -- claude -p --permission-mode acceptEdits
  verify repair -- codex exec --sandbox workspace-write -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, agent []string) error {
			if err := cmp.Or(checkBase(cmd), out.prepare(c)); err != nil {
				return err
			}
			run, err := c.repair(cmd.Context(), base, agent)
			if err != nil {
				return errors.Join(err, out.writeFailure(c, reportOfFailure(cmd.Context(), err)))
			}
			return out.write(c, run)
		},
	}
	cmd.Flags().SetInterspersed(false)
	addLoopBaseFlag(cmd, &base)
	out.addFlags(cmd)
	return cmd
}

func (c *cli) repair(ctx context.Context, base string, agent []string) (*result.Run, error) {
	program, err := c.findAgent(agent[0])
	if err != nil {
		return nil, usage.Errorf("the agent's command: %w", err)
	}
	l, err := c.openLoop(ctx, base)
	if err != nil {
		return nil, err
	}
	run, gaveUp, err := l.Repair(ctx, loop.Repair{
		Watch: c.watchAttempt,
		Note:  func(message string) { c.say("%s", message) },
		Mend:  func(ctx context.Context, brief string) error { return c.runAgent(ctx, program, agent[1:], brief) },
	})
	if gaveUp != "" {
		c.say("giving up, with the work NOT verified: %s", gaveUp)
		run.Notes = append(run.Notes, "the repair gave up: "+gaveUp)
	}
	return run, err
}

func (c *cli) findAgent(name string) (string, error) {
	if filepath.Base(name) == name {
		return exec.LookPath(name)
	}
	path, err := filepath.Abs(c.path(name))
	if err != nil {
		return "", err
	}
	return exec.LookPath(path)
}

func (c *cli) watchAttempt() (pipeline.Observer, func(*result.Run)) {
	progress := c.progress()
	return progress, func(run *result.Run) {
		progress.Close()
		if run != nil && run.Progress != nil {
			p := run.Progress
			c.say("attempt %d of %d %s: %d fixed, %d new, %d remaining",
				p.Attempt, p.MaxAttempts, run.Verdict, p.Fixed, p.New, p.Remaining)
		}
	}
}

// runAgent runs one round's agent. It stays in our process group, so that it can use the terminal.
func (c *cli) runAgent(ctx context.Context, program string, args []string, brief string) error {
	c.say("giving the brief to %s", filepath.Base(program))
	agent := exec.CommandContext(ctx, program, args...)
	agent.Dir, agent.Stdin, agent.Stdout, agent.Stderr = c.dir, strings.NewReader(brief), c.stderr, c.stderr
	agent.Env = append(environ.Without(c.env, dsl.CacheKeyVariable), agentVariable+"=1")
	agent.Cancel = func() error { return agent.Process.Signal(os.Interrupt) }
	agent.WaitDelay = agentGrace
	err := agent.Run()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case agent.ProcessState == nil:
		return fmt.Errorf("start the agent: %w", err)
	case !agent.ProcessState.Success():
		c.say("the agent ended with %s; verifying what it left", agent.ProcessState)
	}
	return nil
}
