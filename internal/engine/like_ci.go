package engine

import (
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/runner"
)

// All stages share one tree, while each job of CI has its own. This file keeps a stage of CI's from the files
// that it would not find there.

// buildsInTheWay returns the builds whose files some step of the round must not find, and that take turns with it
// anyway. Such files are removed, and the build waits. Any other build keeps its outputs and may run beside the step,
// which runs again if it reads them.
func (r *round) buildsInTheWay(todo plan.Reasons) map[string][]*dsl.Stage {
	builds := map[string][]*dsl.Stage{}
	for _, stage := range r.Graph.Stages {
		if stage.InCI != nil && stage.InCI.Builds && !stage.TracksDeletions {
			builds[stage.Dir] = append(builds[stage.Dir], stage)
		}
	}
	hindered := map[string][]*dsl.Stage{}
	for _, st := range r.steps {
		if todo[st.Name] == "" || st.InCI == nil || st.InCI.Builds {
			continue
		}
		for _, build := range builds[st.Dir] {
			if r.neverPrecedesInCI(build, st.Stage) && !slices.Equal(build.Outputs, st.Outputs) &&
				runner.WriteGlobs(build.Command).Overlaps(runner.WriteGlobs(st.Command)) {
				hindered[build.Name] = append(hindered[build.Name], st.Stage)
			}
		}
	}
	return hindered
}

// clearTheWay has the next sync discard what those builds left beside the outputs of the steps that they hinder.
func (r *round) clearTheWay() {
	for build, hindered := range r.inTheWay {
		findsFiles := func(stage *dsl.Stage) bool { return r.tree.HasFilesBeside(build, stage.Outputs) }
		if slices.ContainsFunc(hindered, findsFiles) {
			r.tree.Invalidate(build)
		}
	}
}

// givingWay orders the steps so that those builds start last.
func (r *round) givingWay(a, b *Step) int {
	return min(1, len(r.inTheWay[a.Name])) - min(1, len(r.inTheWay[b.Name]))
}

// neverPrecedesInCI reports whether CI is known to run a stage without the files of another: one that
// comes later in its job, or is in another.
func (r *round) neverPrecedesInCI(owner, stage *dsl.Stage) bool {
	if stage.InCI == nil || owner.InCI == nil || owner.Installs {
		return false
	}
	// A job does not build what it has already, whatever else it may have.
	comesLater := slices.Contains(owner.InCI.Earlier, stage.Name)
	return (comesLater || !stage.InCI.MayHaveMore) &&
		!r.Graph.Closure(slices.Concat(stage.InCI.Earlier, stage.Needs)...)[owner.Name]
}

// isApartInCI reports whether CI's run of a step would not find what it read of a stage that it does not need.
// CI does not run a preset's advisory stage, and another job has the sources as they are committed.
// Nor has it the other files that a job leaves, though only a failure is worth a run without those.
func (st *Step) isApartInCI(owner *Step) bool {
	arePresets := owner.BuiltIn && st.BuiltIn && !st.Advisory
	return arePresets && owner.Advisory || slices.ContainsFunc(st.commands(), func(command *buildtree.Command) bool {
		edited, added := command.ReadBesideOutputs(owner.Name)
		return edited && owner.PassEdits || added && arePresets && !st.Report.OK
	})
}
