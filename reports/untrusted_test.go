package reports_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
	"example.com/verify/reports"
	"example.com/verify/result"
)

// awkwardText is text that means something to one of our readers, short or very long.
func awkwardText(t *rapid.T) string {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"", "word", " ", "\t", "\n", "\r", "\r\n", "\x00", "\x1b[2J", "\u009b", "\u202e", "\u2028", "\xff", "é",
		"日本語", "`", "```", "\n```\n",
		"::", "::error::forged", "#", "##[error]", "##vso[task.complete]", "%0A", "]]>", "<img src=x>", "</details>",
		"@someone", "|", `\`, "\n/close", "[a](b)",
	}), 0, 6).Draw(t, "pieces")
	return strings.Repeat(strings.Join(pieces, ""), rapid.SampledFrom([]int{1, 1, 1, 2, 300}).Draw(t, "repeats"))
}

func oneOf[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "choice") }

func anyStage(t *rapid.T, name string) result.Stage {
	s := failedStage(name, 1)
	s.Status = oneOf(t, result.StatusPassed, result.StatusFailed, result.StatusSkipped, result.StatusCancelled)
	s.Advisory, s.Cause = oneOf(t, false, false, true), oneOf(t, "", "s0")
	s.Message, s.StdoutPreview, s.StderrPreview = awkwardText(t), awkwardText(t), awkwardText(t)
	s.Changes = []result.Change{{Path: awkwardText(t)}}
	s.TestCases = []result.TestCase{{Name: awkwardText(t), Outcome: oneOf(t, result.TestPassed, result.TestFailed)}}
	return s
}

// anyRun is a run with awkward text in every field that a tool or a file name can reach.
func anyRun(t *rapid.T) *result.Run {
	run := &result.Run{
		Verdict: oneOf(t, result.VerdictFailed, result.VerdictPassed, result.VerdictError, result.VerdictCancelled),
		Summary: awkwardText(t), Notes: []string{awkwardText(t), awkwardText(t)},
		Progress: &result.Progress{Attempt: oneOf(t, 1, 1000), Stalled: true},
	}
	run.OK = run.Verdict == result.VerdictPassed
	names := []string{""}
	for i := range oneOf(t, 0, 1, 2, 12) {
		names = append(names, fmt.Sprint("s", i, oneOf(t, "", awkwardText(t))))
		run.Stages = append(run.Stages, anyStage(t, names[i+1]))
	}
	number := func() int { return rapid.IntRange(-1, 200).Draw(t, "number") }
	for range oneOf(t, 0, 1, 1, 3, 15) {
		run.Problems = append(run.Problems, result.Problem{
			Stage:    oneOf(t, names...),
			Category: oneOf(t, result.CategoryTest, result.CategoryCommand, result.CategoryIntegrity),
			Severity: oneOf(t, result.SeverityError, result.SeverityWarning, result.SeverityNote),
			Location: result.Location{
				Path: awkwardText(t), Line: number(), Column: number(), EndLine: number(), EndColumn: number(),
			},
			Message: awkwardText(t), Detail: awkwardText(t), SourceLine: awkwardText(t),
			Rule: awkwardText(t), TestName: awkwardText(t), Expected: awkwardText(t),
		})
	}
	return run
}

func TestNoTextBecomesACommandToATerminalOrACISystem(t *testing.T) {
	ours := regexp.MustCompile(`(?m)^::(error|warning|notice) ([a-zA-Z]+=[^:,\n]*,)*title=[^:,\n]*::`)
	command := regexp.MustCompile(`(?m)^\s*::|##\[|##vso\[|[\x00\x1b\r]`)
	testenv.Check(t, func(t *rapid.T) {
		run := anyRun(t)
		var progress strings.Builder
		p := reports.NewProgress(&progress, reports.ProgressOptions{})
		for _, s := range run.Stages {
			p.Started(s.Name)
			p.Finished(s)
		}
		outputs := map[reports.Format]string{"progress": progress.String()}
		f := oneOf(t, reports.Formats()...)
		outputs[f] = render(t, f, run) +
			renderCommand(t, f, &result.Command{Outcome: anyStage(t, "c").Outcome, Problems: run.Problems})
		outputs[reports.GitHub] = ours.ReplaceAllString(outputs[reports.GitHub], "annotation ")
		for f, text := range outputs {
			if found := command.FindString(text); found != "" {
				t.Fatalf("%s has %q:\n%s", f, found, text)
			}
		}
	})
}

// outsideFences returns the lines of Markdown that are not in a code block.
func outsideFences(t *rapid.T, markdown string) string {
	var outside []string
	open := ""
	for line := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(line)
		switch {
		case open == "" && strings.HasPrefix(trimmed, "```") && strings.TrimLeft(trimmed, "`") == "text":
			open = strings.TrimSuffix(trimmed, "text")
		case open == "":
			outside = append(outside, line)
		case strings.HasPrefix(trimmed, open):
			open = ""
		}
	}
	if open != "" {
		t.Fatalf("a fence is never closed:\n%s", markdown)
	}
	return strings.Join(outside, "")
}

func TestToolTextCannotCloseItsFence(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		text := awkwardText(t) + "\nescaped\n" + awkwardText(t)
		problem := lintError(at(text, 1, 1), text)
		problem.Detail, problem.SourceLine, problem.Rule, problem.TestName = text, text, text, text
		for _, got := range []string{
			render(t, reports.Agent, failingWith(problem)), render(t, reports.Markdown, failingWith(problem)),
			renderCommand(t, reports.Agent, &result.Command{
				Outcome: result.Outcome{StdoutPreview: text, StderrPreview: text},
			}),
		} {
			if strings.Contains(outsideFences(t, got), "escaped") {
				t.Fatal(got)
			}
		}
	})
}

func TestMarkdownHasNoMarkupButOurs(t *testing.T) {
	ours := regexp.MustCompile(`(?m)^(<details( open)?>|</details>|<summary><code>[^<]*</code>: \d+ ` +
		`problems?</summary>)$`)
	markup := regexp.MustCompile(`(?m)<|@\w|^/|[^\\]\]\(`)
	testenv.Check(t, func(t *rapid.T) {
		got := render(t, reports.Markdown, anyRun(t))
		if found := markup.FindString(ours.ReplaceAllString(outsideFences(t, got), "")); found != "" ||
			len(got) > 65_536 {
			t.Fatalf("%q in %d bytes:\n%s", found, len(got), got)
		}
	})
}

func TestJUnitIsWellFormedAndFailsJustWhenTheRunDoes(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		run := anyRun(t)
		got := render(t, reports.JUnit, run)
		var report struct {
			Failures []struct{} `xml:"testsuite>testcase>failure"`
			Errors   []struct{} `xml:"testsuite>testcase>error"`
		}
		if err := xml.Unmarshal([]byte(got), &report); err != nil {
			t.Fatal(err)
		}
		if clean := len(report.Failures)+len(report.Errors) == 0; clean != run.OK {
			t.Fatalf("the run is %s:\n%s", run.Verdict, got)
		}
	})
}

func TestJSONKeepsTextExactly(t *testing.T) {
	const message = "<a> & ##[error] \\##[ ##vso[x]\r\n\x1b"
	var got struct {
		Problems []result.Problem `json:"detectedProblems"`
	}
	if err := json.Unmarshal([]byte(renderProblems(t, reports.JSON, result.Problem{Message: message})),
		&got); err != nil {
		t.Fatal(err)
	}
	if got.Problems[0].Message != message {
		t.Errorf("got %q", got.Problems[0].Message)
	}
}
