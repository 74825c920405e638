package reports_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/verify/project"
	"example.com/verify/reports"
)

func TestASavedReportRendersAsTheRunDid(t *testing.T) {
	saved := render(t, reports.JSON, failingRun())
	crlf := strings.ReplaceAll(saved, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"as written": saved, "BOM and CRLF": "\ufeff" + crlf, "UTF-16": utf16,
		"with a new property": strings.Replace(saved, "{", `{"later": [1],`, 1),
	} {
		run, err := reports.Read(strings.NewReader(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, f := range reports.Formats() {
			if render(t, f, run) != render(t, f, failingRun()) {
				t.Errorf("%s: %s differs", name, f)
			}
		}
	}
}

func TestReadRefuses(t *testing.T) {
	saved := render(t, reports.JSON, failingRun())
	for name, test := range map[string]struct{ text, want string }{
		"nothing":          {" \n", "it is empty"},
		"text":             {render(t, reports.Text, failingRun()), "not a run report"},
		"a cut report":     {saved[:len(saved)/2], "unexpected end"},
		"two reports":      {saved + saved, "after top-level value"},
		"null":             {"null", "not a run report"},
		"SARIF":            {render(t, reports.SARIF, failingRun()), "not a run report"},
		"a command result": {renderCommand(t, reports.JSON, sampleCommands()["output"]), "not a run report"},
		"a newer schema":   {`{"stages": {}, "schemaVersion": 2}`, "upgrade verify"},
		"a contradiction":  {strings.Replace(saved, `"ok": false`, `"ok": true`, 1), "contradicts itself"},
		"endless stages":   {`{"stages": [` + strings.Repeat("{},", 300_000) + "{}]}", "250000 problems and stages"},
		"endless tests": {
			`{"stages": [{"name": "\"", "testCases": [` + strings.Repeat("{},", 2_100_000) + "{}]}]}", "2000000 tests",
		},
		"deep nesting": {strings.Repeat("[", 100_000), "exceeded max depth"},
	} {
		_, err := reports.Read(strings.NewReader(test.text))
		if !errors.Is(err, project.ErrUsage) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want a usage error with %q", name, err, test.want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestReadRefusesAReportPastTheLimit(t *testing.T) {
	if _, err := reports.Read(endless{}); err == nil || !strings.Contains(err.Error(), "limit of 256 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzReadThenRender(f *testing.F) {
	f.Add(render(f, reports.JSON, failingRun()))
	f.Add(render(f, reports.JSON, passingRun()))
	f.Fuzz(func(t *testing.T, saved string) {
		run, err := reports.Read(strings.NewReader(saved))
		if err != nil {
			return
		}
		for _, format := range reports.Formats() {
			if got := render(t, format, run); strings.Contains(got, "\x1b") ||
				format == reports.Agent && len(got) >= 8000 {
				t.Errorf("%s: %q", format, got)
			}
		}
	})
}
