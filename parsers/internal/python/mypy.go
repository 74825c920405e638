package python

import (
	"encoding/json"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindMypy       result.Kind = "MYPY_ERROR"
	kindMypyConfig result.Kind = "MYPY_CONFIG_ERROR"

	// maxWrapped bounds the lines over which --pretty spreads one message.
	maxWrapped = 20
)

var (
	mypyHead = kit.LazyRegexp(`^(\S.*?\.(pyi?|ini|toml|cfg))(?::(\d+))?(?::(\d+))?` +
		`(?::(\d+):(\d+))?: (error|warning|note):(?: (.*))?$`)
	mypyCode   = kit.LazyRegexp(`^(?:(.*?) +)?\[([a-z][a-z-]+)\]$`)
	mypyOption = kit.LazyRegexp(`^(\S.*?\.(?:ini|toml|cfg)): (\[mypy.*)$`)
)

// mypy reads the plain, --pretty and JSON output. Notes at an error's line become its detail.
type mypy struct {
	out     *kit.Collector
	pending *kit.Finding
	// wrapped may be the rest of the message. An error code or quoted source shows that it is.
	wrapped []string
	// whole says that the message has ended.
	whole  bool
	detail kit.Excerpt
}

func newMypy(out *kit.Collector) kit.LogParser { return &mypy{out: out} }

func (m *mypy) Line(text string) bool {
	if !kit.Indented(text) && m.head(text) {
		return true
	}
	switch {
	case m.pending == nil:
		return false
	case strings.HasPrefix(text, "    "):
		m.unwrap()
	case m.whole || text == "" || len(m.wrapped) == maxWrapped || strings.HasPrefix(text, "Found "):
		m.End()
		return false
	default:
		m.wrapped = append(m.wrapped, text)
		if !mypyCode().MatchString(text) {
			return false
		}
		m.unwrap()
	}
	return true
}

func (m *mypy) unwrap() {
	m.pending.Message = strings.Join(append([]string{m.pending.Message}, m.wrapped...), " ")
	m.wrapped, m.whole = nil, true
}

func (m *mypy) head(text string) bool {
	switch {
	case strings.HasPrefix(text, `{"file": `), kit.IsJSONObjectWith(text, `"hint":`, `"severity":`):
		return m.event(text)
	case kit.HasAnyPrefix(text, "mypy: error: ", "mypy: can't read file", "There are no .py[i] files"):
		m.configFault("", result.SeverityError, strings.TrimPrefix(strings.TrimPrefix(text, "mypy: "), "error: "))
		return true
	case !strings.Contains(text, ": "):
	case strings.Contains(text, ": [mypy"):
		match := mypyOption().FindStringSubmatch(text)
		if match != nil {
			m.configFault(match[1], result.SeverityWarning, match[2]) // mypy goes on without the option
		}
		return match != nil
	case strings.Contains(text, ".py") || strings.Contains(text, " plugin"):
		match := mypyHead().FindStringSubmatch(text)
		if match != nil {
			m.diagnostic(match)
		}
		return match != nil
	}
	return false
}

func (m *mypy) diagnostic(match []string) {
	at := result.Location{Path: match[1], Line: kit.Number(match[3]), Column: kit.Number(match[4]),
		EndLine: kit.Number(match[5])}
	if at.EndLine > 0 {
		at.EndColumn = kit.Number(match[6]) + 1 // mypy's is the last column, ours the one after
	}
	if match[7] == "note" {
		if m.whole = true; m.pending != nil && m.pending.Path == at.Path && m.pending.Line == at.Line {
			m.wrapped = nil
			m.detail.Add(match[8])
		} else {
			m.End()
		}
		return
	}
	m.End()
	m.whole = mypyCode().MatchString(match[8])
	m.pending = &kit.Finding{Problem: result.Problem{
		Kind: kindMypy, Category: result.CategoryCompile, Severity: kit.SeverityOf(match[7], result.SeverityError),
		Location: at, Message: match[8],
	}}
	if at.Line == 0 || !strings.HasPrefix(match[2], "py") {
		m.pending.Kind, m.pending.Category = kindMypyConfig, result.CategoryBuild
	}
}

func (m *mypy) configFault(file string, severity result.Severity, message string) {
	m.End()
	m.out.Add(kit.Finding{Problem: result.Problem{
		Kind: kindMypyConfig, Category: result.CategoryBuild, Severity: severity, Location: result.Location{Path: file},
		Message: message,
	}})
}

// event reads a line of "--output json", whose columns count from 0 and are -1 when unknown.
func (m *mypy) event(text string) bool {
	var e struct {
		File, Message, Hint, Code, Severity string
		Line, Column                        int
	}
	if json.Unmarshal([]byte(text), &e) != nil || e.Severity == "" || !strings.Contains(e.File, ".py") {
		return false
	}
	if m.End(); e.Severity != "note" {
		m.out.Add(kit.Finding{Problem: result.Problem{
			Kind: kindMypy, Category: result.CategoryCompile, Message: e.Message, Detail: e.Hint, Rule: e.Code,
			Location: result.Location{Path: e.File, Line: max(e.Line, 0), Column: max(e.Column+1, 0)},
		}})
	}
	return true
}

func (m *mypy) End() {
	if m.pending != nil {
		if match := mypyCode().FindStringSubmatch(m.pending.Message); match != nil {
			m.pending.Message, m.pending.Rule = match[1], match[2]
		}
		m.pending.Detail = m.detail.String()
		m.out.Add(*m.pending)
		*m = mypy{out: m.out}
	}
}

var mypyClean = kit.LazyRegexp(`^Success: no issues found in \d+ source files?$`)
