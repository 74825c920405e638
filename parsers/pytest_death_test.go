package parsers

import (
	"strings"
	"testing"

	"example.com/verify/parsers/internal/python"
)

func TestAPytestCrashOnTwoStreams(t *testing.T) {
	const log = "pytest/crash/output.log"
	stdout := replay(t, log, func(text string) string {
		before, _, _ := strings.Cut(text, python.FatalError)
		return before
	})
	stderr := replay(t, log, func(text string) string {
		_, after, _ := strings.Cut(text, python.FatalError)
		return python.FatalError + after
	})
	const crash = "error crash/test_crash.py:9 Fatal Python error: Aborted"
	wantProblems(t, Merge([]Findings{stdout, stderr}, nil), crash)
	wantProblems(t, Merge([]Findings{mustParse(t, auto, ".", Options{}), stderr}, nil), crash)
	const dots = "=== test session starts ===\ncrash/test_crash.py ."
	wantProblems(t, Merge([]Findings{mustParse(t, auto, dots, Options{}), stderr}, nil), crash)
	wantProblems(t, Merge([]Findings{mustParse(t, auto, "1 passed in 0.01s", Options{}), stderr}, nil))
}
