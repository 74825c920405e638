package textfile

import "bytes"

// IsDiagnostic reports whether a line names a place in a file or announces a fault.
// Such a line is kept when a carriage return draws over it, and a progress bar is not.
// It is called for every frame of every bar, so it uses no regular expression.
func IsDiagnostic(line []byte) bool {
	for i := 0; i < len(line); i++ {
		if !isLetter(line[i]) {
			continue
		}
		start := i
		for i < len(line) && (isLetter(line[i]) || isDigit(line[i])) {
			i++
		}
		word, rest := line[start:i], line[i:]
		if start > 0 && line[start-1] == '.' && opensLineNumber(rest) || announcesFault(word, rest) {
			return true
		}
	}
	return false
}

// opensLineNumber reports whether rest goes on from a file's name as in a.c:3, a.cs(3 or "a.py", line 3.
func opensLineNumber(rest []byte) bool {
	return len(rest) > 1 && (rest[0] == ':' || rest[0] == '(') && isDigit(rest[1]) ||
		bytes.HasPrefix(rest, []byte(`", line `))
}

// announcesFault knows "FAIL", "not ok", and labels such as "error:", "[warning]" and "TypeError:".
func announcesFault(word, rest []byte) bool {
	switch string(word) {
	case "FAIL", "FAILED", "ERROR":
		return true
	case "not":
		return bytes.HasPrefix(rest, []byte(" ok"))
	}
	for _, label := range [...]string{"error", "warning", "fatal", "panic", "exception"} {
		if n := len(word) - len(label); n >= 0 && word[n]|0x20 == label[0] && bytes.EqualFold(word[n:], []byte(label)) {
			code := bytes.TrimLeft(rest, " ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") // as in "error TS2304:"
			return len(code) > 0 && bytes.IndexByte([]byte(":[]"), code[0]) >= 0
		}
	}
	return false
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
