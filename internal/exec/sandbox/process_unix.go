//go:build linux || darwin

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

// answerPatience is how long a helper has to stop a tree before it is killed itself.
const answerPatience = helper.Grace + 10*time.Second

// execute runs a job that its level has made ready.
func (s *Sandbox) execute(ctx context.Context, j *job) (Exit, error) {
	out, err := newOutput(j.Stdout, j.Stderr)
	if err != nil {
		return Exit{}, err
	}
	defer out.drain()
	p, err := s.dispatch(ctx, j, int(out.ends[0].Fd()), int(out.ends[1].Fd()))
	if err != nil {
		return Exit{}, err
	}
	ending, err := p.follow(ctx, j)
	used := p.tracer.Take()
	switch {
	case err != nil || ending.Survivors || p.gone:
		p.dismiss()
	case ending.Suspended:
		j.worker.process = p
	default:
		p.stopTracing()
		s.helpers.offer(p, j.helperKind(), j.Limits.Processes)
	}
	if err != nil {
		return Exit{}, err
	}
	j.lackIf(ending.Survivors, "tree")
	exit := Exit{
		Code:    ending.Status.ExitStatus(),
		Stopped: ending.Stopped,
		Trace:   used,
		Breach:  describeBreach(ending.Breach, j.Limits),
		Usage:   result.Usage{PeakMemoryBytes: ending.PeakMemory, CPUMs: ending.CPU.Milliseconds()},
	}
	exit.TriedNetwork = ending.TriedNetwork
	if signal := ending.Status.Signal(); ending.Status.Signaled() {
		exit.Code, exit.Signal = 128+int(signal), unix.SignalName(signal)
		if exit.Signal == "" {
			exit.Signal = signal.String()
		}
	}
	return exit, nil
}

// dispatch gives the job to a helper.
func (s *Sandbox) dispatch(ctx context.Context, j *job, stdout, stderr int) (*process, error) {
	order := &helper.Order{Plan: &helper.Plan{
		Program: j.Program, Dir: j.Dir, Argv: j.Argv, Env: j.env,
		Memory: j.Limits.Memory, Processes: j.Limits.Processes, CPUs: j.Limits.CPUs,
		Root: j.root, Restrictions: j.restrictions, Traced: j.traced,
	}}
	if j.worker != nil {
		order.Plan.Workers = j.Worker.Processes
		if p := j.worker.processFor(j, order.Plan); p != nil {
			p.tracer.Restart(j.traceOptions(ctx))
			if p.link.Send(order, stdout, stderr) == nil {
				return p, nil
			}
			p.dismiss()
			j.worker.startAfresh(j, order.Plan)
		}
	}
	p, err := s.helpers.take(j.helperKind(), j.Limits.Processes)
	if err != nil || p.link.Send(order, stdout, stderr) == nil {
		return p, err
	}
	p.dismiss() // it may have died while it was idle
	if p, err = startHelper(j.helperKind()); err != nil {
		return nil, err
	}
	if err := p.link.Send(order, stdout, stderr); err != nil {
		p.dismiss()
		return nil, fmt.Errorf("instruct the helper process: %w", err)
	}
	return p, nil
}

func (j *job) traceOptions(ctx context.Context) trace.Options {
	opts := trace.Options{Program: j.Program, Argv: j.Argv, Parts: j.Parts}
	opts.Walkers = collect(j.host.Tools, func(t *toolneeds.Tool) []string { return t.Walkers })
	if j.cache != nil {
		opts.Before = func(path string) { j.cache.before(ctx, path) }
	}
	return opts
}

func (j *job) helperKind() helperKind { return kindFor(j.root != nil, j.Network) }

// follow reads the helper's reports until the tree is dead.
func (p *process) follow(ctx context.Context, j *job) (*helper.Ending, error) {
	ended := make(chan struct{})
	var stopper sync.WaitGroup
	stopper.Go(func() { p.stopWhenDone(ctx, ended) })
	defer stopper.Wait()
	defer close(ended)
	leader := 0
	for {
		var report helper.Report
		listeners, err := p.link.Receive(&report)
		switch {
		case err != nil:
			return p.lost(ctx, j, leader), nil
		case report.Failure != nil:
			return nil, refused(j, report.Failure)
		case report.Ending != nil:
			return report.Ending, nil
		case report.Tracing && len(listeners) == 1:
			p.tracer = trace.Listen(listeners[0], j.traceOptions(ctx))
			continue
		}
		if p.tracer == nil {
			j.cache.cannotSee(ctx)
		}
		leader = report.PID
		j.serveProxyInside(listeners)
	}
}

func (p *process) stopWhenDone(ctx context.Context, ended <-chan struct{}) {
	select {
	case <-ended:
		return
	case <-ctx.Done():
	}
	how := helper.Terminate
	if _, breached := errors.AsType[breachError](context.Cause(ctx)); breached {
		how = helper.Kill
	}
	_ = p.link.Send(&helper.Order{Stop: how})
	_ = unix.Kill(p.pid, unix.SIGCONT) // An unconfined command can suspend its parent.
	select {
	case <-ended:
	case <-time.After(answerPatience):
		_ = unix.Kill(p.pid, unix.SIGKILL)
		p.link.HangUp()
	}
}

// lost stands in for the report of a helper that was killed. The command may
// have run, so this is a failure and not an error. A PID namespace dies with
// its helper; elsewhere, the command's process group is all that we can find.
func (p *process) lost(ctx context.Context, j *job, leader int) *helper.Ending {
	if p.gone = true; j.root == nil && leader > 1 {
		_ = unix.Kill(-leader, unix.SIGKILL)
	}
	return &helper.Ending{Status: syscall.WaitStatus(unix.SIGKILL), Stopped: ctx.Err() != nil, Survivors: j.root == nil}
}

func refused(j *job, failure *helper.StartError) error {
	switch {
	case failure.Step == helper.SetUp:
		return failure
	case failure.Step == helper.Exec && errors.Is(failure, unix.ENOENT) && exists(j.Program):
		const cause = "its interpreter is missing, or lies outside the sandbox and needs `reads`"
		return fmt.Errorf("%w %s: %s: %w", ErrNotExecutable, j.Program, cause, failure)
	default:
		return fmt.Errorf("%w %s: %w", ErrNotExecutable, j.Program, failure)
	}
}

// serveProxyInside accepts on sockets of the command's own network: the
// proxy's first, then one for each local port.
func (j *job) serveProxyInside(fds []int) {
	for i, fd := range fds {
		file := os.NewFile(uintptr(fd), "listener")
		listener, err := net.FileListener(file)
		_ = file.Close()
		switch {
		case err != nil: // The command's connections are refused.
		case i == 0:
			j.proxy.Serve(listener)
		default:
			j.proxy.Forward(listener, j.root.Ports[i])
		}
	}
}
