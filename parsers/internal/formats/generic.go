package formats

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	// genericPlace matches "path:line:column:" and the "path(line,column):" of Microsoft's tools, and then the rest.
	genericPlace = kit.LazyRegexp(`^((?:[A-Za-z]:)?[^\s:][^:]*?)` +
		`(?::(\d+)(?::(\d+)(?:-\d+)?(?:: *| +(?:- )?)|: *)|\((\d+)(?:,(\d+))?(?:,\d+,\d+)?\) ?: +)(\S.*)$`)
	// genericBarePlace matches a line that ends with its place, whose last number is no message.
	genericBarePlace = kit.LazyRegexp(`^(?:[A-Za-z]:)?[^:]+:\d+:\d[\d:-]*[.,;)\]]?$`)
	// genericSeverity matches "error:", "error[E1]:", "error CS1002:", "[error]" and the "E:" of RuboCop.
	genericSeverity = kit.LazyRegexp(`^(?:((?i:fatal error|error|warning|note|info))` +
		`(?:\[([\w/.-]+)\]| ([A-Z]+\d+))?:|\[((?i:error|warning|note|info))\]|([EWF]):) +(\S.*)$`)
	// genericArrow matches the line that gives the place of the message above it, as many tools in Rust print it.
	genericArrow = kit.LazyRegexp(`^ +(?:-->|╭▸) (\S.*:\d+:\d+)$`)
	// genericWarning matches a warning that is named for its class, as Python's are.
	genericWarning = kit.LazyRegexp(`^(\w*Warning): +(\S.*)$`)
)

// Generic returns the reader of "path:line[:column]: message", for a file of the project of any kind,
// of a message with an arrow to its place, and of annotations for GitHub Actions.
func Generic() kit.Tool {
	return kit.Tool{Name: "generic", Log: func(out *kit.Collector) kit.LogParser {
		return &generic{out: out, annotations: annotations{out: out}, source: kit.SourceLines(out.Project)}
	}}
}

type generic struct {
	out         *kit.Collector
	annotations annotations
	source      func(p kit.Place, near string) string
	// above is the line before this one.
	above string
}

// Line claims nothing, so that every other parser stays ahead of this one for the next line too.
func (g *generic) Line(text string) bool {
	above := g.above
	g.above = text
	if g.annotations.read(text) || g.readArrow(above, text) || !hasLineNumber(text) {
		return false
	}
	m := genericPlace().FindStringSubmatch(strings.TrimLeft(text, " \t"))
	if m == nil || genericBarePlace().MatchString(text) {
		return false
	}
	p := result.Problem{
		Kind: result.KindLocatedMessage, Category: result.CategoryLint, Message: m[6],
		Location: result.Location{Path: m[1], Line: kit.Number(m[2] + m[4]), Column: kit.Number(m[3] + m[5])},
	}
	if rated := genericSeverity().FindStringSubmatch(p.Message); rated != nil {
		p.Kind, p.Rule, p.Message = kit.KindLint, rated[2]+rated[3], rated[6]
		p.Severity = kit.SeverityOf(rated[1]+rated[4]+rated[5], result.SeverityError)
	} else if warned := genericWarning().FindStringSubmatch(p.Message); warned != nil {
		p.Kind, p.Severity, p.Rule, p.Message = kit.KindLint, result.SeverityWarning, warned[1], warned[2]
		if kit.Indented(text) {
			return false // a test runner's summary of them
		}
	} else if g.isNoProblem(p, text) {
		return false
	}
	g.add(p)
	return false
}

func (g *generic) add(p result.Problem) {
	file, ok := g.out.Project.Find(kit.Place{Location: p.Location}, "")
	if ok && p.Line > 0 && !kit.IsDependency(file) {
		g.out.Add(kit.Finding{Problem: p})
	}
}

// readArrow reads a message with a severity whose place is on the next line, and reports whether there is one.
func (g *generic) readArrow(above, text string) bool {
	if !kit.HasAnyPrefix(above, "error: ", "warning: ") { // One with a rule is for the reader of Ruff or of Cargo.
		return false
	}
	rated, arrow := genericSeverity().FindStringSubmatch(above), genericArrow().FindStringSubmatch(text)
	if rated == nil || arrow == nil {
		return false
	}
	at, _ := kit.Position(arrow[1])
	g.add(result.Problem{
		Kind: kit.KindLint, Category: result.CategoryLint, Severity: kit.SeverityOf(rated[1], result.SeverityError),
		Location: at, Message: rated[6],
	})
	return true
}

func (g *generic) End() { g.annotations.end() }

// isNoProblem reports whether a line with a place and no severity is known to tell of no fault.
func (g *generic) isNoProblem(p result.Problem, text string) bool {
	switch extension := path.Ext(p.Path); {
	case kit.Indented(text) && p.Column == 0, strings.HasPrefix(p.Message, "in "):
		return true // a test's log, or a frame of a stack
	case slices.Contains([]string{".ac", ".am", ".m4"}, extension):
		return true // Autotools give their errors a severity. This is progress, or the rest of a warning.
	case extension == ".mk", strings.HasSuffix(strings.ToLower(p.Path), "makefile"):
		const call = "$(warning" // It prints its text with no severity.
		return !strings.Contains(p.Message, call) &&
			strings.Contains(g.source(kit.Place{Location: p.Location}, ""), call)
	}
	return false
}

// hasLineNumber reports whether a number follows the first colon of a line, or comes in brackets before it.
func hasLineNumber(text string) bool {
	colon := strings.IndexByte(text, ':')
	if colon == 1 && len(text) > 2 && (text[2] == '\\' || text[2] == '/') { // a drive
		colon = 2 + strings.IndexByte(text[2:], ':')
	}
	if colon < 1 || colon+1 == len(text) {
		return false
	}
	return kit.IsDigit(text[colon+1]) && !kit.IsDigit(text[colon-1]) || // not a time of day
		kit.IsDigit(text[colon+1]) && strings.Contains(text[max(0, colon-5):colon], ".") ||
		kit.HasAnySuffix(text[:colon], ")", ") ")
}
