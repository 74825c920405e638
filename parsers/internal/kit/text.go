package kit

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"example.com/verify/result"
)

// The most bytes that a problem keeps of its message and of its detail.
const (
	MaxMessage = 1000
	MaxDetail  = 4000
	// maxExcerpt exceeds maxDetail so that frames are still found below a long message.
	maxExcerpt = 64 << 10
)

// LazyRegexp compiles expr when it is first used, to keep start-up cheap.
func LazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// An Excerpt keeps the first lines that it is given. Its zero value is empty.
type Excerpt struct{ text []byte }

// Add appends a line, if there is room.
func (e *Excerpt) Add(line string) {
	if !e.Full() {
		e.text = append(append(e.text, shorten(line, MaxDetail)...), '\n')
	}
}

// Empty reports whether no line was added.
func (e *Excerpt) Empty() bool { return len(e.text) == 0 }

// Full reports whether further lines are dropped.
func (e *Excerpt) Full() bool { return len(e.text) >= maxExcerpt }

func (e *Excerpt) String() string { return strings.Trim(string(e.text), "\n") }

// LastLines keeps the last lines that are not blank. Its zero value is empty.
type LastLines struct{ Lines []string }

// Add appends a line, and forgets the oldest.
func (l *LastLines) Add(line string) {
	const keep = 30
	if len(l.Lines) == 2*keep {
		l.Lines = append(l.Lines[:0], l.Lines[keep:]...)
	}
	if line != "" {
		l.Lines = append(l.Lines, shorten(line, MaxMessage))
	}
}

// Last returns the last line, trimmed, or "".
func (l *LastLines) Last() string {
	if len(l.Lines) == 0 {
		return ""
	}
	return strings.TrimSpace(l.Lines[len(l.Lines)-1])
}

func (l *LastLines) String() string { return strings.Join(l.Lines, "\n") }

// Clip returns a valid copy of text, of about limit bytes at most.
func Clip(text string, limit int) string {
	return strings.Clone(strings.ToValidUTF8(shorten(text, limit), "\uFFFD"))
}

// shorten cuts a text that is too long, and marks the cut. It cuts between words where
// it can: the caller's redactor would not know the first half of a token.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const longestWord = 256
	from := max(limit/2, limit-longestWord)
	last := text[from : limit+1]
	cut := strings.LastIndexAny(last, " \t\n")
	if cut < 0 {
		cut = strings.LastIndexAny(last, `"',;()[]{}<>&`)
	}
	if cut >= 0 {
		limit = from + cut
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// FirstLine returns the first line of text that is not blank, trimmed.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// LineOf returns the line of source on which text first stands, or 0.
func LineOf(source, text string) int {
	before, _, found := strings.Cut(source, text)
	if !found {
		return 0
	}
	return 1 + strings.Count(before, "\n")
}

// Squeeze puts text on one line, with single spaces.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// Indented reports whether text starts with a space or a tab.
func Indented(text string) bool { return text != "" && (text[0] == ' ' || text[0] == '\t') }

// IndentOf counts the spaces and tabs that text starts with.
func IndentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

// IsDigit reports whether b is an ASCII digit.
func IsDigit(b byte) bool { return '0' <= b && b <= '9' }

// HasAnyPrefix reports whether text starts with one of the prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// HasAnySuffix reports whether text ends with one of the suffixes.
func HasAnySuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}

// Number returns the value of a line, a column or a count, and 0 for anything else.
func Number(digits string) int {
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}

// Position reads "path:line" or "path:line:column".
func Position(text string) (result.Location, bool) {
	path, last, ok := cutNumber(text)
	if !ok {
		return result.Location{}, false
	}
	if shorter, line, ok := cutNumber(path); ok {
		return result.Location{Path: shorter, Line: line, Column: last}, true
	}
	return result.Location{Path: path, Line: last}, true
}

func cutNumber(text string) (before string, n int, ok bool) {
	i := len(text)
	for i > 0 && IsDigit(text[i-1]) {
		i--
	}
	if i < 2 || i == len(text) || text[i-1] != ':' {
		return text, 0, false
	}
	return text[:i-1], Number(text[i:]), true
}

// SeverityOf reads a tool's word for a severity, and returns otherwise for one that it does not know.
func SeverityOf(word string, otherwise result.Severity) result.Severity {
	switch strings.ToLower(word) {
	case "error", "err", "e", "fatal", "fatal error", "f", "failure", "critical", "blocker", "high":
		return result.SeverityError
	case "warning", "warn", "w", "medium":
		return result.SeverityWarning
	case "note", "notice", "info", "information", "i", "hint", "help", "style", "low":
		return result.SeverityNote
	}
	return otherwise
}

// Margin returns the number of spaces that open text, and what follows them.
func Margin(text string) (int, string) {
	rest := strings.TrimLeft(text, " ")
	return len(text) - len(rest), rest
}

// LastPart returns what follows the last separator in text.
func LastPart(text, separator string) string {
	if i := strings.LastIndex(text, separator); i >= 0 {
		return text[i+len(separator):]
	}
	return text
}

// Dedented takes the first line's indentation off every line.
func Dedented(text string) string {
	text = strings.TrimLeft(text, "\n")
	n, _ := Margin(text)
	return strings.ReplaceAll(text[n:], "\n"+text[:n], "\n")
}
