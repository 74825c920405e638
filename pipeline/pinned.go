package pipeline

import (
	"cmp"
	"context"
	"slices"

	"example.com/verify/internal/engine/integrity"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

const withPinned = "with the base's versions of the pinned files"

// runPinned runs each stage once more with the base's versions of its pinned
// files, where those differ.
func (v *verification) runPinned(ctx context.Context, now *gitstate.Snapshot, diff integrity.Diff, old map[string]outcome) error {
	for _, st := range v.steps {
		pinned := glob.Set(st.Pinned)
		if !st.Report.OK && !st.asAtBase || !slices.ContainsFunc(diff.Changes, func(ch result.Change) bool { return pinned.Match(ch.Path) }) {
			continue
		}
		t := variant{what: withPinned, config: v.config, graph: v.graph, tree: now, pinned: pinned, sample: "-pinned"}
		outcomes, err := v.outcomesOf(ctx, t, []string{st.Name})
		if err != nil {
			return err
		}
		there := &step{Stage: st.Stage, outcome: outcomes[st.Name]}
		there.markBaseline(old, nil)
		if !there.Report.OK && (!there.asAtBase || !st.asAtBase && !v.opts.OnlyNew) {
			st.fail("it fails " + withPinned)
			st.addPinnedErrors(outcomes[cmp.Or(there.Report.Cause, st.Name)].Problems)
			continue
		}
		// The product's code can skip an old test, and spare the one that replaced it.
		lost := integrity.CheckTests(integrity.Tests{
			Base: testRuns([]string{st.Name}, old), Now: testRuns([]string{st.Name}, outcomes),
		}, integrity.Diff{Before: diff.Before, After: diff.Before})
		lost = slices.DeleteFunc(lost, func(p result.Problem) bool {
			return p.Kind != result.KindTestSkipped && p.Kind != result.KindNoTestsRan || slices.Contains(v.opts.Allow, p.Kind)
		})
		if len(lost) > 0 {
			st.fail("its tests do not run " + withPinned)
			st.addPinnedErrors(lost)
		}
	}
	return nil
}

func (st *step) addPinnedErrors(problems []result.Problem) {
	for _, p := range problems {
		if p.Severity != result.SeverityError {
			continue
		}
		if st.Advisory && p.Category == result.CategoryIntegrity {
			p.Severity = result.SeverityWarning
		}
		p.Stage, p.Message, p.Baseline = st.Name, withPinned+": "+p.Message, result.BaselineNew
		st.Problems = append(st.Problems, p)
	}
}
