// Package engine gives each chosen stage an outcome that holds for one state of the project: from
// the cache, or by running it in a build tree. Start at [Run].
//
// It works in rounds. A round finds the stages whose results do not hold, syncs the tree and runs
// them. If the project's files have changed by then, through a stage's writes or a person's edit,
// another round follows. What to compare with, and the verdict, are left to its callers.
package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/result"
)

// An Observer is told of a run's progress, from several goroutines.
type Observer interface {
	// Note reports a wait, such as for another run.
	Note(message string)
	Started(stage string)
	Finished(stage result.Stage)
}

// Silent is the observer that does nothing.
type Silent struct{}

// Note does nothing.
func (Silent) Note(string) {}

// Started does nothing.
func (Silent) Started(string) {}

// Finished does nothing.
func (Silent) Finished(result.Stage) {}

// A Job says which stages to give an outcome, and on which files.
type Job struct {
	Config *dsl.Config
	Graph  *plan.Graph
	// Chosen holds all that its stages need.
	Chosen plan.Set
	// Worktree is the project as the run begins.
	Worktree *snapshot.Snapshot
	// Sources is nil to verify the worktree. Otherwise the stages run on these files, in the base's
	// tree. Nothing is then exported, and a stored failure is as good as a stored pass.
	Sources *snapshot.Snapshot
	// Sample asks for another run on Sources than those stored under other samples.
	Sample string
	// Reason is what the audit log says of why the commands ran.
	Reason                 string
	Fix, FailFast, NoCache bool
	// FailFirst runs first the stages and tests that are likely to fail. If such tests do, no more stages start.
	FailFirst bool
	// Base holds the sources from before the work began. If it is nil, those are the last commit's.
	Base     *snapshot.Snapshot
	Observer Observer
	// BeforeRound is told which stages are about to run. It may be nil.
	BeforeRound func(stages []string)
}

// A Result is how a job ended.
type Result struct {
	// Steps are in the order of declaration.
	Steps []*Step
	// Worktree is the project as it stood at the end, and Contents what the tree was to hold of it.
	Worktree *snapshot.Snapshot
	Contents *buildtree.Contents
}

const (
	// maxEdits is how often a person's edits may make stages run again.
	maxEdits = 1
	// roundsPerStage is a last guard against an endless loop. The other bounds end a run sooner.
	roundsPerStage = 10
	// A stage may change the project's files in this many of its runs. Past the first bound, changes to
	// untracked files such as logs no longer make anything stale. Past the second, the stage cannot be verified.
	maxUntrackedExports, maxExports = 1, 2
)

// An engine carries out one job.
type engine struct {
	*Session
	Job
	steps  []*Step
	byName map[string]*Step
	state  *cache.State
	// acceptsAnyPass accepts any stored pass that holds, even of a stage that is never cached.
	acceptsAnyPass bool
	// explainsMisses takes the time to name the file behind each miss.
	explainsMisses bool
	// events numbers the starts and ends of commands.
	events int
	// edits counts the times that an edit from outside made stages run again.
	edits int
}

func newEngine(ctx context.Context, s *Session, job Job) *engine {
	if job.Observer == nil {
		job.Observer = Silent{}
	}
	e := &engine{Session: s, Job: job, byName: map[string]*Step{}}
	for i, stage := range job.Graph.InOrder(job.Chosen) {
		e.byName[stage.Name] = &Step{Stage: stage, position: i}
		e.steps = append(e.steps, e.byName[stage.Name])
	}
	for _, st := range e.steps {
		for _, need := range st.Needs {
			st.needs = append(st.needs, e.byName[need])
		}
	}
	e.state = e.stateOf(ctx, job.Worktree)
	return e
}

// detached reports whether the stages run on other sources than the worktree's, such as those of the base.
func (e *engine) detached() bool { return e.Sources != nil }

// stateOf returns what the job's tree is to hold, given the worktree.
func (e *engine) stateOf(ctx context.Context, worktree *snapshot.Snapshot) *cache.State {
	return cache.NewState(ctx, buildtree.Select(e.selection(worktree)), e.runner.Worktree.Git)
}

func (e *engine) selection(worktree *snapshot.Snapshot) buildtree.Selection {
	s := buildtree.Selection{
		Project: e.runner.Worktree.Git.Root(), Worktree: worktree, Sources: worktree, Stages: e.Graph.Stages,
		Dependencies: slices.Concat(dsl.DefaultDependencies(), e.Config.Integrity.Dependencies),
	}
	if e.detached() {
		s.Sources = e.Sources
	}
	s.Sources = s.Sources.Without(func(file snapshot.File) bool { return !file.Tracked && e.runner.IsLog(file.Path) })
	for _, stage := range e.Graph.Stages {
		// What a stage builds in the project itself must reach the stages that need it.
		if e.inProject(stage) && e.Graph.IsNeeded(stage.Name) {
			s.Also = slices.Concat(s.Also, stage.Outputs, stage.Writes)
		}
	}
	return s
}

// inProject reports whether a stage runs in the person's own folder.
func (e *engine) inProject(stage *dsl.Stage) bool {
	return !stage.Staging && !stage.Fixes && !e.detached()
}

