package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/sourcegraph/conc/panics"
	"github.com/spf13/cobra"

	"example.com/verify/internal/serve/clients"
	"example.com/verify/internal/serve/loop"
	"example.com/verify/internal/show"
	"example.com/verify/internal/usage"
)

const (
	// startTimeout is below the shortest time that a client gives a prompt's hook.
	startTimeout = 25 * time.Second
	// inputTimeout is how long a hook waits for a client that sends it nothing.
	inputTimeout = 5 * time.Second
	// hookGrace is how long the stages have to end, once the hook's time is up.
	hookGrace = 4 * time.Second
	// maxNotice keeps a notice well within the 10,000 characters that Claude Code takes.
	maxNotice = 2000
)

// A hook is one call of `verify hook` by a coding agent, the client. Clients let the agent stop
// if a hook fails or times out, and block it on exit code 2. So a hook always answers in time
// and exits 0, unless a signal arrives before the client's input does.
type hook struct {
	*cli
	moment  clients.Moment
	client  string
	base    string
	all     bool
	timeout time.Duration
}

func (c *cli) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Answer a coding agent's hooks; verify init --agent sets them up",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usage.Errorf("say which hook: verify hook start, or verify hook stop")
		},
	}
	start, stop := &hook{cli: c, moment: clients.Start}, &hook{cli: c, moment: clients.Stop}
	stopCommand := stop.command("Keep the agent from stopping until its work passes")
	stopCommand.Flags().BoolVar(&stop.all, "all", false, "block for the problems that the base has too")
	cmd.AddCommand(start.command("At a prompt, take the worktree as the base if the last work is settled"), stopCommand)
	return cmd
}

func (h *hook) command(short string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   string(h.moment),
		Short: short,
		Long:  short + ". It reads the client's JSON on stdin, answers in JSON, and exits 0 whatever the verdict.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return h.answer(h.decideInTime(cmd.Context(), cmd.Flags().Changed("directory")))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&h.client, "client", clients.Names()[0],
		"answer in the format of `CLIENT`: "+strings.Join(clients.Names(), ", "))
	flags.DurationVar(&h.timeout, "timeout", 0,
		"give up after `DURATION`; keep it below the client's timeout (default: below the client's default)")
	addLoopBaseFlag(cmd, &h.base)
	completeFlag(cmd, "client", clients.Names())
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return h.answer(loop.Decision{}, err) })
	return cmd
}

func (h *hook) answer(decision loop.Decision, err error) error {
	if errors.Is(err, statusCancelled) {
		return err
	}
	if err != nil && h.moment == clients.Stop {
		decision = loop.NotVerified(err.Error())
	} else if err != nil {
		decision = loop.Decision{Notice: "verify: the start of this work was not recorded: " + err.Error()}
	}
	decision.Notice = show.Clip(sanitize(decision.Notice), maxNotice)
	if decision.Notice != "" {
		fmt.Fprintln(h.stderr, decision.Notice)
	}
	client, _ := clients.Find(h.client)
	_ = client.WriteAnswer(h.stdout, h.moment, decision) // a client that does not read is gone
	return nil
}

// decideInTime returns at the deadline even if the work hangs or panics.
func (h *hook) decideInTime(ctx context.Context, dirGiven bool) (loop.Decision, error) {
	client, err := clients.Find(h.client)
	if err != nil {
		return loop.Decision{}, err
	}
	limit := cmp.Or(h.timeout, client.HookTimeout)
	if h.moment == clients.Start {
		limit = cmp.Or(h.timeout, startTimeout)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit,
		fmt.Errorf("the hook ran out of its %s; raise its --timeout, and the client's timeout above that", limit))
	defer cancel()
	event, err := h.readEvent(ctx, client)
	if err != nil {
		return loop.Decision{}, err
	}

	type outcome struct {
		decision loop.Decision
		err      error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		if caught := panics.Try(func() { o.decision, o.err = h.decide(ctx, event, dirGiven) }); caught != nil {
			o.err = fmt.Errorf("a fault in verify: %v", caught.Value)
		}
		if o.err != nil {
			o.err = cmp.Or(context.Cause(ctx), o.err)
		}
		done <- o
	}()
	overdue := make(chan struct{})
	context.AfterFunc(ctx, func() { time.AfterFunc(hookGrace, func() { close(overdue) }) })
	select {
	case o := <-done:
		return o.decision, o.err
	case <-overdue:
		return loop.Decision{}, context.Cause(ctx)
	}
}

func (h *hook) decide(ctx context.Context, event clients.Event, dirGiven bool) (loop.Decision, error) {
	settings, err := h.settings()
	if err != nil || event.Idle {
		return loop.Decision{}, err
	}
	if info, err := os.Stat(event.Dir); err == nil && info.IsDir() && !dirGiven {
		settings.Dir = event.Dir
	}
	l, err := loop.OpenSession(ctx, settings, h.base, event.Turn)
	if err != nil {
		return loop.Decision{}, err
	}
	if h.moment == clients.Start {
		return l.Start(ctx, event.Turn)
	}
	return l.Stop(ctx, event.Turn, h.all)
}

func (h *hook) readEvent(ctx context.Context, client clients.Client) (clients.Event, error) {
	read := make(chan clients.Event, 1)
	go func() { read <- client.ReadEvent(h.stdin, h.env, h.moment) }()
	select {
	case event := <-read:
		return event, nil
	case <-time.After(inputTimeout):
		return client.ReadEvent(strings.NewReader(""), h.env, h.moment), nil
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.Canceled) {
			return clients.Event{}, statusCancelled
		}
		return clients.Event{}, context.Cause(ctx)
	}
}
