package rust

import (
	"encoding/json"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	cargoMessageMark = `"reason":"compiler-message"`
	rustcMessageMark = `"$message_type":"diagnostic"`
)

// A rustMessage is a diagnostic in rustc's JSON.
type rustMessage struct {
	Message, Level, Rendered string
	Code                     struct{ Code string }
	Spans                    []rustSpan
}

type rustSpan struct {
	File      string `json:"file_name"`
	Line      uint32 `json:"line_start"`
	Column    uint32 `json:"column_start"`
	Primary   bool   `json:"is_primary"`
	Label     string
	Expansion *struct{ Span *rustSpan }
}

func (c *cargo) event(text string) {
	if !strings.Contains(text, cargoMessageMark) {
		if !strings.Contains(text, rustcMessageMark) {
			return
		}
		text = `{"message":` + text + `}`
	}
	var event struct{ Message rustMessage }
	if err := json.Unmarshal([]byte(text), &event); err != nil {
		c.out.Add(kit.UnusableLine("cargo", err))
		return
	}
	m := event.Message
	d := rustDiagnostic{severity: m.Level, code: m.Code.Code, message: m.Message}
	for _, span := range m.Spans {
		if span.Primary && d.places == nil {
			d.message, d.places = labelled(d.message, span.Label), span.callers()
			d.at = d.places[0].Location
		}
	}
	_, detail, _ := strings.Cut(ansi.Strip(m.Rendered), "\n")
	switch {
	case !kit.HasAnyPrefix(m.Level, "error", "warning"), cargoSummary().MatchString(m.Message):
	case d.places != nil || strings.HasPrefix(d.code, "E"):
		c.out.Add(d.finding(detail))
	case m.Level != "warning":
		c.out.Add(cargoFailure(m.Message, detail))
	}
}

// callers returns the span's place, then those of the macro calls that it came from.
func (s *rustSpan) callers() []kit.Place {
	places := []kit.Place{{Location: result.Location{Path: s.File, Line: int(s.Line), Column: int(s.Column)}}}
	if s.Expansion != nil && s.Expansion.Span != nil {
		return append(places, s.Expansion.Span.callers()...)
	}
	return places
}
