package reports

import (
	"fmt"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// notCheckedShown is how many of the checks left out are named outside JSON.
	notCheckedShown = 50
	// notCheckedBytes bounds the command of each, which may be a whole script.
	notCheckedBytes = 160
)

// notCheckedLines names the project's checks that did not run, one to a line.
func notCheckedLines(checks []result.NotChecked) []string {
	var lines []string
	for _, c := range checks[:min(len(checks), notCheckedShown)] {
		command := show.Clip(show.Line(c.Command), notCheckedBytes)
		lines = append(lines, show.Line(fmt.Sprintf("not checked: %s (%s): %s", command, c.Source, c.Reason)))
	}
	if rest := len(checks) - len(lines); rest > 0 {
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
