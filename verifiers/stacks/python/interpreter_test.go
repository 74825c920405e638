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
