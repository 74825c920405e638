package ci_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestALinterIsKeptFromInstalledPackages(t *testing.T) {
	project := stacktest.Files{"pyproject.toml": "[project]\nname = 'shop'\n", "a.sh": ""}
	for line, wantsCopy := range map[string]bool{
		"python -m pylint --recursive=y .":                  true,
		"vulture ./":                                        true,
		"pylint $(find . -name '*.py')":                     true,
		"find . -name '*.sh' | xargs shellcheck":            true,
		"find . -name '*.sh' -exec shellcheck {} +":         true,
		"make; find . -name '*.sh' | xargs shellcheck":      false,
		"mdformat . lint; ruff check; git diff --exit-code": false,
		"pylint shop":                                   false,
		"ruff check .":                                  false,
		"codespell --write-changes":                     false,
		"find . -name '*.js' | xargs eslint":            false,
		"shellcheck $(git ls-files) $(find . -name a*)": false,
	} {
		stages := project.WithCI("pip install -e . pylint vulture ruff codespell mdformat\n" + line).Stages(t)
		copies := false
		for _, stage := range stages {
			copies = copies || slices.ContainsFunc(stage.Argv, func(word string) bool {
				return strings.HasPrefix(word, "# Runs a command in a copy of the sources")
			})
		}
		if len(stages) == 0 || copies != wantsCopy {
			t.Errorf("%s has %d stages; in a copy of the sources: %t", line, len(stages), copies)
		}
	}
}

func TestTwoJobsCombineTheSameCoverage(t *testing.T) {
	const tests = "pip install pytest coverage\ncoverage run -p -m pytest\n"
	files := stacktest.Files{"pyproject.toml": "", "test_a.py": ""}.
		WithCI(tests+"coverage combine --keep -q\ncoverage report", tests+"coverage combine\ncoverage report -m")
	var lines []string
	for _, stage := range files.Stages(t) {
		if i := slices.Index(stage.Argv, "combine"); i >= 0 {
			lines = append(lines, strings.Join(stage.Argv[i:], " "))
		}
	}
	if !slices.Equal(lines, []string{"combine --keep"}) {
		t.Errorf("the stages run %q", lines)
	}
}

func TestATargetNamedAsPublishing(t *testing.T) {
	project := func(recipe string) stacktest.Files {
		return stacktest.Files{"Makefile": "publish:\n\t" + recipe + "\n"}.WithCI("make publish")
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"that rehearses": {
			Files:      project("npm publish --dry-run"),
			NotChecked: "it rehearses a release, and verify starts no tool that publishes",
		},
		"that compiles": {
			Files: project("cc -O2 a.c"), NotChecked: "by its name it may publish, so verify does not run it",
		},
		"that publishes":        {Files: project("shellcheck a.sh\n\tnpm publish")},
		"of an unknown program": {Files: project("ship-it")},
	})
}

func TestAJobThatMayAlwaysFail(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{"is named, and its hooks are advisory": {
		Files: stacktest.Files{
			".github/workflows/ci.yml": "on: push\njobs:\n  a: {steps: [{run: bats t}]}\n" +
				"  b: {continue-on-error: true, steps: [{run: pre-commit run -a}]}",
			".pre-commit-config.yaml": "repos: [{repo: local, hooks: " +
				"[{id: a, entry: shellcheck a, language: system, pass_filenames: false}]}]",
		},
		Stages:     map[string]string{"ci-test-bats": "bats t", "ci-lint-a?": "shellcheck a"},
		NotChecked: "its workflow passes without it, though it shows as failed",
	}})
}
