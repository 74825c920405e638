package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/failfirst"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/engine/schedule"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

// A round runs steps on one state of the project.
type round struct {
	*engine
	tree *buildtree.Tree
	// ownCheckout is the tree of the steps that ask for one. It is nil if none of them runs.
	ownCheckout *buildtree.Tree
	// rebuilds holds the steps whose results hold, and that run only to make their files again.
	rebuilds plan.Reasons
	// alone holds the steps that must have the tree to themselves.
	alone plan.Set
	// committed holds the steps to which git shows the uncommitted work as a commit.
	committed plan.Set
	merges    map[*Step]*merge
	// inTheWay holds, for some builds, the stages that must not find their files.
	inTheWay map[string][]*dsl.Stage

	overlooked func() []overlooked

	mu  sync.Mutex
	ran []*Step
	// exporters have changed the project's files. Once there is one, no further step starts.
	exporters []*Step
	// failedEarly names a step that ended at its first tests. Once there is one, the rest are skipped.
	failedEarly string
	// current holds the steps whose files were those of their present keys as the round began.
	current plan.Set
}

// runRound syncs the tree, runs the steps, and stores their results. It returns those that changed the project.
func (e *engine) runRound(ctx context.Context, todo plan.Reasons) (exporters []*Step, err error) {
	e.runner.Sandbox.Warm(ctx, dsl.Network{}, min(2, runtime.NumCPU(), len(todo)))
	r := &round{engine: e, alone: plan.Set{}, current: plan.Set{}}
	r.overlooked = sync.OnceValue(func() []overlooked { return e.findOverlooked(ctx) })
	r.inTheWay = r.buildsInTheWay(todo)
	if err := r.prepare(ctx, todo); err != nil {
		return nil, err
	}
	maps.Copy(todo, r.rebuilds)
	e.announce(todo)
	var steps []*Step
	for _, st := range e.steps {
		if todo[st.Name] != "" {
			steps, r.alone[st.Name] = append(steps, st), r.needsTreeAlone(st)
		}
		r.current[st.Name] = todo[st.Name] == "" && st.entry != nil && r.tree.Key(st.Name) == st.entry.Key
	}
	if err := errors.Join(r.clearAhead(ctx, steps), r.prepareOwnCheckout(ctx, steps)); err != nil {
		return nil, err
	}
	r.merges, r.committed = r.planMerges(steps), r.chooseCommitted(ctx, steps)
	if e.BeforeRound != nil {
		e.BeforeRound(plan.Names(e.Graph.InOrder(todo.Set())))
	}
	if e.FailFirst {
		slices.SortStableFunc(steps, func(a, b *Step) int {
			return failfirst.Compare(e.history.Get(a.Name), e.history.Get(b.Name))
		})
	}
	slices.SortStableFunc(steps, r.givingWay)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	parallel := min(cmp.Or(e.Config.Budget.Parallel, runtime.NumCPU()), schedule.MaxCommands())
	rules := schedule.Rules[*Step]{Parallel: parallel, After: r.after(), Conflicts: r.conflicts}
	schedule.Run(steps, rules, func(st *Step) {
		hasOutcome := r.runOrSkip(ctx, st)
		if hasOutcome && e.FailFast && st.Report.Status == result.StatusFailed && Blocks(st.Stage, st.Report) {
			stop(failedFast{st.Name})
		}
	})
	r.storeResults()
	return r.exporters, nil
}

