package kit

import (
	_ "embed" // for the script
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
)

//go:embed sources-only.sh
var sourcesOnlyScript string

const (
	// walkers read every folder, whatever git ignores. They need neither git nor what a build leaves.
	walkers = `autoflake autopep8 bandit codespell compileall cpplint darglint doc8 docformatter flake8 interrogate
		isort mdformat pycodestyle pydoclint pydocstyle pyflakes pylint pymarkdown radon rstcheck sphinx-lint vermin
		vulture xenon yamllint yapf`
	// fileCheckers are like those if find gives them their files.
	fileCheckers = walkers + " black clang-format gofmt hadolint jq py_compile pyupgrade shellcheck shfmt xmllint"
)

// SourcesOnly returns the command of a check, made to run in a copy of the sources if it would read installed
// dependencies. In CI those are outside the project, or in another job.
func SourcesOnly(c *declared.Check, command []string) []string {
	if c.Files != nil || mayEdit(c) || !walksFolder(c) && !checksAllFound(c) {
		return command
	}
	name, generated := ProgramName(command), ""
	if c.Tool != nil {
		name = c.Tool[0]
	}
	if c.Runs("pylint") { // It follows imports, also of a module that an install writes.
		generated = `\.(pyi?|so)$`
	}
	return append([]string{"sh", "-ec", sourcesOnlyScript, name, generated}, command...)
}

// mayEdit reports whether a command may change a source, which no one would see in a copy.
func mayEdit(c *declared.Check) bool {
	const rewriters = `autoflake autopep8 black clang-format docformatter gofmt isort mdformat pymarkdown pyupgrade
		shfmt yapf`
	return c.Edits || slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
		tool := leaf.ForEachFile().Tool
		has := func(options string) bool {
			return slices.ContainsFunc(tool, func(arg string) bool { return IsAmong(options, arg) })
		}
		isCompared := (c.ComparedFiles != nil || c.InHook) && !has("--check --check-only --diff")
		return tool != nil &&
			(IsAmong(rewriters, tool[0]) && isCompared || tool[0] == "codespell" && has("-w --write-changes"))
	})
}

// walksFolder reports whether a tool may search the whole folder in which it runs.
func walksFolder(c *declared.Check) bool {
	if c.Tool == nil || !IsAmong(walkers, c.Tool[0]) {
		return false
	}
	isOperand := func(arg string) bool { return !strings.HasPrefix(arg, "-") }
	isFolder := func(arg string) bool { return c.Resolve(arg) == c.Dir }
	// A tool of its own has no use for the packages, whatever it is given.
	return !slices.ContainsFunc(c.Tool[1:], isOperand) || slices.ContainsFunc(c.Tool[1:], isFolder) ||
		c.Fetch.Manager == "pip"
}

// checksAllFound reports whether all that a command does is to check the files that find gives it from its folder.
func checksAllFound(c *declared.Check) bool {
	text := c.String()
	searches := strings.Contains(text, "find . ") || strings.Contains(text, "find ./ ") ||
		strings.Contains(text, "find -")
	return searches && c.Calls == nil && !strings.Contains(text, "git ") &&
		!slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
			tool := leaf.ForEachFile().Tool
			return tool == nil || !IsAmong(fileCheckers, tool[0])
		})
}
