package pipeline

import (
	"sync"
	"time"

	"example.com/verify/internal/engine/plan"
	"example.com/verify/result"
)

// A stopwatch is an observer that notes when each stage started. Of a stage that ran more than once, it keeps the last.
type stopwatch struct {
	Observer
	now   func() time.Time
	began time.Time

	mu sync.Mutex
	// starts holds milliseconds since the run began, and first the earliest of them.
	starts map[string]int64
	first  int64
}

func newStopwatch(next Observer, now func() time.Time) *stopwatch {
	return &stopwatch{Observer: next, now: now, began: now(), starts: map[string]int64{}}
}

func (w *stopwatch) Started(stage string) {
	w.mu.Lock()
	elapsed := w.now().Sub(w.began).Milliseconds()
	if len(w.starts) == 0 {
		w.first = elapsed
	}
	w.starts[stage] = elapsed
	w.mu.Unlock()
	w.Observer.Started(stage)
}

// annotate gives the stages of a report their needs and, if they ran, their timing.
func (w *stopwatch) annotate(run *result.Run, graph *plan.Graph) {
	ends := map[string]int64{}
	for _, stage := range run.Stages {
		if start, ran := w.starts[stage.Name]; ran {
			ends[stage.Name] = start + stage.DurationMs
		}
	}
	for i := range run.Stages {
		stage := &run.Stages[i]
		stage.Needs = graph.Stage(stage.Name).Needs
		start, ran := w.starts[stage.Name]
		if !ran || stage.Cached || stage.Status == result.StatusSkipped {
			continue
		}
		ready := w.first
		for _, need := range stage.Needs {
			ready = max(ready, ends[need])
		}
		stage.Timing = &result.Timing{StartMs: start, WaitMs: max(0, start-ready)}
	}
}
