package capture

import (
	"bytes"
	"slices"
	"sync"
)

// maxTranscript is how much of the end of the output a Transcript keeps, at least.
const maxTranscript = 256 << 10

// A Transcript keeps the end of a command's two streams in the order in which they
// arrived, as a terminal shows them. The text is raw, secrets and all. The zero
// value is ready, and safe for concurrent use.
type Transcript struct {
	mu   sync.Mutex
	text []byte
	// last names the stream that wrote last, turns counts the changes of stream, and turn is where the last was.
	last        string
	turns, turn int
	cut         bool
}

// Add appends what a stream printed.
func (t *Transcript) Add(stream string, p []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last != "" && t.last != stream {
		t.turns, t.turn = t.turns+1, len(t.text)
	}
	t.last, t.text = stream, append(t.text, p...)
	if len(t.text) > 2*maxTranscript {
		t.text, t.cut = slices.Delete(t.text, 0, len(t.text)-maxTranscript), true
	}
}

// Orders returns the orders in which the streams may have been written, and none if only one
// spoke. Two writes that follow each other closely may arrive the other way round.
func (t *Transcript) Orders() [][]byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.turns == 0:
		return nil
	case t.cut:
		_, whole, _ := bytes.Cut(t.text, []byte("\n"))
		return [][]byte{whole}
	case t.turns == 1:
		return [][]byte{t.text, slices.Concat(t.text[t.turn:], t.text[:t.turn])}
	}
	return [][]byte{t.text}
}
