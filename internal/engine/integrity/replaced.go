package integrity

import (
	"slices"

	"example.com/verify/result"
)

// A Rejudged is a stage's run on the new code with the base's judges.
type Rejudged struct {
	run   TestRun
	ran   map[testID]bool
	fails bool
}

// NewRejudged describes such a run. fails means that it has given a finding, so that a person will look.
func NewRejudged(run TestRun, fails bool) *Rejudged {
	r := &Rejudged{run: run, ran: map[testID]bool{}, fails: fails}
	for _, t := range slices.DeleteFunc(slices.Clone(run.Cases), isSkipped) {
		r.ran[idOf(t)] = true
		for _, name := range spellings(t) {
			r.ran[testID{name: name}] = true // for a test that is known only by its declaration
		}
	}
	return r
}

// covers reports whether an old test's verdict on the new code is known. r may be nil.
func (r *Rejudged) covers(id testID) bool {
	return r != nil && (r.fails || r.ran[id] || !r.run.namesPasses())
}

// excuseReplaced drops the reports of tests that are gone, if they hid nothing and others took their place.
func (tests Tests) excuseReplaced(
	problems []result.Problem, stages []*stageTests, sources *testSources,
) []result.Problem {
	covered := func(p result.Problem) bool {
		isOneTest := p.Kind == result.KindTestRemoved && p.TestName != ""
		return isOneTest && tests.Rejudged[p.Stage].covers(testID{p.TestClass, p.TestName})
	}
	gone := len(problems) - len(slices.DeleteFunc(slices.Clone(problems), covered))
	if gone == 0 {
		return problems
	}
	switch added := tests.replacements(stages, sources); {
	case added >= gone:
		return slices.DeleteFunc(problems, covered)
	case added > 0 && len(sources.edits().removedAssertions(result.SeverityWarning)) == 0:
		for i, p := range problems {
			if covered(p) {
				problems[i].Severity = result.SeverityWarning
				problems[i].Message = "this test is gone, and fewer new tests have taken the place of those that went"
			}
		}
	}
	return problems
}

// replacements counts the new tests that passed. Where some may run unseen, the diff's new declarations serve.
func (tests Tests) replacements(stages []*stageTests, sources *testSources) int {
	passed, unseen := 0, tests.Partial
	for _, r := range stages {
		if r.now.Advisory {
			continue
		}
		unseen = unseen || tests.Rejudged[r.base.Stage] != nil && (!r.now.namesPasses() || r.base.CutShort)
		if !r.base.CutShort || r.base.namesPasses() {
			didNotPass := func(t result.TestCase) bool { return t.Outcome != result.TestPassed }
			passed += len(slices.DeleteFunc(slices.Clone(r.fresh), didNotPass))
		}
	}
	if !unseen {
		return passed
	}
	declared := 0
	for _, e := range sources.edits() {
		removed, added := [][]mark{e.before.tests()}, [][]mark{e.after.tests()}
		if e.before.path == e.after.path || !tests.Partial {
			cancel(removed, added, sameWords)
		}
		declared += len(added[0])
	}
	return max(passed, declared)
}
