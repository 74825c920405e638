package python

import (
	"maps"
	"slices"

	"example.com/verify/verifiers/declared"
)

// separateTests gives the tests only the packages that CI gives them. Among those of the
// linters, or of a development group, an import that the project does not declare would pass.
// The commands in chosen are those that CI does not run.
func (b *build) separateTests(chosen []*declared.Check) {
	runsTests := b.jobsOfTests()
	isOfOtherJob := func(c *declared.Check) bool { return !runsTests[c.Job] }
	lacksLinks := b.OnDisk(b.Environment+"/Scripts") != nil && !b.UsesUv // as on Windows
	if b.Environment == "" || lacksLinks || !b.ciPreparesTests() {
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
		b.TestEnvironment, b.TestInstall = b.Environment+"/tests", own.Install
		// The person's environment may have packages that only they can download. With uv, those are in its cache.
		if b.Borrowed && !b.UsesUv {
			b.TestInstall = slices.Concat([]string{"borrow " + b.Environment}, own.Install, []string{"give_back"})
		}
	}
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

// programsFor returns the folders in which a command of some role finds its programs.
func (b *build) programsFor(role declared.Role) []string {
	if role == declared.RoleTest && b.TestEnvironment != "" {
		return append([]string{b.TestEnvironment + "/bin"}, b.programs[1:]...)
	}
	return b.programs
}

// listsTestPackages reports whether tox or its like runs the tests, with packages that it names.
// It then installs no development group, as a manager would.
func (b *build) listsTestPackages() bool {
	namesSome := func(install *declared.Check) bool {
		return install.Isolates && slices.ContainsFunc(install.Tool[2:], func(arg string) bool { return arg != "." })
	}
	usesManager := func(c *declared.Check) bool { return c.Argv[0] == b.manager() }
	return b.isOnlyForTests && slices.ContainsFunc(b.installs, namesSome) &&
		!slices.ContainsFunc(slices.Concat(b.installs, b.commands), usesManager)
}
