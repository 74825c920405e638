package golang_test

import (
	"runtime"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

type stages = map[string]string

func TestClaims(t *testing.T) {
	module := stacktest.Files{"go.mod": "", "a.go": ""}
	workspace := stacktest.Files{
		"go.work": "use ./a\nuse ./b", "a/go.mod": "", "a/a.go": "", "b/go.mod": "", "b/b_test.go": "",
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"no CI": {Files: module, Stages: stages{"go-test": "-count=1 ./...", "go-vet": "go vet ./..."}},
		"an install of the project's own packages is a build": {
			Files:  module.WithCI("go install -v -tags pro ./cmd/...\ngo install x.org/tool@v1 ./a@v1\ngo vet ."),
			Stages: stages{"go-build": "/dev/null -tags pro ./cmd/...", "go-test": "./...", "go-vet": "vet ."},
		},
		"flags, and a linter that CI does not run": {
			Files: module.With(".golangci.yml", "version: 2").WithCI(
				"go test -v -tags a -p 1 -coverprofile=out/c.txt ./...",
				"go test -race ./...", "gotestsum -f dots -- --race ./...",
				"gotestsum --raw-command -- go test -json -race ./..."),
			Stages: stages{
				"go-test": "-count=1 -tags a -p=1 ./...", "go-test-race": "-count=1 -race ./...", "go-lint?": "./...",
			},
		},
		"an empty value is still a value": {
			Files:  module.WithCI(`go test -tags "" ./...`),
			Stages: stages{"go-test": "-count=1 -tags  ./...", "go-vet?": "./..."},
		},
		"old settings of a linter that CI does not run": {
			Files:  module.With(".golangci.yml", "linters: {}").WithCI("go test ./..."),
			Stages: stages{"go-test": "./...", "go-vet?": "./..."},
		},
		"tests beside benchmarks, and through another program": {
			Files:  module.WithCI("go test -race -bench . -benchmem ./...\ngo test -exec wine ./..."),
			Stages: stages{"go-test": "-count=1 -race ./...", "go-vet?": "./..."},
			NotChecked: "its tests run here, and its benchmarks do not; " +
				"it starts its tests through wine, which verify does not set up",
		},
		"the build tags of a script": {
			Files:  module.WithCI(`go test -tags fts5 -ldflags "-X a.v=$(date)" ./...`),
			Stages: stages{"go-test": "-count=1 -tags=fts5 ./...", "ci-test-go": "./...", "go-vet?": "./..."},
		},
		"a generator that the job builds": {
			Files: module.With("gen.go", "//go:generate stringer -type=Size").WithCI(
				"go install golang.org/x/tools/cmd/stringer\ngo generate ./...\ngo test ./...\ngit diff --exit-code"),
			Stages: stages{
				"ci-check-go-generate": `cmd/stringer; PATH=$bin:$PATH exec "$@" go go generate ./...`,
				"go-test":              "./...", "go-vet?": "./...",
			},
		},
		"the tools of go.mod": {
			Files: module.With("go.mod", "module a\ntool x.org/mockgen").With("gen.go", "//go:generate mockgen a").
				WithCI("go install tool\ngo generate ./...\ngit diff --exit-code"),
			Stages: stages{
				"ci-check-go-generate": `x.org/mockgen; PATH=$bin:$PATH exec "$@" go go generate ./...`,
				"go-test":              "./...", "go-vet?": "./...",
			},
		},
		"a module whose tests in CI cannot run here": {
			Files:      stacktest.Files{"it/go.mod": "", "it/a_test.go": ""}.WithCI("xo\nserve &\ngo test -C it ./..."),
			Stages:     stages{"ci-lint-xo": "", "go-test:it": "./...", "go-vet:it?": "./..."},
			NotChecked: "it needs a program that CI starts in the background",
		},
		"a few tests by name are not the tests": {
			Files:      module.WithCI("go vet -tags a ./...\ngo test -run TestA .\ngo test -fuzz FuzzA ."),
			Stages:     stages{"go-test": "-run TestA .", "go-test-2": "-count=1 ./...", "go-vet": "-tags a ./..."},
			NotChecked: "it fuzzes, and so may fail on any day",
		},
		"packages that CI forgets": {
			Files:  module.With("b/b_test.go", "").WithCI("go vet .\ngo test"),
			Stages: stages{"go-test": "-count=1", "go-test-2": "./b", "go-vet": "vet ."},
		},
		"packages that CI leaves to a build tag": {
			Files: module.With("b/b_test.go", "//go:build slow").With("c/d/d_test.go", "").
				WithCI("go vet .\ngo test ./c/..."),
			Stages: stages{"go-test": "./c/...", "go-vet": "vet ."},
		},
		"packages that are built with no tag": {
			Files: module.With("b/b_test.go", "//go:build !plan9\n\npackage b").With("c/c_plan9_test.go", "package c").
				WithCI("go vet .\ngo test"),
			Stages: stages{"go-test": "-count=1", "go-test-2": " ./b", "go-vet": "vet ."},
		},
		"a vendor folder that CI makes": {
			Files:  module.WithCI("go vet .\ngo mod vendor\ngo test -mod=vendor"),
			Stages: stages{"ci-prepare-go-mod": "go mod vendor", "go-test": "", "go-vet": "vet ."},
		},
		"packages that a script chooses": {
			Files:  module.WithCI("go vet .\ngo test $(go list ./... | grep -v e2e)"),
			Stages: stages{"ci-test-go": "grep -v e2e)", "go-vet": "vet ."},
		},
		"a task that tells its tests where its build is": {
			Files: module.
				With("Makefile", "export BIN = $(CURDIR)/a\ne2e:\n\tgo build -o a .\n\tgo test -tags e2e ./e2e\n").
				WithCI("go vet .\ngo test ./...\nmake e2e"),
			Stages: stages{"go-vet": "vet .", "go-test": "./...", "ci-test-make-e2e": "make e2e"},
		},
		"go mod tidy, with a module that only pins tools": {
			Files: module.With("tools/go.mod", "").
				WithCI("go vet .\ngo mod tidy\ngit diff --exit-code", "cd tools\ngo mod tidy -diff"),
			Stages: stages{
				"go-test": "./...", "go-vet": "vet .", "go-tidy": "tidy -diff", "go-tidy:tools": "tidy -diff",
			},
		},
		"go mod tidy by itself, which fails on an import that nothing provides": {
			Files:  module.WithCI("go mod tidy -v\ngo vet ."),
			Stages: stages{"go-test": "./...", "go-vet": "vet .", "go-tidy": "go mod tidy"},
		},
		"tools that a go.mod pins": {
			Files: module.With("tools/go.mod", "").With("Makefile", "lint:\n\tmissinglint ./...\n").WithCI(
				"go tool staticcheck ./...\ngo tool -modfile=tools/go.mod golangci-lint run -v",
				"(cd tools && go install example.com/missinglint)\nmake lint"),
			Stages: stages{
				"go-test": "./...", "go-fetch-tools": "download -modfile=tools/go.mod",
				"go-lint":             "go tool -modfile=tools/go.mod golangci-lint run --allow-parallel-runners",
				"ci-lint-staticcheck": "go tool staticcheck ./...",
				"ci-lint-missinglint": "go run -modfile=tools/go.mod example.com/missinglint ./...",
			},
		},
		"a generator with a go.mod of its own": {
			Files: module.With("dev.mod", "").With("b/b.go", "//go:generate go run -modfile=../dev.mod gen.go\n").
				WithCI("go vet .\ngo generate ./...\ngit diff --exit-code"),
			Stages: stages{
				"go-test": "./...", "go-vet": "vet .", "go-fetch-tools": "download -modfile=dev.mod",
				"ci-check-go-generate": "go generate ./...",
			},
		},
		"a toolchain that CI asks for": {
			Files:  module.WithCI("GOTOOLCHAIN=go1.24.1 go test ./...\ngo vet ."),
			Stages: stages{"go-test": "./...", "go-vet": "vet .", "go-fetch-toolchain": "go version"},
		},
		"tools that CI installs": {
			Files: module.With("a.go", "//go:generate stringer -type A\n").WithCI(
				"curl -sSfL https://example.com/golangci-lint/install.sh | sh -s -- -b bin v2.1.0\n"+
					"bin/golangci-lint run",
				"go install example.com/stringer@v1.0.0\ngo install example.com/other@v1\n"+
					"go generate ./...\ngit diff --exit-code",
				"go run honnef.co/go/tools/cmd/staticcheck@2023.1 ./..."),
			Stages: stages{
				"go-test": "./...", "ci-fetch-golangci-lint": "golangci-lint@v2.1.0",
				"ci-lint-golangci-lint": "golangci-lint run",
				"ci-fetch-stringer":     "stringer@v1.0.0", "ci-check-go-generate": "go generate ./...",
			},
			NotChecked: "staticcheck 2023.1 does not work with Go 1.24 or later",
		},
		"a tool in a script, and a filter for the results": {
			Files: module.WithCI("go test -json -race ./... | tparse",
				"go vet .\ngo install example.com/missing-lint@v1\ntest -z \"$(missing-lint -l .)\""),
			Stages: stages{
				"go-test": "-race ./...", "go-vet": "vet .",
				"ci-fetch-missing-lint": "missing-lint@v1", "ci-lint-missing-lint": "/dev/stderr)\"",
			},
		},
		"a generator and a filter that go.mod pins": {
			Files:  module.WithCI("go tool mockery\ngo test -race ./... | go tool go-junit-report >a.xml\ngo vet ."),
			Stages: stages{"ci-prepare-mockery": "go tool mockery", "go-test": "-race ./...", "go-vet": "vet ."},
		},
		"a program that go vet starts": {
			Files:  module.WithCI("go build ./cmd/own\ngo vet -vettool=./own ./...\ngo test ./..."),
			Stages: stages{"ci-build-go-build": "go build ./cmd/own", "ci-lint-go-vet": "./...", "go-test": ""},
		},
		"generated code that is not committed": {
			Files:  module.With(".gitignore", "*_gen.go\n").WithCI("go generate ./...\ngo vet ."),
			Stages: stages{"ci-prepare-go-generate": "./...", "go-vet": "vet .", "go-test": "./..."},
		},
		"a go.work that CI makes": {
			Files: module.With("b/go.mod", "").With("b/b.go", "").
				WithCI("go work init . b\ngo vet .\ngo test ./b/..."),
			Stages:     stages{"go-test": "./...", "go-vet": "vet .", "go-test:b?": "./..."},
			NotChecked: "it tests another module, and so needs a go.work that is not in the project",
		},
		"the project's own linter, and a tool in its bin folder": {
			Files: module.With("go.mod", "module example.com/missing-lint/v2").
				WithCI("go vet .\ngo install\nmissing-lint ./...\n./bin/govulncheck ./..."),
			Stages: stages{
				"go-build": "missing-lint/v2",
				"go-test":  "./...", "go-vet": "vet .",
				"ci-lint-missing-lint": "go run example.com/missing-lint/v2 ./...",
			},
			NotChecked: "it needs the network",
		},
		"tests for another machine": {
			Files:      module.WithCI("go vet .\nGOARCH=mips go test -short ./..."),
			Stages:     stages{"go-test": "-count=1 ./...", "go-vet": "vet ."},
			NotChecked: "the sandbox runs only programs for " + runtime.GOOS + "/" + runtime.GOARCH,
		},
		"a program that a later step runs": {
			Files: module.With("e2e.sh", "").WithCI("go vet .\ngo build .\nsh e2e.sh"),
			Stages: stages{
				"go-test": "./...", "go-vet": "vet .", "ci-build-go-build": "go build .", "ci-test-e2e": "e2e.sh",
			},
		},
		"a nested module has its own commands": {
			Files: module.With("v2/go.mod", "").With("v2/a.go", "").
				WithCI("go test -C v2 -short ./...\nGOOS=plan9 go build ./..."),
			Stages: stages{
				"go-test": "-count=1 ./...", "go-test:v2": "-short ./...", "go-build": "./...",
				"go-vet?": "./...", "go-vet:v2?": "./...",
			},
		},
		"a module that CI adds for the tests": {
			Files: module.With("b_test.go", `const source = "example.org/added/v2"`).
				WithCI("go get -t ./... example.org/added/v2@v2.1.0 example.org/tool\ngo test ./..."),
			Stages: stages{
				"go-fetch-added": "go get example.org/added/v2@v2.1.0", "go-test": "./...", "go-vet?": "./...",
			},
		},
		"a module of a workspace that CI forgets": {
			Files:  workspace.WithCI("go vet ./a/... ./b/...\ncd a\ngo test ./..."),
			Stages: stages{"go-test:a": "-count=1 ./...", "go-test": "-count=1 ./b", "go-vet": "./b/..."},
		},
	})
}
