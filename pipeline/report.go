package pipeline

import (
	"fmt"
	"path/filepath"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/version"
	"example.com/verify/result"
)

const notAffected = "all that it uses is as at the base"

// report gathers the stages and their problems, in the order of declaration.
func (v *verification) report(id string, res engine.Result, asAtBase plan.Set) *result.Run {
	run := &result.Run{
		SchemaVersion: result.SchemaVersion, RunID: id, Version: version.String(),
		Project: filepath.Base(v.ws.Worktree.Root),
		Git: result.Git{
			Before: result.TreeState{Head: v.tree.Head, Digest: v.tree.Digest()},
			After:  result.TreeState{Head: res.Worktree.Head, Digest: res.Worktree.Digest()},
			Prefix: v.ws.Worktree.Git.Prefix,
		},
		Config: v.describeConfig(), Notes: v.notes, Allowed: v.opts.Allow, NotChecked: v.config.NotChecked,
	}
	run.Shard = v.opts.Shard.String()
	if v.base != nil {
		run.Git.Base = v.base.name
	}
	if len(v.chosen) < len(v.graph.Stages) {
		run.Selection = plan.Names(v.graph.InOrder(v.chosen))
	}
	ofRun, steps := slices.Concat(v.problems, v.config.Problems), res.Steps
	for _, stage := range v.graph.InOrder(v.chosen) {
		if v.unaffected[stage.Name] {
			skipped := engine.NothingToDo(notAffected)
			skipped.Name, skipped.Declared, skipped.Advisory = stage.Name, stage.Declared, stage.Advisory
			skipped.Command = v.commandOf(stage)
			run.Stages = append(run.Stages, skipped)
			continue
		}
		st := steps[0]
		steps, st.Report.Excused = steps[1:], v.opts.OnlyNew && asAtBase[st.Name]
		st.Report.Command = v.commandOf(stage)
		run.Stages, run.Problems = append(run.Stages, st.Report), append(run.Problems, st.Problems...)
		if st.Advisory && st.MutatedProject() {
			const format = "the advisory stage %s changed files that it may not, " +
				"so the tree is not the one that was verified"
			ofRun = append(ofRun, problemOfRun(result.Kind(result.CodeWorkspaceMutated), fmt.Sprintf(format, st.Name)))
		}
	}
	listSkippedSteps(run)
	annotate.Sort(ofRun)
	run.Problems = append(run.Problems, ofRun...)
	annotate.Fingerprint(run.Problems)
	return run
}

// listSkippedSteps moves the steps that a stage's tool left out from the problems to what is not checked.
// It adds each stage whose tests were all skipped.
func listSkippedSteps(run *result.Run) {
	isSkipped := func(p result.Problem) bool { return p.Kind == result.KindNotChecked }
	run.NotChecked = slices.Clone(run.NotChecked)
	for _, stage := range run.Stages {
		if tests := stage.Tests; stage.OK && tests != nil && tests.Passed+tests.Failed == 0 && tests.Skipped > 0 {
			all := result.NotChecked{
				Command: "the tests of " + stage.Name, Source: stage.Declared.Path, Reason: "every one was skipped",
			}
			run.NotChecked = union(run.NotChecked, []result.NotChecked{all})
		}
		for _, p := range run.Problems {
			if isSkipped(p) && p.Stage == stage.Name {
				step := result.NotChecked{Command: p.Rule, Source: stage.Declared.Path, Reason: p.Message}
				run.NotChecked = union(run.NotChecked, []result.NotChecked{step})
			}
		}
	}
	run.Problems = slices.DeleteFunc(run.Problems, isSkipped)
}

// commandOf returns a stage's argv as it may be shown.
func (v *verification) commandOf(stage *dsl.Stage) (argv []string) {
	for _, arg := range stage.Argv {
		argv = append(argv, v.runner.Redact(arg))
	}
	return argv
}

func (v *verification) describeConfig() result.Config {
	return result.Config{Source: v.source, Digest: v.config.Digest, Stages: plan.Names(v.graph.Stages)}
}

func problemOfRun(kind result.Kind, message string) result.Problem {
	return result.Problem{
		Kind: kind, Category: result.CategoryCommand, Severity: result.SeverityError, Message: message,
	}
}