// Run carries out a job. Every step has an outcome, even if there is an error too.
func Run(ctx context.Context, s *Session, job Job) (Result, error) {
	e := newEngine(ctx, s, job)
	err := e.run(ctx)
	for _, st := range e.steps {
		if st.Report.Status == "" {
			st.finishWithoutRun(e.unfinished(ctx, err))
		}
	}
	e.announce(nil)
	if ctx.Err() != nil {
		err = nil
	}
	return Result{Steps: e.steps, Worktree: e.Worktree, Contents: e.state.Contents}, err
}

func (e *engine) unfinished(ctx context.Context, err error) result.Stage {
	if ctx.Err() != nil || err == nil {
		return notStarted(ctx)
	}
	message := "it could not start: " + e.runner.Redact(err.Error())
	o := result.Outcome{Code: result.CodeInternalError, Message: message, Summary: message}
	return result.Stage{Status: result.StatusFailed, Outcome: o}
}

func (e *engine) run(ctx context.Context) error {
	uncancelled := context.WithoutCancel(ctx)
	edited := ""
	for range roundsPerStage * (len(e.steps) + 1) {
		stale := e.findStale(uncancelled)
		if edited != "" && e.giveUpOnEdits(stale, edited) {
			stale = e.findStale(uncancelled)
		}
		todo := e.next(stale)
		if len(todo) == 0 {
			return nil
		}
		for _, st := range e.steps {
			if stale[st.Name] != "" && st.Report.Status != result.StatusCancelled {
				st.Report.Status = "" // it must not keep a result that no longer holds
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		exporters, err := e.runRound(ctx, todo)
		projectChanged := errors.Is(err, snapshot.ErrChanged) && !e.detached() && e.edits <= maxEdits
		if projectChanged {
			e.edits++
		} else if err != nil {
			return err
		}
		if edited, err = e.refreshState(uncancelled, exporters); err != nil {
			return err
		}
		if projectChanged {
			edited = ""
		}
	}
	return errors.New("the stages keep making each other stale; `verify plan` says why")
}

const anIgnoredFile = "an ignored file that it uses"

// refreshState takes a new snapshot of the project. It names what someone other than
// the stages may have changed, or returns "" if the stages made every change.
func (e *engine) refreshState(ctx context.Context, exporters []*Step) (edited string, err error) {
	if e.detached() {
		return anIgnoredFile, nil // the sources cannot change
	}
	if e.Worktree, err = e.runner.Worktree.Snapshot(ctx); err != nil {
		return "", err
	}
	before := e.state.Sources
	e.state = e.stateOf(ctx, e.Worktree)
	edits := slices.DeleteFunc(snapshot.Diff(before, e.state.Sources), func(ch result.Change) bool {
		return slices.ContainsFunc(exporters, func(st *Step) bool { return st.exported(ch.Path) })
	})
	switch {
	case len(edits) == 1:
		return fmt.Sprintf("%q", edits[0].Path), nil
	case len(edits) > 1:
		return fmt.Sprintf("%q and %d more", edits[0].Path, len(edits)-1), nil
	case len(exporters) == 0:
		return anIgnoredFile, nil
	}
	if !slices.ContainsFunc(exporters, func(st *Step) bool { return e.mayMakeOthersStale(st, before) }) {
		for _, st := range e.steps {
			if st.entry != nil {
				st.entry = e.cache.Excuse(ctx, st.entry, e.query(st))
			}
		}
	}
	return "", nil
}

// mayMakeOthersStale reports whether what a step has just exported may make others stale. Without
// a bound, one that writes something new every time would have the stages before it run for ever.
func (e *engine) mayMakeOthersStale(st *Step, before *snapshot.Snapshot) bool {
	tracked := slices.ContainsFunc(st.last.Exported, func(name string) bool {
		file, _ := e.Worktree.Lookup(name)
		old, _ := before.Lookup(name)
		// An ignored file is in the build tree only if a stage names it.
		_, isNamed := slices.BinarySearch(e.state.Named, name)
		return file.Tracked || old.Tracked || isNamed && !e.state.IsDependency(name)
	})
	if tracked && st.exports > maxExports {
		st.failUnverified(fmt.Sprintf("it changes %q each time it runs, which makes other stages stale; "+
			"make it write the same bytes each time, or take that file out of their inputs", st.last.Exported[0]))
	}
	return st.exports <= maxUntrackedExports || tracked && st.exports <= maxExports
}

func (st *Step) exported(name string) bool {
	_, ok := slices.BinarySearch(st.last.Exported, name)
	return ok
}

// giveUpOnEdits counts an edit that made a step stale. Past the bound it fails such steps, and reports that it has.
func (e *engine) giveUpOnEdits(stale plan.Reasons, edited string) bool {
	hasNoStaleResult := func(st *Step) bool { return !st.outdated || stale[st.Name] == "" }
	outdated := slices.DeleteFunc(slices.Clone(e.steps), hasNoStaleResult)
	if len(outdated) == 0 {
		return false
	}
	e.edits++
	if e.edits <= maxEdits {
		e.Observer.Note("files changed during the run; the stages that read them run again")
		return false
	}
	for _, st := range outdated {
		st.failUnverified(edited + " changed while it ran, so its result says nothing of the tree; " +
			"run it again when the edits are done")
	}
	return true
}

// announce tells the observer of each new outcome, except those of steps that are about to run.
func (e *engine) announce(pending plan.Reasons) {
	for _, st := range e.steps {
		if !st.announced && st.Report.Status != "" && pending[st.Name] == "" {
			st.announced = true
			e.Observer.Finished(st.Report)
		}
	}
}
