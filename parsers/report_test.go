package parsers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

func parseReport(t *testing.T, parser, name, text string) error {
	t.Helper()
	return parseReportIn(t, Options{}, parser, name, text)
}

func parseReportIn(t *testing.T, opts Options, parser, name, text string) error {
	t.Helper()
	file, err := fstest.MapFS{name: {Data: []byte(text)}}.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	_, err = ParseReport(parser, file, opts)
	return err
}

func TestAForeignReportIsUnusable(t *testing.T) {
	for _, tool := range tools() {
		for _, text := range []string{
			"<html>502</html>", "", " \n", "{}", "null", `{"error": "busy"}`, `[{"id": 1}]`, "[",
			"\x00\x00",
		} {
			document := kit.HasAnyPrefix(text, "<", "{", "[")
			if err := parseReport(t, tool.Name, "r.json", text); (err != nil) != (tool.Document != nil || document) {
				t.Errorf("%s of %q: got %v", tool.Name, text, err)
			}
		}
		if err := parseReport(t, tool.Name, "r.txt", ""); (err != nil) != (tool.Document != nil && tool.Clean == nil) {
			t.Errorf("%s of an empty text: got %v", tool.Name, err)
		}
	}
}

func TestAToolsOwnOutputIsAReport(t *testing.T) {
	for parser, texts := range map[string][]string{
		"eslint": {"[]", "\n> shop@1.0.0 lint\n> eslint .\n\n", `[{"messages": [], "filePath": "a.js"}]`,
			`{"results":[],"metadata":{}}`},
		"ruff":          {"[]\n", "All checks passed!\n", "3 files already formatted\n"},
		"golangci-lint": {"0 issues.\n", `{"Issues":null}`, `{"Report": {"Linters": []}, "Issues": []}`},
		"shellcheck":    {"[]\n", `{"comments":[]}`},
		"jest":          {"Tests:       1 passed, 1 total\n"},
		"vitest":        {`{"testResults": [], "numTotalTestSuites": 0}`},
		"mocha":         {"  1 passing (2ms)\n"},
	} {
		for _, text := range texts {
			if err := parseReport(t, parser, "r.txt", text); err != nil {
				t.Errorf("%s of %q: %v", parser, text, err)
			}
		}
	}
	for _, r := range recordings(t) {
		if err := parseReportIn(t, r.opts, r.parser, "r.txt", string(r.output)); err != nil {
			t.Errorf("%s: %v", r.folder, err)
		}
	}
}

