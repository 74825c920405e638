package baseline

import (
	"cmp"
	"context"
	"slices"

	"example.com/verify/internal/engine"
	"example.com/verify/internal/engine/integrity"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

const withPinned = "with the base's versions of the pinned files"

// runPinned runs each stage once more with the base's versions of its pinned
// files, where those differ.
func (c *comparison) runPinned(ctx context.Context) error {
	for _, st := range c.Steps {
		pinned, asAtBase := glob.Set(st.Pinned), c.out.AsAtBase[st.Name]
		differs := slices.ContainsFunc(c.diff.Changes, func(ch result.Change) bool { return pinned.Match(ch.Path) })
		if !st.Report.OK && !asAtBase || !differs {
			continue
		}
		v := variant{what: withPinned, Side: c.Now}
		v.Sources = c.Now.Sources.Replace(c.Base.Sources, pinned.Match)
		ended, err := c.outcomesOf(ctx, v, []string{st.Name})
		if err != nil {
			return err
		}
		there := ended[st.Name]
		if alike := markProblems(st.Stage, there, c.old, nil); !there.Report.OK && (!alike || !asAtBase && !c.OnlyNew) {
			c.fail(st, "it fails "+withPinned)
			addPinnedErrors(st, ended[cmp.Or(there.Report.Cause, st.Name)].Problems)
			continue
		}
		// The product's code can skip an old test, and spare the one that replaced it.
		lost := integrity.CheckTests(integrity.Tests{
			Base: testRuns([]string{st.Name}, c.old), Now: testRuns([]string{st.Name}, ended),
		}, integrity.Diff{Before: c.diff.Before, After: c.diff.Before})
		lost = slices.DeleteFunc(lost, func(p result.Problem) bool {
			didNotRun := p.Kind == result.KindTestSkipped || p.Kind == result.KindNoTestsRan
			return !didNotRun || slices.Contains(c.Accepted.Kinds, p.Kind)
		})
		if len(lost) > 0 {
			c.fail(st, "its tests do not run "+withPinned)
			addPinnedErrors(st, lost)
		}
	}
	return nil
}

func addPinnedErrors(st *engine.Step, problems []result.Problem) {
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
