package python

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/scripted"
)

type facts struct {
	environment
	packaging
	scripted.Checks
	// ImportPath puts this tree's code before any installed copy of it.
	ImportPath string
	// TestEnvironment is the folder of a second virtual environment, or "", and TestInstall are the lines that fill it.
	TestEnvironment string
	TestInstall     []string
}

// A build is a project, and what has been decided for it.
type build struct {
	project
	facts
	// commands are those of the project's own files that run in its environment, and installs what prepares for them.
	commands, installs []*declared.Check
	installedNames     map[string]bool
	// result is what detection returns for it.
	result *kit.Build
	// isOnlyForTests says that commands and installs are only those of the jobs that run tests.
	isOnlyForTests bool
	// testJobs are those whose commands have TestEnvironment.
	testJobs map[string]bool
	// packagingLines are what the packaging stage will run, and packagingSource the place of the first.
	packagingLines  []string
	packagingSource result.Location
}

// knownTools are programs whose package has the same name.
const knownTools = `pytest coverage ruff mypy pyright basedpyright ty black isort flake8 pylint pyflakes pycodestyle
	pydocstyle bandit vulture deptry codespell yamllint mkdocs`

// managers install a project's dependencies, and run commands among them.
const managers = "uv poetry pipenv pdm"

// standardModules come with Python.
const standardModules = "python unittest doctest compileall py_compile"

func detect(f kit.Folder) *kit.Build {
	if strings.Contains(f.Marker, "pytest") && f.Dir != "." && f.Sub("..").Has("pyproject.toml", "setup.py") {
		return nil // It holds the tests of the project above.
	}
	b := &build{project: readProject(f)}
	b.findCommands()
	if b.ImportPath = "."; len(f.Matching("src/*.py", "src/*/*.py")) > 0 && !f.Has("src/__init__.py") {
		b.ImportPath = "src"
	}
	chosen := append(b.tests(), b.lints()...)
	if chosen == nil && b.commands == nil && b.problems == nil {
		return nil
	}
	if b.problems == nil {
		b.environment = b.newEnvironment(b.toolsOf(slices.Concat(chosen, b.commands)))
		b.separateTests(chosen)
	}
	build := &kit.Build{
		Includes: func(dir string) bool { return !slices.Contains(b.others, dir) },
		Claim:    b.claim,
		Problems: b.problems,
		Optional: b.bindsNativeCode() || kit.IsTestData(f.Dir),

		DownloadsAhead: true,
		Variables: func() any {
			for _, c := range chosen {
				if check, ok := scripted.Claimable(f, c); ok && b.problems == nil && b.has(c.Tool[0]) {
					b.add(check, c)
				}
			}
			b.addPackaging()
			return b.facts
		},
		Shared: kit.Shared{
			Provides: b.provides, Path: b.programs, PathFor: b.programsFor,
			Needs: []string{"fetch", "fetch-tests"},
			Env:   offline(), Pythons: b.versionsForTool,
		},
	}
	if i := slices.IndexFunc(b.installs, isolates); i >= 0 && b.Borrowed && b.TestEnvironment == "" {
		build.Note(b.installs[i], "CI tests with only these packages, and here all in your %s are present",
			b.Environment)
	}
	b.result = build
	b.nameOtherVersion()
	b.nameOtherPackages()
	b.nameRunsWithoutGroups()
	b.nameUnsharedPins()
	b.nameUnknownPackages()
	b.nameUnresolvedWheel()
	return build
}

// toolsOf returns the programs that some commands need. An advisory one must be among the project's requirements.
func (b *build) toolsOf(commands []*declared.Check) (tools []string) {
	for _, c := range commands {
		if !c.Advisory || b.requires(c.Tool[0]) {
			tools = kit.Union(tools, []string{c.Tool[0], path.Base(direct(c)[0])})
		}
	}
	return tools
}

func isolates(install *declared.Check) bool { return install.Isolates }

