package capture

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"
)

// A Preview keeps the two ends of a text of any length. It is not safe for concurrent use.
type Preview struct {
	size  int
	total int64
	// head is the start of the text, and tail its end. They overlap in a short one.
	head, tail []byte
}

// NewPreview returns a Preview that shows at most size bytes.
func NewPreview(size int) *Preview {
	return &Preview{size: max(size, 0)}
}

// Write implements [io.Writer]. It never fails.
func (p *Preview) Write(text []byte) (int, error) {
	p.total += int64(len(text))
	p.head = append(p.head, text[:min(len(text), p.size-len(p.head))]...)
	keep := p.size + 1 // The byte before the end tells whether that starts a line.
	p.tail = append(p.tail, text[max(0, len(text)-keep):]...)
	if len(p.tail) > 2*keep {
		p.tail = slices.Delete(p.tail, 0, len(p.tail)-keep)
	}
	return len(text), nil
}

// Truncated reports whether String leaves anything out.
func (p *Preview) Truncated() bool { return p.total > int64(p.size) }

// String returns the whole text if it fits. Otherwise it returns the head, a line
// that says how much is left out, and the tail, which gets the most room since
// that is where tools sum up. A size too small for that line gives the tail alone.
func (p *Preview) String() string {
	if !p.Truncated() {
		return string(p.head)
	}
	room := p.size - len(omission(p.total)) - len("\n")
	if room < 0 {
		return string(p.last(p.size))
	}
	head := p.first(room / 3)
	tail := p.last(room - len(head))
	notice := omission(p.total - int64(len(head)+len(tail)))
	if len(head) > 0 && head[len(head)-1] != '\n' {
		notice = "\n" + notice
	}
	return string(head) + notice + string(tail)
}

// Tail returns the last lines of the text, within the size, and without the
// newlines at its end.
func (p *Preview) Tail(lines int) string {
	text := bytes.TrimRight(p.last(p.size), "\n")
	start := len(text)
	for ; lines > 0 && start >= 0; lines-- {
		start = bytes.LastIndexByte(text[:start], '\n')
	}
	return string(text[min(start+1, len(text)):])
}

func omission(n int64) string { return fmt.Sprintf("[... %d bytes left out ...]\n", n) }

// first returns at most n bytes of the head: whole lines, unless that would waste half of them.
func (p *Preview) first(n int) []byte {
	if i := bytes.LastIndexByte(p.head[:n], '\n'); i >= n/2 {
		return p.head[:i+1]
	}
	for n > 0 && !utf8.RuneStart(p.head[n]) {
		n--
	}
	return p.head[:n]
}

// last does for the tail what first does for the head.
func (p *Preview) last(n int) []byte {
	start := len(p.tail) - n
	if start <= 0 {
		return p.tail
	}
	if i := bytes.IndexByte(p.tail[start-1:], '\n'); i >= 0 && i <= n/2 {
		return p.tail[start+i:]
	}
	for start < len(p.tail) && !utf8.RuneStart(p.tail[start]) {
		start++
	}
	return p.tail[start:]
}
