// Package kit is what the parsers of all tools share. A parser is a [Tool]: a small
// state machine that is given clean lines, or a reader of whole documents. Either
// hands its findings to a [Collector].
//
//	lines.go          line ends, escapes and CI prefixes
//	feed.go           passing over long runs of short lines
//	document.go       XML as tools really write it
//	document_json.go  JSON, an entry at a time
//	collector.go      findings, tests and totals
//	collection.go         repeats and limits
//	annotations.go    a fault that is also printed for GitHub Actions
//	tally.go          the counts of tests, listed and summed
//	locator.go        printed paths and stack frames -> a file of the project
//	frames.go         stack frames of every language
//	assertion.go      the expected and actual values in a failure's text
//	unified_diff.go   the same, where that text holds a diff
//	text.go           bounded excerpts, path:line:column, words of severity
package kit

import (
	"io"
	"regexp"
)

// A Tool is a built-in parser: of a log, of a document, or of either.
type Tool struct {
	Name string
	Log  func(*Collector) LogParser
	// Document reads a whole report. An empty or broken one is an error.
	Document func(io.Reader, *Collector) error
	// Opens reports whether the first bytes of some input are this tool's document.
	Opens func(head string) bool
	// Clean is set for a linter, and matches a line by which it says that it found nothing.
	Clean func() *regexp.Regexp
	// Generic says that many tools print this one's format, so the generic reader takes the lines that it leaves.
	Generic bool
	// Custom marks a parser block of the configuration.
	Custom bool
}

// A LogParser is given each line of a log, without its line end, trailing
// spaces, escapes or CI prefix. Most lines are none of its business: it must
// turn them down cheaply.
type LogParser interface {
	// Line reports whether the text belongs to this tool, and so to no other.
	Line(text string) (claimed bool)
	// End hands over what is still pending.
	End()
}
