package ci_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

// usingAction returns a project whose CI has one step. Its inputs are the inside of a YAML flow mapping.
func usingAction(uses, inputs string) stacktest.Files {
	return stacktest.Files{
		"src/a.c": "", "old/a.c": "", "lint.txt": "ruff-lsp==0.1\nruff==0.9.1  # pinned\n",
		".github/workflows/ci.yml": "on: pull_request\njobs:\n  lint:\n    runs-on: ubuntu-latest\n    steps:\n" +
			"      - uses: " + uses + "\n        with: {" + inputs + "}\n",
	}
}

func TestLinterActionsBecomeTheirCommands(t *testing.T) {
	plans := map[string]stacktest.Plan{}
	for _, row := range []struct{ uses, inputs, stage, command, fetch, pkg string }{
		{
			"DavidAnson/markdownlint-cli2-action@v19.0.0", `globs: "a.md,#b", separator: ",", configPointer: /x`,
			"lint-markdownlint-cli2", "markdownlint-cli2 a.md #b !**/node_modules/** --configPointer /x",
			"markdownlint-cli2", "markdownlint-cli2@0.17.0",
		},
		{
			"nosborn/github-action-markdown-cli@0123abc # v3.3.0", "files: ., dot: false, ignore_files: old",
			"lint-markdownlint", "markdownlint --dot --ignore **/node_modules/** --ignore old .",
			"markdownlint-cli", "markdownlint-cli@0.33.0",
		},
		{
			"articulate/actions-markdownlint@v1", "config: c.json, version: 0.40.0",
			"lint-markdownlint", "--config c.json --ignore **/node_modules/** **/*.{md,markdown}",
			"markdownlint-cli", "markdownlint-cli@0.40.0",
		},
		{
			"streetsidesoftware/cspell-action@v7", "incremental_files_only: false, config: c.json",
			"lint-cspell", "--config c.json **", "cspell", "cspell@9.2.2",
		},
		{"fsfe/reuse-action@v5", "", "lint-reuse", "reuse lint", "reuse", "reuse==5.*"},
		{
			"ibiqlik/action-yamllint@v3", "strict: true, config_file: c.yml, format: github",
			"lint-yamllint", "yamllint -c c.yml --strict .", "yamllint", "yamllint",
		},
		{
			"karancode/yamllint-github-action@master", "yamllint_strict: 1, yamllint_file_or_dir: a b",
			"lint-yamllint", "yamllint --strict a b", "yamllint", "yamllint",
		},
		{
			"py-actions/flake8@v2", "ignore: E1, exclude: none, plugins: flake8-bugbear, flake8-version: 7.0.0",
			"lint-flake8", "flake8 --ignore E1 .", "flake8", "flake8==7.0.0 flake8-bugbear",
		},
		{"actionsx/prettier@v2", "args: --check .", "format-prettier", "prettier --check .", "prettier", "@2.7.1"},
		{
			"creyD/prettier_action@v4.3", "dry: True, prettier_options: --write ., prettier_version: 3.3.3",
			"format-prettier", "prettier --check .", "prettier", "prettier@3.3.3",
		},
		{
			"securego/gosec@master", "args: -fmt sarif -out=r.sarif -tests ./...",
			"lint-gosec", "gosec -tests ./...", "gosec", "gosec@latest",
		},
		{
			"morphy2k/revive-action@v2", "fail-on-any: true, exclude: a;b",
			"lint-revive", "revive -set_exit_status -exclude a -exclude b ./...", "revive", "revive@v1.11.0",
		},
		{
			"docker://rhysd/actionlint:1.7.7", `args: '-ignore "a b"'`,
			"lint-actionlint", "actionlint -ignore a b", "actionlint", "actionlint@v1.7.7",
		},
		{"rhysd/actionlint@v1.7.4", "", "lint-actionlint", "actionlint", "actionlint", "actionlint@v1.7.4"},
		{
			"raven-actions/actionlint@v2", "version: 1.7.5, shellcheck: false, github-token: '${{ secrets.T }}'",
			"lint-actionlint", "actionlint -shellcheck=", "actionlint", "actionlint@v1.7.5",
		},
		{
			"dominikh/staticcheck-action@v1", "checks: all, build-tags: e2e, cache-key: x, version: '2025.1'",
			"lint-staticcheck", "staticcheck -tags e2e -checks all ./...", "staticcheck", "staticcheck@2025.1",
		},
		{"psf/black@24.1.0", "jupyter: true", "format-black", "--check --diff .", "black", "black[jupyter]==24.1.0"},
		{"astral-sh/ruff-action@v3", "version-file: lint.txt", "lint-ruff", "ruff check", "ruff", "ruff==0.9.1"},
		{"isort/isort-action@v1", "isortVersion: 5.13.2, sortPaths: src", "format-isort", "src", "isort", "==5.13.2"},
		{
			"codespell-project/actions-codespell@v2", "check_filenames: true, builtin: 'clear,rare'",
			"lint-codespell", "codespell --builtin clear,rare --check-filenames", "codespell", "codespell",
		},
	} {
		plans[row.uses] = stacktest.Plan{
			Files:  usingAction(row.uses, row.inputs),
			Stages: map[string]string{"ci-" + row.stage: row.command, "ci-fetch-" + row.fetch: row.pkg},
		}
	}
	stacktest.WantPlans(t, plans)
}

