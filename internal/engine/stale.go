package engine

import (
	"context"
	"maps"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// detachedSample keeps the results of runs on other sources, where no change is a violation, from the worktree's.
const detachedSample = cache.BaseSample

func (e *engine) query(st *Step) cache.Query {
	q := cache.Query{Stage: st.Stage, State: e.state, Needs: st.needKeys()}
	if e.detached() {
		q.Sample = detachedSample + e.Sample
	}
	return q
}

// findStale gives an outcome to each step that has one without running, and returns the others.
func (e *engine) findStale(ctx context.Context) plan.Reasons {
	for _, st := range e.steps {
		st.outdated = false
	}
	e.cache.Expect(e.Graph.InOrder(e.Chosen), e.state)
	stale := e.Graph.Stale(e.Chosen, func(stage *dsl.Stage) string { return e.whyStale(ctx, e.byName[stage.Name]) })
	maps.DeleteFunc(stale, func(name, _ string) bool { return e.byName[name].final })
	return stale
}

func (e *engine) whyStale(ctx context.Context, st *Step) string {
	if st.final {
		return ""
	}
	if cause := st.blockedBy(); cause != "" {
		st.finishWithoutRun(SkippedFor(cause))
		return ""
	}
	q := e.query(st)
	needRan := slices.IndexFunc(st.needs, func(need *Step) bool { return need.renewed > st.began })
	switch {
	case st.rerunReason != "":
		return st.rerunReason
	case st.PassFiles && len(filesFor(st.Stage, e.state)) == 0:
		st.finishWithoutRun(NothingToDo(noInputFiles))
		return ""
	case needRan >= 0:
		return "it needs " + st.needs[needRan].Name + ", which has run"
	case st.entry != nil && st.Report.Status != "":
		if e.cache.Check(ctx, st.entry.OfProject(), q) == nil {
			return ""
		}
		st.outdated = true
	}
	st.entry = nil
	entry, why := e.lookUp(ctx, st, q)
	if why == "" {
		st.replay(entry)
	}
	return why
}

// lookUp returns a stored result that may stand for a run of the step, or why there is none.
func (e *engine) lookUp(ctx context.Context, st *Step, q cache.Query) (*cache.Entry, string) {
	switch {
	case e.NoCache:
		return nil, "the cache is not used"
	case !e.detached() && !e.acceptsAnyPass && (!st.Cache || e.inProject(st.Stage)):
		return nil, "it is never cached"
	}
	entry, miss := e.cache.Lookup(ctx, q)
	if miss != nil && e.detached() && e.Sample == "" {
		q.Sample = "" // a run on the worktree counts, if it had these files
		entry, miss = e.cache.Lookup(ctx, q)
	}
	switch {
	case miss != nil && e.explainsMisses:
		return nil, e.cache.Explain(q, miss)
	case miss != nil:
		return nil, miss.Reason
	case !entry.Report.OK && (!e.detached() || e.acceptsAnyPass):
		return nil, "it failed with these inputs"
	}
	return entry, ""
}

// next returns the steps to run in this round, with why.
func (e *engine) next(stale plan.Reasons) plan.Reasons {
	failed := slices.IndexFunc(e.steps, func(st *Step) bool {
		hasFailed := stale[st.Name] == "" && st.Report.Status == result.StatusFailed && Blocks(st.Stage, st.Report)
		return hasFailed && (e.FailFast || st.Report.Partial)
	})
	if failed >= 0 {
		for name := range stale {
			if st := e.byName[name]; st.Report.Status != result.StatusCancelled {
				st.finishWithoutRun(SkippedFor(e.steps[failed].Name))
			}
		}
		return nil
	}
	// A step that has run waits for those that have not, whose writes might make it stale once more.
	var fresh []string
	for name := range stale {
		if e.byName[name].ended == 0 {
			fresh = append(fresh, name)
		}
	}
	todo := maps.Clone(stale)
	if needed := e.Graph.Closure(fresh...); len(fresh) > 0 {
		maps.DeleteFunc(todo, func(name, _ string) bool { return !needed[name] })
	}
	for _, st := range e.steps {
		if stale[st.Name] == "" && st.ended == 0 && !e.detached() && st.entry != nil && st.entry.HasExports &&
			!e.trees.exportsAreIntact(st.Name, st.entry.Key) {
			todo[st.Name] = writesDiffer
		}
	}
	return todo
}

const writesDiffer = "its writes in the project are not as it left them"

// filesFor lists a stage's inputs for its command line. It leaves out links, which
// lead out of the project or to a file that has a name of its own.
func filesFor(stage *dsl.Stage, state *cache.State) []string {
	named := state.NamedBy(stage.Name)
	names := slices.DeleteFunc(slices.Concat(named.Ignored, named.Secrets), func(name string) bool {
		return !glob.Set(stage.Inputs).Match(name)
	})
	for _, file := range cache.Inputs(stage, state.Sources) {
		if file.Mode.IsRegular() {
			names = append(names, file.Path)
		}
	}
	slices.Sort(names)
	return names
}
