package lsp

import (
	"fmt"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/catalogs"
)

// A candidate is something that could be typed at the cursor.
type candidate struct {
	label string
	kind  completionKind
	// detail is a few words beside the label, and explanation is Markdown.
	detail, explanation string
	// text is inserted in place of the label, and snippet in place of that if the editor takes snippets.
	text, snippet string
	// back is how many bytes before the word that is being typed are replaced too.
	back int
}

// complete leaves it to the editor to filter by what has been typed.
func (c cursor) complete() []completionItem {
	var candidates []candidate
	start := c.offset
	switch {
	case c.inComment():
	case c.inValue():
		candidates, start = c.valueCandidates()
	case c.onLabel():
		candidates, start = c.labelCandidates(), c.item.label().start
	case c.onName():
		candidates, start = c.nameCandidates(), c.item.start
	case c.item == nil:
		candidates = c.nameCandidates()
	}
	items, seen := []completionItem{}, map[string]bool{}
	for _, cand := range candidates {
		if !seen[cand.label] {
			seen[cand.label] = true
			items = append(items, c.newItem(cand, start, len(items)))
		}
	}
	return items
}

func (c cursor) newItem(cand candidate, start, rank int) completionItem {
	replaced := span{start - cand.back, c.offset}
	item := completionItem{
		Label: cand.label, Kind: cand.kind, Detail: cand.detail, SortText: fmt.Sprintf("%05d", rank),
		TextEdit: textEdit{Range: c.doc.rangeOf(replaced), NewText: cand.label},
	}
	supports := c.client.TextDocument.Completion.Item
	if cand.back > 0 {
		item.FilterText = c.doc.slice(span{replaced.start, start}) + cand.label
	}
	if cand.explanation != "" {
		item.Documentation = new(newMarkup(cand.explanation, supports.DocumentationFormat))
	}
	if cand.snippet != "" && supports.SnippetSupport {
		item.TextEdit.NewText, item.InsertTextFormat = cand.snippet, insertSnippet
	} else if cand.text != "" {
		item.TextEdit.NewText = cand.text
	}
	return item
}

// nameCandidates returns the attributes and blocks that the enclosing block may still be given.
func (c cursor) nameCandidates() []candidate {
	schema := c.schemaOf(c.block)
	if schema == nil {
		return nil
	}
	var attributes, blocks []candidate
	for _, attr := range slices.Concat(c.moduleVariables(), schema.Attributes) {
		if given := c.block.attribute(attr.Name); given == nil || given == c.item {
			attributes = append(attributes, attributeCandidate(attr))
		}
	}
	for _, block := range schema.Blocks {
		if !block.Once || !c.hasBlock(block.Type) {
			blocks = append(blocks, blockCandidate(block))
		}
	}
	candidates := slices.Concat(attributes, blocks)
	if c.block.parent == nil {
		candidates = slices.Concat(blocks, attributes)
	}
	if c.item != nil && c.item.kind != bareWord { // What follows the name is there already.
		for i := range candidates {
			candidates[i].text, candidates[i].snippet = "", ""
		}
	}
	return candidates
}

// hasBlock reports whether the enclosing block, or any file at the top level, has another block of a type.
func (c cursor) hasBlock(blockType string) bool {
	siblings := c.block.children
	if c.block.parent == nil {
		siblings = c.blocks(blockType)
	}
	return slices.ContainsFunc(siblings, func(n *node) bool { return n.isBlock(blockType) && n != c.item })
}

// moduleVariables describes the variables that the enclosing use block can set. Of a stack's,
// which its detector supplies, it has only those that are described.
func (c cursor) moduleVariables() []dsl.Attribute {
	var attributes []dsl.Attribute
	for _, variable := range c.moduleOf(c.block).declarations("var") {
		if variable.doc.uri != "" || variable.attribute("description") != nil {
			attributes = append(attributes, describeVariable(variable))
		}
	}
	return attributes
}

