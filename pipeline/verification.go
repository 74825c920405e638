package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/store"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/version"
	"example.com/verify/internal/workspace"
	"example.com/verify/result"
)

// A verification is one run: first its plan, and then what comes of it.
type verification struct {
	ws   *workspace.Workspace
	opts Options
	tree *gitstate.Snapshot
	// base is nil without Options.Base.
	base   *base
	config *dsl.Config
	source result.ConfigSource
	graph  graph
	// chosen holds the stages that the report covers. Those in unaffected do not run.
	chosen, unaffected nameSet

	journal *store.Run
	memory  *memory
	steps   []*step
	notes   []string
	// problems are those of the run as a whole.
	problems []result.Problem
}

// prepare decides what will run. It starts no command and writes nothing to the project.
func (p *Pipeline) prepare(ctx context.Context, opts Options) (*verification, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	tree, err := p.ws.Repo.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	v := &verification{ws: p.ws, opts: opts, tree: tree}
	if err := v.loadPolicy(ctx); err != nil {
		return nil, err
	}
	v.graph = newGraph(v.config)
	switch {
	case len(v.config.Files) == 0:
		return nil, usage.Errorf("there is no verify.hcl in %s, and no stack was detected there; write one with a stage, or give the project's folder with -C", p.ws.Root)
	case len(v.graph.stages) == 0:
		return nil, usage.Errorf("the configuration has no enabled stage, so there is nothing to verify; add a stage to verify.hcl")
	}
	v.chosen = v.graph.closure(v.graph.names()...)
	if len(opts.Stages) > 0 {
		if v.chosen, err = v.graph.choose(opts.Stages); err != nil {
			return nil, err
		}
	}
	if opts.Shard.Count > 0 {
		v.takeShard()
	}
	if opts.Affected {
		v.unaffected = v.findUnaffected()
	}
	return v, nil
}

func (o Options) check() error {
	if o.Base == "" && (o.OnlyNew || o.Affected || len(o.Allow) > 0) {
		return usage.Errorf("--only-new, --affected and --allow compare with a base; give one with --base")
	}
	for _, kind := range o.Allow {
		if !slices.Contains(allowable(), kind) {
			return usage.Errorf("%q cannot be allowed; the kinds that can are %v", kind, allowable())
		}
	}
	if o.Fix && o.Shard.Count > 1 {
		return usage.Errorf("--fix with --shard would give each shard a tree of its own; fix in one run, and then verify in shards")
	}
	return o.Shard.check()
}

// verify runs the plan. From here on every failure, ours included, is in the report.
func (v *verification) verify(ctx context.Context) *result.Run {
	budget := v.config.Budget.Timeout
	work, cancel := context.WithTimeoutCause(ctx, budget, runner.Deadline(fmt.Sprintf(
		"the run went past its budget.timeout of %s; run fewer stages, or ask for more time", budget)))
	defer cancel()

	v.memory = openMemory(ctx, v.ws, v.config, v.graph, v.opts.NoCache)
	defer v.memory.close()
	e := &engine{
		graph: v.graph, observer: v.opts.Observer, memory: v.memory, tree: v.tree,
		runner: runner.New(v.ws.RunnerOptions(v.config, store.BySystem, v.journal)),
		fix:    v.opts.Fix, failFast: v.opts.FailFast,
	}
	if v.memory.ageOutputs(v.tree) {
		e.refreshTree(ctx)
	}
	err := e.run(work, v.toRun())
	if v.steps = e.steps; v.base == nil {
		v.journal.Later(v.ws.Sandbox.Rest)
	}
	if err == nil {
		v.memory.store(e.steps, e.tree, v.config.Integrity.Dependencies)
	}
	if err == nil && v.base != nil && work.Err() == nil {
		err = v.compareWithBase(work, e)
	}
	switch {
	case ctx.Err() != nil:
	case work.Err() != nil:
		v.problems = append(v.problems, problemOfRun(result.Kind(result.CodeTimeout), context.Cause(work).Error()))
	case err != nil:
		v.problems = append(v.problems, problemOfRun(result.Kind(result.CodeInternalError), e.runner.Redact(err.Error())))
	}
	run := v.report(e.tree)
	judge(run, ctx.Err() != nil)
	return run
}

func (v *verification) toRun() nameSet {
	set := maps.Clone(v.chosen)
	maps.DeleteFunc(set, func(name string, _ bool) bool { return v.unaffected[name] })
	return set
}

// report gathers the stages and their problems, in the order of declaration.
func (v *verification) report(final *gitstate.Snapshot) *result.Run {
	run := &result.Run{
		SchemaVersion: result.SchemaVersion, RunID: v.journal.ID, Version: version.String(),
		Git: result.Git{
			Before: result.TreeState{Head: v.tree.Head, Digest: v.tree.Digest()},
			After:  result.TreeState{Head: final.Head, Digest: final.Digest()},
			Prefix: v.ws.Repo.Prefix,
		},
		Config: v.describeConfig(), Notes: v.notes, Allowed: v.opts.Allow,
	}
	if v.base != nil {
		run.Git.Base = v.base.name
	}
	if len(v.chosen) < len(v.graph.stages) {
		run.Selection = namesOf(v.graph.inOrder(v.chosen))
	}
	steps := v.steps
	for _, stage := range v.graph.inOrder(v.chosen) {
		if v.unaffected[stage.Name] {
			skipped := nothingToDo(notAffected)
			skipped.Name, skipped.Declared, skipped.Advisory = stage.Name, stage.Declared, stage.Advisory
			run.Stages = append(run.Stages, skipped)
			continue
		}
		steps[0].Report.Excused = v.opts.OnlyNew && steps[0].asAtBase
		run.Stages, run.Problems = append(run.Stages, steps[0].Report), append(run.Problems, steps[0].Problems...)
		steps = steps[1:]
	}
	ofRun := slices.Concat(v.problems, v.strayChanges())
	annotate.Sort(ofRun)
	run.Problems = append(run.Problems, ofRun...)
	annotate.Fingerprint(run.Problems)
	return run
}

func (v *verification) describeConfig() result.Config {
	return result.Config{Source: v.source, Digest: v.config.Digest, Stages: v.graph.names()}
}

// strayChanges returns the forbidden changes that no failed stage answers for:
// those of stages that ran together, and those that an advisory stage left in
// the worktree, under the feet of the others.
func (v *verification) strayChanges() []result.Problem {
	var problems []result.Problem
	seen := nameSet{}
	for _, st := range v.steps {
		for _, p := range st.last.Stray {
			if !seen[p.Path] {
				seen[p.Path], problems = true, append(problems, p)
			}
		}
		if st.Advisory && st.last.Mutated && st.last.Wrote && slices.Contains(st.Report.Sandbox.Unenforced, "staging") && len(st.last.Stray) == 0 {
			problems = append(problems, problemOfRun(result.Kind(result.CodeWorkspaceMutated),
				fmt.Sprintf("the advisory stage %s changed files that it may not, so the tree is not the one that was verified", st.Name)))
		}
	}
	return problems
}

func problemOfRun(kind result.Kind, message string) result.Problem {
	return result.Problem{Kind: kind, Category: result.CategoryCommand, Severity: result.SeverityError, Message: message}
}
