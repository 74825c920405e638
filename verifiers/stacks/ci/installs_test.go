package ci_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestLintersThatCIInstallsAreFetched(t *testing.T) {
	plans := map[string]stacktest.Plan{
		"a crate that PyPI has built": {
			Files:  stacktest.Files{}.WithCI("cargo install typos-cli --version 1.30.2 --locked\ntypos"),
			Stages: map[string]string{"ci-fetch-typos": "typos==1.30.2", "ci-lint-typos": "typos"},
		},
		"a range is left to Cargo": {
			Files:  stacktest.Files{}.WithCI("cargo install typos-cli@^1\ntypos"),
			Stages: map[string]string{"ci-fetch-typos-cli": "typos-cli@^1", "ci-lint-typos": "typos"},
		},
		"a crate that one part of a script needs": {
			Files:  stacktest.Files{}.WithCI("cargo install jotdown@0.8.1\njotdown lint a.dj | htmlhint stdin"),
			Lacks:  "jotdown",
			Stages: map[string]string{"ci-fetch-jotdown": "jotdown@0.8.1", "ci-lint-jotdown": "htmlhint stdin"},
		},
		"any other crate": {
			Files:  stacktest.Files{}.WithCI("cargo install taplo-cli --version 0.10.0\ntaplo fmt --check"),
			Stages: map[string]string{"ci-fetch-taplo-cli": "taplo-cli@0.10.0", "ci-format-taplo": "fmt --check"},
		},
	}
	for _, row := range []struct{ uses, inputs, command, stage, fetch, pkg string }{
		{"taiki-e/install-action@v2", `tool: "just,typos@1.30"`, "typos", "lint-typos", "typos", "typos==1.30.*"},
		{"taiki-e/install-action@zizmor", "", "zizmor .", "lint-zizmor", "zizmor", " zizmor"},
		{
			"baptiste0928/cargo-install@v3", "crate: cargo-sort, version: 1.0.9", "cargo sort --check",
			"lint-cargo-sort", "cargo-sort", "cargo-sort@1.0.9",
		},
		{"mfinelli/setup-shfmt@v3", "shfmt-version: 3.8.0", "shfmt -d .", "format-shfmt", "shfmt", "shfmt@v3.8.0"},
		{
			"editorconfig-checker/action-editorconfig-checker@v2", "", "editorconfig-checker",
			"lint-editorconfig-checker", "editorconfig-checker", "/v3/cmd/editorconfig-checker@latest",
		},
	} {
		files := usingAction(row.uses, row.inputs)
		files[".github/workflows/ci.yml"] += "      - run: " + row.command + "\n"
		plans[row.uses] = stacktest.Plan{
			Files: files, Stages: map[string]string{"ci-" + row.stage: row.command, "ci-fetch-" + row.fetch: row.pkg},
		}
	}
	stacktest.WantPlans(t, plans)
}

func TestPipPackagesOfAJobWithNoPythonProjectAreFetched(t *testing.T) {
	script := stacktest.Files{"tools/check.py": "import yaml\n"}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"for a script": {
			Files:  script.WithCI("python -m pip install -U pip pyyaml==6.0.2\npython3 tools/check.py"),
			Stages: map[string]string{"ci-fetch-pyyaml": "venv pyyaml==6.0.2", "ci-check-check": "tools/check.py"},
		},
		"from files, one of which includes itself": {
			Files: script.With("tools/a.txt", "# Tools\r\npyyaml==6.0.2 \\\r\n  --hash=sha256:1\r\n-r b.txt\r\n").
				With("tools/b.txt", "-e .\nidna\n-r b.txt\n").
				WithCI("pip install -r tools/a.txt\npython tools/check.py"),
			Stages: map[string]string{"ci-fetch-idna": "venv idna pyyaml==6.0.2", "ci-check-check": "tools/check.py"},
		},
		"for a program that a plugin brings": {
			Files:      script.WithCI("pip install mkdocs-material\nmkdocs build --strict\nmissing-linter"),
			Lacks:      "mkdocs",
			Stages:     map[string]string{"ci-fetch-mkdocs-material": "mkdocs-material", "ci-build-mkdocs": "--strict"},
			NotChecked: "missing-linter is not installed",
		},
	})
}

func TestAToolThatIsInstalledOnlyIfItIsMissing(t *testing.T) {
	const install = "go install a.example/missing-lint@v1.2.0"
	plans := map[string]stacktest.Plan{}
	for _, line := range []string{
		"which missing-lint || " + install,
		"if ! command -v missing-lint >/dev/null; then " + install + "; fi",
	} {
		plans[line] = stacktest.Plan{
			Files:  stacktest.Files{"Makefile": "lint:\n\t" + line + "\n\tmissing-lint .\n"}.WithCI("make lint"),
			Stages: map[string]string{"ci-fetch-missing-lint": "@v1.2.0", "ci-lint-missing-lint": "missing-lint ."},
		}
	}
	stacktest.WantPlans(t, plans)
}

func TestAScriptFindsAFetchedToolWhereverCIPutsIt(t *testing.T) {
	plans := map[string]stacktest.Plan{}
	for _, program := range []string{"~/go/bin/gofumpt", `"$(go env GOPATH)/bin/gofumpt"`, "./bin/gofumpt"} {
		plans[program] = stacktest.Plan{
			Files:  stacktest.Files{}.WithCI("go install mvdan.cc/gofumpt@latest\ntest -z \"$(" + program + " -l .)\""),
			Stages: map[string]string{"ci-format-gofumpt": `test -z "$(gofumpt -l . | tee -a /dev/stderr)"`},
		}
	}
	stacktest.WantPlans(t, plans)
}
