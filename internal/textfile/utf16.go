package textfile

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// sniffSize is how much of a line's start tells its encoding.
const sniffSize = 64

// NewLogDecoder returns a transformer that gives UTF-8 for the lines of a log that
// are in UTF-16, with a byte order mark or without. It decides line by line, since
// one script may run several programs. All other bytes pass unchanged.
func NewLogDecoder() transform.Transformer { return &logDecoder{} }

type logDecoder struct {
	// order is that of the current or the last line. It is nil for UTF-8.
	order   binary.ByteOrder
	midLine bool
}

func (d *logDecoder) Reset() { *d = logDecoder{} }

func (d *logDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	for nSrc < len(src) && err == nil {
		var written, read int
		switch rest := src[nSrc:]; {
		case !d.midLine:
			if d.order == nil {
				written = copy(dst[nDst:], narrowLines(rest[:min(len(rest), len(dst)-nDst)]))
			}
			read = written
			if read == 0 {
				read, err = d.startLine(rest, atEOF)
			}
		case d.order == nil:
			written, err = d.copyLine(dst[nDst:], rest)
			read = written
		default:
			written, read, err = d.decodeLine(dst[nDst:], rest, atEOF)
		}
		nDst, nSrc = nDst+written, nSrc+read
	}
	return nDst, nSrc, err
}

// narrowLines returns the whole lines at the start of text that show no sign of UTF-16.
func narrowLines(text []byte) []byte {
	for _, sign := range [...]byte{0, 0xFF} {
		if i := bytes.IndexByte(text, sign); i >= 0 {
			text = text[:i]
		}
	}
	return text[:bytes.LastIndexByte(text, '\n')+1]
}

// startLine settles the encoding of the line that opens text, and returns the size of its byte order mark.
func (d *logDecoder) startLine(text []byte, atEOF bool) (int, error) {
	head, whole := text[:min(len(text), sniffSize)], len(text) >= sniffSize
	if i := bytes.IndexByte(head, '\n'); i >= 0 {
		end := i + 1
		if d.order != nil || bytes.ContainsAny(head[:i], "\x00\xff") {
			end++ // the other half of a line feed
		}
		head, whole = text[:min(len(text), end)], len(text) >= end
	}
	if !whole && !atEOF {
		return 0, transform.ErrShortSrc
	}
	d.midLine = true
	switch {
	case bytes.HasPrefix(head, []byte{0xFF, 0xFE}):
		d.order = binary.LittleEndian
		return 2, nil
	case bytes.HasPrefix(head, []byte{0xFE, 0xFF}):
		d.order = binary.BigEndian
		return 2, nil
	case d.order != nil:
		if isNarrow(head) {
			d.order = nil
		}
	case isWide(head, binary.LittleEndian):
		d.order = binary.LittleEndian
	case isWide(head, binary.BigEndian):
		d.order = binary.BigEndian
	}
	return 0, nil
}

// isNarrow reports whether head is UTF-8 text, whose last character may be cut.
func isNarrow(head []byte) bool {
	if len(head) == sniffSize && head[0] != head[1] && bytes.Equal(head[2:], head[:sniffSize-2]) {
		return false // a rule of one wide character, whose bytes may spell "P%P%"
	}
	for utf8.FullRune(head) {
		r, size := utf8.DecodeRune(head)
		if r == utf8.RuneError || r < ' ' && !strings.ContainsRune("\a\b\t\n\f\r\x1b", r) {
			return false
		}
		head = head[size:]
	}
	return true
}

// isWide reports whether head is mostly Latin-1 in UTF-16, which `find -print0` of real names is not.
func isWide(head []byte, order binary.ByteOrder) bool {
	units, latin := len(head)/2, 0
	for i := range units {
		if unit := order.Uint16(head[2*i:]); unit >= '\t' && unit <= 0xFF {
			latin++
		}
	}
	blank := units == 2 && order.Uint16(head) == '\r' && latin == 2
	return blank || latin >= 4 && latin*4 >= units*3
}

func (d *logDecoder) copyLine(dst, src []byte) (int, error) {
	if i := bytes.IndexByte(src, '\n'); i >= 0 {
		src = src[:i+1]
	}
	n := copy(dst, src)
	if n < len(src) {
		return n, transform.ErrShortDst
	}
	d.midLine = src[n-1] != '\n'
	return n, nil
}

func (d *logDecoder) decodeLine(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	for d.midLine && nSrc < len(src) {
		r, size := d.character(src[nSrc:], atEOF)
		switch {
		case size == 0:
			return nDst, nSrc, transform.ErrShortSrc
		case len(dst)-nDst < utf8.UTFMax:
			return nDst, nSrc, transform.ErrShortDst
		}
		nDst, nSrc, d.midLine = nDst+utf8.EncodeRune(dst[nDst:], r), nSrc+size, r != '\n'
	}
	return nDst, nSrc, nil
}

// character decodes the start of src. A size of 0 asks for more input.
func (d *logDecoder) character(src []byte, atEOF bool) (r rune, size int) {
	if len(src) >= 2 {
		r = rune(d.order.Uint16(src))
		if !utf16.IsSurrogate(r) {
			return r, 2
		}
	}
	if len(src) >= 4 {
		r = utf16.DecodeRune(r, rune(d.order.Uint16(src[2:])))
		if r != utf8.RuneError {
			return r, 4
		}
	} else if !atEOF {
		return 0, 0
	}
	return utf8.RuneError, min(len(src), 2)
}
