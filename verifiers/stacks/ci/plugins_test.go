package ci_test

import (
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestAFetchedLinterHasThePluginsAndVersionsOfItsJob(t *testing.T) {
	files := stacktest.Files{
		"lint.txt": "flake8-pie\n", "pins.txt": "numpy==2.0\nflake8==7.0.0\n",
		"tox.toml": `[env_run_base]
deps = ["dlint"]
[env.lint]
skip_install = true
deps = ["flake8", { replace = "ref", of = ["env_run_base", "deps"], extend = true }]
commands = [{ replace = "ref", env = "other", key = "commands", extend = true }]
[env.other]
commands = [["flake8"]]
`,
	}
	plans := map[string]stacktest.Plan{}
	for job, packages := range map[string]string{
		"pip install flake8 numpy pep8-naming\nflake8":               "flake8 pep8-naming",
		"pip install flake8\npip install -r lint.txt\nflake8":        "flake8 flake8-pie",
		"pip install flake8\npip install 'flake8<7'\nflake8":         "venv flake8<7",
		"pipx install flake8\npipx inject flake8 flake8-pie\nflake8": "flake8 flake8-pie",
		"uv tool install flake8 --with dlint\nflake8":                "flake8 dlint",
		"uvx --with-requirements lint.txt flake8":                    "flake8 flake8-pie",
		"pip install -c pins.txt flake8\nflake8":                     "venv flake8==7.0.0",
		"PIP_CONSTRAINT=pins.txt pip install flake8\nflake8":         "venv flake8==7.0.0",
		"tox -e lint": "flake8 dlint",
	} {
		plans[job] = stacktest.Plan{
			Files:  files.WithCI(job),
			Stages: map[string]string{"ci-fetch-flake8": packages, "ci-lint-flake8": "flake8"},
		}
	}
	plans["npm"] = stacktest.Plan{
		Files:  stacktest.Files{}.WithCI("npm i -g remark-cli serve remark-preset-lint\nremark -f ."),
		Stages: map[string]string{"ci-fetch-remark-cli": "remark-cli remark-preset-lint", "ci-lint-remark": ""},
	}
	stacktest.WantPlans(t, plans)
}

func TestAScriptExportsWhatItsShellDoes(t *testing.T) {
	files := stacktest.Files{"ci.env": "STRICT=1\n"}.WithCI("set -a; . ./ci.env; set +a; bats t")
	if got := files.Command(t, "ci-test-bats"); !strings.Contains(got, "-o allexport") {
		t.Errorf("the command is %s", got)
	}
}
