package result

import (
	"slices"
	"strings"
)

// A Problem is one thing to mend.
type Problem struct {
	Kind     Kind     `json:"kind"`
	Category Category `json:"category"`
	Severity Severity `json:"severity"`
	// Stage is empty for a problem of a profile, or of the run as a whole.
	Stage string `json:"stage,omitempty"`
	Location
	Message string `json:"message"`
	// Detail is the tool's further words, such as notes, a diff or the end of a log.
	Detail string `json:"detail,omitempty"`
	// SourceLine is the text at Path and Line when the problem was found.
	SourceLine string `json:"sourceLine,omitempty"`

	Rule      string `json:"rule,omitempty"`
	TestClass string `json:"testClass,omitempty"`
	TestName  string `json:"testName,omitempty"`
	Expected  string `json:"expected,omitempty"`
	Actual    string `json:"actual,omitempty"`
	Fix       *Fix   `json:"fix,omitempty"`

	// Fingerprint is unique within a report, and survives moved lines and renamed files.
	Fingerprint string   `json:"fingerprint,omitempty"`
	Baseline    Baseline `json:"baseline,omitempty"`
	// Review marks an error that may be intended. It gives [VerdictReview], and not a failure.
	Review bool `json:"review,omitempty"`
}

// IsAcceptable reports whether it keeps a run from passing until a person accepts it, by its kind or its fingerprint.
func (p Problem) IsAcceptable() bool {
	return p.Severity == SeverityError && slices.Contains(AcceptableKinds(), p.Kind)
}

// AllowedLabel opens the message of a finding that a person has accepted, which makes it a note.
const AllowedLabel = "allowed: "

// The detail of a [KindExpectationChanged] quotes lines of the base's file and of the present one, labelled so.
// AlsoLabel stands before the place of each change but the one at the problem's own line.
const (
	WasLabel  = "was: "
	NowLabel  = "now: "
	AlsoLabel = "also: "
)

// A Hunk is one run of changed lines. Place is empty for the one at the problem's own line.
type Hunk struct{ Place, Was, Now string }

// Hunks splits the detail of a changed expectation into the changes that it quotes, and the rest.
func (p Problem) Hunks() (hunks []Hunk, rest string) {
	if p.Kind != KindExpectationChanged {
		return nil, p.Detail
	}
	if strings.HasPrefix(p.Detail, WasLabel) {
		hunks = []Hunk{{}}
	}
	for line := range strings.Lines(p.Detail) {
		last := len(hunks) - 1
		if place, ok := strings.CutPrefix(line, AlsoLabel); ok {
			hunks = append(hunks, Hunk{Place: strings.TrimSpace(place)})
		} else if text, ok := strings.CutPrefix(line, WasLabel); ok && last >= 0 {
			hunks[last].Was += text
		} else if text, ok := strings.CutPrefix(line, NowLabel); ok && last >= 0 {
			hunks[last].Now += text
		} else {
			rest += line
		}
	}
	return hunks, rest
}

// AcceptableKinds lists the kinds of problem that a person may accept.
func AcceptableKinds() []Kind {
	return []Kind{
		KindProtectedFileChanged, KindTestRemoved, KindTestSkipped, KindNoTestsRan,
		KindSuppressionAdded, KindAssertionRemoved,
		KindExpectationChanged, KindDependencyChanged,
	}
}

// A Location is a place in a file. Path uses / and is relative to the project
// root. Lines and columns count from 1; zero means unknown. Columns count
// characters, and EndColumn is the first one past the end.
type Location struct {
	Path      string `json:"path,omitempty"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
	EndColumn int    `json:"endColumn,omitempty"`
}

// A Fix is a formatter's edit of one file, in two equal forms.
type Fix struct {
	// Patch is a unified diff.
	Patch string `json:"patch"`
	Edits []Edit `json:"edits"`
}

// An Edit replaces the Deleted lines that start at Line with Text.
type Edit struct {
	Line    int    `json:"line"`
	Deleted int    `json:"deleted"`
	Text    string `json:"text"`
}

// Kind names a family of problems, in upper snake case. Parsers add their own,
// such as JAVA_COMPILE_ERROR, and a fault of the command itself has its [Code]
// as its kind.
type Kind string

// The kinds that do not belong to one tool.
const (
	KindTestFailure    Kind = "TEST_FAILURE"
	KindFlakyTest      Kind = "FLAKY"
	KindUnformatted    Kind = "FORMAT_NEEDED"
	KindReportUnusable Kind = "REPORT_UNUSABLE"
	KindToolFailed     Kind = "TOOL_FAILED"
	KindHostRefused    Kind = "HOST_REFUSED"
	KindWriteDropped   Kind = "WRITE_DROPPED"
	KindStageMissing   Kind = "STAGE_MISSING"
	KindWriteConflict  Kind = "WRITE_CONFLICT"
	KindNeedsMissing   Kind = "NEEDS_MISSING"
	KindConfigError    Kind = "CONFIG_ERROR"
	// KindNotChecked is a tool's warning that it left out the step which Rule names. A run lists it as a [NotChecked].
	KindNotChecked Kind = "NOT_CHECKED"
	// KindLocatedMessage is a "path:line: message" with no word of severity. It may be a
	// linter's complaint or a program's log, so it does not count when the command succeeds.
	KindLocatedMessage Kind = "LOCATED_MESSAGE"

	KindProtectedFileChanged Kind = "PROTECTED_FILE_CHANGED"
	KindTestRemoved          Kind = "TEST_REMOVED"
	KindTestMoved            Kind = "TEST_MOVED"
	KindTestSkipped          Kind = "TEST_SKIPPED"
	KindNoTestsRan           Kind = "NO_TESTS_RAN"
	KindSuppressionAdded     Kind = "SUPPRESSION_ADDED"
	KindAssertionRemoved     Kind = "ASSERTION_REMOVED"
	KindExpectationChanged   Kind = "EXPECTATION_CHANGED"
	KindDependencyChanged    Kind = "DEPENDENCY_CHANGED"
)

// Category says what sort of check found a problem.
type Category string

// The categories.
const (
	CategoryCompile   Category = "compile"
	CategoryTest      Category = "test"
	CategoryLint      Category = "lint"
	CategoryFormat    Category = "format"
	CategoryBuild     Category = "build"
	CategoryCommand   Category = "command"
	CategoryIntegrity Category = "integrity"
)

// Severity says how much a problem matters.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNote    Severity = "note"
)

// Baseline says whether the base revision had the problem too.
type Baseline string

// The baselines.
const (
	BaselineNew      Baseline = "new"
	BaselineExisting Baseline = "existing"
	BaselineUnknown  Baseline = "unknown"
)
