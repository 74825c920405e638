package dsl_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/result"
)

const protoModule = `
variable "strict" { default = false }
defaults { env = { TOOL = "buf" } }
stage "build" {
  command = ["sh", "-c", file("build.sh"), var.dir]
  inputs  = ["**/*.proto", "!old/**", "/buf.yaml"]
  outputs = ["gen/"]
}
stage "lint" {
  needs   = [stage.build]
  command = concat(["buf", "lint"], var.strict ? ["--strict"] : [], fileset("*.go"))
}
integrity { protect = ["buf.lock"] }
`

// toolStack has a project in every folder but "empty".
func toolStack() dsl.Stack {
	type facts struct {
		CacheDir string
		Tests    []dsl.Check
		Lints    []dsl.Check
	}
	return dsl.Stack{
		Name: "tool",
		Files: fstest.MapFS{"stack.hcl": {Data: []byte(`
variable "cache_dir" {}
variable "tests" {}
variable "lints" {}
stage "fetch" {
  command = ["tool", "fetch"]
  caches  = [var.cache_dir]
}
stage "test" {
  checks = var.tests
  needs  = [stage.fetch]
  env    = { A = "module", B = "module" }
}
stage "lint" { checks = var.lints }
`)}},
		Detect: func(dir string) (dsl.Detection, error) {
			if dir == "empty" {
				return dsl.Detection{}, dsl.ErrNoProject
			}
			return dsl.Detection{Marker: dir + "/tool.toml", Variables: facts{CacheDir: "~/.tool", Tests: []dsl.Check{
				{Command: []string{"tool", "test"}},
				{
					Variant: "race", Dir: "core", Command: []string{"tool", "race"}, Env: map[string]string{"B": "ci"},
					Source: result.Location{Path: "ci.yml", Line: 7},
				},
			}}}, nil
		},
	}
}

// loadFiles reads and loads a project that has the proto module, and these pairs of a name and a text.
func loadFiles(pairs ...string) (*dsl.Config, error) {
	files := fstest.MapFS{
		"checks/proto/main.hcl": {Data: []byte(protoModule)},
		"checks/proto/build.sh": {Data: []byte("\ufeffbuf build\r\n")},
		"checks/proto/notes.md": {},
	}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	sources, err := dsl.Read(files)
	if err != nil {
		return nil, err
	}
	opts := options()
	opts.Stacks = []dsl.Stack{toolStack()}
	return dsl.Load(sources, opts)
}

func loadUses(t *testing.T, text string, more ...string) (*dsl.Config, map[string]dsl.Stage, string) {
	t.Helper()
	cfg, err := loadFiles(append(more, "verify.hcl", text)...)
	if err != nil {
		t.Fatal(err)
	}
	stages, names := map[string]dsl.Stage{}, []string{}
	for _, s := range cfg.Stages {
		stages[s.Name], names = s, append(names, s.Name)
	}
	return cfg, stages, strings.Join(names, " ")
}

func TestAProjectsModule(t *testing.T) {
	cfg, stages, names := loadUses(t, `
defaults { env = { CI_NAME = "x" } }
stage "first" { command = ["true"] }
use "./checks/proto" {
  dir    = "svc/api"
  strict = true
  needs  = [stage.first]
}
use "./checks/proto" {}
stage "last" {
  needs   = [stage["proto-lint:svc:api"], stage.proto-build]
  command = ["true"]
}`)
	equal(t, names, "first proto-build:svc:api proto-lint:svc:api proto-build proto-lint last")
	equal(t, cfg.Files, []string{"verify.hcl", "checks/proto/main.hcl", "checks/proto/build.sh"})
	equal(t, cfg.Integrity.Protect, []string{"svc/api/buf.lock", "buf.lock"})

	build, lint := stages["proto-build:svc:api"], stages["proto-lint:svc:api"]
	equal(t, build.Argv, []string{"sh", "-c", "buf build\n", "svc/api"})
	equal(t, build.Dir, "svc/api")
	equal(t, build.Inputs, []string{"svc/api/**/*.proto", "!svc/api/old/**", "buf.yaml"})
	equal(t, build.Outputs, []string{"svc/api/gen/**"})
	equal(t, build.Env, map[string]string{"CI_NAME": "x", "TOOL": "buf"})
	equal(t, fmt.Sprint(build.Declared.Path, build.Declared.Line, build.BuiltIn), "checks/proto/main.hcl4 false")
	equal(t, lint.Argv, []string{"buf", "lint", "--strict", "main.go"})
	equal(t, lint.Needs, []string{"first", "proto-build:svc:api"})
	equal(t, stages["proto-lint"].Argv, []string{"buf", "lint"})
	equal(t, stages["proto-lint"].Needs, []string{"proto-build"})
	equal(t, stages["last"].Needs, []string{"proto-lint:svc:api", "proto-build"})
}

