package ci_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestAComparisonThatCannotBeTakenApartRunsWhole(t *testing.T) {
	const loop = "for f in $(cat list); do\n\tpython3 gen.py $f\n\tgit diff --exit-code\ndone"
	files := stacktest.Files{
		"list": "a\n", "gen.py": "",
		"Makefile": "regen:\n\t$(foreach f,$(shell cat list | sort),python3 gen.py $(f);)\n\tgit diff --exit-code\n",
		"regen.sh": "gen() { python3 gen.py $1; }\nfor f in $(cat list); do gen $f; done\ngit diff --quiet\n",
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"a target": {Files: files.WithCI("make regen"), Stages: map[string]string{"ci-check-make-regen": "make regen"}},
		"a script": {Files: files.WithCI("sh regen.sh"), Stages: map[string]string{"ci-check-regen": "sh regen.sh"}},
		"a loop":   {Files: files.WithCI(loop), Stages: map[string]string{"ci-check-python": "bash -ec " + loop}},
	})
}

func TestAProgramOfTheProjectsThatSetsUpIsNamed(t *testing.T) {
	files := stacktest.Files{"Makefile": "install:\n\tpython3 tools/arrange.py\n", "tools/arrange.py": ""}
	stacktest.WantPlans(t, map[string]stacktest.Plan{"in a target": {
		Files: files.WithCI("make install", "xo"), Stages: map[string]string{"ci-lint-xo": "xo"},
		NotChecked: "it is a program of the project's that CI runs to set up",
	}})
}

func TestTheProjectsOwnPrograms(t *testing.T) {
	generated := func(line string) stacktest.Files {
		return stacktest.Files{"go.mod": "module a\n", "a.go": "package a\n//go:generate " + line + "\n"}.
			WithCI("go generate ./...\ngo test ./...")
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"a generator": {
			Files:  generated("go run -tags gen ./cmd/gen"),
			Stages: map[string]string{"ci-prepare-go-generate": "go generate ./...", "go-test": "", "go-vet?": ""},
		},
		"another's generator": {
			Files:      generated("go run example.com/gen@latest"),
			Stages:     map[string]string{"go-test": "", "go-vet?": ""},
			NotChecked: "it only generates files, and the checks use those that you have",
		},
		"a dry run": {
			Files:  stacktest.Files{"toc.py": ""}.WithCI("python3 toc.py README.md --dry-run"),
			Stages: map[string]string{"ci-check-toc": "--dry-run"},
		},
	})
}

func TestAHookHasTheProjectsPackagesOnlyIfItsJobHas(t *testing.T) {
	files := stacktest.Files{
		"package.json": `{"devDependencies": {"prettier": "3"}}`,
		".pre-commit-config.yaml": "repos: [{repo: 'https://github.com/rbubley/mirrors-prettier', rev: v3.0.0, " +
			"hooks: [{id: prettier}]}]",
	}
	for job, want := range map[string]bool{"pre-commit run -a": false, "npm ci\npre-commit run -a": true} {
		stage, exists := stacktest.Stages(t, files.WithCI(job).Project())["ci-format-prettier"]
		if !exists || slices.Contains(stage.Needs, "node-fetch") != want {
			t.Errorf("after %q, the hook's stage exists: %t, and needs %q", job, exists, stage.Needs)
		}
	}
}

func TestAPackageIsNotInstalledForAFolderThatCIInstallsInstead(t *testing.T) {
	files := stacktest.Files{
		"package.json":      `{"devDependencies": {"a": "1"}}`,
		"docs/package.json": `{"name": "docs", "devDependencies": {"b": "1"}, "scripts": {"build": "b"}}`,
	}
	stages := stacktest.Stages(t, files.WithCI("cd docs\nnpm install\nnpm run build").Project())
	if _, exists := stages["node-fetch"]; exists || len(stages) != 2 {
		t.Errorf("the stages are %q, want the two of docs", slices.Sorted(maps.Keys(stages)))
	}
}

func TestAnInstalledProgramOfTheProjectIsACheck(t *testing.T) {
	project := func(script string) stacktest.Files {
		return stacktest.Files{"pyproject.toml": "[project]\nname = 'shop'\nscripts.till = 'shop:main'\n"}.
			WithCI(script + "\npytest")
	}
	tests := map[string]string{"python-test": ""}
	const unknown = "verify cannot tell whether it is a check"
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"with a file": {
			Files:  project("pip install -e .\ntill <pyproject.toml"),
			Stages: map[string]string{"ci-check-till": "till <pyproject.toml", "python-test": ""},
		},
		"asked for its version": {
			Files:  project("pip install -e .\ntill --version"),
			Stages: map[string]string{"python-check": "till --version", "python-test": ""},
		},
		"with a URL": {
			Files: project("pip install -e .\ntill https://a.example"), Stages: tests, NotChecked: unknown,
		},
		"with no install": {
			Files: project("pip install till\ntill <pyproject.toml"), Stages: tests, NotChecked: unknown,
		},
	})
}

