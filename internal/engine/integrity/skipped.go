package integrity

import (
	"slices"
	"strings"
	"sync"

	"example.com/verify/result"
)

// neverRan reports the new tests that were skipped, and so are no evidence.
func neverRan(stages []*stageTests, sources *testSources) []result.Problem {
	outright := sync.OnceValue(func() map[string]bool { return sources.edits().skippedOutright() })
	var problems []result.Problem
	for _, r := range stages {
		known := map[testID]bool{}
		for _, t := range r.base.Cases {
			known[idOf(t)] = true
		}
		for _, t := range r.now.Cases {
			if !isSkipped(t) || known[idOf(t)] || r.now.CutShort {
				continue
			}
			// A test of a file that did not change is not new, whatever the base listed.
			d, found := pick(sources.declared(), t, t.Path != "")
			if !found || d.old {
				continue
			}
			p := ofTest(result.KindTestSkipped, result.SeverityWarning, t,
				"this new test skipped itself here, so it shows nothing")
			declaresIt := func(m mark) bool { return slices.Contains(spellings(t), m.what) }
			switch {
			case outright()[d.in.after.path]:
				p.Severity, p.Review = result.SeverityError, true
				p.Message = "this new test is skipped, so it shows nothing; make it run and pass, " + orAsk
			case slices.ContainsFunc(d.in.before.tests(), declaresIt):
				continue
			}
			p.Stage = r.now.Stage
			problems = append(problems, p)
		}
	}
	return problems
}

// skippedOutright holds the files that have a new skip which depends on nothing.
func (all edits) skippedOutright() map[string]bool {
	files := map[string]bool{}
	_, added := all.netChanges(source.skips, sameWords)
	for i, marks := range added {
		lines := strings.Split(all[i].after.code(), "\n")
		for _, m := range marks {
			files[m.Path] = files[m.Path] || !isConditional(lines, m.Line)
		}
	}
	return files
}
