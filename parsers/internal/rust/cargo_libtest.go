package rust

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	libtestStart  = kit.LazyRegexp(`^running \d+ tests?$`)
	libtestBinary = kit.LazyRegexp(`^ +(?:Running .*[/\\]deps[/\\]([\w-]+)-[0-9a-f]{16}|Doc-tests (\S+)$)`)
	libtestResult = kit.LazyRegexp(`^test result: (ok|FAILED)\. (\d+) passed; (\d+) failed; (\d+) ignored`)
	libtestTest   = kit.LazyRegexp(`^test (.+?)(?: - should panic| - compile(?: fail)?)? +\.\.\.(?: (.*))?$`)
	rustThread    = kit.LazyRegexp(`^thread '(.+?)' (?:\(\d+\) )?(panicked at|has overflowed)`)
	docTestName   = kit.LazyRegexp(`^(.+?) -(?: (.*))? \(line (\d+)\)$`)
)

// libtest reads Rust's own test harness. Cargo names each binary on stderr, so
// tests have a class only in a log that holds both streams.
type libtest struct {
	reporter *rustReporter
	binary   string
	run      *libtestRun
	ran      bool
	// unharnessed is what a binary with "harness = false" printed from its panic on.
	unharnessed kit.Excerpt
}

// A libtestRun is the output of one test binary.
type libtestRun struct {
	tests  []*rustTest
	byName map[string]*rustTest
	// open is the test whose result is awaited, and current the one whose output this is.
	open, current *rustTest
	// replaying means that the tests are over, and what they printed is being shown.
	replaying bool
	// listed are the names under the last "failures:", and listing says that more may follow.
	listed  []string
	listing bool
}

func (l *libtest) Line(text string) bool {
	replaying := l.run != nil && l.run.replaying
	switch {
	case strings.HasPrefix(text, "test result: ") && l.result(text):
		return true
	case replaying:
	case kit.HasAnyPrefix(text, "error: test failed", "error: doctest failed", "error: bench failed"):
		l.reportUnharnessed(text)
		l.End()
		return true
	case strings.HasPrefix(text, "running ") && libtestStart().MatchString(text):
		l.End()
		l.begin()
		return true
	case kit.HasAnyPrefix(text, "     Running ", "   Doc-tests "):
		if m := libtestBinary().FindStringSubmatch(text); m != nil {
			l.End()
			l.binary = m[1] + m[2]
			return true
		}
	case l.run == nil && (showsRustFailure(text) || l.ran && text == "failures:"):
		l.begin()
	case l.run == nil && (!l.unharnessed.Empty() || strings.HasPrefix(text, "thread 'main' ")):
		l.unharnessed.Add(text)
	}
	if l.run != nil {
		l.run.line(text)
	}
	return l.run != nil
}

// reportUnharnessed blames the panic of a main thread, now that Cargo has said that the binary failed.
func (l *libtest) reportUnharnessed(verdict string) {
	if text := l.unharnessed.String(); text != "" && l.run == nil && !strings.HasPrefix(verdict, "error: doctest") {
		f := kit.TestFailure(l.binary, "")
		f.Message, f.Detail, f.Places = kit.Squeeze(rustPanics(text)), text, kit.FramesIn(text)
		f.Expected, f.Actual = kit.Compared(text)
		l.reporter.out.Add(f)
	}
}

// showsRustFailure finds a failure even where the start of its run is missing,
// or a test has printed what looked like the end.
func showsRustFailure(text string) bool {
	return strings.HasPrefix(text, "test ") && strings.HasSuffix(text, " ... FAILED") ||
		strings.HasPrefix(text, "---- ") && strings.HasSuffix(text, " stdout ----") ||
		strings.HasPrefix(text, "thread '") && strings.HasSuffix(text, " has overflowed its stack")
}

func (l *libtest) begin() { l.run = &libtestRun{byName: map[string]*rustTest{}} }

func (r *libtestRun) test(name string) *rustTest {
	t := r.byName[name]
	if t == nil {
		if t = (&rustTest{name: strings.Clone(name)}); len(r.byName) < kit.MaxTests {
			r.tests, r.byName[t.name] = append(r.tests, t), t
		}
	}
	return t
}

func (r *libtestRun) line(text string) {
	if r.listing && strings.HasPrefix(text, "    ") && len(r.listed) < kit.MaxTests {
		r.listed = append(r.listed, strings.TrimSpace(text))
		return
	}
	if r.listing = false; text != "" {
		r.listed = nil
	}
	switch {
	case text == "failures:", text == "successes:":
		r.listing, r.current = text == "failures:", nil
		r.replaying = r.replaying || r.listing
	case strings.HasPrefix(text, "---- ") && strings.HasSuffix(text, " stdout ----"):
		name := strings.TrimSuffix(strings.TrimPrefix(text, "---- "), " stdout ----")
		r.replaying, r.current = true, r.test(name)
	case !r.replaying && r.progress(text):
	case r.current != nil:
		r.current.print(text)
	}
}

