package ci_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestWhatOnlyMakeCanWorkOut(t *testing.T) {
	const needsNetwork = "lint: format\n\tpip-audit\n"
	project := func(makefile string) stacktest.Files {
		return stacktest.Files{"Makefile": makefile}.WithCI("make V=1 lint")
	}
	alone := map[string]string{"ci-format-make-format": "make V=1 format"}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"a target with a temporary file": {
			Files: project(needsNetwork + "LOG := $(shell mktemp)\n" +
				"format:\n\tgofmt -l . >$(LOG)\n\ttest ! -s $(LOG)\n"),
			Stages: alone, NotChecked: "it needs the network",
		},
		"a target that fails by what a command prints": {
			Files:  project(needsNetwork + "format:\nifneq ($(shell gofmt -l .),)\n\t$(error run gofmt)\nendif\n"),
			Stages: alone, NotChecked: "it needs the network",
		},
		"a target whose errors are ignored": {
			Files:  project(".IGNORE: style\nlint: style\n\tpip-audit\n\txo\nstyle:\n\tstandard\n"),
			Stages: map[string]string{"ci-lint-xo": "xo"}, NotChecked: "it needs the network",
		},
		"a line under a guess": {
			Files:      project("lint:\n\tpip-audit\nifeq ($(shell uname -m),x86_64)\n\tgo test -race\nendif\n"),
			NotChecked: "it needs the network; make decides whether it runs",
		},
		"a rule under a guess": {
			Files:  project("ifeq ($(shell probe),yes)\nlint:\n\txo\nelse\nlint:\n\t@echo skipped\nendif\n"),
			Stages: map[string]string{"ci-lint-make-lint": "make V=1 lint"},
		},
		"a prerequisite under a guess": {
			Files:  project("lint:\nifeq ($(shell probe),yes)\nlint: lint-js\nendif\n"),
			Stages: map[string]string{"ci-lint-make-lint": "make V=1 lint"},
		},
		"rules that eval makes": {
			Files:  project("$(eval $(RULES))\nlint: more\n\tpip install a\n\txo\n"),
			Stages: map[string]string{"ci-lint-xo": "xo"},
			NotChecked: "verify cannot read all of its steps, and it cannot run whole: " +
				"it installs or downloads as it goes, and checks have no network",
		},
	})
}

func TestARuleForEveryGoal(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"it downloads its task runner": {
			Files: stacktest.Files{"Makefile": "%:\n\tcurl -O https://example.com/run\n\t./missing $@\n"}.
				WithCI("make lint"),
			NotChecked: "./missing is not in the project",
		},
		"it checks": {
			Files:  stacktest.Files{"Makefile": "%:\n\tshellcheck $@.sh\n"}.WithCI("make a"),
			Stages: map[string]string{"ci-lint-make-a": "make a"},
		},
	})
}
