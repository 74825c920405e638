package verifiers

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/stacks/ci"
)

// Load is [dsl.Load] with the stacks. It calls survey only if the HCL uses one, and otherwise returns a nil Survey.
func Load(sources []dsl.Source, survey func() (*Survey, error), opts dsl.Options) (*dsl.Config, *Survey, error) {
	used := map[string]bool{}
	opts.Stacks = Modules(survey)
	for i, stack := range opts.Stacks {
		opts.Stacks[i].Detect = func(dir string) (dsl.Detection, error) {
			used[stack.Name] = true
			return stack.Detect(dir)
		}
	}
	config, err := dsl.Load(sources, opts)
	if err != nil || len(used) == 0 {
		return config, nil, err
	}
	s, err := survey()
	if err != nil {
		return nil, nil, err
	}
	s.complete(config, func(stack string) bool { return used[stack] })
	s.narrowInputs(config.Stages)
	s.allowEdits(config.Stages)
	for i, stage := range config.Stages {
		config.Stages[i].Installs = stage.BuiltIn && workOf(stage) == "fetch"
		if stage.BuiltIn && !slices.Contains(stage.Overridden, "as_committed") {
			config.Stages[i].AsCommitted = true
		}
	}
	return config, s, nil
}

// Declared returns the checks that the project's own files name.
func (s *Survey) Declared() declared.Checks { return s.project.Declared }

// isDeclared reports whether a stage runs one of the project's own commands, as against one that a stack chose.
func (s *Survey) isDeclared(stage dsl.Stage) bool {
	return stage.BuiltIn && slices.ContainsFunc(s.rest.Steps, func(step ci.Step) bool {
		return step.Source == stage.Declared
	})
}

// Merge makes the configuration of a base fit to judge a change. The stages that the stacks chose at the
// base stay as they were. The rest are those of now, whose survey has the declared checks of both trees.
func Merge(base *dsl.Config, before *Survey, now *dsl.Config, after *Survey) {
	base.NotChecked, base.Problems = now.NotChecked, now.Problems
	stages := slices.Clone(now.Stages)
	for _, old := range base.Stages {
		i := slices.IndexFunc(stages, func(stage dsl.Stage) bool { return stage.Name == old.Name })
		switch isFetch := old.BuiltIn && old.Network.Open; {
		case before.isDeclared(old), i >= 0 && isFetch:
		case i < 0:
			stages = append(stages, old)
		case !after.isDeclared(stages[i]) && !testsDiffer(old, stages[i]):
			old.Needs = append(slices.Clone(old.Needs), stages[i].Needs...)
			stages[i] = old
		case !slices.Equal(old.Argv, stages[i].Argv) || !maps.Equal(old.Env, stages[i].Env):
			stages[i].Name = unusedName(stages, old.Name)
			stages[i].Block = stages[i].Name
			stages = append(stages, old)
		}
	}
	names := map[string]bool{}
	for _, stage := range stages {
		names[stage.Name] = true
	}
	for i, stage := range stages {
		needs := slices.DeleteFunc(slices.Clone(stage.Needs), func(name string) bool { return !names[name] })
		stages[i].Needs = slices.DeleteFunc(needs, seenBefore())
	}
	base.Stages = stages
}

// testsDiffer reports whether a stack now runs other tests than at the base, as when a workspace gains a member.
func testsDiffer(old, now dsl.Stage) bool {
	label, _, _ := strings.Cut(old.Name, ":")
	return old.BuiltIn && strings.HasSuffix(label, "-test") && !slices.Equal(old.Argv, now.Argv)
}

// seenBefore returns a function that reports whether it was given a name already.
func seenBefore() func(name string) bool {
	seen := map[string]bool{}
	return func(name string) bool {
		defer func() { seen[name] = true }()
		return seen[name]
	}
}

// unusedName numbers a stage's name, before its folder.
func unusedName(stages []dsl.Stage, name string) string {
	label, _, _ := strings.Cut(name, ":")
	for n := 2; ; n++ {
		numbered := label + "-" + strconv.Itoa(n) + name[len(label):]
		if !slices.ContainsFunc(stages, func(stage dsl.Stage) bool { return stage.Name == numbered }) {
			return numbered
		}
	}
}
