package pipeline

import (
	"context"

	"example.com/verify/internal/engine"
	"example.com/verify/result"
)

// Plan says what [Pipeline.Run] would do with the same options. It runs nothing.
func (p *Pipeline) Plan(ctx context.Context, opts Options) (*result.Plan, error) {
	opts.Observer = engine.Silent{}
	v, err := p.prepare(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer p.ws.Sandbox.CloseIdleHelpers() // finding the level may start a helper
	job := v.begin(ctx, nil)
	forecasts := engine.Preview(ctx, v.session, job)
	v.publish(ctx)
	plan := &result.Plan{
		SchemaVersion: result.SchemaVersion, Config: v.describeConfig(),
		NotChecked: append([]result.NotChecked{}, v.config.NotChecked...), Notes: append([]string{}, v.notes...),
	}
	for _, problem := range v.config.Problems {
		plan.Notes = append(plan.Notes, "a run cannot pass: "+problem.Message)
	}
	for _, stage := range v.graph.NeedsFirst(v.chosen) {
		planned := result.PlannedStage{
			Name: stage.Name, Needs: append([]string{}, stage.Needs...), Dir: stage.Dir, Advisory: stage.Advisory,
			Declared: stage.Declared, Runs: forecasts[stage.Name].Runs, Reason: forecasts[stage.Name].Reason,
		}
		if v.unaffected[stage.Name] {
			planned.Reason = notAffected
		}
		planned.Command = v.commandOf(stage)
		plan.Stages = append(plan.Stages, planned)
	}
	return plan, nil
}
