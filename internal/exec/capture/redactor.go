package capture

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

// What stands in place of each kind of secret.
const (
	secretMarker        = "[REDACTED:secret]"
	tokenMarker         = "[REDACTED:token-like]"
	jwtMarker           = "[REDACTED:jwt]"
	privateKeyMarker    = "[REDACTED:private-key]"
	passwordMarker      = "[REDACTED:password]"
	authorizationMarker = "[REDACTED:authorization]"
	credentialMarker    = "[REDACTED:credential]"
)

// minReach is the longest secret of unknown value that is sure to be hidden
// whole when it lies in a line of more than [pieceSize] bytes.
const minReach = 32 << 10

// A Redactor knows what to hide: tokens of well-known shapes, private keys,
// passwords in URLs, Authorization headers, values with a secret-looking name,
// and the exact values that it was given. It is safe for concurrent use.
//
// A stored log may be parsed again, so it spares the quotes, escapes and tags of
// JSON and XML.
type Redactor struct {
	// sieve is set at the hash of each rule's first four bytes. One look-up for
	// each position rules out nearly all of a log, however many rules there are.
	sieve [1 << sieveBits]bool
	// rules are filed under the first byte of their literal, folded.
	rules [256][]rule
	// reach is how much of a long line must be in view on each side of a cut.
	reach int
	// fragments find the parts of the known values.
	fragments []*fragmentFinder
}

// A rule finds one kind of secret, within a line.
type rule struct {
	// literal has three bytes or more, and announces the secret in any letter case.
	literal string
	// match is called where the literal stands. The zero span means no secret.
	match func(text []byte, at int) span
	// exact rules also look inside what another rule has found, since theirs may reach further.
	exact bool
	// word marks an exact value that ordinary text may have too, such as "test".
	word bool
}

// A span is a part of a text, and what replaces it.
type span struct {
	start, end int
	marker     string
}

// NewRedactor returns a Redactor that also hides each of secrets: as it is,
// in base64, and escaped for a URL, JSON or XML. A value of several lines is
// hidden line by line, and one that a tool shortened to "abc...xyz" is hidden too,
// as is any telling part of one.
// Values and lines of under four bytes are not hidden.
func NewRedactor(secrets []string) *Redactor {
	r, forms := &Redactor{reach: minReach}, formsOf(secrets)
	r.addFragments(secrets)
	known := slices.Concat(exactRules(forms), shortenedRules(forms), wrappedRules(secrets))
	rules := slices.Concat(known, tokenRules(), httpRules(), assignmentRules())
	for _, rule := range rules {
		r.add(rule)
	}
	return r
}

// With returns a Redactor that also hides the values that a closed writer hid for their
// shape or their name, since a parser may quote one without the name. w may be nil.
func (r *Redactor) With(w *Writer) *Redactor {
	if w == nil || len(w.found) == 0 {
		return r
	}
	more, values := *r, slices.Sorted(maps.Keys(w.found))
	for i := range more.rules {
		more.rules[i] = slices.Clip(more.rules[i])
	}
	for _, value := range values {
		if isHideable(value) {
			marker := cmp.Or(w.found[value], privateKeyMarker) // A whole line of a key leaves no marker.
			more.add(exactRule(value, marker))
		}
	}
	for _, rule := range shortenedRules(values) {
		more.add(rule)
	}
	more.addFragments(values)
	return &more
}

// A wordPolicy says where to hide a secret that is also an ordinary word.
type wordPolicy int

const (
	everywhere wordPolicy = iota
	asWholeWord
	nowhere
)

// Text cleans and redacts s, as a [Writer] would.
func (r *Redactor) Text(s string) string { return r.redact(s, everywhere) }

// Name is [Redactor.Text] for the name of a test or a file. A secret that is an
// ordinary word is hidden only where it stands alone: "test" leaves "test_total" be.
func (r *Redactor) Name(s string) string { return r.redact(s, asWholeWord) }

// ForHash is [Redactor.Text] for text that is hashed and never shown. It leaves
// the secrets that are ordinary words, so that the hash does not depend on them.
func (r *Redactor) ForHash(s string) string { return r.redact(s, nowhere) }

func (r *Redactor) redact(s string, words wordPolicy) string {
	var out strings.Builder
	w := &Writer{dst: &out, redactor: r, words: words}
	w.cleaner.emit = w.redact
	_, _ = w.cleaner.Write([]byte(s))
	w.finish(w.cleaner.close())
	return out.String()
}

// spares reports whether the policy leaves the word at s in the text.
func (p wordPolicy) spares(text []byte, s span) bool {
	inWord := func(i int) bool { return isAlnum(byteAt(text, i)) || byteAt(text, i) == '_' }
	return p == nowhere || p == asWholeWord && (inWord(s.start-1) || inWord(s.end))
}

func (r *Redactor) add(rule rule) {
	first := fold(rule.literal[0])
	r.rules[first] = append(r.rules[first], rule)
	r.reach = max(r.reach, len(rule.literal))
	var head [4]byte
	if copy(head[:], rule.literal) == len(head) {
		r.sieve[hash(head[:])] = true
		return
	}
	for next := range 256 {
		head[3] = byte(next)
		r.sieve[hash(head[:])] = true
	}
}

const sieveBits = 15

func fold(b byte) byte { return b | 0x20 }

// hash mixes four bytes, folded.
func hash(p []byte) uint32 {
	return (binary.LittleEndian.Uint32(p) | 0x20202020) * 0x9e3779b1 >> (32 - sieveBits)
}

// next returns the first position from at onward where a literal may stand, or -1.
func (r *Redactor) next(text []byte, at int) int {
	rest, sieve := text[at:], &r.sieve
	for len(rest) >= 8 && !sieve[hash(rest)] && !sieve[hash(rest[1:])] && !sieve[hash(rest[2:])] &&
		!sieve[hash(rest[3:])] {
		rest = rest[4:]
	}
	for ; len(rest) >= 4; rest = rest[1:] {
		if sieve[hash(rest)] {
			return len(text) - len(rest)
		}
	}
	if len(rest) == 3 { // A literal of three bytes may end the text.
		return len(text) - len(rest)
	}
	return -1
}

// find appends the secrets of text that lie within one line.
func (r *Redactor) find(text []byte, spans []span, words wordPolicy) []span {
	for _, f := range r.fragments {
		spans = f.find(text, spans, words)
	}
	var last span
	for at := r.next(text, 0); at >= 0; at = r.next(text, at+1) {
		for _, rule := range r.rules[fold(text[at])] {
			if fold(text[at+1]) != fold(rule.literal[1]) || !hasPrefixFold(text[at:], rule.literal) {
				continue
			}
			if !rule.exact && last.start < at && at < last.end {
				continue
			}
			if s := rule.match(text, at); s.end > s.start && (!rule.word || !words.spares(text, s)) {
				spans = append(spans, s)
				if s.end > last.end {
					last = s
				}
			}
		}
	}
	return spans
}

// merge sorts spans and joins those that overlap. Of two that start together,
// the one found last names the secret: its value says more than its name did.
func merge(spans []span) []span {
	slices.Reverse(spans)
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, s := range spans {
		if n := len(merged); n > 0 && s.start < merged[n-1].end {
			merged[n-1].end = max(merged[n-1].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func hasPrefix(text []byte, prefix string) bool {
	return bytes.HasPrefix(text, []byte(prefix))
}

func hasPrefixFold(text []byte, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if a, b := text[i], prefix[i]; a != b && (!isLetter(a) || fold(a) != fold(b)) {
			return false
		}
	}
	return true
}
