package runner

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/transform"

	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/parsers"
)

// A replacer is a transformer that replaces one text with another.
type replacer struct {
	transform.NopResetter
	old, new []byte
}

func toProject(l buildtree.Layout) replacer {
	return replacer{old: []byte(l.Root), new: []byte(l.Project)}
}

func (r replacer) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest := src[read:]
		piece, size := r.new, len(r.old)
		if at := bytes.Index(rest, r.old); at != 0 {
			size = at
			if at < 0 {
				size = len(rest) - r.partialMatch(rest, atEOF)
			}
			size = min(size, len(dst)-written)
			piece = rest[:size]
		}
		switch {
		case written+max(len(piece), 1) > len(dst):
			return written, read, transform.ErrShortDst
		case size == 0:
			return written, read, transform.ErrShortSrc
		}
		written, read = written+copy(dst[written:], piece), read+size
	}
	return written, read, nil
}

// partialMatch returns how many bytes at the end of a text may be the start of the old one.
func (r replacer) partialMatch(text []byte, atEOF bool) int {
	for n := min(len(text), len(r.old)-1); n > 0 && !atEOF; n-- {
		if bytes.HasSuffix(text, r.old[:n]) {
			return n
		}
	}
	return 0
}

// A pathWriter passes a stream on with the tree's path turned into the project's.
type pathWriter struct {
	*transform.Writer
	next io.Closer
}

func newPathWriter(next io.WriteCloser, l buildtree.Layout) io.WriteCloser {
	return pathWriter{transform.NewWriter(next, toProject(l)), next}
}

func (w pathWriter) Close() error { return errors.Join(w.Writer.Close(), w.next.Close()) }

// mapBack does the same for what was found in a report.
func mapBack(found parsers.Findings, l buildtree.Layout) {
	move := func(texts ...*string) {
		for _, text := range texts {
			*text = l.ToProject(*text)
		}
	}
	for i := range found.Problems {
		p := &found.Problems[i]
		move(&p.Message, &p.Detail, &p.TestClass, &p.TestName, &p.Expected, &p.Actual)
	}
	for i := range found.Tests {
		move(&found.Tests[i].Class, &found.Tests[i].Name)
	}
}
