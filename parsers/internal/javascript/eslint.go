package javascript

import (
	"io"
	"path"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindESLint       result.Kind = "ESLINT_ERROR"
	kindESLintConfig result.Kind = "ESLINT_CONFIG_ERROR"
)

var (
	eslintStylish = kit.LazyRegexp(`^ +(\d+):(\d+) +(error|warning|Error:|Warning:) +(.*?)(?:  +([\w@/-]+))? *$`)
	eslintUnix    = kit.LazyRegexp(`^(\S.*?):(\d+):(\d+): (.*) \[(Error|Warning)(?:/(\S+))?\]$`)
	eslintCompact = kit.LazyRegexp(`^(\S.*?): line (\d+), col (\d+), (Error|Warning) - (.*?)(?: \(([\w@/-]+)\))?$`)
	// eslintPretty is a row of the format that XO prints, and eslintPrettyFile the line above a file's rows.
	eslintPretty     = kit.LazyRegexp(`^  ([✖⚠]) +(\d+):(\d+)  +(.*?)(?:  +([\w@/-]+))? *$`)
	eslintPrettyFile = kit.LazyRegexp(`^  (\S.*\.\w+):\d+:\d+$`)
)

// eslint reads the stylish, pretty, unix, compact and json formats, and what ESLint says when it cannot start.
type eslint struct {
	out *kit.Collector
	// above is the previous line, and file the last such line that headed a table.
	above, file string
	crash       *kit.Excerpt
}

func newESLint(out *kit.Collector) kit.LogParser { return &eslint{out: out} }

func (e *eslint) Line(text string) bool {
	above := e.above
	e.above = text
	if e.crash != nil && e.crashLine(text, above) {
		return true
	}
	switch _, rest := kit.Margin(text); {
	case rest == "":
	case kit.HasAnyPrefix(text, "  ✖ ", "  ⚠ "):
		return e.prettyRow(text, above)
	case kit.Indented(text):
		return kit.IsDigit(rest[0]) && e.row(text, above)
	case strings.HasPrefix(text, "Oops! Something went wrong!"):
		e.crash = &kit.Excerpt{}
		return true
	case kit.HasAnyPrefix(text, `[{"`, `{"`) && strings.Contains(text, `"filePath":`) && opensESLint(text):
		return e.out.ReadLine(text, readESLint)
	case strings.HasSuffix(text, "]") && (strings.Contains(text, " [Error") || strings.Contains(text, " [Warning")):
		if m := eslintUnix().FindStringSubmatch(text); m != nil {
			return e.add(m[1], m[2], m[3], m[5], m[4], m[6])
		}
	case strings.Contains(text, ", col "):
		if m := eslintCompact().FindStringSubmatch(text); m != nil {
			return e.add(m[1], m[2], m[3], m[4], m[5], m[6])
		}
	}
	return false
}

func (e *eslint) row(text, above string) bool {
	m := eslintStylish().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	// The line above may also be the end of a message of several lines.
	if !kit.Indented(above) && len(path.Ext(above)) > 1 && !strings.Contains(path.Ext(above), " ") {
		e.file = above
	}
	return e.file != "" && e.add(e.file, m[1], m[2], strings.TrimSuffix(m[3], ":"), m[4], m[5])
}

func (e *eslint) prettyRow(text, above string) bool {
	if m := eslintPrettyFile().FindStringSubmatch(above); m != nil {
		e.file = m[1]
	}
	m := eslintPretty().FindStringSubmatch(text)
	if m == nil || e.file == "" {
		return false
	}
	if m[1] == "⚠" {
		return e.add(e.file, m[2], m[3], "warning", m[4], m[5])
	}
	return e.add(e.file, m[2], m[3], "error", m[4], m[5])
}

func (e *eslint) add(file, line, column, severity, message, rule string) bool {
	e.out.Add(kit.Finding{Problem: result.Problem{
		Kind: kindESLint, Category: result.CategoryLint, Severity: kit.SeverityOf(severity, result.SeverityError),
		Location: result.Location{Path: file, Line: kit.Number(line), Column: kit.Number(column)}, Message: message,
		Rule: rule,
	}})
	return true
}

// crashLine takes the first paragraph after ESLint's version.
func (e *eslint) crashLine(text, above string) bool {
	started := !e.crash.Empty()
	switch {
	case !started && (text == "" || strings.HasPrefix(text, "ESLint: ")):
	case started && (text == "" && !strings.HasSuffix(above, ":") && !strings.HasSuffix(above, "^")):
		e.End()
	default:
		e.crash.Add(text)
	}
	return true
}

func (e *eslint) End() {
	if e.crash != nil {
		f := jsLoadFailure("", e.crash.String())
		f.Kind, f.Category, f.Expected, f.Actual = kindESLintConfig, result.CategoryBuild, "", ""
		e.out.Add(f)
		e.crash = nil
	}
}

// eslintClean matches the JSON for no files. The other formats say nothing.
var eslintClean = kit.LazyRegexp(`^\[\]$|^\{.*"results":\[\]`)

func opensESLint(head string) bool {
	return kit.JSONHasKey(head, "[].filePath", "[].fatalErrorCount", "[].fixableErrorCount", "[].suppressedMessages",
		"[].usedDeprecatedRules", "[].messages[].ruleId",
		"results[].filePath", "metadata.rulesMeta")
}

type eslintFile struct {
	FilePath string
	Messages []struct {
		RuleID, Message                            string
		Severity, Line, Column, EndLine, EndColumn int
	}
}

// readESLint reads the json format, which is a list, or json-with-metadata, which holds that list.
func readESLint(r io.Reader, out *kit.Collector) error {
	return kit.JSONListIn(kit.NewJSONStream(r), "results", func(file eslintFile) { file.handTo(out) })
}

func (file eslintFile) handTo(out *kit.Collector) {
	for _, m := range file.Messages {
		p := result.Problem{Kind: kindESLint, Category: result.CategoryLint, Message: m.Message, Rule: m.RuleID}
		p.Location = result.Location{
			Path: file.FilePath, Line: max(m.Line, 0), Column: max(m.Column, 0), EndLine: max(m.EndLine, 0),
			EndColumn: max(m.EndColumn, 0),
		}
		if m.Severity == 1 {
			p.Severity = result.SeverityWarning
		}
		out.Add(kit.Finding{Problem: p})
	}
}
