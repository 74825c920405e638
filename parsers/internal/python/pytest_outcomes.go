package python

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	pytestVerbose = kit.LazyRegexp(`^(\S.*?\.\w+::.+?)(?: <- \S+)? (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|` +
		`RERUN)(?: \(.*\))?(?: +\[[ \d/%]+\]| +[\d.]+[mu]?s)? *$`)
	pytestStarted = kit.LazyRegexp(`^([^\s:]+\.py::[\w:]+(?:\[.*?\])?)(?: |$)`)
	pytestDots    = kit.LazyRegexp(`^(\S+\.py)(?: [.sxXFER]*)?$`)
	pytestWorker  = kit.LazyRegexp(`^\[gw\d+\](?: \[[ \d/%]+\])? ([A-Z]+) (.+?) *$`)
	pytestStatus  = kit.LazyRegexp(`(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN)(?: \(.*\))?(?: +\[[ \d/%]+\])? *$`)
)

// pytestCase names a test as pytest's JUnit report does: "tests/test_cart.py::TestSum::test_one"
// has the class "tests.test_cart.TestSum". The ID of a file gives no name.
func pytestCase(id string, outcome result.TestOutcome) result.TestCase {
	file, rest, _ := strings.Cut(id, "::")
	names, _, _ := strings.Cut(rest, "[")
	t := result.TestCase{Class: strings.ReplaceAll(strings.TrimSuffix(kit.Slashed(file), ".py"), "/", "."), Name: rest,
		Outcome: outcome, Path: file}
	if i := strings.LastIndex(names, "::"); i >= 0 {
		t.Class, t.Name = t.Class+"."+strings.ReplaceAll(names[:i], "::", "."), rest[i+len("::"):]
	}
	return t
}

// headline returns the title that a test's report has.
func (m pytestMention) headline() string {
	file, rest, named := strings.Cut(m.id, "::")
	if !named {
		return file
	}
	names, _, _ := strings.Cut(rest, "[")
	return strings.ReplaceAll(names, "::", ".") + rest[len(names):]
}

// progress reads the list of -v. With -s or live logs, a test's output parts its ID from its outcome.
func (r *pytestRun) progress(text string) {
	r.last = text
	switch {
	case strings.HasPrefix(text, "[gw"):
		if m := pytestWorker().FindStringSubmatch(text); m != nil {
			r.outcome(m[1], pytestMention{id: m[2]}, &r.listed)
		}
		return
	case strings.Contains(text, "::"):
		if m := pytestVerbose().FindStringSubmatch(text); m != nil {
			r.outcome(m[2], pytestMention{id: m[1]}, &r.listed)
			return
		}
		if m := pytestStarted().FindStringSubmatch(text); m != nil {
			r.running = m[1]
		}
	}
	if r.running != "" {
		if m := pytestStatus().FindStringSubmatch(text); m != nil {
			r.outcome(m[1], pytestMention{id: r.running}, &r.listed)
		}
	}
}

// summaryLine reads "FAILED id - message". A path or a parameter may hold " - " too.
func (r *pytestRun) summaryLine(text string) bool {
	status, rest, _ := strings.Cut(text, " ")
	if strings.HasPrefix(status, "SUBFAILED") { // "SUBFAILED(n=1) id", "SUBFAILED[message] id"
		before, _, _ := strings.Cut(text, "::")
		status, rest = "FAILED", text[max(strings.LastIndex(before, ") "), strings.LastIndex(before, "] "))+1:]
		rest = strings.TrimSpace(rest)
	}
	if status == "SKIPPED" && strings.HasPrefix(rest, "[") { // it has a place, and no ID
		return true
	}
	from := max(strings.Index(rest, ".py"), 0)
	if open := strings.IndexByte(rest[from:], '['); open >= 0 && !strings.Contains(rest[from:from+open], " ") {
		if from = strings.Index(rest, "] - "); from < 0 {
			from = len(rest)
		}
	}
	tail, message, _ := strings.Cut(rest[from:], " - ")
	return r.outcome(status, pytestMention{id: rest[:from] + tail, message: message}, &r.summarised)
}

func (r *pytestRun) outcome(status string, m pytestMention, failures *[]pytestMention) bool {
	if m.id == r.running {
		r.running = ""
	}
	switch status {
	case "PASSED", "XPASS":
		r.tests.Settle(pytestCase(m.id, result.TestPassed))
	case "SKIPPED", "XFAIL":
		r.tests.Settle(pytestCase(m.id, result.TestSkipped))
	case "FAILED", "ERROR":
		if len(*failures) < kit.MaxTests {
			*failures = append(*failures,
				pytestMention{kit.Clip(m.id, kit.MaxMessage), kit.Clip(m.message, kit.MaxMessage), status == "ERROR"})
		}
	default:
		return false
	}
	return true
}
