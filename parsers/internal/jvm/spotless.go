package jvm

import (
	"path"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const spotlessHeading = "The following files had format violations:"

var spotlessHunk = kit.LazyRegexp(`^@@ -(\d+)`)

// spotless reads the list below [spotlessHeading]. Each file is a problem, at its first changed line if that is shown.
type spotless struct {
	out *kit.Collector
	// module is the folder from which it gives paths.
	module string
	// margin is the width of what the build tool puts before each line.
	margin int

	at      result.Location
	diff    kit.Excerpt
	changed bool
}

// line reports whether the list goes on. If it does not, all its problems have been added.
func (s *spotless) line(text string) bool {
	const fileIndent, diffIndent = "    ", "        "
	text = text[min(len(text), s.margin):]
	if diff, ok := strings.CutPrefix(text, diffIndent); ok || strings.TrimSpace(text) == "" {
		s.diffLine(strings.TrimRight(diff, " "))
		return true
	}
	s.end()
	file, isListed := strings.CutPrefix(text, fileIndent)
	if isListed && !strings.HasPrefix(file, "... (") {
		s.at.Path = kit.Slashed(strings.TrimSpace(file))
	}
	return isListed || strings.HasPrefix(text, "Violations also present in")
}

func (s *spotless) diffLine(text string) {
	s.diff.Add(text)
	switch hunk := spotlessHunk().FindStringSubmatch(text); {
	case s.changed:
	case hunk != nil:
		s.at.Line = kit.Number(hunk[1])
	case kit.HasAnyPrefix(text, "-", "+"):
		s.changed = true
	case s.at.Line > 0:
		s.at.Line++
	}
}

func (s *spotless) end() {
	if s.at.Path != "" {
		if file := path.Join(s.module, s.at.Path); s.out.Project.Has(path.Join(s.out.Project.Dir, file)) {
			s.at.Path = file
		}
		s.out.Add(kit.Finding{Near: s.module, Problem: result.Problem{
			Kind: result.KindUnformatted, Category: result.CategoryFormat, Location: s.at,
			Message: "Spotless would change this file", Detail: s.diff.String(),
		}})
	}
	s.at, s.diff, s.changed = result.Location{}, kit.Excerpt{}, false
}
