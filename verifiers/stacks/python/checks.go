package python

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/scripted"
)

// add makes the stage of a command.
func (b *build) add(check scripted.Check, c *declared.Check) {
	check.Variant, check.Command = strings.TrimSuffix(path.Base(c.Tool[0]), ".py"), direct(c)
	if c.Is("python") && len(c.Tool) > 1 {
		check.Variant = strings.TrimSuffix(path.Base(c.Tool[1]), ".py")
	}
	switch _, isSet := c.Env["PYTHONPATH"]; {
	case isSet:
	// mypy would take the project's modules for libraries, and keep silent on their errors.
	case c.Is("mypy"), b.needsNoImportPath(c):
		check.Env = map[string]string{"PYTHONPATH": ""}
		maps.Copy(check.Env, c.Env)
	case check.Dir != ".":
		check.Env = map[string]string{"PYTHONPATH": declared.Relative(check.Dir, b.ImportPath)}
		maps.Copy(check.Env, c.Env)
	}
	isDjango := len(c.Tool) > 1 && slices.Contains(c.Tool, "test") &&
		slices.ContainsFunc(c.Tool[:2], func(word string) bool {
			return kit.IsAmong("manage.py django django-admin", path.Base(word))
		})
	switch {
	case c.Is("pytest"):
		listPytestTests(&check, c)
	case c.Is("unittest"):
		check.Parser, check.MinTests = "unittest", 1
	case isDjango:
		check.Parser, check.MinTests = "unittest", 1
		if !slices.ContainsFunc(c.Tool, func(arg string) bool {
			return strings.HasPrefix(strings.TrimLeft(arg, "-"), "v")
		}) {
			check.Command = append(check.Command, "--verbosity=2")
		}
		if c.Job == "" && b.needsStaticFiles() {
			const script = `"$1" "$2" collectstatic --noinput --verbosity=0 && exec "$@"`
			check.Command = append([]string{"sh", "-c", script, "django"}, check.Command...)
		}
	case kit.IsAmong("poe task inv invoke", c.Tool[0]), c.Is("python") && b.manager() != "":
		own := check.Env
		check.Env = offline()
		maps.Copy(check.Env, own)
	case c.Is("ruff"), c.Is("mypy"):
		check.Parser = c.Tool[0]
	case c.Is("flake8"):
		check.Command = b.withoutEnvironment(check.Command)
	case b.Environment != "" && check.Dir == ".":
		check.Command = kit.SourcesOnly(c, check.Command)
	}
	if c.Role == declared.RoleTest {
		b.addInstalledTests(check, c)
	} else if c.Role == declared.RoleOther && (b.installsScript(c) || c.Is("python", "-c")) {
		b.nameSmokeTest(c)
	}
	if b.Environment == "" && check.Command[0] == "python" {
		check.Command[0] = "python3"
	}
	check.Command = kit.WithPath(check.Dir, b.programsFor(c), check.Command, "VIRTUAL_ENV")
	b.Add(c.Role, check)
}

// needsNoImportPath reports whether a command finds the project's code by an install. Some code heeds PYTHONPATH,
// and with it an import may pass that fails in CI. A command that CI does not run may need more than the install.
func (b *build) needsNoImportPath(c *declared.Check) bool {
	searchesFolder := b.ImportPath == "." && c.Dir == b.Dir && len(c.Argv) > 1 && c.Argv[1] == "-m"
	if b.Borrowed || !b.isPackage() || !searchesFolder && (c.Job == "" || !b.ciPreparesTests()) {
		return false
	}
	lines := b.Install
	if b.hasTestEnvironment(c) {
		lines = b.TestInstall
	}
	isEditable := func(line string) bool {
		return strings.HasSuffix(line, " -e .") || strings.Contains(line, " -e . ") || strings.Contains(line, " -e '.[")
	}
	return slices.ContainsFunc(lines, isEditable) || b.manager() == "uv"
}

// needsStaticFiles reports whether Django's templates fail until its static files have been collected.
func (b *build) needsStaticFiles() bool {
	settings := b.ReadAll(b.Matching("**/settings.py", "**/settings/*.py")...)
	return b.Environment != "" && strings.Contains(settings, "ManifestStaticFilesStorage") &&
		strings.Contains(settings, "STATIC_ROOT")
}

