package verifiers

import (
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/ci"
)

// offer lets the builds claim commands. A command that none claims has those that it calls offered in turn.
func (s *Survey) offer(checks []*declared.Check, builds buildIndex) {
	for _, c := range checks {
		if c.Obstacle != "" && c.Obstacle != declared.NeedsNetwork && !c.UsesScratch || c.Files != nil {
			continue
		}
		for _, b := range builds.inReach(c) {
			if b.takes(c) {
				s.claims[c] = b
				break
			}
		}
		// What is only partly understood is best run whole.
		isIndivisible := c.Partial || locatesItsBuild(c)
		runsWhole := isIndivisible && c.RunsAsWritten() && c.Argv != nil && s.root.Installed(c.Argv[0])
		if s.claims[c] == nil && c.Obstacle == "" && !runsWhole && !c.JoinsCalls {
			s.offer(c.Calls, builds)
		}
	}
}

// takes offers a command to the build, and reports whether it claims it.
func (b *build) takes(c *declared.Check) bool {
	canRun := c.CanRun() || c.UsesScratch && b.ChoosesFolders && c.Role.IsCheck() ||
		c.Obstacle == declared.NeedsNetwork && b.DownloadsAhead
	return canRun && b.Claim != nil && b.Claim(c)
}

// locatesItsBuild reports whether a task builds something and gives its tests an absolute path, which
// only the task can compute. Tests often run in a folder of their own.
func locatesItsBuild(c *declared.Check) bool {
	return c.Calls != nil && ci.Builds(c) && slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
		return leaf.Rooted != nil && leaf.Role == declared.RoleTest
	})
}

func (s *Survey) claimOf(c *declared.Check) ci.Claim {
	switch b := s.claims[c]; {
	case b == nil:
		return ci.Unclaimed
	case b.Skipped(c):
		return ci.Skipped
	case b.Deferred(c):
		return ci.Deferred
	}
	return ci.Claimed
}

// choosesFolders reports whether a command is claimed by a stack that makes its own build folders.
func (s *Survey) choosesFolders(c *declared.Check) bool {
	return s.claims[c] != nil && s.claims[c].ChoosesFolders
}

// hosts returns the nearest build of each stack in a folder or above it.
func (s *Survey) hosts(dir string) []ci.Host {
	var hosts []ci.Host
	for _, b := range slices.Backward(s.builds) {
		_, holds := b.folder.Rel(dir)
		if holds && !slices.ContainsFunc(hosts, func(h ci.Host) bool { return h.Stack == b.stack.Name }) {
			hosts = append(hosts, ci.Host{Stack: b.stack.Name, Folder: b.folder, Shared: b.Shared})
		}
	}
	return hosts
}

// complete adds to a configuration what no one module knows: the order of stages that
// come from one CI job, the checks that are left out, and the files that cannot be read.
// It covers the stacks that the configuration uses.
func (s *Survey) complete(config *dsl.Config, uses func(stack string) bool) {
	index := newStageIndex(config)
	s.order(index)
	s.orderDependencies(index)
	s.explainOwnBuilds(index)
	config.Problems = slices.Clone(s.project.Declared.Problems)
	for _, b := range s.builds {
		if uses(b.stack.Name) {
			config.NotChecked = kit.Union(config.NotChecked, b.NotChecked)
			config.Problems = append(config.Problems, b.Problems...)
		}
	}
	slices.SortStableFunc(config.Problems, func(a, b result.Problem) int { return strings.Compare(a.Path, b.Path) })
	config.Problems = slices.CompactFunc(config.Problems, func(a, b result.Problem) bool { return a.Path == b.Path })
	if !uses(ci.Name) {
		return
	}
	s.nameAbsentSubmodules(config)
	for _, stack := range Stacks() {
		isOfStack := func(b *build) bool { return b.stack.Name == stack.Name }
		if stack.Language != nil && uses(stack.Name) && slices.ContainsFunc(s.builds, isOfStack) {
			config.NotChecked = kit.Union(config.NotChecked, s.root.NameOtherRelease(*stack.Language))
		}
	}
	for _, left := range s.rest.NotChecked {
		// A person may have written a stage for it.
		if !slices.ContainsFunc(config.Stages, func(st dsl.Stage) bool {
			return !st.BuiltIn && declared.ShellLine(st.Argv) == left.Command
		}) {
			config.NotChecked = append(config.NotChecked, left)
		}
	}
	s.nameTestsNotRun(config)
}

