package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/integrity"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/gitstate"
	"example.com/verify/result"
)

func allowable() []result.Kind {
	return []result.Kind{
		result.KindProtectedFileChanged, result.KindTestRemoved, result.KindTestSkipped,
		result.KindNoTestsRan, result.KindSuppressionAdded, result.KindAssertionRemoved,
	}
}

// compareWithBase marks each problem new or existing, and adds the problems of
// a change that weakens the checks instead of passing them.
func (v *verification) compareWithBase(ctx context.Context, e *engine) error {
	diff, err := v.diff(ctx, e.tree)
	if err != nil {
		return err
	}
	atBase := variant{what: "at the base", config: v.base.config, graph: v.base.graph, tree: v.base.tree}
	names := v.toRunAtBase()
	old, err := v.outcomesOf(ctx, atBase, names)
	if err = cmp.Or(err, v.checkBaseCouldFetch(old)); err != nil {
		return err
	}
	for _, st := range v.steps {
		st.markBaseline(old, diff.Renames)
	}
	unlisted := v.noteUnlistedTests(names, old)
	found, err := v.lostTests(ctx, atBase, names, old, unlisted, diff)
	if err != nil {
		return err
	}
	policy := v.config.Integrity
	policy.Protect = slices.Concat(policy.Protect, v.base.config.Integrity.Protect)
	concealed := integrity.Diff{Changes: v.concealedFiles(policy, diff), Before: diff.Before, After: diff.Before}
	found = slices.Concat(found, v.lostStages(names, old), v.lostPrograms(), integrity.CheckDiff(policy, diff, len(unlisted) > 0),
		integrity.CheckDiff(dsl.Integrity{Protect: policy.Protect}, concealed, false))
	annotate.Sort(found)
	annotate.Quote(found, v.ws.Root, func(string) bool { return false })
	v.addIntegrityProblems(e.runner.RedactProblems(found))
	return v.runPinned(ctx, e.tree, diff, old)
}

func (v *verification) diff(ctx context.Context, now *gitstate.Snapshot) (integrity.Diff, error) {
	renames, err := gitstate.Renames(ctx, v.ws.Repo, v.base.tree, now)
	changes := slices.DeleteFunc(gitstate.Diff(v.base.tree, now), func(ch result.Change) bool {
		file, exists := now.Lookup(ch.Path)
		reported := slices.ContainsFunc(v.problems, func(p result.Problem) bool { return p.Path == ch.Path })
		return exists && v.isLitter(file) || reported
	})
	reader := func(tree *gitstate.Snapshot) func(string) []byte {
		return func(name string) []byte {
			text, _ := v.ws.Repo.ReadFile(ctx, tree, name)
			return text
		}
	}
	return integrity.Diff{Changes: changes, Renames: renames, Before: reader(v.base.tree), After: reader(now), Files: now.Paths()}, err
}

// toRunAtBase names the stages whose outcome at the base matters: those with
// problems, those that may have had tests, and those that the change has made
// vanish. Whether a stage reports tests now says nothing, for that may be the cheat.
func (v *verification) toRunAtBase() []string {
	var names []string
	for _, st := range v.steps {
		reached := st.Report.Cause == "" && st.Report.Status != result.StatusCancelled && !st.Report.Code.Unverified()
		if old := v.base.graph.byName[st.Name]; old != nil && reached && (len(st.Problems) > 0 || mayReportTests(old)) {
			names = append(names, st.Name)
		}
	}
	for _, old := range v.base.graph.stages {
		chosen := len(v.opts.Stages) == 0 || slices.Contains(v.opts.Stages, old.Block)
		if v.graph.byName[old.Name] == nil && chosen && v.opts.Shard.Index <= 1 {
			v.notes = append(v.notes, fmt.Sprintf("the base has a stage %s, and this tree has none", old.Name))
			names = append(names, old.Name)
		}
	}
	return names
}

// checkBaseCouldFetch keeps a network that is down from passing for a base that
// does not build, which would weaken the comparison.
func (v *verification) checkBaseCouldFetch(old map[string]outcome) error {
	changes := gitstate.Diff(v.base.tree, v.tree)
	for _, st := range v.steps {
		was := old[st.Name].Report
		sameInputs := !slices.ContainsFunc(changes, func(ch result.Change) bool { return isInput(st.Stage, ch.Path) })
		if usesNetwork(st.Stage) && st.Report.OK && !st.Advisory && was.Status == result.StatusFailed && was.Tests == nil && sameInputs {
			return fmt.Errorf("cannot run the base: %s failed there on the inputs with which it passes here; see %s", st.Name, listOf(was.ArtifactURIs))
		}
	}
	return nil
}

// addIntegrityProblems gives each problem to its stage, which an error fails.
func (v *verification) addIntegrityProblems(found []result.Problem) {
	found, v.problems = slices.Concat(v.problems, found), nil
	for _, p := range found {
		p.Baseline = result.BaselineNew
		st := v.step(p.Stage)
		switch {
		case slices.Contains(v.opts.Allow, p.Kind):
			p.Severity, p.Message = result.SeverityNote, "allowed: "+p.Message
		case st != nil && st.Advisory && p.Severity == result.SeverityError:
			p.Severity = result.SeverityWarning
		}
		if st == nil {
			p.Stage = ""
			v.problems = append(v.problems, p)
			continue
		}
		if st.Problems = append(st.Problems, p); p.Severity == result.SeverityError {
			st.fail("it does not pass the tests that the base has")
		}
	}
}

func (v *verification) step(name string) *step {
	if i := slices.IndexFunc(v.steps, func(st *step) bool { return st.Name == name }); i >= 0 {
		return v.steps[i]
	}
	return nil
}

// fail fails a step for something that its own command did not show.
func (st *step) fail(why string) {
	if r := &st.Report; r.OK {
		r.Status, r.OK, r.Code = result.StatusFailed, false, result.CodeProblemsReported
		r.Message, r.Summary = why+"; mend the problems", why
	}
	st.asAtBase = false
}
