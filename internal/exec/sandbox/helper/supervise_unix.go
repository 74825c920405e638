//go:build linux || darwin

package helper

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Polls start quickly, to catch a short command, and slow to this.
	firstPoll, slowestPoll = 10 * time.Millisecond, 100 * time.Millisecond
	// killPatience bounds the wait for a process that KILL does not end: one
	// stuck in the kernel, or run by another user through sudo.
	killPatience = 5 * time.Second
)

// A death is one child that was reaped.
type death struct {
	pid    int
	status syscall.WaitStatus
	usage  syscall.Rusage
	// last means that no child is left.
	last bool
}

// A watch follows one command's tree to its end.
type watch struct {
	plan   *Plan
	tree   *tree
	leader int
	ending Ending
	deaths <-chan death
	// attempts lasts as long as the network, and so passes from command to command beside workers.
	attempts *attempts
	// resumed means that the command runs beside the workers of an earlier one.
	resumed bool
	// workersCPU is the time that the workers had used when they were last suspended.
	workersCPU time.Duration
	// running is true until the command itself is reaped.
	running bool
	// killAt is zero until the tree is told to stop.
	killAt time.Time
	// largest is the peak resident size of any one process, as the kernel saw it.
	largest int64
	// excused means that a resident size past the limit turned out to be mostly shared.
	excused bool
}

// follow returns when the tree is dead, or when all that is left of it are suspended workers.
func (w *watch) follow(requests <-chan request) *Ending {
	interval := firstPoll
	poll := time.NewTimer(interval)
	defer poll.Stop()
	for !w.ending.Suspended && (w.deaths != nil || w.tree.escaped()) {
		select {
		case d, ok := <-w.deaths:
			switch {
			case ok:
				w.bury(d)
			case w.running && w.resumed: // The workers died before this command began.
				w.deaths, w.resumed = reap(), false
			default:
				w.deaths = nil
			}
		case r, ok := <-requests:
			if !ok {
				requests, r.Stop = nil, Kill
			}
			w.ending.Stopped = w.ending.Stopped || w.running
			w.stop(r.Stop)
		case <-poll.C:
			if !w.tick() {
				w.ending.Survivors = true
				return w.finish()
			}
			interval = min(2*interval, slowestPoll)
			poll.Reset(interval)
		}
	}
	return w.finish()
}

// reap reports each child's death, and closes the channel when none is left.
func reap() <-chan death {
	deaths := make(chan death, 64)
	go func() {
		defer close(deaths)
		for {
			var d death
			var err error
			if d.pid, err = syscall.Wait4(-1, &d.status, 0, &d.usage); interrupted(err) {
				continue
			} else if err != nil {
				return
			}
			d.last = childless()
			deaths <- d
		}
	}()
	return deaths
}

func (w *watch) bury(d death) {
	w.ending.CPU += time.Duration(d.usage.Utime.Nano() + d.usage.Stime.Nano())
	w.largest = max(w.largest, int64(d.usage.Maxrss)*maxRSSUnit) //nolint:unconvert // Its type varies by system.
	if d.pid != w.leader || !w.running {
		return
	}
	w.running, w.ending.Status = false, d.status
	if d.last {
		return
	}
	w.checkLimits()
	if w.ending.Suspended = w.suspendWorkers(); !w.ending.Suspended {
		w.stop(Terminate)
	}
}

func (w *watch) stop(how Stop) {
	now := time.Now()
	switch {
	case how == Kill:
		if w.killAt.IsZero() || w.killAt.After(now) {
			w.killAt = now
		}
		w.tree.signal(unix.SIGKILL)
	case w.killAt.IsZero():
		w.killAt = now.Add(Grace)
		w.tree.signal(unix.SIGTERM, unix.SIGCONT)
	}
}

// tick does what time has made due, and reports whether to keep waiting.
func (w *watch) tick() bool {
	if w.killAt.IsZero() || time.Now().Before(w.killAt) {
		w.checkLimits()
		return true
	}
	w.tree.signal(unix.SIGKILL)
	return time.Since(w.killAt) < killPatience
}

func (w *watch) checkLimits() {
	if breach := w.breach(); breach != 0 {
		w.ending.Breach = breach
		w.stop(Kill)
	}
}

func (w *watch) breach() Limit {
	pids := w.tree.members()
	if w.plan.Processes > 0 && len(pids) > w.plan.Processes {
		return Processes
	}
	used := w.tree.resident(pids)
	if w.tooMuch(used) {
		// Resident sizes count a shared page once per process, and files that are only mapped.
		used = w.tree.owned(pids)
		w.excused = w.excused || !w.tooMuch(used)
	}
	w.ending.PeakMemory = max(w.ending.PeakMemory, used)
	if w.tooMuch(used) {
		return Memory
	}
	return 0
}

func (w *watch) tooMuch(bytes int64) bool { return w.plan.Memory > 0 && bytes > w.plan.Memory }

func (w *watch) finish() *Ending {
	if w.running {
		w.ending.Status = syscall.WaitStatus(unix.SIGKILL)
	}
	w.countWorkersCPU()
	w.ending.TriedNetwork = w.attempts.grew()
	if !w.excused {
		// A peak between two polls is still a breach, unless it is the one that a child is born with.
		w.ending.PeakMemory = max(w.ending.PeakMemory, w.largest)
		if w.ending.Breach == 0 && w.tooMuch(w.largest) && w.largest > w.tree.inheritedPeak() {
			w.ending.Breach = Memory
		}
	}
	return &w.ending
}
