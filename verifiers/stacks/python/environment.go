package python

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// An environment says where the project's tools run, and how they get there.
type environment struct {
	// Environment is the folder of the virtual environment, or "" for the Python on PATH.
	// Borrowed says that it starts as a copy of the person's.
	Environment      string
	Borrowed, UsesUv bool
	// GetManager installs the package manager, if this machine lacks it. Install are lines for install.sh.
	GetManager, Install []string
	// Script is the text of install.sh.
	Script string
	// Manifests are globs of what those read, and Generated of what they write.
	Manifests, Generated []string

	// programs are the folders of the environment's programs, and added the tools that only verify asks for.
	programs, added []string
}

var wholeInstallScript = sync.OnceValue(func() string { return kit.WithPythonFinder(installScript) })

// borrowed returns the folder of the person's virtual environment, or "".
func (p project) borrowed() string {
	for _, dir := range []string{".venv", "venv", "env"} {
		if p.OnDisk(dir+"/pyvenv.cfg") != nil {
			return dir
		}
	}
	return ""
}

// newEnvironment plans an environment that has the project's dependencies and these tools.
func (b *build) newEnvironment(tools []string) environment {
	sets, missing := b.neededSets(tools)
	missing = slices.DeleteFunc(missing, func(tool string) bool {
		return !kit.IsAmong(knownTools, tool) || b.requires(tool) || b.hasScript(tool)
	})
	e := environment{Environment: b.borrowed(), Borrowed: b.borrowed() != "", added: missing}
	manager := b.manager()
	isMissing := func(tool string) bool { return !b.Installed(tool) }
	if !e.Borrowed && manager == "" && b.needsNothing(sets) && !slices.ContainsFunc(missing, isMissing) {
		return environment{}
	}
	if !e.Borrowed {
		e.Environment = ".venv" // Linters and task files know this name.
	}
	e.programs = []string{e.Environment + "/bin"}
	if b.OnDisk(e.Environment+"/Scripts") != nil {
		e.programs = []string{e.Environment + "/Scripts"}
	}
	if e.UsesUv = manager == "uv"; manager != "" && !b.Installed(manager) {
		var pythons []string
		if all := b.versions(); manager == "poetry" && len(all) > 0 {
			pythons = anyOf(all[0]) // It runs some of its own libraries on the project's Python.
		}
		var bin string
		wanted := declared.Packages{Manager: "pip", Names: []string{b.requirementFor(manager)}}
		e.GetManager, bin = kit.FetchTool(wanted, pythons...)
		e.Install = []string{`PATH=$PATH:$HOME` + bin[1:]}
		e.programs = append(e.programs, bin)
	}
	e.Install = kit.Union(e.Install, b.chooseInterpreter())
	e.Install = kit.Union(append(e.Install, "create "+manager), b.installLines(manager, sets, missing))
	e.Script = wholeInstallScript()
	e.Manifests, e.Generated = b.manifests(), b.generated()
	if e.UsesUv {
		e.Generated = append(e.Generated, "uv.lock")
	}
	return e
}

// manager returns the program that installs the project's dependencies, or "" for pip.
func (b *build) manager() string {
	uses := func(words ...string) bool {
		return slices.ContainsFunc(slices.Concat(b.installs, b.commands), func(c *declared.Check) bool {
			return len(c.Argv) >= len(words) && slices.Equal(c.Argv[:len(words)], words)
		})
	}
	// With no install in sight, a script of the project's does that.
	isForUv := uses("uv", "sync") || uses("uv", "run") || b.hasSection("tool.uv") && !uses("pip") && !uses("uv", "pip")
	switch {
	case b.Has("uv.lock"), b.Has("pyproject.toml") && b.hasSection("project") && isForUv:
		return "uv"
	case b.Has("poetry.lock"), uses("poetry", "install"):
		return "poetry"
	case b.Has("pdm.lock"), uses("pdm", "install"), uses("pdm", "sync"):
		return "pdm"
	case b.Has("Pipfile") && (!b.Has("requirements.txt") || uses("pipenv")):
		return "pipenv"
	}
	return ""
}

// requirementFor returns a manager with the versions that the project asks for.
func (b *build) requirementFor(manager string) string {
	if version := b.Tool.Uv.RequiredVersion; manager == "uv" && version != "" {
		if !strings.ContainsAny(version[:1], "=<>~") {
			version = "==" + version
		}
		return manager + version
	}
	if manager == "pdm" {
		return "pdm[locked]" // It has often broken on a new release of a library.
	}
	// Poetry 2 refuses much that the first allowed.
	isFirst := func(arg string) bool { return strings.HasPrefix(strings.Replace(arg, "~", "=", 1), "poetry==1.") }
	pins := slices.ContainsFunc(b.Outermost(), func(c *declared.Check) bool {
		return slices.ContainsFunc(c.Tool, isFirst)
	})
	lock := b.Read("poetry.lock")
	isOld := lock != "" && !b.HasCI() && !strings.Contains(lock[:min(len(lock), 100)], "Poetry 2")
	if manager == "poetry" && (pins || isOld) {
		return "poetry<2"
	}
	return manager
}

func (p project) isPackage() bool {
	return p.Has("setup.py") || p.hasSection("build-system")
}

func (b *build) needsNothing(sets []requirementSet) bool {
	if sets == nil {
		sets, _ = b.neededSets(nil)
	}
	if len(sets)+len(b.Project.Dependencies)+len(b.installs) > 0 || b.manager() != "" {
		return false
	}
	hasDependencies := b.hasSection("tool.poetry") || strings.Contains(b.declared(), "install_requires") ||
		slices.Contains(b.Project.Dynamic, "dependencies")
	return !hasDependencies && len(b.generated()) <= 1
}

// extensionSources are the files that an install compiles.
func (p project) extensionSources() []string {
	text := strings.ToLower(p.declared())
	signs := []string{"ext_modules", "ext-modules", "maturin", "scikit-build", "scikit_build", "mesonpy"}
	if !slices.ContainsFunc(signs, func(word string) bool { return strings.Contains(text, word) }) {
		return nil
	}
	return []string{"**/*.{c,cc,cpp,h,hpp,pyx,pxd,rs}"}
}

func (p project) manifests() []string {
	const usual = `pyproject.toml setup.py setup.cfg uv.lock uv.toml poetry.lock poetry.toml pdm.lock pdm.toml
		Pipfile Pipfile.lock .python-version constraints.txt`
	names := slices.DeleteFunc(strings.Fields(usual), func(name string) bool { return !p.Has(name) })
	if p.hasSection("tool.uv.workspace") {
		names = kit.Union(names, p.Matching("**/pyproject.toml"))
	}
	names = append(names, p.requirements...)
	for i, name := range names {
		names[i] = glob.Escape(name)
	}
	return append(names, p.extensionSources()...)
}

// generated returns globs of what an editable install writes beside the sources.
func (p project) generated() []string {
	globs := []string{"**/*.egg-info/**"}
	if p.extensionSources() != nil {
		globs = append(globs, "**/*.so", "build", "target")
	}
	text := p.declared()
	if !strings.Contains(text, "write_to") && !strings.Contains(text, "version_file") &&
		!strings.Contains(text, "version-file") {
		return globs
	}
	versionFile := regexp.MustCompile(`(?:write_to|version[-_]file)["']? *[=:] *["']([\w./-]+)`)
	for _, match := range versionFile.FindAllStringSubmatch(text, -1) {
		if fs.ValidPath(match[1]) {
			globs = append(globs, match[1])
		}
	}
	return globs
}
