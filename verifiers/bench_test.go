package verifiers_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/verify/verifiers"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/stacktest"
)

// manyProjects has 300 projects of five stacks, of 30 files each, and a workflow with a job for each.
func manyProjects() stacktest.Files {
	kinds := []struct{ manifest, text, source, commands string }{
		{"go.mod", "module a\n", "a%d_test.go", "go vet ./... && go test -race ./..."},
		{
			"package.json",
			`{"scripts": {"lint": "eslint .", "test": "jest"}, "devDependencies": {"jest": "29"}}`,
			"a%d.test.js",
			"npm ci && npm run lint && npm test",
		},
		{
			"pyproject.toml",
			"[project]\ndependencies = ['pytest', 'ruff']\n[tool.ruff]\n",
			"test_%d.py",
			"pip install . && ruff check && pytest",
		},
		{"Cargo.toml", "[package]\nname = 'a'\n", "src/a%d.rs", "cargo test --locked"},
		{"pom.xml", "<project></project>", "src/test/java/A%dTest.java", "mvn -B verify"},
	}
	files := stacktest.Files{}
	var workflow strings.Builder
	workflow.WriteString("on: pull_request\njobs:\n")
	for i := range 300 {
		kind, dir := kinds[i%len(kinds)], fmt.Sprintf("services/s%d", i)
		files[dir+"/"+kind.manifest] = kind.text
		for n := range 30 {
			files[dir+"/"+fmt.Sprintf(kind.source, n)] = ""
		}
		fmt.Fprintf(&workflow, "  s%d:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n"+
			"      - run: %s\n        working-directory: %s\n", i, kind.commands, dir)
	}
	return files.With(".github/workflows/ci.yml", workflow.String())
}

// BenchmarkDetect300Projects reads the workflow, finds the projects and settles their checks.
func BenchmarkDetect300Projects(b *testing.B) {
	p := manyProjects().Project()
	for b.Loop() {
		p.Declared = declared.Read(declared.Tree{Files: p.Files, Read: p.Read})
		if _, err := verifiers.Detect(p); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLoad300Projects also evaluates their modules.
func BenchmarkLoad300Projects(b *testing.B) {
	p := manyProjects().Project()
	for b.Loop() {
		stacktest.Load(b, p)
	}
}
