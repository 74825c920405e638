package dsl_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/verify/dsl"
)

// exampleBody sets every attribute of a block to its example, but for those left out.
func exampleBody(block *dsl.Block, leftOut ...string) string {
	var body strings.Builder
	for _, attr := range block.Attributes {
		if !slices.Contains(leftOut, attr.Name) {
			fmt.Fprintf(&body, "%s = %s\n", attr.Name, notDefault(attr))
		}
	}
	for _, inner := range block.Blocks {
		fmt.Fprintf(&body, "%s {\n%s}\n", inner.Type, exampleBody(inner))
	}
	return body.String()
}

func notDefault(attr dsl.Attribute) string {
	if attr.Default == "`"+attr.Type.Example+"`" {
		return attr.Type.Choices[1]
	}
	return attr.Type.Example
}

func TestExpandWritesEveryAttribute(t *testing.T) {
	file := dsl.ConfigFile()
	text := `stage "compile" { command = ["make", ""] }` + "\n"
	for _, header := range []string{`stage "test"`, `secret "npm"`, `parser "own"`, `integrity`} {
		block := file.Block(strings.Fields(header)[0])
		text += header + " {\n" + exampleBody(block, "enabled", "for_each") + "}\n"
	}
	want := load(t, text)
	expanded := string(dsl.Expand(want))
	got := load(t, expanded)
	got.Digest = want.Digest
	equal(t, got, want, anywhere)
	equal(t, strings.Count(expanded, " = "), strings.Count(text, " = "))
}

func TestEverythingIsDescribed(t *testing.T) {
	var check func(block *dsl.Block)
	check = func(block *dsl.Block) {
		for _, attr := range block.Attributes {
			if attr.Meaning == "" || attr.Type.Name == "" {
				t.Errorf("%s.%s has no meaning or no type", block.Type, attr.Name)
			}
		}
		for _, inner := range block.Blocks {
			if inner.Meaning == "" {
				t.Errorf("%s has no meaning", inner.Type)
			}
			check(inner)
		}
	}
	check(dsl.ConfigFile())
	check(dsl.ModuleFile())
}
