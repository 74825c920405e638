package shell

import (
	"io"
	"strconv"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const kindShellcheck result.Kind = "SHELLCHECK_ERROR"

var (
	shellcheckHeading = kit.LazyRegexp(`^In (.+) line (\d+):$`)
	shellcheckArrow   = kit.LazyRegexp(`^( *)\^-*\^? (SC\d+)(?: \((\w+)\))?: (.*)$`)
	shellcheckGCC     = kit.LazyRegexp(`^(.+?):(\d+):(\d+): (\w+): (.*) \[(SC\d+)\]$`)
)

// shellcheck reads ShellCheck's tty, gcc, json and json1 formats.
type shellcheck struct {
	out *kit.Collector
	// at is the line that the arrows below point into, and source its text.
	at     result.Location
	source string
	below  int
}

func newShellcheck(out *kit.Collector) kit.LogParser { return &shellcheck{out: out} }

func (s *shellcheck) Line(text string) bool {
	if s.at.Path != "" && s.underHeading(text) {
		return true
	}
	switch {
	case strings.HasPrefix(text, "In ") && strings.HasSuffix(text, ":"):
		if m := shellcheckHeading().FindStringSubmatch(text); m != nil {
			s.at, s.below = result.Location{Path: m[1], Line: kit.Number(m[2])}, 0
			return true
		}
	case strings.HasSuffix(text, "]") && strings.Contains(text, " [SC"):
		if m := shellcheckGCC().FindStringSubmatch(text); m != nil {
			s.add(result.Location{Path: m[1], Line: kit.Number(m[2]), Column: kit.Number(m[3])}, m[4], m[6], m[5])
			return true
		}
	case strings.HasPrefix(text, `{"comments":[`), kit.HasAnyPrefix(text, `[{"`, `{"`) &&
		strings.Contains(text, `"endLine":`) && opensShellcheck(text):
		s.out.RequireLine(text, "shellcheck", readShellcheck)
		return true
	case strings.Contains(text, ": openBinaryFile: "):
		_, message, _ := strings.Cut(text, ": ")
		s.out.Add(kit.Finding{Problem: result.Problem{
			Kind: kindShellcheck, Category: result.CategoryBuild, Message: message,
		}})
		return true
	}
	return false
}

func (s *shellcheck) underHeading(text string) bool {
	if s.below++; s.below == 1 {
		s.source = text
		return true
	}
	m := shellcheckArrow().FindStringSubmatch(text)
	if m == nil {
		s.at = result.Location{}
		return false
	}
	at := s.at
	at.Column = columnAbove(s.source, len(m[1]))
	s.add(at, m[3], m[2], m[4])
	return true
}

// columnAbove returns the column of the character that a terminal shows at offset.
func columnAbove(source string, offset int) int {
	const tabStop = 8
	column, shown := 1, 0
	for _, r := range source {
		if shown >= offset {
			break
		}
		if column, shown = column+1, shown+1; r == '\t' {
			shown += (tabStop - shown%tabStop) % tabStop
		}
	}
	return column
}

type shellcheckComment struct {
	File, Level, Message string
	Line, Column, Code   uint32
}

// shellcheckClean matches the JSON for no comments, however it is indented.
var shellcheckClean = kit.LazyRegexp(`^\[\]$|^ +"comments": \[\]$`)

func opensShellcheck(head string) bool {
	return kit.JSONHasKey(head, "comments[].endLine") ||
		kit.JSONHasKey(head, "[].endLine") && kit.JSONHasKey(head, "[].file") && kit.JSONHasKey(head, "[].level")
}

// readShellcheck reads the json format, which is a list, or json1, which holds that list.
func readShellcheck(r io.Reader, out *kit.Collector) error {
	s := shellcheck{out: out}
	return kit.JSONListIn(kit.NewJSONStream(r), "comments", func(c shellcheckComment) {
		s.add(result.Location{Path: c.File, Line: int(c.Line), Column: int(c.Column)}, c.Level,
			"SC"+strconv.Itoa(int(c.Code)), c.Message)
	})
}

// add makes warnings of info and style, since ShellCheck fails on them too.
func (s *shellcheck) add(at result.Location, level, rule, message string) {
	severity := result.SeverityWarning
	if level == "error" || level == "" {
		severity = result.SeverityError
	}
	s.out.Add(kit.Finding{Problem: result.Problem{
		Kind: kindShellcheck, Category: result.CategoryLint, Severity: severity, Location: at, Rule: rule,
		Message: message,
	}})
}

func (s *shellcheck) End() {}
