package pipeline

import (
	"context"

	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

// Plan says what [Pipeline.Run] would do with the same options. It runs nothing.
func (p *Pipeline) Plan(ctx context.Context, opts Options) (*result.Plan, error) {
	v, err := p.prepare(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer p.ws.Sandbox.Rest() // finding the level may start a helper
	plan := &result.Plan{SchemaVersion: result.SchemaVersion, Config: v.describeConfig(), Notes: append([]string{}, v.notes...)}
	e := &engine{
		graph: v.graph, memory: openMemory(ctx, v.ws, v.config, v.graph, opts.NoCache),
		runner: runner.New(v.ws.RunnerOptions(v.config, store.BySystem, nil)),
	}
	steps := e.link(v.chosen)
	for _, stage := range v.graph.needsFirst(v.chosen) {
		planned := result.PlannedStage{Name: stage.Name, Needs: append([]string{}, stage.Needs...), Dir: stage.Dir, Advisory: stage.Advisory}
		for _, arg := range stage.Argv {
			planned.Command = append(planned.Command, e.runner.Redact(arg))
		}
		st := steps[stage.Name]
		st.tree = v.tree
		switch why := e.memory.recall(st); {
		case v.unaffected[st.Name]:
			planned.Reason = notAffected
		case why == "":
			planned.Reason = "cached"
		case st.PassFiles && len(e.filesFor(st)) == 0:
			planned.Reason = noInputFiles
		default:
			planned.Runs, planned.Reason = true, why
		}
		plan.Stages = append(plan.Stages, planned)
	}
	return plan, nil
}
