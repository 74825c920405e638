package lsp

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"example.com/verify/dsl"
	"example.com/verify/parsers"
)

// valueCandidates returns what could be typed in a value, and the offset from which it replaces the text.
func (c cursor) valueCandidates() ([]candidate, int) {
	if ref, ok := c.reference(); ok && c.offset >= ref.name.start {
		switch {
		case ref.name.touches(c.offset):
			return c.referenceCandidates(ref), ref.name.start
		case ref.key != nil && ref.key.touches(c.offset) && ref.root == "stage":
			return c.instanceCandidates(ref.name.text), ref.key.start
		}
		return nil, c.offset
	}
	t := c.term()
	attr, _ := c.attribute()
	var literals []candidate
	if c.namesParser(t) {
		literals = c.parserCandidates()
	}
	for _, choice := range attr.Type.Choices {
		if name, isString := strings.CutPrefix(choice, `"`); isString {
			literals = append(literals, candidate{label: strings.TrimSuffix(name, `"`), kind: completeValue})
		}
	}
	switch {
	case t.quoted, c.isKey(t):
		return literals, t.start
	case !c.expectsOperand(t):
		return nil, t.start
	}
	for i, literal := range literals {
		literals[i].text = dsl.Quote(literal.label)
	}
	return slices.Concat(literals, c.operandCandidates(attr)), t.start
}

// expectsOperand is false within text, after a dot, and straight after another operand.
func (c cursor) expectsOperand(t term) bool {
	if open := c.openAt(t).innermost(); open == hclsyntax.TokenCQuote || open == hclsyntax.TokenCHeredoc {
		return false
	}
	switch c.item.value.kind(t.index - 1) {
	case hclsyntax.TokenDot, hclsyntax.TokenNumberLit, hclsyntax.TokenCQuote,
		hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCBrace:
		return false
	}
	return true
}

// operandCandidates returns the keywords, references and functions, with the likeliest first.
func (c cursor) operandCandidates(attr dsl.Attribute) []candidate {
	var candidates []candidate
	for _, choice := range attr.Type.Choices {
		if !strings.HasPrefix(choice, `"`) {
			candidates = append(candidates, candidate{label: choice, kind: completeValue})
		}
	}
	for _, root := range c.rootsFor(attr) {
		for _, cand := range c.namesOf(root) {
			cand.label = dsl.Reference(root, cand.label)
			candidates = append(candidates, cand)
		}
	}
	for _, group := range dsl.Functions() {
		for _, f := range group.Functions {
			if f.Name() != "file" || c.schema == dsl.ModuleFile() {
				candidates = append(candidates, candidate{
					label: f.Name(), kind: completeFunction, detail: f.Signature,
					explanation: sentence(f.Meaning), snippet: f.Name() + "($0)",
				})
			}
		}
	}
	return candidates
}

// rootsFor returns the roots of the references that make sense in an attribute.
func (c cursor) rootsFor(attr dsl.Attribute) []string {
	roots := []string{"each", "var", "local"}
	switch {
	case c.block.isBlock("variable"):
		return nil
	case attr.Name == "": // A local, or a module's variable, may hold anything.
		return append(roots, "stage", "secret")
	case attr.Type.RefersTo == "stage" || attr.Type.RefersTo == "secret":
		return slices.Insert(roots, 0, attr.Type.RefersTo)
	}
	return roots
}

// namesOf returns the names that may follow a root.
func (c cursor) namesOf(root string) []candidate {
	if root == "each" {
		return c.eachCandidates()
	}
	names := declared(c.declarations(root))
	if root == "var" && c.schema == dsl.ModuleFile() {
		names = append(names, candidate{label: "dir", kind: completeVariable, explanation: explainModuleDir})
	}
	if root != "stage" {
		return names
	}
	if len(c.blocks("use")) > 0 {
		for _, stage := range c.stages() {
			names = append(names, stageCandidate(stage.Block, explainStage(stage)))
		}
	}
	// A stage cannot need itself.
	own := c.block.isBlock("stage") && c.block.parent.parent == nil
	return slices.DeleteFunc(names, func(cand candidate) bool { return own && cand.label == c.block.label().text })
}

func (c cursor) eachCandidates() []candidate {
	if loop := c.forEach(); loop == nil || loop == c.item {
		return nil
	}
	return []candidate{
		{label: "key", kind: completeVariable, explanation: explainEach("key")},
		{label: "value", kind: completeVariable, explanation: explainEach("value")},
	}
}

// forEach returns the for_each attribute that gives "each" its value here, or nil.
func (c cursor) forEach() *node {
	for block := c.block; block != nil; block = block.parent {
		if loop := block.attribute("for_each"); loop != nil && !block.isBlock("locals") {
			return loop
		}
	}
	return nil
}

func (c cursor) referenceCandidates(ref reference) []candidate {
	names := c.namesOf(ref.root)
	for i, cand := range names {
		if !ref.quoted && !hclsyntax.ValidIdentifier(cand.label) {
			// A name such as "test:api" goes in brackets, in place of the dot.
			names[i].text, names[i].back = dsl.Reference("", cand.label), len(".")
		}
	}
	return names
}

func (c cursor) instanceCandidates(block string) []candidate {
	var keys []candidate
	for _, stage := range c.stages() {
		if key, ok := strings.CutPrefix(stage.Name, block+"["); ok {
			keys = append(keys, candidate{label: strings.TrimSuffix(key, "]"), kind: completeValue}.inString())
		}
	}
	return keys
}

func (c cursor) parserCandidates() []candidate {
	candidates := declared(c.parserNamespace().declarations("parser"))
	for _, name := range parsers.Names() {
		candidates = append(candidates, candidate{label: name, kind: completeValue, detail: "built-in parser"})
	}
	return candidates
}
