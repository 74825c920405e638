package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/result"
)

// A Step is a stage in one run, and how it went.
type Step struct {
	*dsl.Stage
	cache.Outcome

	position int
	needs    []*Step
	// entry is what its outcome depends on. It is nil while it has none that may hold.
	entry *cache.Entry
	// began and ended number its last run among the events of the whole run, and are zero
	// before its first. renewed is when it last ran for another reason than to rebuild its files.
	began, ended, renewed int
	last                  runner.Result
	// earlier are the commands of that run before its last.
	earlier []runner.Result
	// parts are those of its parts that passed in it, and reused those that did not have to run.
	parts  []partEntry
	reused []*cache.Entry
	// outdated means that it had a result in this run, and that a change to the files has made that stale.
	outdated bool
	// final means that it is not to run again, whatever changes.
	final bool
	// rerunReason is why it must run once more, with the tree to itself. reruns counts those runs.
	rerunReason string
	reruns      int
	// exports counts its runs that changed the project's files, and keptChanges lists those changes.
	exports     int
	keptChanges []result.Change
	// warnings are ours about its last run.
	warnings  []result.Problem
	announced bool
}

// Blocks reports whether what needs a stage with this outcome must be skipped.
// A preset's fetch is advisory only for the sake of stages that cannot start without it.
func Blocks(stage *dsl.Stage, report result.Stage) bool {
	isFetch := stage.BuiltIn && stage.CachesOnly && !slices.Contains(stage.Overridden, "advisory")
	return !report.OK && (!stage.Advisory || report.Cause != "" || isFetch)
}

// MutatedProject reports whether the step left changes in the project that it may not make.
func (st *Step) MutatedProject() bool { return st.last.Mutated && st.last.InTree == nil }

// MayHaveUsed reports whether the step's outcome may depend on what lies in an ignored folder.
// The folder's name ends in a slash.
func (st *Step) MayHaveUsed(folder string) bool {
	if st.entry == nil {
		return st.Report.Attempts > 0
	}
	return slices.ContainsFunc(st.entry.Observed, func(o cache.Observation) bool {
		return o.Kind == cache.EveryFile || strings.HasPrefix(o.Path, folder)
	})
}

// blockedBy names the failed stage that keeps this one from running, or "".
func (st *Step) blockedBy() string {
	for _, need := range st.needs {
		switch {
		case need.Report.Cause != "":
			return need.Report.Cause
		case Blocks(need.Stage, need.Report) && need.Report.Status == result.StatusFailed:
			return need.Name
		}
	}
	return ""
}

func (st *Step) needKeys() []string {
	keys := make([]string, len(st.needs))
	for i, need := range st.needs {
		if need.entry != nil {
			keys[i] = need.entry.Key
		}
	}
	return keys
}

// finishWithoutRun gives the step an outcome without running it, such as a skip.
func (st *Step) finishWithoutRun(report result.Stage) {
	report.Changes = mergeChanges(st.keptChanges, nil)
	st.setOutcome(cache.Outcome{Report: report})
	st.entry, st.began, st.ended = nil, 0, 0
}

func (st *Step) setOutcome(o cache.Outcome) {
	st.announced = st.announced && o.Report.Attempts == 0 && o.Report.Status == st.Report.Status
	st.Report, st.Problems = o.Report, slices.Clone(o.Problems)
	st.Report.Name, st.Report.Declared, st.Report.Advisory = st.Name, st.Declared, st.Advisory
	for i := range st.Problems {
		st.Problems[i].Stage = st.Name
	}
}

// replay gives the step a stored outcome.
func (st *Step) replay(entry *cache.Entry) {
	o := entry.Outcome
	o.Report.Cached, o.Report.Attempts, o.Report.DurationMs, o.Report.Changes, o.Report.Usage = true, 0, 0, nil, nil
	o.Report.ReusedTests = 0
	st.setOutcome(o)
	st.entry = entry
}

// failUnverified says that the step's result is about files that have changed since.
func (st *Step) failUnverified(message string) {
	r := &st.Report
	r.Status, r.OK, r.Cached, r.Code = result.StatusFailed, false, false, result.CodeInputsChanged
	r.Message, r.Summary = message, message
	st.Problems = []result.Problem{{
		Kind: result.Kind(r.Code), Category: result.CategoryCommand, Severity: result.SeverityError,
		Stage: st.Name, Message: message,
	}}
	st.final, st.announced = true, false
}

