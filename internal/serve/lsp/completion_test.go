package lsp

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/verify/dsl"
)

func (e *editor) complete(name, marked string) []completionItem {
	return ask[[]completionItem](e, "textDocument/completion", e.edit(name, marked))
}

func labelsOf(items []completionItem) []string {
	var labels []string
	for _, item := range items {
		labels = append(labels, item.Label)
	}
	return labels
}

func TestCompletion(t *testing.T) {
	const uses = "use \"./checks/proto\" {}\nuse \"go\" {}\n"
	// want holds labels that are offered, and after a "!" those that are not. It is empty for none at all.
	for _, tc := range []struct{ text, want string }{
		{"‸", "stage use profile budget version !defaults !command"},
		{"sta‸", "stage"},
		{"stage \"a\" {\n  command = []\n  ‸\n}", "timeout needs limits !command !stage !extra_args"},
		{"stage \"a\" {\n  tim‸", "timeout"},
		{"stage \"a\" { ‸ }", "command"},
		{"stage \"a\" {\n  limits {\n    ‸\n  }\n}", "memory !timeout"},
		{"stage \"a\" {\n  limits {}\n  ‸\n}", "timeout !limits"},
		{"profile \"a\" {\n  operand \"b\" {\n‸", "pattern path !risk"},
		{"use \"go\" {\n  stage \"test\" {\n    ‸\n  }\n}", "extra_args timeout !for_each"},
		{"use \"./checks/proto\" {\n  ‸\n}", "against dir stage"},
		{"use \"go\" {\n  ‸\n}", "dir !vendored"},
		{"locals {\n  ‸\n}", ""},

		{"use \"‸\" {}", "go maven ./checks"},
		{"use \"./checks/‸", "./checks/proto"},
		{"catalog \"g‸", "git go search"},
		{"use \"go\" {\n  stage \"‸\" {}\n}", "test vet !compile"},
		{"use \"./checks/proto\" {\n  stage \"‸", "lint"},
		{"stage \"‸\" {}", ""},

		{"stage \"a\" {\n  needs = [stage.‸]\n}", "compile shard test:unit !a !flags"},
		{"stage \"a\" {\n  needs = [\n    stage.compile,\n    stage.s‸\n}", "shard"},
		{"stage \"a\" {\n  needs = [‸]\n}", `stage.compile stage["test:unit"] local.flags concat !secret.npm`},
		{"stage \"a\" {\n  needs = [stage[\"‸", "test:unit"},
		{"stage \"a\" {\n  needs = [stage.shard[\"‸\"]]\n}", "api web"},
		{uses + "stage \"a\" {\n  needs = [stage.‸", "proto-lint go-test compile"},
		{"stage \"a\" {\n  needs = [stage.‸\n}\n" + uses, "proto-lint go-test"},
		{"stage \"a\" {\n  secrets = [secret.‸", "npm"},
		{"stage \"a\" {\n  command = [\"𐐀 ${var.‸}\"]\n}", "jdk !dir"},
		{"stage \"a\" {\n  command = con‸\n}", "concat local.flags var.jdk !each.key !stage.compile !file"},
		{"stage \"a\" {\n  dir = each.‸\n  for_each = []\n}", "key value"},
		{"locals {\n  b = 1\n  a = local.‸\n}", "b flags"},

		{"stage \"a\" {\n  parser = \"‸\"\n}", "spelling maven auto !concat"},
		{"stage \"a\" {\n  reports = { ‸ }\n}", "junit spelling !concat"},
		{"stage \"a\" {\n  reports = { junit = \"‸\" }\n}", ""},
		{"stage \"a\" {\n  fail_on = \"‸\n}", "error warning"},
		{"stage \"a\" {\n  advisory = ‸\n}", "true false"},
		{"policy {\n  privileged = ‸ # why\n}", "deny !allow"},

		{"stage \"a\" {\n  # tim‸\n}", ""},
		{"stage \"a\" {\n  command = [\"stage.‸\"]\n}", ""},
		{"stage \"a\" {\n  command = [<<T\n}\nvar.‸\nT\n  ]\n}", ""},
		{"stage \"a\" {\n  env = { ‸ }\n}", ""},

		// A mistake further up does not spoil what follows it.
		{"stage \"b\" {\n  dir = \"x\n}\nstage \"a\" {\n  needs = [stage.‸]\n}", "b"},
		{"stage \"b\" {\n  dir = \"${var.\n}\nstage \"a\" {\n  needs = [stage.‸]\n}", "b"},
		{"stage \"b\" {\n  command = [\n  ‸\n  dir = \"x\"\n}", "concat"},
		{"stage \"b\" {\n  command = [\"x\",\n  dir = \"x\"\n  ‸\n}", "timeout !dir"},
		{"stage \"b\" {\n  dir = \"x\n  ‸\n}", "timeout !dir"},
		{"stage \"b\" {\n  env = {\n}\nbudget {\n  ‸\n}", "parallel !command"},
	} {
		for _, text := range asSaved(tc.text) {
			got := labelsOf(newEditor(t, shop).complete("verify.hcl", text))
			if tc.want == "" && len(got) > 0 {
				t.Errorf("%q\ngot %q, want nothing", text, got)
			}
			for want := range strings.FieldsSeq(tc.want) {
				if label, absent := strings.CutPrefix(want, "!"); slices.Contains(got, label) == absent {
					t.Errorf("%q\ngot %q, want %s", text, got, want)
				}
			}
		}
	}
}

