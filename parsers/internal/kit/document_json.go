package kit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

var (
	errOtherShape = errors.New("its JSON has another shape")
	// ErrNull is for a document with null where its entries should be.
	ErrNull = errors.New("it has null in place of a list or an object")
)

// JSONHasKey reports whether the JSON that opens head, which may be cut short, has
// one of the keys. Each is a path, such as "runs[].tool". Order is no part of
// JSON, so a document is known by any key of its own that comes early enough.
func JSONHasKey(head string, keys ...string) bool {
	head = strings.TrimSpace(head[:min(len(head), HeadBytes)])
	mentioned := func(key string) bool { return strings.Contains(head, key[strings.LastIndexByte(key, '.')+1:]) }
	return HasAnyPrefix(head, "{", "[") && slices.ContainsFunc(keys, mentioned) &&
		findKey(json.NewDecoder(strings.NewReader(head)), "", keys)
}

func findKey(d *json.Decoder, path string, keys []string) bool {
	if !slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, path) }) {
		_ = d.Decode(new(unread)) // the next token meets the same error
		return false
	}
	opening, _ := d.Token()
	if _, nests := opening.(json.Delim); !nests {
		return false
	}
	for offset := int64(0); d.More() && offset < d.InputOffset(); { // an error makes no headway
		offset = d.InputOffset()
		inner := path + "[]"
		if opening == json.Delim('{') {
			token, _ := d.Token()
			key, _ := token.(string)
			inner = strings.TrimPrefix(path+"."+key, ".")
		}
		if slices.Contains(keys, inner) || findKey(d, inner, keys) {
			return true
		}
	}
	_, _ = d.Token()
	return false
}

// IsJSONObjectWith reports whether a line looks like a JSON object with all of the
// marks, such as `"file":`. It is for the lines of a log, where hasKey costs too much.
func IsJSONObjectWith(text string, marks ...string) bool {
	return strings.HasPrefix(text, `{"`) &&
		!slices.ContainsFunc(marks, func(mark string) bool { return !strings.Contains(text, mark) })
}

// unread takes any JSON, and keeps none of it.
type unread struct{}

func (*unread) UnmarshalJSON([]byte) error { return nil }

// A JSONStream reads a document an entry at a time, so that its size costs no memory.
type JSONStream struct {
	*json.Decoder
	piece *boundedReader
}

// NewJSONStream starts to read the JSON in r.
func NewJSONStream(r io.Reader) JSONStream {
	piece := &boundedReader{r, MaxPiece, ErrTooLong}
	return JSONStream{json.NewDecoder(piece), piece}
}

// AtObject reports whether the next value is an object.
func (s JSONStream) AtObject() bool {
	var next [1]byte
	if s.More() { // which also passes over white space
		_, _ = s.Buffered().Read(next[:])
	}
	return next[0] == '{'
}

// JSONMembers maps the keys of an object to what reads their values.
type JSONMembers map[string]func() error

// Object reads an object that has the required keys, and passes over the members that are not known.
func (s JSONStream) Object(known JSONMembers, required ...string) error {
	err := s.Entries("{", func(key string) error {
		required = slices.DeleteFunc(required, func(missing string) bool { return missing == key })
		if read := known[key]; read != nil {
			return read()
		}
		return s.Entries("", func(string) error { return s.Decode(new(unread)) })
	})
	if err == nil && len(required) > 0 {
		return fmt.Errorf("it has no %q", required[0])
	}
	return err
}

// JSONListIn reads a list that stands alone, or under key in an object.
func JSONListIn[T any](s JSONStream, key string, visit func(T)) error {
	if s.AtObject() {
		return s.Object(JSONMembers{key: func() error { return JSONList(s, visit) }}, key)
	}
	return JSONList(s, visit)
}

// Into returns what reads a value whole.
func (s JSONStream) Into(v any) func() error { return func() error { return s.Decode(v) } }

// JSONList hands visit each element of a list.
func JSONList[T any](s JSONStream, visit func(T)) error {
	return s.Entries("[", func(string) error {
		var element T
		err := s.Decode(&element)
		if err == nil {
			visit(element)
		}
		return err
	})
}

// Entries calls visit, which must consume it, at each entry of a value that opens
// with the given bracket. With none given, any value will do.
func (s JSONStream) Entries(bracket string, visit func(key string) error) error {
	token, err := s.Token()
	opening, nests := token.(json.Delim)
	switch {
	case err != nil:
		return cutShort(err)
	case bracket != "" && token == nil:
		return ErrNull
	case bracket != "" && opening.String() != bracket:
		return errOtherShape
	case !nests:
		return nil
	}
	for s.piece.left = MaxPiece; s.More(); s.piece.left = MaxPiece {
		if opening == '{' {
			if token, err = s.Token(); err != nil {
				return cutShort(err)
			}
		}
		key, _ := token.(string)
		if err := visit(key); err != nil {
			return cutShort(err)
		}
	}
	_, err = s.Token()
	return cutShort(err)
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// LineByLine gives at most one line a read, so that a JSON decoder leaves what follows its value unread.
func LineByLine(in *bufio.Reader) io.Reader { return lineReader{in} }

type lineReader struct{ in *bufio.Reader }

func (l lineReader) Read(p []byte) (int, error) {
	if _, err := l.in.Peek(1); err != nil {
		return 0, err
	}
	ready, _ := l.in.Peek(min(len(p), l.in.Buffered()))
	if i := bytes.IndexByte(ready, '\n'); i >= 0 {
		p = p[:i+1]
	}
	return l.in.Read(p)
}
