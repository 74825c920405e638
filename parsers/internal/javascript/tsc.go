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

var tscHead = kit.LazyRegexp(`^(?:([^\s:](?:[^:]|:[\\/])*?)(?:\((\d+),(\d+)\): |` +
	`:(\d+):(\d+) - ))?(error|warning) (TS\d+|(?:ts|astro)(?:\(\w+\))?): (.*)$`)

// tsc reads the TypeScript compiler's diagnostics: a head, the indented chain
// of reasons and, with --pretty, source and related places after a blank line.
// "astro check" prints the same, with "ts(2322)" or "astro" for a code.
type tsc struct {
	out             *kit.Collector
	pending         *kit.Finding
	pretty, inFrame bool
	message, detail kit.Excerpt
}

func newTsc(out *kit.Collector) kit.LogParser { return &tsc{out: out} }

func (t *tsc) Line(text string) bool {
	mayBeHead := strings.Contains(text, " TS") || strings.Contains(text, " - error ") ||
		strings.Contains(text, " - warning ")
	if mayBeHead && t.head(text) {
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
	t.pretty = m[4] != ""
	t.pending = &kit.Finding{Problem: result.Problem{
		Kind: kindTypeScript, Category: result.CategoryCompile, Severity: kit.SeverityOf(m[6], result.SeverityError),
		Location: result.Location{Path: m[1], Line: kit.Number(m[2] + m[4]), Column: kit.Number(m[3] + m[5])},
		Rule:     m[7],
	}}
	if number, ok := strings.CutPrefix(m[7], "ts("); ok {
		t.pending.Rule = "TS" + strings.TrimSuffix(number, ")")
	}
	if m[1] == "" || strings.HasSuffix(m[1], ".json") {
		t.pending.Kind, t.pending.Category = kindTypeScriptConfig, result.CategoryBuild
	}
	t.message.Add(m[8])
	return true
}

func (t *tsc) End() {
	if t.pending != nil {
		t.pending.Message, t.pending.Detail = kit.Squeeze(t.message.String()), t.detail.String()
		t.out.Add(*t.pending)
		*t = tsc{out: t.out}
	}
}
