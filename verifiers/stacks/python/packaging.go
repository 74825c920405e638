package python

import (
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// packaging holds the checks that download when CI runs them: those of the lock file and of the distributions.
type packaging struct {
	// Locks compare a lock file with its manifest.
	Locks []kit.Check
	// GetPackager installs what the rest need.
	GetPackager []string
	// Packages have at most one stage, whose command ends with lines of shell.
	Packages []kit.Check
	// InstalledTests repeat tests on the wheel.
	InstalledTests []kit.Check
}

// claimDownloading takes a command that needs the network, if the stack can stand in for that.
func (b *build) claimDownloading(c *declared.Check) bool {
	if c.Dir != b.Dir || b.problems != nil {
		return false
	}
	if manager := b.manager(); c.Is(manager, "lock") {
		command := kit.WithPath(".", b.programs, []string{manager, "lock", "--check"})
		kit.AddCheck(&b.Locks, kit.Check{Dir: ".", Command: command, Source: c.Source})
		return true
	}
	var lines []string
	for _, leaf := range c.Leaves() {
		line := packagingLine(leaf)
		if line == "" {
			return false
		}
		lines = append(lines, line)
	}
	if !b.buildsOffline() {
		return false
	}
	if b.packagingLines == nil {
		b.packagingSource = c.Source
	}
	b.packagingLines = kit.Union(b.packagingLines, lines)
	return true
}

const buildLine = "pyproject-build --no-isolation --skip-dependency-check"

// packagingLine returns what stands in for a command that builds or checks the distributions, or "".
func packagingLine(c *declared.Check) string {
	option := func(name string) string {
		if slices.Contains(c.Tool, name) {
			return " " + name
		}
		return ""
	}
	isElsewhere := slices.ContainsFunc(c.Tool, func(arg string) bool {
		return kit.IsAmong("--package --all-packages --project --directory", strings.Split(arg, "=")[0])
	})
	switch {
	case c.Tool == nil || isElsewhere:
		return ""
	case c.Is("twine", "check"):
		return "twine check" + option("--strict") + " dist/*"
	case c.Is("check-manifest"):
		return declared.ShellLine(append(slices.Clone(c.Tool), "--no-build-isolation"))
	case c.Is("check-wheel-contents"), c.Is("pydistcheck"): // Their last argument is where CI has the distributions.
		built := map[string]string{"check-wheel-contents": " dist", "pydistcheck": " dist/*"}[c.Tool[0]]
		return declared.ShellLine(c.Tool[:max(1, len(c.Tool)-1)]) + built
	case c.BuildsDistributions():
		return buildLine + option("--sdist") + option("--wheel")
	}
	return ""
}

func (p project) isBuildable() bool { return p.isPackage() || p.hasSection("project") }

var buildHook = kit.LazyRegexp(`(?m)^\[.*\.hooks\.(.*)\]`)

// buildsOffline reports whether the manifest names all that a build of the project needs.
func (b *build) buildsOffline() bool {
	hooks := buildHook().FindAllStringSubmatch(b.settings, -1)
	hasOwnHook := slices.ContainsFunc(hooks, func(hook []string) bool {
		return hook[1] != "vcs" && !strings.HasPrefix(hook[1], "fancy-pypi-readme")
	})
	return b.isBuildable() && b.extensionSources() == nil && !hasOwnHook &&
		!strings.Contains(b.declared(), "setup_requires")
}

// addPackaging makes one stage of the packaging commands that were claimed, and fetches the tools that build.
func (b *build) addPackaging() {
	if b.packagingLines == nil && b.InstalledTests == nil {
		return
	}
	tools := kit.Union([]string{"build", "wheel"}, b.BuildSystem.Requires)
	if b.BuildSystem.Backend == "" {
		tools = kit.Union(tools, []string{"setuptools"})
	}
	var builds, checks []string
	for _, line := range b.packagingLines {
		if program, _, _ := strings.Cut(line, " "); strings.HasPrefix(line, buildLine) {
			builds = append(builds, line)
		} else {
			tools, checks = kit.Union(tools, []string{program}), append(checks, line)
		}
	}
	if builds == nil {
		builds = []string{buildLine}
	}
	var bin string
	b.GetPackager, bin = kit.FetchTool(declared.Packages{Manager: "pip", Names: tools}, b.versionsForTools()...)
	for i, tests := range b.InstalledTests {
		b.InstalledTests[i].Command = kit.WithPath(".", []string{bin}, tests.Command)
	}
	if b.packagingLines != nil {
		command := slices.Concat([]string{"sh", "-ec", packageScript, "package"}, builds, checks)
		command = kit.WithPath(".", []string{bin}, command)
		b.Packages = []kit.Check{{Dir: ".", Command: command, Source: b.packagingSource}}
	}
}
