package ci_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/verify/dsl"
	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/stacktest"
)

func TestALinterMayFixWhatCIDoesNotLookAt(t *testing.T) {
	for commands, isGate := range map[string]bool{"xo --fix": false, "xo --fix\ngit diff --exit-code": true} {
		stage := stacktest.Files{"a": ""}.WithCI(commands).Stages(t)["ci-lint-xo"]
		if stage.Fixes != isGate || (stage.DiscardEdits == nil) != isGate {
			t.Errorf("with %q, fixes is %t and discard_edits %q", commands, stage.Fixes, stage.DiscardEdits)
		}
	}
}

func TestOnlyItsOwnJobLooksAtALintersEdits(t *testing.T) {
	const asks = "\ngit diff --exit-code"
	files := stacktest.Files{"a": ""}
	if files.WithCI("xo", "bats t"+asks).Stages(t)["ci-lint-xo"].DiscardEdits == nil {
		t.Error("the linter may not edit, though only another job asks git")
	}
	if files.WithCI("xo", "xo"+asks).Stages(t)["ci-lint-xo"].DiscardEdits != nil {
		t.Error("the linter may edit, though a job that runs it asks git")
	}
}

func TestNothingThatAHookCallsMayEditAFile(t *testing.T) {
	const hooks = "repos:\n- repo: local\n  hooks:\n" +
		"  - {id: a, language: system, entry: mise run lint, pass_filenames: false}\n" +
		"  - {id: b, language: system, entry: mise run build, pass_filenames: false}\n"
	const tasks = "[tasks]\nlint = 'xo --fix'\n"
	project := stacktest.Files{".pre-commit-config.yaml": hooks}.WithCI("pre-commit run --all-files")
	if lint := project.With("mise.toml", tasks).Stages(t)["ci-lint-xo"]; !lint.Fixes || lint.DiscardEdits != nil {
		t.Errorf("the linter's fixes is %t and its discard_edits %q", lint.Fixes, lint.DiscardEdits)
	}
	build, found := project.With("mise.toml", tasks+"build = 'cc a.c'").Stages(t)["ci-build-cc"]
	if !found || build.DiscardEdits != nil {
		t.Errorf("the build is %+v", build)
	}
}

func TestANewFileFailsATestOnlyIfCILooksForOne(t *testing.T) {
	for question, want := range map[string]string{
		"git diff --exit-code":                                       "",
		"git add go.sum\ngit diff --exit-code":                       "",
		`test -z "$(git status --porcelain -uno)"`:                   "",
		"git add go.sum\ngit diff --cached --exit-code":              "go.sum",
		"git add -A && git diff --cached --exit-code":                "**",
		"git add -N .\ngit diff --exit-code":                         "**",
		`test -z "$(git status --porcelain)"`:                        "**",
		`test -z "$(git status --porcelain 2>&1)"`:                   "**",
		`test -z "$(git ls-files --others --exclude-standard)"`:      "**",
		`cd t; [ -z "$(git ls-files -mo --exclude-standard)" ]`:      "t/**",
		`test -z "$(git status --porcelain -- t/golden/ '*.snap')"`:  "t/golden **/*.snap",
		`test -z "$(git status --porcelain -- . ':(exclude)a.log')"`: "** !a.log",
	} {
		stages := stacktest.Files{"a": "", "t/b": ""}.WithCI("bats t\n" + question).Stages(t)
		if got := strings.Join(stages["ci-test-bats"].WatchNewFiles, " "); got != want || len(stages) != 1 {
			t.Errorf("before %q, watch_new_files is %q, want %q; there are %d stages", question, got, want, len(stages))
		}
	}
}

func TestTestsDoNotWaitForAManual(t *testing.T) {
	stacktest.Files{"a": ""}.WithCI("mkdocs build\nbats t\ngrep -r a site").WantNeeds(t, map[string]string{
		"ci-test-bats": "", "ci-check-grep": "ci-build-mkdocs ci-test-bats",
	})
}

