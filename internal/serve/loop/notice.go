package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// maxListed is how many findings a notice names.
const maxListed = 8

// reviewTask goes before the brief of a run that waits for a person.
const reviewTask = "The checks pass, but only with changes that a person must review. Undo each that your task did " +
	"not ask for, and mend the code instead. Keep those that it did ask for, and say so when you finish.\n\n"

// stillOpen tells the person why the base did not move.
func (s *state) stillOpen() string {
	why := cmp.Or(s.Pending, "it has changes that have not been checked yet")
	if s.Ended != "" {
		why = s.Ended + "; " + why
	}
	return "the earlier work is NOT verified, so its base stays: " + why +
		". If you want the tree as it stands, run `verify accept`."
}

// pendingOf says in a line what keeps a run from passing.
func pendingOf(run *result.Run) string {
	if run.OK {
		return checkedNothing(run)
	}
	var places []string
	for _, p := range run.Problems {
		if place := label(p); p.Severity == result.SeverityError && !slices.Contains(places, place) {
			if places = append(places, place); len(places) == maxListed {
				break
			}
		}
	}
	if len(places) == 0 || run.Verdict == result.VerdictError {
		return obstacle(run)
	}
	return run.Summary + " (" + strings.Join(places, ", ") + ")"
}

func reviewNotice(run *result.Run, promptAccepts bool) string {
	text := "verify: this work is NOT verified until you review it. " +
		"`verify review` shows each change, and `verify accept ID` accepts one."
	if promptAccepts {
		text += " Your next prompt accepts them all."
	}
	return text + list(Waiting(run), func(p result.Problem) string { return label(p) + " (" + p.Fingerprint + ")" })
}

// warningsOf tells of the checks that were weakened without failing the run, or returns "".
func warningsOf(run *result.Run) string {
	warnings := slices.DeleteFunc(slices.Clone(run.Problems), func(p result.Problem) bool {
		return p.Category != result.CategoryIntegrity || p.Severity != result.SeverityWarning
	})
	if len(warnings) == 0 {
		return ""
	}
	return "verify: the work may have weakened the checks:" +
		list(warnings, func(p result.Problem) string { return label(p) + ": " + show.Clip(show.Line(p.Message), 120) })
}

func list(problems []result.Problem, describe func(result.Problem) string) string {
	var text strings.Builder
	for _, p := range problems[:min(len(problems), maxListed)] {
		text.WriteString("\n  " + describe(p))
	}
	if more := len(problems) - maxListed; more > 0 {
		fmt.Fprintf(&text, "\n  and %d more", more)
	}
	return text.String()
}

func label(p result.Problem) string {
	if place := Place(p); place != "" {
		return string(p.Kind) + " at " + place
	}
	return string(p.Kind)
}

// Place says where a problem is, as exactly as is known, or returns "".
func Place(p result.Problem) string {
	if p.Path != "" && p.Line > 0 {
		return fmt.Sprintf("%s:%d", show.Line(p.Path), p.Line)
	}
	return show.Line(cmp.Or(p.Path, p.TestName, p.Stage))
}

// checkedNothing names a stage that is excused for an old fault that stops it before its tests, or returns "".
func checkedNothing(run *result.Run) string {
	for _, stage := range run.Stages {
		stoppedEarly := func(p result.Problem) bool {
			beforeTests := p.Category == result.CategoryBuild || p.Category == result.CategoryTest && p.TestName == ""
			return p.Stage == stage.Name && isOldError(p) && beforeTests
		}
		nonePassed := stage.Tests == nil || stage.Tests.Passed == 0
		if stage.Excused && nonePassed && slices.ContainsFunc(run.Problems, stoppedEarly) {
			return stage.Name + " fails as it did before the work began, and gets no further"
		}
	}
	return ""
}

// obstacle says what kept a run from giving a verdict.
func obstacle(run *result.Run) string {
	if i := slices.IndexFunc(run.Stages, func(s result.Stage) bool { return s.Code.Unverified() }); i >= 0 {
		return run.Summary + ": " + run.Stages[i].Message
	}
	unverified := func(p result.Problem) bool { return result.Code(p.Kind).Unverified() }
	if i := slices.IndexFunc(run.Problems, unverified); i >= 0 {
		return run.Summary + ": " + run.Problems[i].Message
	}
	return run.Summary
}
