package verifiers_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/verify/dsl"
	"example.com/verify/internal/glob"
	"example.com/verify/verifiers"
	"example.com/verify/verifiers/stacktest"
)

func TestStages(t *testing.T) {
	stacktest.WantStages(t, map[string]stacktest.Case{
		"nothing": {Files: stacktest.Files{"README.md": ""}, Want: ""},
		"several stacks": {
			Files: stacktest.Files{"go.mod": "", "a.go": "", "services/api/pom.xml": "", "-app/build.gradle": ""},
			Want: "go-fetch go-test go-vet gradle-fetch:-app gradle-test:-app " +
				"maven-fetch:services:api maven-test:services:api",
		},
		"fixtures": {Files: stacktest.Files{
			"pom.xml": "", "src/it/a/pom.xml": "", "src/test/resources/pom.xml": "", "a/testdata/pom.xml": "",
			"node_modules/a/pom.xml": "", "vendor/a/pom.xml": "", ".cache/pom.xml": "", "Examples/a/pom.xml": "",
		}, Want: "maven-fetch maven-test"},
	})
}

func TestPresetCommands(t *testing.T) {
	for _, tc := range []struct {
		files       stacktest.Files
		stage, want string
	}{
		{stacktest.Files{"go.mod": "", "a.go": "", "vendor/modules.txt": ""}, "go-fetch", "go version"},
		{
			stacktest.Files{"go.mod": "tool example.com/v2/cmd/golangci-lint\r\n", "a.go": "", ".golangci.yml": ""},
			"go-lint", "go tool golangci-lint run",
		},
		{
			stacktest.Files{"pom.xml": "", "mvnw": "", ".mvn/wrapper/maven-wrapper.properties": ""},
			"maven-test", "./mvnw ",
		},
		{stacktest.Files{"pom.xml": "", "mvnw": ""}, "maven-test", "mvn "},
		{
			stacktest.Files{"build.gradle": "", "gradlew": "", "gradle/wrapper/gradle-wrapper.properties": ""},
			"gradle-test", " ./gradlew ",
		},
		{
			stacktest.Files{"Cargo.toml": ""}, "cargo-test", "cargo test",
		},
	} {
		got := strings.Join(tc.files.Stages(t)[tc.stage].Argv, " ")
		if !strings.HasPrefix(got, tc.want) && !strings.Contains(got, " gradle"+tc.want) {
			t.Errorf("%s runs %q, want it to start with %q", tc.stage, got, tc.want)
		}
	}
}

func TestReportsAreDueOnlyWithTests(t *testing.T) {
	for file, want := range map[string]int{
		"src/test/java/CartTest.java": 1, "src/test/kotlin/CartTest.kt": 1, "src/test/java/CartIT.java": 0,
		"src/test/resources/CartTest.java": 0, "src/main/java/CartTest.java": 0,
	} {
		stages := stacktest.Files{"pom.xml": "", "build.gradle": "", file: ""}.Stages(t)
		for _, name := range []string{"maven-test", "gradle-test"} {
			if got := len(stages[name].Reports); got != want {
				t.Errorf("with %s, %s has %d reports, want %d", file, name, got, want)
			}
		}
	}
}

func TestAwkwardFolderNames(t *testing.T) {
	dirs := []string{"a b", "a_b", "a:b", "a/b", `"q"`, "${x}", "%{if}", "[a]", "{a,b}", "*", "!a", "~", "é", "a\n# b"}
	files := stacktest.Files{}
	for _, dir := range dirs {
		files[dir+"/pom.xml"] = ""
	}
	var got []string
	for name, stage := range files.Stages(t) {
		if !strings.HasPrefix(name, "maven-test") {
			continue
		}
		got = append(got, stage.Dir)
		for _, dir := range dirs {
			if writes := glob.Set(stage.Outputs).Match(dir + "/target/A.class"); writes != (dir == stage.Dir) {
				t.Errorf("the stage in %q may write in %q: %v", stage.Dir, dir, writes)
			}
		}
	}
	slices.Sort(got)
	if diff := cmp.Diff(slices.Sorted(slices.Values(dirs)), got); diff != "" {
		t.Error(diff)
	}
}

func TestOutputsAreDeclaredAndChangeNoStage(t *testing.T) {
	files := stacktest.Files{
		"package.json":   `{"scripts": {"test": "vitest", "build": "tsc"}}`,
		"tsconfig.json":  `{"compilerOptions": {"outDir": "lib"}}`,
		".yarnrc.yml":    "",
		"yarn.lock":      "",
		"pyproject.toml": "[build-system]\n[project]\ndependencies = ['six']",
		"test_a.py":      "",
		"Cargo.toml":     "",
		"CMakeLists.txt": "project(a)",
	}
	before := files.Stages(t)
	for stage, outputs := range map[string]string{
		"node-fetch": "node_modules/a/package.json .yarn/unplugged/a/package.json .pnp.cjs",
		"node-build": "lib/a.js",
		"node-test": "coverage/a/index.html .nyc_output/a.json node_modules/.vite/vitest/results.json " +
			"node_modules/.cache/nyc/a.js",
		"python-fetch": "src/a.egg-info/PKG-INFO",
		"python-test":  ".coverage .coverage.host.1 .pytest_cache/v/a tests/__pycache__/test_a.pyc",
		"cargo-fetch":  "Cargo.lock",
		"cargo-test":   "target/debug/a",
		"cmake-build":  "build/verify/_deps/a/CMakeLists.txt",
	} {
		for name := range strings.FieldsSeq(outputs) {
			if files[name] = ""; !glob.Set(before[stage].Outputs).Match(name) {
				t.Errorf("%s may not write %s", stage, name)
			}
		}
	}
	if after := files.Stages(t); !reflect.DeepEqual(before, after) {
		t.Errorf("the outputs changed the stages:\n%+v\n%+v", before, after)
	}
}

