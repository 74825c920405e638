package dsl

import (
	"fmt"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/project"
	"example.com/verify/result"
)

// An Error holds the mistakes in a configuration, by file and position.
type Error struct {
	Problems []result.Problem
	// Stages are what could be made of the stages all the same, for an editor to name. They are not fit to run.
	Stages []Stage
}

// Error gives one line to each problem.
func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		place := ""
		switch {
		case p.Line > 0:
			place = fmt.Sprintf("%s:%d:%d: ", p.Path, p.Line, p.Column)
		case p.Path != "":
			place = p.Path + ": "
		}
		lines[i] = show.Cell(place + p.Message + ". " + p.Detail)
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns [project.ErrUsage].
func (e *Error) Unwrap() error { return project.ErrUsage }
