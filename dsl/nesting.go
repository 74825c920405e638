package dsl

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const maxNesting = 128

// tooDeep finds the token at which HCL's parser, which recurses without a
// bound, would be more than maxNesting levels down. Its lexer does not recurse.
func tooDeep(text []byte, name string, start hcl.Pos) (hcl.Range, bool) {
	if depthBound(text) <= maxNesting {
		return hcl.Range{}, false
	}
	tokens, _ := hclsyntax.LexConfig(text, name, start) // The parser reports these.
	n := newNesting()
	for _, token := range tokens {
		if n.step(token); n.depth > maxNesting {
			return token.Range, true
		}
	}
	return hcl.Range{}, false
}

// depthBound counts the characters that can deepen the syntax tree, which is quicker than to lex them.
func depthBound(text []byte) int {
	bound := 0
	for _, c := range text {
		switch c {
		case '[':
			bound += 2
		case '{', '(', '"', '+', '-', '*', '/', '%', '&', '|', '!', '=', '<', '>', '?':
			bound++
		}
	}
	return bound
}

func nestedTooDeeply(at hcl.Range) *hcl.Diagnostic {
	const detail = "Blocks, brackets, templates and operators may be nested or chained %d deep. " +
		"Move a part into a local."
	return &hcl.Diagnostic{
		Severity: hcl.DiagError, Subject: &at, Summary: "Nested too deeply", Detail: fmt.Sprintf(detail, maxNesting),
	}
}

// nesting follows the depth of the syntax tree through a list of tokens.
type nesting struct {
	levels []level
	// depth counts the open levels and their chains.
	depth    int
	previous hclsyntax.TokenType
}

func newNesting() nesting { return nesting{levels: []level{{byLine: true}}} }

// A level is an open bracket, quote or template sequence.
type level struct {
	closer hclsyntax.TokenType
	// byLine is set where the end of a line ends an expression.
	byLine bool
	// chain counts the operators of the current expression, or the open
	// directives of a template.
	chain int
}

func (n *nesting) step(token hclsyntax.Token) {
	top := &n.levels[len(n.levels)-1]
	switch token.Type {
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		if top.byLine && bytes.HasSuffix(token.Bytes, []byte("\n")) {
			n.extend(top, -top.chain)
		}
		return
	case hclsyntax.TokenComma:
		n.extend(top, -top.chain)
	case hclsyntax.TokenIdent:
		n.keyword(string(token.Bytes))
	case hclsyntax.TokenOBrack:
		n.extend(top, 1) // As an index, it is a link in a chain.
		n.open(level{closer: hclsyntax.TokenCBrack})
	case hclsyntax.TokenOBrace:
		n.open(level{closer: hclsyntax.TokenCBrace, byLine: true})
	case hclsyntax.TokenOParen:
		n.open(level{closer: hclsyntax.TokenCParen})
	case hclsyntax.TokenOQuote:
		n.open(level{closer: hclsyntax.TokenCQuote})
	case hclsyntax.TokenOHeredoc:
		n.open(level{closer: hclsyntax.TokenCHeredoc})
	case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		n.open(level{closer: hclsyntax.TokenTemplateSeqEnd})
	case hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
		hclsyntax.TokenPercent, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenBang,
		hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
		hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq, hclsyntax.TokenQuestion:
		n.extend(top, 1)
	case top.closer:
		n.depth -= 1 + top.chain
		n.levels = n.levels[:len(n.levels)-1]
	}
	n.previous = token.Type
}

func (n *nesting) keyword(word string) {
	last := len(n.levels) - 1
	switch {
	case n.previous == hclsyntax.TokenOBrace && word == "for":
		n.levels[last].byLine = false
	case n.previous != hclsyntax.TokenTemplateControl:
	case word == "if" || word == "for":
		n.extend(&n.levels[last-1], 1)
	case (word == "endif" || word == "endfor") && n.levels[last-1].chain > 0:
		n.extend(&n.levels[last-1], -1)
	}
}

func (n *nesting) open(l level) {
	n.levels = append(n.levels, l)
	n.depth++
}

func (n *nesting) extend(l *level, links int) {
	l.chain += links
	n.depth += links
}
