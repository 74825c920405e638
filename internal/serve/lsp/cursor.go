package lsp

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"example.com/verify/dsl"
)

// A cursor is a place in a document, with what surrounds it.
type cursor struct {
	scope
	client clientCapabilities
	offset int
	// block is the innermost block whose body holds it, or the root.
	block *node
	// item is the attribute or the header of a block that it is on, or nil.
	item *node
	// stages returns the stages of the loaded configuration, those of modules among them.
	stages func() []dsl.Stage
	// stagesWithoutItem returns those that there would be if the item were deleted.
	stagesWithoutItem func() []dsl.Stage
}

func newCursor(ctx context.Context, s scope, at position, client clientCapabilities) cursor {
	c := cursor{scope: s, client: client, offset: s.doc.offset(at), block: s.doc.outline().root}
	for {
		i := slices.IndexFunc(c.block.children, func(n *node) bool {
			return span{n.start, max(n.end, n.inside.end)}.touches(c.offset)
		})
		if i < 0 {
			break
		}
		n := c.block.children[i]
		if n.kind != blockNode || n.inside == (span{}) || !n.inside.touches(c.offset) {
			c.item = n
			break
		}
		c.block = n
	}
	c.stagesWithoutItem = sync.OnceValue(func() []dsl.Stage { return c.loadWithoutItem(ctx) })
	c.stages = sync.OnceValue(c.loadStages)
	return c
}

// loadStages makes do, if the configuration has mistakes, with what it has without the item
// that is being typed, and with the stages of the last version that was valid.
func (c cursor) loadStages() []dsl.Stage {
	switch {
	case c.config == nil:
		return nil
	case c.config.valid || c.item == nil:
		return c.config.stages
	}
	return slices.Concat(c.stagesWithoutItem(), c.config.stages)
}

func (c cursor) loadWithoutItem(ctx context.Context) []dsl.Stage {
	if c.config == nil || c.item == nil {
		return nil
	}
	filler := strings.Repeat("\n", strings.Count(c.doc.slice(c.item.span), "\n"))
	var closers string
	for block := c.block; block.parent != nil; block = block.parent {
		if !block.closed {
			closers += "\n}"
		}
	}
	end := max(c.item.end, c.block.inside.end)
	text := c.doc.text[:c.item.start] + filler + c.doc.text[c.item.end:end] + closers + c.doc.text[end:]
	return c.config.stagesWith(ctx, c.doc.path, text)
}

func (c cursor) inComment() bool {
	return slices.ContainsFunc(c.doc.outline().comments, func(s span) bool { return s.touches(c.offset) })
}

func (c cursor) onName() bool { return c.item != nil && c.item.name.touches(c.offset) }

func (c cursor) onLabel() bool {
	return c.item != nil && len(c.item.labels) > 0 && c.item.label().touches(c.offset)
}

func (c cursor) inValue() bool {
	return c.item != nil && c.item.kind == attributeNode && c.item.inside.touches(c.offset)
}

// attribute returns the description of the attribute that the cursor is on.
func (c cursor) attribute() (dsl.Attribute, bool) {
	if schema := c.schemaOf(c.block); schema != nil && c.item != nil {
		return schema.Attribute(c.item.name.text)
	}
	return dsl.Attribute{}, false
}

// A reference is ROOT.NAME or ROOT["NAME"], whose name may not have been typed yet.
type reference struct {
	span
	root string
	name word
	// quoted says that the name is in brackets.
	quoted bool
	// key is the string in brackets after the name, or nil.
	key *word
}

// reference returns the one that the cursor is on.
func (c cursor) reference() (reference, bool) {
	if !c.inValue() {
		return reference{}, false
	}
	for i := range c.item.value {
		if ref, ok := c.item.value.referenceAt(i); ok && ref.touches(c.offset) {
			return ref, true
		}
	}
	return reference{}, false
}

func (t tokens) referenceAt(i int) (reference, bool) {
	ref := reference{span: t[i].span, root: t[i].text}
	isRoot := slices.Contains([]string{"var", "local", "stage", "secret", "each"}, ref.root)
	if !isRoot || t.kind(i) != hclsyntax.TokenIdent || t.kind(i-1) == hclsyntax.TokenDot {
		return ref, false
	}
	next := i + 2
	switch name, after, ok := t.index(i + 1); {
	case ok:
		ref.name, ref.quoted, next = name, true, after
	case t.kind(i+1) != hclsyntax.TokenDot:
		return ref, false
	case t.kind(next) == hclsyntax.TokenIdent && t[next].start == t[i+1].end:
		ref.name = t[next].word
		next++
	default:
		ref.name.span = span{t[i+1].end, t[i+1].end}
	}
	if key, after, ok := t.index(next); ok {
		ref.key, next = &key, after
	}
	ref.end = t[next-1].end
	return ref, true
}

// index reads ["text"] at i, and returns the index of the token after it.
func (t tokens) index(i int) (text word, next int, ok bool) {
	if t.kind(i) != hclsyntax.TokenOBrack || t.kind(i+1) != hclsyntax.TokenOQuote {
		return word{}, i, false
	}
	if text, next = t.quoted(i + 1); t.kind(next) == hclsyntax.TokenCBrack {
		next++
	}
	return text, next, true
}

// A term is a name or a string in a value.
type term struct {
	word
	// index is that of its first token, or of the token after it if it is empty.
	index  int
	quoted bool
}

// term returns the name or string that the cursor is on, which is an empty name if it is on neither.
func (c cursor) term() term {
	value := c.item.value
	for i, t := range value {
		switch {
		case t.kind == hclsyntax.TokenIdent && t.touches(c.offset):
			return term{word: t.word, index: i}
		case t.kind == hclsyntax.TokenOQuote:
			if content, _ := value.quoted(i); content.touches(c.offset) {
				return term{word: content, index: i, quoted: true}
			}
		}
		if t.start >= c.offset {
			return term{word: word{span: span{c.offset, c.offset}}, index: i}
		}
	}
	return term{word: word{span: span{c.offset, c.offset}}, index: len(value)}
}

// openAt returns the brackets of the value that are open before a term.
func (c cursor) openAt(t term) brackets {
	var open brackets
	for _, before := range c.item.value[:t.index] {
		open = open.after(before.kind)
	}
	return open
}

// isKey reports whether a term stands where a map expects a key.
func (c cursor) isKey(t term) bool {
	starts := []hclsyntax.TokenType{hclsyntax.TokenOBrace, hclsyntax.TokenComma, hclsyntax.TokenNewline}
	return c.openAt(t).innermost() == hclsyntax.TokenCBrace && slices.Contains(starts, c.item.value.kind(t.index-1))
}

// namesParser reports whether a term stands where a parser's name is due.
func (c cursor) namesParser(t term) bool {
	attr, _ := c.attribute()
	return attr.Type.RefersTo == "parser" && c.isKey(t) == (attr.Type.Merge == dsl.MergeByKey)
}

// isArgumentOf reports whether a term is the first argument of a function.
func (c cursor) isArgumentOf(function string, t term) bool {
	value := c.item.value
	return t.index >= 2 && value.kind(t.index-1) == hclsyntax.TokenOParen && value[t.index-2].text == function
}
