package lsp

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"example.com/verify/dsl"
	"example.com/verify/internal/show"
	"example.com/verify/parsers"
)

func (c cursor) hover() *hover {
	var text string
	var at span
	switch ref, isReference := c.reference(); {
	case c.inComment():
	case isReference:
		text, at = c.explainReference(ref), ref.span
	case c.inValue():
		t := c.term()
		text, at = c.explainTerm(t), t.span
	case c.onLabel():
		text, at = c.explainLabel(), c.item.label().span
	case c.onName():
		text, at = c.explainName(), c.item.name.span
	}
	if text == "" {
		return nil
	}
	return &hover{Contents: newMarkup(text, c.client.TextDocument.Hover.ContentFormat), Range: c.doc.rangeOf(at)}
}

func (c cursor) explainName() string {
	if variable := c.moduleOf(c.block).declaration("var", c.item.name.text); variable != nil {
		return paragraphs("A variable of the module.", explainDeclaration(variable))
	}
	if attr, ok := c.attribute(); ok {
		return paragraphs(explainAttribute(c.withModuleDefault(attr)), c.explainInherited(attr))
	}
	if block := c.schemaOf(c.item); block != nil {
		return explainBlock(block)
	}
	return ""
}

// explainInherited shows what the defaults block gives an attribute of a stage or a profile.
func (c cursor) explainInherited(attr dsl.Attribute) string {
	if !c.block.isBlock("stage") && !c.block.isBlock("profile") {
		return ""
	}
	leads := map[dsl.Merge]string{
		dsl.Replace:    "It replaces that of the `defaults` block:",
		dsl.Append:     "It adds to that of the `defaults` block:",
		dsl.MergeByKey: "It is merged with that of the `defaults` block:",
	}
	for _, defaults := range c.blocks("defaults") {
		if inherited := defaults.attribute(attr.Name); inherited != nil {
			return paragraphs(leads[attr.Type.Merge], explainDeclaration(inherited))
		}
	}
	return ""
}

func (c cursor) explainLabel() string {
	if stages := c.changedBy(c.item, c.stages); len(stages) > 0 {
		return explainCommands(stages)
	}
	if stage := c.overridden(); stage != nil && stage.doc.uri == "" {
		return "A stage of the stack, which was not found in this project."
	} else if stage != nil {
		return paragraphs("The module's stage:", explainDeclaration(stage))
	}
	var labels []string
	for _, stage := range c.moduleOf(c.item).declarations("stage") {
		labels = append(labels, stage.label().text)
	}
	if len(labels) > 0 {
		return paragraphs("The module has these stages:", code(show.List(labels)))
	}
	return c.explainName()
}

func (c cursor) explainReference(ref reference) string {
	if n := c.declaration(ref.root, ref.name.text); n != nil {
		return explainDeclaration(n)
	}
	switch {
	case ref.root == "each":
		return explainEach(ref.name.text)
	case ref.root == "var" && ref.name.text == "dir" && c.schema == dsl.ModuleFile():
		return explainModuleDir
	}
	if stage, ok := c.moduleStage(ref); ok {
		return explainStage(stage)
	}
	return ""
}

func (c cursor) explainTerm(t term) string {
	if c.namesParser(t) {
		if parser := c.parserNamespace().declaration("parser", t.text); parser != nil {
			return explainDeclaration(parser)
		}
		if slices.Contains(parsers.Names(), t.text) {
			return "A built-in parser."
		}
	}
	if t.quoted || c.item.value.kind(t.index+1) != hclsyntax.TokenOParen {
		return ""
	}
	for _, group := range dsl.Functions() {
		for _, f := range group.Functions {
			if f.Name() == t.text {
				return paragraphs("`"+f.Signature+"`", sentence(f.Meaning))
			}
		}
	}
	return ""
}