// bindsNativeCode reports whether it compiles or loads native code, mostly a library that the folders above it build.
func (p project) bindsNativeCode() bool {
	return strings.Contains(p.Read("setup.py"), "ext_modules") || path.Base(path.Dir(p.Dir)) == "bindings" ||
		kit.IsAmong("maturin mesonpy scikit_build_core.build", p.BuildSystem.Backend)
}

// offline returns the variables for a command that may call a manager in turn.
func offline() map[string]string {
	return map[string]string{
		"UV_NO_SYNC": "1", "UV_OFFLINE": "1", "PDM_CHECK_UPDATE": "0",
		"RUFF_NO_CACHE": "true", // It would read the cache of another stage.
	}
}

// findCommands picks out the project's own commands that need its environment, and the installs of their jobs.
func (b *build) findCommands() {
	var own []*declared.Check
	for _, c := range b.Commands() {
		if dir, _ := b.Rel(c.Dir); c.Tool != nil && b.otherAt(dir) == "" {
			own = append(own, c)
		}
	}
	isInstall := func(c *declared.Check) bool { return c.Role == declared.RoleInstall }
	b.installs = slices.DeleteFunc(slices.Clone(own), func(c *declared.Check) bool { return !isInstall(c) })
	b.installedNames = b.readInstalledNames()
	for _, c := range own {
		// What make builds in a folder of documents is not known, but it is likely to run Sphinx.
		isDocs := c.Is("make") && c.Partial && b.requires("sphinx")
		if c.Role.IsCheck() && c.Fetch.Manager == "" && (b.isPython(c) || isDocs) {
			b.commands = append(b.commands, c)
		}
	}
	jobRuns := func(install *declared.Check, role declared.Role) bool {
		return slices.ContainsFunc(b.commands, func(c *declared.Check) bool {
			return c.Job == install.Job && (role == "" || c.Role == role)
		})
	}
	var forTests, forOthers []*declared.Check
	for _, c := range b.installs {
		if jobRuns(c, declared.RoleTest) {
			forTests = append(forTests, c)
		} else if jobRuns(c, "") {
			forOthers = append(forOthers, c)
		}
	}
	b.installs = slices.Concat(forOthers, forTests) // Where two jobs pin a package, the tests have their way.
	b.installedNames = b.readInstalledNames()
}

// isPython reports whether a command's program belongs in the project's environment.
func (b *build) isPython(c *declared.Check) bool {
	if c.Tool == nil {
		return false
	}
	launcher := strings.TrimRight(path.Base(c.Argv[0]), "0123456789.")
	return kit.IsAmong("python coverage "+managers, launcher) || kit.IsAmong(knownTools, c.Tool[0]) ||
		strings.Contains(c.Argv[0], "env/bin/") || strings.HasSuffix(c.Tool[0], ".py") ||
		b.requires(c.Tool[0]) || b.installsScript(c)
}

// installsScript reports whether a command runs one of the project's own programs, after its job has installed it.
func (b *build) installsScript(c *declared.Check) bool {
	return b.hasScript(c.Tool[0]) &&
		slices.ContainsFunc(b.installs, func(install *declared.Check) bool { return install.Job == c.Job })
}

// requires reports whether the project or its CI names a package that has this program.
func (b *build) requires(program string) bool {
	return b.requirementNames()[packageOf(program)] || b.installedNames[packageOf(program)]
}

// packageOf returns the likely package of a program, such as sphinx for sphinx-build.
func packageOf(program string) string {
	return strings.TrimSuffix(strings.TrimSuffix(declared.RequirementName(program), "-build"), "-admin")
}

// readInstalledNames returns the packages that CI's installs name, themselves or in requirements files.
func (b *build) readInstalledNames() map[string]bool {
	names := map[string]bool{}
	for _, c := range b.installs {
		if !kit.IsAmong("pip uv poetry", c.Tool[0]) {
			continue
		}
		dir, _ := b.Rel(c.Dir)
		for _, arg := range splitOptions(c.Tool[1:]) {
			for line := range strings.Lines(arg + "\n" + b.requirementsIn(path.Join(dir, arg))) {
				for _, name := range declared.ProgramsOf(declared.RequirementName(strings.TrimSpace(line))) {
					names[name] = true
				}
			}
		}
	}
	return names
}