// testsNeedServices reports whether CI's tests have a server, and neither fall back on SQLite nor skip without it.
func (b *build) testsNeedServices() bool {
	if !scripted.TestsNeedServices(b.Folder, b.isPython) {
		return false
	}
	settings := b.ReadAll(b.Matching("**/conftest.py", "**/*settings*.py", "**/settings/*.py", "**/config.py")...)
	return !strings.Contains(settings, "sqlite") && !strings.Contains(settings, "pytest.skip(")
}

// listPytestTests has pytest write a report, in place of any that CI asks for.
// If CI gives it no arguments, a test may parse sys.argv, so they go in the environment.
func listPytestTests(check *scripted.Check, c *declared.Check) {
	report := "__pycache__/" + scripted.ReportName(*check) + ".xml"
	options := []string{"--continue-on-collection-errors", "--junitxml=" + report}
	if len(c.Tool) == 1 && c.Job != "" && check.Env["PYTEST_ADDOPTS"] == "" {
		own := check.Env
		check.Env = map[string]string{}
		maps.Copy(check.Env, own)
		check.Env["PYTEST_ADDOPTS"] = strings.Join(options, " ")
	} else {
		check.Command = kit.Union(check.Command, options)
	}
	check.Parser, check.MinTests = "pytest", 1
	check.Report, check.ReportParser = kit.Globs(check.Dir, report)[0], "junit"
}

// withoutEnvironment keeps flake8, which knows nothing of git, out of a virtual environment that CI does not have
// there.
func (b *build) withoutEnvironment(command []string) []string {
	if b.Environment == "" {
		return command
	}
	excluded := declared.OptionValues(command, "--extend-exclude")
	setting := regexp.MustCompile(
		`(?m)^\[(?:tool\.)?flake8\]\n(?:[^\[\n].*\n|\n)*?extend[-_]exclude *=(.*(?:\n[ \t]+.*)*)`,
	)
	if match := setting.FindStringSubmatch(b.Read(".flake8") + "\n" + b.settings); excluded == nil && match != nil {
		text := regexp.MustCompile(`#.*`).ReplaceAllString(match[1], "")
		text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "["), "]") // as in TOML
		excluded = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", \t\n\"'", r) })
	}
	return append(command, "--extend-exclude="+strings.Join(kit.Union(excluded, []string{b.Environment}), ","))
}

// chosen returns a command that the project's files do not ask for.
func (b *build) chosen(role declared.Role, dir string, argv ...string) *declared.Check {
	c := &declared.Check{
		Argv:   argv,
		Tool:   argv,
		Dir:    b.Path(dir),
		Role:   role,
		Source: scripted.Marker(b.Folder, b.Marker),
	}
	if len(argv) > 2 && argv[1] == "-m" {
		c.Tool = argv[2:]
	}
	c.Advisory = role != declared.RoleTest && b.HasCI()
	return c
}

// tests returns the command that runs the project's tests, unless its CI has one.
func (b *build) tests() []*declared.Check {
	if slices.ContainsFunc(b.commands, func(c *declared.Check) bool { return c.Role == declared.RoleTest }) ||
		b.testsNeedServices() {
		return nil
	}
	pytest := []string{"python", "-m", "pytest"}
	var files []string
	for _, name := range b.Matching("**/test*.py", "**/*_test.py") {
		dir, base := path.Split(name)
		isTest := base == "test.py" || base == "tests.py" || strings.HasPrefix(base, "test_") ||
			strings.HasSuffix(base, "_test.py")
		switch other := b.otherAt(name); {
		case kit.IsForeign(dir) || !isTest:
		case other != "":
			pytest = kit.Union(pytest, []string{"--ignore=" + other})
		default:
			files = append(files, name)
		}
	}
	configured := b.Has("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py") ||
		b.hasSection("tool.pytest", "tool:pytest", "pytest")
	sites := slices.DeleteFunc(b.Matching("manage.py", "*/manage.py", "*/*/manage.py"), func(name string) bool {
		return kit.IsForeign(name) || b.otherAt(name) != ""
	})
	switch {
	case files == nil && !configured:
		return nil
	case configured || b.requires("pytest") || b.requires("pytest-django"):
	case len(sites) > 0 && !strings.Contains(b.ReadAll(files...), "class "): // Django starts each app with no tests.
		return []*declared.Check{b.chosen(declared.RoleOther, path.Dir(sites[0]), "python", "manage.py", "check")}
	case len(sites) > 0:
		return []*declared.Check{b.chosen(declared.RoleTest, path.Dir(sites[0]), "python", "manage.py", "test")}
	case b.unittest(files) != nil:
		return []*declared.Check{b.chosen(declared.RoleTest, ".", b.unittest(files)...)}
	}
	if b.Installed("pytest") && b.needsNothing(nil) {
		pytest = pytest[2:] // It may be in another Python than the first on PATH.
	}
	return []*declared.Check{b.chosen(declared.RoleTest, ".", pytest...)}
}

