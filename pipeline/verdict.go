package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// judge gives a report its verdict. Only what is known to be good passes.
func judge(run *result.Run, cancelled bool) {
	excused := plan.Set{}
	for _, stage := range run.Stages {
		excused[stage.Name] = stage.Excused
	}
	var failed, unverified, review bool
	for _, stage := range run.Stages {
		switch {
		case stage.OK || stage.Advisory || stage.Excused:
		case stage.Code.Unverified():
			unverified = true
		case stage.Cause == "":
			failed = true
		case excused[stage.Cause]:
			failed = true
			const format = "%s could not run, because %s fails as it did at the base; that is not a pass"
			run.Notes = append(run.Notes, fmt.Sprintf(format, stage.Name, stage.Cause))
		}
	}
	for _, p := range run.Problems {
		switch {
		case p.Severity != result.SeverityError || p.Stage != "" && p.Category != result.CategoryIntegrity:
		case p.Review:
			review = true
		case result.Code(p.Kind).Unverified():
			unverified = true
		default:
			failed = true
		}
	}
	switch {
	case cancelled:
		run.Verdict = result.VerdictCancelled
	case failed:
		run.Verdict = result.VerdictFailed
	case unverified:
		run.Verdict = result.VerdictError
	case review:
		run.Verdict = result.VerdictReview
	default:
		run.Verdict = result.VerdictPassed
	}
	run.OK = run.Verdict == result.VerdictPassed
	run.Summary = summarize(run)
}

// summarize counts the stages by how they ended, and names those that failed.
func summarize(run *result.Run) string {
	var failed, unverified, excused []string
	counts := map[result.Status]int{}
	for _, stage := range run.Stages {
		counts[stage.Status]++
		switch {
		case stage.Status != result.StatusFailed:
		case stage.Advisory:
			excused = append(excused, stage.Name+" (advisory)")
		case stage.Excused:
			excused = append(excused, stage.Name+" (as at the base)")
		case stage.Code.Unverified():
			unverified = append(unverified, stage.Name)
		default:
			failed = append(failed, stage.Name)
		}
	}
	var parts []string
	if len(failed) == 0 && len(unverified) > 0 { // What decides the verdict comes first.
		parts, unverified = []string{show.List(unverified) + " could not be verified"}, nil
	}
	if len(failed)+len(parts) > 0 {
		failed, excused = slices.Concat(failed, excused), nil
	}
	if len(failed) > 0 {
		parts = append(parts, show.List(failed)+" failed")
	}
	if slices.ContainsFunc(run.Stages, func(stage result.Stage) bool { return stage.Partial }) {
		parts = append(parts, "the rest of the tests has not run")
	}
	if len(unverified) > 0 {
		parts = append(parts, show.List(unverified)+" could not be verified")
	}
	total := show.Count(len(run.Stages), "stage")
	parts = append(parts, fmt.Sprintf("%d of %s passed", counts[result.StatusPassed], total))
	if len(excused) > 0 { // A run that passes does not open with a failure.
		parts = append(parts, show.List(excused)+" failed")
	}
	for _, status := range []result.Status{result.StatusSkipped, result.StatusCancelled} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	if len(run.NotChecked) > 0 {
		parts = append(parts, fmt.Sprintf("%d not checked", len(run.NotChecked)))
	}
	if kinds := errorsOfRun(run); len(kinds) > 0 {
		parts = slices.Insert(parts, 0, show.List(kinds))
	}
	return strings.Join(parts, "; ")
}

// errorsOfRun names the kinds of error that fail no stage.
func errorsOfRun(run *result.Run) []string {
	var kinds []string
	for _, p := range run.Problems {
		failsNoStage := p.Stage == "" || p.Review
		if failsNoStage && p.Severity == result.SeverityError && !slices.Contains(kinds, string(p.Kind)) {
			kinds = append(kinds, string(p.Kind))
		}
	}
	return kinds
}
