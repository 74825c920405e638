package lsp

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"example.com/verify/dsl"
	"example.com/verify/internal/show"
)

const (
	// maxExcerpt bounds the HCL that is shown for a declaration.
	maxExcerpt       = 800
	explainModuleDir = "The folder that the module checks, from the project root."
)

// newMarkup returns Markdown, or the same text with fewer marks for an editor that does not take it.
func newMarkup(markdown string, formats []string) markup {
	if slices.Contains(formats, "markdown") {
		return markup{Kind: "markdown", Value: markdown}
	}
	lines := slices.DeleteFunc(strings.Split(markdown, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "```")
	})
	return markup{Kind: "plaintext", Value: strings.Join(lines, "\n")}
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// sentence makes a sentence of a phrase from the description of the language.
func sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(phrase)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(phrase[size:], ".") + "."
}

// code shows the project's own text, which must not be read as Markdown.
func code(text string) string {
	return strings.TrimSpace(show.Fenced(show.Clip(strings.ReplaceAll(text, "\r\n", "\n"), maxExcerpt)))
}

func explainAttribute(attr dsl.Attribute) string {
	takes := "`" + attr.Name + "`: " + attr.Type.String()
	if attr.Type.Example != "" && len(attr.Type.Choices) == 0 {
		takes += ", such as `" + attr.Type.Example + "`"
	}
	absent := "Default: " + cmp.Or(attr.Default, "none") + "."
	if attr.Required {
		absent = "Required."
	}
	return paragraphs(takes, sentence(attr.Meaning), absent)
}

func explainBlock(block *dsl.Block) string {
	return paragraphs("`"+block.Form()+"`", sentence(block.Meaning))
}

// explainDeclaration shows a node as it is written, with the indentation of its first line.
func explainDeclaration(n *node) string {
	from := n.start
	for from > 0 && n.start-from < maxExcerpt && n.doc.text[from-1] == ' ' {
		from--
	}
	return code(n.doc.slice(span{from, min(n.end, from+2*maxExcerpt)}))
}

func explainStage(stage dsl.Stage) string {
	return paragraphs("A stage of a module. It runs:", code(show.Argv(stage.Argv)))
}

func explainEach(name string) string {
	switch name {
	case "key":
		return "The key of this instance: a key of the `for_each` map, or an element of its list."
	case "value":
		return "The value of this instance: a value of the `for_each` map, or an element of its list."
	}
	return ""
}

// describeVariable describes a module's variable as an attribute of a use block.
func describeVariable(variable *node) dsl.Attribute {
	attr := dsl.Attribute{Name: variable.label().text, Type: dsl.Type{Name: "variable of the module"}}
	if text := variable.attribute("description"); text != nil && text.value.kind(0) == hclsyntax.TokenOQuote {
		description, _ := text.value.quoted(0)
		attr.Meaning = description.text
	}
	switch fallback := variable.attribute("default"); {
	case variable.doc.uri == "":
		attr.Default = "detected"
	case fallback == nil:
		attr.Required = true
	default:
		attr.Default = "`" + show.Line(strings.TrimSpace(variable.doc.slice(fallback.inside))) + "`"
	}
	return attr
}
