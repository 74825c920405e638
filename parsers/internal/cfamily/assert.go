package cfamily

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// assertion reads the failed assert of a program that no test runner started, as under make test.
// A program may be meant to stop so, and so only a command that fails keeps the finding.
type assertion struct{ out *kit.Collector }

func (a assertion) Line(text string) bool {
	if !strings.Contains(text, "Assertion ") || !strings.Contains(text, " failed") {
		return false
	}
	var one cCase
	one.print(text)
	f := kit.Finding{Problem: result.Problem{
		Kind: result.KindLocatedMessage, Category: result.CategoryBuild, Severity: result.SeverityError,
	}}
	one.explainStop(&f)
	if len(f.Places) == 0 || !IsSource(f.Places[0].Path) || a.out.Project.Locate(f).Path == "" {
		return false
	}
	a.out.Add(f)
	return true
}

func (assertion) End() {}
