package formats

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// formatCheck reads the lines by which Black, isort and Prettier name a file that they would change.
type formatCheck struct{ out *kit.Collector }

func newFormatCheck(out *kit.Collector) kit.LogParser { return formatCheck{out} }

func (f formatCheck) Line(text string) bool {
	for _, known := range [...]struct{ before, after, tool string }{
		{"would reformat ", "", "Black"},
		{"ERROR: ", " Imports are incorrectly sorted and/or formatted.", "isort"},
		{"[warn] ", "", "Prettier"},
	} {
		rest, starts := strings.CutPrefix(text, known.before)
		if file, ends := strings.CutSuffix(rest, known.after); starts && ends {
			place := kit.Place{Location: result.Location{Path: file}}
			if !kit.InProject(f.out.Project, []kit.Place{place}) {
				return false
			}
			f.out.Add(kit.Finding{Problem: result.Problem{
				Kind: result.KindUnformatted, Category: result.CategoryFormat, Location: place.Location,
				Message: known.tool + " would change this file",
			}})
			return true
		}
	}
	return false
}

func (formatCheck) End() {}
