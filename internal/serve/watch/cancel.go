package watch

import (
	"slices"
	"sync"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/glob"
	"example.com/verify/pipeline"
	"example.com/verify/result"
)

// minGrace is how long an outdated stage with outputs may go on, if nothing says that they are worth more.
const minGrace = 3 * time.Second

// timings holds how long each stage has taken in this watch.
type timings map[string]timing

type timing struct{ last, longest time.Duration }

// A canceller ends a run that edits have outdated, at the moment when that loses least.
//
// A stage that is killed gives no result, and loses its outputs, since they may be half written. So the
// run goes on while it has a stage that the edits do not touch, or one whose outputs are worth the wait.
// It learns of stages as an observer. Those calls come before the next stage starts.
type canceller struct {
	pipeline.Observer
	graph  *plan.Graph
	now    func() time.Time
	cancel func()

	mu      sync.Mutex
	timings timings
	// running holds when each stage began, and outdated when an edit first touched each.
	running, outdated map[string]time.Time
	timer             *time.Timer
}

func newCanceller(next pipeline.Observer, g *plan.Graph, t timings, now func() time.Time, cancel func()) *canceller {
	return &canceller{
		Observer: next, graph: g, timings: t, now: now, cancel: cancel,
		running: map[string]time.Time{}, outdated: map[string]time.Time{},
	}
}

func (c *canceller) Started(stage string) {
	c.Observer.Started(stage)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running[stage] = c.now()
}

func (c *canceller) Finished(stage result.Stage) {
	c.Observer.Finished(stage)
	c.mu.Lock()
	defer c.mu.Unlock()
	if began, ok := c.running[stage.Name]; ok && stage.Status != result.StatusCancelled {
		took := c.now().Sub(began)
		c.timings[stage.Name] = timing{last: took, longest: max(took, c.timings[stage.Name].longest)}
	}
	delete(c.running, stage.Name)
	c.decide()
}

// edited marks the stages whose declared inputs hold one of the paths, and those that need them.
// If a stage used another of the files, the engine finds that out when the stage ends.
func (c *canceller) edited(paths []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	editsHCL := slices.ContainsFunc(paths, dsl.IsConfigFile)
	isOutdated := func(name string) bool { return !c.outdated[name].IsZero() }
	for _, stage := range c.graph.NeedsFirst(c.graph.All()) {
		touched := editsHCL || stage.Inputs == nil || slices.ContainsFunc(paths, glob.Set(stage.Inputs).Matcher())
		if !isOutdated(stage.Name) && (touched || slices.ContainsFunc(stage.Needs, isOutdated)) {
			c.outdated[stage.Name] = c.now()
		}
	}
	c.decide()
}

// decide cancels the run, or sees that it is asked again when that may be right.
func (c *canceller) decide() {
	if len(c.outdated) == 0 {
		return
	}
	var wait time.Duration
	for name := range c.running {
		stage := c.graph.Stage(name)
		if stage == nil { // the base's HCL has it, and the worktree's does not
			continue
		}
		if c.outdated[name].IsZero() {
			return
		}
		wait = max(wait, c.graceOf(stage).Sub(c.now()))
	}
	if wait <= 0 {
		c.cancel()
		return
	}
	c.stopTimer()
	c.timer = time.AfterFunc(wait, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.decide()
	})
}

// graceOf returns until when an outdated stage may run. The wait is at most what building from nothing
// is thought to cost: what its longest run took beyond its last, or else the time that it has already spent.
func (c *canceller) graceOf(stage *dsl.Stage) time.Time {
	began, outdated := c.running[stage.Name], c.outdated[stage.Name]
	if len(stage.Outputs)+len(stage.Writes) == 0 || stage.Fixes {
		return outdated
	}
	known, hasRun := c.timings[stage.Name]
	if !hasRun {
		return outdated.Add(max(minGrace, outdated.Sub(began)))
	}
	deadline := outdated.Add(max(minGrace, known.longest-known.last))
	if began.Add(known.last).After(deadline) {
		return outdated // it would not end in time
	}
	return deadline
}

func (c *canceller) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopTimer()
}

func (c *canceller) stopTimer() {
	if c.timer != nil {
		c.timer.Stop()
	}
}
