package reports_test

import (
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"example.com/verify/project"
	"example.com/verify/reports"
	"example.com/verify/result"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	got = regexp.MustCompile(`(?s)<style>.*</style>`).ReplaceAllString(got, "<style></style>")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got; -update rewrites it):\n%s", path, diff)
	}
}

func mustContain(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%.3000s", part, text)
		}
	}
}

func mustLack(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("unwanted %q in:\n%.3000s", part, text)
		}
	}
}

// renderings is every format but JSON, which shows the data as it is.
func renderings() []reports.Format {
	var formats []reports.Format
	for _, f := range reports.Formats() {
		if f != reports.JSON {
			formats = append(formats, f)
		}
	}
	return formats
}

func TestGolden(t *testing.T) {
	for _, f := range renderings() {
		golden(t, "failed."+string(f), render(t, f, failingRun()))
		golden(t, "passed."+string(f), render(t, f, passingRun()))
	}
	for _, f := range []reports.Format{reports.Text, reports.Agent} {
		var all string
		for _, name := range []string{"output", "failed", "refused", "approval"} {
			all += "-- " + name + " --\n" + renderCommand(t, f, sampleCommands()[name])
		}
		golden(t, "commands."+string(f), all)
	}
}

func TestEveryFormatShowsWhatQualifiesAPass(t *testing.T) {
	for _, f := range renderings() {
		mustContain(t, render(t, f, passingRun()), "3 skipped", "1 flaky stage", "1 cached stage", "TEST_REMOVED",
			"12 more problems")
	}
}

func TestNoFormatShowsAFailureAsAPass(t *testing.T) {
	signs := map[reports.Format][]string{
		reports.Text: {"FAILED", "COULD NOT VERIFY", "CANCELLED"}, reports.Agent: {
			"FAILED", "COULD NOT VERIFY", "CANCELLED",
		},
		reports.JSON: {`"ok": false`}, reports.SARIF: {`"level": "error"`}, reports.JUnit: {"<failure", "<error"},
		reports.GitHub: {"::error "}, reports.GitLab: {`"critical"`}, reports.Markdown: {"## ❌"},
		reports.HTML: {"<title>Failed", "<title>Could not verify", "<title>Cancelled"},
	}
	warning := lintError(at("a.go", 1, 1), "unused")
	warning.Severity = result.SeverityWarning
	for name, run := range map[string]*result.Run{
		"no verdict":    {},
		"ok is false":   {Verdict: result.VerdictPassed},
		"no stage":      {Verdict: result.VerdictError},
		"stages passed": {Verdict: result.VerdictFailed, Stages: []result.Stage{passedStage("a", 1)}},
		"cancelled": {
			Verdict: result.VerdictCancelled, Stages: []result.Stage{{Name: "a", Status: result.StatusCancelled}},
		},
		"behind an excused stage": {Verdict: result.VerdictFailed, Stages: []result.Stage{
			{Name: "a", Status: result.StatusFailed, Excused: true}, {
				Name: "b", Status: result.StatusSkipped, Cause: "a",
			},
		}},
		"no problem":       failingWith(),
		"only by warnings": failingWith(warning),
	} {
		for _, f := range reports.Formats() {
			text, shown := render(t, f, run), false
			for _, sign := range signs[f] {
				shown = shown || strings.Contains(text, sign)
			}
			if !shown {
				t.Errorf("%s, as %s, has none of %q:\n%s", name, f, signs[f], text)
			}
		}
	}
}

func TestCommandsAndBareProblemsReachEveryFormat(t *testing.T) {
	for _, f := range reports.Formats() {
		mustContain(t, renderCommand(t, f, sampleCommands()["failed"]), "test/CartTest.java")
		mustContain(t, renderCommand(t, f, sampleCommands()["refused"]), "pick one of")
		mustContain(t, renderProblems(t, f, lintError(at("a.go", 3, 1), "unused")), "a.go", "unused")
	}
	mustContain(t, renderProblems(t, reports.JSON), `"schemaVersion": 1`, `"detectedProblems": []`)
}

func TestRenderingLeavesTheResultAlone(t *testing.T) {
	run, command := failingRun(), sampleCommands()["failed"]
	for _, f := range reports.Formats() {
		render(t, f, run)
		renderCommand(t, f, command)
	}
	if diff := cmp.Diff(failingRun(), run) + cmp.Diff(sampleCommands()["failed"], command); diff != "" {
		t.Error(diff)
	}
}

func TestColorAddsOnlyColor(t *testing.T) {
	t.Setenv("NO_COLOR", "1") // The caller decides, not the environment.
	for _, f := range reports.Formats() {
		var b strings.Builder
		if err := reports.Write(&b, f, failingRun(), reports.Options{Color: true}); err != nil {
			t.Fatal(err)
		}
		plain := render(t, f, failingRun())
		if coloured := b.String() != plain; coloured != (f == reports.Text) || ansi.Strip(b.String()) != plain {
			t.Errorf("%s with colour:\n%q", f, b.String())
		}
	}
}

func TestParseFormat(t *testing.T) {
	if f, err := reports.ParseFormat("SARIF"); f != reports.SARIF || err != nil {
		t.Errorf("got %q, %v", f, err)
	}
	_, err := reports.ParseFormat("yaml")
	if !errors.Is(err, project.ErrUsage) {
		t.Fatalf("got %v, want a usage error", err)
	}
	mustContain(t, err.Error(), `"yaml"`, "text, agent, json, sarif, junit, github, gitlab, markdown")
}

func TestWriteErrorsAreReturned(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	for _, f := range reports.Formats() {
		if err := reports.Write(w, f, failingRun(), reports.Options{}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", f, err)
		}
	}
}

func TestNoFormatRepeatsTheMessageInItsDetail(t *testing.T) {
	const message = "the total is 25"
	failure := result.Problem{
		Kind: result.KindTestFailure, Category: result.CategoryTest, Severity: result.SeverityError,
		Location: at("cart_test.go", 9, 0), TestName: "TestTotal", Message: message,
	}
	for _, f := range renderings() {
		failure.Detail = "at Cart.total"
		want := render(t, f, failingWith(failure))
		for _, echo := range []string{message + "\n", "  cart_test.go:9: " + message + "\n\n"} {
			failure.Detail = echo + "at Cart.total"
			if diff := cmp.Diff(want, render(t, f, failingWith(failure))); diff != "" {
				t.Errorf("%s, with the echo %q (-want +got):\n%s", f, echo, diff)
			}
		}
	}
	// Another place is news, though the words are the same.
	failure.Detail = "helper_test.go:40: " + message
	mustContain(t, render(t, reports.Text, failingWith(failure)), failure.Detail)
}
