package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// A finding is a problem with its part in the verdict.
type finding struct {
	*result.Problem
	// blocking means that the run cannot pass until it is mended.
	blocking bool
	advisory bool
	allowed  bool
	// incidental means that it belongs to a stage that passed or is advisory. It is never also blocking.
	incidental bool
	// alsoFrom names the other stages that found it, once [mergeStages] has left theirs out.
	alsoFrom []string
}

// findings lists the problems of a run, the most useful first: what blocks it,
// new before existing, and causes before their likely effects. Ties keep the
// order of the report.
func findings(run *result.Run) []finding {
	stages := stagesByName(run)
	blamed := blamedWarnings(run.Problems)
	all := make([]finding, len(run.Problems))
	for i, p := range run.Problems {
		stage := stages[p.Stage]
		f := finding{Problem: &run.Problems[i], allowed: slices.Contains(run.Allowed, p.Kind)}
		switch {
		case stage == nil || p.Category == result.CategoryIntegrity:
			f.blocking = isError(p)
		case stage.Advisory:
			f.advisory = true
		case stage.Status != result.StatusPassed && !stage.Excused:
			f.blocking = isError(p) || blamed(p)
		}
		f.blocking = f.blocking && !f.allowed && !passed(run)
		f.incidental = isIncidental(p, stage)
		all[i] = f
	}
	slices.SortStableFunc(all, compareFindings)
	return all
}

// isIncidental reports whether a problem is only what a tool said in a stage that passed or is advisory.
// What we have to say of a pass, such as that a test was flaky or a write was dropped, is not.
func isIncidental(p result.Problem, stage *result.Stage) bool {
	if stage == nil || p.Category == result.CategoryIntegrity || p.Kind == result.KindFlakyTest {
		return false
	}
	if stage.Status == result.StatusPassed {
		return p.Category != result.CategoryCommand
	}
	// An advisory stage that changes the project does fail the run, and these problems name the files.
	return stage.Advisory && p.Kind != result.Kind(result.CodeWorkspaceMutated)
}

// mergeStages keeps the first of the findings that several stages made in the same words at the same line.
func mergeStages(all []finding) []finding {
	type key struct {
		result.Location
		severity                          result.Severity
		test, message, compared, standing string
	}
	var kept []finding
	index := map[key]int{}
	for _, f := range all {
		k := key{f.Location, f.Severity, f.test(), f.Message, f.comparison(), fmt.Sprint(f.blocking, f.excuses())}
		i, seen := index[k]
		if !seen || f.Line == 0 || f.Review || kept[i].Stage == f.Stage || slices.Contains(kept[i].alsoFrom, f.Stage) {
			index[k], kept = len(kept), append(kept, f)
			continue
		}
		kept[i].alsoFrom = append(kept[i].alsoFrom, f.Stage)
	}
	return kept
}

// blamedWarnings returns a test of whether a warning is why its stage failed, as
// under fail_on or -Werror. It is, when no error of the tool's explains the failure.
func blamedWarnings(problems []result.Problem) func(result.Problem) bool {
	newError, existingError := map[string]bool{}, map[string]bool{}
	for _, p := range problems {
		switch {
		case !isError(p), p.Category == result.CategoryIntegrity:
		case p.Kind == result.Kind(result.CodeExitNonzero), p.Kind == result.Kind(result.CodeProblemsReported):
		case p.Baseline == result.BaselineExisting:
			existingError[p.Stage] = true
		default:
			newError[p.Stage] = true
		}
	}
	return func(p result.Problem) bool {
		return p.Severity == result.SeverityWarning && p.Category != result.CategoryCommand &&
			!newError[p.Stage] && (!existingError[p.Stage] || p.Baseline == result.BaselineNew)
	}
}

