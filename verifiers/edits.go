package verifiers

import (
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/ci"
)

// testData matches the files in the usual folders for what tests work on.
const testData = "**/{fixture,fixtures,__fixtures__,testdata,test-data,test_data}/**"

// allowEdits lets built-in stages rewrite the tracked files that CI would let them. An install or a build may
// regenerate any file, a linter of CI's may mend one, and a test may change a database or a fixture.
// None may if CI asks git what has changed, which for a linter its own job must do.
func (s *Survey) allowEdits(stages []dsl.Stage) {
	isGated := !s.root.AllowsEdits()
	mayMend, isUnfinished := s.lintersThatMayEdit(), s.stepsBesideRewriters()
	for i, stage := range stages {
		switch job := workOf(stage); {
		case !stage.BuiltIn || stage.Fixes || stage.DiscardEdits != nil:
		case stage.Network.Open && stage.DiscardNewFiles:
			stages[i].DiscardEdits = []string{"**"}
			s.watchInstall(&stages[i])
		case !isGated && kit.IsAmong("build prepare", job):
			stages[i].DiscardEdits = []string{"**"}
			if !slices.Contains(stage.Overridden, "pass_edits") {
				stages[i].PassEdits = !isUnfinished[stage.Declared]
			}
		case mayMend[stage.Declared] && kit.IsAmong("lint format types", job):
			stages[i].DiscardEdits = []string{"**"}
		case !isGated && job == "test":
			stages[i].DiscardEdits = []string{"**/*.{db,sqlite,sqlite3}", "**/.coverage", testData}
		}
	}
}

// workOf returns the word in a built-in stage's name that says what it does, as "test" for go-test-2:api.
func workOf(stage dsl.Stage) string {
	label, _, _ := strings.Cut(stage.Name, ":")
	return append(strings.Split(label, "-"), "")[1]
}

// watchInstall fails an install that changes what CI compares after it, but for its own inputs.
// A lock file is for the installer to judge, since another mirror or release may spell it otherwise.
func (s *Survey) watchInstall(stage *dsl.Stage) {
	for _, c := range s.root.Sub(stage.Dir).Commands() {
		if c.Role == declared.RoleInstall && c.Dir == stage.Dir {
			watchFiles(stage, c)
		}
	}
	if stage.WatchEdits != nil && !slices.Contains(stage.Overridden, "watch_edits") {
		for _, input := range glob.Set(stage.Inputs).Included() {
			stage.WatchEdits = append(stage.WatchEdits, "!"+input)
		}
	}
}

// watchFiles fails a stage that changes what CI looks at after one of its commands, unless a person says otherwise.
func watchFiles(stage *dsl.Stage, c *declared.Check) {
	isSet := func(attribute string) bool { return slices.Contains(stage.Overridden, attribute) }
	if !isSet("discard_edits") && !isSet("watch_edits") {
		stage.WatchEdits = kit.Union(slices.Clip(stage.WatchEdits), c.ComparedFiles)
	}
	if !isSet("discard_new_files") && !isSet("watch_new_files") {
		stage.WatchNewFiles = kit.Union(slices.Clip(stage.WatchNewFiles), c.WatchedFiles)
	}
}

// lintersThatMayEdit returns the places of the project's own commands that read only sources, if no hook runs
// them, and no job that asks git what has changed.
func (s *Survey) lintersThatMayEdit() map[result.Location]bool {
	asks, isWatched := map[string]bool{}, map[string]bool{}
	for _, c := range s.root.Outermost() {
		if !s.root.AllowsEdits() && !asks[c.CIJob()] {
			asks[c.CIJob()] = declared.Checks{List: []*declared.Check{c}}.AskWhatChanged()
		}
	}
	for _, step := range s.rest.Steps {
		if step.InHook || asks[step.CIJob()] {
			isWatched[ci.Key(step.Check)] = true
		}
	}
	places := map[result.Location]bool{}
	for _, step := range s.rest.Steps {
		if step.Role.ReadsOnlySources() && !isWatched[ci.Key(step.Check)] {
			places[step.Source] = true
		}
	}
	return places
}

// stepsBesideRewriters returns the places of the commands whose job also rewrites sources in a way that no stage
// does. What such a command generates may be unfinished, as before it is formatted.
func (s *Survey) stepsBesideRewriters() map[result.Location]bool {
	rewrites := map[string]bool{}
	for _, c := range (&declared.Check{Calls: s.root.Outermost()}).Leaves() {
		if c.Edits && c.Role == declared.RolePrepare || c.Is("pretty-quick") || c.Is("sed") && c.Obstacle != "" {
			rewrites[c.CIJob()] = true
		}
	}
	places := map[result.Location]bool{}
	for _, step := range s.rest.Steps {
		places[step.Source] = places[step.Source] || rewrites[step.CIJob()]
	}
	return places
}
