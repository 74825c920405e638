package dsl

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// localsBlock lists no attributes: it takes any.
func localsBlock() *Block {
	return &Block{Type: "locals", Meaning: "values to use elsewhere, as `local.name`"}
}

// decodeLocals evaluates each local after those that it uses.
func (m *module) decodeLocals() {
	attrs, index := m.declareLocals()
	g := graph{kind: "local", edges: make([][]edge, len(attrs))}
	for i, attr := range attrs {
		g.names = append(g.names, "local."+attr.Name)
		for _, u := range m.prepare(attr).mentions {
			if u.root == "local" {
				g.edges[i] = append(g.edges[i], edge{index[u.name], u.at})
			}
		}
	}
	for _, i := range g.order(m.reporter) {
		m.names["local"].values[attrs[i].Name] = scope{module: m}.evaluate(attrs[i]).Value
	}
}

func (m *module) declareLocals() (attrs []*hclsyntax.Attribute, index map[string]int) {
	index = map[string]int{}
	for _, block := range m.blocks["locals"] {
		for _, inner := range block.Body.Blocks {
			m.inRefusedBlocks[inner.Type] = true
			m.report(inner.TypeRange, "Attribute written as a block", `Write it with "=": %s = ...`, inner.Type)
		}
		for _, attr := range inOrder(block.Body.Attributes) {
			if first, ok := index[attr.Name]; ok {
				m.duplicate("local", attr.NameRange, attrs[first].NameRange)
				continue
			}
			index[attr.Name] = len(attrs)
			attrs = append(attrs, attr)
			m.names["local"].declare(attr.Name)
		}
	}
	return attrs, index
}
