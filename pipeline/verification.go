package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine"
	"example.com/verify/internal/engine/baseline"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/show"
	"example.com/verify/internal/store"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/workspace"
	"example.com/verify/result"
	"example.com/verify/verifiers"
)

// A verification is one run: first its plan, and then what comes of it.
type verification struct {
	*policy
	opts  Options
	graph *plan.Graph
	// chosen holds the stages that the report covers. Those in unaffected do not run.
	chosen, unaffected plan.Set

	runner  *runner.Runner
	session *engine.Session
}

// prepare decides which stages the run covers. It starts no command and writes nothing to the project.
func (p *Pipeline) prepare(ctx context.Context, opts Options) (*verification, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	policy, err := loadPolicy(ctx, p.ws, opts)
	if err != nil {
		return nil, err
	}
	v := &verification{policy: policy, opts: opts, graph: plan.NewGraph(policy.config.Stages)}
	switch {
	case len(v.config.Problems) > 0: // they say why there may be no stage
	case len(v.config.Files) == 0:
		return nil, usage.Errorf("there is no verify.hcl in %s, and no stack was detected there; "+
			"write one with a stage, or give the project's folder with -C", p.ws.Root)
	case len(v.graph.Stages) == 0 && len(v.config.NotChecked) > 0:
		first := v.config.NotChecked[0]
		return nil, usage.Errorf("none of the project's checks can run here, starting with `%s` (%s): %s; "+
			"mend that, or write a stage in verify.hcl", show.Line(first.Command), show.Line(first.Source),
			show.Line(first.Reason))
	case len(v.graph.Stages) == 0:
		return nil, usage.Errorf("the configuration has no enabled stage, so there is nothing to verify; " +
			"add a stage to verify.hcl")
	}
	v.chosen = v.graph.All()
	if len(opts.Stages) > 0 {
		if v.chosen, err = v.graph.Choose(opts.Stages); err != nil {
			return nil, err
		}
	}
	if opts.Shard.Count > 0 && len(v.chosen) > 0 {
		if err := v.takeShard(); err != nil {
			return nil, err
		}
	}
	v.notes = append(v.notes, engine.UnmatchedInputs(v.graph.InOrder(v.chosen), v.graph, v.tree)...)
	return v, nil
}

func (o Options) check() error {
	if o.Base == "" && (o.OnlyNew || o.Affected || len(o.Allow)+len(o.Accepted) > 0) {
		return usage.Errorf("--only-new, --affected and --allow compare with a base; give one with --base")
	}
	for _, kind := range o.Allow {
		if !slices.Contains(result.AcceptableKinds(), kind) {
			return cannotAllow(kind)
		}
	}
	if o.Fix && o.Shard.Count > 1 {
		return usage.Errorf("--fix with --shard would give each shard a tree of its own; " +
			"fix in one run, and then verify in shards")
	}
	return o.Shard.check()
}

func cannotAllow(given result.Kind) error {
	var kinds []string
	for _, kind := range result.AcceptableKinds() {
		kinds = append(kinds, string(kind))
	}
	return usage.Errorf("%q cannot be allowed; give a finding's whole ID, with its ending such as :1, "+
		"or all, or one of these kinds: %s", given, strings.Join(kinds, ", "))
}

// unmatchedIDs notes the IDs that accepted nothing. A repair loop keeps its IDs after their findings have gone.
func (o Options) unmatchedIDs(problems []result.Problem) (notes []string) {
	for _, id := range o.Accepted {
		matches := func(p result.Problem) bool { return p.Fingerprint == id }
		if o.Loop == "" && !slices.ContainsFunc(problems, matches) {
			notes = append(notes, fmt.Sprintf("the allowed ID %q matches no finding of this run; "+
				"an ID changes with its finding", id))
		}
	}
	return notes
}

func (o Options) acceptance() baseline.Acceptance {
	return baseline.Acceptance{Kinds: o.Allow, Fingerprints: o.Accepted}
}

// begin opens the cache, and returns the job for the stages that may have to run. journal is nil if none will.
func (v *verification) begin(ctx context.Context, journal *store.Run) engine.Job {
	v.runner = runner.New(v.ws.RunnerOptions(v.config, store.BySystem, journal))
	v.session = engine.NewSession(ctx, v.runner, engine.SessionOptions{
		Store: v.ws.Store, Pool: v.ws.Pool, Remote: v.sharedCache(ctx), Progress: v.opts.Observer.Note,
		TestTools: verifiers.TestTools(),
	})
	job := engine.Job{
		Config: v.config, Graph: v.graph, Chosen: maps.Clone(v.chosen), Worktree: v.tree,
		Fix: v.opts.Fix, FailFast: v.opts.FailFast, NoCache: v.opts.NoCache, Observer: v.opts.Observer,
	}
	job.FailFirst = v.opts.FailFirst || v.opts.FailFast
	if v.base != nil {
		job.Base = v.base.Sources
	}
	if !v.opts.Affected {
		return job
	}
	atBase := engine.Job{
		Config: v.base.Config, Graph: v.base.Graph, Chosen: v.base.Graph.All(),
		Worktree: v.tree, Sources: v.base.Sources,
	}
	var unknown []string
	v.unaffected, unknown = engine.Unaffected(ctx, v.session, job, atBase)
	if len(unknown) > 0 {
		v.notes = append(v.notes, "--affected cannot skip "+show.List(unknown)+
			": no pass at the base is stored, so what they open is not known")
	}
	maps.DeleteFunc(job.Chosen, func(name string, _ bool) bool { return v.unaffected[name] })
	return job
}

