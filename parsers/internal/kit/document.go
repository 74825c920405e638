package kit

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	// HeadBytes is how much of the input tells a document from a log.
	HeadBytes = 8 << 10
	// MaxReport bounds a whole document.
	MaxReport = 512 << 20
	// MaxPiece bounds what is decoded at once: a text of XML, or an entry of JSON.
	MaxPiece = 64 << 20
	// MaxDepth bounds the nesting of XML elements.
	MaxDepth = 200
	// escapeSign stands for the escape character, which XML forbids, until colours are stripped.
	escapeSign = "␛"
)

// The ways in which a document is unusable.
var (
	ErrEmpty    = errors.New("it is empty")
	ErrTooLarge = errors.New("it is larger than 512 MiB")
	ErrTooLong  = errors.New("one of its entries is larger than 64 MiB: have the tool leave out what the tests print")
	errTooDeep  = errors.New("its elements nest more than 200 deep")

	latinDeclaration = LazyRegexp(`(?i)^<\?xml[^>]*encoding=["'](?:iso-8859-1|latin1|windows-1252|cp1252)["']`)
	xmlOpening       = LazyRegexp(`^(?s:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*<([\w-]+)`)
)

// A boundedReader fails past its limit, where io.LimitReader would feign an end.
type boundedReader struct {
	r      io.Reader
	left   int
	excess error
}

// Bounded returns a reader that fails past the size of the largest report.
func Bounded(r io.Reader) io.Reader { return &boundedReader{r, MaxReport, ErrTooLarge} }

func (b *boundedReader) Read(p []byte) (int, error) {
	if b.left < 0 {
		return 0, b.excess
	}
	n, err := b.r.Read(p[:min(len(p), b.left+1)])
	b.left -= n
	return n, err
}

// boundedXML gives the tokens of a document, whose depth and texts the decoder would not bound.
type boundedXML struct {
	d     *xml.Decoder
	piece *boundedReader
	depth int
}

func (b *boundedXML) Token() (xml.Token, error) {
	token, err := b.d.Token()
	switch token.(type) {
	case xml.StartElement:
		b.piece.left = MaxPiece
		if b.depth++; b.depth > MaxDepth {
			return nil, errTooDeep
		}
	case xml.EndElement:
		b.depth--
	}
	return token, err
}

// XMLRoot returns the name of the first element in head, or "" if head is not XML.
func XMLRoot(head string) string {
	if strings.HasPrefix(strings.TrimSpace(head), "<") {
		if m := xmlOpening().FindStringSubmatch(head); m != nil {
			return m[1]
		}
	}
	return ""
}

// ReadXML hands each top-level element to visit, which must consume it.
func ReadXML(r io.Reader, visit func(*xml.Decoder, xml.StartElement) error) error {
	in := bufio.NewReader(r)
	head, _ := in.Peek(200)
	charset := transform.Transformer(runes.ReplaceIllFormed())
	if latinDeclaration().Match(head) {
		charset = charmap.Windows1252.NewDecoder()
	}
	// transform.Chain would fail on a reference that starts in the last bytes of its buffer.
	piece := &boundedReader{transform.NewReader(transform.NewReader(in, charset), legalXML{}), MaxPiece, ErrTooLong}
	unbounded := xml.NewDecoder(piece)
	unbounded.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
	d := xml.NewTokenDecoder(&boundedXML{d: unbounded, piece: piece})
	for seen := false; ; {
		token, err := d.Token()
		switch {
		case errors.Is(err, io.EOF) && seen:
			return nil
		case errors.Is(err, io.EOF):
			return ErrEmpty
		case err != nil:
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			seen = true
			if err := visit(d, t); err != nil {
				return err
			}
		case xml.CharData:
			if text := FirstLine(string(t)); text != "" && !seen {
				return fmt.Errorf("it starts with %q, which is not XML", Clip(text, 80))
			}
		}
	}
}

// XMLChildren hands visit each child of the element just opened. Visit must consume it.
func XMLChildren(d *xml.Decoder, visit func(xml.StartElement) error) error {
	for {
		token, err := d.Token()
		if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if err := visit(t); err != nil {
				return err
			}
		case xml.EndElement:
			return nil
		}
	}
}

// XMLAttribute returns the value of an attribute, or "".
func XMLAttribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// Uncoloured strips the colours that a report holds, in any of the ways that tools spell an escape there.
func Uncoloured(text string) string {
	for _, spelling := range []string{escapeSign, "&amp#27;", "#x1B"} {
		text = strings.ReplaceAll(text, spelling, "\x1b")
	}
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return ansi.Strip(text)
}

// legalXML replaces the characters that XML forbids, raw or as references. Tools
// copy them from a test's output, and the decoder would refuse the whole report.
type legalXML struct{ transform.NopResetter }

func (legalXML) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	const longest = len("&#x0001b;")
	for nSrc < len(src) {
		if len(dst)-nDst < len(escapeSign) {
			return nDst, nSrc, transform.ErrShortDst
		}
		rest := src[nSrc:]
		char, size := rune(rest[0]), 1
		if char == '&' || char == 0xEF {
			if !atEOF && len(rest) < longest {
				return nDst, nSrc, transform.ErrShortSrc
			}
			char, size = spelled(rest[:min(len(rest), longest)])
		}
		switch {
		case char == ansi.ESC:
			nDst += copy(dst[nDst:], escapeSign)
		case char < ' ' && char != '\t' && char != '\n' && char != '\r', char == 0xFFFE, char == 0xFFFF:
			nDst += copy(dst[nDst:], "\uFFFD")
		default:
			dst[nDst], size = rest[0], 1
			nDst++
		}
		nSrc += size
	}
	return nDst, nSrc, nil
}

// spelled reads the character, or the numeric reference to one, at the start of text.
func spelled(text []byte) (char rune, size int) {
	reference, _, closed := bytes.Cut(text, []byte(";"))
	digits, numeric := bytes.CutPrefix(reference, []byte("&#"))
	if !closed || !numeric {
		return utf8.DecodeRune(text)
	}
	base := 10
	if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(string(digits), base, 21)
	if err != nil {
		return '&', 1
	}
	return rune(n), len(reference) + 1
}
