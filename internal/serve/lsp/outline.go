package lsp

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"example.com/verify/dsl"
)

const (
	// maxBlockDepth is past the depth of any block of the language.
	maxBlockDepth = 8
	// maxOpenBrackets is past the depth that package dsl refuses.
	maxOpenBrackets = 130
)

// An outline is the blocks and attributes of a document. HCL's own parser gives up at the
// first mistake, and text that is being typed nearly always has one.
type outline struct {
	root     *node
	comments []span
}

type nodeKind int

const (
	// A bareWord is a name that nothing follows yet.
	bareWord nodeKind = iota
	attributeNode
	blockNode
)

// A node is a block, an attribute, or the whole document.
type node struct {
	span
	kind   nodeKind
	doc    *document
	parent *node
	name   word
	// inside is the place of a block's body or of an attribute's value, with the space around it.
	// It is the zero span for a block that has no brace yet.
	inside span

	labels   []word
	children []*node
	closed   bool

	value tokens
}

func (n *node) label() word {
	if len(n.labels) == 0 {
		return word{}
	}
	return n.labels[0]
}

// title returns the word by which others refer to the node: its label, or else its name.
func (n *node) title() word {
	if len(n.labels) > 0 {
		return n.labels[0]
	}
	return n.name
}

func (n *node) isBlock(blockType string) bool {
	return n != nil && n.kind == blockNode && n.name.text == blockType
}

// attribute returns the attribute of a block that has this name, or nil.
func (n *node) attribute(name string) *node {
	for _, child := range n.children {
		if child.kind == attributeNode && child.name.text == name {
			return child
		}
	}
	return nil
}

func (n *node) depth() int {
	if n.parent == nil {
		return 0
	}
	return 1 + n.parent.depth()
}

// An outliner reads tokens into nodes, and skips what it does not understand.
type outliner struct {
	tokens
	next int
	// block is the innermost one that is open.
	block *node
}

func newOutline(doc *document) *outline {
	whole := span{0, len(doc.text)}
	root := &node{span: whole, inside: whole, kind: blockNode, doc: doc}
	if len(doc.text) > dsl.MaxFileSize {
		return &outline{root: root}
	}
	all, comments := lex(doc.text)
	o := outliner{tokens: all, block: root}
	for o.kind(o.next) != hclsyntax.TokenEOF {
		t := o.tokens[o.next]
		o.next++
		switch {
		case t.kind == hclsyntax.TokenIdent:
			o.item(t)
		case t.kind == hclsyntax.TokenCBrace && o.block != root:
			o.block.closed = true
			o.leave(t.start, t.end)
		}
	}
	o.leaveAll(len(doc.text))
	return &outline{root, comments}
}

func (o *outliner) leave(bodyEnd, end int) {
	o.block.inside.end, o.block.end = bodyEnd, end
	o.block = o.block.parent
}

// leaveAll ends the blocks whose closing braces are missing.
func (o *outliner) leaveAll(end int) {
	for o.block.parent != nil {
		o.leave(end, end)
	}
}

// item reads what starts with a name.
func (o *outliner) item(name token) {
	n := &node{span: name.span, doc: o.block.doc, name: name.word}
	if o.kind(o.next) == hclsyntax.TokenEqual {
		o.attribute(n, name.column)
	} else {
		o.header(n)
	}
	if n.kind == blockNode && name.column == 1 && o.block.parent != nil && belongsAtTop(n, o.block) {
		o.leaveAll(max(o.block.inside.start, name.start-1))
	}
	n.parent = o.block
	o.block.children = append(o.block.children, n)
	if n.kind == blockNode && n.inside != (span{}) && n.depth() <= maxBlockDepth {
		o.block = n
	}
}

// belongsAtTop reports whether a block that is not indented shows that the open one was never closed.
func belongsAtTop(n, open *node) bool {
	isOverride := open.isBlock("use") && n.isBlock("stage")
	return dsl.ConfigFile().Block(n.name.text) != nil && !isOverride
}

func (o *outliner) header(n *node) {
	for {
		switch t := o.tokens[o.next]; t.kind {
		case hclsyntax.TokenOQuote:
			var label word
			label, o.next = o.quoted(o.next)
			n.labels = append(n.labels, label)
		case hclsyntax.TokenIdent:
			n.labels = append(n.labels, t.word)
			o.next++
		case hclsyntax.TokenOBrace:
			o.next++
			n.kind, n.end, n.inside = blockNode, t.end, span{t.end, t.end}
			return
		default:
			return
		}
		n.kind, n.end = blockNode, o.tokens[o.next-1].end
	}
}

func (o *outliner) attribute(n *node, column int) {
	start := o.next + 1
	end, balanced := o.endOfValue(start)
	if !balanced {
		end = o.endOfIndented(start, column)
	}
	n.kind, n.value = attributeNode, o.tokens[start:end]
	n.end, n.inside = o.tokens[end-1].end, span{o.tokens[o.next].end, o.tokens[end].start}
	o.next = end
}

// endOfValue returns the index of the token that ends a value, if the value's brackets match.
func (o *outliner) endOfValue(start int) (end int, balanced bool) {
	var open brackets
	for end = start; len(open) <= maxOpenBrackets; end++ {
		kind := o.kind(end)
		if kind == hclsyntax.TokenEOF || kind == hclsyntax.TokenCBrace && open.innermost() != kind {
			return end, len(open) == 0
		}
		open = open.after(kind)
		if kind == hclsyntax.TokenNewline && len(open) == 0 {
			return end, true
		}
	}
	return end, false
}

// endOfIndented ends a value before the next line that is indented no further than its attribute.
func (o *outliner) endOfIndented(start, column int) int {
	var open brackets
	for end := start; ; end++ {
		switch kind := o.kind(end); {
		case kind == hclsyntax.TokenEOF, kind == hclsyntax.TokenCBrace && !slices.Contains(open, kind):
			return end
		case kind == hclsyntax.TokenNewline && o.startsLineBy(end+1, column), len(open) > maxOpenBrackets:
			return end
		default:
			open = open.after(kind)
		}
	}
}

func (o *outliner) startsLineBy(i, column int) bool {
	kind := o.kind(i)
	return (kind == hclsyntax.TokenIdent || kind == hclsyntax.TokenCBrace) && o.tokens[i].column <= column
}
