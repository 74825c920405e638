package integrity

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/result"
)

type testID struct{ class, name string }

func idOf(t result.TestCase) testID { return testID{t.Class, t.Name} }

func isSkipped(t result.TestCase) bool { return t.Outcome == result.TestSkipped }

// without returns the tests that ran in a, less, one for one, those that ran in b.
// Of two with one name, it is the failed one that is left.
func without(a, b []result.TestCase) []result.TestCase {
	others := map[testID]int{}
	for _, t := range b {
		if !isSkipped(t) {
			others[idOf(t)]++
		}
	}
	var left []result.TestCase
	for _, outcome := range []result.TestOutcome{result.TestPassed, result.TestFailed} {
		for _, t := range a {
			if t.Outcome == outcome && !take(others, idOf(t)) {
				left = append(left, t)
			}
		}
	}
	return left
}

// A stageTests sets one stage's tests beside those that it had at the base.
type stageTests struct {
	base, now TestRun
	// lost ran at the base and did not now. Those in fresh ran now, and the base does not list them.
	lost, fresh []result.TestCase
	// moved are lost tests that were found again.
	moved []move
}

type move struct {
	from, to result.TestCase
	stage    string
}

// compareStages accounts for every test that can be, and leaves the rest in lost.
func compareStages(tests Tests) []*stageTests {
	var stages []*stageTests
	for _, base := range tests.Base {
		now, _ := runOf(tests.Now, base.Stage)
		stages = append(stages, &stageTests{base: base, now: now})
	}
	for _, now := range tests.Now {
		if base, ok := runOf(tests.Base, now.Stage); !ok {
			stages = append(stages, &stageTests{base: base, now: now})
		}
	}
	for _, r := range stages {
		r.compare()
		if again, ok := runOf(tests.BaseAgain, r.base.Stage); ok {
			r.excuseUnstable(again)
		}
	}
	findMoves(stages, func(name string) string { return name })
	findMoves(stages, lastName)
	return stages
}

func (r *stageTests) compare() {
	known, loaded := map[testID]bool{}, map[string]bool{}
	for _, t := range r.base.Cases {
		known[idOf(t)] = true
	}
	for _, t := range r.now.Cases {
		if !isSkipped(t) {
			loaded[t.Class], loaded[t.Path] = true, true
		}
	}
	delete(loaded, "")
	r.lost = slices.DeleteFunc(without(r.base.Cases, r.now.Cases), func(t result.TestCase) bool {
		return StandsForFile(t) && (loaded[t.Class] || loaded[t.Path] || loaded[t.Name])
	})
	isKnown := func(t result.TestCase) bool { return known[idOf(t)] }
	r.fresh = slices.DeleteFunc(without(r.now.Cases, r.base.Cases), isKnown)
}

var variablePart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[[:alpha:]]*\d[[:alnum:]]*`) })

// shape is a name less the words that may be a time, a port or a random id.
func shape(name string) string { return variablePart().ReplaceAllString(name, "0") }

// excuseUnstable compares by count, within each class, the names that differ between
// two runs of the base. One of the same shape was the same twice only by chance.
func (r *stageTests) excuseUnstable(again TestRun) {
	unstable, spare, used := map[testID]bool{}, map[string]int{}, map[string]int{}
	shaped := func(t result.TestCase) testID { return testID{shape(t.Class), shape(t.Name)} }
	renamed := map[string]bool{}
	for _, t := range without(again.Cases, r.base.Cases) {
		renamed[shape(t.Class)] = true
	}
	for _, t := range without(r.base.Cases, again.Cases) {
		unstable[shaped(t)] = renamed[shape(t.Class)] // a second run that merely stopped early shows nothing
	}
	for _, t := range r.fresh {
		spare[shape(t.Class)]++
	}
	r.lost = slices.DeleteFunc(r.lost, func(t result.TestCase) bool {
		replaced := unstable[shaped(t)] && take(spare, shape(t.Class))
		if replaced {
			used[shape(t.Class)]++
		}
		return replaced
	})
	r.fresh = slices.DeleteFunc(r.fresh, func(t result.TestCase) bool { return take(used, shape(t.Class)) })
}

// findMoves pairs lost tests with fresh ones whose names give the same key. A test
// that is skipped where it was has not moved.
func findMoves(stages []*stageTests, key func(name string) string) {
	type arrival struct {
		in   *stageTests
		test result.TestCase
	}
	arrivals, taken := map[string][]arrival{}, map[arrival]int{}
	for _, r := range stages {
		for _, t := range r.fresh {
			arrivals[key(t.Name)] = append(arrivals[key(t.Name)], arrival{r, t})
		}
	}
	for _, r := range stages {
		skipped := r.newlySkipped()
		r.lost = slices.DeleteFunc(r.lost, func(t result.TestCase) bool {
			waiting := arrivals[key(t.Name)]
			hasPlace := len(waiting) > 0 && waiting[0].in.mayReceive(r, waiting[0].test)
			if skipped[idOf(t)] > 0 || t.Name == "" || !hasPlace {
				return false
			}
			arrivals[key(t.Name)], taken[waiting[0]] = waiting[1:], taken[waiting[0]]+1
			r.moved = append(r.moved, move{from: t, to: waiting[0].test, stage: waiting[0].in.now.Stage})
			return true
		})
	}
	for _, r := range stages {
		r.fresh = slices.DeleteFunc(r.fresh, func(t result.TestCase) bool { return take(taken, arrival{r, t}) })
	}
}

// mayReceive reports whether a fresh test is known to be new here, and counts for as
// much as it would have where it came from.
func (r *stageTests) mayReceive(from *stageTests, t result.TestCase) bool {
	return r.base.NamesAll() && (t.Outcome == result.TestPassed || !r.now.Advisory || from.now.Advisory)
}

// lastName drops the modules or suites that some runners put before a test's own name.
func lastName(name string) string {
	head, parameters, _ := strings.Cut(name, "[")
	for _, separator := range []string{"::", " > ", " › "} {
		if i := strings.LastIndex(head, separator); i >= 0 {
			head = head[i+len(separator):]
		}
	}
	if parameters != "" {
		return head + "[" + parameters
	}
	return head
}

func (r *stageTests) newlySkipped() map[testID]int {
	skipped := map[testID]int{}
	for _, t := range r.now.Cases {
		if isSkipped(t) {
			skipped[idOf(t)]++
		}
	}
	for _, t := range r.base.Cases {
		if isSkipped(t) {
			take(skipped, idOf(t))
		}
	}
	return skipped
}
