package ci_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestAScriptRunsWithTheOptionsOfItsShell(t *testing.T) {
	const (
		script     = "shellcheck *.sh | sort"
		ciFile     = ".github/workflows/ci.yml"
		workflow   = "on: pull_request\njobs:\n  a:\n    steps:\n    - run: " + script + "\n      shell: "
		takenApart = "\n\tpip-audit\n"
	)
	none := stacktest.Files{}
	for name, tc := range map[string]struct {
		files stacktest.Files
		want  string
	}{
		"GitHub's default":     {none.WithCI(script), "bash -ec"},
		"bash by name":         {none.With(ciFile, workflow+"bash"), "bash -o pipefail -ec"},
		"a shell of one's own": {none.With(ciFile, workflow+"bash -l {0}"), "bash -c"},
		"set":                  {none.WithCI("set -euo pipefail\n" + script), "bash -o pipefail -ec"},
		"set, and unset":       {none.WithCI("set -o pipefail\nset +o pipefail\n" + script), "bash -ec"},
		"shopt":                {none.WithCI("shopt -s globstar\n" + script), "bash -O globstar -ec"},
		"a shell within a step": {
			none.WithCI("bash --norc -O globstar -eo pipefail -c '" + script + "; pip-audit'"),
			"bash -o pipefail -O globstar -ec",
		},
		"GitLab": {none.With(".gitlab-ci.yml", "a:\n  script: "+script), "bash -o pipefail -ec"},
		"make inherits none": {
			none.With("Makefile", "a:\n\t"+script+takenApart).WithCI("set -o pipefail\nmake a"), "bash -c",
		},
		"a line of make's": {none.With("Makefile", "a:\n\tset -e; "+script+takenApart).WithCI("make a"), "bash -ec"},
		"make's flags": {
			none.With("Makefile", ".SHELLFLAGS := -eu -o pipefail -c\na:\n\t"+script+takenApart).WithCI("make a"),
			"bash -o pipefail -ec",
		},
		"just's setting": {
			none.With("justfile", "set shell := ['bash', '-uo', 'pipefail', '-c']\na:\n\t"+script+takenApart).
				WithCI("just a"),
			"bash -o pipefail -c",
		},
		"Task's setting": {
			none.With("Taskfile.yml", "set: [pipefail]\ntasks:\n  a: ['"+script+"', pip-audit]").WithCI("task a"),
			"bash -o pipefail -ec",
		},
	} {
		argv := tc.files.Stages(t)["ci-lint-shellcheck"].Argv
		if got := strings.Join(argv[:max(0, slices.Index(argv, script))], " "); got != tc.want {
			t.Errorf("%s: the command is %q, want it to start with %q", name, argv, tc.want)
		}
	}
}