// order makes each command wait for its fetches, and for what its job builds before it.
func (s *Survey) order(index stageIndex) {
	sources := map[string][]result.Location{} // A repeated command has one stage, which has the first one's source.
	for _, step := range s.rest.Steps {
		sources[ci.Key(step.Check)] = append(sources[ci.Key(step.Check)], step.Source)
	}
	built, tested := map[string][]*dsl.Stage{}, map[string][]*dsl.Stage{}
	places := jobPlaces{}
	apart := map[*dsl.Stage]*build{} // the stages of the builds with BuildsApart
	for _, step := range s.rest.Steps {
		var stages []*dsl.Stage
		needs := slices.Concat(index.labelled(ci.Name+"-"+step.Fetch, "."), built[step.Job])
		b := s.claims[step.Check]
		if b != nil {
			stages = index.claiming(b.stack.Name, step.Role, sources[ci.Key(step.Check)])
		} else {
			stages = index.labelled(ci.Name+"-"+step.Label, step.Dir)
		}
		if b != nil && b.BuildsApart {
			for _, stage := range stages {
				apart[stage] = b
			}
			needs = slices.DeleteFunc(needs, func(need *dsl.Stage) bool { return apart[need] == b })
		}
		for _, h := range step.Hosts {
			isOwnConfiguration := func(stage *dsl.Stage) bool {
				return apart[stage] != nil && apart[stage].stack.Name == h.Stack && stage.Dir == h.Folder.Dir
			}
			if !slices.ContainsFunc(built[step.Job], isOwnConfiguration) {
				needs = append(needs, s.hostStages(step, h, index)...)
			}
		}
		if mayReadReports(step) {
			needs = append(needs, tested[step.Job]...)
		}
		for _, stage := range stages {
			index.link(stage, needs)
			s.giveSettings(stage, step.Check)
		}
		places.add(step, stages)
		switch {
		case step.Role == declared.RoleTest, step.BuildsManual():
			tested[step.Job] = append(tested[step.Job], stages...)
		case ci.Builds(step.Check):
			built[step.Job] = append(built[step.Job], stages...)
		}
	}
	index.completeBuilds(built)
}

// completeBuilds has a stage that a stack chose wait for all that a job builds, if it waits for some of that.
func (x stageIndex) completeBuilds(built map[string][]*dsl.Stage) {
	jobs := slices.Sorted(maps.Keys(built))
	for _, name := range slices.Sorted(maps.Keys(x.byName)) {
		stage := x.byName[name]
		if !stage.BuiltIn || stage.InCI != nil {
			continue
		}
		isNeeded := func(build *dsl.Stage) bool { return slices.Contains(stage.Needs, build.Name) }
		buildsForIt := func(job string) bool { return slices.ContainsFunc(built[job], isNeeded) }
		if i := slices.IndexFunc(jobs, buildsForIt); i >= 0 {
			x.link(stage, built[jobs[i]])
		}
	}
}

// orderDependencies makes a build's fetch wait for those of the builds that it installs.
// With no CI to give an order, its checks wait for theirs to be built too.
func (s *Survey) orderDependencies(index stageIndex) {
	waitsFor := map[string]string{"fetch": "fetch"}
	if !s.project.Declared.HasCI {
		waitsFor = map[string]string{"fetch": "fetch", "build": "build", "types": "build", "test": "build"}
	}
	for _, b := range s.builds {
		for _, dir := range b.DependsOn {
			for _, label := range slices.Sorted(maps.Keys(waitsFor)) {
				for _, stage := range index.labelled(b.stack.Name+"-"+label, b.folder.Dir) {
					index.link(stage, index.labelled(b.stack.Name+"-"+waitsFor[label], b.folder.Path(dir)))
				}
			}
		}
	}
}

// mayReadReports reports whether a step may use what the tests and the manuals before it in its job have left.
func mayReadReports(step ci.Step) bool {
	tool := step.Only().Tool
	checksItself := slices.Contains(tool, "--check") || slices.Contains(tool, "--help")
	return step.Role == declared.RoleOther && !checksItself || step.Role == declared.RolePrepare
}

