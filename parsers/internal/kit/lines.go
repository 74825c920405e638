package kit

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/verify/internal/textfile"
)

const (
	// MaxLine is how much of one line a parser sees. Tools that print JSON put a whole event on one.
	MaxLine = 4 << 20
	// ReadBuffer is how much of the input is read at once.
	ReadBuffer = 64 << 10
)

// statusBars matches what Gradle's rich console draws before a line: each bar ends by moving the cursor back and down.
var statusBars = LazyRegexp(`^.*\x1b\[\d+D\x1b\[\d+B`)

// Lines reads a log line by line. Lines are cut from one string a read, so that a
// line costs no allocation of its own.
type Lines struct {
	r   io.Reader
	buf []byte
	// whole holds the lines that are read and not yet given, and partial the start of the next.
	whole   string
	partial []byte
	// plain says that whole has no escape and no carriage return.
	plain bool
	// ahead are clean lines that come before whole.
	ahead []string
	err   error
}

// NewLines starts to read the lines of r.
func NewLines(r io.Reader) *Lines { return &Lines{r: r, buf: make([]byte, ReadBuffer)} }

// Next returns the next line as [CleanLine] leaves it, or false at the end.
func (l *Lines) Next() (string, bool) {
	if len(l.ahead) > 0 {
		text := l.ahead[0]
		l.ahead = l.ahead[1:]
		return text, true
	}
	for l.whole == "" {
		if l.err != nil {
			return "", false
		}
		l.fill()
	}
	end := strings.IndexByte(l.whole, '\n')
	text := l.whole[:end]
	l.whole = l.whole[end+1:]
	if l.plain {
		return withoutDecoration(text), true
	}
	text = strings.TrimRight(withoutEscapes(text), "\r")
	if !strings.Contains(text, "\r") {
		return withoutDecoration(text), true
	}
	l.ahead = drawnOver(text)
	return l.Next()
}

// Unread makes lines the next that are given.
func (l *Lines) Unread(lines []string) { l.ahead = slices.Concat(lines, l.ahead) }

// Err returns the error that ended the input early, if any.
func (l *Lines) Err() error {
	if errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}

func (l *Lines) fill() {
	n, err := l.r.Read(l.buf)
	chunk := l.buf[:n]
	keep := func(b []byte) { l.partial = append(l.partial, b[:min(len(b), MaxLine-len(l.partial))]...) }
	if first := bytes.IndexByte(chunk, '\n'); first >= 0 {
		last := bytes.LastIndexByte(chunk, '\n')
		keep(chunk[:first])
		l.whole, l.partial = string(l.partial)+string(chunk[first:last+1]), l.partial[:0]
		chunk = chunk[last+1:]
	}
	keep(chunk)
	if l.err = err; err != nil && len(l.partial) > 0 {
		l.whole += string(l.partial) + "\n"
	}
	l.plain = strings.IndexByte(l.whole, ansi.ESC) < 0 && strings.IndexByte(l.whole, '\r') < 0
}

// drawnOver returns the lines in a text with carriage returns: the last, and the diagnostics that it was drawn over.
func drawnOver(text string) (lines []string) {
	last := strings.LastIndexByte(text, '\r')
	for earlier := range strings.SplitSeq(text[:last], "\r") {
		if textfile.IsDiagnostic([]byte(earlier)) {
			lines = append(lines, withoutDecoration(earlier))
		}
	}
	return append(lines, withoutDecoration(text[last+1:]))
}

// CleanLine returns a line as the tool meant it to be read.
func CleanLine(text string) string {
	text = strings.TrimRight(withoutEscapes(text), "\r")
	return withoutDecoration(text[strings.LastIndexByte(text, '\r')+1:]) // a progress bar draws over itself
}

func withoutEscapes(text string) string {
	if strings.IndexByte(text, ansi.ESC) >= 0 {
		if strings.HasPrefix(text, "\x1b_bk;") { // Buildkite ends its timestamp with a bell, against the standard
			_, text, _ = strings.Cut(text, "\a")
		}
		if strings.Contains(text, "D\x1b[") {
			text = text[len(statusBars().FindString(text)):]
		}
		text = ansi.Strip(text)
	}
	return text
}

// withoutDecoration drops a byte order mark, what a CI service puts before a line, and the spaces after it.
func withoutDecoration(text string) string {
	text = withoutTimestamp(strings.TrimPrefix(text, "\uFEFF"))
	if strings.HasPrefix(text, "##[") { // GitHub and Azure mark the lines that they recognise
		text = strings.TrimPrefix(strings.TrimPrefix(text, "##[error]"), "##[warning]")
	}
	for text != "" && text[len(text)-1] == ' ' { // a terminal pads what is copied from it
		text = text[:len(text)-1]
	}
	return text
}

// withoutTimestamp drops the time that a CI service puts before each line:
// "2026-01-02T03:04:05.678Z ", "03:04:05 ", or either in square brackets.
func withoutTimestamp(text string) string {
	rest, bracketed := strings.CutPrefix(text, "[")
	if len(rest) < len("00:00:00") || !IsDigit(rest[0]) {
		return text
	}
	dated := shaped(rest, "0000-00-00T") || bracketed && shaped(rest, "0000-00-00 ")
	if dated {
		rest = rest[len("0000-00-00T"):]
	}
	if !shaped(rest, "00:00:00") {
		return text
	}
	rest = rest[len("00:00:00"):]
	if dated || bracketed {
		rest = strings.TrimLeft(rest, "0123456789.,:+-Z")
	}
	if bracketed {
		if rest, bracketed = strings.CutPrefix(rest, "]"); !bracketed {
			return text
		}
	}
	if rest == "" {
		return ""
	}
	if rest[0] != ' ' {
		return text
	}
	rest = rest[1:]
	if dated && (shaped(rest, "00O ") || shaped(rest, "00E ") || shaped(rest, "00O+") || shaped(rest, "00E+")) {
		return rest[len("00O "):] // GitLab names the stream
	}
	return rest
}

// shaped reports whether text starts with shape, in which 0 stands for any digit.
func shaped(text, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || !IsDigit(text[i])) {
			return false
		}
	}
	return true
}
