package reports

import (
	"fmt"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// notCheckedShown is how many of the checks left out are named outside JSON.
	notCheckedShown = 50
	// In a list of more than notCheckedLong, more than notCheckedAlike that are alike get one line.
	notCheckedLong, notCheckedAlike = 20, 5
	// notCheckedBytes bounds the command of each, which may be a whole script.
	notCheckedBytes = 160
)

// notCheckedLines names the project's checks that did not run, one to a line.
// In a long list, many with one file and reason share the line of the first.
func notCheckedLines(checks []result.NotChecked) []string {
	counts := map[string]int{}
	for _, c := range checks {
		counts[groupOf(c)]++
	}
	var lines []string
	hasLine, rest := map[string]bool{}, 0
	for _, c := range checks {
		isShared := len(checks) > notCheckedLong && counts[groupOf(c)] > notCheckedAlike
		switch {
		case isShared && hasLine[groupOf(c)]:
		case len(lines) == notCheckedShown:
			rest++
		default:
			what := fmt.Sprintf("%s (%s)", show.Clip(show.Line(c.Command), notCheckedBytes), c.Source)
			if hasLine[groupOf(c)] = true; isShared {
				what += fmt.Sprintf(", and %d more that --format json lists", counts[groupOf(c)]-1)
			}
			lines = append(lines, show.Line("not checked: "+what+": "+c.Reason))
		}
	}
	if rest > 0 {
		lines = append(lines, fmt.Sprintf("not checked: %d more, which --format json lists", rest))
	}
	return lines
}

func groupOf(c result.NotChecked) string {
	file, _, _ := strings.Cut(c.Source, ":")
	return file + "\x00" + c.Reason
}

// junitNotChecked has a skipped case for each check that did not run.
func junitNotChecked(checks []result.NotChecked) junitSuite {
	suite := junitSuite{junitTotals: junitTotals{Name: "not checked", Time: seconds(0)}}
	for _, c := range checks[:min(len(checks), junitProblems)] {
		suite.add(junitCase{
			Class: c.Source, Name: show.Clip(show.Line(c.Command), notCheckedBytes),
			Skipped: &junitOutcome{Message: show.Printable(c.Reason)},
		})
	}
	return suite
}
