package lsp

import (
	"maps"
	"slices"
	"strings"

	"example.com/verify/dsl"
)

func (s *server) symbolTree(params documentParams) []documentSymbol {
	scope, ok := s.scopeOf(params.TextDocument.URI)
	if !ok {
		return nil
	}
	return symbolsIn(scope.doc.outline().root)
}

func (s *server) symbolList(params documentParams) []symbolInformation {
	return flatten(params.TextDocument.URI, s.symbolTree(params))
}

// findSymbols searches the configurations of the open documents.
func (s *server) findSymbols(params symbolQuery) []symbolInformation {
	found := []symbolInformation{}
	for _, root := range slices.Sorted(maps.Keys(s.configs)) {
		for _, doc := range s.configs[root].documents(s.files) {
			found = append(found, flatten(doc.uri, symbolsIn(doc.outline().root))...)
		}
	}
	return slices.DeleteFunc(found, func(symbol symbolInformation) bool {
		return !holdsInOrder(symbol.Name, params.Query)
	})
}

// holdsInOrder reports whether a name has the characters of a query, in any letter case and with any gaps.
func holdsInOrder(name, query string) bool {
	rest, found := strings.ToLower(name), true
	for _, r := range strings.ToLower(query) {
		if _, rest, found = strings.Cut(rest, string(r)); !found {
			break
		}
	}
	return found
}

// symbolsIn returns the blocks within a block, and the locals.
func symbolsIn(block *node) []documentSymbol {
	symbols := []documentSymbol{}
	for _, n := range block.children {
		symbol := documentSymbol{Range: n.doc.rangeOf(n.span), SelectionRange: n.doc.rangeOf(n.title().span)}
		switch {
		case n.kind == attributeNode && block.isBlock("locals"):
			symbol.Name, symbol.Kind = "local."+n.name.text, symbolConstant
		case n.kind == blockNode:
			symbol.Name, symbol.Kind, symbol.Children = n.name.text, kindOfBlock(n.name.text), symbolsIn(n)
			if len(n.labels) > 0 {
				symbol.Name += " " + dsl.Quote(n.label().text)
			}
		default:
			continue
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

func kindOfBlock(blockType string) symbolKind {
	switch blockType {
	case "stage", "profile":
		return symbolFunction
	case "use", "catalog":
		return symbolModule
	case "variable", "secret":
		return symbolVariable
	}
	return symbolClass
}

func flatten(uri string, symbols []documentSymbol) []symbolInformation {
	flat := []symbolInformation{}
	for _, symbol := range symbols {
		flat = append(flat, symbolInformation{symbol.Name, symbol.Kind, location{uri, symbol.Range}})
		flat = append(flat, flatten(uri, symbol.Children)...)
	}
	return flat
}
