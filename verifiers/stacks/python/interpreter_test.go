package python_test

import (
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestAToolRunsOnThePythonThatCIWouldGiveIt(t *testing.T) {
	job := func(name, versions, command string) string {
		return "  " + name + ":\n    strategy: {matrix: {python: [" + versions + "]}}\n    steps:\n" +
			"      - {uses: actions/setup-python@v5, with: {python-version: '${{ matrix.python }}'}}\n" +
			"      - run: " + command + "\n"
	}
	files := stacktest.Files{
		"pyproject.toml": "[project]", "a.py": "",
		".pre-commit-config.yaml": "repos: [{repo: 'git@example.com:PSF/black', rev: 25.1.0, hooks: [{id: black}]}]",
		".github/workflows/ci.yml": "on: pull_request\njobs:\n" + job("test", "'3.9', '3.12', '3.13'", "pytest") +
			job("lint", "'3.10', '3.11'", "pipx run flake8"),
	}
	wanted := map[string]string{"ci-fetch-black": "3.13 3.12 black", "ci-fetch-flake8": "3.11,3.10 flake8"}
	for stage, want := range wanted {
		if got := files.Command(t, stage); !strings.Contains(got, " venv "+want) {
			t.Errorf("%s runs %q, want the versions %q", stage, got[max(0, len(got)-80):], want)
		}
	}
}

func TestAPythonThatOnlyCIHasIsNamed(t *testing.T) {
	files := stacktest.Files{
		"pyproject.toml": "[project]", "test_a.py": "",
		".github/workflows/ci.yml": "on: pull_request\njobs:\n  test:\n    steps:\n" +
			"      - {uses: actions/setup-python@v5, with: {python-version: '3.14'}}\n" +
			"      - run: python -m unittest\n",
	}
	stages := map[string]string{"python-test": ""}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"it is here": {Files: files, Stages: stages},
		"it is not": {
			Files: files, Stages: stages, Lacks: "python3.14",
			NotChecked: "CI runs it with Python 3.14, which is not on PATH; another version may differ",
		},
	})
}
