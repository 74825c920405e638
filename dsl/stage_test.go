package dsl_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/verify/dsl"
)

func TestInstancesAndNeeds(t *testing.T) {
	cfg := load(t, `
variable "tool" { default = "" }
defaults { command = ["make"] }
locals { early = [stage.fetch] }

stage "fetch" {}
stage "off" {
  enabled = var.tool != ""
  command = [var.tool]
  needs   = local.early
}
stage "build" {
  for_each = { web = "ui", api = "server", old = "" }
  enabled  = each.value != ""
  dir      = each.value
  needs    = [stage.off, stage.fetch]
}
stage "test" {
  for_each = ["web", "old", "api"]
  needs    = [stage.build[each.key]]
}
stage "none" { for_each = toset([]) }
stage "all" { needs = [stage.test, stage.none, false ? stage.fetch : null] }
stage "some" { needs = true ? [stage.fetch, stage.test["api"]] : [] }
stage "loop" { needs = [[for stage in ["x"] : null], [for k in ["api"] : stage.build[k]]] }
`)
	var got []string
	for _, s := range cfg.Stages {
		got = append(got, fmt.Sprintf("%s of %s in %s: %s", s.Name, s.Block, s.Dir, strings.Join(s.Needs, " ")))
	}
	equal(t, got, []string{
		"fetch of fetch in .: ",
		"build[api] of build in server: fetch",
		"build[web] of build in ui: fetch",
		"test[web] of test in .: build[web]",
		"test[old] of test in .: fetch",
		"test[api] of test in .: build[api]",
		"all of all in .: test[web] test[old] test[api]",
		"some of some in .: fetch test[api]",
		"loop of loop in .: build[api]",
	})
}

func stage(t *testing.T, attributes ...string) dsl.Stage {
	t.Helper()
	return load(t, `secret "s" { env = "S" }
stage "a" {
command = ["make"]
`+strings.Join(attributes, "\n")+"\n}").Stages[0]
}

func TestCacheDefault(t *testing.T) {
	for attribute, want := range map[string]bool{
		"network = false": true, "network = []": true, "loopback = true": true, "cache = false": false,
		"network = true": false, `network = ["example.com"]`: false, `sockets = ["/s"]`: false,
		"secrets = [secret.s]": false,
	} {
		if got := stage(t, attribute).Cache; got != want {
			t.Errorf("with %s, cache is %v", attribute, got)
		}
	}
}

func TestFormatterWrites(t *testing.T) {
	equal(t, stage(t, "fixes = true", `inputs = ["*.go"]`).Writes, []string{"*.go"})
	equal(t, stage(t, "fixes = true", `inputs = ["*.go"]`, `writes = ["a.go"]`).Writes, []string{"a.go"})
	equal(t, stage(t, "fixes = true").Writes, []string{"**"})
}

func TestNoInputsIsNotEveryInput(t *testing.T) {
	equal(t, stage(t, "inputs = []").Inputs, []string{})
	equal(t, stage(t).Inputs, nil)
}

func BenchmarkLoad(b *testing.B) {
	for _, n := range []int{100, 1000, 5000} {
		var text strings.Builder
		text.WriteString("stage \"s0\" { command = [\"make\"] }\n")
		for i := 1; i < n; i++ {
			fmt.Fprintf(&text,
				"locals { l%d = [\"make\"] }\nstage \"s%[1]d\" {\ncommand = concat(local.l%[1]d, "+
					"[\"x\"])\nneeds = [stage.s%d]\n}\n", i, i-1)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := dsl.Load(source(text.String()), options()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