func TestTheProjectsStagesComeFirst(t *testing.T) {
	e := newEditor(t, "-- pyproject.toml --\n-- tests/test_a.py --\nimport unittest\n")
	for _, text := range []string{"use \"python\" {\n  stage \"‸\" {}\n}", "use \"python\" {\n  stage \"‸"} {
		items := e.complete("verify.hcl", text)
		details := map[string]string{}
		for _, item := range items {
			details[item.Label] = item.Detail
			equal(t, item.Kind, completeReference)
		}
		equal(t, details["test"], "stage")
		equal(t, details[""], "")
		equal(t, details["lint"], "stage, not in this project")
		equal(t, slices.Index(labelsOf(items), "test") < slices.Index(labelsOf(items), "manager"), true)
	}
}

func TestCompletionInAModule(t *testing.T) {
	e := newEditor(t, shop)
	for _, name := range []string{"checks/proto/main.hcl", "checks/unused/main.hcl"} {
		equal(t, labelsOf(e.complete(name, "integrity {\n‸\n}")), []string{"protect", "judges", "dependencies"})
	}
	equal(t, labelsOf(e.complete("checks/proto/main.hcl", "locals { a = var.‸ }")), []string{"against", "dir"})
}

func (e *editor) choose(marked, label string) string {
	e.t.Helper()
	items := e.complete("verify.hcl", marked)
	i := slices.Index(labelsOf(items), label)
	if i < 0 {
		e.t.Fatalf("%q\ngot %q, want %s", marked, labelsOf(items), label)
	}
	return apply(e.texts["verify.hcl"], items[i].TextEdit)
}

func TestWhatCompletionInserts(t *testing.T) {
	rich, plain := newEditor(t, shop), startEditor(t, newProject(t, shop)).initialize("{}")
	for _, tc := range []struct {
		*editor
		text, label, want string
	}{
		{rich, "st‸", "stage", "stage \"$1\" {\n  command = [\"$2\"]$0\n}"},
		{plain, "st‸", "stage", "stage"},
		{rich, "budget { t‸ }", "timeout", `budget { timeout = "$0" }`},
		{plain, "budget { t‸ }", "timeout", "budget { timeout =  }"},
		{rich, `budget { t‸ = "1m" }`, "timeout", `budget { timeout = "1m" }`},
		{rich, `locals { a = ["𐐀", stage.te‸] }`, "test:unit", `locals { a = ["𐐀", stage["test:unit"]] }`},
		{rich, `locals { a = stage["te‸"] }`, "test:unit", `locals { a = stage["test:unit"] }`},
		{rich, `locals { a = fl‸ }`, "local.flags", `locals { a = local.flags }`},
		{rich, `locals { a = co‸ }`, "concat", `locals { a = concat($0) }`},
		{rich, `policy { read = d‸ }`, "deny", `policy { read = "deny" }`},
		{rich, `policy { read = "d‸" }`, "deny", `policy { read = "deny" }`},
		{rich, `use "./ch‸" {}`, "./checks", `use "./checks" {}`},
	} {
		equal(t, tc.choose(tc.text, tc.label), tc.want)
	}
}

func TestEverySnippetIsWellFormed(t *testing.T) {
	stops := regexp.MustCompile(`\$\d`)
	var check func(block *dsl.Block)
	check = func(block *dsl.Block) {
		for _, inner := range block.Blocks {
			text := stops.ReplaceAllString(blockCandidate(inner).snippet, "") + "\n"
			for _, attr := range inner.Attributes {
				text += stops.ReplaceAllString(attributeCandidate(attr).snippet, "x") + "\n"
			}
			if _, err := dsl.Format(dsl.Source{Text: []byte(strings.ReplaceAll(text, "{ x }", "{}"))}); err != nil {
				t.Errorf("%s\n%v", text, err)
			}
			check(inner)
		}
	}
	check(dsl.ConfigFile())
}
