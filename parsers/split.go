package parsers

import (
	"slices"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// WithSplit adds to f the diagnostics that began on one of a command's streams and
// ended on the other. together are the findings of both streams read as one text.
//
// Lines of one stream may also fall in the middle of a block of the other's, so
// only an error at a place is taken from together, and never from a run of tests.
func (f Findings) WithSplit(together Findings) Findings {
	if f.Counts != nil || together.Counts != nil {
		return f
	}
	placed, unplaced := map[string]bool{}, map[string]int{}
	taken := map[result.Location]bool{}
	for i, p := range f.Problems {
		if p.Line == 0 {
			unplaced[p.Message] = i
		} else if p.Kind != result.KindLocatedMessage {
			placed[p.Message], taken[p.Location] = true, true
		}
	}
	f.Problems = slices.Clone(f.Problems)
	for _, p := range together.Problems {
		if p.Line == 0 || p.Severity != result.SeverityError || p.Category == result.CategoryTest ||
			p.Kind == result.KindLocatedMessage || p.Kind == kit.KindAnnotation || taken[p.Location] {
			continue
		}
		if i, ok := unplaced[p.Message]; ok {
			f.Problems[i] = p
			delete(unplaced, p.Message)
		} else if !placed[p.Message] {
			f.Problems = append(f.Problems, p)
		}
	}
	return f
}
