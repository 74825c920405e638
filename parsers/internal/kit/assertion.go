package kit

import (
	"regexp"
	"strings"
)

// comparisons are the ways in which assertion libraries word two values that
// differ, the more particular first.
var comparisons = [...]struct {
	// clue is a literal that the text must hold, which spares most expressions a run.
	clue    string
	pattern func() *regexp.Regexp
}{
	// JUnit 4 and 5, Kotlin
	{"xpected:", LazyRegexp(`(?s)[eE]xpected: ?(?:[\w.$@]+ ?)?<(?P<expected>.*?)> but was: ?(?:[\w.$@]+ ?)?<` +
		`(?P<actual>.*?)>(?:\n|$)`)},
	// MSTest
	{">. Actual:<", LazyRegexp(`Expected:<(?P<expected>.*)>\. Actual:<(?P<actual>.*)>`)},
	// xUnit.net, NUnit
	{"Expected: ", LazyRegexp(`(?m)^\s*Expected: +(?P<expected>.*)\n\s*(?:Actual|But was): +(?P<actual>.*)`)},
	// TestNG
	{"] but found [", LazyRegexp(`expected \[(?P<expected>.*)\] but found \[(?P<actual>.*)\]`)},
	// Hamcrest
	{"but: ", LazyRegexp(`Expected: (?:is )?(?P<expected>.*)\n\s*but: (?:was )?(?P<actual>.*)`)},
	// AssertJ, Truth, testify, Jest
	{"xpected", LazyRegexp(`(?m)^\s*[eE]xpected(?: value)? *: (?P<expected>.*)\n\s*` +
		`(?:but was|actual|Received(?: value)?) *: (?P<actual>.*)`)},
	// GoogleTest
	{"Expected equality", LazyRegexp(`these values:\n\s*(?:.*\n\s*Which is: )?(?P<actual>.*)\n\s*` +
		`(?:.*\n\s*Which is: )?(?P<expected>.*)`)},
	// Rust
	{" left: ", LazyRegexp("(?m)^\\s*left: `?(?P<actual>.*?)`?,?\\n\\s*right: `?(?P<expected>.*?)(?:`.*)?$")},
	// Chai, Vitest
	{"expected ", LazyRegexp(`(?m)expected (?P<actual>.+?) to (?:be|(?:deeply |strictly )?equal) ` +
		`(?P<expected>.+?)(?: // Object.is equality)?$`)},
	// node:assert
	{" !== ", LazyRegexp(`(?m)^\s*(?P<actual>\S.*) !== (?P<expected>.*)$`)},
	// pytest
	{"assert ", LazyRegexp(`(?m)^(?:E\s+)?(?:AssertionError: )?assert (?P<actual>.+?) == (?P<expected>.+)$`)},
	// unittest
	{"AssertionError: ", LazyRegexp(`(?m)AssertionError: (?P<actual>.+?) != (?P<expected>.+)$`)},
	// Go, by convention
	{"want", LazyRegexp(`(?m)(?:\bgot:?| =) (?P<actual>.+?)[,;]? want:? (?P<expected>.+)$`)},
}

// Compared returns the two values of a failed assertion, or nothing if the text names none.
func Compared(text string) (expected, actual string) {
	return ComparedAroundDiff(text[:min(len(text), MaxDetail)], comparedInWords)
}

func comparedInWords(text string) (expected, actual string) {
	for _, c := range comparisons {
		if !strings.Contains(text, c.clue) {
			continue
		}
		re := c.pattern()
		if m := re.FindStringSubmatch(text); m != nil {
			return strings.TrimSpace(m[re.SubexpIndex("expected")]), strings.TrimSpace(m[re.SubexpIndex("actual")])
		}
	}
	return "", ""
}
