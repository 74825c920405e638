package result

// A Run is the report of one verification.
type Run struct {
	SchemaVersion int    `json:"schemaVersion"`
	RunID         string `json:"runId"`
	// Version is that of the verify that made the report.
	Version string `json:"version"`
	// Project is the name of the project's folder.
	Project string  `json:"project,omitempty"`
	OK      bool    `json:"ok"`
	Verdict Verdict `json:"verdict"`
	// Summary is one line in verify's own words.
	Summary    string `json:"summary"`
	DurationMs int64  `json:"durationMs"`
	Git        Git    `json:"git"`
	Config     Config `json:"config"`
	// Selection names the stages that were asked for, when that is not all of them.
	Selection []string `json:"selection"`
	// Shard is I/N or I/N:SPLIT for a run of one shard.
	Shard string `json:"shard,omitempty"`
	// Stages come in the order of their declaration.
	Stages   []Stage   `json:"stages"`
	Problems []Problem `json:"detectedProblems"`
	// NotChecked lists the checks in the project's own files, such as its CI, that no stage runs.
	NotChecked []NotChecked `json:"notChecked"`
	// Notes are what a reader should know of how the verdict was reached.
	Notes []string `json:"notes"`
	// Allowed lists the kinds of problem that a person accepted.
	Allowed  []Kind    `json:"allowed"`
	Progress *Progress `json:"progress,omitempty"`
}

// Verdict is the answer of a run.
type Verdict string

// The verdicts. VerdictError means that the tree could not be verified, and VerdictReview
// that every stage passes, but that a finding waits for a person.
const (
	VerdictPassed    Verdict = "passed"
	VerdictFailed    Verdict = "failed"
	VerdictReview    Verdict = "review"
	VerdictError     Verdict = "error"
	VerdictCancelled Verdict = "cancelled"
)

// Git ties a report to the tree that it judged.
type Git struct {
	Before TreeState `json:"before"`
	After  TreeState `json:"after"`
	Base   string    `json:"base,omitempty"`
	// Prefix is the project root's path below the top of the repository, with a final slash.
	Prefix string `json:"prefix,omitempty"`
}

// A TreeState identifies the worktree at one moment.
type TreeState struct {
	// Head is empty with no repository or no commit.
	Head string `json:"head"`
	// Digest identifies the content of the files that git does not ignore.
	Digest string `json:"digest"`
}

// Config says which HCL a run followed.
type Config struct {
	Source ConfigSource `json:"source"`
	// Digest identifies the HCL and the variables that it was given.
	Digest string `json:"digest"`
	// Stages names every enabled stage of it, whether or not this run held it.
	Stages []string `json:"stages"`
}

// ConfigSource is where the HCL came from.
type ConfigSource string

// The sources.
const (
	SourceWorktree ConfigSource = "worktree"
	SourceBase     ConfigSource = "base"
	SourcePresets  ConfigSource = "presets"
)

// A Stage is how one stage ended. Its problems stand in [Run.Problems].
type Stage struct {
	Name     string `json:"name"`
	Status   Status `json:"status"`
	Cached   bool   `json:"cached"`
	Advisory bool   `json:"advisory,omitempty"`
	// SignedBy names the key that signed a result from the shared cache.
	SignedBy string `json:"signedBy,omitempty"`
	// Excused means that it fails just as it does at the base, and that only new problems count.
	Excused bool `json:"excused,omitempty"`
	// Flaky means that it passed only on a retry.
	Flaky    bool `json:"flaky,omitempty"`
	Attempts int  `json:"attempts,omitempty"`
	// Partial means that it failed in the tests that ran first, and that the rest has not run.
	Partial bool `json:"partial,omitempty"`
	// ReusedTests counts the tests that did not run again, since nothing that they use has changed.
	ReusedTests int `json:"reusedTests,omitempty"`
	// Cause names the failed stage that kept this one from running. A skipped
	// stage without one had nothing to do.
	Cause string `json:"cause,omitempty"`
	// Declared is the stage's block, or for a preset the file that chose it.
	Declared Location `json:"declared"`
	// Command is its argv, redacted. The reports of earlier releases lack it.
	Command []string `json:"command,omitempty"`
	// Needs names the stages that it comes after.
	Needs []string `json:"needs,omitempty"`
	// Timing is nil if it did not run, and in the reports of earlier releases.
	Timing *Timing `json:"timing,omitempty"`
	Outcome
	TestCases []TestCase `json:"testCases,omitempty"`
}

// Timing places a stage's last run within the whole run.
type Timing struct {
	// StartMs counts from the beginning of the run.
	StartMs int64 `json:"startMs"`
	// WaitMs is how long it was kept from starting, once its needs had ended, by the stages that were running.
	WaitMs int64 `json:"waitMs"`
}

// Status is the state in which a stage ended.
type Status string

// The statuses.
const (
	StatusPassed    Status = "passed"
	StatusFailed    Status = "failed"
	StatusSkipped   Status = "skipped"
	StatusCancelled Status = "cancelled"
)

// Progress compares the errors of a run with those of the attempt before it.
type Progress struct {
	// Attempt counts from the last pass, or the start of a repair loop.
	Attempt   int `json:"attempt"`
	Fixed     int `json:"fixed"`
	New       int `json:"new"`
	Remaining int `json:"remaining"`
	// Stalled means the same errors three attempts in a row.
	Stalled bool `json:"stalled"`
	// MaxAttempts is budget.attempts. It is set only in a repair loop.
	MaxAttempts int `json:"maxAttempts,omitempty"`
}
