package engine

import (
	"context"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/failfirst"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/testtool"
	"example.com/verify/result"
)

// A stageRun is one run of a step, which may take several commands: one for the tests that are
// most likely to fail, one to list its parts, and one for the parts that have no cached result.
type stageRun struct {
	*round
	st  *Step
	job runner.Job
	// tool is nil if the stage can only run whole.
	tool *testtool.Tool
	// earlier are the commands that have run before its last.
	earlier []runner.Result
	// parts is nil until they have been listed.
	parts *parts
}

// runStep runs a step. Its outcome is a pass only if it covers the whole stage.
func (r *round) runStep(ctx context.Context, st *Step, job runner.Job) (cache.Outcome, runner.Result) {
	s := &stageRun{round: r, st: st, job: job}
	if job.Tree != nil && len(st.Writes) == 0 && !st.PassFiles && !st.Network.IsUsed() && len(st.Sockets) == 0 {
		s.tool = testtool.Find(r.testTools, st.Argv)
	}
	s.job.Expect.Tools = r.testTools
	st.parts, st.reused = nil, nil
	for _, o := range r.overlooked() {
		s.job.Env = o.addTo(s.job.Env)
	}
	outcome, res := s.run(ctx)
	st.earlier = s.earlier
	for _, other := range s.earlier {
		outcome.Report.DurationMs += other.DurationMs
		res.Usage = res.Usage.With(other.Usage)
	}
	for _, o := range r.overlooked() {
		o.countIn(res.Usage)
	}
	return outcome, res
}

func (s *stageRun) run(ctx context.Context) (cache.Outcome, runner.Result) {
	if s.detached() {
		return s.runWhole(ctx)
	}
	record := s.history.Get(s.st.Name)
	var early failfirst.Run
	if choice, isEdited := s.choose(ctx, record); len(choice.Groups) > 0 {
		outcome, res := s.runGroups(ctx, choice.Groups)
		early = failfirst.Run(outcome)
		evidence := record.Evaluate(early, isEdited)
		switch {
		case res.Mutated:
		case evidence == failfirst.Conclusive,
			evidence == failfirst.NeedsControl && s.editsAreToBlame(ctx, record, choice.Groups, outcome.Report):
			s.history.Put(s.st.Name, record.AfterEarlyFailure(s.tool, early, evidence))
			return partial(outcome), res
		}
		record, s.earlier = record.AfterEarly(choice, early), append(s.earlier, res)
	}
	outcome, res := s.runWhole(ctx)
	if res.ExitCode != nil && !res.Code.Unverified() {
		s.history.Put(s.st.Name, record.AfterWhole(s.tool, failfirst.Run(outcome), early))
	}
	return outcome, res
}

func (s *stageRun) runGroups(ctx context.Context, groups []string) (cache.Outcome, runner.Result) {
	job := s.job
	job.Argv, job.Expect = s.tool.Only(job.Argv, job.Dir, groups), runner.Expect{}
	job.Record.Reason = "run first the tests most likely to fail"
	return runWithRetries(ctx, s.runner, job, 0)
}

// choose returns the tests to run first, and whether the sources have changed since the stage last ran.
func (s *stageRun) choose(ctx context.Context, record failfirst.Record) (_ failfirst.Choice, isEdited bool) {
	st := s.st
	if !s.FailFirst || s.tool == nil || record.Took == 0 || st.Advisory || st.Retries > 0 || s.rebuilds[st.Name] != "" {
		return failfirst.Choice{}, false
	}
	now := failfirst.Sources{Sources: s.sourcesIn(ctx, st.Dir)}
	for _, change := range s.cache.Edits(s.query(st)) {
		now.Edited = append(now.Edited, change.Path)
	}
	return record.Choose(s.tool, now), len(now.Edited) > 0
}

func (e *engine) sourcesIn(ctx context.Context, dir string) testtool.Sources {
	return testtool.Sources{
		Paths: func() []string {
			var paths []string
			for _, file := range e.state.Sources.Below(strings.TrimPrefix(dir+"/", "./")) {
				paths = append(paths, file.Path)
			}
			return paths
		},
		Read: func(name string) []byte {
			text, _ := e.state.Sources.ReadFile(ctx, name)
			return text
		},
	}
}

// editsAreToBlame reports whether tests that failed apart would fail among the rest too. They must need no other
// test to run before them: neither one that they needed at the base, or else at the last commit, nor one that
// the edits since may have made them need.
func (s *stageRun) editsAreToBlame(
	ctx context.Context, record failfirst.Record, groups []string, early result.Stage,
) bool {
	before := s.Base
	if before == nil {
		var err error
		if before, err = s.runner.Worktree.At(ctx, s.Worktree.Head); err != nil {
			return false
		}
	}
	now := failfirst.Sources{Sources: s.sourcesIn(ctx, s.st.Dir)}
	isInput := glob.Set(s.st.Inputs).Matcher()
	for _, change := range snapshot.Diff(before, s.state.Sources) {
		if s.st.Inputs == nil || isInput(change.Path) {
			now.Edited = append(now.Edited, change.Path)
		}
	}
	wider, ok := record.WithNeighbours(s.tool, now, groups, early)
	if ok && len(wider) > len(groups) {
		outcome, res := s.runGroups(ctx, wider)
		s.earlier = append(s.earlier, res)
		ok = !res.Mutated && failfirst.FailsAgain(early, outcome.Report)
	}
	return ok && s.passesOn(ctx, before, groups, early)
}

// passesOn runs the same few tests on earlier sources, and reports whether those that failed pass there.
func (s *stageRun) passesOn(ctx context.Context, before *snapshot.Snapshot, groups []string, early result.Stage) bool {
	s.controlLock.Lock()
	defer s.controlLock.Unlock()
	stages := slices.Clone(s.Config.Stages)
	stage := &stages[slices.IndexFunc(stages, func(stage dsl.Stage) bool { return stage.Name == s.st.Name })]
	stage.Argv, stage.MinTests, stage.MaxSkipped = s.tool.Only(stage.Argv, stage.Dir, groups), 0, nil
	graph := plan.NewGraph(stages)
	control, err := Run(ctx, s.Session, Job{
		Config: s.Config, Graph: graph, Chosen: graph.Closure(stage.Name), Worktree: s.Worktree, Sources: before,
		Reason: "see whether tests that failed apart pass so without the edits",
	})
	at := slices.IndexFunc(control.Steps, func(st *Step) bool { return st.Name == stage.Name })
	return err == nil && failfirst.PassesApart(early, control.Steps[at].Report, func(name string) bool {
		return isSameFile(before, s.state.Sources, name)
	})
}

func isSameFile(a, b *snapshot.Snapshot, name string) bool {
	one, inA := a.Lookup(name)
	other, inB := b.Lookup(name)
	return inA && inB && one.ID == other.ID
}

// partial turns the failure of the tests that ran first into the outcome of their stage.
func partial(o cache.Outcome) cache.Outcome {
	o.Problems, o.Report.Partial = failfirst.ReliableProblems(o.Problems), true
	o.Report.Message = "it failed in the tests that were run first, and the rest has not run; mend the problems"
	return o
}