func TestNoGateOfAScriptIsLostInSilence(t *testing.T) {
	project := stacktest.Files{"a.txt": ""}
	runs := func(script, stage, end string) stacktest.Plan {
		return stacktest.Plan{Files: project.WithCI(script), Stages: map[string]string{stage: end}}
	}
	withTests := func(script, notChecked string) stacktest.Plan {
		plan := runs(script, "ci-test-bats", "")
		plan.NotChecked = notChecked
		return plan
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"arithmetic":            runs("(($(wc -l <a.txt) < 9))", "ci-check-script", "< 9))"),
		"awk's exit":            runs("awk '$1 < 80 { exit(1) }' a.txt", "ci-check-awk", "a.txt"),
		"sorted lines":          runs("sort -c a.txt", "ci-check-sort", "a.txt"),
		"JSON that parses":      runs("jq . a.txt >/dev/null", "ci-check-script", "/dev/null"),
		"JSON that is laid out": runs("jq . a.txt; jq . $GITHUB_EVENT_PATH", "ci-check-script", "jq . a.txt"),
		"a file that must exist": {
			Files: project.With(".github/workflows/ci.yml", "on: push\njobs:\n  a:\n    steps:\n    - run: ls b.txt\n"+
				"    - name: Verify the files\n      run: ls -l . /etc/a.conf; ls -l a.txt\n"),
			Stages: map[string]string{"ci-check-script": "ls -l a.txt"},
		},
		"a file that is sourced": {
			Files:  project.With("env.sh", "export A=1\n").With("ci.sh", "A=1\nbats t\n").WithCI(". ci.sh", ". env.sh"),
			Stages: map[string]string{"ci-test-bats": ". ci.sh"},
		},
		"a command for each folder": runs(`find . -name a.txt -execdir bats t \;`, "ci-test-find", "bats t ;"),
		"a command for each commit": withTests("bats t\ngit rebase --exec 'bats t' main",
			"it looks at commits, and not at your edits"),
		"a log that a later step reads": {
			Files: project.With(".github/workflows/ci.yml",
				"on: push\njobs:\n  a:\n    steps:\n    - run: bats t | tee log\n    - run: grep -q ok log\n"),
			Stages: map[string]string{"ci-test-bats": "bats t"}, NotChecked: "it needs log, which is not made here",
		},
		"a failure that a later step passes on": {
			Files: project.With(".github/workflows/ci.yml", "on: push\njobs:\n  a:\n    steps:\n    - run: bats t\n"+
				"    - run: xo || echo BAD=1 >>$GITHUB_ENV\n    - {if: env.BAD, run: exit 1}\n"),
			Stages: map[string]string{"ci-test-bats": "bats t"}, NotChecked: "whether CI gets there depends on env.BAD",
		},
		"a folder that a left-out command fills": withTests(
			"bats t\nseq 9 | missing-check >input/a\ngrep -r a input\ngrep -r a input -o out/a\ndiff -q out/a.*",
			"missing-check is not installed; it needs input, which is not made here; "+
				"it needs out/a.*, which is not made here"),
		"a generator in a task that installs": {
			Files:      project.With("Makefile", "api:\n\tnpm install a\n\tprotoc a.txt\n").WithCI("bats t\nmake api"),
			Stages:     map[string]string{"ci-test-bats": ""},
			NotChecked: "it only generates files, and the checks use those that you have",
		},
		"a build of the project's as root": withTests("sudo make -C /usr/src/a\nsudo imager build a.txt\nbats t",
			"CI runs it as root"),
		"a program whose path a check is given": withTests("bats t\nbats --formatter=$(command -v missing) u",
			"missing is not installed"),
		"white space in a commit": withTests("bats t\ngit diff-tree --check $(git hash-object a.txt) HEAD",
			"it looks at commits, and not at your edits"),
		"a program that asks git what has changed": {
			Files: project.With("ci/check-clean.js", "execSync('git status --porcelain')").
				WithCI("prettier --write .\nnode ci/check-clean.js"),
			Stages: map[string]string{"ci-format-prettier": "--write ."},
		},
		"findings that a script only counts": runs(`test -z "$(shfmt -d .)"`, "ci-format-shfmt",
			`test -z "$(shfmt -d . | tee -a /dev/stderr)"`),
		"an option that names what a left-out command writes": withTests(
			"bats t\nmissing-check >cover\ntest -z \"$(sort --files0-from=cover)\"",
			"missing-check is not installed; it needs cover, which is not made here"),
		"tests of what GoReleaser builds": withTests("bats t\ngoreleaser build --snapshot\nBIN=dist/a bats u",
			"it rehearses a release, and verify starts no tool that publishes; "+
				"it follows `goreleaser build --snapshot`, which cannot run"),
		"a bracket in quotes": runs(`test -z "$(shfmt -d ")")"`, "ci-format-shfmt", `"$(shfmt -d ")")"`),
		"a signature": withTests("bats t\ngit verify-commit HEAD",
			"it looks at commits, and not at your edits"),
		"a list of packages that must be up to date": withTests("uv export -o a.txt\nbats t\ngit diff --exit-code",
			"it looks at what `uv export -o a.txt` changes, which needs the network"),
		"a tool that reads the history": withTests("bats t\ntowncrier check",
			"it looks at commits, and not at your edits"),
		"another branch": withTests("bats t\n! git log origin/main.. | grep fixup",
			"it looks at commits, and not at your edits"),
	})
}

