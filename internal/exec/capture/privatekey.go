package capture

import "bytes"

const (
	// fullKeyLine is less than any tool's line of base64, and more than most words.
	fullKeyLine = 40
	// maxKeyHeaders is how many lines, such as BEGIN, DEK-Info and a blank one, may come before the base64.
	maxKeyHeaders = 5
)

// A keyBlock follows a private key in PEM or PGP armour from line to line. It
// hides only what looks like the key, so a logger's prefixes stay, and a block
// with no END line is over at the first line that holds none of it.
type keyBlock struct {
	open bool
	// headers counts the lines before the base64.
	headers int
	// width is the length of the last line of base64.
	width int
}

// find appends the parts of text that belong to private keys.
func (k *keyBlock) find(text []byte, spans []span) []span {
	for at := 0; at < len(text); {
		if !k.open {
			begin := nextArmour(text, at, "BEGIN ")
			if begin.end == 0 {
				break
			}
			*k = keyBlock{open: true}
			spans, at = append(spans, begin), begin.end
		}
		spans, at = k.line(text, at, spans)
	}
	return spans
}

// line takes text from start to the end of the key or of the line, and returns that place.
func (k *keyBlock) line(text []byte, start int, spans []span) ([]span, int) {
	first, at := len(spans), start
	for byteAt(text, at) != '\n' {
		if end := armourAt(text, at, "END "); end.end > 0 {
			k.open = false
			return collapse(text, append(spans, end), start, first), end.end
		}
		if armourAt(text, at, "BEGIN ").end > 0 {
			k.open = false
			return collapse(text, spans, start, first), at
		}
		switch end := skipBase64(text, at); {
		case end > at:
			if k.holds(text, at, end) {
				spans, k.width = append(spans, span{at, end, privateKeyMarker}), end-at
			}
			at = end
		case text[at] == '\\' && oneOf(byteAt(text, at+1), `bfnrt\`):
			at += len(`\n`)
		case hasPrefix(text[at:], `\u`):
			at = skip(upTo(text, at, len(`\u0000`)), at+1, isAlnum)
		default:
			at++
		}
	}
	if len(spans) == first {
		k.headers++
		k.open = k.width == 0 && k.headers <= maxKeyHeaders
	}
	return collapse(text, spans, start, first), at + 1
}

// skipBase64 passes a run of base64, in which JSON may have escaped the slashes.
func skipBase64(text []byte, at int) int {
	for {
		if at = skip(text, at, isBase64); !hasPrefix(text[at:], `\/`) {
			return at
		}
		at += len(`\/`)
	}
}

// holds reports whether text[start:end], a run of base64, is part of the key.
func (k *keyBlock) holds(text []byte, start, end int) bool {
	run := text[start:end]
	isPath := bytes.Count(run, []byte("/"))*8 > len(run)+8 && !has(run, isDigit)
	if byteAt(text, end) == '.' || isPath || all(run, func(b byte) bool { return b == '=' }) {
		return false // A path, or a ruler.
	}
	endsLine := oneOf(byteAt(text, end), "\n\\&") || hasPrefix(text[end:], " -----")
	switch {
	case len(run) >= fullKeyLine:
		return has(run, isUpper) // Not a commit id.
	case k.width >= fullKeyLine:
		endsString := quoteAt(text, end) != "" && byteAt(text, start-1) != ' ' // Not the name of an attribute.
		isMixed := len(run) >= 8 && has(run[1:], isUpper) && has(run, isLower)
		return (endsLine || endsString) && (run[len(run)-1] == '=' || isMixed)
	}
	opensLine := byteAt(text, start-1) == '\n' || byteAt(text, start-2) == '\\'
	return opensLine && endsLine && len(run) >= 12 && has(run[1:], isUpper)
}

// collapse tidies the spans of one line, which are spans[first:], so that a key
// leaves one marker where nothing but blanks part its pieces.
func collapse(text []byte, spans []span, start, first int) []span {
	if len(spans) == first {
		return spans
	}
	if s := &spans[first]; len(spans) == first+1 && byteAt(text, start-1) == '\n' &&
		all(text[start:s.start], isSpace) &&
		s.end < len(text) && text[s.end] == '\n' {
		*s = span{start: start, end: s.end + 1}
		return spans
	}
	if byteAt(text, start-1) != '\n' {
		first-- // The line has the BEGIN too.
	}
	for i := first + 1; i < len(spans); i++ {
		gap := text[spans[i-1].end:spans[i].start]
		if len(gap)%2 == 0 && all(gap, func(b byte) bool { return oneOf(b, `\nr`) }) || all(gap, isSpace) {
			spans[i].start = spans[i-1].end - 1
		}
	}
	return spans
}

// nextArmour finds the next line of dashes that opens or closes a private key.
func nextArmour(text []byte, at int, verb string) span {
	for {
		i := bytes.Index(text[at:], []byte(verb))
		if i < 0 {
			return span{}
		}
		if start := at + i - len(dashes); start >= at {
			if s := armourAt(text, start, verb); s.end > 0 {
				return s
			}
		}
		at += i + len(verb)
	}
}

const dashes = "-----"

func armourAt(text []byte, at int, verb string) span {
	if !hasPrefix(text[at:], dashes) || !hasPrefix(text[at+len(dashes):], verb) {
		return span{}
	}
	end := skip(text, at+len(dashes), func(b byte) bool { return isUpper(b) || isDigit(b) || b == ' ' })
	if !bytes.Contains(text[at:end], []byte("PRIVATE KEY")) || !hasPrefix(text[end:], dashes) {
		return span{}
	}
	return span{at, end + len(dashes), privateKeyMarker}
}