func TestAStack(t *testing.T) {
	_, stages, names := loadUses(t, `
use "tool" { dir = "api" }
stage "last" {
  needs   = [stage["tool-lint:api"], stage["tool-test:api"]]
  command = ["true"]
}`)
	equal(t, names, "tool-fetch:api tool-test:api tool-test-race:api:core last")
	equal(t, stages["tool-test:api"].Declared, result.Location{Path: "api/tool.toml", Line: 1})
	equal(t, stages["last"].Needs, []string{"tool-test:api"})
	race := stages["tool-test-race:api:core"]
	equal(t, race.Declared, result.Location{Path: "ci.yml", Line: 7})
	equal(t, race.Dir, "api/core")
	equal(t, race.Env, map[string]string{"A": "module", "B": "ci"})
	equal(t, race.Needs, []string{"tool-fetch:api"})
	equal(t, race.BuiltIn, true)
}

func TestOverrides(t *testing.T) {
	_, stages, names := loadUses(t, `
locals { slow = "30m" }
stage "db" { command = ["true"] }
use "tool" {
  dir = "api"
  stage "fetch" { enabled = false }
  stage "test" {
    timeout    = local.slow
    extra_args = ["-v"]
    needs      = [stage.db]
    outputs    = ["logs"]
  }
  stage "test-race" {
    command = ["other"]
    env     = { A = null, B = "mine" }
    network = true
  }
}`)
	equal(t, names, "db tool-test:api tool-test-race:api:core")
	plain, race := stages["tool-test:api"], stages["tool-test-race:api:core"]
	equal(t, plain.Argv, []string{"tool", "test", "-v"})
	equal(t, plain.Needs, []string{"db"})
	equal(t, plain.Outputs, []string{"logs"})
	equal(t, race.Timeout, 30*time.Minute)
	equal(t, race.Argv, []string{"other"})
	equal(t, race.Env, map[string]string{"B": "mine"})
	equal(t, []bool{plain.Cache, race.Cache}, []bool{true, false})
}

func TestNestedAndRepeatedUses(t *testing.T) {
	_, _, names := loadUses(t, `
use "./checks/all" {
  for_each = ["a", "b"]
  dir      = each.key
  enabled  = each.key == "a"
}`, "checks/all/all.hcl", `use "../proto" {
  dir  = "schemas"
  name = "buf"
}`)
	equal(t, names, "buf-build:a:schemas buf-lint:a:schemas")
}

