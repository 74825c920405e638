// Package native holds what the stacks for C and C++ share: the configurations
// in which a project's CI builds it, each in a build folder of its own.
package native

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

const (
	// maxConfigurations bounds the time of a run, since each is a whole build.
	maxConfigurations = 3
	ownFolder         = "build/verify"
	// needNoBuild are the first arguments with which CMake and Meson only serve as tools.
	needNoBuild  = "-E -P --version --list-presets subprojects wrap introspect format"
	notInstalled = " is not installed"
)

// A Configuration is one way to set up, build and test a project.
// The Command of its Check holds the options of its setup.
type Configuration struct {
	kit.Check
	// Folder is its build folder, from the project's, and Glob matches that.
	Folder, Glob string
	// Targets are what it builds. None means the default.
	Targets []string
	// Tested says that it runs the tests, and TestOptions and TestEnv how.
	Tested      bool
	TestOptions []string
	TestEnv     map[string]string

	// obstacle says why it cannot be built here.
	obstacle string
	all      *Configurations
	// builtAt and testedAt are the places of the first commands that build and test it.
	builtAt, testedAt result.Location
}

// Missing returns the obstacle for a configuration whose compiler or linter this machine lacks.
func Missing(program string) string { return program + notInstalled }

// A place is a build folder, from the root, on the machine of one job.
type place struct{ job, folder string }

// Configurations collects the claimed commands of one project.
type Configurations struct {
	Build   *kit.Build
	Project kit.Folder
	// Downloads says that its set-up may need the network.
	Downloads bool

	list []*Configuration
	at   map[place]*Configuration
	// setUpBy holds the last command that set up each place.
	setUpBy map[place]*declared.Check
	// spare is the first that cannot be built here.
	spare *Configuration
}

// Setup claims a command that sets up a build in folder, which is given as the
// command spells it. If obstacle is not "", it says why that cannot be done here.
func (all *Configurations) Setup(c *declared.Check, folder string, options []string, obstacle string) bool {
	config := &Configuration{Check: kit.CheckOf(c, ".", options), all: all}
	config.obstacle = cmp.Or(obstacle, MissingCompiler(all.Project, c.Env))
	if c.UsesScratch && strings.Contains(strings.Join(options, ""), "<") {
		config.obstacle = c.Obstacle
	}
	// Of a job's further rows we are given only the commands that differ, so the rest are those of the row before.
	if before := all.at[placeOf(c, folder)]; before != nil {
		config.Targets = slices.Clone(before.Targets)
		config.Tested, config.TestOptions = before.Tested, before.TestOptions
		if before.obstacle == "" && all.setsUpAgain(c, folder) {
			config.Command = slices.Concat(definitionsAmong(before.Command), options)
		}
	}
	same := slices.IndexFunc(all.list, func(old *Configuration) bool {
		return slices.Equal(old.Command, config.Command) && maps.Equal(old.Env, config.Env)
	})
	switch {
	case config.obstacle != "":
		all.spare = cmp.Or(all.spare, config)
	case same >= 0:
		config = all.list[same]
	case len(all.list) > 0 && len(all.Project.MissingLibraries(c)) > 0: // The first may well do without.
		config.obstacle = kit.NeedsPackages(all.Project.MissingLibraries(c))
	case len(all.list) == maxConfigurations:
		config.obstacle = "only the first " + strconv.Itoa(maxConfigurations) + " configurations are built"
	default:
		all.add(config, c, folder)
	}
	if all.at == nil {
		all.at, all.setUpBy = map[place]*Configuration{}, map[place]*declared.Check{}
	}
	all.at[placeOf(c, folder)], all.setUpBy[placeOf(c, folder)] = config, c
	return config.obstacle == "" || all.Build.Skip(c, "%s", config.obstacle)
}

// setsUpAgain reports whether a command finds the options of an earlier one in its build folder.
func (all *Configurations) setsUpAgain(c *declared.Check, folder string) bool {
	isNextRow := all.setUpBy[placeOf(c, folder)].Source.Line >= c.Source.Line
	return !isNextRow && !c.FollowsClean && !slices.Contains(c.Tool, "--fresh")
}

func definitionsAmong(options []string) []string {
	return slices.DeleteFunc(slices.Clone(options), func(option string) bool {
		return !strings.HasPrefix(option, "-D") || !strings.Contains(option, "=")
	})
}

