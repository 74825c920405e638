package javascript

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindTypeScript       result.Kind = "TYPESCRIPT_ERROR"
	kindTypeScriptConfig result.Kind = "TYPESCRIPT_CONFIG_ERROR"
)

// tscHead allows for the "packages/api build: " that a workspace runner puts first.
var tscHead = kit.LazyRegexp(`^(?:(\S+)(?: \S+)?: +)??(?:([^\s:](?:[^:]|:[\\/])*?)(?:\((\d+),(\d+)\): |` +
	`:(\d+):(\d+) - ))?(error|warning) (TS\d+): (.*)$`)

// tsc reads the TypeScript compiler's diagnostics: a head, the indented chain
// of reasons and, with --pretty, source and related places after a blank line.
type tsc struct {
	out             *kit.Collector
	pending         *kit.Finding
	pretty, inFrame bool
	message, detail kit.Excerpt
}

func newTsc(out *kit.Collector) kit.LogParser { return &tsc{out: out} }

func (t *tsc) Line(text string) bool {
	if strings.Contains(text, " TS") && t.head(text) {
		return true
	}
	switch {
	case t.pending == nil:
		return false
	case !t.inFrame && kit.Indented(text):
		t.message.Add(text)
	case t.pretty && (text == "" || kit.Indented(text) || kit.IsDigit(text[0])):
		t.inFrame = true
		t.detail.Add(text)
	default:
		t.End()
		return false
	}
	return true
}

func (t *tsc) head(text string) bool {
	m := tscHead().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	t.End()
	t.pretty = m[5] != ""
	t.pending = &kit.Finding{Near: m[1], Problem: result.Problem{
		Kind: kindTypeScript, Category: result.CategoryCompile, Severity: kit.SeverityOf(m[7], result.SeverityError),
		Location: result.Location{Path: m[2], Line: kit.Number(m[3] + m[5]), Column: kit.Number(m[4] + m[6])},
		Rule:     m[8],
	}}
	if m[2] == "" || strings.HasSuffix(m[2], ".json") {
		t.pending.Kind, t.pending.Category = kindTypeScriptConfig, result.CategoryBuild
	}
	t.message.Add(m[9])
	return true
}

func (t *tsc) End() {
	if t.pending != nil {
		t.pending.Message, t.pending.Detail = kit.Squeeze(t.message.String()), t.detail.String()
		t.out.Add(*t.pending)
		*t = tsc{out: t.out}
	}
}