func TestLinterActionsUseProgramsOfTheMachine(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"clang-format": {
			Files:  usingAction("DoozyX/clang-format-lint-action@v0.20", "style: google"),
			Stages: map[string]string{"ci-format-clang-format-18": "clang-format-18 --dry-run --Werror --style=google"},
		},
		"another version of clang-format": {
			Files: usingAction("jidicula/clang-format-action@v4.15.0", ""),
			Lacks: "clang-format-13", NotChecked: "clang-format-13 is not installed",
		},
		"hadolint": {
			Files: usingAction("hadolint/hadolint-action@v3.1.0", "ignore: 'DL1,DL2', failure-threshold: style"),
			Stages: map[string]string{
				"ci-lint-hadolint": "--failure-threshold style --ignore DL1 --ignore DL2 Dockerfile",
			},
		},
		"actionlint without ShellCheck": {
			Files:  usingAction("docker://rhysd/actionlint:latest", ""),
			Stages: map[string]string{"ci-lint-actionlint": "actionlint"},
			Lacks:  "shellcheck", NotChecked: "it runs without shellcheck, which is not installed",
		},
	})
}

func TestLinterActionsThatCannotBeReproducedAreListed(t *testing.T) {
	plans := map[string]stacktest.Plan{}
	for name, step := range map[string][2]string{
		"an unknown release":           {"DavidAnson/markdownlint-cli2-action@v99", ""},
		"a commit with no release":     {"DavidAnson/markdownlint-cli2-action@0123abc", ""},
		"a step that fixes":            {"DavidAnson/markdownlint-cli2-action@v20", "fix: true"},
		"only the changed files":       {"streetsidesoftware/cspell-action@v7", ""},
		"the action's own rules":       {"articulate/actions-markdownlint@v1", ""},
		"a step that commits":          {"creyD/prettier_action@v4.3", ""},
		"a version that npx may skip":  {"creyD/prettier_action@v4.6", "dry: true, prettier_version: 2.8.8"},
		"a scan that never fails":      {"securego/gosec@master", "args: -no-fail ./..."},
		"a step that formats in place": {"DoozyX/clang-format-lint-action@v0.20", "inplace: True"},
		"a search for modules":         {"katexochen/go-tidy-check@v2", "submodules: true"},
	} {
		files := usingAction(step[0], step[1])
		files[".github/workflows/ci.yml"] += "      - run: xo\n"
		plans[name] = stacktest.Plan{
			Files: files, Stages: map[string]string{"ci-lint-xo": "xo"},
			NotChecked: "it is an action that only GitHub can run",
		}
	}
	stacktest.WantPlans(t, plans)
}

func TestALinterActionWithAnInputThatIsNotFollowedIsListed(t *testing.T) {
	plans := map[string]stacktest.Plan{}
	for input, value := range map[string]string{"novel": "true", "checks": `"${{ vars.CHECKS }}"`} {
		files := usingAction("dominikh/staticcheck-action@v1", input+": "+value)
		files[".github/workflows/ci.yml"] += "      - run: xo\n"
		plans[input] = stacktest.Plan{
			Files: files, Stages: map[string]string{"ci-lint-xo": "xo"},
			NotChecked: `verify cannot follow its input "` + input + `"`,
		}
	}
	stacktest.WantPlans(t, plans)
}

func TestBiomeHasTheVersionThatItsActionIsGiven(t *testing.T) {
	for with, fetches := range map[string]bool{"{version: latest}": true, "{}": false} {
		stages := stacktest.Files{
			"package.json": `{"devDependencies": {"@biomejs/biome": "1.9.3"}}`,
			".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n    steps:\n" +
				"    - {uses: biomejs/setup-biome@v2, with: " + with + "}\n    - run: biome ci .\n",
		}.Stages(t)
		if _, found := stages["ci-fetch-biome"]; found != fetches {
			t.Errorf("with %s, it is fetched: %t", with, found)
		}
	}
}

func TestTheSizeLimitActionBuildsFirst(t *testing.T) {
	project := func(plugin, with string) stacktest.Files {
		return stacktest.Files{
			"package.json": `{"scripts": {"build": "tsup"}, ` +
				`"devDependencies": {"size-limit": "11", "@size-limit/` + plugin + `": "11"}}`,
			".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n    steps:\n" +
				"    - {uses: andresz1/size-limit-action@v1, with: " + with + "}\n",
		}
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"as usual": {
			Files:  project("file", "{github_token: a}"),
			Stages: map[string]string{"node-build": "npm run build", "node-lint": "size-limit"},
		},
		"in a browser": {
			Files: project("time", "{}"), Stages: map[string]string{"node-build": ""},
			NotChecked: "it is an action that only GitHub can run",
		},
	})
}