func compareFindings(a, b finding) int {
	severities := []result.Severity{result.SeverityError, result.SeverityWarning, result.SeverityNote}
	categories := []result.Category{
		result.CategoryBuild, result.CategoryCompile, result.CategoryCommand, result.CategoryIntegrity,
		result.CategoryTest, result.CategoryLint, result.CategoryFormat,
	}
	return cmp.Or(
		trueFirst(a.blocking, b.blocking),
		trueFirst(!a.existing(), !b.existing()),
		slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity),
		slices.Index(categories, a.Category)-slices.Index(categories, b.Category),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// passed is the only test of success, so that a report at odds with itself is never shown as a pass.
func passed(run *result.Run) bool {
	return run.OK && run.Verdict == result.VerdictPassed
}

// failsRun reports whether a stage failed, and that counts against the run.
func failsRun(s *result.Stage) bool {
	return s.Status == result.StatusFailed && !s.Advisory && !s.Excused
}

func isError(p result.Problem) bool {
	return p.Severity != result.SeverityWarning && p.Severity != result.SeverityNote
}

func stagesByName(run *result.Run) map[string]*result.Stage {
	stages := make(map[string]*result.Stage, len(run.Stages))
	for i, s := range run.Stages {
		stages[s.Name] = &run.Stages[i]
	}
	return stages
}

func (f finding) existing() bool { return f.Baseline == result.BaselineExisting }

// isAccepted reports whether a person has accepted it, by its kind or its ID.
func (f finding) isAccepted() bool {
	isNote := f.Category == result.CategoryIntegrity && f.Severity == result.SeverityNote
	return isNote && strings.HasPrefix(f.Message, result.AllowedLabel)
}

// test names the test that the problem is about, if any.
func (f finding) test() string {
	return joinPresent(" > ", f.TestClass, f.TestName)
}

// headline is the message, after the name of its test unless it names that already.
func (f finding) headline() string {
	message := cmp.Or(strings.TrimSpace(f.Message), string(f.Kind))
	if f.Category == result.CategoryIntegrity && strings.Contains(message, f.TestName) {
		return message
	}
	return joinPresent(": ", f.test(), message)
}

// labels say where the problem came from, and why it may not count.
func (f finding) labels() string {
	rule := f.Rule
	if f.Category == result.CategoryIntegrity {
		rule = string(f.Kind)
	}
	stages := joinPresent(", ", append([]string{f.Stage}, f.alsoFrom...)...)
	return joinPresent(", ", stages, rule, when(f.Review, "for review: "+f.Fingerprint), f.excuses())
}

func (f finding) excuses() string {
	return joinPresent(", ", when(f.advisory, "advisory"), when(f.allowed, "allowed"), when(f.existing(), "existing"))
}

// comparison shows the two values of a failed assertion. Those of a changed expectation belong
// to the old test, and would read backwards under the new line.
func (f finding) comparison() string {
	if f.Expected == "" && f.Actual == "" || f.Kind == result.KindExpectationChanged {
		return ""
	}
	return "expected: " + f.Expected + "\nactual:   " + f.Actual
}

// evidence is the tool's further words, less a first line that only says the message
// again, or else the patch that mends the problem.
func (f finding) evidence() string {
	if f.Detail == "" && f.Fix != nil {
		return f.Fix.Patch
	}
	first, rest, _ := strings.Cut(f.Detail, "\n")
	first = strings.TrimSpace(first)
	if first == f.Message || strings.HasSuffix(first, fmt.Sprint(":", f.Line, ": ", f.Message)) {
		return strings.TrimLeft(rest, "\n")
	}
	return f.Detail
}

// clipEvidence keeps the end of a log, where the failure is, and the start of anything else.
func (f finding) clipEvidence(evidence string, limit int) string {
	if f.Category == result.CategoryCommand {
		return show.ClipStart(evidence, limit)
	}
	return show.Clip(evidence, limit)
}

// position is path:line:column, as far as they are known.
func position(l result.Location) string {
	switch {
	case l.Path == "" || l.Line <= 0:
		return l.Path
	case l.Column <= 0:
		return fmt.Sprintf("%s:%d", l.Path, l.Line)
	}
	return fmt.Sprintf("%s:%d:%d", l.Path, l.Line, l.Column)
}
