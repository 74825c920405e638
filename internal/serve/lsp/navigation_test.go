package lsp

import (
	"strings"
	"testing"
)

func TestHover(t *testing.T) {
	e := newEditor(t, shop)
	// want holds parts of the text, between bars. It is empty for no hover.
	for _, tc := range []struct{ text, want string }{
		{`stage "a" { time‸out = "1m" }`, "«timeout»|duration|it may run.|Default: stage `\"10m\"`|\"5m\""},
		{`stage "a" { ‸retries = 1 }`, "Default: `0`."},
		{`stage "a" { command‸ = [`, "Required."},
		{`budget { time‸out = "1m" }`, "whole run|Default: `\"1h\"`."},
		{"stage \"a\" {\n  limits { di‸sk = 1 }\n}", "Default: `\"10GiB\"`."},
		{`sta‸ge "a" {}`, "A check that the system runs."},
		{`locals { a = ["𐐀", con‸cat([])] }`, "«concat»|concat(lists...)"},
		{`locals { a = "${var.j‸dk}" }`, `«var.jdk»|default = "17"`},
		{`locals { a = stage["test:u‸nit"] }`, `stage "test:unit" {`},
		{"use \"./checks/proto\" {}\nlocals { a = stage.proto-l‸int }", "buf lint"},
		{`use "./checks/proto" { aga‸inst = "x" }`, `the branch to compare with|"main"`},
		{`use "g‸o" {}`, "fetch|test"},
		{"use \"go\" {\n  stage \"te‸st\" {}\n}", "go-test: go test"},
		{"use \"go\" {\n  stage \"li‸nt\" {}\n}", "not found in this project"},
		{"use \"go\" {\n  stage \"test\" { time‸out = \"1m\" }\n}", "Default: `\"5m\"`."},
		{`stage "a" { parser = "spe‸lling" }`, "patterns"},
		{`stage "a" { dir = each.k‸ey }`, "for_each"},
		{`stage "a" { dir = "con‸cat" }`, ""},
		{`stage "a" { unkn‸own = 1 }`, ""},
		{"# sta‸ge", ""},
	} {
		for _, text := range asSaved(tc.text) {
			got := ""
			if h := ask[*hover](e, "textDocument/hover", e.edit("verify.hcl", text)); h != nil {
				got = e.quote("verify.hcl", h.Range) + h.Contents.Value
			}
			for want := range strings.SplitSeq(tc.want, "|") {
				if !strings.Contains(got, want) || want == "" && got != "" {
					t.Errorf("%q\ngot %q, want %q", text, got, want)
				}
			}
		}
	}
}

func TestDefinition(t *testing.T) {
	const main, module = "verify.hcl", "checks/proto/main.hcl"
	for _, tc := range []struct{ file, text, want string }{
		{main, "locals {\n  a = local.‸b\n  b = 1\n}", "verify.hcl «b»"},
		{main, `locals { a = ["𐐀", v‸ar.jdk] }`, "verify.shared.hcl «jdk»"},
		{main, `locals { a = local.flags‸[0] }`, "verify.shared.hcl «flags»"},
		{main, `locals { a = secret.n‸pm }`, "verify.shared.hcl «npm»"},
		{main, `stage "a" { needs = [stage["test:‸unit"], `, "verify.shared.hcl «test:unit»"},
		{main, `stage "a" { needs = [stage.sh‸ard["api"]] }`, "verify.shared.hcl «shard»"},
		{main, `stage "a" { parser = "spel‸ling" }`, "verify.shared.hcl «spelling»"},
		{main, `stage "a" { reports = { spel‸ling = "x" } }`, "verify.shared.hcl «spelling»"},
		{main, "stage \"a\" {\n  for_each = []\n  dir = each.‸key\n}", "verify.hcl «for_each»"},
		{main, `use "./che‸cks/proto" {}`, module + " «», checks/proto/variables.hcl «»"},
		{main, `use "./checks/proto" { ag‸ainst = "x" }`, "checks/proto/variables.hcl «against»"},
		{main, "use \"./checks/proto\" {\n  stage \"li‸nt\" {}\n}", module + " «lint»"},
		{main, "use \"./checks/proto\" {}\nlocals { a = stage.pro‸to-lint }", module + ` «stage "lint"»`},
		{main, "use \"go\" {}\nlocals { a = stage.go-‸test }", "go.mod «»"},
		{main, `use "g‸o" {}`, ""},
		{main, `locals { a = local.mis‸sing }`, ""},
		{module, `locals { a = var.aga‸inst }`, "checks/proto/variables.hcl «against»"},
		{module, `locals { a = var.j‸dk }`, ""},
		{module, `locals { a = file("li‸nt.sh") }`, "checks/proto/lint.sh «»"},
	} {
		for _, text := range asSaved(tc.text) {
			e := newEditor(t, shop)
			var places []string
			for _, at := range ask[[]location](e, "textDocument/definition", e.edit(tc.file, text)) {
				places = append(places, e.quote(e.nameOf(at.URI), at.Range))
			}
			if got := strings.Join(places, ", "); got != tc.want {
				t.Errorf("%q\ngot %q, want %q", text, got, tc.want)
			}
		}
	}
}

func TestSymbols(t *testing.T) {
	const text = "locals { é = 1 }\nuse \"go\" {\n  stage \"test\" { dir = [ }\n}\nstage \"a\" {\n  command = \"\n"
	names := func(symbols []symbolInformation) (names []string) {
		for _, symbol := range symbols {
			names = append(names, symbol.Name)
		}
		return names
	}
	plain := startEditor(t, newProject(t, shop)).initialize("{}")
	list := ask[[]symbolInformation](plain, "textDocument/documentSymbol", plain.edit("verify.hcl", text))
	equal(t, names(list), []string{"locals", "local.é", `use "go"`, `stage "test"`, `stage "a"`})

	e := newEditor(t, shop)
	tree := ask[[]documentSymbol](e, "textDocument/documentSymbol", e.edit("verify.hcl", text))
	equal(t, flatten(list[0].Location.URI, tree), list)
	equal(t, e.quote("verify.hcl", tree[1].Children[0].Range), `verify.hcl «stage "test" { dir = [ }»`)
	equal(t, e.quote("verify.hcl", tree[1].Children[0].SelectionRange), "verify.hcl «test»")

	e.edit("verify.hcl", `use "./checks/proto" {}`)
	equal(t, names(ask[[]symbolInformation](e, "workspace/symbol", symbolQuery{"StgLint"})), []string{`stage "lint"`})
}

func TestFormatting(t *testing.T) {
	e := newEditor(t, "")
	want := asSaved("# 𐐀\nstage \"a\" {\n  dir     = \"𐐀\"\n  command = [\"x\", \"y\"]\n}\n")
	for i, text := range asSaved("# 𐐀\nstage \"a\" {\ndir=\"𐐀\"\n\tcommand=[ \"x\",\"y\" ]\n}\n") {
		edits := ask[[]textEdit](e, "textDocument/formatting", e.edit("verify.hcl", text))
		equal(t, apply(text, edits...), want[i])
		equal(t, len(edits), 2)
		equal(t, ask[[]textEdit](e, "textDocument/formatting", e.edit("verify.hcl", want[i])), []textEdit{})
	}
	equal(t, ask[[]textEdit](e, "textDocument/formatting", e.edit("verify.hcl", "locals {\na=[\n")), nil)
}
