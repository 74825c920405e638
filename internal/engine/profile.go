package engine

import (
	"context"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/glob"
)

// PrepareProfile gives a profile's job the build tree of profiles. That has the worktree's files,
// the project's own under the job's writes, and what the stages have fetched and built for these sources.
func PrepareProfile(ctx context.Context, s *Session, job *runner.Job, name string) error {
	worktree, err := s.runner.Worktree.Snapshot(ctx)
	if err != nil {
		return err
	}
	config := s.runner.Config
	graph := plan.NewGraph(config.Stages)
	needed := plan.Set{}
	for _, stage := range graph.Stages {
		needed[stage.Name] = graph.IsNeeded(stage.Name)
	}
	chosen := graph.Closure(plan.Names(graph.InOrder(needed))...)
	e, keys := storedPasses(ctx, s, Job{Config: config, Graph: graph, Chosen: chosen, Worktree: worktree})

	// The prefix keeps a profile apart from a stage of the same name.
	asStage := func(name string, cmd dsl.Command) *dsl.Stage {
		return &dsl.Stage{
			Name: "profile " + name, Command: cmd, Needs: plan.Names(graph.Stages), Fixes: job.Mode == runner.Fix,
		}
	}
	own := asStage(name, job.Command)
	selection := e.selection(worktree)
	selection.Stages = append(slices.Clone(selection.Stages), own)
	if !own.Fixes {
		selection.Also = slices.Concat(selection.Also, glob.Set(job.Writes))
	}
	e.state = cache.NewState(ctx, buildtree.Select(selection), s.runner.Worktree.Git)
	stages := e.treeStages(graph.Stages)
	job.Stage = e.treeStage(own)
	for _, profile := range config.Profiles {
		// Its outputs last, whatever a request adds to its command.
		stage := e.treeStage(asStage(profile.Name, profile.Command))
		stages = append(stages, stage)
		if profile.Name == name {
			job.Stage.Definition = stage.Definition
		}
	}

	if job.Tree, err = s.trees.open(ctx, buildtree.ForProfiles); err != nil {
		return err
	}
	for _, stage := range graph.Stages {
		if job.Tree.HasFiles(stage.Name) && (keys[stage.Name] == "" || job.Tree.Key(stage.Name) != keys[stage.Name]) {
			job.Tree.Invalidate(stage.Name)
		}
	}
	if err := job.Tree.Sync(ctx, e.state.Contents, stages); err != nil {
		return err
	}
	for _, stage := range graph.NeedsFirst(chosen) {
		if st := e.byName[stage.Name]; keys[stage.Name] != "" && st.entry.HasFiles {
			if err := s.trees.seed(ctx, job.Tree, e.treeStage(stage), keys[stage.Name], stages); err != nil {
				return err
			}
		}
	}
	return nil
}
