package golang

import (
	"cmp"
	"strings"

	"example.com/verify/parsers/internal/kit"
)

var (
	goGotThenWant = kit.LazyRegexp(`(?i)(?:\b(?:got|have|actual)\b *:?| =)\s+(.+?)[,;]?\s+(?:but )?` +
		`(?:want(?:ed)?|expected) *:?\s+(.+)`)
	goWantThenGot = kit.LazyRegexp(`(?i)\b(?:want(?:ed)?|expected) *:?\s+(.+?)[,;]?\s+(?:but )?` +
		`(?:got|have|actual) *:?\s+(.+)`)
)

// goCompared returns the two values in a message: of go-cmp, of testify, or in Go's customary words.
func goCompared(text string) (expected, actual string) {
	if cmpChange().MatchString(text) {
		return cmpCompared(text)
	}
	return kit.ComparedAroundDiff(text, goComparedInWords)
}

func goComparedInWords(text string) (expected, actual string) {
	if m := goGotThenWant().FindStringSubmatch(text); m != nil {
		return strings.TrimSpace(m[2]), m[1]
	}
	if m := goWantThenGot().FindStringSubmatch(text); m != nil {
		return m[1], strings.TrimSpace(m[2])
	}
	return "", ""
}

// withoutTestifyLabels keeps the error and the message of testify's table, less its diff.
func withoutTestifyLabels(text string) string {
	if !strings.Contains(text, "Error Trace:") {
		return text
	}
	var kept []string
	label := ""
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(line, " "), "\t"), "\t")
		label, value = cmp.Or(strings.TrimSpace(name), label), strings.TrimSpace(value)
		if value == "Diff:" {
			label = value
		}
		if label == "Error:" || label == "Messages:" {
			kept = append(kept, value)
		}
	}
	return cmp.Or(strings.Join(kept, "\n"), text)
}
