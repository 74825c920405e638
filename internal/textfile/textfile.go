// Package textfile deals with text as editors and shells save it: it reads past byte
// order marks and CRLF, and writes a person's file whole or not at all (write.go).
package textfile

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const bom = "\ufeff"

// TrimBOM returns UTF-8 text without its byte order mark.
func TrimBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte(bom)) }

// KeepBOM gives a file's new text the byte order mark of its old one, if that had any.
func KeepBOM(old, text []byte) []byte {
	if bytes.HasPrefix(old, []byte(bom)) {
		return append([]byte(bom), text...)
	}
	return text
}

// Plain returns text with no byte order mark and with Unix line ends.
func Plain(text []byte) []byte {
	return bytes.ReplaceAll(TrimBOM(text), []byte("\r\n"), []byte("\n"))
}

// Decode reads past a byte order mark, and gives UTF-8 for the UTF-16 that has one.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// DecodeLog is [Decode] for a log, any line of which may be in UTF-16: see [NewLogDecoder].
func DecodeLog(r io.Reader) io.Reader {
	// The buffer makes few reads of a pipe, where the transformer's own would make many.
	decoded := bufio.NewReaderSize(transform.NewReader(bufio.NewReaderSize(r, 64<<10), NewLogDecoder()), 16)
	if head, _ := decoded.Peek(len(bom)); string(head) == bom {
		_, _ = decoded.Discard(len(bom))
	}
	return decoded
}
