package golang

import (
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const kindGolangci result.Kind = "GOLANGCI_LINT_ERROR"

var (
	golangciIssue = kit.LazyRegexp(`^((?:[A-Za-z]:)?[^\s:][^:]*(?:\.go|go\.mod)):(\d+)(?::(\d+))?` +
		`(?:: (.*)| {2,}(\w+) {2,}(.*))$`)
	golangciLinter = kit.LazyRegexp(`^(.*) \(([a-z][a-z0-9_]{2,})\)$`)
)

// golangci reads golangci-lint 1 and 2: text, with or without source lines, tab and JSON.
type golangci struct {
	out *kit.Collector
	// pending is an issue of several lines, the last of which names the linter.
	pending *result.Location
	text    kit.Excerpt
	// quoted means that this line may be the source of the issue above.
	quoted bool
}

func newGolangci(out *kit.Collector) kit.LogParser { return &golangci{out: out} }

// golangciSigned reports whether a message about a Go file is surely golangci-lint's.
func golangciSigned(message string) bool {
	if strings.HasSuffix(message, ")") {
		return golangciLinter().MatchString(message)
	}
	return strings.HasPrefix(message, ": # ") || strings.HasPrefix(message, "could not import ")
}

func (g *golangci) Line(text string) bool {
	if g.pending != nil && g.continuation(text) {
		return true
	}
	quoted := g.quoted
	g.quoted = false
	switch {
	case strings.HasPrefix(text, `{"Issues":`), kit.IsJSONObjectWith(text, `"Issues":`) && opensGolangci(text):
		g.out.RequireLine(text, "golangci-lint", readGolangci)
		return true
	case strings.Contains(text, ".go:") || strings.Contains(text, "go.mod:"):
		if m := golangciIssue().FindStringSubmatch(text); m != nil {
			return g.issue(m)
		}
	}
	return g.fault(text) || quoted && strings.HasPrefix(text, "\t")
}

func (g *golangci) issue(m []string) bool {
	at := result.Location{Path: m[1], Line: kit.Number(m[2]), Column: kit.Number(m[3])}
	if m[5] != "" {
		g.add(at, m[5], m[6], "")
		return true
	}
	if !golangciSigned(m[4]) {
		return false
	}
	g.pending = &at
	return g.continuation(m[4])
}

func (g *golangci) continuation(text string) bool {
	if m := golangciLinter().FindStringSubmatch(text); m != nil {
		g.text.Add(m[1])
		g.finish(m[2])
		return true
	}
	if text == "" || g.text.Full() {
		g.End()
		return false
	}
	g.text.Add(text)
	return true
}

func (g *golangci) finish(linter string) {
	g.add(*g.pending, linter, g.text.String(), "")
	*g = golangci{out: g.out, quoted: true}
}

func (g *golangci) add(at result.Location, linter, text, severity string) {
	if linter == "typecheck" {
		g.typecheck(at, text)
		return
	}
	g.out.Add(kit.Finding{Problem: result.Problem{
		Kind: kindGolangci, Category: result.CategoryLint, Severity: kit.SeverityOf(severity, result.SeverityError),
		Location: at, Rule: linter, Message: kit.FirstLine(text), Detail: text,
	}})
}

// typecheck reports the compiler's errors, several of which may be quoted in one issue.
func (g *golangci) typecheck(at result.Location, text string) {
	add := func(at result.Location, message string) {
		f := goFault(at, message)
		if f.Rule = "typecheck"; !strings.Contains(message, "no required module") &&
			!strings.Contains(message, "missing go.sum") {
			f.Kind, f.Category = kindGoCompile, result.CategoryCompile
		}
		g.out.Add(f)
	}
	quotes := false
	_, below, _ := strings.Cut(text, "\n")
	for line := range strings.SplitSeq(below, "\n") {
		if m := goDiagnostic().FindStringSubmatch(line); m != nil {
			at := result.Location{Path: m[2], Line: kit.Number(m[3]), Column: kit.Number(m[4])}
			add(at, withoutStrayParenthesis(m[5]))
			quotes = true
		}
	}
	if !quotes {
		add(at, kit.Squeeze(text))
	}
}

// withoutStrayParenthesis drops the end of "could not import x (...)" from the error quoted in it.
func withoutStrayParenthesis(message string) string {
	if strings.Count(message, ")") > strings.Count(message, "(") {
		return strings.TrimSuffix(message, ")")
	}
	return message
}

var golangciClean = kit.LazyRegexp(`^0 issues\.$`)

func opensGolangci(head string) bool {
	return kit.JSONHasKey(head, "Issues[].FromLinter", "Issues[].Pos", "Report.Linters")
}

type golangciItem struct {
	FromLinter, Text, Severity string
	Pos                        struct {
		Filename     string
		Line, Column uint32
	}
}

func readGolangci(r io.Reader, out *kit.Collector) error {
	g, s := golangci{out: out}, kit.NewJSONStream(r)
	return s.Object(kit.JSONMembers{"Issues": func() error {
		err := kit.JSONList(s, func(i golangciItem) {
			g.add(result.Location{Path: i.Pos.Filename, Line: int(i.Pos.Line), Column: int(i.Pos.Column)}, i.FromLinter,
				i.Text, i.Severity)
		})
		if errors.Is(err, kit.ErrNull) { // so Go writes an empty list
			return nil
		}
		return err
	}}, "Issues")
}

// fault reads the reasons for which golangci-lint could not lint.
func (g *golangci) fault(text string) bool {
	var message string
	switch {
	case kit.HasAnyPrefix(text, "Error: can't load config", "Error: unknown linters", "Error: can't read config"):
		message = strings.TrimPrefix(text, "Error: ")
	case kit.HasAnyPrefix(text, `level=error msg="Running error: `, `level=error msg="Timeout exceeded`,
		`level=error msg="Can't read config`, `level=error msg="[linters_context] typechecking error`):
		quoted := strings.TrimPrefix(text, "level=error msg=")
		unquoted, _ := strconv.Unquote(quoted)
		message = cmp.Or(unquoted, quoted)
	default:
		return false
	}
	g.out.Add(kit.Finding{Problem: result.Problem{
		Kind: kindGolangci, Category: result.CategoryBuild, Message: kit.Squeeze(message),
	}})
	return true
}

func (g *golangci) End() {
	if g.pending != nil {
		g.finish("typecheck")
	}
}
