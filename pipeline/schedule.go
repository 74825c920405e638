package pipeline

import (
	"context"
	"slices"

	"github.com/sourcegraph/conc"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/glob"
)

// A schedule runs steps in parallel, each after those that it waits for. Among
// steps that may start, the one declared first does.
type schedule struct {
	parallel int
	failFast bool
	// waits counts what each step still waits for, and next is its reverse.
	waits   map[*step]int
	next    map[*step][]*step
	ready   []*step
	running []*step
}

func newSchedule(steps []*step, waitsFor func(*step) []*step, parallel int, failFast bool) *schedule {
	s := &schedule{parallel: parallel, failFast: failFast, waits: map[*step]int{}, next: map[*step][]*step{}}
	for _, st := range steps {
		s.waits[st] = 0
	}
	for _, st := range steps {
		for _, earlier := range waitsFor(st) {
			if _, scheduled := s.waits[earlier]; scheduled {
				s.waits[st]++
				s.next[earlier] = append(s.next[earlier], st)
			}
		}
		if s.waits[st] == 0 {
			s.ready = append(s.ready, st)
		}
	}
	return s
}

// run calls do once for every step, even after ctx has ended, so that each has a result.
func (s *schedule) run(ctx context.Context, do func(context.Context, *step)) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var workers conc.WaitGroup
	defer workers.Wait()
	finished := make(chan *step, len(s.waits))
	for range len(s.waits) {
		for st := s.take(); st != nil; st = s.take() {
			workers.Go(func() {
				defer func() { finished <- st }()
				do(ctx, st)
			})
		}
		st := <-finished
		if s.failFast && st.blocks() {
			stop(failedFast{st.Name})
		}
		s.release(st)
	}
}

// failedFast is why a run was stopped by --fail-fast.
type failedFast struct{ stage string }

func (f failedFast) Error() string { return f.stage + " failed" }
func (f failedFast) Unwrap() error { return context.Canceled }

// take returns a step that may start now, or nil.
func (s *schedule) take() *step {
	if len(s.running) >= s.parallel {
		return nil
	}
	i := slices.IndexFunc(s.ready, func(st *step) bool {
		return !slices.ContainsFunc(s.running, func(other *step) bool { return clash(st.Stage, other.Stage) })
	})
	if i < 0 {
		return nil
	}
	st := s.ready[i]
	s.ready, s.running = slices.Delete(s.ready, i, i+1), append(s.running, st)
	return st
}

func (s *schedule) release(done *step) {
	s.running = slices.DeleteFunc(s.running, func(st *step) bool { return st == done })
	for _, st := range s.next[done] {
		if s.waits[st]--; s.waits[st] == 0 {
			at, _ := slices.BinarySearchFunc(s.ready, st, func(a, b *step) int { return a.position - b.position })
			s.ready = slices.Insert(s.ready, at, st)
		}
	}
}

// clash reports whether two stages may write the same files, in the project or in a cache.
func clash(a, b *dsl.Stage) bool {
	return runner.Footprint(a.Command).Overlaps(runner.Footprint(b.Command)) || glob.Set(a.Caches).Overlaps(b.Caches)
}
