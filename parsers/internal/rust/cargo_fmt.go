package rust

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// rustfmtContext is how many unchanged lines rustfmt shows in a row, at most.
const rustfmtContext = 3

var rustfmtHead = kit.LazyRegexp(`^Diff in (.+\.rs)(?::| at line )(\d+):$`)

// rustfmt reads "cargo fmt --check". Each hunk is a problem, at its first changed line.
type rustfmt struct {
	out *kit.Collector
	// at is zero outside a hunk.
	at        result.Location
	diff      kit.Excerpt
	changed   bool
	unchanged int
}

func (r *rustfmt) Line(text string) bool {
	if r.at.Path != "" && r.hunkLine(text) {
		r.diff.Add(text)
		return true
	}
	r.End()
	if strings.HasPrefix(text, "Diff in ") {
		if m := rustfmtHead().FindStringSubmatch(text); m != nil {
			r.at = result.Location{Path: strings.TrimPrefix(m[1], `\\?\`), Line: kit.Number(m[2])}
		}
	}
	return r.at.Path != ""
}

func (r *rustfmt) hunkLine(text string) bool {
	switch {
	case kit.HasAnyPrefix(text, "+", "-"):
		r.changed, r.unchanged = true, 0
	case text != "" && text[0] != ' ', r.unchanged == rustfmtContext, cargoStatusLine(text):
		return false
	default:
		if r.unchanged++; !r.changed {
			r.at.Line++
		}
	}
	return true
}

func (r *rustfmt) End() {
	if r.at.Path == "" {
		return
	}
	r.out.Add(kit.Finding{Problem: result.Problem{
		Kind: result.KindUnformatted, Category: result.CategoryFormat, Location: r.at,
		Message: "rustfmt would change this",
		Detail:  r.diff.String(),
	}})
	*r = rustfmt{out: r.out}
}