// unittest returns its command, or nil if it would pass over some test in silence: one
// that is not its own, or lies outside the one folder that it searches.
func (b *build) unittest(files []string) []string {
	start := path.Dir(files[0])
	foreign := regexp.MustCompile(`(?m)^(async )?def test|^class Test\w*:|\bpytest\b`)
	for _, name := range files {
		text := b.Read(name)
		isFound := path.Dir(name) == start && strings.HasPrefix(path.Base(name), "test")
		if !isFound || !strings.Contains(text, "unittest") || foreign.MatchString(text) {
			return nil
		}
	}
	command := []string{"python", "-m", "unittest", "discover", "--verbose"}
	if start == "." || !strings.Contains(start, "/") && b.Has(start+"/__init__.py") {
		return command
	}
	top := start
	for top != "." && b.Has(top+"/__init__.py") {
		top = path.Dir(top)
	}
	if path.Dir(start) != top && start != top { // The tests are within a package, and may import from it with dots.
		command = append(command, "--top-level-directory="+top)
	}
	return append(command, "--start-directory="+start)
}

// lints returns the checks that the project and the members of its workspace configure, and that its CI does not run.
func (b *build) lints() []*declared.Check {
	var lints []*declared.Check
	add := func(role declared.Role, dir string, words int, command ...string) {
		isSame := func(c *declared.Check) bool {
			return c.Is(command[:words]...) && (c.Dir == b.Dir || c.Dir == b.Path(dir))
		}
		if !scripted.Runs(b.Folder, command[:words]...) && !slices.ContainsFunc(lints, isSame) {
			lints = append(lints, b.chosen(role, dir, command...))
		}
	}
	for _, p := range append([]project{b.project}, b.members()...) {
		dir, _ := b.Rel(p.Dir)
		if p.Has("ruff.toml", ".ruff.toml") || p.hasSection("tool.ruff") {
			add(declared.RoleLint, dir, 2, "ruff", "check", "--no-fix")
		}
		if p.hasSection("tool.ruff.format") || strings.Contains(p.ReadAll("ruff.toml", ".ruff.toml"), "[format]") {
			add(declared.RoleFormat, dir, 2, "ruff", "format", "--diff")
		}
		if p.Has(".flake8") || p.hasSection("flake8") {
			add(declared.RoleLint, dir, 1, "flake8")
		}
		if p.hasSection("tool.black") {
			add(declared.RoleFormat, dir, 1, "black", "--check", ".")
		}
		if p.Has("mypy.ini", ".mypy.ini") || p.hasSection("tool.mypy", "mypy") {
			add(declared.RoleTypes, dir, 1, p.mypy()...)
		}
		if p.Has("pyrightconfig.json") || p.hasSection("tool.pyright") {
			add(declared.RoleTypes, dir, 1, "pyright")
		}
	}
	// A linter that the project does not depend on may be of any version, and so say anything.
	return slices.DeleteFunc(lints, func(c *declared.Check) bool { return !b.dependsOn(c.Tool[0]) })
}

func (b *build) dependsOn(tool string) bool {
	inEnvironment := b.borrowed() != "" && b.OnDisk(b.borrowed()+"/bin/"+tool) != nil
	return b.requires(tool) || inEnvironment || b.needsNothing(nil) && b.Installed(tool)
}

func (p project) mypy() []string {
	settings := p.ReadAll("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
	namesFiles := regexp.MustCompile(`(?m)^\[(tool\.)?mypy\]\n([^\[\n].*\n|\n)*(files|packages|modules) *=`)
	switch {
	case namesFiles.MatchString(settings):
		return []string{"mypy"}
	case len(p.Matching("src/*.py", "src/*/*.py")) > 0:
		return []string{"mypy", "src"}
	}
	return []string{"mypy", "."}
}