func TestManyProjects(t *testing.T) {
	const maxBuilds = 300
	files := stacktest.Files{}
	for i := range maxBuilds {
		files[fmt.Sprintf("services/service-%d/settings.gradle", i)] = ""
	}
	if got := len(files.Stages(t)); got != 2*maxBuilds {
		t.Errorf("got %d stages, want %d", got, 2*maxBuilds)
	}
	files["pom.xml"] = ""
	if _, err := verifiers.Detect(files.Project()); err == nil {
		t.Error("one project too many was not refused")
	}
}

func TestUnreadableMarker(t *testing.T) {
	p, denied := stacktest.Files{"pom.xml": ""}.Project(), errors.New("denied")
	p.Read = func(string) ([]byte, error) { return nil, denied }
	if _, err := verifiers.Detect(p); !errors.Is(err, denied) {
		t.Errorf("got %v, want the error of the read", err)
	}
}

func TestExpandedPresetsGiveTheSameStages(t *testing.T) {
	want := stacktest.Load(t, stacktest.Files{
		"go.work":             "use .",
		"a.go":                "",
		".golangci.yml":       "",
		"~/pom.xml":           "",
		"!a/build.gradle":     "",
		"${x}/Cargo.toml":     "",
		"${x}/rustfmt.toml":   "",
		"[a]/CMakeLists.txt":  "project(a)\nenable_testing()",
		"py/test_a.py":        "",
		"c/Makefile":          "test: a.o",
		"c/a.c":               "",
		"m/meson.build":       "project('a')",
		"py/requirements.txt": "six",
		"package.json":        `{"scripts": {"test": "jest"}, "dependencies": {"jest": "29"}}`,
	}.Project())
	text := verifiers.Expanded(want)
	got, err := dsl.Load([]dsl.Source{{Name: "verify.hcl", Text: text}}, stacktest.Options(nil))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	diff := cmp.Diff(
		want.Stages,
		got.Stages,
		cmpopts.IgnoreFields(dsl.Stage{}, "Declared", "Use", "BuiltIn", "Installs"),
		cmpopts.EquateEmpty(),
	)
	if diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(want.Integrity, got.Integrity); diff != "" {
		t.Error(diff)
	}
}

func TestANewMemberOfAWorkspaceIsTestedWithABase(t *testing.T) {
	load := func(files stacktest.Files) (*dsl.Config, *verifiers.Survey) {
		survey, err := verifiers.Detect(files.Project())
		if err != nil {
			t.Fatal(err)
		}
		return stacktest.Load(t, files.Project()), survey
	}
	old := stacktest.Files{"go.work": "use ./a", "a/go.mod": "", "a/a.go": ""}
	base, before := load(old)
	now, after := load(old.With("go.work", "use ./a\nuse ./b").With("b/go.mod", "").With("b/b_test.go", ""))
	verifiers.Merge(base, before, now, after)
	if !slices.ContainsFunc(
		base.Stages,
		func(s dsl.Stage) bool { return s.Argv[1] == "test" && slices.Contains(s.Argv, "./b/...") },
	) {
		t.Error("no stage tests the new module")
	}
}

func TestEveryStackIsFormatted(t *testing.T) {
	for _, stack := range verifiers.Stacks() {
		text, _ := fs.ReadFile(stack.Files, "stack.hcl")
		formatted, err := dsl.Format(dsl.Source{Name: stack.Name, Text: text})
		if err != nil || !bytes.Equal(formatted, text) {
			t.Errorf("the stack.hcl of %s is not as verify fmt leaves it: %v", stack.Name, err)
		}
	}
}

func BenchmarkDetectAmongManyFiles(b *testing.B) {
	files := stacktest.Files{"go.mod": "", "settings.gradle": ""}
	for i := range 500_000 {
		files[fmt.Sprintf("m%d/src/main/java/F%d.java", i%50, i)], files[fmt.Sprintf("m%d/pom.xml", i%50)] = "", ""
	}
	p := files.Project()
	for b.Loop() {
		if _, err := verifiers.Detect(p); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAPresetHasTimeForALongSuite(t *testing.T) {
	if got := (stacktest.Files{"a": ""}).WithCI("bats t").Stages(t)["ci-test-bats"].Timeout; got != 30*time.Minute {
		t.Errorf("the tests may run for %s", got)
	}
}

func TestATemplateIsNoProject(t *testing.T) {
	for text, isBroken := range map[string]bool{
		`{"scripts": {"lint": "docker ps -f '{{.ID}}'",}}`: true,
		`{{"name": "a"}`: true,
		"{\n<% if (name) { %>\"name\": \"a\"<% } %>\n}":             false,
		"{\"scripts\": {\"test\": \"docker ps -f '{{.ID}}'\"},\n,}": true,
	} {
		project := stacktest.Files{"go.mod": "module shop", "a_test.go": "", "blueprints/package.json": text}.Project()
		if problems := stacktest.Load(t, project).Problems; (problems != nil) != isBroken {
			t.Errorf("with %q, the problems are %v", text, problems)
		}
	}
}
