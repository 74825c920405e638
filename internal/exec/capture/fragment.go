package capture

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
)

const (
	// fragmentSize is the length of the shortest part of a secret that is known wherever it stands.
	fragmentSize = 8
	// minFragmented is the length of the shortest secret whose parts are hidden.
	minFragmented = 12
	fragmentBits  = 18
)

// A fragmentFinder finds the parts of secrets that a tool printed without the rest: a line
// of wrapped base64, or the few characters around a difference that pytest shows.
type fragmentFinder struct {
	index func() *fragmentIndex
}

// A fragmentIndex holds every run of [fragmentSize] bytes of some secrets.
type fragmentIndex struct {
	sieve [1 << fragmentBits / 8]byte
	// telling is true for a run that ordinary text would not have, unlike the "localhost" of a URL.
	telling map[uint64]bool
}

func (r *Redactor) addFragments(secrets []string) {
	if len(secrets) == 0 {
		return
	}
	r.fragments = append(slices.Clip(r.fragments), &fragmentFinder{sync.OnceValue(func() *fragmentIndex {
		index := &fragmentIndex{telling: map[uint64]bool{}}
		for _, secret := range secrets {
			secret = strings.TrimSpace(secret)
			if len(secret) >= minFragmented {
				random := randomBytes(secret)
				index.add(secret, func(at int) bool { return strings.Count(random[at:at+fragmentSize], "r") >= 5 })
			}
			for _, core := range base64Cores(secret) {
				index.add(core, func(int) bool { return true })
			}
		}
		return index
	})})
}

func (x *fragmentIndex) add(text string, isTelling func(at int) bool) {
	for at := 0; at+fragmentSize <= len(text); at++ {
		if run := text[at : at+fragmentSize]; !strings.ContainsAny(run, "\n\"<>\\&") { // JSON and XML must stay whole
			key := binary.LittleEndian.Uint64([]byte(run))
			x.sieve[slot(key)/8] |= 1 << (slot(key) % 8)
			x.telling[key] = x.telling[key] || isTelling(at)
		}
	}
}

func slot(key uint64) uint64 { return key * 0x9e3779b97f4a7c15 >> (64 - fragmentBits) }

// randomBytes has an "r" for each byte of a secret that lies in a made-up word: one
// that often changes between digits and the two cases, or is longer than real words are.
func randomBytes(secret string) string {
	text, marks := []byte(secret), make([]byte, len(secret))
	for start := 0; start < len(text); start++ {
		end, changes := skip(text, start, isAlnum), 0
		for i := start + 1; i < end; i++ {
			if isDigit(text[i-1]) != isDigit(text[i]) || isLower(text[i-1]) && isUpper(text[i]) {
				changes++
			}
		}
		if changes >= 2 && changes*5 >= end-start || end-start >= 24 {
			copy(marks[start:], strings.Repeat("r", end-start))
		}
		start = end
	}
	return string(marks)
}

// find appends the longest runs of text that are parts of a secret.
func (f *fragmentFinder) find(text []byte, spans []span, words wordPolicy) []span {
	index := f.index()
	for at := index.next(text, 0); at >= 0; at = index.next(text, at+1) {
		start, telling := at, false
		for ; at+fragmentSize <= len(text); at++ {
			isTelling, known := index.telling[binary.LittleEndian.Uint64(text[at:])]
			if !known {
				break
			}
			telling = telling || isTelling
		}
		if at > start && (telling || words == everywhere && startsDiffLine(text, start)) {
			spans = append(spans, withWholeEscapes(text, span{start, at - 1 + fragmentSize, secretMarker}))
		}
	}
	return spans
}

// next returns the first position from at onward where a known run may stand, or -1.
func (x *fragmentIndex) next(text []byte, at int) int {
	for ; at+fragmentSize <= len(text); at++ {
		if s := slot(binary.LittleEndian.Uint64(text[at:])); x.sieve[s/8]&(1<<(s%8)) != 0 {
			return at
		}
	}
	return -1
}

// startsDiffLine reports whether "+ " or "- " stands before a position, with at most one byte between.
func startsDiffLine(text []byte, at int) bool {
	isSign := func(i int) bool { return oneOf(byteAt(text, i), "+-") && byteAt(text, i+1) == ' ' }
	return isSign(at-2) || isSign(at-3)
}

// wrappedRules find the ends of a secret in base64 that a line break has cut off,
// and that are too short to be fragments.
func wrappedRules(secrets []string) []rule {
	var cores []string
	for _, secret := range secrets {
		cores = append(cores, base64Cores(strings.TrimSpace(secret))...)
	}
	slices.Sort(cores)
	var rules []rule
	for _, core := range slices.Compact(cores) {
		for size := minSecret; size < min(fragmentSize, len(core)); size++ {
			rules = append(rules, edgeRule(core[:size], endsWrappedLine), edgeRule(core[len(core)-size:], startsLine))
		}
	}
	return rules
}

func edgeRule(part string, isAtEdge func(text []byte, start, end int) bool) rule {
	return rule{literal: part, exact: true, match: func(text []byte, at int) span {
		if !hasPrefix(text[at:], part) || !isAtEdge(text, at, at+len(part)) {
			return span{}
		}
		return span{at, at + len(part), secretMarker}
	}}
}

func isAnyBase64(b byte) bool { return isBase64(b) || isToken(b) }

func endsWrappedLine(text []byte, start, end int) bool {
	const minLine = 16
	return start >= minLine && all(text[start-minLine:start], isAnyBase64) && !isAnyBase64(byteAt(text, end))
}

// startsLine also takes a line break that is written \n.
func startsLine(text []byte, start, _ int) bool {
	return !isAnyBase64(byteAt(text, start-1)) || byteAt(text, start-2) == '\\'
}
