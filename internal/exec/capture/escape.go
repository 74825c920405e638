package capture

const esc = 0x1b

// maxEscape bounds a sequence. The longest in real logs are hyperlinks.
const maxEscape = 4 << 10

// escapeLen returns how many bytes to drop for the ECMA-48 escape sequence that
// starts p, or 0 if more input is needed to tell. A terminal would wait for ever
// for a sequence to end. Here one that is not over by the end of its line loses
// only its introducer, so that stray bytes cannot hide an error.
func escapeLen(p []byte, atEOF bool) int {
	if len(p) >= maxEscape {
		p, atEOF = p[:maxEscape], true
	}
	var n int
	introducer := 2
	switch byteAt(p, 1) {
	case '[':
		n = finalByte(p, 2, '?')
	case ']', 'P', 'X', '^', '_':
		n = stringTerminator(p)
	default:
		n, introducer = finalByte(p, 1, '/'), 1
	}
	if n == malformed || n == 0 && atEOF {
		return introducer
	}
	return n
}

const malformed = -1

// finalByte finds the end of a sequence whose inner bytes run from space to lastInner.
func finalByte(p []byte, from int, lastInner byte) int {
	for i := from; i < len(p); i++ {
		if p[i] < ' ' || p[i] > '~' {
			return malformed
		}
		if p[i] > lastInner {
			return i + 1
		}
	}
	return 0
}

// stringTerminator finds the end of a title, a hyperlink or the like.
func stringTerminator(p []byte) int {
	for i := 2; i < len(p); i++ {
		switch {
		case p[i] == '\a', p[i] == '\\' && p[i-1] == esc:
			return i + 1
		case p[i] == '\n', p[i-1] == esc:
			return malformed
		}
	}
	return 0
}
