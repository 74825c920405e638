package capture

import (
	"slices"
	"strings"
)

func isUpper(b byte) bool  { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool  { return 'a' <= b && b <= 'z' }
func isLetter(b byte) bool { return isUpper(b) || isLower(b) }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isAlnum(b byte) bool  { return isLetter(b) || isDigit(b) }
func isSpace(b byte) bool  { return b == ' ' || b == '\t' }
func isBase64(b byte) bool { return isAlnum(b) || b == '+' || b == '/' || b == '=' }

// isToken reports whether b is of base64's URL alphabet.
func isToken(b byte) bool { return isAlnum(b) || b == '-' || b == '_' }

func isDotted(b byte) bool { return isToken(b) || b == '.' }

func oneOf(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }

func has(text []byte, class func(byte) bool) bool { return slices.ContainsFunc(text, class) }

func all(text []byte, class func(byte) bool) bool { return skip(text, 0, class) == len(text) }

// byteAt returns text[i]. Beyond either end of the text lies another line.
func byteAt(text []byte, i int) byte {
	if i < 0 || i >= len(text) {
		return '\n'
	}
	return text[i]
}

// skip returns the first position from i onward whose byte is not of the class.
func skip(text []byte, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

// upTo cuts text off n bytes after i. A rule that may still say no looks only
// so far, which keeps the whole scan linear.
func upTo(text []byte, i, n int) []byte {
	return text[:min(len(text), i+n)]
}

// startsWord reports whether a word starts at i. The n of `\n`, and the digits
// of `%3D` and `\u003d`, are no part of one.
func startsWord(text []byte, i int) bool {
	return !isToken(byteAt(text, i-1)) || byteAt(text, i-2) == '\\' || byteAt(text, i-3) == '%' ||
		byteAt(text, i-6) == '\\' && text[i-5] == 'u'
}

// looksRandom tells generated text from words and identifiers, by how often it
// goes from one kind of character to another.
func looksRandom(text []byte) bool {
	digits, capitals := 0, 0
	for i := 1; i < len(text); i++ {
		switch a, b := text[i-1], text[i]; {
		case isLetter(a) && isDigit(b), isDigit(a) && isLetter(b):
			digits++
		case isLower(a) && isUpper(b):
			capitals++
		}
	}
	return len(text) >= 16 && (digits >= 3 || (digits+capitals)*5 >= len(text)+5)
}
