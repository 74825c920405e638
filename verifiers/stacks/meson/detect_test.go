package meson_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

type stages = map[string]string

func TestPlans(t *testing.T) {
	project := stacktest.Files{
		"meson.build": "# A shop.\nproject('a', 'c')\nsubdir('t')", "t/meson.build": "test('a', a)",
		"meson_options.txt": "option('tests', type: 'feature', value: 'disabled')\noption('docs', type: 'boolean')",
	}
	both := project.With("CMakeLists.txt", "project(a)")
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"no CI": {Files: project, Stages: stages{
			"meson-configure": "setup build/verify -Dtests=enabled",
			"meson-build":     "build/verify all",
			"meson-test":      "--print-errorlogs",
		}},
		"beside CMake": {Files: both, Stages: stages{"cmake-configure": "", "cmake-build": ""}},
		"a report after the tests": {
			Files:      project.WithCI("meson setup b\nninja -C b test\nninja -C b coverage-html"),
			Stages:     stages{"meson-configure": "", "meson-build": "-C b all", "meson-test": ""},
			NotChecked: "it reports on the coverage of the tests before it",
		},
		"chosen by CI": {
			Files: both.WithCI("meson setup out --prefix /usr -Da=b\nninja -C out\nmeson test -C out --suite unit -v"),
			Stages: stages{
				"meson-configure": "setup out -Da=b",
				"meson-build":     "-C out all",
				"meson-test":      "--suite unit",
			},
		},
	})
}

func TestAChangedDefaultChangesTheStages(t *testing.T) {
	env := func(text string) string {
		return stacktest.Files{"meson.build": text}.Stages(t)["meson-configure"].Env["VERIFY_MESON_DEFAULTS"]
	}
	const call = "project('a', version: f('1'))\n"
	if env(call) != env(call+"executable('a')") ||
		env(call) == env("project('a', version: f('1'), default_options: ['werror=true'])") {
		t.Error("the stages must change with the call of project, and with nothing after it")
	}
}

func TestAConfigurationWaitsForNoOther(t *testing.T) {
	files := stacktest.Files{"meson.build": "project('a')\ntest('a', a)"}.
		WithCI("meson setup a -Db_sanitize=address\nninja -C a\nmeson setup b\nmeson test -C b")
	files.WantNeeds(t, stages{
		"meson-build": "meson-configure", "meson-build-2": "meson-configure-2", "meson-test-2": "meson-build-2",
	})
}
