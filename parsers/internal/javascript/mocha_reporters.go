package javascript

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// A mochaReport is what the json reporter writes.
type mochaReport struct {
	Passes, Pending, Failures []mochaTest
}

type mochaTest struct {
	Title, FullTitle, File string
	Err                    struct{ Stack, Message string }
}

func (t mochaTest) testCase(outcome result.TestOutcome) result.TestCase {
	suites := strings.TrimSpace(strings.TrimSuffix(t.FullTitle, t.Title))
	return result.TestCase{Class: suites, Name: t.Title, Outcome: outcome, Path: t.File}
}

func opensMocha(head string) bool {
	keys := []string{"stats.suites"}
	for _, tests := range []string{"tests", "pending", "failures", "passes"} {
		keys = append(keys, tests+"[].fullTitle", tests+"[].currentRetry")
	}
	return kit.JSONHasKey(head, keys...)
}

func readMocha(r io.Reader, out *kit.Collector) error {
	var report mochaReport
	s := kit.NewJSONStream(r)
	if err := s.Object(kit.JSONMembers{"passes": s.Into(&report.Passes), "pending": s.Into(&report.Pending),
		"failures": s.Into(&report.Failures)}); err != nil {
		return err
	}
	if report.Failures == nil {
		return errors.New("it has no list of failures")
	}
	report.handTo(out)
	return nil
}

func (r mochaReport) handTo(out *kit.Collector) {
	if r.Failures == nil {
		return
	}
	out.Summary(result.TestCounts{Failed: len(r.Failures)})
	for _, t := range r.Passes {
		out.Test(t.testCase(result.TestPassed))
	}
	for _, t := range r.Pending {
		out.Test(t.testCase(result.TestSkipped))
	}
	for _, t := range r.Failures {
		addMochaFailure(out, t.testCase(result.TestFailed), ansi.Strip(cmp.Or(t.Err.Stack, t.Err.Message)), nil)
	}
}

// mochaPoint matches a test of the tap reporter. Node's have a dash before the name.
var mochaPoint = kit.LazyRegexp(`^(not )?ok \d+ ([^-].*?)( # SKIP -)?$`)

// mochaTAP reads the tap reporter. Tests are held until its last total shows that they were Mocha's.
type mochaTAP struct {
	declared func(name string) []kit.Place
	out      *kit.Collector
	points   []mochaTAPPoint
	// inFailure says that indented lines belong to the last point.
	inFailure  bool
	afterBlank bool
}

type mochaTAPPoint struct {
	test result.TestCase
	text []byte
}

func (m *mochaTAP) line(text string) bool {
	// A failure may hold a blank line. Two come before the totals of the other reporters.
	m.inFailure = m.inFailure && (kit.Indented(text) || text == "" && !m.afterBlank)
	if m.afterBlank = text == ""; m.inFailure {
		if last := &m.points[len(m.points)-1]; len(last.text) < kit.MaxDetail {
			last.text = append(append(last.text, kit.Clip(text, kit.MaxMessage)...), '\n')
		}
		return true
	}
	if len(m.points) > 0 && strings.HasPrefix(text, "# fail ") {
		m.confirm()
		return true
	}
	if !kit.HasAnyPrefix(text, "ok ", "not ok ") || len(m.points) == kit.MaxProblems {
		return false
	}
	match := mochaPoint().FindStringSubmatch(text)
	if match == nil {
		return false
	}
	t := result.TestCase{Name: kit.Clip(match[2], kit.MaxMessage), Outcome: result.TestPassed}
	if m.inFailure = match[1] != ""; m.inFailure {
		t.Outcome = result.TestFailed
	} else if match[3] != "" {
		t.Outcome = result.TestSkipped
	}
	m.points = append(m.points, mochaTAPPoint{test: t})
	return true
}

func (m *mochaTAP) confirm() {
	for _, p := range m.points {
		if p.test.Outcome != result.TestFailed {
			m.out.Test(p.test)
			continue
		}
		text := withoutMochaYAML(string(p.text))
		if at := jsErrorHead().FindStringIndex(text); at != nil { // the message comes alone, and again above the stack
			text = text[at[0]:]
		}
		addMochaFailure(m.out, p.test, text, func(title string) []kit.Place { return declaredByEnd(m.declared, title) })
	}
	m.points = nil
}

// declaredByEnd finds a test by the longest end of its full title that is declared, since nothing marks off its suites.
func declaredByEnd(declared func(string) []kit.Place, title string) []kit.Place {
	for more := true; more; _, title, more = strings.Cut(title, " ") {
		if all := declared(title); len(all) > 0 {
			return all
		}
	}
	return nil
}

// withoutMochaYAML returns the stack, or else the message, of a failure that tapVersion=13 wraps in YAML.
func withoutMochaYAML(text string) string {
	if !strings.HasPrefix(text, "  ---\n") {
		return text
	}
	text, _, _ = strings.Cut(text, "\n  ...\n")
	return kit.LastPart(kit.LastPart(text, "\n    stack: |-\n"), "\n    message: |-\n")
}
