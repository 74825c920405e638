package ruby

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	testUnitTitle  = kit.LazyRegexp(`^(?:Failure|Error): (test.*?)\(([\w:]+)\)(?:: (.*))?$`)
	testUnitTotals = kit.LazyRegexp(`^\d+ tests, \d+ assertions, \d+ failures, \d+ errors, \d+ pendings`)
)

// testUnit reads the console runner of test-unit, which puts each failure between two rules.
type testUnit struct {
	out    *kit.Collector
	failed result.TestCase
	text   kit.Excerpt
	runs   testUnitRuns
}

func newTestUnit(out *kit.Collector) kit.LogParser { return &testUnit{out: out} }

func (u *testUnit) Line(text string) bool {
	if u.failed.Name == "" {
		u.runs.line(text)
	}
	switch {
	case u.failed.Name != "" && strings.HasPrefix(text, "====="):
		u.endFailure()
	case u.failed.Name != "":
		u.text.Add(text)
	case kit.HasAnyPrefix(text, "Failure: test", "Error: test") && testUnitTitle().MatchString(text):
		parts := testUnitTitle().FindStringSubmatch(text)
		u.failed = result.TestCase{Class: parts[2], Name: parts[1], Outcome: result.TestFailed}
		u.text.Add(parts[3])
	case strings.HasSuffix(text, testUnitExited):
		u.runs.exitedAt(strings.TrimSuffix(text, testUnitExited), u.out)
	case strings.Contains(text, " pendings, ") && testUnitTotals().MatchString(text):
		u.out.Summary(totalsOf(text))
	default:
		return false
	}
	return true
}

func (u *testUnit) End() {
	u.endFailure()
	u.runs.failUnfinished(u.out)
}

func (u *testUnit) endFailure() {
	if u.failed.Name != "" {
		u.out.Test(u.failed)
		u.out.Add(failure(u.failed.Class, u.failed.Name, u.text.String()))
	}
	u.failed, u.text = result.TestCase{}, kit.Excerpt{}
}
