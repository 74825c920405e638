//go:build linux || darwin

package helper

import "golang.org/x/sys/unix"

// suspendWorkers stops what is left of the tree, and reports whether that may wait for the next command.
// A server that a test left running must not, since it could answer the next run's tests with old code.
func (w *watch) suspendWorkers() bool {
	if len(w.plan.Workers) == 0 || !w.killAt.IsZero() {
		return false
	}
	w.tree.signal(unix.SIGSTOP)
	pids := w.tree.members()
	// Workers that have grown must not make the next command pass a limit.
	tooMany := w.plan.Processes > 0 && 2*len(pids) > w.plan.Processes
	return w.tree.holdsOnly(pids, w.plan.Workers) && !tooMany && !w.tooMuch(2*w.tree.owned(pids))
}

// countWorkersCPU gives the command the time that the workers used while it ran.
func (w *watch) countWorkersCPU() {
	before := w.workersCPU
	if w.workersCPU = 0; w.ending.Suspended {
		w.workersCPU = w.tree.cpuTime(w.tree.members())
	}
	w.ending.CPU = max(0, w.ending.CPU+w.workersCPU-before)
}

// serveWorkers runs plan after plan beside the workers that a command has left suspended.
// It returns the last report, when they are dead.
func (h *helper) serveWorkers(w *watch, confined thread) Report {
	for w.ending.Suspended {
		_ = h.link.Send(&Report{Ending: &w.ending})
		r := <-h.requests
		w = &watch{
			plan: w.plan, tree: w.tree, deaths: w.deaths, attempts: w.attempts, workersCPU: w.workersCPU, resumed: true,
		}
		if r.Plan == nil {
			return Report{Ending: w.kill()}
		}
		var err error
		r.Plan.Traced = nil // The thread has its filter.
		confined.do(func() { w.leader, err = h.forkExec(r.Plan, r.fds) })
		closeAll(r.fds)
		if err != nil {
			w.kill()
			return Report{Failure: failure(SetUp, "", err)}
		}
		w.running = true
		w.tree.signal(unix.SIGCONT)
		_ = h.link.Send(&Report{PID: w.leader})
		w.follow(h.requests)
	}
	return Report{Ending: &w.ending}
}

// kill ends suspended workers. They get no TERM, since they would then run with nobody watching.
func (w *watch) kill() *Ending {
	w.stop(Kill)
	return w.follow(nil)
}