// prepare syncs the tree, and finds the steps whose files it lacks.
func (r *round) prepare(ctx context.Context, todo plan.Reasons) (err error) {
	purpose := buildtree.ForStages
	if r.detached() {
		purpose = buildtree.ForBase
	}
	if r.tree, err = r.trees.open(ctx, purpose); err != nil {
		return err
	}
	stages := r.treeStages(r.Graph.Stages)
	for _, stage := range stages {
		// Without tracing we cannot tell what a stage reads, so remove the files of stages that are not in this run.
		unseen := !r.Chosen[stage.Name] && r.cache.SawUntraced()
		st := r.byName[stage.Name]
		// Its result is that of a run which left nothing, so any files are another run's.
		isOfOtherRun := st != nil && todo[st.Name] == "" && st.entry != nil && !st.entry.HasFiles &&
			r.tree.HasFiles(st.Name)
		if unseen || isOfOtherRun || r.NoCache && st != nil && st.ended == 0 && !st.TracksDeletions {
			r.tree.Invalidate(stage.Name)
		}
	}
	r.clearTheWay()
	if err := r.tree.Sync(ctx, r.state.Contents, stages); err != nil {
		return err
	}
	r.rebuilds = r.Graph.Rebuilds(todo.Set(), func(stage *dsl.Stage) bool {
		st := r.byName[stage.Name]
		if st.entry == nil || st.final {
			return true
		}
		if r.detached() && st.entry.HasFiles && err == nil {
			err = r.trees.seed(ctx, r.tree, r.treeStage(stage), st.entry.Key, stages)
		}
		return st.hasOutputsInTree(r.tree.Key(st.Name))
	})
	for name, why := range todo {
		if why == writesDiffer {
			r.rebuilds[name] = why
		}
	}
	return err
}

