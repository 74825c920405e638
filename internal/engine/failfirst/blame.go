package failfirst

import (
	"encoding/binary"
	"regexp"
	"slices"
	"sync"
	"time"

	"example.com/verify/internal/testtool"
	"example.com/verify/result"
)

// maxUnconfirmed is how many runs in a row may end at a failure that no whole run has shown.
// An edit may itself have made a test depend on others, and only a whole run can tell.
const maxUnconfirmed = 2

// Evidence says whether the failure of a few tests, run apart, would be a failure of the whole stage.
type Evidence int

// The kinds of evidence.
const (
	// Inconclusive means that the whole stage must run.
	Inconclusive Evidence = iota
	// Conclusive means that the code does not compile, or that the tests fail as they did among the rest.
	Conclusive
	// NeedsControl means that it is so if the same tests pass apart without the edits: see [PassesApart].
	NeedsControl
)

// Evaluate judges an early run. isEdited says whether the sources have changed since the stage last ran.
func (r Record) Evaluate(early Run, isEdited bool) Evidence {
	problems, failed := ReliableProblems(early.Problems), failedTests(early.Report)
	isOld := func(p result.Problem) bool {
		if p.Category == result.CategoryCompile {
			return true
		}
		return slices.Contains(r.Failures, hash(p.TestClass, p.TestName, p.Message))
	}
	isNewError := func(p result.Problem) bool { return isError(p) && !isOld(p) }
	switch {
	case early.Report.Code != result.CodeExitNonzero || !slices.ContainsFunc(problems, isError):
		return Inconclusive
	case !slices.ContainsFunc(problems, isNewError):
		return Conclusive
	// The narrower command may have let in a test that the stage leaves out.
	case len(failed) == 0 || r.Tests != nil && slices.ContainsFunc(failed, r.lacks):
		return Inconclusive
	case r.Unconfirmed >= maxUnconfirmed || r.Unconfirmed > 0 && !isEdited || 2*early.took() > r.Took:
		return Inconclusive
	}
	return NeedsControl
}

// ReliableProblems returns the problems of an early run, less those that may come of running
// so few tests, such as low coverage.
func ReliableProblems(problems []result.Problem) []result.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p result.Problem) bool {
		isOfTest := p.Category == result.CategoryTest && p.TestName+p.TestClass != ""
		return isError(p) && !isOfTest && (p.Category != result.CategoryCompile || p.Path == "")
	})
}

func isError(p result.Problem) bool { return p.Severity == result.SeverityError }

func failedTests(report result.Stage) []result.TestCase {
	return slices.DeleteFunc(slices.Clone(report.TestCases), func(t result.TestCase) bool {
		return t.Outcome != result.TestFailed
	})
}

// lacks reports whether the last whole run did not have a test.
func (r Record) lacks(t result.TestCase) bool {
	wanted := hash(t.Class, t.Name)
	for known := range slices.Chunk(r.Tests, 4) {
		if len(known) == 4 && binary.LittleEndian.Uint32(known) == wanted {
			return false
		}
	}
	return true
}

// WithNeighbours returns the groups of an early run, with each that is near an edit, and so may now prepare something
// for the tests that failed. It reports false if only a whole run can tell: if those tests, or code that
// tests share, were edited.
func (r Record) WithNeighbours(
	tool *testtool.Tool, sources Sources, ran []string, early result.Stage,
) (_ []string, ok bool) {
	groups, failed := r.groups(tool, sources), failedTests(early)
	for _, name := range sources.Edited {
		hasFailed := slices.ContainsFunc(failed, func(t result.TestCase) bool { return t.Path == name })
		isGroup := slices.ContainsFunc(groups, func(g Group) bool { return g.Path == name })
		if hasFailed || !isGroup && forTests().MatchString(name) {
			return nil, false
		}
	}
	wider := slices.Clone(ran)
	for _, g := range nearest(groups, sources) {
		if !slices.Contains(wider, g.Name) {
			wider = append(wider, g.Name)
		}
	}
	return wider, len(wider) <= maxGroups && len(wider) < len(groups) && len(groups) <= maxSearched
}

var forTests = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[/_.-]|conf)(?:tests?|specs?|fixtures?)[/_.-]|[a-z]Tests?\.`)
})

// FailsAgain reports whether each test that failed in an early run has failed in a wider one.
func FailsAgain(early, wider result.Stage) bool {
	again := failedTests(wider)
	return !slices.ContainsFunc(failedTests(early), func(t result.TestCase) bool {
		isIt := func(u result.TestCase) bool { return u.Class == t.Class && u.Name == t.Name }
		return !slices.ContainsFunc(again, isIt)
	})
}

// PassesApart reports whether each test that failed in an early run passed in the control: the
// same command on earlier sources. isSame says whether a file is alike in both.
func PassesApart(early, control result.Stage, isSame func(path string) bool) bool {
	return !slices.ContainsFunc(failedTests(early), func(t result.TestCase) bool {
		if !namesAll(control) {
			return !control.OK || !isSame(t.Path)
		}
		return !slices.ContainsFunc(control.TestCases, func(old result.TestCase) bool {
			return old.Class == t.Class && old.Name == t.Name && old.Outcome == result.TestPassed
		})
	})
}

// AfterEarly returns the record with what an early run has shown of the tool's own time.
func (r Record) AfterEarly(c Choice, early Run) Record {
	if early.Report.OK {
		r.Startup = max(early.took()-c.took, time.Millisecond)
	}
	return r
}

// AfterEarlyFailure returns the record after a run that ended at the failure of its first tests.
func (r Record) AfterEarlyFailure(tool *testtool.Tool, early Run, evidence Evidence) Record {
	r.Failed = true
	if evidence == NeedsControl {
		r.Unconfirmed++
	}
	if failing := failingGroups(tool, early); len(failing) > 0 {
		r.Failing = failing
	}
	return r
}
