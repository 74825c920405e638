package integrity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// CheckTests reports the tests of the base that are no longer seen to run. It goes
// by their names where the tool gives them, and otherwise by its counts and by the
// declarations that the diff removed.
func CheckTests(tests Tests, diff Diff) []result.Problem {
	stages, sources := compareStages(tests), newTestSources(diff)
	var problems []result.Problem
	for _, r := range stages {
		for _, p := range r.problems(sources) {
			p.Stage = r.base.Stage
			problems = append(problems, p)
		}
	}
	problems = tests.excuseReplaced(append(problems, removedUnseen(stages, sources)...), stages, sources)
	unrun := slices.Concat(stillUnbuilt(stages, diff), neverRan(stages, sources), uncollected(tests, stages, sources))
	problems = bounded(append(problems, unrun...))
	for i := range problems {
		sources.locate(&problems[i])
	}
	return problems
}

func (r *stageTests) problems(sources *testSources) []result.Problem {
	if r.reportsNoTests() {
		message := fmt.Sprintf("%s ran %s at the base, and now reports none; make them run again, %s",
			r.base.Stage, show.Count(r.base.ran(), "test"), orAsk)
		return []result.Problem{problem(result.KindNoTestsRan, result.SeverityError, result.Location{}, message)}
	}
	problems := r.lostByName(sources)
	if short, ok := r.lostByCount(len(problems)+len(r.moved), sources); ok {
		problems = append(problems, short)
	}
	for _, m := range r.moved {
		from := strings.TrimSpace(m.from.Class + " " + strings.TrimSuffix(m.from.Name, m.to.Name))
		if m.stage != r.base.Stage {
			from += " in the stage " + r.base.Stage
		}
		message := "this test has moved here from " + from
		problems = append(problems, ofTest(result.KindTestMoved, result.SeverityNote, m.to, message))
	}
	return problems
}

// reportsNoTests reports whether a stage that would have told of its tests has none at all.
func (r *stageTests) reportsNoTests() bool {
	return r.base.ran() > 0 && r.countsOnSuccess() && !r.now.CutShort &&
		r.now.ran()+r.now.counts().Skipped+len(r.now.Cases)+len(r.moved) == 0
}

func (r *stageTests) countsOnSuccess() bool {
	return !r.base.counts().OnlyOnFailure || r.base.namesPasses()
}

// lostByName takes silence about a test for its loss only if the tool would have named it.
func (r *stageTests) lostByName(sources *testSources) []result.Problem {
	namesAll := r.now.NamesAll() && r.countsOnSuccess()
	namesPasses, namedAll := r.now.namesPasses(), r.base.NamesAll()
	skipped := r.newlySkipped()
	var problems []result.Problem
	for _, t := range r.lost {
		wouldBeNamed := namesAll || namesPasses && (namedAll || t.Outcome == result.TestPassed)
		if take(skipped, idOf(t)) {
			// Some runners say that they skipped whatever came after a failure.
			if !r.now.CutShort || sources.skipAdded() {
				message := fmt.Sprintf("this test %s at the base, and is now skipped; make it run and pass, ",
					t.Outcome)
				problems = append(problems, ofTest(result.KindTestSkipped, result.SeverityError, t, message+orAsk))
			}
		} else if wouldBeNamed && !r.now.CutShort || sources.removed(t) {
			problems = append(problems, ofTest(result.KindTestRemoved, result.SeverityError, t,
				fmt.Sprintf("this test %s at the base, and no longer runs; restore it, %s", t.Outcome, orAsk)))
		}
	}
	return problems
}

