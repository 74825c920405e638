package javascript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const kindSvelte result.Kind = "SVELTE_CHECK_ERROR"

var (
	// svelteSource matches the name of the checker, which ends a message unless that is about a plain script.
	svelteSource = kit.LazyRegexp(` \((?:ts|js|svelte|css|scss|less)\)$`)
	svelteLink   = kit.LazyRegexp(`\shttps://svelte\.dev/e/(\w+)$`)
	svelteRecord = kit.LazyRegexp(`^\d{13} (?:(ERROR|WARNING) (".*?") (\d+):(\d+) (".*")|(\{"type":".*\}))$`)
)

// svelteCheck reads svelte-check. Its human formats give a place, a message on the next lines, perhaps
// some source, and a blank line. Its machine formats give a record a line.
type svelteCheck struct {
	out *kit.Collector
	// at is the place of the open diagnostic, and severity is set once its message has begun.
	at       result.Location
	severity string
	text     kit.Excerpt
	// inSource means that the message is whole.
	inSource bool
}

func newSvelteCheck(out *kit.Collector) kit.LogParser { return &svelteCheck{out: out} }

func (s *svelteCheck) Line(text string) bool {
	if at, ok := sveltePlace(text); ok {
		s.End()
		s.at = at
		return true
	}
	if s.at.Path != "" && s.severity == "" && kit.HasAnyPrefix(text, "Error: ", "Warn: ") {
		s.severity, text, _ = strings.Cut(text, ": ")
	}
	if s.severity == "" || text == "" {
		s.End()
		return text != "" && kit.IsDigit(text[0]) && s.record(text)
	}
	if !s.inSource {
		s.inSource = svelteSource().MatchString(text)
		s.text.Add(svelteSource().ReplaceAllString(text, ""))
	}
	return true
}

func (s *svelteCheck) End() {
	if s.at.Path == "" {
		return
	}
	if s.severity != "" {
		message, detail := s.text.String(), ""
		if !s.inSource { // nothing tells the rest of the message from the source
			message, detail, _ = strings.Cut(message, "\n")
		}
		f := svelteFinding(s.at, s.severity, message)
		f.Detail = detail
		s.out.Add(f)
	}
	*s = svelteCheck{out: s.out}
}

// sveltePlace reads a line that is only the absolute path of a source file, a line and a column.
func sveltePlace(text string) (result.Location, bool) {
	at, ok := kit.Position(text)
	if !ok || at.Column == 0 || strings.Contains(at.Path, ": ") {
		return at, false
	}
	return at, kit.IsAbsolute(kit.Slashed(at.Path)) && (IsScript(at.Path) || strings.HasSuffix(at.Path, ".json"))
}

// record reads a diagnostic of the machine or the machine-verbose format.
func (s *svelteCheck) record(text string) bool {
	m := svelteRecord().FindStringSubmatch(text)
	switch {
	case m == nil:
		return false
	case m[6] != "":
		return s.verboseRecord(m[6])
	}
	at, message := result.Location{Line: kit.Number(m[3]), Column: kit.Number(m[4])}, ""
	if json.Unmarshal([]byte(m[2]), &at.Path) != nil || json.Unmarshal([]byte(m[5]), &message) != nil {
		return false
	}
	s.out.Add(svelteFinding(at, m[1], message))
	return true
}

func (s *svelteCheck) verboseRecord(text string) bool {
	var d struct {
		Type, Filename, Message string
		// Start and End count from 0.
		Start, End struct{ Line, Character int }
		// Code is TypeScript's number, or a name.
		Code any
	}
	if json.Unmarshal([]byte(text), &d) != nil || d.Filename == "" || d.Type != "ERROR" && d.Type != "WARNING" {
		return false
	}
	f := svelteFinding(result.Location{
		Path: d.Filename, Line: d.Start.Line + 1, Column: d.Start.Character + 1,
		EndLine: d.End.Line + 1, EndColumn: d.End.Character + 1,
	}, d.Type, d.Message)
	code, _ := d.Code.(string)
	if number, _ := d.Code.(float64); number > 0 {
		code = fmt.Sprintf("TS%.0f", number)
	}
	f.Rule = cmp.Or(f.Rule, code)
	s.out.Add(f)
	return true
}

// svelteFinding takes the rule from the link that ends a message of Svelte's compiler.
func svelteFinding(at result.Location, severity, message string) kit.Finding {
	f := kit.Finding{Problem: result.Problem{
		Kind: kindSvelte, Category: result.CategoryCompile, Severity: kit.SeverityOf(severity, result.SeverityError),
		Location: at,
	}}
	if m := svelteLink().FindStringSubmatch(message); m != nil {
		f.Rule, message = m[1], strings.TrimSuffix(message, m[0])
	}
	f.Message = kit.Squeeze(message)
	return f
}
