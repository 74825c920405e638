package capture

import (
	"bytes"
	"index/suffixarray"
	"slices"
	"sort"
	"strings"
	"sync"
)

// minShortened is the length of the shortest secret that a tool may shorten.
const minShortened = 12

// The fewest bytes of a secret that are hidden beside an ellipsis.
const (
	minEnd    = 5 // its start alone, or its end alone
	minEnds   = 6 // its start before the ellipsis and its end after, in all
	minMiddle = 8 // any other part
)

// shortenedRules find what is left of a secret that a tool shortened, as pytest does
// with "abc...xyz", JUnit with "...xyz", and a mask with "abc***xyz".
func shortenedRules(forms []string) []rule {
	forms = slices.DeleteFunc(slices.Clone(forms), func(form string) bool { return len(form) < minShortened })
	if len(forms) == 0 {
		return nil
	}
	known := secretParts{sync.OnceValue(func() *suffixarray.Index {
		return suffixarray.New([]byte("\n" + strings.Join(forms, "\n") + "\n"))
	})}
	var rules []rule
	for _, mark := range []string{"...", "…", "***"} {
		rules = append(rules, rule{literal: mark, exact: true, match: func(text []byte, at int) span {
			if byteAt(text, at-1) == mark[0] {
				return span{} // A row of marks is judged at its start.
			}
			after := at + len(mark)
			if mark != "…" {
				after = skip(text, after, func(b byte) bool { return b == mark[0] })
			}
			return known.around(text, at, after)
		}})
	}
	return rules
}

// secretParts tells whether a text is part of a secret. In its index, line ends part the secrets.
type secretParts struct{ index func() *suffixarray.Index }

func (f secretParts) has(parts ...[]byte) bool {
	return len(f.index().Lookup(bytes.Join(parts, nil), 1)) > 0
}

// around returns the parts of a secret that touch the ellipsis text[start:end].
func (f secretParts) around(text []byte, start, end int) span {
	if oneOf(byteAt(text, start-1), `'"`) { // Node prints 'abc'... 9 more characters
		if s := f.around(text[:start-1], start-1, start-1); s.end > 0 {
			return s
		}
	}
	edge := []byte("\n")
	before, after := text[max(0, start-minReach):start], text[end:min(len(text), end+minReach)]
	within := func(part []byte) bool { return !bytes.Contains(part, edge) && f.has(part) }
	head := longest(len(before), func(n int) bool { return within(before[len(before)-n:]) })
	tail := longest(len(after), func(n int) bool { return within(after[:n]) })
	for head > 0 && head < minMiddle && !f.has(edge, before[len(before)-head:]) {
		head--
	}
	for tail > 0 && tail < minMiddle && !f.has(after[:tail], edge) {
		tail--
	}
	both := min(head, tail) >= 2 && head+tail >= minEnds
	switch {
	case both:
	case head >= minEnd:
		end, tail = start, 0
	case tail >= minEnd:
		start, head = end, 0
	default:
		return span{}
	}
	s := span{start - head, end + tail, secretMarker}
	for s.start < s.end && oneOf(text[s.start], `">`) { // These may as well be the JSON or XML around it.
		s.start++
	}
	for s.start < s.end && oneOf(text[s.end-1], `"<`) {
		s.end--
	}
	return withWholeEscapes(text, s)
}

// longest returns the greatest n, up to limit, for which ok holds, as it does for all below that.
func longest(limit int, ok func(n int) bool) int {
	if limit == 0 || !ok(1) {
		return 0
	}
	bound := 2
	for bound <= limit && ok(bound) {
		bound *= 2
	}
	return sort.Search(min(bound-1, limit), func(n int) bool { return !ok(n + 1) })
}