func TestPlans(t *testing.T) {
	scripts := stacktest.Files{
		"tools/owners.sh": "grep -q Owner a.txt",
		"Makefile":        "lint:\n\tshellcheck a.sh\n\tmissing-linter\n",
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"a generator that is asked to check": {
			Files:  stacktest.Files{"gen.py": ""}.WithCI("python gen.py --check"),
			Stages: map[string]string{"ci-check-gen": "gen.py --check"},
		},
		"a script runs as written": {
			Files: scripts.WithCI(
				"sh tools/owners.sh",
			),
			Stages: map[string]string{"ci-check-owners": "sh tools/owners.sh"},
		},
		"a missing program that a variable names": {
			Files:      scripts.WithCI("export RUN=missing-runner\necho a | $RUN test"),
			NotChecked: "missing-runner is not installed",
		},
		"a task runs as far as it can": {
			Files: scripts.WithCI("make lint"), Stages: map[string]string{"ci-lint-shellcheck": "shellcheck a.sh"},
			NotChecked: "missing-linter is not installed",
		},
		"what needs the output of a command that is left out": {
			Files: scripts.WithCI(
				"missing-build -o a.o a.c\nshellcheck a.o | tee found.txt\ngrep -q x found.txt\nshellcheck a.sh",
			),
			Stages: map[string]string{"ci-lint-shellcheck": "a.sh"},
			NotChecked: "missing-build is not installed; it needs a.o, which is not made here; " +
				"it follows `missing-build -o a.o a.c`, which cannot run",
		},
		"a comparison of what a missing program would have written": {
			Files:      scripts.WithCI("missing-tool check a.txt\ndiff a.txt b.txt\nshellcheck a.sh\ncmp c d"),
			Stages:     map[string]string{"ci-lint-shellcheck": "a.sh", "ci-check-cmp": "cmp c d"},
			NotChecked: "missing-tool is not installed; it follows `missing-tool check a.txt`, which cannot run",
		},
		"a test for a file that a command which is left out may make": {
			Files:      scripts.WithCI("missing-tool check\nif [ ! -f out/a.json ]; then exit 1; fi\ntest -s Makefile"),
			Stages:     map[string]string{"ci-check-test": "test -s Makefile"},
			NotChecked: "missing-tool is not installed; it needs out/a.json, which is not made here",
		},
		"a test for a file that a later build may make": {
			Files:      scripts.WithCI("missing-tool check\ncc a.c\ntest -x a.out"),
			Stages:     map[string]string{"ci-build-cc": "cc a.c", "ci-check-test": "test -x a.out"},
			NotChecked: "missing-tool is not installed",
		},
		"a hook whose task has a missing program": {
			Files: scripts.With(".pre-commit-config.yaml",
				"repos:\n- repo: local\n  hooks:\n  - {id: a, language: system, entry: make lint}\n").
				WithCI("pre-commit run --all-files\nbats t"),
			Stages: map[string]string{"ci-test-bats": "bats t"}, NotChecked: "missing-linter is not installed",
		},
		"a script that calls a fetched tool": {
			Files:      scripts.WithCI("for d in $(ls); do cargo-sort $d; cargo machete $d; done", "cargo sort $(ls)"),
			Stages:     map[string]string{"ci-lint-cargo": "cargo sort $(ls)"},
			NotChecked: "it downloads a tool as it goes, and checks have no network",
		},
		"a stack's build after one that cannot run": {
			Files: stacktest.Files{"www/package.json": `{"scripts": {"build": "webpack"}}`, "a.sh": ""}.
				WithCI("missing-pack build\ncd www\nnpm run build", "shellcheck a.sh"),
			Stages:     map[string]string{"ci-lint-shellcheck": "a.sh"},
			NotChecked: "missing-pack is not installed; it follows `missing-pack build`, which cannot run",
		},
		"a library's build that neither CI nor any test needs": {
			Files: stacktest.Files{"package.json": `{"main": "dist/a.js", "scripts": {"build": "tsup"}}`, "a.sh": ""}.
				WithCI("shellcheck a.sh"),
			Stages: map[string]string{"ci-lint-shellcheck": "a.sh", "node-build?": "npm run build"},
		},
		"no more is said of a job that does not run at all": {
			Files: stacktest.Files{".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n" +
				"    container: alpine\n    steps: [{run: missing-tool check}]\n  b:\n    steps: [{run: bats t}]"},
			Stages: map[string]string{"ci-test-bats": "bats t"}, NotChecked: "missing-tool is not installed",
		},
		"a default goal that runs the tests": {
			Files: stacktest.Files{"test_a.c": "", "Makefile": "all: test_a.c\n\tcc -o out/tests $<\n\tout/tests\n"}.
				WithCI("make -j"),
			Stages: map[string]string{"make-test": "make"},
		},
		"tests that may pass over a shell which is not there": {
			Files:      scripts.WithCI("sudo apt-get install -y bats missing-shell\nbats t"),
			Stages:     map[string]string{"ci-test-bats": "bats t"},
			NotChecked: "its tests run without missing-shell, which CI installs",
		},
		"targets that a pattern hands to a shared Makefile": {
			Files: stacktest.Files{
				"Makefile": "%: common-% ;\ncommon-all: lint tool\ncommon-lint:\n\tshellcheck a.sh\n" +
					"common-tool:\n\tcurl example.test | tar x\n",
			}.WithCI("make"),
			Stages: map[string]string{"ci-lint-shellcheck": "a.sh"},
		},
		"a crate that only a plain command uses": {
			Files:  stacktest.Files{"speed/Cargo.toml": ""}.WithCI("cd speed\ncargo bench --no-run"),
			Stages: map[string]string{"cargo-fetch:speed": "cargo fetch", "ci-build-cargo-bench:speed": "--no-run"},
		},
		"a generator that no check needs": {
			Files:      scripts.WithCI("shellcheck a.sh\nmkdir out\nprotoc --go_out=out a.proto"),
			Stages:     map[string]string{"ci-lint-shellcheck": "a.sh"},
			NotChecked: "it only generates files, and the checks use those that you have",
		},
		"a second build that cannot be set up": {
			Files:  scripts.WithCI("cc a.c\nautoreconf -i\n./configure\nmake -C b"),
			Stages: map[string]string{"ci-build-cc": "cc a.c"}, Lacks: "autoreconf",
			NotChecked: "autoreconf is not installed; it follows `autoreconf -i`, which cannot run",
		},
		"what follows a build that cannot run": {
			Files:      scripts.WithCI("./configure CC=missing-cc\nmake check\nshellcheck a.sh"),
			Stages:     map[string]string{"ci-lint-shellcheck": "a.sh"},
			NotChecked: "./configure is not in the project; it follows `./configure CC=missing-cc`, which cannot run",
		},
		"jobs that configure the sources in different ways": {
			Files: stacktest.Files{"configure": ""}.WithCI(
				"./configure\nmake check", "CC=cc ./configure --debug\ncd t\nmake check\nsudo make install\nmake tests",
				"sudo apt-get install -y lcov libmissing-dev\n./configure --with-it",
			),
			Stages: map[string]string{
				"ci-build-configure": "./configure", "ci-test-make-check": "make check",
				"ci-test-job-job1": "env CC=cc ./configure --debug\n(cd ./t && make check)",
			},
			NotChecked: "it installs what was built; it follows `sudo make install`, which cannot run; " +
				"CI installs libmissing-dev for it, which this machine does not have",
		},
		"a build in a folder named Release": {
			Files: stacktest.Files{"m/Makefile": "all: a.o obj/Release/a\nobj/Release/a:\n\tcc -o $@ a.o\n\tpack $@\n"}.
				WithCI("make -C m"),
			Stages: map[string]string{"ci-build-make-m": "make -C m"},
		},
		"a build that is only partly understood is named once": {
			Files: stacktest.Files{"m/Makefile": "all: a.o\n\tmissing-build a.o\n\tcc a.o\n", "a.sh": ""}.
				WithCI("make -C m\nshellcheck a.sh"),
			Stages: map[string]string{"ci-lint-shellcheck": "a.sh"}, NotChecked: "missing-build is not installed",
		},
		"the folders of a recursive make run without one that cannot": {
			Files: stacktest.Files{
				"Makefile":   "test:\n\t$(MAKE) -C a test\n\t$(MAKE) -C b test\n\t$(MAKE) -C c test\n",
				"a/Makefile": "test: a.o\n\tgrep a a.o\n",
				"b/Makefile": "test:\n\tdocker run b\n",
				"c/Makefile": "test:\nifeq ($(shell ./probe),yes)\n\tgrep c c.txt\nelse\n\techo skipped\nendif\n",
			}.WithCI("make test"),
			Stages:     map[string]string{"ci-check-make-a": "make -C a test", "ci-test-make-c": "make -C c test"},
			NotChecked: "it needs Docker",
		},
		"no version in a matrix is said to be the one that runs": {
			Files: stacktest.Files{".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n" +
				"    strategy: {matrix: {node: [18, 22]}}\n    steps: [{run: bats t}]"},
			Stages:     map[string]string{"ci-test-bats": "bats t"},
			NotChecked: "its commands run once here, with this machine's tools; CI runs them with each of node=18|22",
		},
		"a program that a task insists on, or that only gives it text": {
			Files: stacktest.Files{
				"Makefile": "check:\n\tmissing-doc --version || (echo no; exit 1)\n\tbats t\n",
				"a.sh":     "if ! command -v missing-doc; then exit 1; fi\nbats a\nbats b",
			}.WithCI("make check", "sh a.sh", `test "$(/var/tmp/missing-app list)" = 2`),
			Stages:     map[string]string{"ci-test-bats": "bats t"},
			NotChecked: "missing-doc is not installed; /var/tmp/missing-app is not installed",
		},
		"a job that checks out another branch": {
			Files: stacktest.Files{".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n" +
				"    steps: [{uses: actions/checkout@v4, with: {ref: main}}, {run: shellcheck a.sh}]\n" +
				"  b:\n    steps: [{uses: actions/checkout@v4, with: {ref: '${{ github.ref }}'}}, {run: bats t}]"},
			Stages: map[string]string{"ci-test-bats": "bats t"}, NotChecked: "it needs a checkout of main",
		},
		"a file in /tmp, and a program that is downloaded": {
			Files: scripts.WithCI(
				"bats t -o /tmp/found\ngrep -q a /tmp/found/a.txt",
				"make\ncurl -L https://example.com/mdbook-1.tgz | tar xz\n./mdbook test",
			).With("Makefile", "all: a.o"),
			Stages:     map[string]string{"ci-test-bats": "/tmp/found", "ci-build-make": "make"},
			NotChecked: "it needs /tmp/found, which is not made here; it needs mdbook, which is not made here",
		},
		"a linter that CI installs, and that a shell gives its files": {
			Files: scripts.WithCI("sudo npm install -g missing-lint@2\nmissing-lint js/*.js",
				"pip install codespell\ngit ls-files | xargs codespell"),
			Stages: map[string]string{
				"ci-fetch-missing-lint": "missing-lint@2", "ci-lint-missing-lint": "js/*.js",
				"ci-fetch-codespell": "codespell", "ci-lint-xargs": "xargs codespell",
			},
		},
		"a build that sends the output of an unknown program to a file": {
			Files:  stacktest.Files{"a.mk": "all:\n\tcc a.c\n\tpandoc a.md > a.1\n"}.WithCI("make -f a.mk"),
			Stages: map[string]string{"ci-build-make-a-mk": "make -f a.mk"},
		},
		"tests after a script that builds a manual, and cannot run whole": {
			Files: stacktest.Files{"build.sh": "#!/bin/sh -e\nnpm audit\nshellcheck *.sh\nmkdocs build"}.
				WithCI("./build.sh\nbats t", "sphinx-build -b linkcheck a b\nbats u"),
			Stages: map[string]string{
				"ci-lint-shellcheck": "*.sh", "ci-build-mkdocs": "build", "ci-test-bats": "bats t",
				"ci-test-bats-2": "bats u",
			},
			NotChecked: "it needs the network; it follows links, and checks have no network",
		},
		"folders that are cloned, unpacked and built": {
			Files: scripts.WithCI("git clone https://example.com/other.git\ncd other\nbats t",
				"tar xf a.tgz\ncd a-1\nbats t", "rm -rf out\ncc a.c\ncd out\nbats t"),
			Stages: map[string]string{"ci-build-cc": "cc a.c", "ci-test-bats:out": "bats t"},
			NotChecked: "it needs the folder other, which is not made here; " +
				"it needs the folder a-1, which is not made here",
		},
		"a folder that is made before a stack's stage, for a command after it": {
			Files: scripts.With("go.mod", "module a").With("a.go", "package a").
				WithCI("mkdir out\ngo vet ./...\ncp go.mod out\ngrep a out/go.mod"),
			Stages: map[string]string{
				"go-fetch": "", "go-vet": "", "go-test": "", "ci-prepare-mkdir": "mkdir -p out",
				"ci-prepare-cp": "cp go.mod out", "ci-check-grep": "out/go.mod",
			},
		},
		"one row's tests do not run on another's build": {
			Files: stacktest.Files{".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n" +
				"    strategy: {matrix: {include: [{o: -O2}, {o: -fsanitize=address, t: bats t}]}}\n" +
				"    steps: [{run: 'CFLAGS=${{ matrix.o }} cc a.c; ${{ matrix.t }}'}]"},
			Stages: map[string]string{"ci-build-cc": "cc a.c"},
			NotChecked: "it belongs to another row of the matrix; " +
				"its commands run once here, and not with o=-fsanitize=address, t=bats t",
		},
		"a file that CI writes from its variables": {
			Files:      scripts.WithCI("echo \"$(env)\" > got.txt\ndiff want.txt got.txt\nshellcheck a.sh"),
			Stages:     map[string]string{"ci-lint-shellcheck": "a.sh"},
			NotChecked: "it needs got.txt, which is not made here",
		},
		"a task that edits a file of its own": {
			Files:  stacktest.Files{"a.mk": "t:\n\tsed -i s/a/b/ out\n\tbats t\n"}.WithCI("make -f a.mk t"),
			Stages: map[string]string{"ci-test-make-a-mk": "make -f a.mk t"},
		},
		"a command whose failure is ignored still makes its files": {
			Files: stacktest.Files{"configure": ""}.
				WithCI("./configure || :\nmake check", "missing-test | tee out.json | sort || true\ngrep a out.json"),
			Stages: map[string]string{
				"ci-prepare-configure": "./configure || :", "ci-test-make-check": "make check",
			},
			NotChecked: "it needs out.json, which is not made here",
		},
		"what follows a release": {
			Files:  scripts.WithCI("goreleaser --snapshot\ntest -f dist/a\nshellcheck a.sh"),
			Stages: map[string]string{"ci-lint-shellcheck": "a.sh"},
			NotChecked: "it rehearses a release, and verify starts no tool that publishes; " +
				"it needs dist/a, which is not made here",
		},
		"what prepares the machine is left alone": {
			Files:  scripts.WithCI("mkdir -p ~/.ssh\necho \"$DEPLOY_KEY\" | ssh-add -\nshellcheck a.sh"),
			Stages: map[string]string{"ci-lint-shellcheck": "a.sh"},
		},
		"a script that does without a program": {
			Files: scripts.With("test.sh", "if command -v missing-awk; then missing-awk -f a; fi\nbats t").
				WithCI("sh test.sh"),
			Stages: map[string]string{"ci-test-test": "sh test.sh"},
		},
		"what publishes is left alone": {
			Files: scripts.WithCI("shellcheck a.sh\nnpm publish"),
			Stages: map[string]string{
				"ci-lint-shellcheck": "shellcheck a.sh",
			},
		},
		"what needs more than the sandbox gives is named": {
			Files: scripts.WithCI(
				"shellcheck a.sh\nnpm audit\ndocker build .",
			),
			Stages:     map[string]string{"ci-lint-shellcheck": "a.sh"},
			NotChecked: "it needs the network; it needs Docker",
		},
		"a script with no #! line is for bash": {
			Files: scripts.WithCI(
				"tools/owners.sh",
			),
			Stages: map[string]string{"ci-check-owners": "bash tools/owners.sh"},
		},
		"a step that only fails": {
			Files: scripts.WithCI(
				"echo no\nexit 1\nshellcheck a.sh",
			),
			Stages: map[string]string{"ci-check-script": "exit 1"},
		},
		"a script that only fails": {
			Files:  scripts.With("check.sh", "exit 1").WithCI("sh check.sh"),
			Stages: map[string]string{"ci-check-check": "sh check.sh"},
		},
		"a failure that the files decide": {
			Files:  scripts.WithCI("if [ ! -f a.txt ]; then exit 1; fi"),
			Stages: map[string]string{"ci-check-script": "exit 1; fi"},
		},
		"a failure that CI's machine decides": {
			Files:      scripts.WithCI("if [ -z \"$SDK\" ]; then exit 1; fi\nshellcheck a.sh"),
			Stages:     map[string]string{"ci-lint-shellcheck": "a.sh"},
			NotChecked: `whether CI gets there depends on [ -z "$SDK" ]`,
		},
		"a command that another job repeats with more than is here": {
			Files:      scripts.WithCI("bats test", "npm install semver\nbats test"),
			Stages:     map[string]string{"ci-test-bats": "bats test"},
			NotChecked: "it follows `npm install semver`, which cannot run",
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
		"the only tests cannot run": {lint.WithCI("lerna bootstrap\ntape x.js"), "TESTS_NOT_RUN "},
		"scripts in a test folder":  {lint.With("tests/01.sh", ""), "TESTS_NOT_RUN tests/01.sh"},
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

func TestExtraArgsReachAScript(t *testing.T) {
	files := stacktest.Files{"package.json": `{"scripts": {"lint": "eslint .", "test": "jest"}}`}
	for _, label := range []string{"lint", "test"} {
		config := stacktest.LoadHCL(t, files.Project(), `use "node" {
			stage "`+label+`" { extra_args = ["-x"] }
		}`)
		i := slices.IndexFunc(config.Stages, func(s dsl.Stage) bool { return s.Name == "node-"+label })
		got := strings.Join(config.Stages[i].Argv, " ")
		if strings.Count(got, " -- ") != 1 || !strings.HasSuffix(got, " -x") {
			t.Errorf("the command of %s is %q", label, got)
		}
	}
}

func TestTestsWaitForAGeneratorThatAlsoChecks(t *testing.T) {
	stages := stacktest.Files{"generate.sh": "msgfmt --check a.po"}.WithCI("sh generate.sh\nbats test").Stages(t)
	if needs := stages["ci-test-bats"].Needs; !slices.Contains(needs, "ci-check-generate") {
		t.Errorf("the tests need %q", needs)
	}
}

func TestAScriptThatNamesAnInstalledFileWaitsForTheFetch(t *testing.T) {
	files := stacktest.Files{
		"package.json":  `{"scripts": {"test": "jest"}, "dependencies": {"shop": "1"}}`,
		"check-copy.sh": "cmp node_modules/shop/a.js lib/a.js",
	}
	stage := files.WithCI("npm ci\nbash check-copy.sh").Stages(t)["ci-check-copy"]
	if !slices.Contains(stage.Needs, "node-fetch") {
		t.Errorf("%q needs %q", stage.Name, stage.Needs)
	}
}

func TestTheChecksOfAJobThatDeploysAreNamed(t *testing.T) {
	const commands = "    steps:\n    - run: bats t\n    - run: ./check.py\n    - run: ./ship\n"
	const steps = "    environment: staging\n" + commands
	for name, files := range map[string]stacktest.Files{
		"on any push": {".github/workflows/ci.yml": "on: push\njobs:\n  a:\n" + steps},
		"in a workflow named for that": {
			".github/workflows/publish.yml": "on: push\njobs:\n  a:\n" + commands,
		},
		"under a condition": {
			".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n    if: vars.PREVIEW\n" + steps,
		},
		"in GitLab": {
			".gitlab-ci.yml": "a:\n  environment: review\n  script:\n  - bats t\n  - ./check.py\n  - ./ship\n",
		},
	} {
		config := stacktest.Load(t, files.With("go.mod", "module a").With("a.go", "").Project())
		var named []string
		for _, entry := range config.NotChecked {
			named = append(named, entry.Command)
		}
		if !slices.Equal(named, []string{"bats t", "./check.py"}) {
			t.Errorf("%s: %q are named", name, named)
		}
	}
}

func TestAManualWaitsForTheModelOfItsAPI(t *testing.T) {
	stages := stacktest.Files{}.WithCI("api-extractor run\napi-documenter markdown").Stages(t)
	if got := stages["ci-build-api-documenter"].Needs; !slices.Contains(got, "ci-lint-api-extractor") {
		t.Errorf("the manual needs %q", got)
	}
}

func TestStepsThatAreNoChecksAndCanFailAreNamed(t *testing.T) {
	const rehearses = "it rehearses a release, and verify starts no tool that publishes"
	plans := map[string]stacktest.Plan{}
	for command, reason := range map[string]string{
		"black .":                                  "it only rewrites files, and fails only on one that does not parse",
		"alembic upgrade head":                     "it sets up a database that no check here uses",
		"goreleaser release --skip=sign,publish":   rehearses,
		"ansible-playbook --syntax-check site.yml": rehearses,
		"docker compose up -d --build":             "it needs Docker",
		"git submodule foreach 'make test'":        "it runs in each submodule",
		"git submodule foreach git fetch":          "",
		"poetry lock --check":                      "it needs the network",
		"npm ls --global":                          "",
	} {
		plans[command] = stacktest.Plan{
			Files:  stacktest.Files{"a": ""}.WithCI("bats t\n" + command),
			Stages: map[string]string{"ci-test-bats": ""}, NotChecked: reason,
		}
	}
	plans["packing"] = stacktest.Plan{
		Files:      stacktest.Files{"a": ""}.WithCI("cc -o shop a.c\nmkdir out\ncp shop a out\ntar czf shop.tgz out"),
		Stages:     map[string]string{"ci-build-cc": ""},
		NotChecked: "it packs what was built, and fails only if a file is missing",
	}
	plans["npm ls"] = stacktest.Plan{
		Files:  stacktest.Files{"a": ""}.WithCI("npm ls --depth 0"),
		Stages: map[string]string{"ci-check-npm-ls": "npm ls --depth 0"},
	}
	stacktest.WantPlans(t, plans)
}

func TestAPipelineMayHoldTheProgramThatItsJobBuilds(t *testing.T) {
	files, built := stacktest.Files{"a.c": ""}, map[string]string{"ci-build-cc": ""}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"alone": {
			Files:  files.WithCI("cc -o shop a.c\nbats t | ./shop"),
			Stages: map[string]string{"ci-build-cc": "", "ci-test-bats": "bats t | ./shop"},
		},
		"beside an unknown one": {
			Files:  files.WithCI("cc -o shop a.c\nbats t | ./shop | frobnicate"),
			Stages: built, NotChecked: "verify cannot tell whether it is a check",
		},
		"beside one that publishes": {
			Files:  files.WithCI("cc -o shop a.c\nbats t | ./shop | gh issue create"),
			Stages: built, NotChecked: "it also publishes or deploys",
		},
	})
}

func TestACheckOfFilesDoesNotWaitForTests(t *testing.T) {
	stacktest.Files{"a.md": ""}.WithCI("bats t\ncog --check *.md").WantNeeds(t, map[string]string{
		"ci-test-bats": "", "ci-check-cog": "",
	})
}

func TestAPackagesOwnProgramIsACheck(t *testing.T) {
	for _, bin := range []string{`"bin/shop.js"`, `{"shop": "./bin/shop.js"}`} {
		files := stacktest.Files{"package.json": `{"bin": ` + bin + `}`, "bin/shop.js": "", "bin/other.js": ""}
		stacktest.WantPlans(t, map[string]stacktest.Plan{bin: {
			Files:      files.WithCI("node bin/shop.js\nnode bin/other.js"),
			Stages:     map[string]string{"ci-check-shop": "node bin/shop.js"},
			NotChecked: "verify cannot tell whether it is a check",
		}})
	}
}

func TestAHookMayBeGivenAnotherVersionOfItsPackage(t *testing.T) {
	const hooks = "repos:\n- repo: https://github.com/biomejs/pre-commit\n  rev: v0.6.1\n  hooks:\n" +
		"  - {id: biome-ci, additional_dependencies: ['@biomejs/biome@1.9.4', .]}\n"
	stages := stacktest.Files{".pre-commit-config.yaml": hooks, "a.ts": ""}.Stages(t)
	got := strings.Join(stages["ci-fetch-biome"].Argv, " ")
	if !strings.HasSuffix(got, " @biomejs/biome@1.9.4") || strings.Contains(got, "0.6.1") {
		t.Errorf("Biome is fetched by %q", got)
	}
}

func TestALongScriptThatIsLeftOutGoesByItsStep(t *testing.T) {
	const workflow = `on: pull_request
jobs:
  a:
    steps:
      - name: Check the image
        run: |
          for tag in $(cat tags); do
            echo $tag
            docker run $tag
          done`
	left := stacktest.Load(t, stacktest.Files{".github/workflows/ci.yml": workflow}.Project()).NotChecked
	if len(left) != 1 || left[0].Command != `the step "Check the image"` {
		t.Errorf("not checked: %v", left)
	}
}

func TestAWholeJobKnowsWhatCIInstallsForIt(t *testing.T) {
	files := stacktest.Files{"Makefile": "all:\n\tcc a.c", "a.c": ""}.
		WithCI("make", "sudo apt install missing-lexer\nmake CFLAGS=-O0")
	project := files.Project()
	project.Installed = func(program string) bool { return program != "missing-lexer" }
	if got := stacktest.Stages(t, project)["ci-build-job-job1"].MissingPackages; len(got) != 1 {
		t.Errorf("the job lacks %q", got)
	}
}

func TestAStepThatSaysWhyItFailsKeepsItsCondition(t *testing.T) {
	const workflow = `on: pull_request
jobs:
  a:
    steps:
      - run: bats t
      - {id: tool, uses: goreleaser/goreleaser-action@v6, with: {install-only: true}}
      - if: steps.tool.outputs.version == ''
        run: echo "it has no version" && exit 1
      - {if: "steps.tool.outputs.version == ''", run: "false"}`
	stacktest.WantPlans(t, map[string]stacktest.Plan{"": {
		Stages:     map[string]string{"ci-test-bats": ""},
		Files:      stacktest.Files{".github/workflows/ci.yml": workflow},
		NotChecked: "whether CI gets there depends on steps.tool.outputs.version == ''",
	}})
}

func TestALinterThatAStepPinsHasTheVersionInGoMod(t *testing.T) {
	const workflow = `on: pull_request
jobs:
  a:
    steps:
      - uses: golangci/golangci-lint-action@v9
        with: {version: "${{ steps.pin.outputs.version }}"}`
	files := stacktest.Files{
		".github/workflows/ci.yml": workflow,
		"tools/go.mod":             "module tools\nrequire github.com/golangci/golangci-lint/v2 v2.3.4\n",
	}
	if got := files.Command(t, "ci-fetch-golangci-lint"); !strings.HasSuffix(got, "@v2.3.4") {
		t.Errorf("it is fetched by %q", got)
	}
}

func TestAJobThatRunsHereAndOnAnotherSystem(t *testing.T) {
	const workflow = `on: pull_request
jobs:
  a:
    strategy: {matrix: {os: [ubuntu-latest, windows-latest]}}
    runs-on: ${{ matrix.os }}
    steps:
      - run: bats ${{ matrix.os }}
  b:
    runs-on: windows-latest
    steps:
      - run: bats t`
	stacktest.WantPlans(t, map[string]stacktest.Plan{"": {
		Files:  stacktest.Files{".github/workflows/ci.yml": workflow},
		Stages: map[string]string{"ci-test-bats": ""}, NotChecked: "CI also runs it on Windows; CI runs it on Windows",
	}})
}

func TestAChangeThatTheChecksRunWithoutIsNamed(t *testing.T) {
	const reason = "the checks after it run without this change"
	files, built := stacktest.Files{"a.c": "", "old.h": ""}, map[string]string{"ci-build-cc": "cc a.c"}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"an edit":             {Files: files.WithCI("sed -i s/1/0/ a.h\ncc a.c"), Stages: built, NotChecked: reason},
		"a removal":           {Files: files.WithCI("rm old.h\ncc a.c"), Stages: built, NotChecked: reason},
		"with joined options": {Files: files.WithCI("sed -Ei s/1/0/ a.c\ncc a.c"), Stages: built, NotChecked: reason},
		"with a value of CI's": {
			Files: files.WithCI("sed -i s/1/$GITHUB_SHA/ a.c\ncc a.c"), Stages: built, NotChecked: reason,
		},
		"a patch":   {Files: files.WithCI("git apply ci.patch\ncc a.c"), Stages: built, NotChecked: reason},
		"an update": {Files: files.WithCI("npm update\ncc a.c"), Stages: built, NotChecked: reason},
		"an old version": {
			Files: files.WithCI("git checkout HEAD~1 -- old.h\ncc a.c"), Stages: built, NotChecked: reason,
		},
		"with find":     {Files: files.WithCI("find . -name '*.h' -delete\ncc a.c"), Stages: built, NotChecked: reason},
		"as root":       {Files: files.WithCI("sudo sed -i s/1/0/ a.c\ncc a.c"), Stages: built, NotChecked: reason},
		"of the branch": {Files: files.WithCI("git checkout HEAD^2\ncc a.c"), Stages: built},
		"between two runs": {
			Files:      files.WithCI("cc a.c\ncp old.h new.h\ncc a.c"),
			Stages:     map[string]string{"ci-build-cc": "", "ci-prepare-cp": ""},
			NotChecked: "`cc a.c` runs once here, and not again after `cp old.h new.h`",
		},
		"of no source":      {Files: files.WithCI("rm -rf out\ncc a.c"), Stages: built},
		"of CI's machine":   {Files: files.WithCI("sed -i s/1/0/ /etc/hosts\ncc a.c"), Stages: built},
		"after every check": {Files: files.WithCI("cc a.c\nrm old.h"), Stages: built},
	})
}

