package cfamily

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const kindMeson result.Kind = "MESON_ERROR"

var (
	mesonResult = kit.LazyRegexp(`^ *(\d+)/\d+ (.+?) +` +
		`(OK|FAIL|SKIP|TIMEOUT|ERROR|INTERRUPT|EXPECTEDFAIL|UNEXPECTEDPASS|IGNORED) +[\d.]+s(?: +(.*))?$`)
	mesonFault = kit.LazyRegexp(
		`^(?:\.\./)*((?:.*/)?meson(?:\.build|\.options|_options\.txt)):(\d+):(\d+): ERROR: (.*)$`)
)

// meson reads the faults of meson setup, and the results of meson test.
type meson struct {
	// tests explains a failure as it does one under CTest.
	tests *ctest
	// current is the failed test whose output follows.
	current *ctestTest
}

func (m *meson) Line(text string) bool {
	switch {
	case m.result(text):
	case strings.HasPrefix(text, "Full log written to "):
		m.tests.logFile = strings.TrimPrefix(text, "Full log written to ")
	case m.current == nil:
		return strings.Contains(text, ": ERROR: ") && m.fault(text)
	case text == "Summary of Failures:" || strings.HasPrefix(text, "Ok:  "):
		m.current = nil
	case !isMesonFrame(text):
		m.current.print(text)
	}
	return true
}

// isMesonFrame reports whether a line is one that Meson puts around a test's output.
// Its rules are ASCII in some locales.
func isMesonFrame(text string) bool {
	isRule := strings.HasPrefix(text, "-----") && strings.Trim(text, "- 8<") == ""
	return isRule || kit.HasAnyPrefix(text, ">>> ", "―――") || text == "stderr:" || text == "stdout:"
}

func (m *meson) result(text string) bool {
	number, _, found := strings.Cut(text, "/")
	if !found || len(number) > 8 || kit.Number(strings.TrimSpace(number)) == 0 {
		return false
	}
	match := mesonResult().FindStringSubmatch(text)
	if match == nil {
		return false
	}
	t := m.tests.test(match[1], match[2])
	repeated := t.outcome != "" // in the summary
	switch m.current = nil; {
	case repeated && t.outcome == result.TestFailed:
	case match[3] == "OK" || match[3] == "EXPECTEDFAIL":
		t.outcome = result.TestPassed
	case match[3] == "SKIP" || match[3] == "IGNORED":
		t.outcome = result.TestSkipped
	default:
		t.outcome, t.reason, m.current = result.TestFailed, strings.TrimSpace(match[3]+" "+match[4]), t
	}
	return true
}

func (m *meson) fault(text string) bool {
	match := mesonFault().FindStringSubmatch(text)
	if match == nil {
		return false
	}
	// Meson counts columns from zero.
	at := result.Location{Path: match[1], Line: kit.Number(match[2]), Column: kit.Number(match[3]) + 1}
	m.tests.out.Add(kit.Finding{Places: []kit.Place{{Location: at}}, Problem: result.Problem{
		Kind: kindMeson, Category: result.CategoryBuild, Location: at, Message: match[4],
	}})
	return true
}

func (m *meson) End() {
	m.tests.End()
	m.current = nil
}
