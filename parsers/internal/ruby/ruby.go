// Package ruby reads the output of Ruby's test runners.
package ruby

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// Tools returns the family's parsers.
func Tools() []kit.Tool {
	return []kit.Tool{
		{Name: "rspec", Log: newRSpec, Document: readRSpec, Opens: opensRSpec},
		{Name: "minitest", Log: newMinitest},
		{Name: "test-unit", Log: newTestUnit},
	}
}

var (
	// sourceLine matches the code that test-unit quotes.
	sourceLine = kit.LazyRegexp(`^\s+(=> )?\s*\d+:\s`)
	totalsPart = kit.LazyRegexp(`(\d+) (\w+)`)
	compared   = kit.LazyRegexp(`(?m)^\s*(?:[Ee]xpected: |<)(.*?)(?:> expected but was)?\n` +
		`\s*(?:got: |Actual: |<)(.*?)>?$`)
)

// failure makes a finding of what a runner says of a failed test: a message, and then a backtrace.
func failure(class, name, text string) kit.Finding {
	f := kit.TestFailure(class, name)
	f.Places, f.Detail = kit.FramesIn(text), kit.Dedented(text)
	var words []string
	for line := range strings.Lines(text) {
		quotesSource := sourceLine().MatchString(line) || strings.Contains(line, "Failure/Error:")
		if len(kit.FramesIn(line)) == 0 && !quotesSource {
			words = append(words, line)
		}
	}
	paragraph, _, _ := strings.Cut(strings.TrimSpace(strings.Join(words, "")), "\n\n")
	f.Message = kit.Squeeze(paragraph)
	if m := compared().FindStringSubmatch(text); m != nil {
		f.Expected, f.Actual = m[1], m[2]
	}
	return f
}

// totalsOf reads a summary such as "4 runs, 2 assertions, 1 failures, 1 errors, 1 skips".
func totalsOf(text string) result.TestCounts {
	var totals result.TestCounts
	all := 0
	for _, m := range totalsPart().FindAllStringSubmatch(text, -1) {
		switch n := kit.Number(m[1]); strings.TrimSuffix(m[2], "s") {
		case "run", "test", "example":
			all = n
		case "failure", "error":
			totals.Failed += n
		case "skip", "pending", "omission":
			totals.Skipped += n
		}
	}
	totals.Passed = max(0, all-totals.Failed-totals.Skipped)
	return totals
}

// outcomeOf reads the letter by which a runner marks a test.
func outcomeOf(mark string) result.TestOutcome {
	switch mark {
	case ".":
		return result.TestPassed
	case "F", "E":
		return result.TestFailed
	}
	return result.TestSkipped
}
