package ci_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestAStepThatOnlySeemsToBeNoCheck(t *testing.T) {
	const (
		start    = "on: pull_request\njobs:\n  ci:\n    steps:\n      - run: bats t\n      - "
		shows    = "it shows a file, and fails only if that is missing"
		onGitHub = "it is an action that only GitHub can run"
	)
	plans := map[string]stacktest.Plan{}
	for step, reason := range map[string]string{
		"{name: Pre-release sanity, run: sh ci/sanity.sh}":                    "its step may publish, by its name",
		"{name: Upload coverage, run: curl -T a.xml example.com}":             "",
		"{uses: actions/github-script@v7, with: {script: throw new Error()}}": onGitHub,
		"{uses: actions/github-script@v7, with: {script: console.log(1)}}":    "",
		"{name: Check completions, run: ls -A target/completions}":            shows,
		"{name: Check the folder, run: ls -l}":                                "",
		"{uses: example/setup-and-test@v1}":                                   onGitHub,
		"{uses: example/setup-test-tools@v1}":                                 "",
	} {
		plans[step] = stacktest.Plan{
			Files:  stacktest.Files{".github/workflows/ci.yml": start + step + "\n", "ci/sanity.sh": "./app\n"},
			Stages: map[string]string{"ci-test-bats": ""}, NotChecked: reason,
		}
	}
	plans["git compares two files"] = stacktest.Plan{
		Files:  stacktest.Files{"a": "", "b": ""}.WithCI("git diff --exit-code --no-index a b"),
		Stages: map[string]string{"ci-check-git": "--no-index a b"},
	}
	plans["a tool that xargs would download"] = stacktest.Plan{
		Files:      stacktest.Files{}.WithCI("git ls-files | xargs npx prettier --check", "bats t"),
		Stages:     map[string]string{"ci-test-bats": ""},
		NotChecked: "it downloads a tool as it goes, and checks have no network",
	}
	plans["Testem"] = stacktest.Plan{
		Files:  stacktest.Files{}.WithCI("testem ci", "bats t"),
		Stages: map[string]string{"ci-test-bats": ""}, NotChecked: "it needs a browser",
	}
	plans["a threshold"] = stacktest.Plan{
		Files: stacktest.Files{
			".github/workflows/ci.yml": start + "{name: Upload coverage, run: coverage report --fail-under=90}\n",
		},
		Stages: map[string]string{"ci-test-bats": "", "ci-check-coverage": "--fail-under=90"},
	}
	stacktest.WantPlans(t, plans)
}

func TestATaskThatEndsWithAReportNeedsItsProgram(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{"": {
		Files:  stacktest.Files{"check.sh": "bats u | sort\ngcovr -r .\n"}.WithCI("sh check.sh", "bats t"),
		Stages: map[string]string{"ci-test-bats": ""}, Lacks: "gcovr", NotChecked: "gcovr is not installed",
	}})
}

func TestAGoalOfAGeneratedMakefileThatNeedsAMissingProgram(t *testing.T) {
	const start = "sudo apt-get install missing-checker\n./configure\n"
	plans := map[string]stacktest.Plan{}
	for command, program := range map[string]string{
		"make CC=missing-cc all": "missing-cc", "make missing-checker": "missing-checker",
	} {
		plans[command] = stacktest.Plan{
			Files:  stacktest.Files{"configure": "", "Makefile.in": ""}.WithCI(start + command),
			Stages: map[string]string{"ci-build-configure": ""}, NotChecked: program + " is not installed",
		}
	}
	stacktest.WantPlans(t, plans)
}

func TestAJobThatRepeatsCommandsInAnotherSettingIsNamed(t *testing.T) {
	const workflow = `on: pull_request
jobs:
  here: {steps: [{run: bats t}]}
  windows: {runs-on: windows-latest, steps: [{name: Test, shell: pwsh, run: "a\nb"}]}
  alpine: {steps: [{name: Test, shell: "alpine.sh {0}", run: "a\nb"}]}
  clang: {steps: [{uses: egor-tensin/setup-clang@v1}, {run: ./configure}]}
`
	stacktest.WantPlans(t, map[string]stacktest.Plan{"": {
		Files: stacktest.Files{".github/workflows/ci.yml": workflow, "configure": ""}, Lacks: "clang",
		Stages:     map[string]string{"ci-test-bats": ""},
		NotChecked: "CI runs it on Windows; it is a script for alpine.sh; clang is not installed",
	}})
}

func TestChecksThatOnlyASettingChooses(t *testing.T) {
	const hook = "{id: grep, name: a, entry: grep a b, language: system, pass_filenames: false, stages: [pre-push]}"
	want := map[string]string{"ci-check-grep": "grep a b"}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"the older name of a hook's stage": {
			Files: stacktest.Files{".pre-commit-config.yaml": "repos: [{repo: local, hooks: [" + hook + "]}]"}.
				WithCI("pre-commit run -a --hook-stage push"),
			Stages: want,
		},
		"tox-gh": {
			Files: stacktest.Files{"tox.ini": "[gh]\npython = 3.12 = a\n[testenv:a]\ncommands = grep a b"}.
				WithCI("tox"),
			Stages: want,
		},
		"tox-gh in TOML": {
			Files: stacktest.Files{"tox.toml": "gh.python.'3.12' = ['a']\nenv.a.commands = [['grep', 'a', 'b']]"}.
				WithCI("tox"),
			Stages: want,
		},
	})
}