// reordered writes decoded JSON with its keys in the given order.
func reordered(v any, order func(a, b string) int) string {
	var parts []string
	switch v := v.(type) {
	case map[string]any:
		for _, key := range slices.SortedFunc(maps.Keys(v), order) {
			parts = append(parts, reordered(key, order)+":"+reordered(v[key], order))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, element := range v {
			parts = append(parts, reordered(element, order))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	text, _ := json.Marshal(v)
	return string(text)
}

// reorderings returns a recording's JSON with its keys sorted each way: line by line, and indented if it is
// one document.
func (r recording) reorderings() (forms [][]byte) {
	for _, order := range []func(a, b string) int{strings.Compare,
		func(a, b string) int { return strings.Compare(b, a) }} {
		var lines []byte
		var v any
		for line := range bytes.Lines(r.output) {
			if (line[0] == '{' || line[0] == '[') && json.Unmarshal(line, &v) == nil {
				line = []byte(reordered(v, order) + "\n")
			}
			lines = append(lines, line...)
		}
		if !bytes.Equal(lines, r.output) {
			forms = append(forms, lines)
		}
		if d := json.NewDecoder(bytes.NewReader(r.output)); d.Decode(&v) == nil &&
			(!d.More() || r.parser == "golangci-lint") {
			indented, _ := json.MarshalIndent(json.RawMessage(reordered(v, order)), "", "  ")
			forms = append(forms, indented)
		}
	}
	return forms
}

func TestTheOrderOfKeysChangesNothing(t *testing.T) {
	for _, r := range recordings(t) {
		if strings.HasSuffix(r.folder, "vet-json") { // it is read line by line, as vet indents it
			continue
		}
		for _, form := range r.reorderings() {
			for _, parser := range []string{r.parser, auto} {
				if diff := cmp.Diff(r.parse(t, r.parser, r.output), r.parse(t, parser, form)); diff != "" {
					t.Errorf("%s under %s, as %.40q (-want +got):\n%s", r.folder, parser, form, diff)
				}
			}
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestAnOverlongEntryIsRefused(t *testing.T) {
	for parser, opening := range map[string]string{
		"junit": "<testsuite><testcase><failure>", "sarif": `{"runs": [{"results": [{"message": {"text": "`,
		"eslint": `[{"filePath": "`, "jest": `{"testResults": [{"name": "`,
	} {
		_, err := Parse(parser, io.MultiReader(strings.NewReader(opening),
			io.LimitReader(endless('x'), kit.MaxPiece+1<<20)), Options{})
		if !errors.Is(err, kit.ErrTooLong) {
			t.Errorf("%s: got %v", parser, err)
		}
	}
}

func TestSARIFCountsWhatIsPastTheLimitAndStillSeesAnError(t *testing.T) {
	log := `{"runs": [{"results": [` + strings.Repeat(`{"ruleId": "mild"},`, kit.MaxProblems+5) + `{"ruleId": "grave"}],
		"tool": {"driver": {
		"rules": [{"id": "grave", "defaultConfiguration": {"level": "error"}}]}}}]}`
	found := mustParse(t, "sarif", log, Options{})
	if last := found.Problems[len(found.Problems)-1]; len(found.Problems) != kit.MaxProblems || found.Omitted != 6 ||
		last.Severity != result.SeverityError {
		t.Errorf("kept %d and omitted %d, ending with %+v", len(found.Problems), found.Omitted, last)
	}
}

func TestAnUnknownSARIFLevelIsTheDefault(t *testing.T) {
	const log = `{"runs": [{
		"tool": {"driver": {"rules": [{"id": "grave", "defaultConfiguration": {"level": "error"}}]}},
		"results": [{"ruleId": "a", "level": "odd"}, {"ruleId": "grave", "level": "odd"},
			{"ruleId": "b", "level": "none"}]}]}`
	wantProblems(t, mustParse(t, "sarif", log, Options{}), "warning :0 a", "error :0 grave", "note :0 b")
}

func TestAGoFailureCountsPastTheLimitOfTests(t *testing.T) {
	var log []byte
	for i := range kit.MaxTests + 3 {
		log = fmt.Appendf(log, "=== RUN   Test%d\n--- PASS: Test%[1]d\n", i)
	}
	found := mustParse(t, "go", string(log)+"=== RUN   TestLast\n    a_test.go:3: boom\n--- FAIL: TestLast (0.00s)\n",
		Options{})
	wantProblems(t, found, "error a_test.go:3 boom")
	wantCounts(t, found, result.TestCounts{Passed: kit.MaxTests + 3, Failed: 1})
}

func TestAutoRefusesAReportThatItDoesNotKnow(t *testing.T) {
	for text, usable := range map[string]bool{
		`<test-run result="Failed" failed="1"/>`: false, `{"failures": [{"name": "adds"}]}`: false,
		"{\n  \"comments\": [],\n  \"failed\": 1\n}": false, "2 checks went wrong\n": false, "<TestRun/>": false,
		"": true, "[]\n": true, "All checks passed!\n": true, "Success: no issues found in 2 source files\n": true,
	} {
		if err := parseReport(t, auto, "report", text); (err == nil) != usable {
			t.Errorf("%q: got %v", text, err)
		}
	}
	if err := parseReport(t, auto, "report.xml", ""); !errors.Is(err, kit.ErrEmpty) {
		t.Errorf("an empty report.xml: got %v", err)
	}
}

func TestADocumentIsReadAmongOtherLines(t *testing.T) {
	const before, after = "\n> shop@1.0.0 check\n> ./check\n\n", "\nlast.c:1:1: error: the end\n"
	spaces := cmpopts.AcyclicTransformer("squeeze", kit.Squeeze) // a log loses those at the ends of its lines
	for _, r := range recordings(t) {
		for _, form := range append(r.reorderings(), r.output) {
			i := slices.IndexFunc(tools(), func(t kit.Tool) bool { return t.Opens != nil && t.Opens(string(form)) })
			if i < 0 {
				continue
			}
			want := mustParse(t, auto, string(form), r.opts).Problems
			got := mustParse(t, auto, before+string(form)+after, r.opts).Problems
			isAfter := func(p result.Problem) bool { return p.Message == "the end" }
			if !slices.ContainsFunc(got, isAfter) {
				t.Errorf("%s, as %.40q: the line after it was lost", r.folder, form)
			}
			if diff := cmp.Diff(want, slices.DeleteFunc(got, isAfter), cmpopts.EquateEmpty(), spaces); diff != "" {
				t.Errorf("%s, as %.40q (-want +got):\n%s", r.folder, form, diff)
			}
		}
	}
}

func TestADocumentCutShortAmongOtherLinesIsAProblem(t *testing.T) {
	found := mustParse(t, "eslint", "> lint\n[\n  {\n    \"filePath\": \"a.js\",\nKilled\n", Options{})
	wantProblems(t, found, "error :0 not a usable eslint report: unexpected EOF")
}
