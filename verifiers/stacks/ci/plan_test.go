package ci_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestPlans(t *testing.T) {
	scripts := stacktest.Files{"tools/owners.sh": "grep -q Owner a.txt", "Makefile": "lint:\n\tshellcheck a.sh\n\tmissing-linter\n"}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"a script runs as written": {
			Files: scripts.WithCI("sh tools/owners.sh"), Stages: map[string]string{"ci-check-owners": "sh tools/owners.sh"},
		},
		"a task runs as far as it can": {
			Files: scripts.WithCI("make lint"), Stages: map[string]string{"ci-lint-shellcheck": "shellcheck a.sh"},
			NotChecked: "missing-linter is not installed",
		},
		"what needs the output of a command that is left out": {
			Files:  scripts.WithCI("missing-build -o a.o a.c\nshellcheck a.o | tee found.txt\ngrep -q x found.txt\nshellcheck a.sh"),
			Stages: map[string]string{"ci-lint-shellcheck": "a.sh"},
			NotChecked: "missing-build is not installed; it needs a.o, which is not made here; " +
				"it needs found.txt, which is not made here",
		},
		"what publishes is left alone": {Files: scripts.WithCI("shellcheck a.sh\nnpm publish"), Stages: map[string]string{
			"ci-lint-shellcheck": "shellcheck a.sh",
		}},
		"what needs more than the sandbox gives is named": {
			Files: scripts.WithCI("shellcheck a.sh\nnpm audit\ndocker build ."), Stages: map[string]string{"ci-lint-shellcheck": "a.sh"},
			NotChecked: "it needs the network; it needs Docker",
		},
		"a pinned linter is fetched": {
			Files:  scripts.WithCI("pip install codespell==2.3.0\ncodespell docs"),
			Stages: map[string]string{"ci-fetch-codespell": "codespell==2.3.0", "ci-lint-codespell": "codespell docs"},
		},
	})
}

func TestOnlyFetchesHaveNetwork(t *testing.T) {
	for name, stage := range (stacktest.Files{"check.sh": ""}).WithCI("sh check.sh\nuvx ruff@0.8.4 check").Stages(t) {
		if stage.Network.Open != strings.HasPrefix(name, "ci-fetch") || len(stage.Secrets)+len(stage.PassEnv) > 0 {
			t.Errorf("%s has %+v", name, stage.Command)
		}
	}
}

func TestStagesKeepTheOrderOfTheirJob(t *testing.T) {
	stages := stacktest.Files{
		"package.json":  `{"scripts": {"build": "vite build", "test": "jest"}, "dependencies": {"jest": "29"}}`,
		"check-size.sh": "npm exec jest | grep -q ok",
	}.WithCI("cp .env.example .env\nnpm run build && npm test\nsh check-size.sh", "npm test\nnpm run build").Stages(t)
	for name, need := range map[string]string{
		"node-build": "ci-prepare-cp", "node-test": "node-build", "ci-test-check-size": "node-build",
	} {
		if !slices.Contains(stages[name].Needs, need) {
			t.Errorf("%s needs %q, and not %s", name, stages[name].Needs, need)
		}
	}
}

func TestWhatIsNeverAPass(t *testing.T) {
	lint := stacktest.Files{"package.json": `{"scripts": {"lint": "eslint"}}`}
	for name, tc := range map[string]struct {
		files stacktest.Files
		want  string
	}{
		"tests with no stack":       {lint.With("test/a_test.exs", ""), "TESTS_NOT_RUN test/a_test.exs"},
		"tests that CI leaves too":  {lint.With("a.test.js", "").WithCI("npm run lint"), "TESTS_NOT_RUN a.test.js"},
		"stray tests beside others": {lint.With("x/a_test.exs", "").WithCI("node --test"), ""},
		"a runner that is missing":  {lint.WithCI("missing test"), "TESTS_NOT_RUN "},
		"fixtures":                  {lint.With("testdata/a_test.exs", ""), ""},
		"a broken package.json":     {lint.With("web/package.json", "{\n,"), "CONFIG_ERROR web/package.json"},
		"a broken pyproject.toml":   {lint.With("pyproject.toml", "[a"), "CONFIG_ERROR pyproject.toml"},
		"a broken composer.json":    {lint.With("composer.json", "{"), "CONFIG_ERROR composer.json"},
		"a broken workflow":         {lint.With(".gitlab-ci.yml", "a: ["), "CONFIG_ERROR .gitlab-ci.yml"},
	} {
		project := tc.files.Project()
		project.Installed = func(program string) bool { return program != "missing" }
		var got []string
		for _, p := range stacktest.Load(t, project).Problems {
			got = append(got, string(p.Kind)+" "+p.Path)
		}
		if strings.Join(got, ", ") != tc.want {
			t.Errorf("%s: the problems are %q, want %q", name, got, tc.want)
		}
	}
}