// clearAhead keeps a step from reading what those that need it left last time, which would have it run again.
func (r *round) clearAhead(ctx context.Context, steps []*Step) error {
	runs, waiting := map[*Step]bool{}, map[string]buildtree.Stage{}
	for _, st := range steps { // A step comes after its needs.
		if runs[st] = true; slices.ContainsFunc(st.needs, func(need *Step) bool { return runs[need] }) {
			waiting[st.Name] = r.treeStage(st.Stage)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	return r.tree.ClearAhead(ctx, waiting)
}

func (r *round) prepareOwnCheckout(ctx context.Context, steps []*Step) (err error) {
	if !slices.ContainsFunc(steps, func(st *Step) bool { return st.OwnCheckout }) {
		return nil
	}
	if r.ownCheckout, err = r.trees.open(ctx, buildtree.ForOwnCheckouts); err != nil {
		return err
	}
	return r.ownCheckout.Sync(ctx, r.state.Contents, nil)
}

// hasOutputsInTree reports whether the files and caches that the step's cached run left are still there.
func (st *Step) hasOutputsInTree(treeKey string) bool {
	return (!st.entry.HasFiles || treeKey == st.entry.Key) && st.entry.CachesAreFilled()
}

func (e *engine) treeStages(stages []*dsl.Stage) []buildtree.Stage {
	all := make([]buildtree.Stage, len(stages))
	for i, stage := range stages {
		all[i] = e.treeStage(stage)
	}
	return all
}

func (e *engine) treeStage(stage *dsl.Stage) buildtree.Stage {
	s := buildtree.Stage{
		Name: stage.Name, Definition: e.cache.Definition(stage, e.state), Needs: e.Graph.Closure(stage.Needs...),
		Outputs: stage.Outputs, Inputs: stage.Inputs, TracksDeletions: stage.TracksDeletions,
		Secrets: e.state.NamedBy(stage.Name).Secrets, Hide: stage.Hide,
	}
	if !stage.Fixes {
		s.Outputs = slices.Concat(stage.Outputs, stage.Writes)
	}
	return s
}

func (r *round) needsTreeAlone(st *Step) bool {
	return st.rerunReason != "" || st.Fixes || r.inProject(st.Stage) ||
		len(st.Writes) > 0 && len(cache.Inputs(&dsl.Stage{Inputs: st.Writes}, r.state.Sources)) > 0
}

// conflicts reports whether two steps may write the same files, or must see different ones.
func (r *round) conflicts(a, b *Step) bool {
	return r.alone[a.Name] || r.alone[b.Name] || a.OwnCheckout && b.OwnCheckout ||
		r.committed[a.Name] != r.committed[b.Name] ||
		runner.WriteGlobs(a.Command).Overlaps(runner.WriteGlobs(b.Command)) || glob.Set(a.Caches).Overlaps(b.Caches) ||
		!slices.Equal(a.Hide, b.Hide) || !slices.Equal(r.state.NamedBy(a.Name).Secrets, r.state.NamedBy(b.Name).Secrets)
}

// after returns what a step waits for: its needs, the step that it is merged into and,
// under --fix, the formatters of the files that it reads.
func (r *round) after() func(*Step) []*Step {
	fixers := slices.DeleteFunc(slices.Clone(r.steps), func(st *Step) bool { return !st.Fixes || !r.Fix })
	// These cannot wait, since a formatter waits for them.
	early := plan.Set{}
	for _, fixer := range fixers {
		maps.Copy(early, r.Graph.Closure(fixer.Name))
	}
	return func(st *Step) []*Step {
		earlier := slices.Clone(st.needs)
		if m := r.merges[st]; m != nil && m.host != st {
			earlier = append(earlier, m.host)
		}
		for _, fixer := range fixers {
			if !early[st.Name] && (st.Inputs == nil || glob.Set(fixer.Writes).Overlaps(st.Inputs)) {
				earlier = append(earlier, fixer)
			}
		}
		return earlier
	}
}

// runOrSkip runs a step, or skips or postpones it. It reports whether the step has a new outcome.
func (r *round) runOrSkip(ctx context.Context, st *Step) bool {
	job := r.job(ctx, st)
	r.mu.Lock()
	r.events++
	began, waits, failedEarly := r.events, len(r.exporters) > 0, r.failedEarly
	r.mu.Unlock()
	switch cause := cmp.Or(st.blockedBy(), failedEarly); {
	case waits:
		return false
	case cause != "":
		st.finishWithoutRun(SkippedFor(cause))
	case ctx.Err() != nil:
		st.finishWithoutRun(notStarted(ctx))
	case st.PassFiles && len(job.Files) == 0:
		st.finishWithoutRun(NothingToDo(noInputFiles))
	default:
		r.Observer.Started(st.Name)
		outcome, res := r.runStep(ctx, st, job)
		r.record(context.WithoutCancel(ctx), st, began, outcome, res)
	}
	st.announced = true
	r.Observer.Finished(st.Report)
	return true
}

func (r *round) job(ctx context.Context, st *Step) runner.Job {
	job := runner.Job{
		BuiltIn: st.BuiltIn, Declared: st.Declared, Workers: st.Workers, WorkersReread: st.WorkersReread,
		DiscardEdits: st.DiscardEdits, WatchEdits: st.WatchEdits, WatchNewFiles: st.WatchNewFiles,
		DiscardNewFiles: st.DiscardNewFiles, MissingPackages: st.MissingPackages,
		MissingSubmodules: st.MissingSubmodules, PassEdits: st.PassEdits && r.Graph.IsNeeded(st.Name),
		Command: st.Command, Detached: r.detached(), CachesOnly: st.CachesOnly,
		Record: store.Record{SelectedBy: store.BySystem, Stage: st.Name, Reason: r.Reason},
		Expect: runner.Expect{FailOn: st.FailOn, MinTests: st.MinTests, MaxSkipped: st.MaxSkipped},
	}
	if st.Installs && !r.detached() {
		job.Change = r.changeTo(ctx, st.Stage)
	}
	if !r.inProject(st.Stage) {
		job.Tree, job.Stage = r.tree, r.treeStage(st.Stage)
		job.Stage.AsCommitted = r.committed[st.Name]
		if job.OwnCheckout = st.OwnCheckout; job.OwnCheckout {
			job.Tree = r.ownCheckout
		}
	}
	switch {
	case st.Fixes && r.Fix:
		job.Mode = runner.Fix
	case st.Fixes:
		job.Mode = runner.Suggest
	}
	if st.PassFiles {
		job.Files = filesFor(st.Stage, r.state)
	}
	return job
}
