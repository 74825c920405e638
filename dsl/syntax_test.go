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

func TestParsingInSectionsChangesNothing(t *testing.T) {
	fragments := rapid.SampledFrom([]string{
		"a {\n  b = 1\n}\n", "a \"é\" { b = [1] }\n", "a {\nb {\n}\n}\n", "a {\n", "}\n", "v = 1\n", "w = {}\n", "\n",
		"a {\n  b = <<T\nf() {\n}\nT\n}\n", "a {\n  b = <<T\n}\n", "a {\n  b = <<T\nT\n}\n", "/*\n", "*/\n", "# */\n",
		"/*\na {\n}\na {}\n*/\n", "a { b = \"src/**\" }\n", "# }\n", "\ufeffa {}\n", "x = \"${\n{}\n}\"\n", "a = \"\n",
	})
	options := []cmp.Option{
		cmp.Comparer(cty.Value.RawEquals), cmpopts.EquateEmpty(),
		cmpopts.IgnoreUnexported(hclsyntax.Body{}, hcl.TraverseRoot{}),
	}
	testenv.Check(t, func(t *rapid.T) {
		for range 20 {
			text := []byte("\n" + strings.Join(rapid.SliceOfN(fragments, 1, 5).Draw(t, "text"), ""))
			got := syntaxReader{"f", text}.parseFile()
			file, diags := hclsyntax.ParseConfig(text, "f", hcl.InitialPos)
			if got.isBroken() != diags.HasErrors() {
				t.Fatalf("%s\nin sections: %v\nin one piece: %v", text, got.diags, diags)
			}
			if want, _ := file.Body.(*hclsyntax.Body); !got.isBroken() {
				got.body.SrcRange, got.body.EndRange = want.SrcRange, want.EndRange
				if diff := cmp.Diff(want, got.body, options...); diff != "" {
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
