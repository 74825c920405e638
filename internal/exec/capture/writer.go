// Package capture turns the bytes that a command prints into clean, redacted,
// bounded text.
//
// Start at [NewWriter]: it strips what only a terminal understands, then hides
// what a [Redactor] takes for a secret. A [Preview] keeps the head and tail of
// the outcome, and a [Transcript] the order of two streams. Storing, parsing and
// limiting the output are left to the caller.
package capture

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"golang.org/x/text/transform"

	"example.com/verify/internal/textfile"
)

// A Writer cleans and redacts a stream, in memory that does not depend on the
// input. What it writes does not depend on how the input was split between
// calls. Each line is passed on as soon as it ends. It is not safe for
// concurrent use.
type Writer struct {
	// Unredacted, if set before the first write, is given the clean text with its secrets.
	// It is for parsers, whose findings must be redacted in their turn.
	Unredacted io.Writer

	// decoder turns UTF-16 into UTF-8 for the cleaner. decoded joins its small writes again.
	decoder io.WriteCloser
	decoded *bufio.Writer
	// found holds the first values that were known by their shape or their name alone, with their markers.
	found    map[string]string
	words    wordPolicy
	dst      io.Writer
	redactor *Redactor
	cleaner  cleaner
	key      keyBlock
	// long is the latest part of a line that arrives in pieces. Its first sent
	// bytes are written already, and stay as the context of what follows.
	long  []byte
	sent  int
	spans []span
	out   []byte
	err   error
}

// NewWriter returns a Writer that passes its text on to dst.
func NewWriter(dst io.Writer, r *Redactor) *Writer {
	w := &Writer{dst: dst, redactor: r, found: map[string]string{}}
	w.cleaner.emit = w.redact
	w.decoded = bufio.NewWriterSize(&w.cleaner, pieceSize)
	w.decoder = transform.NewWriter(w.decoded, textfile.NewLogDecoder())
	return w
}

// Write implements [io.Writer]. Once dst has failed, it returns that error.
func (w *Writer) Write(p []byte) (int, error) {
	_, _ = w.decoder.Write(p) // Neither it nor the cleaner fails.
	_ = w.decoded.Flush()
	if w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

// Close writes the last line, if it had no end. It does not close dst.
func (w *Writer) Close() error {
	_ = w.decoder.Close()
	_ = w.decoded.Flush()
	last := w.cleaner.close()
	w.write(w.Unredacted, last)
	w.finish(last)
	return w.err
}

// redact takes whole lines, or one piece of a long line.
func (w *Writer) redact(text []byte) {
	w.write(w.Unredacted, text)
	if bytes.HasSuffix(text, []byte("\n")) {
		w.finish(text)
		return
	}
	w.long = append(w.long, text...)
	reach := w.redactor.reach
	if len(w.long) < w.sent+2*reach {
		return
	}
	key := w.key // The line is not over, so it must not advance the block.
	w.sent = w.send(w.long, len(w.long)-reach, &key)
	w.long = slices.Delete(w.long, 0, w.sent-reach)
	w.sent = reach
}

// finish writes all that is held, and then text.
func (w *Writer) finish(text []byte) {
	if len(w.long) > 0 {
		w.long = append(w.long, text...)
		text = w.long
	}
	w.send(text, len(text), &w.key)
	w.long, w.sent = w.long[:0], 0
}

// send writes text from w.sent up to end, or to the end of a secret that lies
// across it, and returns where it stopped.
func (w *Writer) send(text []byte, end int, key *keyBlock) int {
	w.spans = merge(key.find(text, w.redactor.find(text, w.spans[:0], w.words)))
	out, at := w.out[:0], w.sent
	for _, s := range w.spans {
		if s.start >= end {
			break
		}
		if s.start >= at {
			w.remember(text[s.start:s.end], s.marker)
			out = append(append(out, text[at:s.start]...), s.marker...)
			if s.marker != "" && hasPrefix(text[s.end:], "]>") {
				out = append(out, ' ') // With the marker's bracket, that would end a CDATA section.
			}
		}
		at = max(at, s.end)
	}
	end = max(end, at)
	if len(out) == 0 {
		w.write(w.dst, text[at:end])
	} else {
		out = append(out, text[at:end]...)
		w.write(w.dst, out)
		w.out = out
	}
	return end
}

// remember notes a hidden value, within bounds that keep a log of secrets from taking up memory.
func (w *Writer) remember(value []byte, marker string) {
	const maxValues, maxLength = 500, 4 << 10
	if w.found != nil && marker != secretMarker && len(w.found) < maxValues && len(value) <= maxLength {
		w.found[string(bytes.TrimSpace(value))] = marker
	}
}

func (w *Writer) write(dst io.Writer, p []byte) {
	if w.err == nil && dst != nil && len(p) > 0 {
		_, w.err = dst.Write(p)
	}
}