// has reports whether a program will be there once the environment is made.
func (b *build) has(program string) bool {
	switch {
	case kit.IsAmong(standardModules, program), strings.HasSuffix(program, ".py"), b.hasScript(program):
		return true
	case program == b.manager():
		return true
	case b.Environment == "":
		return b.Installed(program) || program == "pytest"
	}
	return b.requires(program) || slices.Contains(b.added, program) || b.OnDisk(b.Environment+"/bin/"+program) != nil
}

func (b *build) provides(c *declared.Check) bool {
	if !b.isPython(c) {
		return false
	}
	isModuleOfProject := b.Has(c.Tool[0]+".py", c.Tool[0]+"/__init__.py")
	isLaunched := c.Argv[0] == b.manager()
	launcherIsThere := !kit.IsAmong(managers, c.Argv[0]) || isLaunched || b.Installed(c.Argv[0]) ||
		c.Calls == nil && c.Files == nil
	// A manager has installed all that CI has, whatever the packages call their programs.
	isInstalled := isLaunched && !kit.IsAmong("make just task npm npx node yarn pnpm cargo go", c.Tool[0])
	isModule := moduleOption(c) != nil && b.ciPreparesTests()
	return launcherIsThere && (b.has(c.Tool[0]) || isInstalled || isModule || isModuleOfProject || c.Is("make"))
}

// claim takes a command that runs one of the environment's programs.
func (b *build) claim(c *declared.Check) bool {
	if c.Obstacle == declared.NeedsNetwork {
		return b.claimDownloading(c)
	}
	check, ok := scripted.Claimable(b.Folder, c)
	if !ok || c.Calls != nil || !slices.Contains(b.commands, c) || !b.provides(c) || b.problems != nil {
		return false
	}
	isFromSystem := func(pkg string) bool { return strings.TrimPrefix(pkg, "python3-") == c.Tool[0] }
	if moduleOption(c) != nil && !b.has(c.Tool[0]) && slices.ContainsFunc(c.System, isFromSystem) {
		return b.result.Skip(c, "CI has %s from the system's packages, which its environment here lacks", c.Tool[0])
	}
	if b.hasOwnDependencies(c) {
		return b.result.Skip(c, "uv would download the dependencies in its header")
	}
	b.add(check, c)
	return true
}

// direct returns a command less the manager that finds its environment, as in "uv run".
func direct(c *declared.Check) []string {
	for i, word := range c.Argv[:len(c.Argv)-len(c.Tool)+1] {
		switch name := path.Base(word); {
		case i > 0 && kit.IsAmong("--python -p --with --group --only-group --extra", c.Argv[i-1]):
		case strings.TrimRight(name, "0123456789.") == "python":
			return append([]string{"python"}, c.Argv[i+1:]...)
		case name == "coverage":
			return append([]string{name}, c.Argv[i+1:]...)
		case name == "-m":
			return append([]string{"python"}, c.Argv[i:]...)
		}
	}
	if c.Argv[0] == "uv" && strings.HasSuffix(c.Tool[0], ".py") {
		return append([]string{"python"}, c.Tool...)
	}
	return slices.Clone(c.Tool)
}

// hasOwnDependencies reports whether uv would install what a script names in its header, apart from the project.
func (b *build) hasOwnDependencies(c *declared.Check) bool {
	script, _ := b.Reach(c, c.Tool[0])
	_, header, _ := strings.Cut(b.Read(script), "# /// script\n")
	header, _, _ = strings.Cut(header, "# ///")
	return c.Argv[0] == "uv" && strings.Contains(header, "dependencies") && !strings.Contains(header, "[]")
}