func TestALinterThatAScriptDoesWithoutIsNamed(t *testing.T) {
	const optional = "if command -v shellcheck; then shellcheck a.sh; fi"
	for script, want := range map[string]string{
		optional:                       "shellcheck is not installed",
		"trap : EXIT; xo; " + optional: "it runs without shellcheck, which is not installed",
	} {
		project := stacktest.Files{}.WithCI(script).Project()
		project.Installed = func(program string) bool { return program != "shellcheck" }
		if got := stacktest.Load(t, project).NotChecked; len(got) != 1 || got[0].Reason != want {
			t.Errorf("of %q, this is not checked: %v", script, got)
		}
	}
}

func TestAComparisonWithACopyAsksWhatChanged(t *testing.T) {
	project := stacktest.Files{"go.mod": "module a", "go.sum": "", "a.go": ""}.
		WithCI("cp go.mod m; cp go.sum s; go mod tidy; diff go.mod m; diff go.sum s")
	if got := project.Command(t, "go-tidy"); got != "go mod tidy -diff" {
		t.Errorf("go-tidy runs %q; the stages are %s", got, project.Names(t))
	}
}

func TestScriptsThatNeedNothingOfCI(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"a script file that also installs": {
			Files: stacktest.Files{"ci.sh": "set -e\npip install a\nshellcheck *.sh | sort\nbats t\n"}.
				WithCI("sh ci.sh"),
			Stages: map[string]string{"ci-lint-shellcheck": "| sort", "ci-test-bats": "bats t"},
		},
		"a script file that starts another of its name": {
			Files:  stacktest.Files{"test.sh": "cd $(ls)\nbats t\n./test.sh\n"}.WithCI("sh test.sh"),
			Stages: map[string]string{"ci-test-test": "sh test.sh"},
		},
		"a check that also writes the job's summary": {
			Files:  stacktest.Files{}.WithCI("shellcheck a.sh | sort >>$GITHUB_STEP_SUMMARY"),
			Stages: map[string]string{"ci-lint-shellcheck": "sort >>$GITHUB_STEP_SUMMARY"},
		},
		"a variable of its own that is named like a secret": {
			Files:  stacktest.Files{}.WithCI(`TOKENS=$(ls); shellcheck $TOKENS`),
			Stages: map[string]string{"ci-lint-shellcheck": "shellcheck $TOKENS"},
		},
		"a program that is installed into the project by its module's name": {
			Files: stacktest.Files{"go.mod": "module x.org/shop"}.
				WithCI("GOBIN=$PWD/bin go install x.org/shop/cmd/shop\nbats t --bin bin/shop"),
			Stages: map[string]string{
				"ci-build-go-build": "go build -o ./bin/ x.org/shop/cmd/shop", "ci-test-bats": "bats t --bin bin/shop",
			},
		},
		"a program that is installed into the project": {
			Files: stacktest.Files{}.WithCI("GOBIN=$PWD/bin go install ./cmd/shop\nbats t --bin bin/shop"),
			Stages: map[string]string{
				"ci-build-go-build": "go build -o ./bin/ ./cmd/shop", "ci-test-bats": "bats t --bin bin/shop",
			},
		},
	})
}

func TestAFunctionOfASourcedFileIsNoProgram(t *testing.T) {
	files := stacktest.Files{
		"bin/test.sh": "source \"$(dirname \"$0\")/log.sh\"\nfor f in *.t; do prove $f || missing; done",
		"bin/log.sh":  "depth=0\nfunction missing { exit 1; }",
	}.WithCI("bash bin/test.sh")
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"it is defined": {Files: files, Stages: map[string]string{"ci-test-test": "bin/test.sh"}},
		"it is not":     {Files: files.With("bin/log.sh", "depth=0"), NotChecked: "missing is not installed"},
	})
}

