package integrity

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/judges"
	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// mostFailures bounds the failures that one finding quotes.
const mostFailures = 3

// An Expectation is a changed judge whose old version fails.
type Expectation struct {
	result.Problem
	// Judges are the changed files that may be the cause, and Failures the errors with the base's versions.
	Judges   []string
	Failures []result.Problem
}

// ChangedExpectations blames each failure under the base's judges on one of those that changed,
// and gives one finding a file. mayQuote says whose lines may be shown.
func ChangedExpectations(
	failures []result.Problem, changed []judges.Change, diff Diff, mayQuote func(name string) bool,
) []Expectation {
	var found []Expectation
	for _, failure := range failures {
		judge, sure := blame(failure, changed, diff)
		now := cmp.Or(diff.Renames[judge.Path], judge.Path)
		i := slices.IndexFunc(found, func(e Expectation) bool { return e.Path == now })
		if i < 0 {
			i = len(found)
			found = append(found, Expectation{Problem: expectation(now, judge, failure), Judges: []string{now}})
		}
		e := &found[i]
		e.Failures = append(e.Failures, failure)
		if !sure && len(e.Judges) < len(changed) {
			e.Judges = e.Judges[:0]
			for _, other := range changed {
				e.Judges = append(e.Judges, other.Path)
			}
		}
	}
	for i := range found {
		found[i].explain(changed, diff, mayQuote)
	}
	return found
}

// explain quotes the change that is nearest to the first failure, then the failures, and then the
// other changes of the judges: whoever accepts the finding accepts those too.
func (e *Expectation) explain(changed []judges.Change, diff Diff, mayQuote func(string) bool) {
	var own, others []hunk
	line := 0
	for _, ch := range changed {
		switch now := cmp.Or(diff.Renames[ch.Path], ch.Path); {
		case isRenamedTo(ch.Path, changed, diff):
		case now == e.Path:
			own = hunksOfJudge(ch, diff)
			if e.Failures[0].Path == ch.Path {
				line = e.Failures[0].Line // it is one of the file as it ran
			}
		case slices.Contains(e.Judges, ch.Path):
			others = append(others, hunksOfJudge(ch, diff)...)
		}
	}
	if len(own) > 0 {
		var first hunk
		first, own = takeNearest(own, line)
		e.Line, e.Detail = first.newLine, first.quote(mayQuote)
	}
	e.Detail += listFailures(e.Failures)
	if len(e.Judges) > 1 {
		e.Detail += "any of these may be the cause: " + show.List(e.Judges) + "\n"
	}
	e.Detail = strings.TrimSpace(e.Detail + quoteFurther(slices.Concat(own, others), mayQuote))
}

// isRenamedTo reports whether a file is the new name of a changed judge, whose hunks cover it.
func isRenamedTo(name string, changed []judges.Change, diff Diff) bool {
	return slices.ContainsFunc(changed, func(ch judges.Change) bool { return diff.Renames[ch.Path] == name })
}

func listFailures(failures []result.Problem) string {
	var lines []string
	seen := map[string]bool{}
	for _, failure := range failures {
		if line := "the base's version fails: " + describe(failure) + "\n"; !seen[line] {
			lines, seen[line] = append(lines, line), true
		}
	}
	if more := len(lines) - mostFailures; more > 0 {
		lines = append(lines[:mostFailures], fmt.Sprintf("and in %s\n", show.Count(more, "more place")))
	}
	return strings.Join(lines, "")
}

// blame takes the file that a failure names or that declares its test. Failing that it
// guesses: data or a setting before a test, and then the nearest.
func blame(failure result.Problem, changed []judges.Change, diff Diff) (judge judges.Change, sure bool) {
	for _, ch := range changed {
		if ch.Path == failure.Path && ch.IsTest {
			return ch, true
		}
	}
	names := spellings(result.TestCase{Name: failure.TestName})
	for _, ch := range changed {
		declares := func(m mark) bool { return slices.Contains(names, m.what) }
		if failure.TestName != "" && slices.ContainsFunc(readSource(ch.Path, diff.Before).tests(), declares) {
			return ch, true
		}
	}
	score := func(ch judges.Change) (n int) {
		for n < min(len(ch.Path), len(failure.Path)) && ch.Path[n] == failure.Path[n] {
			n++
		}
		if !namedAsTest(ch.Path) {
			n += len(failure.Path) + 1
		}
		return n
	}
	return slices.MaxFunc(changed, func(a, b judges.Change) int { return score(a) - score(b) }), len(changed) == 1
}

func expectation(name string, judge judges.Change, failure result.Problem) result.Problem {
	what := map[bool]string{true: "what the tests expect", false: "how the code is checked"}[judge.IsTest]
	p := problem(result.KindExpectationChanged, result.SeverityError, result.Location{Path: name},
		fmt.Sprintf("this changes %s, and %s fails without the change", what, failure.Stage))
	p.Review, p.Stage, p.Expected, p.Actual = true, failure.Stage, failure.Expected, failure.Actual
	return p
}

func describe(failure result.Problem) string {
	message, _, _ := strings.Cut(failure.Message, "\n")
	if failure.Category == result.CategoryCommand && failure.Detail != "" {
		log := strings.TrimSpace(failure.Detail)
		message += ": " + log[strings.LastIndexByte(log, '\n')+1:]
	}
	if !strings.Contains(message, failure.Expected) || !strings.Contains(message, failure.Actual) {
		brief := func(value string) string { return show.Clip(show.Line(value), maxLine) }
		message += fmt.Sprintf(" (it expects %s, and gets %s)", brief(failure.Expected), brief(failure.Actual))
	}
	switch {
	case failure.TestName != "":
		return failure.TestName + ": " + message
	case failure.Line > 0:
		return fmt.Sprintf("%s:%d: %s", failure.Path, failure.Line, message)
	}
	return message
}

// RelaxedSettings reports, once a file, the new lines of the checks' settings that look as if they turn something off.
func RelaxedSettings(severity result.Severity, changed []judges.Change, diff Diff) []result.Problem {
	var problems []result.Problem
	for _, ch := range changed {
		if ch.IsTest || ch.Kind == result.Deleted || severity == "" || path.Ext(ch.Path) == ".sh" {
			continue
		}
		turnsOff := anyOf(`(?i)ignore|disable|exclude|deselect|skip|suppress`, `["']off["']|["']allow["']`,
			`strict\w*"?\s*[:=]\s*false`)
		before := ch.Restored
		if before == nil {
			before = diff.Before(ch.Path)
		}
		for _, h := range hunks(ch.Path, before, diff.After(ch.Path)) {
			longer := len(strings.Join(h.added, "")) > len(strings.Join(h.removed, ""))
			grew := longer || !slices.ContainsFunc(h.removed, turnsOff.MatchString)
			if i := slices.IndexFunc(h.added, turnsOff.MatchString); i >= 0 && grew {
				at := result.Location{Path: ch.Path, Line: h.newLine + i}
				problems = append(problems, problem(result.KindSuppressionAdded, severity, at,
					"this setting may turn off a check that the base has"))
				break
			}
		}
	}
	return problems
}