func TestAScriptThatConfiguresNeedsItsCompiler(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{"": {
		Files:      stacktest.Files{"configure": "", "a.c": ""}.WithCI("CC=missing-cc ./configure"),
		NotChecked: "missing-cc is not installed",
	}})
}

func TestAComparisonIsNoRedirection(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{"": {
		Files:  stacktest.Files{"check.py": ""}.WithCI("missing-check 'a >= 1'\npython check.py 'b = 1'"),
		Stages: map[string]string{"ci-check-check": "b = 1"}, NotChecked: "missing-check is not installed",
	}})
}

func TestAnInstallOfTheProjectForItsUsersIsNamed(t *testing.T) {
	const reason = "it installs the project as its users would"
	plans := map[string]stacktest.Plan{}
	for command, want := range map[string]string{
		"pipx install .": reason, "uv tool install ./cli": reason, "npm install -g .": reason, "npm link": reason,
		"cargo install --path . --root $RUNNER_TEMP": reason,
		"pipx install tox":                           "", "npm install .": "",
	} {
		plans[command] = stacktest.Plan{
			Files:  stacktest.Files{"a.c": ""}.WithCI(command + "\ncc a.c"),
			Stages: map[string]string{"ci-build-cc": "cc a.c"}, NotChecked: want,
		}
	}
	stacktest.WantPlans(t, plans)
}

