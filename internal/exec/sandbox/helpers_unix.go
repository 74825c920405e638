//go:build linux || darwin

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/result"
)

// idleTime is how long a helper waits for a command.
const idleTime = time.Second

// A helperKind is what a helper is born with.
type helperKind struct{ namespaces, ownNetwork bool }

func kindFor(namespaces bool, network dsl.Network) helperKind {
	return helperKind{namespaces, namespaces && !network.Open}
}

// A process is a running helper.
type process struct {
	pid  int
	link *helper.Link
	// gone means that it was killed under a command.
	gone bool
	// tracer is nil unless a command or its workers are traced.
	tracer *trace.Listener
}

// helpers holds those that are idle, since to start one costs more than a quick command.
type helpers struct {
	mu   sync.Mutex
	idle []*idler
}

// An idler is a helper that waits for a command, or is still being started.
type idler struct {
	kind helperKind
	// processes is the limit that it has taken on for good, or 0.
	processes int
	await     func() (*process, error)
}

// Warm has helpers started for that many commands with this network, unless they are
// idle already. They get ready while the caller works out its [Spec].
func (s *Sandbox) Warm(ctx context.Context, network dsl.Network, commands int) {
	level, err := s.Level(ctx)
	if err != nil {
		return
	}
	if level != result.LevelNone {
		defer func() { go s.shared.ofSystem() }()
	}
	kind := kindFor(level == result.LevelNamespaces, network)
	s.helpers.mu.Lock()
	defer s.helpers.mu.Unlock()
	for _, i := range s.helpers.idle {
		if i.kind == kind {
			commands--
		}
	}
	for range commands {
		i := &idler{kind: kind, await: sync.OnceValues(func() (*process, error) { return startHelper(kind) })}
		s.helpers.add(i)
		go i.await() //nolint:errcheck // whoever takes it is told
	}
}

// CloseIdleHelpers ends the idle helpers, and waits for them. Call it when there are no more commands
// for now: in a container whose first process reaps nothing, an orphan would stay a zombie.
func (s *Sandbox) CloseIdleHelpers() {
	var ending sync.WaitGroup
	defer ending.Wait()
	for {
		i := s.helpers.remove(func(*idler) bool { return true })
		if i == nil {
			return
		}
		ending.Go(i.dismiss)
	}
}

func (i *idler) dismiss() {
	if p, err := i.await(); err == nil {
		p.dismiss()
	}
}

// offer keeps a helper that has run a command under a limit of processes.
func (h *helpers) offer(p *process, kind helperKind, processes int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.add(&idler{kind, processes, func() (*process, error) { return p, nil }})
}

func (h *helpers) add(i *idler) {
	h.idle = append(h.idle, i)
	time.AfterFunc(idleTime, func() {
		if h.remove(func(other *idler) bool { return other == i }) != nil {
			i.dismiss()
		}
	})
}

// take returns an idle helper, or else a new one.
func (h *helpers) take(kind helperKind, processes int) (*process, error) {
	fits := func(i *idler) bool { return i.kind == kind && (i.processes == 0 || i.processes == processes) }
	if i := h.remove(fits); i != nil {
		return i.await()
	}
	return startHelper(kind)
}

func (h *helpers) remove(wanted func(*idler) bool) *idler {
	h.mu.Lock()
	defer h.mu.Unlock()
	at := slices.IndexFunc(h.idle, wanted)
	if at < 0 {
		return nil
	}
	i := h.idle[at]
	h.idle = slices.Delete(h.idle, at, at+1)
	return i
}

// startHelper starts this program again. Its own session keeps a terminal's
// Ctrl-C from it, and from the command.
func startHelper(kind helperKind) (*process, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	pair, err := socketPair()
	if err != nil {
		return nil, fmt.Errorf("make a socket pair: %w", err)
	}
	defer unix.Close(pair[1])
	pid, err := spawn(kind, []string{helper.Name}, &syscall.ProcAttr{
		Dir:   "/",
		Env:   []string{"GOMAXPROCS=4"},
		Files: []uintptr{null.Fd(), null.Fd(), null.Fd(), uintptr(pair[1])},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		_ = unix.Close(pair[0])
		if kind.namespaces {
			return nil, fmt.Errorf("create a user namespace: %w", err)
		}
		return nil, fmt.Errorf("start the helper process: %w", err)
	}
	return &process{pid: pid, link: helper.NewLink(pair[0])}, nil
}

func socketPair() ([2]int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(pair[0])
		unix.CloseOnExec(pair[1])
	}
	return pair, err
}

// dismiss ends a helper, and waits for it.
func (p *process) dismiss() {
	p.link.HangUp()
	p.link.Close()
	reap(p.pid)
	p.stopTracing()
}

func (p *process) stopTracing() {
	if p.tracer != nil {
		p.tracer.Stop()
		p.tracer = nil
	}
}

func reap(pid int) {
	for {
		if _, err := syscall.Wait4(pid, nil, 0, nil); !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}
