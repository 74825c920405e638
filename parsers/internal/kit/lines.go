package kit

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	// MaxLine is how much of one line a parser sees. Tools that print JSON put a whole event on one.
	MaxLine = 4 << 20
	// ReadBuffer is how much of the input is read at once.
	ReadBuffer = 64 << 10
)

// statusBars matches what Gradle's rich console draws before a line: each bar ends by moving the cursor back and down.
var statusBars = LazyRegexp(`^.*\x1b\[\d+D\x1b\[\d+B`)

// Feed gives p every line of r. Lines are cut from one string a read, so that
// a line costs no allocation of its own.
func Feed(r io.Reader, p LogParser) error {
	buf := make([]byte, ReadBuffer)
	var partial []byte
	keep := func(b []byte) { partial = append(partial, b[:min(len(b), MaxLine-len(partial))]...) }
	for {
		n, err := r.Read(buf)
		chunk := buf[:n]
		if first := bytes.IndexByte(chunk, '\n'); first >= 0 {
			keep(chunk[:first])
			p.Line(CleanLine(string(partial)))
			partial = partial[:0]
			last := bytes.LastIndexByte(chunk, '\n')
			for text := range strings.Lines(string(chunk[first+1 : last+1])) {
				p.Line(CleanLine(text[:len(text)-1]))
			}
			chunk = chunk[last+1:]
		}
		keep(chunk)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	if len(partial) > 0 {
		p.Line(CleanLine(string(partial)))
	}
	p.End()
	return nil
}

// CleanLine returns a line as the tool meant it to be read.
func CleanLine(text string) string {
	if strings.IndexByte(text, ansi.ESC) >= 0 {
		if strings.HasPrefix(text, "\x1b_bk;") { // Buildkite ends its timestamp with a bell, against the standard
			_, text, _ = strings.Cut(text, "\a")
		}
		if strings.Contains(text, "D\x1b[") {
			text = text[len(statusBars().FindString(text)):]
		}
		text = ansi.Strip(text)
	}
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.TrimRight(text, "\r")
		text = text[strings.LastIndexByte(text, '\r')+1:] // a progress bar draws over itself
	}
	text = withoutTimestamp(text)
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
