package python

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var pyrightLine = kit.LazyRegexp(`^\s+(.+\.pyi?:\d+:\d+) - (error|warning|information): (.*?)(?: \((report\w+)\))?$`)

// pyright reads the first line of each of its diagnostics.
type pyright struct{ out *kit.Collector }

func newPyright(out *kit.Collector) kit.LogParser { return pyright{out} }

func (p pyright) Line(text string) bool {
	if !kit.Indented(text) || !strings.Contains(text, " - ") {
		return false
	}
	m := pyrightLine().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	at, _ := kit.Position(m[1])
	p.out.Add(kit.Finding{Problem: result.Problem{
		Kind: "PYRIGHT_ERROR", Category: result.CategoryCompile, Severity: kit.SeverityOf(m[2], result.SeverityNote),
		Location: at, Message: m[3], Rule: m[4],
	}})
	return true
}

func (pyright) End() {}
