package golang

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
)

// Failures reads the output of failed Go tests that a JUnit report holds, as
// gotestsum and go-junit-report write it.
type Failures struct{ reporter *goReporter }

// NewFailures returns a reader for the tests of one report.
func NewFailures(out *kit.Collector) Failures { return Failures{newGoReporter(out)} }

// Describe returns the finding for a test of the package with this import path,
// or false if the text is not a Go test's.
func (f Failures) Describe(pkg, name, text string) (kit.Finding, bool) {
	if !kit.HasAnyPrefix(name, "Test", "Example", "Fuzz", "Benchmark") || strings.Contains(name, " ") ||
		!strings.Contains(text, ".go:") && !strings.Contains(text, "--- FAIL: ") {
		return kit.Finding{}, false
	}
	p := &goPackage{verbose: true, failed: true}
	test := p.start(name)
	p.current = test
	for line := range strings.Lines(text) {
		line = kit.CleanLine(strings.TrimSuffix(line, "\n"))
		if m := goResultLine().FindStringSubmatch(line); m != nil {
			p.textResult(m[2], goOutcome(m[1]), kit.IndentOf(line))
		} else if !goTurnLine().MatchString(line) {
			p.textLine(line)
		}
	}
	p.name, test.running = pkg, false
	return f.reporter.failure(p, test, p.crashed())
}
