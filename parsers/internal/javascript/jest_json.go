package javascript

import (
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// A jestFile is one of the testResults that "jest --json" writes. Vitest's json reporter has the same shape.
type jestFile struct {
	Name, Status, Message string
	AssertionResults      []struct {
		AncestorTitles, FailureMessages []string
		Title, Status                   string
		// Duration is in milliseconds.
		Duration float64
	}
}

func opensJest(head string) bool {
	return kit.JSONHasKey(head, "numFailedTestSuites", "numTotalTestSuites", "coverageMap",
		"testResults[].assertionResults", "testResults[].name")
}

// opensVitest leaves to Jest a report with a key that only Jest writes.
func opensVitest(head string) bool {
	return opensJest(head) && !kit.JSONHasKey(head, "numRuntimeErrorTestSuites", "openHandles", "wasInterrupted",
		"testResults[].summary", "testResults[].assertionResults[].failureDetails",
		"testResults[].assertionResults[].invocations")
}

func readJest(r io.Reader, out *kit.Collector) error { return readJestReport(r, out, jestSeparator) }

func readVitest(r io.Reader, out *kit.Collector) error {
	return readJestReport(r, out, vitestSeparator)
}

func readJestReport(r io.Reader, out *kit.Collector, separator string) error {
	err := kit.JSONListIn(kit.NewJSONStream(r), "testResults", func(file jestFile) { file.handTo(out, separator) })
	if err == nil {
		out.Summary(result.TestCounts{})
	}
	return err
}

func (file jestFile) handTo(out *kit.Collector, separator string) {
	explained := false
	for _, a := range file.AssertionResults {
		t := jestCase(out, file.Name, strings.Join(append(a.AncestorTitles, a.Title), separator), jestOutcome(a.Status))
		t.Took = time.Duration(a.Duration * float64(time.Millisecond))
		out.Test(t)
		if t.Outcome == result.TestFailed {
			explained = true
			fault := ansi.Strip(strings.Join(a.FailureMessages, "\n"))
			addJSFailure(out, jsFailure(t.Class, t.Name, fault), file.Name, a.Title)
		}
	}
	message := ansi.Strip(file.Message)
	if _, fault, ok := strings.Cut(message, "● "+jestLoadFailed); ok {
		message, explained = fault, false
	}
	if file.Status == "failed" && !explained {
		addJSFailure(out, jsLoadFailure(kit.FromRoot(out.Project, file.Name), message), file.Name, "")
	}
}

func jestOutcome(status string) result.TestOutcome {
	switch status {
	case "passed":
		return result.TestPassed
	case "pending", "skipped", "todo", "disabled":
		return result.TestSkipped
	}
	return result.TestFailed
}
