package runner

import (
	"slices"
	"strings"

	"example.com/verify/result"
)

// A machineFault is a failure that no edit of the code would mend, such as a download that a registry refuses.
type machineFault struct {
	fault
	// cause is the output that the message quotes.
	cause string
	// find returns the line of a text that shows such a fault, or "".
	find func(text string) string
}

// fold makes one problem of the fault and the tool's own error about it, with that error's place and words.
// Every other problem stays, and so does a failed test or an error in the code, whatever its cause.
func (f *machineFault) fold(problems []result.Problem) []result.Problem {
	ours := slices.IndexFunc(problems, func(p result.Problem) bool {
		return p.Category == result.CategoryCommand && p.Kind == result.Kind(f.code)
	})
	if ours < 0 {
		return problems
	}
	for i, p := range slices.Backward(problems) { // The cause is the last line that shows the fault.
		if !isError(p) || p.Category != result.CategoryBuild || f.find(p.Message+"\n"+p.Detail) == "" {
			continue
		}
		// The message is never cut, since it is not redacted yet and half a secret would not be recognised.
		if !strings.Contains(f.cause, p.Message) {
			p.Detail = strings.TrimSpace(p.Message + "\n" + p.Detail)
		}
		problems[ours].Location = p.Location
		problems[ours].Detail = strings.TrimSpace(p.Detail + "\n" + problems[ours].Detail)
		return slices.Delete(problems, i, i+1)
	}
	return problems
}
