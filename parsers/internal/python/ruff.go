package python

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindRuff       result.Kind = "RUFF_ERROR"
	kindRuffConfig result.Kind = "RUFF_CONFIG_ERROR"

	// ruffPlace captures a file, a line and a column. In a notebook they count within a cell.
	ruffPlace = `(\S.*?(?:\.pyi?|\.ipynb|\.md|pyproject\.toml))(?::cell \d+)?:(\d+)(?::(\d+))?`
)

var (
	// ruffTitle matches a rule by its code or its name, in each way that Ruff has printed one, and the message.
	ruffTitle = kit.LazyRegexp(`^(?:([A-Z]{1,5}\d{3,4}):?|\[([A-Z]+\d+|[a-z]+-[a-z-]+)\]|` +
		`([a-z][a-z0-9-]+|SyntaxError):|(error|warning)\[([\w-]+)\](?:\[\*\])?:) (?:\[\*\] )?(.*)$`)
	ruffLine  = kit.LazyRegexp(`^(error: Failed to parse )?` + ruffPlace + `: (.*)$`)
	ruffArrow = kit.LazyRegexp(`^ *--> ` + ruffPlace + `$`)
	ruffRow   = kit.LazyRegexp(`^ +(?:cell \d+:)?(\d+):(\d+) +(.*)$`)
	ruffFault = kit.LazyRegexp(`(?s)Failed to (?:parse|` +
		`load configuration) ` + "`?([^`\n]+)`?" + `(?:\n.*? at line (\d+), column (\d+))?`)
)

// ruff reads "ruff check" and "ruff format --check" in the full, concise, grouped, pylint, github and JSON formats.
type ruff struct {
	out *kit.Collector
	// above is the previous line, and group the file that heads rows of the grouped format.
	above, group string
	pending      *kit.Finding
	detail       kit.Excerpt
	crash        *kit.Excerpt
	// diffed are the files of what may be "format --diff", until its last line says so.
	diffed []string
}

func newRuff(out *kit.Collector) kit.LogParser { return &ruff{out: out} }

func (r *ruff) Line(text string) bool {
	above := r.above
	r.above = text
	if r.continues(text) {
		return true
	}
	if kit.Indented(text) || strings.HasPrefix(text, "--> ") { // With no excerpt, the arrow has no margin.
		return r.indentedLine(text, above)
	}
	switch {
	case text == "ruff failed":
		r.crash = &kit.Excerpt{}
	case strings.HasPrefix(text, "Would reformat: "):
		r.unformatted(text[len("Would reformat: "):])
	case strings.HasPrefix(text, "+++ ") && above == "---"+text[len("+++"):] && len(r.diffed) < kit.MaxProblems:
		r.diffed = append(r.diffed, strings.Clone(text[len("+++ "):]))
	case len(r.diffed) > 0 && strings.Contains(text, " would be reformatted"):
		for _, file := range r.diffed {
			r.unformatted(file)
		}
		r.diffed = nil
	case kit.IsJSONObjectWith(text, `"noqa_row":`), strings.HasPrefix(text, `{"cell":`):
		var item ruffItem
		return json.Unmarshal([]byte(text), &item) == nil && item.handTo(r.out)
	case kit.HasAnyPrefix(text, "::error title=ruff", "::error title=Ruff"):
		_, text, _ = strings.Cut(text[len("::"):], "::")
		text, _, _ = strings.Cut(text, "%0A")
		return r.concise(text)
	default:
		head, _, ok := strings.Cut(strings.TrimPrefix(text, "error: "), ": ")
		return ok && head != "" && kit.IsDigit(head[len(head)-1]) && strings.Contains(head, "py") && r.concise(text)
	}
	return true
}

// continues takes a line of the open fault or source excerpt.
func (r *ruff) continues(text string) bool {
	switch {
	case r.crash != nil && text != "":
		r.crash.Add(text)
	case r.pending != nil && ruffGutter(text):
		if _, help, ok := strings.Cut(text, "help: "); ok && !strings.Contains(text, "|") {
			r.detail.Add(help)
		}
	default:
		r.closeFinding()
		return false
	}
	return true
}

func ruffGutter(text string) bool {
	rest := strings.TrimLeft(text, " 0123456789")
	return kit.HasAnyPrefix(text, "help: ", "note: This is ", "info: ") ||
		len(rest) < len(text) && kit.HasAnyPrefix(rest, "|", "= ", "+", "-") && !strings.HasPrefix(rest, "-->")
}