// lostByCount reports what the totals show beyond the tests that are accounted for.
// With no names, a new test that is skipped cannot be told from an old one.
func (r *stageTests) lostByCount(accounted int, sources *testSources) (result.Problem, bool) {
	if r.now.CutShort || !r.countsOnSuccess() || r.base.NamesAll() && r.now.NamesAll() {
		return result.Problem{}, false
	}
	was, is := r.base.counts(), r.now.counts()
	fewer := r.base.ran()-r.now.ran() > accounted
	// A base that stopped early did not get to all of its own skips.
	newSkips := is.Skipped-was.Skipped > accounted && (!r.base.CutShort || sources.skipAdded())
	switch {
	case newSkips, fewer && is.Skipped > was.Skipped:
		message := fmt.Sprintf("%s skips %s, and skipped %d at the base; make them run and pass, %s",
			r.base.Stage, show.Count(is.Skipped, "test"), was.Skipped, orAsk)
		return problem(result.KindTestSkipped, result.SeverityError, result.Location{}, message), true
	case fewer:
		message := fmt.Sprintf("%s ran %s at the base, and now runs %d; restore the others, %s",
			r.base.Stage, show.Count(r.base.ran(), "test"), r.now.ran(), orAsk)
		return problem(result.KindTestRemoved, result.SeverityError, result.Location{}, message), true
	}
	return result.Problem{}, false
}

// removedUnseen reports the declarations that the diff removed of tests that the base
// does not name, if that may be because it named too few or stopped before them.
func removedUnseen(stages []*stageTests, sources *testSources) []result.Problem {
	i := slices.IndexFunc(stages, func(r *stageTests) bool {
		return (r.base.CutShort || !r.base.NamesAll()) && !r.now.Advisory
	})
	if i < 0 {
		return nil
	}
	named := namesIn(stages, func(r *stageTests) TestRun { return r.base })
	var problems []result.Problem
	for _, m := range slices.Concat(sources.removedTests()...) {
		if !named.has(m) {
			p := ofTest(result.KindTestRemoved, result.SeverityError, result.TestCase{Name: m.what, Path: m.Path},
				"the base has this test, and this tree does not; restore it, "+orAsk)
			p.Stage = stages[i].base.Stage
			problems = append(problems, p)
		}
	}
	return problems
}

// stillUnbuilt reports the files of tests that did not build at the base, and of which
// no test runs now either: they were left out, and not mended.
func stillUnbuilt(stages []*stageTests, diff Diff) []result.Problem {
	if slices.ContainsFunc(stages, func(r *stageTests) bool { return r.now.CutShort || !r.now.NamesAll() }) {
		return nil
	}
	named := sync.OnceValue(func() testNames { return namesIn(stages, func(r *stageTests) TestRun { return r.now }) })
	var problems []result.Problem
	for _, r := range stages {
		for _, file := range r.base.Broken {
			// Maven builds its integration tests with the others, and runs them later.
			if r.now.Counts == nil || strings.HasSuffix(file, "IT.java") {
				continue
			}
			file = cmp.Or(diff.Renames[file], file)
			tests := readSource(file, diff.After).tests()
			if len(tests) > 0 && !named()[[2]string{file}] && !slices.ContainsFunc(tests, named().has) {
				p := problem(result.KindTestRemoved, result.SeverityError, tests[0].Location,
					"the tests of this file did not build at the base, and now they do not run; "+
						"make them run and pass, "+orAsk)
				p.Stage = r.base.Stage
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// testNames holds the file, if known, and each spelling of some tests, and each file alone.
type testNames map[[2]string]bool

func namesIn(stages []*stageTests, side func(*stageTests) TestRun) testNames {
	names := testNames{}
	for _, r := range stages {
		for _, t := range slices.DeleteFunc(slices.Clone(side(r).Cases), StandsForFile) {
			for _, name := range append(spellings(t), "") {
				names[[2]string{t.Path, name}] = true
			}
		}
	}
	return names
}

func (names testNames) has(declared mark) bool {
	return names[[2]string{declared.Path, declared.what}] || names[[2]string{"", declared.what}]
}

func ofTest(kind result.Kind, severity result.Severity, t result.TestCase, message string) result.Problem {
	p := problem(kind, severity, result.Location{Path: t.Path}, message)
	p.TestClass, p.TestName = t.Class, cmp.Or(t.Name, t.Class)
	return p
}