// progress reads the lines that are printed while tests run.
func (r *libtestRun) progress(text string) bool {
	switch {
	case strings.HasPrefix(text, "test "):
		if m := libtestTest().FindStringSubmatch(text); m != nil {
			r.started(r.test(m[1]), m[2])
			return true
		}
	case strings.HasSuffix(text, " --- FAILED"):
		r.test(strings.TrimSuffix(text, " --- FAILED")).outcome, r.current = result.TestFailed, nil
		return true
	case r.open != nil && (text == "ok" || text == "FAILED"):
		r.started(r.open, text)
		return true
	case strings.HasPrefix(text, "thread '"):
		m := rustThread().FindStringSubmatch(text)
		if m != nil && (r.open == nil || m[2] == "has overflowed") {
			if r.current = r.test(m[1]); m[2] == "has overflowed" {
				r.current.outcome = result.TestFailed
			}
		}
	}
	return false
}

// started takes what follows a test's name: its result, or with --nocapture its first output.
func (r *libtestRun) started(t *rustTest, rest string) {
	r.open, r.current = nil, nil
	word, _, _ := strings.Cut(rest, " <") // --report-time
	switch {
	case word == "FAILED" || strings.HasPrefix(word, "FAILED ("):
		t.outcome = result.TestFailed
	case t.outcome == result.TestFailed:
	case word == "ignored" || strings.HasPrefix(word, "ignored, "):
		t.outcome = result.TestSkipped
	case word == "ok" || strings.HasPrefix(word, "bench:"):
		t.outcome = result.TestPassed
	default:
		t.outcome, r.open, r.current = result.TestPassed, t, t // until the list of failures says otherwise
		t.print(rest)
	}
}

// result reads the last line of a run.
func (l *libtest) result(text string) bool {
	m := libtestResult().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	if l.run == nil {
		l.begin()
	}
	r := l.run
	if r.replaying && r.failed() && len(r.listed) == 0 {
		return false // the real one follows the list of failures
	}
	totals := result.TestCounts{Passed: kit.Number(m[2]), Failed: kit.Number(m[3]), Skipped: kit.Number(m[4])}
	for _, name := range r.listed {
		r.test(name).outcome = result.TestFailed
	}
	if m[1] == "ok" && len(r.listed) == 0 && r.passed() >= totals.Passed && totals.Passed > 0 {
		r.tests = slices.DeleteFunc(r.tests, (*rustTest).failed) // a passing test printed them
	}
	l.reporter.out.Summary(totals)
	l.close(totals.Failed > 0, "tests failed, but the log does not name them")
	return true
}

func (r *libtestRun) failed() bool { return slices.ContainsFunc(r.tests, (*rustTest).failed) }

func (r *libtestRun) passed() (n int) {
	for _, t := range r.tests {
		if t.outcome == result.TestPassed {
			n++
		}
	}
	return n
}

// End closes a run that gave no result.
func (l *libtest) End() {
	l.unharnessed = kit.Excerpt{}
	if l.run == nil {
		return
	}
	if t := l.run.open; t != nil {
		t.outcome, t.unfinished = result.TestFailed, true
	}
	l.close(true, "the test binary ended before all its tests had")
}

// close reports the run. If it failed and no test did, message says why.
func (l *libtest) close(failed bool, message string) {
	numberDocTests(l.run.tests)
	for _, t := range l.run.tests {
		if t.outcome != "" {
			l.reporter.report(l.binary, t)
		}
	}
	if failed && !l.run.failed() {
		f := kit.TestFailure(l.binary, "")
		f.Message = message
		l.reporter.out.Add(f)
	}
	l.run, l.ran = nil, true
}

// numberDocTests renames "src/lib.rs - total (line 7)" so that an edit above it
// does not make it another test. The second example of an item ends in "#2".
func numberDocTests(tests []*rustTest) {
	var docs []*rustTest
	for _, t := range tests {
		if m := docTestName().FindStringSubmatch(t.name); m != nil {
			t.doc = result.Location{Path: m[1], Line: kit.Number(m[3])}
			t.name = strings.TrimSuffix(kit.Slashed(m[1])+" - "+m[2], " - ")
			docs = append(docs, t)
		}
	}
	slices.SortStableFunc(docs, func(a, b *rustTest) int { return cmp.Compare(a.doc.Line, b.doc.Line) })
	seen := map[string]int{}
	for _, t := range docs {
		if seen[t.name]++; seen[t.name] > 1 {
			t.name += " #" + strconv.Itoa(seen[t.name])
		}
	}
}
