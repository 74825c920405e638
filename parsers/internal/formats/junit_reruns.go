package formats

import (
	"slices"
	"strings"

	"example.com/verify/parsers/internal/javascript"
	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// maxHeld bounds the cases of one suite that wait for a rerun.
const maxHeld = 50_000

// An attempt is one <testcase>.
type attempt struct {
	test result.TestCase
	line string
	// failure is set if the test failed, and if it passed only when it was repeated.
	failure *kit.Finding
}

// reruns holds the cases of a suite, since gotestsum, Gradle and pytest write each
// run of a repeated test as a case of its own.
type reruns struct {
	out *kit.Collector
	// pytest writes a failed run that it repeated as if it had passed.
	pytest bool
	held   []attempt
	latest map[attempt]int
}

func (r *reruns) add(a attempt) {
	key := attempt{test: result.TestCase{Class: a.test.Class, Name: a.test.Name, Path: a.test.Path}, line: a.line}
	if i, seen := r.latest[key]; seen && r.repeat(&r.held[i], a) {
		return
	}
	if len(r.held) == maxHeld {
		r.flush()
	}
	if r.latest == nil {
		r.latest = map[attempt]int{}
	}
	r.latest[key] = len(r.held)
	r.held = append(r.held, a)
}

// repeat folds a later case into an earlier one of the same name, and reports whether it is a rerun of that.
func (r *reruns) repeat(earlier *attempt, later attempt) bool {
	switch was := earlier.test.Outcome; {
	case was == result.TestPassed && r.pytest:
		if later.test.Outcome == result.TestPassed {
			f := kit.TestFailure(later.test.Class, later.test.Name)
			f.Location = kit.SpelledAt(r.out.Project, later.test.Path, "def "+function(later.test.Name)+"(")
			later.failure = &f
		}
		*earlier = later
	case was != result.TestFailed || !earlier.namesFunction():
		return false
	case later.test.Outcome == result.TestPassed:
		earlier.test.Outcome = result.TestPassed
	default:
		return later.failure != nil && earlier.failure.Message == later.failure.Message &&
			slices.Equal(earlier.failure.Places, later.failure.Places) && len(later.failure.Places) > 0
	}
	return true
}

// namesFunction reports whether the test is named for a function, which no other test of
// its class can be. Two tests may well share a title, as in Jest, Mocha and RSpec.
func (a attempt) namesFunction() bool {
	name := function(a.test.Name)
	titled := func(file string) bool { return javascript.IsScript(file) || strings.HasSuffix(file, "_spec.rb") }
	return a.test.Class != "" && name != "" && !strings.Contains(name, " ") &&
		!titled(a.test.Class) && !titled(a.test.Path) &&
		!slices.ContainsFunc(a.failure.Places, func(p kit.Place) bool { return titled(p.Path) })
}

// function returns a test's name less its parameters.
func function(name string) string {
	if end := strings.IndexAny(name, "([/"); end >= 0 {
		return name[:end]
	}
	return name
}

func (r *reruns) flush() {
	for _, a := range r.held {
		r.out.Test(a.test)
		if a.failure == nil {
			continue
		}
		f := *a.failure
		if a.test.Outcome == result.TestPassed {
			f.Kind, f.Severity = result.KindFlakyTest, result.SeverityWarning
			f.Message = strings.TrimSuffix("the test is flaky, and passed only on a rerun: "+f.Message, ": ")
		}
		r.out.Add(f)
	}
	r.held, r.latest = nil, nil
}
