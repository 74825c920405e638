package golang

import (
	"strconv"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// scriptFailure matches the line with which a log of the testscript package ends.
var scriptFailure = kit.LazyRegexp(`(?m)^\s*FAIL: (\S.*?\.(?:txtar|txt)):(\d+): (.+)`)

func (m goMessage) isOfScript() bool { return m.at.Path == "testscript.go" }

// describeScript describes the failure of a testscript, and reports whether the messages hold one. Its log
// starts with the environment and has every command, so the detail keeps the failed one and the one before it.
func (r *goReporter) describeScript(f *kit.Finding, messages []goMessage) bool {
	for _, m := range messages {
		all := scriptFailure().FindAllStringSubmatchIndex(m.text, -1)
		if all == nil || !m.isOfScript() {
			continue
		}
		at := all[len(all)-1] // An earlier one is the output of a command.
		line, _ := strconv.Atoi(m.text[at[4]:at[5]])
		place := r.place(f.TestClass, result.Location{Path: m.text[at[2]:at[3]], Line: line})
		commands := strings.SplitAfter(m.text[:at[0]], "\n> ")
		f.Message, f.Location, f.Places = m.text[at[6]:at[7]], place.Location, []kit.Place{place}
		if f.Detail = m.text[:at[0]]; len(commands) > 2 {
			f.Detail = "> " + strings.Join(commands[len(commands)-2:], "")
		}
		return true
	}
	return false
}