func TestTestsFindTheProgramsThatCIPutsOnPath(t *testing.T) {
	for line, want := range map[string]string{
		"cp target/debug/shop ~/.cargo/bin":               `PATH="$root"/target/debug:"$PATH"`,
		"sudo install -m755 out/shop /usr/local/bin/shop": `PATH="$root"/out:"$PATH"`,
		`echo "$PWD/out" >>$GITHUB_PATH`:                  `PATH="$root"/out:"$PATH"`,
		`export PATH="$PWD/out:$PATH"`:                    `PATH="$root"/out:"$PATH"`,
		"cp out/shop /usr/local/bin/till":                 "",
		`export PATH="$HOME/bin:$PATH"`:                   "",
	} {
		argv := stacktest.Files{"a.bats": ""}.WithCI(line + "\nbats .").Stages(t)["ci-test-bats"].Argv
		got := strings.Join(argv, " ")
		if argv == nil || !strings.Contains(got, want) || want == "" && strings.Contains(got, "PATH") {
			t.Errorf("after %s, the tests are run by %q", line, got)
		}
	}
}

func TestAnInstallOfTheProjectsCommitIsNamed(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{"by Go": {
		Files: stacktest.Files{"go.mod": "module a.example/shop\n", "a.go": "package main\n"}.
			WithCI("go install a.example/shop@$GITHUB_SHA\ngo test ./..."),
		Stages:     map[string]string{"go-test": "", "go-vet?": ""},
		NotChecked: "it installs the project as its users would",
	}})
}

func TestAProgramThatReadsWhatOnlyCIKnows(t *testing.T) {
	const job = `TITLE="${{ github.event.pull_request.title }}" python3 ci/check.py`
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"it does": {
			Files:      stacktest.Files{"ci/check.py": `os.environ["TITLE"]`}.WithCI(job, "bats t"),
			Stages:     map[string]string{"ci-test-bats": "bats t"},
			NotChecked: "it uses github.event.pull_request.title, which only CI knows",
		},
		"it does not": {
			Files:  stacktest.Files{"ci/check.py": ""}.WithCI(job),
			Stages: map[string]string{"ci-check-check": "ci/check.py"},
		},
	})
}

func TestAllThatAutogenCallsIsPartOfTheBuild(t *testing.T) {
	const script = "#!/bin/bash\ndie() { exit 1; }\n" +
		"for p in aclocal autoconf; do f=${p}_flags; $p ${!f} || exit 1; done"
	files := stacktest.Files{"autogen.sh": script, "configure.ac": ""}.
		WithCI("./autogen.sh\n./configure\nmake distcheck")
	if left := stacktest.Load(t, files.Project()).NotChecked; left != nil || files.Names(t) == "" {
		t.Errorf("the stages are %q, and these are not checked: %v", files.Names(t), left)
	}
}

func TestAProgramThatGoInstallsByAPattern(t *testing.T) {
	files := stacktest.Files{"go.mod": "module x.org/shop", "cmd/missing/main.go": "package main"}
	got := files.WithCI("go install ./...\nmissing check").Command(t, "ci-check-missing")
	if got != "go run ./cmd/missing check" {
		t.Errorf("it runs %q", got)
	}
}

func TestAnActionThatDeniesRustsWarnings(t *testing.T) {
	for inputs, want := range map[string]string{"{}": "-D warnings", "{rustflags: ''}": "", "{rustflags: -g}": "-g"} {
		files := stacktest.Files{
			"Cargo.toml": "[package]\nname = 'shop'", "src/lib.rs": "",
			".github/workflows/ci.yml": "on: push\njobs: {a: {steps: [" +
				"{uses: actions-rust-lang/setup-rust-toolchain@v1, with: " + inputs + "}, {run: cargo test}]}}",
		}
		if got := files.Stages(t)["cargo-test"].Env["RUSTFLAGS"]; got != want {
			t.Errorf("with %s, RUSTFLAGS is %q", inputs, got)
		}
	}
}

func TestAProgramThatCILinks(t *testing.T) {
	files := stacktest.Files{"package.json": `{"name": "a", "bin": {"shop": "cli.js"}}`, "cli.js": ""}
	plans := map[string]stacktest.Plan{"a link to another package": {
		Files:      files.WithCI("npm link other\nnode --test", "bats t"),
		Stages:     map[string]string{"ci-test-bats": ""},
		NotChecked: "it follows `npm link other`, which cannot run",
	}}
	for _, link := range []string{"npm link", "npm i -g .", "pnpm link --global", "yarn link", "npm install -g ./"} {
		plans[link] = stacktest.Plan{
			Files: files.WithCI(link + "\nshop --help"), Stages: map[string]string{"node-check": "shop --help"},
		}
	}
	stacktest.WantPlans(t, plans)
}

func TestAProgramThatItsJobInstalls(t *testing.T) {
	crate := stacktest.Files{"Cargo.toml": "[package]\nname = \"shop\"\n", "src/main.rs": ""}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"with cargo": {
			Files: crate.WithCI("cargo install --path . --features tax\nshop --help"),
			Stages: map[string]string{
				"cargo-build": "", "cargo-test": "",
				"ci-check-cargo-shop": "--bin shop --features tax -- --help",
			},
		},
		"with make": {
			Files:      stacktest.Files{"a.c": ""}.WithCI("cc a.c\nmake install DESTDIR=out\nout/bin/a --help"),
			Stages:     map[string]string{"ci-build-cc": ""},
			NotChecked: "it installs what was built; it follows `make install DESTDIR=out`, which cannot run",
		},
		"a package that is only loaded": {
			Files:  stacktest.Files{"index.js": ""}.WithCI(`node -e "require('.')"`),
			Stages: map[string]string{"ci-check-require": "require('.')"},
		},
	})
}
