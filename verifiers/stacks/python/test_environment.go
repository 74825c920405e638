package python

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// separateTests gives the tests only the packages that CI gives them. Among those of the
// linters, or of a development group, an import that the project does not declare would pass.
// The commands in chosen are those that CI does not run.
func (b *build) separateTests(chosen []*declared.Check) {
	runsTests := b.jobsOfTests()
	isOfOtherJob := func(c *declared.Check) bool { return !runsTests[c.Job] }
	if b.Environment == "" || !b.maySeparateTests() {
		return
	}
	tests := &build{project: b.project, isOnlyForTests: true}
	tests.commands = slices.DeleteFunc(slices.Clone(b.commands), isOfOtherJob)
	tests.installs = slices.DeleteFunc(slices.Clone(b.installs), isOfOtherJob)
	isWhole := len(tests.commands) == len(b.commands) && chosen == nil && !b.Borrowed
	if isWhole && !slices.ContainsFunc(b.installs, isolates) {
		return
	}
	tests.installedNames = tests.readInstalledNames()
	own := tests.newEnvironment(tests.toolsOf(tests.commands))
	switch {
	case own.Environment == "" || tests.manager() != b.manager() && tests.manager() != "":
	case !b.Borrowed && slices.Equal(own.Install, b.Install):
	case isWhole:
		b.environment = own
	default: // It lies within the other, so that a linter which passes over that one passes over both.
		b.TestEnvironment, b.TestInstall, b.testJobs = b.Environment+"/tests", own.Install, runsTests
		// The person's environment may have packages that only they can download. With uv, those are in its cache.
		if b.Borrowed && !b.UsesUv {
			b.TestInstall = slices.Concat([]string{"borrow " + b.Environment}, own.Install, []string{"give_back"})
		}
	}
}

func (b *build) maySeparateTests() bool {
	lacksLinks := b.OnDisk(cmp.Or(b.borrowed(), ".venv")+"/Scripts") != nil && b.manager() != "uv" // as on Windows
	return !lacksLinks && b.ciPreparesTests()
}

// jobsOfTests returns the jobs whose tests get a stage. A command that a later job repeats has the first one's.
func (b *build) jobsOfTests() map[string]bool {
	jobs := map[string]bool{}
	var tests []*declared.Check
	for _, c := range b.Commands() {
		isSame := func(old *declared.Check) bool {
			return old.Source == c.Source && slices.Equal(old.Argv, c.Argv) && maps.Equal(old.Env, c.Env)
		}
		if c.Role == declared.RoleTest && !slices.ContainsFunc(tests, isSame) {
			jobs[c.Job], tests = true, append(tests, c)
		}
	}
	return jobs
}

// hasTestEnvironment reports whether a command runs among the packages of the tests, as all of their job does.
// A linter there is left with the others, so that it has one stage though several jobs run it.
func (b *build) hasTestEnvironment(c *declared.Check) bool {
	isLinter := c.Role == declared.RoleLint || c.Role == declared.RoleFormat
	return b.TestEnvironment != "" && (c.Role == declared.RoleTest || b.testJobs[c.Job] && !isLinter)
}

// programsFor returns the folders in which a command finds its programs.
func (b *build) programsFor(c *declared.Check) []string {
	if b.hasTestEnvironment(c) {
		return append([]string{b.TestEnvironment + "/bin"}, b.programs[1:]...)
	}
	return b.programs
}

// listsTestPackages reports whether tox or its like runs the tests, with packages that it names.
// It then installs no development group, as a manager would.
func (b *build) listsTestPackages() bool {
	namesSome := func(install *declared.Check) bool {
		isOther := func(arg string) bool { return arg != "." && arg != "-e" }
		return install.Isolates && slices.ContainsFunc(install.Tool[2:], isOther)
	}
	usesManager := func(c *declared.Check) bool { return c.Argv[0] == b.manager() }
	return b.isOnlyForTests && slices.ContainsFunc(b.installs, namesSome) &&
		!slices.ContainsFunc(slices.Concat(b.installs, b.commands), usesManager)
}

