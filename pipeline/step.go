package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

// A step is a stage in one run, and how it went.
type step struct {
	*dsl.Stage
	position int
	needs    []*step
	outcome

	// tree is the worktree as the step began, and key what its result depends on.
	tree *gitstate.Snapshot
	key  key
	// tampering tells one state of its needs' outputs from another.
	tampering string
	last      runner.Result
	// asAtBase means that it fails, and only in ways in which the base does.
	asAtBase bool
}

// An outcome is all that a report says of one stage. The cache stores it.
type outcome struct {
	Report   result.Stage     `json:"stage"`
	Problems []result.Problem `json:"problems"`
}

// blocks reports whether what needs this step must be skipped.
func (st *step) blocks() bool {
	return !st.Report.OK && (!st.Advisory || st.Report.Cause != "")
}

// do gives a step its outcome: skipped, replayed from the cache, or run.
func (e *engine) do(ctx context.Context, st *step) {
	st.outcome, st.last, st.tree = outcome{}, runner.Result{}, nil
	defer func() {
		st.Report.Name, st.Report.Declared, st.Report.Advisory = st.Name, st.Declared, st.Advisory
		for i := range st.Problems {
			st.Problems[i].Stage = st.Name
		}
		e.observer.Finished(st.Report)
	}()
	if st.Report = st.obstacle(ctx); st.Report.Status != "" {
		return
	}
	st.tree = e.currentTree()
	if e.memory != nil && e.memory.recall(st) == "" {
		return
	}
	job := e.job(st)
	if st.PassFiles && len(job.Files) == 0 {
		st.Report = nothingToDo(noInputFiles)
		return
	}
	e.observer.Started(st.Name)
	e.attempt(ctx, st, job)
	if e.memory != nil {
		e.memory.ran(st)
	}
}

// obstacle returns the report of a step that cannot start, or a zero one.
func (st *step) obstacle(ctx context.Context) result.Stage {
	for _, need := range st.needs {
		switch {
		case need.Report.Cause != "":
			return skippedFor(need.Report.Cause)
		case need.blocks() && need.Report.Status == result.StatusFailed:
			return skippedFor(need.Name)
		}
	}
	var fast failedFast
	switch cause := context.Cause(ctx); {
	case cause == nil:
		return result.Stage{}
	case errors.As(cause, &fast):
		return skippedFor(fast.stage)
	case errors.As(cause, new(runner.Deadline)):
		return result.Stage{Status: result.StatusCancelled, Outcome: result.Outcome{Code: result.CodeTimeout, Message: "the run's time was up before it could start"}}
	}
	return result.Stage{Status: result.StatusCancelled, Outcome: result.Outcome{Code: result.CodeCancelled, Message: "the run was cancelled before it could start"}}
}

func skippedFor(cause string) result.Stage {
	return result.Stage{Status: result.StatusSkipped, Cause: cause, Outcome: result.Outcome{Message: cause + " failed"}}
}

// The reasons why a stage may have nothing to do.
const (
	noInputFiles = "it has no input files"
	notAffected  = "its inputs and needs are as at the base"
)

func nothingToDo(why string) result.Stage {
	return result.Stage{Status: result.StatusSkipped, Outcome: result.Outcome{OK: true, Message: why}}
}

func (e *engine) job(st *step) runner.Job {
	job := runner.Job{
		Command: st.Command,
		Record:  store.Record{SelectedBy: store.BySystem, Stage: st.Name, Reason: e.reason},
		IsInput: func(name string) bool { return isInput(st.Stage, name) },
		Expect:  runner.Expect{FailOn: st.FailOn, MinTests: st.MinTests, MaxSkipped: st.MaxSkipped},
	}
	switch {
	case st.Fixes && e.fix:
		job.Mode = runner.Fix
	case st.Fixes:
		job.Mode = runner.Suggest
	}
	if st.PassFiles {
		job.Files = e.filesFor(st)
	}
	return job
}

// filesFor lists a step's inputs for its command line. It leaves out links, which
// lead out of the project or to a file that has a name of its own.
func (e *engine) filesFor(st *step) []string {
	made := func(name string) bool { return e.memory != nil && e.memory.made(name) }
	var names []string
	for _, file := range inputsAmong(st.tree.Files(), st.Stage, made) {
		if file.Mode.IsRegular() {
			names = append(names, file.Path)
		}
	}
	names = slices.AppendSeq(names, maps.Keys(gitstate.Marks(e.runner.Repo.Root, ignoredInputs(st.Stage, st.tree))))
	slices.Sort(names)
	return slices.Compact(names)
}

// attempt runs a step's command until it passes or its retries are spent.
func (e *engine) attempt(ctx context.Context, st *step, job runner.Job) {
	var first runner.Result
	var spent int64
	for attempt := 1; ; attempt++ {
		job.Tree = e.currentTree()
		res := e.runner.Run(ctx, job)
		if spent += res.DurationMs; res.Wrote {
			e.refreshTree(ctx)
		}
		if attempt == 1 {
			first = res
		}
		if attempt <= st.Retries && worthRetrying(res) && ctx.Err() == nil {
			continue
		}
		st.last, st.Problems = res, res.Problems
		st.Report = result.Stage{Status: statusOf(res.Outcome), Attempts: attempt, Outcome: res.Outcome, TestCases: res.TestCases}
		st.Report.DurationMs = spent
		if st.Report.Flaky = res.OK && attempt > 1; st.Report.Flaky {
			st.Problems = append(st.Problems, flaky(first, attempt))
			st.Report.ArtifactURIs = slices.Concat(res.ArtifactURIs, first.ArtifactURIs)
		}
		return
	}
}

// worthRetrying leaves out a command that changed what it may not: where that
// change was kept, a second attempt would find nothing to change, and pass.
func worthRetrying(res runner.Result) bool {
	return !res.Mutated && slices.Contains([]result.Code{result.CodeExitNonzero, result.CodeProblemsReported, result.CodeTimeout}, res.Code)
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
