package golang_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestStages(t *testing.T) {
	stacktest.WantStages(t, map[string]stacktest.Case{
		"a module that pins tools": {
			Files: stacktest.Files{"tools/go.mod": "", "tools/tools.go": "//go:build tools"},
			Want:  "",
		},
		"nested Go modules": {
			Files: stacktest.Files{"go.mod": "", "a.go": "", "v2/go.mod": "", "v2/a.go": ""},
			Want:  "go-fetch go-fetch:v2 go-test go-test:v2 go-vet go-vet:v2",
		},
		"a Go workspace": {
			Files: stacktest.Files{
				"go.work":  "\ufeffuse (\r\n\t./a\r\n)\r\n",
				"a/go.mod": "", "a/a.go": "", "b/go.mod": "", "b/b.go": "",
			},
			Want: "go-fetch go-fetch:b go-test go-test:b go-vet go-vet:b",
		},
		"a Go linter set up above": {
			Files: stacktest.Files{".golangci.yml": "", "a/go.mod": "", "a/a.go": ""},
			Want:  "go-fetch:a go-lint:a go-test:a",
		},
	})
}

func TestAModuleThatNoCheckUsesIsNoGate(t *testing.T) {
	module := func(dir string) stacktest.Files {
		return stacktest.Files{dir + "/go.mod": "not a module", dir + "/a.go": "package a\n"}.WithCI("bats t")
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"among tests": {Files: module("tests/syntax/go"), Stages: map[string]string{"ci-test-bats": ""}},
		"elsewhere": {Files: module("scripts"), Stages: map[string]string{
			"ci-test-bats": "", "go-fetch:scripts?": "", "go-test:scripts?": "", "go-vet:scripts?": "",
		}},
	})
}
