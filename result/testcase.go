package result

import "time"

// A TestCase is one test that a tool reported. Class and Name identify it from
// run to run; Class is its class, package or file, as the tool has it.
type TestCase struct {
	Class   string      `json:"class,omitempty"`
	Name    string      `json:"name"`
	Outcome TestOutcome `json:"outcome"`
	// Path is the test's source file, where known.
	Path string `json:"path,omitempty"`
	// Took is zero where the tool does not say. It is not part of a report.
	Took time.Duration `json:"-"`
}

// TestOutcome says how a test ended. One that began and never ended has
// failed; one that is expected to fail was skipped.
type TestOutcome string

// The outcomes of a test.
const (
	TestPassed  TestOutcome = "passed"
	TestFailed  TestOutcome = "failed"
	TestSkipped TestOutcome = "skipped"
)

// TestCounts totals the tests of a command. A tool may give totals without
// naming each test.
type TestCounts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	// OnlyOnFailure means that the tool would have said nothing of tests had all
	// passed, as with Gradle's log and go test without -v.
	OnlyOnFailure bool `json:"onlyOnFailure,omitempty"`
}
