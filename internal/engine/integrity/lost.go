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
	rolls, sources := callRolls(tests), newTestSources(diff)
	var problems []result.Problem
	for _, r := range rolls {
		for _, p := range r.problems(sources) {
			p.Stage = r.base.Stage
			problems = append(problems, p)
		}
	}
	problems = tests.excuseReplaced(append(problems, removedUnseen(rolls, sources)...), rolls, sources)
	unrun := slices.Concat(stillUnbuilt(rolls, diff), neverRan(rolls, sources), uncollected(tests, rolls, sources))
	problems = bounded(append(problems, unrun...))
	for i := range problems {
		sources.locate(&problems[i])
	}
	return problems
}

func (r *roll) problems(sources *testSources) []result.Problem {
	if r.fellSilent() {
		return []result.Problem{problem(result.KindNoTestsRan, result.SeverityError, result.Location{},
			fmt.Sprintf("%s ran %s at the base, and now reports none; make them run again, %s", r.base.Stage, show.Count(r.base.ran(), "test"), orAsk))}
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
		problems = append(problems, ofTest(result.KindTestMoved, result.SeverityNote, m.to, "this test has moved here from "+from))
	}
	return problems
}

// fellSilent reports whether a stage that would have told of its tests has none at all.
func (r *roll) fellSilent() bool {
	return r.base.ran() > 0 && r.countsOnSuccess() && !r.now.CutShort &&
		r.now.ran()+r.now.counts().Skipped+len(r.now.Cases)+len(r.moved) == 0
}

func (r *roll) countsOnSuccess() bool {
	return !r.base.counts().OnlyOnFailure || r.base.namesPasses()
}

// lostByName takes silence about a test for its loss only if the tool would have named it.
func (r *roll) lostByName(sources *testSources) []result.Problem {
	namesAll := r.now.NamesAll() && r.countsOnSuccess()
	namesPasses, namedAll := r.now.namesPasses(), r.base.NamesAll()
	skipped := r.newlySkipped()
	var problems []result.Problem
	for _, t := range r.lost {
		wouldBeNamed := namesAll || namesPasses && (namedAll || t.Outcome == result.TestPassed)
		if take(skipped, idOf(t)) {
			// Some runners say that they skipped whatever came after a failure.
			if !r.now.CutShort || sources.skipAdded() {
				problems = append(problems, ofTest(result.KindTestSkipped, result.SeverityError, t,
					fmt.Sprintf("this test %s at the base, and is now skipped; make it run and pass, %s", t.Outcome, orAsk)))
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
func (r *roll) lostByCount(accounted int, sources *testSources) (result.Problem, bool) {
	if r.now.CutShort || !r.countsOnSuccess() || r.base.NamesAll() && r.now.NamesAll() {
		return result.Problem{}, false
	}
	was, is := r.base.counts(), r.now.counts()
	fewer := r.base.ran()-r.now.ran() > accounted
	// A base that stopped early did not get to all of its own skips.
	newSkips := is.Skipped-was.Skipped > accounted && (!r.base.CutShort || sources.skipAdded())
	switch {
	case newSkips, fewer && is.Skipped > was.Skipped:
		return problem(result.KindTestSkipped, result.SeverityError, result.Location{},
			fmt.Sprintf("%s skips %s, and skipped %d at the base; make them run and pass, %s", r.base.Stage, show.Count(is.Skipped, "test"), was.Skipped, orAsk)), true
	case fewer:
		return problem(result.KindTestRemoved, result.SeverityError, result.Location{},
			fmt.Sprintf("%s ran %s at the base, and now runs %d; restore the others, %s", r.base.Stage, show.Count(r.base.ran(), "test"), r.now.ran(), orAsk)), true
	}
	return result.Problem{}, false
}

// removedUnseen reports the declarations that the diff removed of tests that the base
// does not name, if that may be because it named too few or stopped before them.
func removedUnseen(rolls []*roll, sources *testSources) []result.Problem {
	i := slices.IndexFunc(rolls, func(r *roll) bool { return (r.base.CutShort || !r.base.NamesAll()) && !r.now.Advisory })
	if i < 0 {
		return nil
	}
	named := namesIn(rolls, func(r *roll) TestRun { return r.base })
	var problems []result.Problem
	for _, m := range slices.Concat(sources.removedTests()...) {
		if !named.has(m) {
			p := ofTest(result.KindTestRemoved, result.SeverityError, result.TestCase{Name: m.what, Path: m.Path},
				"the base has this test, and this tree does not; restore it, "+orAsk)
			p.Stage = rolls[i].base.Stage
			problems = append(problems, p)
		}
	}
	return problems
}

// stillUnbuilt reports the files of tests that did not build at the base, and of which
// no test runs now either: they were left out, and not mended.
func stillUnbuilt(rolls []*roll, diff Diff) []result.Problem {
	if slices.ContainsFunc(rolls, func(r *roll) bool { return r.now.CutShort || !r.now.NamesAll() }) {
		return nil
	}
	named := sync.OnceValue(func() testNames { return namesIn(rolls, func(r *roll) TestRun { return r.now }) })
	var problems []result.Problem
	for _, r := range rolls {
		for _, file := range r.base.Broken {
			// Maven builds its integration tests with the others, and runs them later.
			if r.now.Counts == nil || strings.HasSuffix(file, "IT.java") {
				continue
			}
			file = cmp.Or(diff.Renames[file], file)
			if tests := readSource(file, diff.After).tests(); len(tests) > 0 && !named()[[2]string{file}] && !slices.ContainsFunc(tests, named().has) {
				p := problem(result.KindTestRemoved, result.SeverityError, tests[0].Location,
					"the tests of this file did not build at the base, and now they do not run; make them run and pass, "+orAsk)
				p.Stage = r.base.Stage
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// testNames holds the file, if known, and each spelling of some tests, and each file alone.
type testNames map[[2]string]bool

func namesIn(rolls []*roll, side func(*roll) TestRun) testNames {
	names := testNames{}
	for _, r := range rolls {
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
