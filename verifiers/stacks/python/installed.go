package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/scripted"
)

// addInstalledTests makes the stage that repeats a command on the project's wheel, if CI's tests import that.
// The usual stage imports the sources, and so does not miss a file that the wheel leaves out.
func (b *build) addInstalledTests(check scripted.Check, c *declared.Check) {
	install := b.installOfWheel(c)
	if install == nil || b.Environment == "" || !b.isBuildable() || c.Advisory || b.importsSources(c) {
		return
	}
	if !b.buildsOffline() {
		b.result.Note(install, "the tests import your sources here, and not the installed package")
		return
	}
	line := buildLine + " --wheel"
	if install.InstallsSdist || slices.ContainsFunc(install.Tool, isSdist) {
		line = buildLine // It builds the wheel from the source distribution.
	}
	tests := direct(c)
	if tests[0] == "coverage" { // The usual stage measures it.
		tests = slices.Concat([]string{"python"}, moduleOption(c), c.Tool)
	}
	environment := path.Dir(b.programsFor(c)[0])
	command := []string{"sh", "-ec", installedScript, tests[0], environment, line, b.ImportPath, b.Marker, check.Dir}
	kit.AddCheck(&b.InstalledTests, kit.Check{
		Dir: ".", Command: append(command, tests...), Env: c.Env, Source: c.Source,
	})
}

// nameSmokeTest names a start of the project with which CI sees that an install of it is complete.
func (b *build) nameSmokeTest(c *declared.Check) {
	if b.installOfWheel(c) != nil && !c.Advisory {
		b.result.Note(c, "CI runs it on the installed package; here it has your sources and more packages")
	}
}

// nameUnresolvedWheel names an install of the built package, unless the fetch too fails on a requirement of the
// package's that nothing meets.
func (b *build) nameUnresolvedWheel() {
	resolves := func(line string) bool {
		return strings.HasPrefix(line, "uv sync") && !strings.Contains(line, "--frozen") ||
			strings.HasPrefix(line, "poetry ") || strings.HasPrefix(line, "pdm ") ||
			strings.Contains(strings.ReplaceAll(line, "'", ""), "-e .") && !strings.Contains(line, "--no-deps")
	}
	if b.Environment == "" || slices.ContainsFunc(slices.Concat(b.Install, b.TestInstall), resolves) {
		return
	}
	isBuilt := func(arg string) bool {
		return strings.Contains(arg, "dist/") && (path.Ext(arg) == ".whl" || isSdist(arg) || path.Base(arg) == "*")
	}
	for _, c := range b.Commands() {
		if install := c.Only(); install.Role == declared.RoleInstall && slices.ContainsFunc(install.Tool, isBuilt) {
			b.result.Note(c, "here nothing installs the package by its own requirements")
		}
	}
}

func isSdist(arg string) bool { return strings.HasSuffix(arg, ".tar.gz") }

// moduleOption returns -m if a command names its tool with that.
func moduleOption(c *declared.Check) []string {
	if slices.Contains(c.Argv[:len(c.Argv)-len(c.Tool)], "-m") {
		return []string{"-m"}
	}
	return nil
}

// installOfWheel returns the last install of the project in a command's job, or nil if that is an editable one.
func (b *build) installOfWheel(c *declared.Check) *declared.Check {
	var last *declared.Check
	for _, install := range b.installs {
		var r request
		if install.Job != c.Job {
			continue
		}
		if b.follow(&r, b.manager(), install); r.wheel {
			last = install
		} else if r.project || install.Tool[0] == b.manager() && !install.Is("uv", "pip") {
			last = nil
		}
	}
	return last
}

var pythonPathSetting = kit.LazyRegexp(`(?m)^(?:pythonpath|python_paths) *=(?:.*(?:\n[ \t].*)*)`)

// importsSources reports whether CI's tests find the sources before the installed package.
func (b *build) importsSources(c *declared.Check) bool {
	settings := b.settings + b.ReadAll("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
	searched := c.Env["PYTHONPATH"] + pythonPathSetting().FindString(settings)
	if kit.IsAmong(managers, c.Argv[0]) {
		return true
	}
	if b.ImportPath == "src" { // pytest imports from each folder that it collects.
		return strings.Contains(searched, "src") ||
			slices.ContainsFunc(c.Tool, regexp.MustCompile(`^(?:.*/)?src(?:/|$)`).MatchString)
	}
	hasRootFile := b.Has("conftest.py", "tests/__init__.py", "test/__init__.py") // pytest then searches the root.
	return searched != "" || c.Dir == b.Dir && (!c.Is("pytest") || moduleOption(c) != nil || hasRootFile)
}
