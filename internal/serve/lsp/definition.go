package lsp

import (
	"example.com/verify/dsl"
)

func (c cursor) definition() []location {
	switch ref, isReference := c.reference(); {
	case c.inComment():
	case isReference:
		return c.referenceDefinition(ref)
	case c.inValue():
		return c.termDefinition(c.term())
	case c.onName() && c.item.kind == attributeNode:
		return locationOf(c.moduleOf(c.block).declaration("var", c.item.name.text))
	case c.item.isBlock("use"):
		return startsOf(c.moduleOf(c.item)...)
	case c.item.isBlock("stage"):
		return locationOf(c.overridden())
	}
	return nil
}

func (c cursor) referenceDefinition(ref reference) []location {
	if ref.root == "each" {
		return locationOf(c.forEach())
	}
	if n := c.declaration(ref.root, ref.name.text); n != nil {
		return locationOf(n)
	}
	// A stack's stage leads to the line of CI, or else the manifest, that is the reason for it.
	if stage, ok := c.moduleStage(ref); ok {
		if doc := c.files.read(c.config.path(stage.Declared.Path)); doc != nil {
			return []location{doc.locate(doc.spanOf(stage.Declared))}
		}
	}
	return nil
}

func (c cursor) termDefinition(t term) []location {
	switch {
	case c.namesParser(t):
		return locationOf(c.parserNamespace().declaration("parser", t.text))
	case t.quoted && c.isArgumentOf("file", t) && c.doc.path != "":
		return startsOf(c.files.read(c.beside(t.text)))
	}
	return nil
}

// moduleStage finds the stage that a reference names among those that use blocks add.
func (c cursor) moduleStage(ref reference) (dsl.Stage, bool) {
	if ref.root == "stage" {
		for _, stage := range c.stages() {
			if stage.Block == ref.name.text {
				return stage, true
			}
		}
	}
	return dsl.Stage{}, false
}

// overridden returns the module's stage that the stage block at the cursor changes, or nil.
func (c cursor) overridden() *node {
	if !c.item.isBlock("stage") {
		return nil
	}
	return c.moduleOf(c.block).declaration("stage", c.item.label().text)
}

// locationOf returns nothing for nil, and for a built-in module, which an editor cannot open.
func locationOf(n *node) []location {
	if n == nil || n.doc.uri == "" {
		return nil
	}
	return []location{n.doc.locate(n.title().span)}
}

func startsOf(docs ...*document) []location {
	var starts []location
	for _, doc := range docs {
		if doc != nil && doc.uri != "" {
			starts = append(starts, location{URI: doc.uri})
		}
	}
	return starts
}
