package lsp

import (
	"path/filepath"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/verifiers"
)

// A namespace is the documents that share their names: a project's own files, or those of a module.
type namespace []*document

// A scope is all that is known about an open document.
type scope struct {
	doc *document
	namespace
	// schema describes the document's top level.
	schema *dsl.Block
	// config is nil for a module that nothing uses yet, and for text that is not a file.
	config *configuration
	files  files
}

// scopeOf fails for a document that is not open, or that seems to be another tool's HCL.
func (s *server) scopeOf(uri string) (scope, bool) {
	doc := s.files[keyOf(uri)]
	if doc == nil {
		return scope{}, false
	}
	sc := scope{doc: doc, schema: dsl.ConfigFile(), config: s.ownerOf(doc), files: s.files}
	dir, name := filepath.Dir(doc.path), filepath.Base(doc.path)
	switch {
	case doc.path == "":
		sc.namespace = namespace{doc}
	case sc.config != nil && sc.config.root() == dir:
		sc.namespace = s.files.readFolder(dir, dsl.IsConfigFile)
	default:
		sc.schema, sc.namespace = dsl.ModuleFile(), s.files.readFolder(dir, dsl.IsModuleFile)
		if !dsl.IsModuleFile(name) {
			return scope{}, false
		}
	}
	return sc, sc.config != nil || couldBe(sc.schema, doc)
}

// couldBe reports whether a schema has all the top-level blocks and attributes of a document.
func couldBe(schema *dsl.Block, doc *document) bool {
	return !slices.ContainsFunc(doc.outline().root.children, func(n *node) bool {
		_, isAttribute := schema.Attribute(n.name.text)
		return n.kind != bareWord && !isAttribute && schema.Block(n.name.text) == nil
	})
}

// blocks returns the top-level blocks of a type.
func (ns namespace) blocks(blockType string) []*node {
	var found []*node
	for _, doc := range ns {
		for _, n := range doc.outline().root.children {
			if n.isBlock(blockType) {
				found = append(found, n)
			}
		}
	}
	return found
}

// declarations returns what a reference with this root can name. The root "parser" stands for parser blocks.
func (ns namespace) declarations(root string) []*node {
	switch root {
	case "local":
		var locals []*node
		for _, block := range ns.blocks("locals") {
			locals = append(locals, block.children...)
		}
		return slices.DeleteFunc(locals, func(n *node) bool { return n.kind != attributeNode })
	case "var":
		root = "variable"
	}
	return slices.DeleteFunc(ns.blocks(root), func(n *node) bool { return n.label().text == "" })
}

// declaration returns the first that has a name, or nil.
func (ns namespace) declaration(root, name string) *node {
	for _, n := range ns.declarations(root) {
		if n.title().text == name {
			return n
		}
	}
	return nil
}

// schemaOf returns the description of a block, or nil if it may not stand where it does.
func (s scope) schemaOf(block *node) *dsl.Block {
	if block.parent == nil {
		return s.schema
	}
	if outer := s.schemaOf(block.parent); outer != nil {
		return outer.Block(block.name.text)
	}
	return nil
}

// moduleOf returns the files of the module that a use block names, or none if the node is no use block.
func (s scope) moduleOf(use *node) namespace {
	if !use.isBlock("use") {
		return nil
	}
	name := use.label().text
	if dsl.IsModulePath(name) && s.doc.path != "" {
		return s.files.readFolder(s.beside(name), dsl.IsModuleFile)
	}
	for _, stack := range stacks() {
		if stack.Name == name {
			source, _ := stack.Source() // It is embedded.
			return namespace{newDocument("", string(source.Text))}
		}
	}
	return nil
}

// beside resolves a name from the document's folder.
func (s scope) beside(name string) string {
	return filepath.Join(filepath.Dir(s.doc.path), filepath.FromSlash(name))
}

// parserNamespace returns the files that may declare a parser: all of the configuration's.
func (s scope) parserNamespace() namespace {
	if s.config == nil || len(s.config.sources) == 0 {
		return s.namespace
	}
	return s.config.documents(s.files)
}

// stacks returns the built-in modules, without their detectors.
func stacks() []dsl.Stack { return verifiers.Modules(nil) }