// verify runs the plan. From here on every failure, ours included, is in the report.
func (v *verification) verify(ctx context.Context, journal *store.Run) *result.Run {
	budget := v.config.Budget.Timeout
	work, cancel := context.WithTimeoutCause(ctx, budget, runner.Deadline(fmt.Sprintf(
		"the run went past its budget.timeout of %s; run fewer stages, or ask for more time", budget)))
	defer cancel()

	job := v.begin(ctx, journal)
	defer v.session.Close() // what is not stored is found out again
	res, compared, err := v.runAndCompare(work, job)
	// Old failures among the first tests say nothing of the rest.
	if v.opts.OnlyNew && slices.ContainsFunc(res.Steps, func(st *engine.Step) bool {
		return st.Report.Partial && compared.AsAtBase[st.Name]
	}) {
		job.FailFirst = false
		res, compared, err = v.runAndCompare(work, job)
	}
	if v.base == nil {
		journal.Later(v.ws.Sandbox.CloseIdleHelpers)
	} else if compared.AsAtBase != nil {
		v.problems, v.notes = compared.Problems, append(v.notes, compared.Notes...)
	}
	switch {
	case ctx.Err() != nil:
	case work.Err() != nil:
		v.problems = append(v.problems, problemOfRun(result.Kind(result.CodeTimeout), context.Cause(work).Error()))
	case err != nil:
		message := v.runner.Redact(err.Error())
		v.problems = append(v.problems, problemOfRun(result.Kind(result.CodeInternalError), message))
	}
	v.publish(ctx)
	run := v.report(journal.ID, res, compared.AsAtBase)
	run.Notes = append(run.Notes, v.opts.unmatchedIDs(run.Problems)...)
	judge(run, ctx.Err() != nil)
	return run
}

func (v *verification) runAndCompare(ctx context.Context, job engine.Job) (engine.Result, baseline.Comparison, error) {
	res, err := engine.Run(ctx, v.session, job)
	if v.base == nil || err != nil || ctx.Err() != nil {
		return res, baseline.Comparison{}, err
	}
	compared, err := baseline.Compare(ctx, v.comparison(ctx, res))
	return res, compared, err
}

func (v *verification) comparison(ctx context.Context, res engine.Result) baseline.Request {
	own := sync.OnceValue(func() *dsl.Config {
		// If it does not load, no stage counts as retired.
		config, _, _ := v.ws.LoadConfig(ctx, workspace.Fixed(res.Worktree))
		return config
	})
	return baseline.Request{
		Retired: func(old *dsl.Stage) bool {
			return old.BuiltIn && own() != nil && isRetired(old, own().Stages, v.config.Stages)
		},
		Session: v.session, Worktree: v.ws.Worktree, Steps: res.Steps, Problems: v.problems,
		Base: v.base.Side, Now: baseline.Side{Sources: res.Worktree, Config: v.config, Graph: v.graph},
		Contents: res.Contents, Judges: verifiers.Judges(), Accepted: v.opts.acceptance(), Since: v.opts.Since,
		Partial: len(v.chosen) < len(v.graph.Stages), OnlyNew: v.opts.OnlyNew, NoCache: v.opts.NoCache,
		Today: v.ws.Now().Format(time.DateOnly), Observer: v.opts.Observer, Redact: v.runner.RedactProblems,
		Vanished: func(old *dsl.Stage) bool {
			return (len(v.opts.Stages) == 0 || slices.Contains(v.opts.Stages, old.Block)) && v.opts.Shard.Index <= 1
		},
	}
}

// isRetired reports whether a running stage is none of the worktree's own, and does not stand in for one either.
func isRetired(old *dsl.Stage, own, running []dsl.Stage) bool {
	like := func(a *dsl.Stage) func(dsl.Stage) bool {
		return func(b dsl.Stage) bool { return a.Dir == b.Dir && slices.Equal(a.Argv, b.Argv) }
	}
	return !slices.ContainsFunc(own, func(stage dsl.Stage) bool {
		return like(old)(stage) || stage.Name == old.Name && !slices.ContainsFunc(running, like(&stage))
	})
}
