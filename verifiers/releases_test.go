package verifiers_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestOtherReleasesAreNamed(t *testing.T) {
	const ci, goRelease = ".github/workflows/ci.yml", "go1.25.1\n"
	job := func(matrix, action, input, command string) string {
		return "on: pull_request\njobs:\n  test:\n    strategy: {matrix: {go: [" + matrix + "]}}\n    steps:\n" +
			"      - {uses: actions/setup-" + action + "@v5, with: {" + input + "}}\n      - run: " + command + "\n"
	}
	module := stacktest.Files{"go.mod": "module a\n\ngo 1.22.0\n", "a.go": "", "a_test.go": ""}
	withGo := func(matrix, input, reason string) stacktest.Plan {
		return stacktest.Plan{
			Files: module.With(ci, job(matrix, "go", input, "go test ./...")), Release: goRelease, NotChecked: reason,
			Stages: map[string]string{"go-test": "", "go-vet?": ""},
		}
	}
	named := func(name string) string { return "it runs with this machine's " + name }
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"an older Go":          withGo("1", "go-version: 1.24.x", named("Go 1.25")),
		"a newer one":          withGo("1", "go-version: 1.26", named("Go 1.25")),
		"that of go.mod":       withGo("1", "go-version-file: go.mod", named("Go 1.25")),
		"a matrix of one":      withGo("1.21", "go-version: '${{ matrix.go }}'", named("Go 1.25")),
		"the same release":     withGo("1", "go-version: 1.25.0", ""),
		"the latest of a kind": withGo("1", "go-version: ^1.20", ""),
		"the latest of all":    withGo("1", "go-version: 1.x", ""),
		"one that another job works out": withGo("1", "go-version: '${{ needs.a.outputs.oldest }}'",
			"only CI knows that version, so it runs with this machine's"),
		"a matrix is named once": withGo("1.21, 1.22", "go-version: '${{ matrix.go }}'",
			"its commands run once here, with this machine's tools; CI runs them with each of go=1.21|1.22"),
		"Node.js from a file": {
			Files: stacktest.Files{"package.json": `{"scripts": {"test": "node --test"}}`, ".nvmrc": "v18.2\r\n"}.
				With(ci, job("1", "node", "node-version-file: .nvmrc", "npm test")),
			Release: "#define NODE_MAJOR_VERSION 20", NotChecked: named("Node.js 20"),
			Stages: map[string]string{"node-test": ""},
		},
		"Java by its old number": {
			Files: stacktest.Files{"pom.xml": "<project/>"}.
				With(ci, job("1", "java", "java-version: 1.8", "mvn test")),
			Release: `JAVA_VERSION="17.0.2"`, NotChecked: named("Java 17"),
			Stages: map[string]string{"maven-test": ""},
		},
	})
}
