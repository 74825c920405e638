package verifiers

import (
	_ "embed" // for the script
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/ci"
)

// giveSettings gives a stage of any stack what it has from the job of one of its commands.
func (s *Survey) giveSettings(stage *dsl.Stage, c *declared.Check) {
	s.shareMissingPackages(c, []*dsl.Stage{stage})
	watchFiles(stage, c)
	if script := absolutePaths(stage, c); script != "" {
		startThrough(stage, script)
	}
	if lines := c.HomeScript(stage.Dir); lines != "" && !stage.Network.Open {
		startThrough(stage, fillHomeScript, lines)
	}
	if c.HidesCI {
		startThrough(stage, `unset CI; exec "$@"`)
	}
	if links := linkedPrograms(stage, c); links != "" {
		startThrough(stage, linkProgramsScript, links)
	}
	if installs := c.NeedlessInstalls(); installs != nil {
		startThrough(stage, skipInstallsScript, strings.Join(installs, "\n"))
	}
}

//go:embed skip-installs.sh
var skipInstallsScript string

//go:embed fill-home.sh
var fillHomeScript string

//go:embed link-programs.sh
var linkProgramsScript string

// linkedPrograms returns a line for each program that a command's job has linked: its name, "/" and its file.
func linkedPrograms(stage *dsl.Stage, c *declared.Check) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(c.LinkedPrograms)) {
		if !c.Role.ReadsOnlySources() || c.Runs(name) {
			lines = append(lines, name+"/"+declared.Relative(stage.Dir, c.LinkedPrograms[name]))
		}
	}
	return strings.Join(lines, "\n")
}

// startThrough has a script start a stage's command, unless it does already.
func startThrough(stage *dsl.Stage, script string, args ...string) {
	if !slices.Contains(stage.Argv, script) {
		stage.Argv = slices.Concat([]string{"sh", "-c", script, kit.ProgramName(stage.Argv)}, args, stage.Argv)
	}
}

// jobPlaces holds, for each job, the place of its next command.
type jobPlaces map[string]dsl.PlaceInCI

// add tells the stages of a command what comes before it. A stage of several commands may have what any has.
func (places jobPlaces) add(step ci.Step, stages []*dsl.Stage) {
	here := places[step.CIJob()]
	next := here
	for _, stage := range stages {
		if stage.InCI == nil {
			stage.InCI = &dsl.PlaceInCI{Earlier: slices.Clip(here.Earlier), Builds: step.Role == declared.RoleBuild}
		} else {
			stage.InCI.Earlier = append(stage.InCI.Earlier, here.Earlier...)
		}
		stage.InCI.MayHaveMore = stage.InCI.MayHaveMore || here.MayHaveMore || !step.HasAllFiles
		next.Earlier = append(next.Earlier, stage.Name)
	}
	// A build with no stage of its own is part of another's work.
	next.MayHaveMore = here.MayHaveMore || len(stages) == 0 && ci.Builds(step.Check)
	places[step.CIJob()] = next
}

// explainOwnBuilds gives a stack's stages the missing packages of the commands that it could not take over.
// It builds in its own way then, and may lack the same.
func (s *Survey) explainOwnBuilds(index stageIndex) {
	for c := range s.project.Declared.All() {
		if b := s.claims[c]; b != nil && c.System != nil && (b.Skipped(c) || b.Deferred(c)) {
			s.shareMissingPackages(c, index.ofBuild(b))
		}
	}
}

// shareMissingPackages tells the stages that stand for a command what CI installs for it and this machine lacks.
func (s *Survey) shareMissingPackages(c *declared.Check, stages []*dsl.Stage) {
	missing := s.root.MissingPackages(c)
	for _, stage := range stages {
		stage.MissingPackages = kit.Union(stage.MissingPackages, missing)
	}
}

// absolutePaths returns a script that runs its arguments with the project's absolute path in the
// variables that have it in CI, or "". Tests often start in another folder than their command.
func absolutePaths(stage *dsl.Stage, c *declared.Check) string {
	assignments := ""
	for _, name := range slices.Sorted(maps.Keys(c.Rooted)) {
		if stage.Env[name] != c.Env[name] {
			continue
		}
		texts := slices.Clone(c.Rooted[name])
		for i, text := range texts {
			if text != "" {
				texts[i] = declared.ShellLine([]string{text})
			}
		}
		value := strings.Join(texts, `"$root"`)
		if name == declared.ProgramsVariable {
			name, value = "PATH", value+`:"$PATH"`
		}
		assignments += name + "=" + value + " "
	}
	if assignments == "" {
		return ""
	}
	return "root=$(cd " + path.Clean(declared.Relative(stage.Dir, ".")) + " && pwd); " + assignments + `exec "$@"`
}