// SkippedFor is the report of a stage that did not run because another failed.
func SkippedFor(cause string) result.Stage {
	return result.Stage{Status: result.StatusSkipped, Cause: cause, Outcome: result.Outcome{Message: cause + " failed"}}
}

// NothingToDo is the report of a stage that had no reason to run.
func NothingToDo(why string) result.Stage {
	return result.Stage{Status: result.StatusSkipped, Outcome: result.Outcome{OK: true, Message: why}}
}

const noInputFiles = "it has no input files"

// failedFast is why a round was stopped by --fail-fast.
type failedFast struct{ stage string }

func (f failedFast) Error() string { return f.stage + " failed" }
func (f failedFast) Unwrap() error { return context.Canceled }

// notStarted is the report of a step whose context ended before it could start.
func notStarted(ctx context.Context) result.Stage {
	o := result.Outcome{Code: result.CodeCancelled, Message: "the run was cancelled before it could start"}
	cause := context.Cause(ctx)
	if fast, ok := errors.AsType[failedFast](cause); ok {
		return SkippedFor(fast.stage)
	}
	if errors.As(cause, new(runner.Deadline)) {
		o = result.Outcome{Code: result.CodeTimeout, Message: "the run's time was up before it could start"}
	}
	return result.Stage{Status: result.StatusCancelled, Outcome: o}
}

// runWithRetries runs a job until it passes or its retries are spent.
func runWithRetries(ctx context.Context, r *runner.Runner, job runner.Job, retries int) (cache.Outcome, runner.Result) {
	var first runner.Result
	var spent int64
	var kept []result.Change
	var exported []string
	for n := 1; ; n++ {
		res := r.Run(ctx, job)
		if n == 1 {
			first = res
		}
		spent += res.DurationMs
		res.Changes = mergeChanges(kept, res.Changes)
		res.Exported = slices.Compact(slices.Sorted(slices.Values(append(exported, res.Exported...))))
		if n <= retries && worthRetrying(res) && ctx.Err() == nil {
			kept, exported = res.Changes, res.Exported
			continue
		}
		o := cache.Outcome{Problems: res.Problems, Report: result.Stage{
			Status: statusOf(res.Outcome), Attempts: n, Outcome: res.Outcome, TestCases: res.TestCases,
			Flaky: res.OK && n > 1,
		}}
		o.Report.DurationMs = spent
		if o.Report.Flaky {
			o.Problems = append(o.Problems, flaky(first, n))
			o.Report.ArtifactURIs = slices.Concat(res.ArtifactURIs, first.ArtifactURIs)
		}
		return o, res
	}
}

// mergeChanges adds to a run's changes those that earlier runs of the stage left in the project.
func mergeChanges(earlier, latest []result.Change) []result.Change {
	merged := slices.DeleteFunc(slices.Clone(earlier), func(old result.Change) bool {
		return !old.Kept || slices.ContainsFunc(latest, func(ch result.Change) bool { return ch.Path == old.Path })
	})
	if len(merged) == 0 {
		return latest
	}
	return append(merged, latest...)
}

// worthRetrying leaves out a command that changed what it may not: where that
// change was kept, a second attempt would find nothing to change, and pass.
func worthRetrying(res runner.Result) bool {
	codes := []result.Code{result.CodeExitNonzero, result.CodeProblemsReported, result.CodeTimeout}
	return !res.Mutated && slices.Contains(codes, res.Code)
}

func statusOf(o result.Outcome) result.Status {
	switch {
	case o.OK:
		return result.StatusPassed
	case o.Code == result.CodeCancelled:
		return result.StatusCancelled
	}
	return result.StatusFailed
}

func flaky(first runner.Result, attempts int) result.Problem {
	p := result.Problem{
		Kind: result.KindFlakyTest, Category: result.CategoryCommand, Severity: result.SeverityWarning,
		Message: fmt.Sprintf("the stage is flaky: it passed only on attempt %d", attempts), Detail: first.Summary,
	}
	if len(first.Problems) > 0 {
		p.Location, p.SourceLine = first.Problems[0].Location, first.Problems[0].SourceLine
	}
	return p
}
