package lsp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// maxUnclosedStrings bounds how often lexing starts again.
const maxUnclosedStrings = 16

// A token is one of HCL's, less what we do not need.
type token struct {
	word
	kind hclsyntax.TokenType
	// column is 1 for a token that is not indented.
	column int
}

// A word is a name or the content of a string, with its place.
type word struct {
	span
	text string
}

// tokens can be read past either end, where all are of the kind TokenEOF.
type tokens []token

func (t tokens) kind(i int) hclsyntax.TokenType {
	if i < 0 || i >= len(t) {
		return hclsyntax.TokenEOF
	}
	return t[i].kind
}

// lex returns the tokens of a text, which end in TokenEOF, and its comments. A string that is not
// closed ends with its line, where HCL would go on and take the rest of the file inside out.
func lex(text string) (all tokens, comments []span) {
	from := hcl.InitialPos
	for restarts := 0; all.kind(len(all)-1) != hclsyntax.TokenEOF || len(all) == 0; restarts++ {
		lexed, _ := hclsyntax.LexConfig([]byte(text[from.Byte:]), "", from) // The loader reports the mistakes.
		all = slices.Grow(all, len(lexed))
		for _, raw := range lexed {
			at := span{raw.Range.Start.Byte, raw.Range.End.Byte}
			t := token{word{at, text[at.start:at.end]}, raw.Type, raw.Range.Start.Column}
			if t.kind == hclsyntax.TokenComment {
				comments, all = append(comments, commentSpan(t)), append(all, lineEndOf(t)...)
				continue
			}
			if t.kind == hclsyntax.TokenQuotedNewline && restarts < maxUnclosedStrings {
				t.kind, from = hclsyntax.TokenNewline, raw.Range.End
				all = append(all, t)
				break
			}
			all = append(all, t)
		}
	}
	return all, comments
}

// commentSpan returns the offsets at which a cursor is within a comment.
func commentSpan(comment token) span {
	if strings.HasPrefix(comment.text, "/*") {
		return span{comment.start + 1, comment.end - 1}
	}
	return span{comment.start + 1, comment.start + len(strings.TrimRight(comment.text, "\r\n"))}
}

// lineEndOf returns the end of the line, which HCL makes part of a comment.
func lineEndOf(comment token) tokens {
	if !strings.HasSuffix(comment.text, "\n") {
		return nil
	}
	return tokens{{word: word{span: comment.span}, kind: hclsyntax.TokenNewline}}
}

// quoted returns the literal text after the opening quote at i, and the index of the token after the string.
func (t tokens) quoted(i int) (content word, next int) {
	content.span = span{t[i].end, t[i].end}
	var text strings.Builder
	for next = i + 1; t.kind(next) == hclsyntax.TokenQuotedLit; next++ {
		content.end = t[next].end
		text.WriteString(t[next].text)
	}
	content.text = text.String()
	if unescaped, err := strconv.Unquote(`"` + content.text + `"`); err == nil {
		content.text = unescaped
	}
	if t.kind(next) == hclsyntax.TokenCQuote {
		next++
	}
	return content, next
}

// closerOf returns the token that closes a bracket, a string or a part of a template.
func closerOf(kind hclsyntax.TokenType) (closer hclsyntax.TokenType, opens bool) {
	switch kind {
	case hclsyntax.TokenOBrack:
		return hclsyntax.TokenCBrack, true
	case hclsyntax.TokenOBrace:
		return hclsyntax.TokenCBrace, true
	case hclsyntax.TokenOParen:
		return hclsyntax.TokenCParen, true
	case hclsyntax.TokenOQuote:
		return hclsyntax.TokenCQuote, true
	case hclsyntax.TokenOHeredoc:
		return hclsyntax.TokenCHeredoc, true
	case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return hclsyntax.TokenTemplateSeqEnd, true
	}
	return 0, false
}

// brackets follows what is open in a list of tokens. It holds the closers that are due, the innermost last.
type brackets []hclsyntax.TokenType

func (b brackets) innermost() hclsyntax.TokenType {
	if len(b) == 0 {
		return hclsyntax.TokenEOF
	}
	return b[len(b)-1]
}

func (b brackets) after(kind hclsyntax.TokenType) brackets {
	if closer, opens := closerOf(kind); opens {
		return append(b, closer)
	}
	endsString := kind == hclsyntax.TokenNewline && b.innermost() == hclsyntax.TokenCQuote
	if len(b) > 0 && (kind == b.innermost() || endsString) {
		return b[:len(b)-1]
	}
	return b
}
