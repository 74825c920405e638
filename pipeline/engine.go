package pipeline

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// An engine runs a set of stages in one tree: the worktree, or a scratch copy.
type engine struct {
	graph    graph
	runner   *runner.Runner
	observer Observer
	// memory is nil in a scratch copy, where every stage runs.
	memory        *memory
	fix, failFast bool
	// reason is what the audit log says of why these commands ran.
	reason string
	steps  []*step

	mu   sync.Mutex
	tree *gitstate.Snapshot
	// err is why the tree could not be read at some point.
	err error
}

// run gives every chosen stage an outcome, and leaves the final tree in e.tree.
// A stage whose inputs someone edited meanwhile runs once more.
func (e *engine) run(ctx context.Context, chosen nameSet) error {
	e.link(chosen)
	e.round(ctx, e.steps)
	if again := e.toRedo(); len(again) > 0 && ctx.Err() == nil && e.err == nil {
		e.observer.Note("files changed during the run; the stages that read them run again")
		e.round(ctx, again)
	}
	return e.err
}

// link makes a step of each chosen stage, and returns them by name.
func (e *engine) link(chosen nameSet) map[string]*step {
	byName := map[string]*step{}
	for i, stage := range e.graph.inOrder(chosen) {
		byName[stage.Name] = &step{Stage: stage, position: i}
		e.steps = append(e.steps, byName[stage.Name])
	}
	for _, st := range e.steps {
		for _, need := range st.Needs {
			st.needs = append(st.needs, byName[need])
		}
	}
	return byName
}

func (e *engine) round(ctx context.Context, steps []*step) {
	parallel := cmp.Or(e.runner.Config.Budget.Parallel, runtime.NumCPU())
	newSchedule(steps, e.waitsFor(), parallel, e.failFast).run(ctx, e.do)
	if slices.ContainsFunc(steps, func(st *step) bool { return st.Report.Attempts > 0 }) {
		e.voidEdited(ctx)
	}
}

// waitsFor returns what a step comes after: its needs and, under --fix, the
// formatters of the files that it reads.
func (e *engine) waitsFor() func(*step) []*step {
	var fixers []*step
	for _, st := range e.steps {
		if st.Fixes && e.fix {
			fixers = append(fixers, st)
		}
	}
	// These cannot wait, since a formatter waits for them.
	early := nameSet{}
	for _, fixer := range fixers {
		maps.Copy(early, e.graph.closure(fixer.Name))
	}
	return func(st *step) []*step {
		earlier := slices.Clone(st.needs)
		for _, fixer := range fixers {
			if !early[st.Name] && (st.Inputs == nil || glob.Set(fixer.Writes).Overlaps(st.Inputs)) {
				earlier = append(earlier, fixer)
			}
		}
		return earlier
	}
}

// voidEdited takes the result away from each step whose inputs someone else has
// written since it began.
func (e *engine) voidEdited(ctx context.Context) {
	now, editsSince, err := e.runner.Edits(context.WithoutCancel(ctx))
	if e.setTree(now, err); err != nil {
		return
	}
	edits := map[*gitstate.Snapshot][]string{}
	for _, st := range e.steps {
		if st.tree == nil || st.last.Mutated || st.last.Conflicted || st.Report.Code.Unverified() || st.Report.Status == result.StatusCancelled {
			continue
		}
		if _, known := edits[st.tree]; !known {
			edits[st.tree] = editsSince(st.tree)
		}
		edited := slices.DeleteFunc(slices.Clone(edits[st.tree]), func(name string) bool { return !isInput(st.Stage, name) })
		if len(edited) == 0 {
			continue
		}
		r := &st.Report
		r.Status, r.OK, r.Cached, r.Code = result.StatusFailed, false, false, result.CodeInputsChanged
		r.Message = runner.EditedMessage(edited)
		r.Summary = r.Message
		st.Problems = []result.Problem{problemOfRun(result.Kind(r.Code), r.Message)}
		st.Problems[0].Stage = st.Name
	}
}

// toRedo returns the steps whose inputs were edited, and all that come of them.
func (e *engine) toRedo() []*step {
	redo := map[*step]bool{}
	var must func(*step) bool
	must = func(st *step) bool {
		if _, known := redo[st]; !known {
			edited := st.Report.Code == result.CodeInputsChanged
			redo[st] = !st.last.Conflicted && !st.last.Mutated && (edited || slices.ContainsFunc(st.needs, must))
		}
		return redo[st]
	}
	outdated := e.outdated()
	if !slices.ContainsFunc(e.steps, must) {
		return outdated
	}
	// What --fail-fast stopped may have been stopped for the edit alone.
	return slices.DeleteFunc(slices.Clone(e.steps), func(st *step) bool {
		return !must(st) && !slices.Contains(outdated, st) && st.Report.Cause == "" && st.Report.Status != result.StatusCancelled
	})
}

// outdated returns the steps that passed before another stage changed a tracked file that they read.
func (e *engine) outdated() []*step {
	changes := map[*gitstate.Snapshot][]result.Change{}
	return slices.DeleteFunc(slices.Clone(e.steps), func(st *step) bool {
		if st.tree == nil || st.Report.Status != result.StatusPassed || st.Fixes {
			return true
		}
		if _, known := changes[st.tree]; !known {
			changes[st.tree] = gitstate.Diff(st.tree, e.tree)
		}
		return !slices.ContainsFunc(changes[st.tree], func(ch result.Change) bool {
			was, _ := st.tree.Lookup(ch.Path)
			writes := func(other *step) bool { return glob.Set(other.Writes).Match(ch.Path) }
			return was.Tracked && isInput(st.Stage, ch.Path) && !writes(st) && slices.ContainsFunc(e.steps, writes)
		})
	})
}

func (e *engine) currentTree() *gitstate.Snapshot {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.tree
}

func (e *engine) refreshTree(ctx context.Context) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.setTree(e.runner.Snapshot(context.WithoutCancel(ctx)))
}

func (e *engine) setTree(tree *gitstate.Snapshot, err error) {
	if err != nil {
		e.err = err
		return
	}
	e.tree = tree
}
