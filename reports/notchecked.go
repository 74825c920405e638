package reports

import (
	"fmt"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// notCheckedShown is how many of the checks left out are named outside JSON.
	notCheckedShown = 50
	// In a list of more than notCheckedLong, more than notCheckedAlike with one reason get one line.
	notCheckedLong, notCheckedAlike = 20, 5
	// notCheckedBytes bounds the command of each, which may be a whole script.
	notCheckedBytes = 160
)

// notCheckedLines names the project's checks that did not run, one to a line.
// In a long list, many with one reason share the line of the first.
func notCheckedLines(checks []result.NotChecked) []string {
	counts := map[string]int{}
	for _, c := range checks {
		counts[c.Reason]++
	}
	var lines []string
	hasLine, rest := map[string]bool{}, 0
	for _, c := range checks {
		isShared := len(checks) > notCheckedLong && counts[c.Reason] > notCheckedAlike
		switch {
		case isShared && hasLine[c.Reason]:
		case len(lines) == notCheckedShown:
			rest++
		default:
			what := fmt.Sprintf("%s (%s)", show.Clip(show.Line(c.Command), notCheckedBytes), c.Source)
			if hasLine[c.Reason] = true; isShared {
				what += fmt.Sprintf(", and %d more that --format json lists", counts[c.Reason]-1)
			}
			lines = append(lines, show.Line("not checked: "+what+": "+c.Reason))
		}
	}
	if rest > 0 {
		lines = append(lines, fmt.Sprintf("not checked: %d more, which --format json lists", rest))
	}
	return lines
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
