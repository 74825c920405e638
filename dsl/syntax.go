package dsl

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/sourcegraph/conc/iter"

	"example.com/verify/internal/textfile"
)

// A section is a run of whole lines of a file. A file is parsed in sections so that they
// can be parsed in parallel, and kept in a [ParseCache].
type section struct {
	start hcl.Pos
	end   int
}

// parsedText is what the parser made of a file, or of a section.
type parsedText struct {
	// body is nil if the text is nested too deeply to be parsed.
	body  *hclsyntax.Body
	diags hcl.Diagnostics
}

func (s parsedText) isBroken() bool { return len(s.diags) > 0 }

// A syntaxReader parses one file.
type syntaxReader struct {
	name string
	text []byte
	// cache may be nil.
	cache *ParseCache
}

// parseFile accepts the same texts as a parse in one piece, and gives the same tree for them.
func (r syntaxReader) parseFile() parsedText {
	sections := r.split()
	var parts []parsedText
	if r.cache != nil {
		parts = r.cache.parse(r, sections)
	} else {
		parts = r.parseEach(sections)
	}
	if first := slices.IndexFunc(parts, parsedText.isBroken); first >= 0 {
		// A cut in the wrong place breaks the sections on both sides, so the broken ones are parsed again as one.
		last := len(parts) - 1
		for !parts[last].isBroken() {
			last--
		}
		if r.endsInsideText(section{sections[first].start, sections[last].end}) {
			last = len(parts) - 1
		}
		parts = slices.Replace(parts, first, last+1, r.parse(section{sections[first].start, sections[last].end}))
	}
	if whole, ok := join(parts); ok {
		return whole
	}
	return r.parse(section{hcl.InitialPos, len(r.text)})
}

// split cuts after each line that seems to end a top-level block: it is not indented, and ends in a brace.
func (r syntaxReader) split() []section {
	sections := []section{{start: hcl.InitialPos, end: len(r.text)}}
	next := hcl.InitialPos
	for line := range bytes.Lines(r.text) {
		next.Byte += len(line)
		next.Line++
		rest := r.text[next.Byte:]
		endsBlock := bytes.HasSuffix(line, []byte("}\n")) && line[0] != ' ' && line[0] != '\t'
		// At the start of a section the lexer would skip a byte order mark, which is a mistake there.
		if endsBlock && len(rest) > 0 && len(textfile.TrimBOM(rest)) == len(rest) {
			sections[len(sections)-1].end = next.Byte
			sections = append(sections, section{start: next, end: len(r.text)})
		}
	}
	return sections
}

func (r syntaxReader) textOf(s section) []byte { return r.text[s.start.Byte:s.end] }

func (r syntaxReader) parseEach(sections []section) []parsedText {
	return iter.Map(sections, func(s *section) parsedText { return r.parse(*s) })
}

func (r syntaxReader) parse(s section) parsedText {
	text := r.textOf(s)
	if at, found := tooDeep(text, r.name, s.start); found {
		return parsedText{diags: hcl.Diagnostics{nestedTooDeeply(at)}}
	}
	file, diags := hclsyntax.ParseConfig(text, r.name, s.start)
	body, _ := file.Body.(*hclsyntax.Body)
	return parsedText{body, diags}
}

// endsInsideText reports whether a section leaves a heredoc or a comment open. Any later line could close it.
func (r syntaxReader) endsInsideText(s section) bool {
	tokens, _ := hclsyntax.LexConfig(r.textOf(s), r.name, s.start)
	heredocs := 0
	for i, token := range tokens {
		switch {
		case token.Type == hclsyntax.TokenOHeredoc:
			heredocs++
		case token.Type == hclsyntax.TokenCHeredoc:
			heredocs--
		case token.Type == hclsyntax.TokenSlash && tokens[i+1].Type == hclsyntax.TokenStar:
			return true
		}
	}
	return heredocs > 0
}

// join returns the sections as one body, unless two of them set the same attribute.
func join(parts []parsedText) (parsedText, bool) {
	whole := parsedText{body: &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}}
	for _, part := range parts {
		if part.body == nil {
			return part, true
		}
		for name, attr := range part.body.Attributes {
			if whole.body.Attributes[name] != nil {
				return parsedText{}, false
			}
			whole.body.Attributes[name] = attr
		}
		whole.body.Blocks = append(whole.body.Blocks, part.body.Blocks...)
		whole.diags = append(whole.diags, part.diags...)
	}
	return whole, true
}
