package kit

import (
	"strings"

	"example.com/verify/result"
)

// A Tally counts one tool's tests in the two ways that it may report them.
type Tally struct {
	Listed, Summed result.TestCounts
	// Spoke tells a run of no tests from a tool that runs none.
	Spoke bool
}

// Total adds up the tools. A list may name only the failures, and a summary
// may be missing, so for each outcome the greater of the two counts.
func Total(tallies map[string]*Tally) *result.TestCounts {
	var sum result.TestCounts
	spoke := false
	for _, t := range tallies {
		spoke = spoke || t.Spoke
		sum = AddCounts(sum, result.TestCounts{
			Passed:  max(t.Listed.Passed, t.Summed.Passed),
			Failed:  max(t.Listed.Failed, t.Summed.Failed),
			Skipped: max(t.Listed.Skipped, t.Summed.Skipped),

			OnlyOnFailure: t.Summed.OnlyOnFailure,
		})
	}
	if !spoke {
		return nil
	}
	return &sum
}

// AddCounts returns the sum of a and b.
func AddCounts(a, b result.TestCounts) result.TestCounts {
	return result.TestCounts{
		Passed: a.Passed + b.Passed, Failed: a.Failed + b.Failed, Skipped: a.Skipped + b.Skipped,
		OnlyOnFailure: a.OnlyOnFailure || b.OnlyOnFailure,
	}
}

// CountOutcome adds one test to counts.
func CountOutcome(counts *result.TestCounts, outcome result.TestOutcome) {
	switch outcome {
	case result.TestPassed:
		counts.Passed++
	case result.TestFailed:
		counts.Failed++
	case result.TestSkipped:
		counts.Skipped++
	}
}

// TotalsIn reads a summary such as "2 failed, 5 passed, 1 skipped".
func TotalsIn(text string) result.TestCounts {
	var totals result.TestCounts
	n := 0
	for word := range strings.FieldsSeq(text) {
		switch strings.TrimSuffix(word, ",") {
		case "passed", "xpassed":
			totals.Passed += n
		case "failed", "error", "errors":
			totals.Failed += n
		case "skipped", "todo", "pending", "xfailed", "expected":
			totals.Skipped += n
		}
		n = Number(word)
	}
	return totals
}
