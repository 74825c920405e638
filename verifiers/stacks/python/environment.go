package python

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/kit"
)

// environment chooses where the tools run, and tells which of them will be there.
func (p pythonProject) environment(tools []string) (facts pythonFacts, available func(tool string) bool) {
	facts.Environment = ownEnvironment
	for _, dir := range []string{"env", "venv", ".venv"} {
		if p.OnDisk(dir+"/pyvenv.cfg") != nil {
			facts.Environment = dir
		}
	}
	sets, missing := p.neededSets(tools)
	lock := p.First("uv.lock", "poetry.lock")
	// A linter that the project does not depend on may be of any version, and so say anything.
	available = func(tool string) bool {
		switch {
		case p.OnDisk(facts.Environment+"/bin/"+tool) != nil && facts.Environment != ownEnvironment:
			return true
		case lock != "":
			return strings.Contains(p.Read(lock), "\nname = \""+tool+"\"\n")
		}
		return !slices.Contains(missing, tool) || p.hookVersion(tool) != ""
	}
	switch {
	case lock == "uv.lock":
		facts.Installer, facts.Install = "uv", selection(sets, "--extra", "--group")
	case lock == "poetry.lock":
		facts.Installer, facts.Install = "poetry", selection(sets, "--extras", "--with")
	case p.needsNothing(sets) && facts.Environment == ownEnvironment:
		return pythonFacts{}, func(string) bool { return true }
	default:
		facts.Installer, facts.Install = "pip", p.pipArguments(sets, missing)
	}
	facts.AddPytest = lock != "" && slices.Contains(tools, "pytest") && !available("pytest")
	facts.Manifests, facts.Generated = p.manifests(), p.generated()
	return facts, available
}

func (p pythonProject) isPackage() bool {
	return p.Has("setup.py") || p.hasSection("build-system")
}

func (p pythonProject) needsNothing(sets []requirementSet) bool {
	return len(sets)+len(p.Project.Dependencies) == 0 && !p.hasSection(`tool\.poetry`) && len(p.generated()) <= 1 &&
		!regexp.MustCompile(`install_requires|(?m)^dynamic.*dependencies`).MatchString(p.declared())
}

// selection returns the options that ask a project manager for extras and groups.
func selection(sets []requirementSet, extra, group string) []string {
	var words []string
	for _, s := range sets {
		if s.extra != "" {
			words = append(words, extra, s.extra)
		} else if s.group != "" {
			words = append(words, group, s.group)
		}
	}
	return words
}

func (p pythonProject) pipArguments(sets []requirementSet, missing []string) []string {
	var args, extras []string
	for _, s := range sets {
		switch {
		case s.file != "":
			args = append(args, "-r", s.file)
		case s.extra != "" && p.isPackage():
			extras = append(extras, s.extra)
		default:
			args = append(args, s.requirements...)
		}
	}
	switch {
	case !p.isPackage():
		args = append(args, p.Project.Dependencies...)
	case extras == nil:
		args = append(args, "-e", ".")
	default:
		args = append(args, "-e", ".["+strings.Join(extras, ",")+"]")
	}
	for _, tool := range missing {
		if version := p.hookVersion(tool); version != "" {
			args = append(args, tool+"=="+version)
		} else if tool == "pytest" {
			args = append(args, tool)
		}
	}
	return append(args, p.poetryRequirements()...)
}

// poetryRequirements names the packages in Poetry's own tables, which pip does not read.
func (p pythonProject) poetryRequirements() []string {
	var names []string
	tables := regexp.MustCompile(`(?m)^\[tool\.poetry\.(?:dev-|group\.(?:dev|tests?)\.)?dependencies\]\n(?:[^\[\n].*\n|\n)*`)
	for _, match := range regexp.MustCompile(`(?m)^(\w[\w.-]*) *= *"`).FindAllStringSubmatch(strings.Join(tables.FindAllString(p.settings, -1), ""), -1) {
		if match[1] != "python" {
			names = append(names, match[1])
		}
	}
	return names
}

// hookVersion returns the version of Ruff to which pre-commit is pinned, or "".
// Its mypy runs apart from the project's dependencies, so it is another check.
func (p pythonProject) hookVersion(tool string) string {
	match := regexp.MustCompile(`/ruff-pre-commit\s+rev: *["']?v(\d[\d.]+)`).FindStringSubmatch(p.Read(".pre-commit-config.yaml"))
	if tool != "ruff" || match == nil {
		return ""
	}
	return match[1]
}

// extensionSources are the files that an install compiles.
func (p pythonProject) extensionSources() []string {
	if !regexp.MustCompile(`(?i)ext[_-]modules|maturin|scikit.build|mesonpy`).MatchString(p.declared()) {
		return nil
	}
	return []string{"**/*.{c,cc,cpp,h,hpp,pyx,pxd,rs}"}
}

func (p pythonProject) manifests() []string {
	names := slices.Concat(p.Matching("pyproject.toml", "setup.{py,cfg}", "{uv,poetry}.{lock,toml}", ".python-version", "constraints.txt"), p.requirements)
	if p.hasSection(`tool\.uv\.workspace`) {
		names = kit.Union(names, p.Matching("**/pyproject.toml"))
	}
	for i, name := range names {
		names[i] = glob.Escape(name)
	}
	return append(names, p.extensionSources()...)
}

// generated returns globs of what an editable install writes beside the sources.
func (p pythonProject) generated() []string {
	globs := []string{"**/*.egg-info/**"}
	if p.extensionSources() != nil {
		globs = append(globs, "**/*.so", "build", "target")
	}
	for _, match := range regexp.MustCompile(`(?:write_to|version[-_]file)["']? *[=:] *["']([\w./-]+)`).FindAllStringSubmatch(p.declared(), -1) {
		if fs.ValidPath(match[1]) {
			globs = append(globs, match[1])
		}
	}
	return globs
}
