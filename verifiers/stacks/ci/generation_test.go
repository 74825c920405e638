package ci_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestGeneratorsAreJudgedAfterTheirFormatter(t *testing.T) {
	const compare = "\ngit diff --exit-code"
	files := stacktest.Files{"gen.sh": "echo a >a.sh", "emit.py": "", "api/gen.py": ""}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"a script": {
			Files:  files.WithCI("sh gen.sh\nshfmt -w ." + compare),
			Stages: map[string]string{"ci-check-gen": "sh gen.sh\nshfmt -w .", "ci-format-shfmt": "shfmt -w ."},
		},
		"a program of unknown purpose": {
			Files:  files.WithCI("python emit.py\nshfmt -w ." + compare),
			Stages: map[string]string{"ci-check-emit": "python emit.py\nshfmt -w .", "ci-format-shfmt": ""},
		},
		"in another folder": {
			Files:  files.WithCI("(cd api; python gen.py)\nshfmt -w ." + compare),
			Stages: map[string]string{"ci-check-gen": "(cd ./api && python gen.py)\nshfmt -w .", "ci-format-shfmt": ""},
		},
		"in a task that installs": {
			Files: files.With("Makefile", "all:\n\tgo install a.example/fmt/gofumpt@v1\n\tsh gen.sh\n\tgofumpt -w .\n").
				WithCI("make all" + compare),
			Stages: map[string]string{
				"ci-fetch-gofumpt": "gofumpt@v1", "ci-check-gen": "sh gen.sh\ngofumpt -w .", "ci-format-gofumpt": "",
			},
		},
		"with an install between": {
			Files: files.With("go.mod", "module a\n").With("a.go", "package a\n").
				WithCI("sh gen.sh\ngo mod tidy\ngofmt -w ." + compare),
			Stages: map[string]string{
				"ci-check-gen": "sh gen.sh\ngofmt -w .", "ci-format-gofmt": "", "go-tidy": "-diff",
				"go-test": "", "go-vet?": "",
			},
		},
		"with no formatter here": {
			Files:      files.WithCI("sh gen.sh\nshfmt -w ." + compare),
			Lacks:      "shfmt",
			Stages:     map[string]string{},
			NotChecked: "shfmt is not installed",
		},
		"with no generator here": {
			Files:      files.WithCI("protoc a.proto\nshfmt -w ." + compare),
			Lacks:      "protoc",
			Stages:     map[string]string{"ci-format-shfmt": "shfmt -w ."},
			NotChecked: "protoc is not installed",
		},
		"a formatter that comes first": {
			Files:  files.WithCI("shfmt -w .\npython api/gen.py" + compare),
			Stages: map[string]string{"ci-check-gen": "python api/gen.py", "ci-format-shfmt": ""},
		},
	})
}

func TestScriptsRunWithoutTheirNeedlessInstalls(t *testing.T) {
	script := func(lines string) stacktest.Files {
		return stacktest.Files{"test.sh": lines + "\nout=$(mktemp)\nbats test >$out"}.WithCI("sh test.sh")
	}
	const installs = "it installs or downloads as it goes, and checks have no network"
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"a usual component": {
			Files:  script("rustup component add clippy"),
			Stages: map[string]string{"ci-test-test": "rustup component add clippy sh test.sh"},
		},
		"a tool": {
			Files:  script("go install a.example/bats@v1"),
			Lacks:  "bats",
			Stages: map[string]string{"ci-fetch-bats": "a.example/bats@v1", "ci-test-test": "sh test.sh"},
		},
		"another component":  {Files: script("rustup component add miri"), NotChecked: installs},
		"a computed version": {Files: script("go install a.example/bats@$(cat version)"), NotChecked: installs},
	})
}

func TestAssertionsBesideAQuestionToGitAreNamed(t *testing.T) {
	const reason = "its script asks git what has changed, and verify checks only that"
	generated := map[string]string{"ci-check-gen": "python gen.py"}
	after := func(lines string) stacktest.Files {
		return stacktest.Files{"gen.py": ""}.WithCI("python gen.py\n" + lines)
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"about a file": {
			Files:  after(`if [ -n "$(git status --porcelain)" ] || ! grep -q a VERSION; then exit 1; fi`),
			Stages: generated, NotChecked: reason,
		},
		"about its answer": {
			Files:  after("changed=$(git status --porcelain)\nif [[ -n $changed ]]; then exit 1; fi"),
			Stages: generated,
		},
		"in a pipe": {Files: after("if git status --porcelain | grep .; then exit 1; fi"), Stages: generated},
	})
}