func TestMistakesPointIntoTheRightFile(t *testing.T) {
	const useM, stage = `use "./m" {}`, "stage \"a\" {\n  command = [\"a\"]\n  "
	for _, tc := range []struct{ main, module, want string }{
		{`use "tol" {}`, "", `verify.hcl:1:5: Unknown stack. No stack is named "tol". Did you mean "tool"?`},
		{`use "./none" {}` + "\n" + stage + "needs = [stage.none-a]\n}", "", "verify.hcl:1:5: Module not found"},
		{`use "../outside" {}`, "", "verify.hcl:1:5: Module not found"},
		{`use "tool" { dir = "empty" }`, "", "verify.hcl:1:1: Nothing to check"},
		{`use "tool" { dir = "../a" }`, "", "verify.hcl:1:20: Invalid folder"},
		{`use "tool" { cache_dir = [] }`, "", "verify.hcl:1:26: Wrong type"},
		{`use "tool" { cache_dir = "$HOME" }`, "", "verify.hcl:1:1: Invalid path"},
		{"use \"tool\" {\n  stage \"tset\" {}\n}", "",
			`verify.hcl:2:9: Unknown stage. No stage is named "tset". Did you mean "test"?`},
		{"use \"tool\" {\n  stage \"test\" { timeout = 3 }\n}", "", "verify.hcl:2:28: Invalid duration"},
		{"use \"tool\" {}\n" + stage + "needs = [stage.tool-tets]\n}", "",
			`verify.hcl:4:18: Unknown stage. No stage is named "tool-tets". Did`},
		{useM + "\n" + useM, stage + "}", "verify.hcl:2:1: Duplicate stage"},
		{useM + "\nstage \"m-a\" { command = [\"a\"] }", stage + "}", "verify.hcl:2:7: Duplicate stage"},
		{`use "./m" { strct = true }`, `variable "strict" { default = false }`, "verify.hcl:1:13: Unknown attribute"},
		{useM, `variable "strict" {}`, "verify.hcl:1:1: Missing strict"},
		{useM, `variable "dir" { default = "" }`, "m/m.hcl:1:10: Reserved variable name"},
		{useM, stage + "timeout = 3\n}", "m/m.hcl:3:13: Invalid duration"},
		{useM, stage + "needs = [stage.b]\n}", "m/m.hcl:3:18: Unknown stage"},
		{useM, stage + "env = { A = file(\"none.sh\") }\n}", "m/m.hcl:3:20: File not found"},
		{useM, stage + "env = { A = file(\"../verify.txt\") }\n}", "m/m.hcl:3:15: Invalid file name"},
		{stage + "env = { A = file(\"a\") }\n}", "", "verify.hcl:3:15: No file here"},
		{useM, "policy {}", "m/m.hcl:1:1: Unknown block"},
		{useM, "version = 9\nnew {}", "m/m.hcl:1:11: Unsupported version"},
		{useM, `use "../m" {}`, "m/m.hcl:1:5: Module cycle. A module cannot use itself: m -> m."},
	} {
		_, err := loadFiles("verify.hcl", tc.main, "m/m.hcl", tc.module)
		if got := problems(t, err); len(got) != 1 || !strings.HasPrefix(err.Error(), tc.want) {
			t.Errorf("%s\ngot  %v\nwant %s", tc.main, err, tc.want)
		}
	}
}

func TestLimitsOfModules(t *testing.T) {
	chain := func(length, width int) error {
		pairs := []string{"verify.hcl", `use "./m1" {}`, fmt.Sprintf("m%d/m.hcl", length), ""}
		for i := 1; i < length; i++ {
			pairs = append(pairs, fmt.Sprintf("m%d/m.hcl", i),
				strings.Repeat(fmt.Sprintf("use \"../m%d\" {}\n", i+1), width))
		}
		_, err := loadFiles(pairs...)
		return err
	}
	equal(t, chain(8, 1), nil)
	wantMistake(t, chain(9, 1), "Modules may be nested 8 deep")
	wantMistake(t, chain(8, 50), "Modules may be used 2000 times")
	wantMistake(t, chain(200, 1), "may have 100 files")
}

func TestEachUseSeesItsOwnValues(t *testing.T) {
	_, stages, _ := loadUses(t, `use "./m" {
		for_each = { a = "x", b = "x", c = "y", d = "x" }
		dir      = each.key
		word     = each.value
	}`, "m/m.hcl", `variable "word" {}
	locals { loud = upper(var.word) }
	stage "say" {
		for_each = { one = { n = 1 }, two = { n = 2 } }
		command  = ["say", "${local.loud}${each.value.n}", each.key]
	}`)
	for name, want := range map[string]string{
		"m-say:b[one]": "say X1 one", "m-say:b[two]": "say X2 two", "m-say:c[one]": "say Y1 one",
		"m-say:d[two]": "say X2 two",
	} {
		if got := strings.Join(stages[name].Argv, " "); got != want {
			t.Errorf("%s runs %q, want %q", name, got, want)
		}
	}
}