// hostStages returns the stages that provide a host's tools to a step.
func (s *Survey) hostStages(step ci.Step, h ci.Host, index stageIndex) []*dsl.Stage {
	var stages []*dsl.Stage
	for _, label := range h.Needs {
		stages = append(stages, index.labelled(h.Stack+"-"+label, h.Folder.Dir)...)
	}
	return append(stages, s.fetchesBelow(step, h.Stack, index)...)
}

// fetchesBelow returns a stack's fetches in the folders that a script may go into, as a loop over modules does.
func (s *Survey) fetchesBelow(step ci.Step, stack string, index stageIndex) []*dsl.Stage {
	if step.Argv != nil && !step.Partial {
		return nil
	}
	isElsewhere := func(c *declared.Check) bool { return c.Source.Path != step.Source.Path }
	moves := func(word string) bool { return kit.IsAmong("cd (cd pushd find xargs", word) }
	mayRoam := step.Partial || strings.ContainsAny(step.Script, "$`") || slices.ContainsFunc(step.Words(), moves) ||
		slices.ContainsFunc(step.Leaves(), isElsewhere)
	var fetches []*dsl.Stage
	for _, b := range s.builds {
		mayEnter := mayRoam || strings.Contains(step.Script, path.Base(b.folder.Dir))
		if mayEnter && b.stack.Name == stack && glob.Within(step.Dir, b.folder.Dir) {
			fetches = append(fetches, index.labelled(stack+"-fetch", b.folder.Dir)...)
		}
	}
	return fetches
}

// A stageIndex finds the built-in stages of a configuration.
type stageIndex struct {
	byName   map[string]*dsl.Stage
	byLabel  map[string][]*dsl.Stage
	bySource map[result.Location][]*dsl.Stage
}

func newStageIndex(config *dsl.Config) stageIndex {
	index := stageIndex{map[string]*dsl.Stage{}, map[string][]*dsl.Stage{}, map[result.Location][]*dsl.Stage{}}
	for i := range config.Stages {
		stage := &config.Stages[i]
		if index.byName[stage.Name] = stage; stage.BuiltIn {
			label, _, _ := strings.Cut(stage.Name, ":")
			index.byLabel[path.Join(label, stage.Dir)] = []*dsl.Stage{stage}
			index.bySource[stage.Declared] = append(index.bySource[stage.Declared], stage)
		}
	}
	return index
}

// labelled returns the stage with a name such as go-test in a folder, if there is one.
func (x stageIndex) labelled(label, dir string) []*dsl.Stage { return x.byLabel[path.Join(label, dir)] }

// ofBuild returns the stages that a build has in its own folder.
func (x stageIndex) ofBuild(b *build) (stages []*dsl.Stage) {
	for _, stage := range x.byName {
		if stage.BuiltIn && stage.Dir == b.folder.Dir && strings.HasPrefix(stage.Name, b.stack.Name+"-") {
			stages = append(stages, stage)
		}
	}
	return stages
}

// claiming returns the stages that a stack made of a command. One line may hold commands of several roles.
func (x stageIndex) claiming(stack string, role declared.Role, sources []result.Location) []*dsl.Stage {
	var ofStack, ofRole []*dsl.Stage
	for _, source := range sources {
		for _, stage := range x.bySource[source] {
			if strings.HasPrefix(stage.Name, stack+"-"+string(role)) {
				ofRole = append(ofRole, stage)
			} else if strings.HasPrefix(stage.Name, stack+"-") && !stage.Network.Open {
				ofStack = append(ofStack, stage)
			}
		}
	}
	if ofRole != nil {
		return ofRole
	}
	return ofStack
}

// link adds to what a stage needs, short of a cycle: two jobs may run the same commands in different orders.
func (x stageIndex) link(stage *dsl.Stage, needs []*dsl.Stage) {
	for _, need := range needs {
		if !x.reaches(stage, need, map[*dsl.Stage]bool{}) && !x.reaches(need, stage, map[*dsl.Stage]bool{}) {
			stage.Needs = append(slices.Clone(stage.Needs), need.Name)
		}
	}
}

func (x stageIndex) reaches(from, to *dsl.Stage, seen map[*dsl.Stage]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(from.Needs, func(name string) bool { return x.reaches(x.byName[name], to, seen) })
}
