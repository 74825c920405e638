package python

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	unittestOpener = "======================================================================"
	unittestCloser = "----------------------------------------------------------------------"
)

var (
	// unittestName matches "test_sum (tests.cart.CartCase.test_sum)", and a subtest's parameters after it.
	unittestName = kit.LazyRegexp(`^(\S+) \(([\w.]+)\)(.*)$`)
	unittestRan  = kit.LazyRegexp(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestOdd  = kit.LazyRegexp(`([a-z][a-z ]*)=(\d+)`)
)

// unittest reads the text runner of Python's standard library.
type unittest struct {
	out   *kit.Collector
	tests kit.TestList
	above string
	// running is the test of the verbose list that has no outcome yet, and failed the one whose traceback is open.
	running, failed result.TestCase
	subtest         string
	trace           *traceback
	// opened says that the rule below the failure's title has passed.
	opened bool
	// ran is the number of tests, from its line until the verdict's.
	ran *int
}

func newUnittest(out *kit.Collector) kit.LogParser { return &unittest{out: out} }

func (u *unittest) Line(text string) bool {
	above := u.above
	u.above = text
	switch {
	case u.trace != nil && !u.opened:
		u.opened = text == unittestCloser
	case u.trace != nil && text != unittestOpener && (text != unittestCloser || above != ""):
		u.trace.add(text)
	case u.trace != nil:
		u.endFailure()
	case above == unittestOpener && kit.HasAnyPrefix(text, "FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "):
		return u.startFailure(text)
	case above == unittestCloser && strings.HasPrefix(text, "Ran ") && unittestRan().MatchString(text):
		n := kit.Number(unittestRan().FindStringSubmatch(text)[1])
		u.ran, u.running = &n, result.TestCase{}
	case u.ran != nil && text != "":
		u.verdict(text)
	default:
		return u.listed(text)
	}
	return true
}

func unittestCase(text string) (t result.TestCase, rest string, ok bool) {
	m := unittestName().FindStringSubmatch(text)
	if m == nil {
		return t, "", false
	}
	return result.TestCase{Class: strings.TrimSuffix(m[2], "."+m[1]), Name: m[1]}, m[3], true
}

// listed reads the list of -v, where a docstring or the test's output may come between its name and its outcome.
func (u *unittest) listed(text string) bool {
	if strings.HasPrefix(text, "test") && strings.Contains(text, " (") {
		if t, _, ok := unittestCase(text); ok && strings.Contains(t.Class, ".") {
			u.running = t
		}
	}
	if u.running.Name == "" {
		return false
	}
	switch outcome := kit.LastPart(text, " ... "); {
	case outcome == "ok":
		u.running.Outcome = result.TestPassed
	case kit.HasAnyPrefix(outcome, "skipped ", "expected failure"):
		u.running.Outcome = result.TestSkipped
	case outcome == "FAIL" || outcome == "ERROR" || outcome == "unexpected success": // its report follows
		u.running = result.TestCase{}
		return true
	default:
		return false
	}
	u.tests.Settle(u.running)
	u.running = result.TestCase{}
	return true
}

func (u *unittest) startFailure(text string) bool {
	label, title, _ := strings.Cut(text, ": ")
	t, subtest, ok := unittestCase(title)
	if !ok {
		return false
	}
	u.running, u.failed, u.subtest, u.trace, u.opened = result.TestCase{}, t, subtest, &traceback{}, false
	if label == "UNEXPECTED SUCCESS" {
		u.trace.add("unexpected success")
		u.endFailure()
	}
	return true
}

func (u *unittest) endFailure() {
	t := u.failed
	if t.Class == "unittest.loader._FailedTest" { // it stands in for a module that did not load
		t = result.TestCase{Class: t.Name}
	} else if t.Outcome = result.TestFailed; !kit.HasAnyPrefix(t.Name, "setUp", "tearDown") {
		u.tests.Settle(t)
	}
	f := u.trace.failure(t.Class, t.Name)
	f.Message += u.subtest
	u.out.Add(f)
	u.trace = nil
}

// verdict reads "OK (skipped=1)" or "FAILED (failures=2, errors=1)".
func (u *unittest) verdict(text string) {
	var totals result.TestCounts
	for _, m := range unittestOdd().FindAllStringSubmatch(text, -1) {
		if m[1] == "skipped" || m[1] == "expected failures" {
			totals.Skipped += kit.Number(m[2])
		} else {
			totals.Failed += kit.Number(m[2])
		}
	}
	totals.Passed = max(0, *u.ran-totals.Failed-totals.Skipped)
	u.out.Summary(totals)
	u.ran = nil
}

func (u *unittest) End() {
	if u.trace == nil && u.running.Name != "" && len(u.tests.Tests) > 0 {
		u.failed, u.subtest, u.trace = u.running, "", &traceback{}
		u.trace.add("the test began and never ended")
	}
	if u.trace != nil {
		u.endFailure()
	}
	u.tests.HandTo(u.out)
}
