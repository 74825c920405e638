package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/snapshot"
)

// A Forecast says whether a stage would run, and why.
type Forecast struct {
	Runs   bool
	Reason string
}

// Preview says what the first round of a job would do. It runs nothing, and changes no build tree.
func Preview(ctx context.Context, s *Session, job Job) map[string]Forecast {
	e := newEngine(ctx, s, job)
	e.explainsMisses = true
	todo := e.next(e.findStale(ctx))
	if len(todo) > 0 {
		maps.Copy(todo, e.Graph.Rebuilds(todo.Set(), func(stage *dsl.Stage) bool {
			st := e.byName[stage.Name]
			return st.entry == nil || st.hasOutputsInTree(e.trees.peek().Key(st.Name))
		}))
	}
	forecasts := map[string]Forecast{}
	for _, st := range e.steps {
		switch why := todo[st.Name]; {
		case why != "":
			forecasts[st.Name] = Forecast{true, why}
		case st.Report.Cached:
			forecasts[st.Name] = Forecast{false, "cached"}
		default:
			forecasts[st.Name] = Forecast{false, st.Report.Message}
		}
	}
	return forecasts
}

// storedPasses returns the key of each chosen stage that has a stored pass which holds,
// whether or not it may be cached.
func storedPasses(ctx context.Context, s *Session, job Job) (*engine, map[string]string) {
	job.NoCache = false
	e := newEngine(ctx, s, job)
	e.acceptsAnyPass = true
	stale, keys := e.findStale(ctx), map[string]string{}
	for _, st := range e.steps {
		if stale[st.Name] == "" && st.entry != nil {
			keys[st.Name] = st.entry.Key
		}
	}
	return e, keys
}

// Unaffected returns the stages of a job for which one stored pass holds both now and at a base,
// and that no other stage needs. unknown are those with no stored pass at the base to go by.
func Unaffected(ctx context.Context, s *Session, job, base Job) (unaffected plan.Set, unknown []string) {
	_, now := storedPasses(ctx, s, job)
	_, then := storedPasses(ctx, s, base)
	var affected []string
	for _, stage := range job.Graph.InOrder(job.Chosen) {
		if now[stage.Name] == "" || now[stage.Name] != then[stage.Name] {
			affected = append(affected, stage.Name)
		}
		if now[stage.Name] == "" && then[stage.Name] == "" {
			unknown = append(unknown, stage.Name)
		}
	}
	needed := job.Graph.Closure(affected...)
	unaffected = maps.Clone(job.Chosen)
	maps.DeleteFunc(unaffected, func(name string, _ bool) bool { return needed[name] })
	return unaffected, unknown
}

// UnmatchedInputs returns a note for each glob in a person's inputs that matches nothing, as a misspelt one does.
func UnmatchedInputs(stages []*dsl.Stage, all *plan.Graph, worktree *snapshot.Snapshot) []string {
	var notes []string
	checked := map[string]bool{}
	for _, stage := range stages {
		for _, pattern := range glob.Set(stage.Inputs).Included() {
			if stage.BuiltIn || checked[pattern] {
				continue
			}
			checked[pattern] = true
			one := glob.Set{glob.Clean(pattern)}
			isBuilt := slices.ContainsFunc(all.Stages, func(other *dsl.Stage) bool {
				return !other.Fixes && glob.Base(pattern) != "." &&
					one.Overlaps(slices.Concat(other.Outputs, other.Writes))
			})
			if !worktree.HasMatch(pattern) && !isBuilt && !worktree.Ignores(glob.Base(pattern)) &&
				!slices.ContainsFunc(worktree.IgnoredPaths(), one.Match) {
				const format = "%s:%d: %q in the inputs of %s matches no file; correct it or take it out"
				notes = append(notes, fmt.Sprintf(format,
					stage.Declared.Path, stage.Declared.Line, pattern, stage.Name))
			}
		}
	}
	return notes
}
