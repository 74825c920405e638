package lsp

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"example.com/verify/result"
)

const byteOrderMark = "\ufeff"

// A document is one version of a file's text. It never changes.
type document struct {
	// uri is empty for a built-in module, and path for anything that is not a file.
	uri, path string
	// version is nil unless the editor has the file open.
	version *int
	text    string
	// lineStarts holds the offset of each line.
	lineStarts []int
	outline    func() *outline
}

// A span is a part of a document, in bytes.
type span struct{ start, end int }

// touches includes both ends, since a cursor stands between two characters.
func (s span) touches(offset int) bool { return s.start <= offset && offset <= s.end }

func newDocument(uri, text string) *document {
	d := &document{uri: uri, path: pathOf(uri), text: text, lineStarts: []int{0}}
	for i := range len(text) {
		// The protocol ends a line at LF, CRLF or CR.
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			d.lineStarts = append(d.lineStarts, i+1)
		}
	}
	d.outline = sync.OnceValue(func() *outline { return newOutline(d) })
	return d
}

func (d *document) slice(s span) string { return d.text[s.start:s.end] }

// line returns a line without its end. One past the last is empty, at the end of the text.
func (d *document) line(index int) span {
	index = max(index, 0)
	if index >= len(d.lineStarts) {
		return span{len(d.text), len(d.text)}
	}
	line := span{d.lineStarts[index], len(d.text)}
	if index+1 < len(d.lineStarts) {
		line.end = d.lineStarts[index+1]
	}
	line.end = line.start + len(strings.TrimRight(d.slice(line), "\r\n"))
	return line
}

// offset takes a position past the end of its line for that end.
func (d *document) offset(p position) int {
	return d.advance(d.line(p.Line), p.Character, utf16.RuneLen)
}

// advance returns the offset that lies count units into a line, given the width of each character.
func (d *document) advance(line span, count int, width func(rune) int) int {
	for i, r := range d.slice(line) {
		if count -= width(r); count < 0 {
			return line.start + i
		}
	}
	return line.end
}

func (d *document) position(offset int) position {
	next, _ := slices.BinarySearch(d.lineStarts, offset+1)
	line := d.line(next - 1)
	p := position{Line: next - 1}
	for _, r := range d.text[line.start:min(offset, line.end)] {
		p.Character += utf16.RuneLen(r)
	}
	return p
}

func (d *document) rangeOf(s span) textRange {
	return textRange{d.position(s.start), d.position(s.end)}
}

func (d *document) locate(s span) location { return location{d.uri, d.rangeOf(s)} }

// spanOf converts a location of ours, which counts characters from one and does not count a byte order mark.
func (d *document) spanOf(at result.Location) span {
	offset := func(line, column int) int {
		if line <= 1 && strings.HasPrefix(d.text, byteOrderMark) {
			column++
		}
		return d.advance(d.line(line-1), column-1, func(rune) int { return 1 })
	}
	start := offset(at.Line, at.Column)
	return span{start, max(start, offset(at.EndLine, at.EndColumn))}
}
