// Package watch verifies a project again after each burst of edits. Start at [Run].
//
// Events from the file system only say when to look. What has changed is decided by
// comparing snapshots, so a file that is saved with the same bytes starts no run.
package watch

import (
	"context"
	"errors"
	"fmt"
	"os"

	"example.com/verify/dsl"
	"example.com/verify/internal/workspace"
	"example.com/verify/pipeline"
	"example.com/verify/project"
	"example.com/verify/result"
)

// A Display shows a watch. Each Begin is followed by one of Outdated, Report and Fail, unless the watch ends.
type Display interface {
	// Begin tells of a run, and of the paths whose edits caused it. The first run has none.
	Begin(edited []string) pipeline.Observer
	// Outdated tells that the run gives no verdict, since the project has changed.
	Outdated()
	// Report shows the verdict on the project as it stands. An error ends the watch.
	Report(run *result.Run) error
	// Fail tells why the run could not begin.
	Fail(err error)
	Note(message string)
}

// A watcher is one watch.
type watcher struct {
	ws       *workspace.Workspace
	pipeline *pipeline.Pipeline
	opts     pipeline.Options
	display  Display
	events   *events
	timings  timings
	// hasRun means that the options have been accepted once, so a later error may be mended by an edit.
	hasRun bool
}

// Run verifies the project now and after each edit, until ctx ends. It holds no lock between runs.
func Run(ctx context.Context, settings project.Settings, opts pipeline.Options, display Display) error {
	ctx, endWorkers := pipeline.KeepWorkers(ctx)
	defer endWorkers()
	ws, err := workspace.Open(ctx, settings)
	if err != nil {
		return err
	}
	settings.Root = ws.Root // it must not move to an outer project while verify.hcl is being replaced
	p, err := pipeline.Open(ctx, settings)
	if err != nil {
		return err
	}
	opts.Loop = "watch" // its runs are no attempts of whoever else verifies here
	w := &watcher{ws: ws, pipeline: p, opts: opts, display: display, timings: timings{}}
	w.events = newEvents(display.Note)
	defer w.events.close()
	return w.loop(ctx)
}

func (w *watcher) loop(ctx context.Context) error {
	now, err := w.look(ctx)
	var edited []string
	for err == nil {
		var outdated bool
		before := now
		if now, outdated, err = w.verify(ctx, before, edited); err != nil {
			break
		}
		if outdated {
			edited = now.editsSince(before)
		} else {
			now, edited, err = w.awaitEdit(ctx, now)
		}
	}
	return err
}

// awaitEdit returns the first state that differs from one that has been verified.
func (w *watcher) awaitEdit(ctx context.Context, verified *state) (now *state, edited []string, err error) {
	for len(edited) == 0 {
		select {
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-w.events.bursts:
		}
		if now, err = w.lookAgain(ctx, verified); err != nil {
			return nil, nil, err
		}
		edited = now.changesSince(verified)
	}
	return now, edited, nil
}

type ending struct {
	run *result.Run
	err error
}

// verify makes one run, and shows its verdict unless edits have outdated it. It returns the state at its end.
func (w *watcher) verify(ctx context.Context, before *state, edited []string) (now *state, outdated bool, err error) {
	runCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	opts := w.opts
	canceller := newCanceller(w.display.Begin(edited), before.graph, w.timings, w.ws.Now, cancel)
	opts.Observer = canceller
	ended := make(chan ending)
	go func() {
		run, err := w.pipeline.Run(runCtx, opts)
		ended <- ending{run, err}
	}()
	end, sawEdits := w.superviseRun(ctx, before, canceller, ended)
	if ctx.Err() != nil {
		return nil, false, ctx.Err()
	}
	if now, err = w.lookAgain(ctx, before); err != nil {
		return nil, false, err
	}
	if sawEdits || len(now.editsSince(before)) > 0 || end.err == nil && !now.isSubjectOf(end.run) {
		w.display.Outdated()
		return now, true, nil
	}
	return now, false, w.show(end)
}

// superviseRun passes each edit on to the canceller, until the run ends.
func (w *watcher) superviseRun(ctx context.Context, before *state, c *canceller, ended <-chan ending) (ending, bool) {
	defer c.stop()
	sawEdits := false
	for {
		select {
		case end := <-ended:
			return end, sawEdits
		case <-w.events.bursts:
		}
		// The look at the end of the run reports an error that lasts.
		if now, err := w.look(ctx); err == nil {
			if edits := now.editsSince(before); len(edits) > 0 {
				sawEdits = true
				c.edited(edits)
			}
		}
	}
}

func (w *watcher) show(end ending) error {
	if end.err == nil {
		w.hasRun, end.run.Progress = true, nil
		return w.display.Report(end.run)
	}
	if !w.hasRun && errors.Is(end.err, project.ErrUsage) && !errors.As(end.err, new(*dsl.Error)) {
		return end.err
	}
	w.display.Fail(end.err)
	return nil
}

// lookAgain returns the last state if the project cannot be read for now, as in the middle of a checkout.
func (w *watcher) lookAgain(ctx context.Context, last *state) (*state, error) {
	now, err := w.look(ctx)
	if err == nil {
		return now, nil
	}
	if _, err := os.Stat(w.ws.Root); err != nil {
		return nil, fmt.Errorf("the project's folder is gone: %w", err)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	w.display.Note("the project cannot be read for now: " + err.Error())
	return last, nil
}

// maxLooks bounds [watcher.look] while folders keep appearing. Each of those gives an event, and so a later look.
const maxLooks = 3

// look returns the project's state. It reads that again after it has begun to watch a folder, so no edit is missed.
func (w *watcher) look(ctx context.Context) (*state, error) {
	for n := 1; ; n++ {
		now, err := readState(ctx, w.ws)
		if err != nil {
			return nil, err
		}
		if added := w.events.follow(now.folders(), now.mayMatter); !added || n == maxLooks {
			return now, nil
		}
	}
}