func attributeCandidate(attr dsl.Attribute) candidate {
	return candidate{
		label: attr.Name, kind: completeAttribute, detail: attr.Type.Name, explanation: explainAttribute(attr),
		text: attr.Name + " = ", snippet: attributeSnippet(attr, "$0"),
	}
}

// attributeSnippet puts a tab stop within the brackets and the quotes that the attribute's values start with.
func attributeSnippet(attr dsl.Attribute, stop string) string {
	shapes := [][2]string{{`[["`, `"]]`}, {`["`, `"]`}, {"[", "]"}, {"{ ", " }"}, {`"`, `"`}}
	// One that takes a keyword too, as network does, is left open.
	takesKeyword := len(attr.Type.Choices) > 0 && !strings.HasPrefix(attr.Type.Choices[0], `"`)
	for _, shape := range shapes {
		if strings.HasPrefix(attr.Type.Example, shape[0]) && !takesKeyword {
			return attr.Name + " = " + shape[0] + stop + shape[1]
		}
	}
	return attr.Name + " = " + stop
}

func blockCandidate(block *dsl.Block) candidate {
	header, stops := block.Type, 0
	if block.Named {
		header, stops = header+` "$1"`, 1
	}
	var lines []string
	for _, attr := range block.Attributes {
		// The defaults block takes a command, and needs none.
		if attr.Required && block.Type != "defaults" {
			stops++
			lines = append(lines, attributeSnippet(attr, fmt.Sprintf("$%d", stops)))
		}
	}
	body := "\n  " + strings.Join(lines, "\n  ") + "$0\n"
	if block.Named && len(block.Attributes) == 0 {
		body = ""
	}
	return candidate{
		label: block.Type, kind: completeBlock, detail: "block", explanation: explainBlock(block),
		snippet: header + " {" + body + "}",
	}
}

func (c cursor) labelCandidates() []candidate {
	var candidates []candidate
	switch {
	case c.item.isBlock("use"):
		for _, stack := range stacks() {
			candidates = append(candidates, candidate{label: stack.Name, kind: completeModule, detail: "stack"})
		}
		candidates = append(candidates, c.folderCandidates()...)
	case c.item.isBlock("catalog"):
		for _, name := range (dsl.Options{Catalogs: catalogs.FS(), Stacks: stacks()}).CatalogNames() {
			candidates = append(candidates, candidate{label: name, kind: completeModule, detail: "catalog"})
		}
	case c.item.isBlock("stage"):
		candidates = c.overrideCandidates()
	}
	return candidates
}

// folderCandidates returns the folders that could come next in the path of a module.
func (c cursor) folderCandidates() []candidate {
	typed := c.doc.slice(span{c.item.label().start, c.offset})
	parent := typed[:strings.LastIndex(typed, "/")+1]
	if parent == "" {
		parent = "./"
	}
	if c.doc.path == "" || !dsl.IsModulePath(parent) {
		return nil
	}
	entries, _ := c.files.below(c.beside(parent)).ReadDir(".") // The path may be mistyped.
	var candidates []candidate
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			folder := candidate{label: parent + entry.Name(), kind: completeModule, detail: "folder"}
			candidates = append(candidates, folder.inString())
		}
	}
	return candidates
}

// inString escapes a candidate for a place between quotes.
func (cand candidate) inString() candidate {
	quoted := dsl.Quote(cand.label)
	cand.text = quoted[1 : len(quoted)-1]
	return cand
}

func declared(nodes []*node) []candidate {
	candidates := make([]candidate, len(nodes))
	for i, n := range nodes {
		candidates[i] = candidate{label: n.title().text, kind: completeVariable, explanation: explainDeclaration(n)}
		if n.isBlock("stage") {
			candidates[i] = stageCandidate(n.title().text, explainDeclaration(n))
		}
	}
	return candidates
}

func stageCandidate(label, explanation string) candidate {
	return candidate{label: label, kind: completeReference, detail: "stage", explanation: explanation}
}
