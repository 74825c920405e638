package javascript

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const uvuExited = "Exiting early before testing is finished."

var (
	uvuHeading = kit.LazyRegexp(`^   FAIL  (?:(.+?)  )?"(.*)"$`)
	uvuTotal   = kit.LazyRegexp(`^  (Total|Passed|Skipped|Duration): +(\d+)(?:\.\d+ms)?$`)
	uvuSide    = kit.LazyRegexp(`(?m)^ {8}(?:L\d+ +)?(\+\+|--)(.*?)(?: +\((?:Expected|Actual)\))?$`)
	// uvuDiff matches the operator that ends an assertion's message, and then the start of uvu's own diff.
	uvuDiff = kit.LazyRegexp(`(?m)  \([\w.]+\)\n(\n) {8}(?:\+\+|--|··|Actual:$|Expected:$|L?\d+ +(?:\+\+|--|··))`)
)

// uvu reads uvu, which names only the tests that fail. A test's class is its suite.
type uvu struct {
	out    *kit.Collector
	failed *result.TestCase
	text   kit.Excerpt
	// totals are the lines of the summary so far. It has three before the duration.
	totals []int
}

func newUvu(out *kit.Collector) kit.LogParser { return &uvu{out: out} }

func (u *uvu) Line(text string) bool {
	if strings.HasSuffix(text, uvuExited) {
		u.End()
		f := kit.TestFailure("", "")
		f.Message = "uvu ended before its last test did, as after process.exit or under --bail"
		u.out.Add(f)
		return true
	}
	if u.failed != nil && (text == "" || strings.HasPrefix(text, "    ")) {
		u.text.Add(text)
		return true
	}
	if strings.HasPrefix(text, "   FAIL  ") && uvuHeading().MatchString(text) {
		u.End()
		m := uvuHeading().FindStringSubmatch(text)
		u.failed = &result.TestCase{Class: strings.TrimSpace(m[1]), Name: m[2], Outcome: result.TestFailed}
		return true
	}
	if !strings.HasPrefix(text, "  Total: ") && u.totals == nil {
		if u.failed != nil { // the later lines of a message have no margin
			u.text.Add(text)
		}
		return u.failed != nil
	}
	u.End()
	switch m, t := uvuTotal().FindStringSubmatch(text), u.totals; {
	case m != nil && m[1] != "Duration" && len(t) < 3:
		u.totals = append(u.totals, kit.Number(m[2]))
		return false
	case m != nil && m[1] == "Duration" && len(t) == 3:
		u.out.Summary(result.TestCounts{Passed: t[1], Failed: max(0, t[0]-t[1]), Skipped: t[2]})
	}
	u.totals = nil
	return false
}

func (u *uvu) End() {
	if u.failed == nil {
		return
	}
	text := withoutRepeatedMessage(u.text.String())
	f := jsFailure(u.failed.Class, u.failed.Name, text)
	if at := uvuDiff().FindStringSubmatchIndex(text); at != nil {
		message, diff, sides := text[:at[2]], text[at[2]:], map[string]string{}
		for _, m := range uvuSide().FindAllStringSubmatch(strings.ReplaceAll(diff, "·", " "), -1) {
			sides[m[1]] += " " + m[2]
		}
		f.Message, f.Expected, f.Actual = kit.Squeeze(message), kit.Squeeze(sides["++"]), kit.Squeeze(sides["--"])
	}
	u.out.Test(*u.failed)
	addJSFailure(u.out, f, "", "")
	u.failed, u.text = nil, kit.Excerpt{}
}

// withoutRepeatedMessage drops the later lines of a message, which uvu prints again above the frames of the stack.
func withoutRepeatedMessage(text string) string {
	above, frames, found := strings.Cut(text, "\n    at ")
	if !found {
		return text
	}
	for {
		end := strings.LastIndexByte(above, '\n')
		margin, line := kit.Margin(above[end+1:])
		if end < 0 || margin != len("    ") || !strings.Contains(above[:end], line) {
			return above + "\n    at " + frames
		}
		above = above[:end]
	}
}
