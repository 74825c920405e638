package javascript

import (
	"strconv"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const kindMochaConfig result.Kind = "MOCHA_CONFIG_ERROR"

var (
	mochaTotal  = kit.LazyRegexp(`^  (\d+) (passing \(\d+\w+\)|pending|failing)$`)
	mochaPassed = kit.LazyRegexp(`^[✔✓√] (.*?)(?: \(\d+ms\)|: \d+ms)?$`)
	// mochaTimedOut matches the file that ends the message of a timeout, which has no stack.
	mochaTimedOut    = kit.LazyRegexp(`ensure it resolves\. \((.+)\)`)
	mochaDeclaration = kit.LazyRegexp(`\b(?:it|specify|test)(?:\.only)?\(\s*["'\x60](.+?)["'\x60]\s*,`)
)

// mocha reads the totals and numbered failures that end most of Mocha's
// reporters, and the spec reporter's list. A test's class is its suites.
type mocha struct {
	out      *kit.Collector
	declared func(name string) []kit.Place
	// listed are lines that look like tests. Only the totals show that they were Mocha's.
	listed map[result.TestOutcome][]result.TestCase
	suites kit.Outline
	// ended says that the totals have begun, and next and failing number the failures below them.
	ended         bool
	next, failing int
	failure       *mochaFailure
	report        kit.IndentedJSON
	tap           mochaTAP
}

type mochaFailure struct {
	// titles are the suites and then the test. A file that did not load has none.
	titles []string
	// fixture is the line that says that the global setup or teardown failed.
	fixture string
	text    kit.Excerpt
	blanks  int
	stacked bool
}

func newMocha(out *kit.Collector) kit.LogParser {
	declared := declaredSpecs(out.Project)
	return &mocha{out: out, declared: declared, listed: map[result.TestOutcome][]result.TestCase{},
		tap: mochaTAP{out: out, declared: declared}}
}

// declaredSpecs returns a search for the places that declare a test by its own title, without its suites.
func declaredSpecs(project *kit.Locator) func(title string) []kit.Place {
	return kit.DeclaredTests(project, mochaDeclaration, ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
}

func (m *mocha) Line(text string) bool {
	if m.report.IsOpen() {
		var report mochaReport
		if m.report.Add(text, &report) {
			report.handTo(m.out)
		}
		return true
	}
	depth, rest := kit.Margin(text)
	if depth == 2 && m.next <= m.failing && m.next > 0 {
		if title, ok := strings.CutPrefix(rest, strconv.Itoa(m.next)+") "); ok {
			m.endFailure()
			m.next++
			m.failure = &mochaFailure{titles: []string{title}}
			return true
		}
	}
	switch {
	case text == "[mocha] global setup failed:", text == "[mocha] global teardown failed:":
		m.endFailure()
		m.failure = &mochaFailure{fixture: text[len("[mocha] "):]}
	case m.failure != nil && m.failureLine(text):
	case m.tap.line(text):
	case rest == "":
		return false
	case kit.HasAnyPrefix(text, " Exception during run: ", "✖ ERROR: "):
		_, fault, _ := strings.Cut(text, ": ")
		m.failure = &mochaFailure{}
		m.failure.text.Add(fault)
	case strings.HasPrefix(text, "Error: No test files found"):
		m.out.Summary(result.TestCounts{})
	case text == `  "stats": {`:
		m.report.Open(text, "}")
	case depth == 2 && kit.IsDigit(rest[0]) && m.total(text):
	default:
		m.ended = false
		m.list(depth, rest)
		return false
	}
	return true
}

func (m *mocha) list(depth int, text string) {
	if depth < 2 || depth%2 != 0 {
		return
	}
	t := result.TestCase{Outcome: result.TestSkipped}
	switch index, _, numbered := strings.Cut(text, ") "); {
	case kit.HasAnyPrefix(text, "✔ ", "✓ ", "√ "):
		t.Name, t.Outcome = mochaPassed().ReplaceAllString(text, "$1"), result.TestPassed
	case strings.HasPrefix(text, "- "):
		t.Name = text[len("- "):]
	case numbered && kit.IsDigit(text[0]) && kit.Number(index) > 0:
		return
	default:
		if depth/2-1 <= len(m.suites) {
			m.suites.Enter(depth/2-1, text)
		}
		return
	}
	t.Class, t.Name = kit.Clip(strings.Join(m.suites.Above(depth/2-1), " "), kit.MaxMessage),
		kit.Clip(t.Name, kit.MaxMessage)
	if len(m.listed[t.Outcome]) < kit.MaxTests {
		m.listed[t.Outcome] = append(m.listed[t.Outcome], t)
	}
}

func (m *mocha) total(text string) bool {
	match := mochaTotal().FindStringSubmatch(text)
	if match == nil || !m.ended && !strings.HasPrefix(match[2], "passing") {
		return false
	}
	switch n := kit.Number(match[1]); match[2] {
	case "failing":
		m.next, m.failing = 1, n
		m.out.Summary(result.TestCounts{Failed: n})
	case "pending":
		m.confirm(result.TestSkipped, n)
		m.out.Summary(result.TestCounts{Skipped: n})
	default:
		m.ended, m.suites = true, nil
		m.confirm(result.TestPassed, n)
		m.out.Summary(result.TestCounts{Passed: n})
	}
	return true
}

// confirm hands over the last n tests listed with an outcome. Any before them were another tool's lines.
func (m *mocha) confirm(outcome result.TestOutcome, n int) {
	tests := m.listed[outcome]
	for _, t := range tests[max(0, len(tests)-n):] {
		m.out.Test(t)
	}
	delete(m.listed, outcome)
}

// failureLine takes a line of a failure. Nothing marks the end of the last: it
// is over after three blank lines, or at unindented text below its stack.
func (m *mocha) failureLine(text string) bool {
	f := m.failure
	depth, rest := kit.Margin(text)
	switch {
	case depth >= 7 && rest != "" && f.text.Empty() && len(f.titles) < kit.MaxOutline:
		f.titles = append(f.titles, rest)
		return true
	case rest == "":
		f.blanks++
	case m.next > m.failing || m.next == 0:
		if f.blanks >= 3 || f.stacked && depth == 0 {
			m.endFailure()
			return false
		}
		f.blanks, f.stacked = 0, f.stacked || strings.HasPrefix(rest, "at ")
	}
	f.text.Add(text)
	return true
}

func (m *mocha) endFailure() {
	f := m.failure
	m.failure = nil
	switch {
	case f == nil:
	case f.fixture != "":
		fault := jsFailure("", "", f.text.String())
		fault.Kind, fault.Category, fault.Message = kindMochaConfig, result.CategoryBuild, f.fixture+" "+fault.Message
		addJSFailure(m.out, fault, "", "")
	case len(f.titles) == 0:
		addJSFailure(m.out, jsLoadFailure("", f.text.String()), "", "")
	default:
		last := len(f.titles) - 1
		t := result.TestCase{Class: strings.Join(f.titles[:last], " "), Name: strings.TrimSuffix(f.titles[last], ":")}
		addMochaFailure(m.out, t, f.text.String(), m.declared)
	}
}

func (m *mocha) End() { m.endFailure() }

// addMochaFailure records a failed test. declared finds one that has no stack and no file, and may be nil.
func addMochaFailure(out *kit.Collector, t result.TestCase, text string, declared func(name string) []kit.Place) {
	// A hook is reported as a test, but is gone from the list once it is mended.
	if t.Outcome = result.TestFailed; !kit.HasAnyPrefix(t.Name, `"before `, `"after `) {
		out.Test(t)
	}
	if m := mochaTimedOut().FindStringSubmatch(text); m != nil {
		t.Path = m[1]
	}
	f := jsFailure(t.Class, t.Name, text)
	f.Message, _, _ = strings.Cut(f.Message, " + expected - actual")
	if len(f.Places) == 0 && declared != nil {
		if all := declared(t.Name); len(all) == 1 &&
			(t.Path == "" || t.Class == "" && all[0].Path == kit.FromRoot(out.Project, t.Path)) {
			f.Places = all
		}
	}
	addJSFailure(out, f, t.Path, t.Name)
}
