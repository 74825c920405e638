package main

import (
	"os"

	"golang.org/x/term"

	"example.com/verify/internal/environ"
	"example.com/verify/reports"
)

func (c *cli) isTerminal(stream *os.File) bool {
	return term.IsTerminal(int(stream.Fd())) && environ.Get(c.env, "TERM") != "dumb"
}

func (c *cli) style(stream *os.File) reports.Options {
	return reports.Options{Color: c.isTerminal(stream) && environ.Get(c.env, "NO_COLOR") == ""}
}

// progress returns the display of a run under way. Close it before the report is printed.
func (c *cli) progress() *reports.Progress {
	width, _, _ := term.GetSize(int(c.stderr.Fd()))
	opts := reports.ProgressOptions{Live: c.isTerminal(c.stderr), Color: c.style(c.stderr).Color, Width: width}
	return reports.NewProgress(c.stderr, opts)
}