func (r *ruff) indentedLine(text, above string) bool {
	switch _, rest := kit.Margin(text); {
	case strings.HasPrefix(rest, "--> "):
		m := ruffArrow().FindStringSubmatch(text)
		return m != nil && r.start(m[1], m[2], m[3], above)
	case rest != "" && (kit.IsDigit(rest[0]) || strings.HasPrefix(rest, "cell ")):
		if file, ok := strings.CutSuffix(above, ":"); ok && !kit.Indented(file) &&
			(strings.Contains(file, ".py") || strings.HasSuffix(file, ".ipynb")) {
			r.group = file
		}
		if r.group != "" {
			m := ruffRow().FindStringSubmatch(text)
			return m != nil && r.start(r.group, m[1], m[2], m[3])
		}
	}
	return false
}

func (r *ruff) concise(text string) bool {
	m := ruffLine().FindStringSubmatch(text)
	switch {
	case m == nil || m[4] == "" && !strings.HasPrefix(m[5], "["):
		return false
	case m[1] != "":
		m[5] = "invalid-syntax: " + m[5]
	}
	return r.start(m[2], m[3], m[4], m[5])
}

func (r *ruff) start(file, line, column, title string) bool {
	m := ruffTitle().FindStringSubmatch(title)
	// Those words are mypy's, or start a remark of ty's on the finding above.
	if m == nil || m[3] == "error" || m[3] == "warning" || m[3] == "note" || m[3] == "info" {
		return false
	}
	if strings.HasSuffix(file, ".md") && m[3] != "unformatted" { // Ruff only formats the code there.
		return false
	}
	f := ruffFinding(result.Location{Path: file, Line: kit.Number(line), Column: kit.Number(column)},
		cmp.Or(m[1], m[2], m[3], m[5]), m[6])
	f.Severity = kit.SeverityOf(m[4], result.SeverityError)
	r.pending = &f
	return true
}

func (r *ruff) unformatted(file string) {
	r.out.Add(ruffFinding(result.Location{Path: file}, "unformatted", "File would be reformatted"))
}

// End takes a diff of Python files for Ruff's, since the line that says so goes to the other stream.
func (r *ruff) End() {
	r.closeFinding()
	for _, file := range r.diffed {
		if strings.HasSuffix(file, ".py") || strings.HasSuffix(file, ".pyi") {
			r.unformatted(file)
		}
	}
	r.diffed = nil
}

func (r *ruff) closeFinding() {
	if r.pending != nil {
		r.pending.Detail = r.detail.String()
		r.out.Add(*r.pending)
		r.pending, r.detail = nil, kit.Excerpt{}
	}
	if r.crash != nil {
		text := r.crash.String()
		p := result.Problem{Kind: kindRuffConfig, Category: result.CategoryBuild, Detail: kit.Dedented(text)}
		for line := range strings.Lines(text) {
			if !ruffGutter(line) {
				p.Message += " " + strings.TrimPrefix(strings.TrimSpace(line), "Cause: ")
			}
		}
		if m := ruffFault().FindStringSubmatch(text); m != nil {
			p.Location = result.Location{Path: m[1], Line: kit.Number(m[2]), Column: kit.Number(m[3])}
		}
		r.out.Add(kit.Finding{Problem: p})
		r.crash = nil
	}
}

func ruffFinding(at result.Location, rule, message string) kit.Finding {
	p := result.Problem{Kind: kindRuff, Category: result.CategoryLint, Location: at, Rule: rule, Message: message}
	if rule == "unformatted" {
		p.Kind, p.Category, p.Rule = result.KindUnformatted, result.CategoryFormat, ""
	}
	return kit.Finding{Problem: p}
}

// A ruffItem is one diagnostic of the json and json-lines formats.
type ruffItem struct {
	Filename, Code, Name, Message, Severity string
	Location                                struct{ Row, Column int }
	EndLocation                             struct{ Row, Column int } `json:"end_location"`
	Fix                                     struct{ Message string }
}

func (i ruffItem) handTo(out *kit.Collector) bool {
	if i.Filename == "" {
		return false
	}
	at := result.Location{
		Path: i.Filename, Line: max(i.Location.Row, 0), Column: max(i.Location.Column, 0),
		EndLine: max(i.EndLocation.Row, 0), EndColumn: max(i.EndLocation.Column, 0),
	}
	f := ruffFinding(at, cmp.Or(i.Code, i.Name), i.Message)
	f.Severity, f.Detail = kit.SeverityOf(i.Severity, result.SeverityError), i.Fix.Message
	out.Add(f)
	return true
}

var ruffClean = kit.LazyRegexp(`^(?:\[\]|All checks passed!|\d+ files? (?:already formatted|left unchanged|` +
	`reformatted).*|Found \d+ errors? \(\d+ fixed, 0 remaining\)\.|Fixed \d+ errors?[.:])$`)

func opensRuff(head string) bool {
	return kit.JSONHasKey(head, "[].cell", "[].noqa_row", "[].end_location.row")
}

func readRuff(r io.Reader, out *kit.Collector) error {
	return kit.JSONList(kit.NewJSONStream(r), func(item ruffItem) { item.handTo(out) })
}