func TestArrays(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"as arguments": {
			Files:  stacktest.Files{}.WithCI("args=(-x)\nargs+=('a b.sh' c.sh)\nshellcheck \"${args[@]}\""),
			Stages: map[string]string{"ci-lint-shellcheck": "shellcheck -x a b.sh c.sh"},
		},
		"joined": {
			Files:  stacktest.Files{}.WithCI("codes=(1 2)\nIFS=,\nshellcheck -e \"${codes[*]}\" a.sh"),
			Stages: map[string]string{"ci-lint-shellcheck": "shellcheck -e 1,2 a.sh"},
		},
		"in a script": {
			Files: stacktest.Files{}.WithCI("args=('a b.sh' c.sh)\nshellcheck \"${args[@]}\" | sort"),
			Stages: map[string]string{
				"ci-lint-shellcheck": "args=('a b.sh' 'c.sh')\nshellcheck \"${args[@]}\" | sort",
			},
		},
		"with names for indexes": {
			Files:  stacktest.Files{}.WithCI("declare -A m=()\nm[a]=a.sh\nshellcheck ${m[a]}"),
			Stages: map[string]string{"ci-lint-shellcheck": "declare -A m=()\nm[a]=a.sh\nshellcheck ${m[a]}"},
		},
		"with an element that only a shell can set": {
			Files: stacktest.Files{}.WithCI("args=(a.sh)\nargs[1]=b.sh\nshellcheck \"${args[@]}\""),
			Stages: map[string]string{
				"ci-lint-shellcheck": "args=('a.sh')\nargs[1]=b.sh\nshellcheck \"${args[@]}\"",
			},
		},
	})
}

func TestWhatShowsACheck(t *testing.T) {
	const action = "runs:\n  using: composite\n  steps:\n    - {run: bats $GITHUB_ACTION_PATH/t, shell: bash}\n"
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"an option": {
			Files:  stacktest.Files{}.WithCI("tidier --diff src"),
			Stages: map[string]string{"ci-check-tidier": "tidier --diff src"},
		},
		"a less known program": {
			Files:  stacktest.Files{}.WithCI("jscpd src"),
			Stages: map[string]string{"ci-check-jscpd": "jscpd src"},
		},
		"a package that is named before dlx": {
			Files:  stacktest.Files{}.WithCI("pnpm --package=@a/b dlx lint-it --all"),
			Stages: map[string]string{"ci-fetch-b": "@a/b", "ci-lint-it": "lint-it --all"},
		},
		"an option in a step's name": {
			Files: stacktest.Files{".github/workflows/ci.yml": "on: push\njobs: {a: {runs-on: ubuntu-latest, " +
				"steps: [{run: bats t}, {name: shop --format json, run: shop --format json}]}}"},
			Stages:     map[string]string{"ci-test-bats": "bats t"},
			NotChecked: "verify cannot tell whether it is a check",
		},
		"a builder of Sphinx's that follows links": {
			Files:      stacktest.Files{}.WithCI("sphinx-build -b=linkcheck docs out"),
			NotChecked: "it follows links, and checks have no network",
		},
		"an action's own folder": {
			Files: stacktest.Files{
				"ci/action.yml":            action,
				".github/workflows/ci.yml": "on: push\njobs: {a: {runs-on: ubuntu-latest, steps: [{uses: ./ci}]}}",
			},
			Stages: map[string]string{"ci-test-bats": "bats ./ci/t"},
		},
		"a server that the system's script starts": {
			Files: stacktest.Files{}.
				WithCI("sudo /etc/init.d/mysql start\nuntil mysqladmin ping; do sleep 1; done\nbats t"),
			NotChecked: "it needs the service that `sudo /etc/init.d/mysql start` starts",
		},
	})
}
