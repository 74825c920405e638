package baseline

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/plan"
)

// renamedStages returns the stages of the base that still run, under another name, because their script has one.
// If the script was edited too, its old version must pass on the new code. scripts are their old paths.
func (c *comparison) renamedStages(ctx context.Context, names []string) (stages plan.Set, scripts []string, err error) {
	stages = plan.Set{}
	for _, name := range names {
		old := c.Base.Graph.Stage(name)
		if c.Now.Graph.Stage(name) != nil {
			continue
		}
		argv, renamed := c.withRenames(old)
		isSuccessor := func(now *dsl.Stage) bool {
			return now.Dir == old.Dir && slices.Equal(now.Argv, argv) && !now.Advisory
		}
		if len(renamed) == 0 || !slices.ContainsFunc(c.Now.Graph.Stages, isSuccessor) {
			continue
		}
		isEdited := func(from string) bool {
			return !bytes.Equal(c.diff.Before(from), c.diff.After(c.diff.Renames[from]))
		}
		if slices.ContainsFunc(renamed, isEdited) {
			v := variant{what: withOldJudges, Side: c.Base}
			isScript := func(file string) bool { return slices.Contains(renamed, file) }
			v.Sources = c.Now.Sources.Replace(c.Base.Sources, isScript)
			ended, err := c.outcomesOf(ctx, v, []string{name})
			if err != nil {
				return nil, nil, err
			} else if !ended[name].Report.OK {
				continue
			}
		}
		stages[name], scripts = true, append(scripts, renamed...)
	}
	return stages, scripts, nil
}

// withRenames returns a stage's command with the new names of the files that it names, and their old paths.
func (c *comparison) withRenames(stage *dsl.Stage) (argv, renamed []string) {
	argv = slices.Clone(stage.Argv)
	folder := strings.TrimPrefix(path.Clean(stage.Dir)+"/", "./")
	for from, to := range c.diff.Renames {
		for i, arg := range stage.Argv {
			if old := strings.TrimPrefix(from, folder); strings.Contains(arg, old) {
				argv[i] = strings.ReplaceAll(argv[i], old, strings.TrimPrefix(to, folder))
				renamed = append(renamed, from)
			}
		}
	}
	return argv, renamed
}