func placeOf(c *declared.Check, folder string) place {
	return place{c.Job, c.Resolve(folder)}
}

// add gives a configuration the build folder that CI uses, where later commands look, if that is free.
func (all *Configurations) add(config *Configuration, c *declared.Check, folder string) {
	if len(all.list) > 0 {
		config.Variant = strconv.Itoa(len(all.list) + 1)
	}
	for at, old := range all.at { // A cross build may use the tools that its job built before.
		if at.job == c.Job && at != placeOf(c, folder) && slices.ContainsFunc(config.Command, namesFolder(old.Folder)) {
			all.Build.BuildsApart = false
		}
	}
	wanted, inside := all.Project.Reach(c, folder)
	overlaps := func(old *Configuration) bool {
		return glob.Within(old.Folder, wanted) || glob.Within(wanted, old.Folder)
	}
	config.Folder = wanted
	if !inside || all.Project.Sub(wanted).Holds(func(string) bool { return true }) ||
		slices.ContainsFunc(all.list, overlaps) {
		config.Folder = "build-verify" + config.Variant
	}
	all.list = append(all.list, config)
}

// namesFolder returns a test for an option whose value is a path into a folder.
func namesFolder(folder string) func(option string) bool {
	return func(option string) bool {
		_, value, _ := strings.Cut(option, "=")
		return folder != "" && strings.Contains("/"+value+"/", "/"+folder+"/")
	}
}

// MissingCompiler returns the obstacle if these variables choose a compiler that this machine lacks, or else "".
func MissingCompiler(f kit.Folder, variables map[string]string) string {
	if program := f.MissingCompiler(variables); program != "" {
		return Missing(program)
	}
	return ""
}

// Use claims a command that works in the build folder of an earlier one. It calls
// change with that configuration.
func (all *Configurations) Use(c *declared.Check, folder string, change func(*Configuration)) bool {
	config := all.at[placeOf(c, folder)]
	if config == nil {
		return false
	}
	change(config)
	return config.obstacle == "" || all.Build.Skip(c, "%s", config.obstacle)
}

// List returns the configurations to build, of which there is at least one. If the
// project has tests and CI runs none, one of them does, with the given options.
func (all *Configurations) List(testOptions []string, hasTests bool) []Configuration {
	all.Build.Optional = !hasTests
	if !slices.ContainsFunc(all.list, func(c *Configuration) bool { return c.Tested }) {
		first := all.forTests(hasTests)
		for _, option := range testOptions {
			name, _, _ := strings.Cut(option, "=")
			if !slices.ContainsFunc(first.Command, func(own string) bool { return strings.HasPrefix(own, name+"=") }) {
				first.Command = append(first.Command, option)
			}
		}
		first.Tested = hasTests
	}
	list := make([]Configuration, len(all.list))
	for i, config := range all.list {
		config.Glob = kit.Globs(config.Folder, "**")[0]
		all.Build.Shared.Outputs = append(all.Build.Shared.Outputs, config.Glob)
		list[i] = *config
	}
	return list
}

// forTests returns the first configuration that leaves the tests on. It adds one if there is none.
func (all *Configurations) forTests(hasTests bool) *Configuration {
	for _, config := range all.list {
		if !hasTests || !slices.ContainsFunc(config.Command, turnsTestsOff) {
			return config
		}
	}
	own := &Configuration{Check: kit.Check{Dir: ".", Command: all.spareOptions()}, Folder: ownFolder, all: all}
	if len(all.list) > 0 {
		own.Variant = strconv.Itoa(len(all.list) + 1)
		own.Folder = "build-verify" + own.Variant
	}
	all.list = append(all.list, own)
	return own
}

// spareOptions returns the project's own options in a configuration that needs another compiler.
func (all *Configurations) spareOptions() []string {
	if all.spare == nil || !strings.HasSuffix(all.spare.obstacle, notInstalled) {
		return nil
	}
	return slices.DeleteFunc(definitionsAmong(all.spare.Command), func(option string) bool {
		return strings.HasPrefix(option, "-DCMAKE_") || turnsTestsOff(option)
	})
}

func turnsTestsOff(option string) bool {
	name, value, _ := strings.Cut(strings.ToLower(option), "=")
	return strings.Contains(name, "test") && kit.IsAmong("off false 0 no disabled", value)
}
