package runner

import (
	"context"
	"errors"
	"slices"

	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

// A process is a command's program, started once for each batch of its files.
type process struct {
	sandbox *sandbox.Sandbox
	journal *store.Run
	spec    sandbox.Spec
	// overflow returns a fault if the program has printed more than it may.
	overflow func() error

	// exit joins the exits of its calls, and is nil until one has run.
	exit *sandbox.Exit
	// stopped is why it did not end by itself.
	stopped error
	calls   int
}

// run calls the program for each batch, until it is stopped. observe sees each exit while its folders are still there.
func (p *process) run(ctx context.Context, batches [][]string, observe func(sandbox.Exit)) error {
	for i := 0; i < len(batches) && p.stopped == nil; i++ {
		spec := p.spec
		spec.Argv = slices.Concat(spec.Argv, batches[i])
		var err error
		if spec.Scratch, err = p.journal.Scratch(); err != nil {
			return err
		}
		exit, err := p.sandbox.Run(ctx, spec)
		if errors.Is(err, sandbox.ErrStateFolder) {
			return p.journal.Unusable(err)
		} else if err != nil {
			return err
		}
		observe(exit)
		p.journal.Later(exit.Release)
		p.add(exit)
		switch {
		case exit.Breach != "":
			p.stopped = faultf(result.CodeResourceExceeded,
				"it went past %s and was ended; reduce the scope, or ask for a higher limit", exit.Breach)
		case exit.Stopped:
			p.stopped = context.Cause(ctx)
		default:
			p.stopped = p.overflow()
		}
	}
	return nil
}

// add sums up one more call. The first failure stands.
func (p *process) add(next sandbox.Exit) {
	p.calls++
	if p.exit == nil {
		p.exit = &next
		return
	}
	if p.exit.Code == 0 && p.exit.Signal == "" {
		p.exit.Code, p.exit.Signal = next.Code, next.Signal
	}
	p.exit.Usage.CPUMs += next.Usage.CPUMs
	p.exit.Usage.PeakMemoryBytes = max(p.exit.Usage.PeakMemoryBytes, next.Usage.PeakMemoryBytes)
	p.exit.Connections = append(p.exit.Connections, next.Connections...)
}

// A shell ends with this plus a signal's number if that signal killed its last command.
const signalStatus = 128

// endedByItself reports whether the program ran, and was neither stopped nor killed.
func (p *process) endedByItself() bool {
	const lastSignal = 64
	return p != nil && p.exit != nil && p.stopped == nil && p.exit.Signal == "" &&
		(p.exit.Code <= signalStatus || p.exit.Code > signalStatus+lastSignal)
}
