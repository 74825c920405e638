package cfamily

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// CTest and Meson pass a program that exits with status 0, even in the middle of its cases, and
// do not show what it printed. Their log files do.

const exitedEarly = "the program exited before its last test was over; do not call exit in a test"

var (
	runBegins = kit.LazyRegexp(`\] Running \d+ tests? from \d+ test|^Randomness seeded to: \d+$`)
	runEnds   = kit.LazyRegexp(`\] \d+ tests? from \d+ test \w+ ran\.|All tests passed \(|test cases: +\d|No tests ran`)
	// loggedTest opens a test in the log file of CTest or of Meson.
	loggedTest = kit.LazyRegexp(`^(?:(\d+)/\d+ Test: |=+ (\d+)/\d+ =+$)`)
	// mayStopEarly says there that a test was judged by what it printed, or was meant to fail.
	mayStopEarly = kit.LazyRegexp(`^(?:Required regular expression found|result: +(?:exit status [1-9]|killed))`)
)

// A frameworkRun follows the first and the last line of a run of GoogleTest or Catch2.
type frameworkRun struct{ isOpen bool }

func (r *frameworkRun) line(text string) {
	if r.isOpen {
		r.isOpen = !runEnds().MatchString(text)
	} else if strings.Contains(text, "] Running ") || strings.HasPrefix(text, "Randomness ") {
		r.isOpen = runBegins().MatchString(text)
	}
}

// failExited fails each passed test whose output, in the log file, stops in the middle of a run.
func (c *ctest) failExited() {
	// Beside a saved log, the file would be of some other run.
	if c.logFile == "" || c.out.Project.Command == nil {
		return
	}
	var test *ctestTest
	var output *cTestOutput
	judge := func() {
		if test != nil && test.outcome == result.TestPassed && output.run.isOpen {
			if output.current != nil {
				output.current.print(exitedEarly)
			}
			test.outcome, test.reason, test.output = result.TestFailed, "Exited", output
		}
	}
	for text := range c.out.Project.Lines(kit.FromRoot(c.out.Project, c.logFile)) {
		switch m := loggedTest().FindStringSubmatch(text); {
		case m != nil:
			judge()
			test, output = c.byNumber[m[1]+m[2]], &cTestOutput{}
		case test == nil:
		case mayStopEarly().MatchString(text):
			test = nil
		default:
			output.line(text)
		}
	}
	judge()
}
