package dsl

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
)

const everyExpression = `locals {
  a = [for k, v in { a = 1, (lower("B")) = -2 } : "${k}%{if !(v > 0)}x%{endif}" if k != "c"]
  b = [local.a[0], local.a[length([])], [{ x = [1] }][*].x[0], [{ x = 1 }].*.x, "${local.a}"[0]]
  c = "%{for x in local.a}${x}%{endfor}"
}
`

func TestLoadingLeavesCachedTreesAsTheyWere(t *testing.T) {
	text := []byte(everyExpression + `stage "a" { command = concat([local.c], flatten(local.b)) }` + "\n")
	cache := new(ParseCache)
	if _, err := Load([]Source{{Name: "f", Text: text}}, Options{ParseCache: cache}); err != nil {
		t.Fatal(err)
	}
	got, want := syntaxReader{"f", text, cache}.parseFile(), syntaxReader{"f", text, nil}.parseFile()
	if diff := cmp.Diff(want.body, got.body, treeOptions()); diff != "" {
		t.Error(diff)
	}
}

func treeOptions() cmp.Options {
	return cmp.Options{
		cmp.Comparer(cty.Value.RawEquals), cmpopts.EquateEmpty(),
		cmp.Comparer(func(a, b *hclsyntax.Operation) bool { return a == b }),
		cmpopts.IgnoreUnexported(hclsyntax.Body{}, hclsyntax.AnonSymbolExpr{}),
		cmpopts.IgnoreUnexported(hcl.TraverseRoot{}, hcl.TraverseAttr{}, hcl.TraverseIndex{}),
	}
}

func TestParsingInSectionsChangesNothing(t *testing.T) {
	fragments := rapid.SampledFrom([]string{
		"a {\n  b = 1\n}\n", "a \"é\" { b = [1] }\n", "a {\nb {\n}\n}\n", "a {\n", "}\n", "v = 1\n", "w = {}\n", "\n",
		"a {\n  b = <<T\nf() {\n}\nT\n}\n", "a {\n  b = <<T\n}\n", "a {\n  b = <<T\nT\n}\n", "/*\n", "*/\n", "# */\n",
		"/*\na {\n}\na {}\n*/\n", "a { b = \"src/**\" }\n", "# }\n", "\ufeffa {}\n", "x = \"${\n{}\n}\"\n", "a = \"\n",
		everyExpression,
	})
	testenv.Check(t, func(t *rapid.T) {
		cache := rapid.SampledFrom([]*ParseCache{nil, {}}).Draw(t, "cache")
		for range 20 {
			text := []byte("\n" + strings.Join(rapid.SliceOfN(fragments, 1, 5).Draw(t, "text"), ""))
			got := syntaxReader{"f", text, cache}.parseFile()
			file, diags := hclsyntax.ParseConfig(text, "f", hcl.InitialPos)
			if got.isBroken() != diags.HasErrors() {
				t.Fatalf("%s\nin sections: %v\nin one piece: %v", text, got.diags, diags)
			}
			if want, _ := file.Body.(*hclsyntax.Body); !got.isBroken() {
				got.body.SrcRange, got.body.EndRange = want.SrcRange, want.EndRange
				if diff := cmp.Diff(want, got.body, treeOptions()); diff != "" {
					t.Fatalf("%s\n%s", text, diff)
				}
			}
		}
	})
}

func TestTheQuickBoundOnNestingIsABound(t *testing.T) {
	tokens := rapid.SampledFrom(strings.Fields(
		`[ { ( " ${ %{if~} %{for~} + - * / % && || ! == != < <= > >= ? a . : , ] } ) <<T` + "\n"))
	testenv.Check(t, func(t *rapid.T) {
		text := []byte(strings.Join(rapid.SliceOf(tokens).Draw(t, "text"), ""))
		lexed, _ := hclsyntax.LexConfig(text, "f", hcl.InitialPos)
		n := newNesting()
		for _, token := range lexed {
			if n.step(token); n.depth > depthBound(text) {
				t.Fatalf("%s is %d deep, past its bound of %d", text, n.depth, depthBound(text))
			}
		}
	})
}
