package capture

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"example.com/verify/internal/textfile"
)

// pieceSize is the most of one line that is held back in case it is rewritten.
// A longer line is passed on in pieces, cut at places that the text alone decides.
const pieceSize = 64 << 10

// unsafeMark stands for a byte or character that cannot be shown. It is not
// dropped, since it may be all that parts two words, as NUL does in `find -print0`.
const unsafeMark = "\uFFFD"

// A cleaner reduces terminal output to the valid UTF-8 that would stay on the screen.
type cleaner struct {
	// emit is given whole lines, or one piece of a long line.
	emit func(text []byte)
	// text holds whole lines and then, from line onward, the unfinished one.
	text []byte
	line int
	// partial is an escape sequence or a character whose end has yet to arrive.
	partial []byte
	// returned is set after a carriage return: more text replaces the line.
	returned bool
	started  bool
}

// Write implements [io.Writer]. It never fails.
func (c *cleaner) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, pieceSize) {
		c.write(chunk)
	}
	return len(p), nil
}

func (c *cleaner) write(p []byte) {
	if len(c.partial) > 0 {
		c.partial = append(c.partial, p...)
		p = c.partial
	}
	c.partial = append(c.partial[:0], c.consume(p, false)...)
	c.emitLines()
}

// close returns the text that has not been emitted.
func (c *cleaner) close() []byte {
	c.consume(c.partial, true)
	rest := c.text
	*c = cleaner{emit: c.emit}
	return rest
}

// consume cleans p, and returns the end of it that cannot be judged yet.
func (c *cleaner) consume(p []byte, atEOF bool) []byte {
	for len(p) > 0 {
		n := plainPrefix(p)
		switch {
		case n > 0:
			c.add(p[:n])
		case p[0] == esc:
			n = c.escape(p, atEOF)
		case atEOF || utf8.FullRune(p):
			n = c.character(p)
		}
		if n == 0 {
			break
		}
		p, c.started = p[n:], true
	}
	return p
}

func (c *cleaner) escape(p []byte, atEOF bool) int {
	n := escapeLen(p, atEOF)
	switch string(p[:n]) {
	case "\x1b[G", "\x1b[0G", "\x1b[1G": // To the first column: how Node's spinners return.
		c.returned = true
	}
	return n
}

// character takes one character that is not plain ASCII.
func (c *cleaner) character(p []byte) int {
	r, n := utf8.DecodeRune(p)
	switch {
	case r == '\r':
		c.returned = true
	case r == '\b':
		_, last := utf8.DecodeLastRune(c.text[c.line:])
		c.text = c.text[:len(c.text)-last]
	case r == '\a', r == shiftOut, r == shiftIn, r == byteOrderMark && !c.started:
	case r == '\f', r == '\v':
		c.add([]byte(" "))
	case isUnsafe(r):
		c.add([]byte(unsafeMark))
	default:
		c.add(p[:n])
	}
	return n
}

const (
	shiftOut      = 0x0e
	shiftIn       = 0x0f
	byteOrderMark = 0xfeff
)

// isUnsafe reports whether r drives a terminal, reorders or hides text, or is illegal in XML.
func isUnsafe(r rune) bool {
	return r <= 0x9f || // The controls, since plain ASCII never gets here.
		0x202a <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069 || // Bidirectional overrides.
		utf8.RuneError <= r && r <= 0xffff ||
		0xe0000 <= r && r <= 0xe007f // Tags: ASCII that a model reads and a person does not see.
}

// add appends one character, or a run of plain ASCII.
func (c *cleaner) add(p []byte) {
	if c.returned && p[0] != '\n' {
		c.drawOver()
	}
	c.returned = false
	for len(p) > 0 {
		n := min(len(p), max(pieceSize-(len(c.text)-c.line), 1))
		if p[0] >= utf8.RuneSelf {
			n = len(p)
		}
		if i := bytes.LastIndexByte(p[:n], '\n'); i >= 0 {
			c.line = len(c.text) + i + 1
		}
		c.text, p = append(c.text, p[:n]...), p[n:]
		if len(c.text)-c.line >= pieceSize {
			c.emitLines()
			c.emit(c.text)
			c.text = c.text[:0]
		}
	}
}

// drawOver drops the unfinished line, unless it is a diagnostic that a progress bar would hide.
func (c *cleaner) drawOver() {
	if textfile.IsDiagnostic(c.text[c.line:]) {
		c.text = append(c.text, '\n')
		c.line = len(c.text)
	}
	c.text = c.text[:c.line]
}

func (c *cleaner) emitLines() {
	if c.line > 0 {
		c.emit(c.text[:c.line])
		c.text, c.line = append(c.text[:0], c.text[c.line:]...), 0
	}
}

// plainPrefix counts the leading bytes of p that are printable ASCII, tabs or newlines.
func plainPrefix(p []byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	rest := p
	for len(rest) >= 8 {
		// Adding 0x80-k to an ASCII byte sets its top bit if it is at least k.
		w := binary.LittleEndian.Uint64(rest)
		printable := (w + (0x80-' ')*ones) &^ (w + ones)
		blank := (w + (0x80-'\t')*ones) &^ (w + (0x80-'\v')*ones)
		if (printable|blank)&^w&tops != tops {
			break
		}
		rest = rest[8:]
	}
	for len(rest) > 0 && (' ' <= rest[0] && rest[0] <= '~' || rest[0] == '\t' || rest[0] == '\n') {
		rest = rest[1:]
	}
	return len(p) - len(rest)
}