// nameOtherPackages names the tests that CI runs without some package that the other tests have,
// as when it sees that an extra is optional. Here they all have one environment.
func (b *build) nameOtherPackages() {
	jobs := b.jobsOfTests()
	tests := slices.DeleteFunc(slices.Clone(b.commands), func(c *declared.Check) bool {
		return c.Role != declared.RoleTest || !jobs[c.Job]
	})
	if len(tests) < 2 {
		return
	}
	var all []string
	given := make([][]string, len(tests))
	for i, c := range tests {
		given[i] = b.packagesFor(c)
		all = kit.Union(all, given[i])
	}
	var named []string
	for i, c := range tests {
		isGiven := func(name string) bool { return slices.Contains(given[i], name) }
		lacking := strings.Join(slices.DeleteFunc(slices.Clone(all), isGiven), ", ")
		if lacking != "" && given[i] != nil && !slices.Contains(named, lacking) {
			b.result.Note(c, "CI runs it without %s, and here all tests share one environment", lacking)
			named = append(named, lacking)
		}
	}
}

// nameRunsWithoutGroups names the checks that CI runs without the development packages, as when it sees that
// the project imports none of them. Here they have those, unless the install leaves them out too.
func (b *build) nameRunsWithoutGroups() {
	const options = "--no-dev --no-default-groups --no-group --only-group --only --without --prod --production"
	optionOf := func(c *declared.Check) string {
		own := c.Argv
		if c.Role != declared.RoleInstall {
			own = c.Argv[:len(c.Argv)-len(c.Tool)]
		}
		for _, arg := range own {
			if name, _, _ := strings.Cut(arg, "="); kit.IsAmong(options, name) {
				return name
			}
		}
		return ""
	}
	ofInstall := map[string]string{} // by job
	for _, c := range b.Commands() {
		if c.Argv == nil || len(c.Tool) > len(c.Argv) {
			continue
		}
		option, install := optionOf(c), b.Install
		if c.Role == declared.RoleInstall && c.Is(b.manager()) {
			ofInstall[c.Job] = option
		} else if c.Argv[0] != "uv" || slices.Contains(c.Argv, "--no-sync") { // Otherwise it installs the groups.
			option = cmp.Or(option, ofInstall[c.Job])
		}
		if b.hasTestEnvironment(c) {
			install = b.TestInstall
		}
		runsCode := c.Role == declared.RoleTest || c.Role == declared.RoleOther
		if option != "" && runsCode && slices.Contains(b.commands, c) && b.installOfWheel(c) == nil &&
			!strings.Contains(strings.Join(install, " "), option) {
			b.result.Note(c, "CI runs it with %s, and here it has the packages that this leaves out", option)
		}
	}
}

// packagesFor returns the requirements, extras and groups that a job has installed by the time of a command.
// What only runs or measures tests is left out.
func (b *build) packagesFor(test *declared.Check) []string {
	var r request
	var removed []string
	for _, c := range b.Commands() {
		if c == test || c.Job == test.Job && slices.Contains(b.installs, c) {
			b.follow(&r, b.manager(), c)
		}
		if c.Job == test.Job && (c.Is("pip", "uninstall") || c.Is("uv", "pip", "uninstall")) {
			removed = append(removed, c.Tool...)
		}
		if c == test {
			break
		}
	}
	names := slices.Concat(slices.Concat(r.pip...), r.groups)
	for _, extra := range r.extras {
		names = append(names, ".["+extra+"]")
	}
	if slices.Contains(r.options, "--all-extras") {
		for _, extra := range slices.Sorted(maps.Keys(b.Project.Extras)) {
			names = append(names, ".["+extra+"]")
		}
	}
	if r.project || b.manager() != "" {
		names = append(names, ".")
	}
	return slices.DeleteFunc(names, func(arg string) bool {
		name := declared.RequirementName(arg)
		return strings.HasPrefix(arg, "-") || strings.HasPrefix(name, "pytest") || slices.Contains(removed, name) ||
			kit.IsAmong(knownTools+" setuptools wheel build", name)
	})
}