func TestAnInstallOfTheBuildIsNamed(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{"": {
		Files: stacktest.Files{"configure": "", "a.c": ""}.
			WithCI("./configure\nmake\nDESTDIR=~/a make install-strip"),
		Stages:     map[string]string{"ci-build-configure": "", "ci-build-make": ""},
		NotChecked: "it installs what was built",
	}})
}

func TestAJobThatCanOnlyConfigureHasNoStage(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{"": {
		Files: stacktest.Files{"autogen.sh": "autoreconf", "configure.ac": "", "a.c": ""}.WithCI(
			"./autogen.sh\n./configure", "./autogen.sh\nCC=missing-cc ./configure"),
		Stages:     map[string]string{"ci-build-autogen": "", "ci-build-configure": ""},
		NotChecked: "missing-cc is not installed",
	}})
}

func TestTheOtherRowsOfALineAreCounted(t *testing.T) {
	const workflow = `on: pull_request
jobs:
  a:
    strategy: {matrix: {level: [0, 1, 2, 3]}}
    steps: [{run: "cc a.c -O${{ matrix.level }}"}]`
	stacktest.WantPlans(t, map[string]stacktest.Plan{"": {
		Files:      stacktest.Files{".github/workflows/ci.yml": workflow, "a.c": ""},
		Stages:     map[string]string{"ci-build-cc": "-O0"},
		NotChecked: "it belongs to another row of the matrix (and 2 more from that line)",
	}})
}

func TestTestsMayEditAFixtureUnlessCIAsksWhatChanged(t *testing.T) {
	for commands, want := range map[string]bool{"bats t": true, "bats t\ngit diff --exit-code": false} {
		allowed := glob.Set(stacktest.Files{}.WithCI(commands).Stages(t)["ci-test-bats"].DiscardEdits)
		if got := allowed.Match("t/fixtures/a/README.md"); got != want || allowed.Match("t/a.bats") {
			t.Errorf("with %q, the tests may edit %q", commands, allowed)
		}
	}
}
