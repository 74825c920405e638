package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/kit"
)

// ownEnvironment is the virtual environment made for a project that has none. No tool looks in it unasked.
const ownEnvironment = ".venv-verify"

type pythonFacts struct {
	// Environment is the folder of the virtual environment, or "" for the Python on PATH.
	Environment string
	// Installer is "uv", "poetry" or "pip", and Install holds its arguments.
	Installer string
	Install   []string
	// AddPytest means that the tests need pytest, and the lock file lacks it.
	AddPytest bool
	// Manifests are globs of what they read, and Generated of what they write.
	Manifests, Generated []string
	// ImportPath puts this tree's code before any installed copy of it.
	ImportPath            string
	Lints, Formats, Types []kit.Check
	// Test is the command of the tests, and Runner their parser.
	Test   []string
	Runner string
}

// A pythonCheck is a linter or the like.
type pythonCheck struct {
	Role    string
	Command []string
}

func detect(f kit.Folder) *kit.Build {
	p := readPythonProject(f)
	runner, lints := p.runner(), p.lints()
	tools := []string{}
	if runner != nil && runner[0] == "pytest" {
		tools = append(tools, "pytest")
	}
	for _, lint := range lints {
		tools = kit.Union(tools, lint.Command[:1])
	}
	facts, available := p.environment(tools)
	if facts.ImportPath = "."; len(f.Matching("src/*.py", "src/*/*.py")) > 0 && !f.Has("src/__init__.py") {
		facts.ImportPath = "src"
	}
	for _, lint := range lints {
		if available(lint.Command[0]) {
			checks := map[string]*[]kit.Check{"lint": &facts.Lints, "format": &facts.Formats, "types": &facts.Types}[lint.Role]
			kit.AddCheck(checks, kit.Check{Command: facts.module(lint.Command)})
		}
	}
	if runner != nil {
		facts.Test, facts.Runner = facts.module(runner), "unittest"
		if runner[0] == "pytest" {
			facts.Runner = "pytest"
		}
	}
	if facts.Test == nil && len(facts.Lints)+len(facts.Formats)+len(facts.Types) == 0 {
		return nil
	}
	return &kit.Build{
		Variables: func() any { return facts },
		Includes:  func(dir string) bool { return !slices.Contains(p.others, dir) },
	}
}

// module returns the command that runs a module, or a script, in the project's environment.
func (facts pythonFacts) module(command []string) []string {
	python := "python3"
	if facts.Environment != "" {
		python = facts.Environment + "/bin/python"
	}
	switch {
	case strings.HasSuffix(command[0], ".py"):
		return append([]string{python}, command...)
	case facts.Environment == "" && command[0] != "unittest":
		return command // If it is missing, that is the machine's fault and not the code's.
	}
	return append([]string{python, "-m"}, command...)
}

// runner returns the module or script that runs the tests, with its arguments, or nil if there are none.
func (p pythonProject) runner() []string {
	pytest := []string{"pytest", "--continue-on-collection-errors", "--junitxml=__pycache__/verify-tests.xml"}
	var tests []string
	for _, name := range p.Matching("**/test*.py", "**/*_test.py") {
		other := slices.IndexFunc(p.others, func(dir string) bool { return glob.Within(dir, name) })
		switch dir, base := path.Split(name); {
		case kit.IsForeign(dir) || !regexp.MustCompile(`^test(s?\.py|_)|_test\.py$`).MatchString(base):
		case other >= 0:
			pytest = kit.Union(pytest, []string{"--ignore=" + p.others[other]})
		default:
			tests = append(tests, name)
		}
	}
	configured := p.Has("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py") || p.hasSection(`tool[.:]pytest|pytest`)
	switch {
	case tests == nil && !configured:
		return nil
	case configured || kit.Mentions(p.declared(), "pytest"):
		return pytest
	case p.Has("manage.py"):
		return []string{"manage.py", "test", "--verbosity=2"}
	}
	// unittest passes over in silence whatever is not its own, or lies outside the one folder that it searches.
	start := path.Dir(tests[0])
	for _, name := range tests {
		text := p.Read(name)
		if path.Dir(name) != start || !strings.HasPrefix(path.Base(name), "test") || !kit.Mentions(text, "unittest") ||
			regexp.MustCompile(`(?m)^(async )?def test|^class Test\w*:|\bpytest\b`).MatchString(text) {
			return pytest
		}
	}
	if start == "." || !strings.Contains(start, "/") && p.Has(start+"/__init__.py") {
		return []string{"unittest", "discover", "--verbose"}
	}
	return []string{"unittest", "discover", "--verbose", "--start-directory=" + start}
}

// lints returns the checks that the project has configured. Each command starts with a module's name.
func (p pythonProject) lints() []pythonCheck {
	var lints []pythonCheck
	if p.Has("ruff.toml", ".ruff.toml") || p.hasSection(`tool\.ruff`) {
		lints = append(lints, pythonCheck{"lint", []string{"ruff", "check", "--no-fix", "--no-cache"}})
		if p.hasSection(`tool\.ruff\.format`) || strings.Contains(p.ReadAll("ruff.toml", ".ruff.toml"), "[format]") || kit.Mentions(p.Read(".pre-commit-config.yaml"), "ruff-format") {
			lints = append(lints, pythonCheck{"format", []string{"ruff", "format", "--diff", "--no-cache"}})
		}
	}
	if p.Has("mypy.ini", ".mypy.ini") || p.hasSection(`(tool\.)?mypy`) {
		command := []string{"mypy", "."}
		settings := p.ReadAll("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
		if regexp.MustCompile(`(?m)^\[(tool\.)?mypy\]\n([^\[\n].*\n|\n)*(files|packages|modules) *=`).MatchString(settings) {
			command = command[:1]
		} else if len(p.Matching("src/*.py", "src/*/*.py")) > 0 {
			command[1] = "src"
		}
		lints = append(lints, pythonCheck{"types", command})
	}
	return lints
}
