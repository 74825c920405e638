package reports_test

import (
	"strings"
	"testing"

	"example.com/verify/reports"
	"example.com/verify/result"
)

func TestTextUnderlinesTheColumns(t *testing.T) {
	long := strings.Repeat("a", 5000)
	for name, test := range map[string]struct {
		line              string
		at                result.Location
		source, underline string
	}{
		"range":     {"x = nope + 1", result.Location{Column: 5, EndColumn: 9}, "x = nope + 1", "    ^^^^"},
		"no end":    {"x = nope", result.Location{Column: 5}, "x = nope", "    ^"},
		"no column": {"x = nope", result.Location{}, "x = nope", ""},
		"tabs":      {"\t\tnope", result.Location{Column: 3, EndColumn: 7}, "        nope", "        ^^^^"},
		"wide": {
			"日本 = 語語", result.Location{Column: 6, EndColumn: 8}, "日本 = 語語", "       ^^^^",
		},
		"combining mark": {"e\u0301 = x", result.Location{Column: 6}, "e\u0301 = x", "    ^"},
		"CRLF":           {"x = 1\r\n", result.Location{Column: 6}, "x = 1", "     ^"},
		"past the line":  {"x = 1", result.Location{Column: 50}, "x = 1", ""},
		"several lines":  {"f(a,", result.Location{Column: 2, EndLine: 9, EndColumn: 1}, "f(a,", " ^^^"},
		"long line": {
			long + "nope" + long, result.Location{Column: 5001, EndColumn: 5005},
			"…" + long[:40] + "nope" + long[:76] + "…", strings.Repeat(" ", 41) + "^^^^",
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.at.Path, test.at.Line = "a.go", 7
			problem := lintError(test.at, "wrong")
			problem.SourceLine = test.line
			want := "     7 | " + test.source + "\n"
			if test.underline != "" {
				want += "       | " + test.underline + "\n"
			}
			mustContain(t, renderProblems(t, reports.Text, problem), want+"\n")
		})
	}
}

func TestALineThatTheCompilerQuotesIsPrintedOnce(t *testing.T) {
	problem := lintError(result.Location{Path: "a.rs", Line: 7, Column: 5}, "no such value")
	problem.SourceLine, problem.Detail = "x = nope", " --> a.rs:7:5\n  |\n7 | x = nope\n  |     ^^^^ not found"
	if got := renderProblems(t, reports.Text, problem); strings.Count(got, "x = nope") != 1 {
		t.Error(got)
	}
}

func TestTextShowsAnErrorThatComesAfterManyWarnings(t *testing.T) {
	problems := manyProblems(1000)
	for i := range problems[:999] {
		problems[i].Severity = result.SeverityWarning
	}
	got := render(t, reports.Text, failingWith(problems...))
	mustContain(t, got, "994 more problems not shown", "1 error, 999 warnings")
	if !strings.HasPrefix(got, problems[999].Path) {
		t.Errorf("the error is not first:\n%.300s", got)
	}
}

func TestTextIsBriefAboutStagesThatPassedOrAreAdvisory(t *testing.T) {
	run := failingWith(manyProblems(100)...)
	spelling := failedStage("spelling", 3)
	spelling.Advisory = true
	run.Stages = append(run.Stages, passedStage("docs", 2), spelling)
	for i := 1; i < len(run.Problems); i++ {
		run.Problems[i].Stage, run.Problems[i].Detail = []string{"docs", "spelling"}[i%2], "a long explanation"
	}
	run.Problems[2].Kind, run.Problems[2].Severity = result.KindFlakyTest, result.SeverityWarning
	run.Problems[2].Detail = "it passed on a rerun"

	got := render(t, reports.Text, run)
	mustContain(t, got, "src/f0.go", "it passed on a rerun", "98 more problems not shown (docs, spelling)",
		"\n1 error, 1 warning; 98 non-blocking errors;")
	if strings.Count(got, "is unused") != 2 {
		t.Errorf("beside a failure:\n%s", got)
	}

	run.OK, run.Verdict, run.Stages, run.Problems = true, result.VerdictPassed, run.Stages[1:], run.Problems[3:]
	got = render(t, reports.Text, run)
	mustContain(t, got, "92 more problems not shown", "\n97 non-blocking errors;")
	if strings.Count(got, "is unused") != 5 || strings.Contains(got, "a long explanation") {
		t.Errorf("in a pass:\n%s", got)
	}
}

func TestTextShowsWhatFailsTheRunInAnyStage(t *testing.T) {
	advisory := failedStage("spelling", 3)
	advisory.Advisory = true
	for name, c := range map[string]struct {
		stage    result.Stage
		category result.Category
		kind     result.Kind
	}{
		"a removed test in a pass":    {passedStage("docs", 2), result.CategoryIntegrity, result.KindTestRemoved},
		"an advisory stage's changes": {advisory, result.CategoryCommand, result.Kind(result.CodeWorkspaceMutated)},
	} {
		t.Run(name, func(t *testing.T) {
			run := failingWith(manyProblems(1)...)
			run.Stages = append(run.Stages, c.stage)
			run.Problems = append(run.Problems, result.Problem{
				Stage: c.stage.Name, Category: c.category, Kind: c.kind, Severity: result.SeverityError,
				Message: "look here", Detail: "in full",
			})
			mustContain(t, render(t, reports.Text, run), "look here", "in full", "\n2 errors")
		})
	}
}

func TestTextSaysOnceWhyAStageBroke(t *testing.T) {
	const why = "a download failed"
	run := failingWith(result.Problem{Category: result.CategoryCommand, Severity: result.SeverityError, Message: why})
	run.Stages[0].Message = why
	if got := render(t, reports.Text, run); strings.Count(got, why) != 1 {
		t.Error(got)
	}
}

func TestAFindingOfSeveralStagesIsPrintedOnce(t *testing.T) {
	first := lintError(result.Location{Path: "a.go", Line: 7}, "x is never used")
	run := failingWith(first)
	other := run.Stages[len(run.Stages)-1]
	other.Name, other.Status = "hooks", result.StatusFailed
	again, elsewhere := run.Problems[0], run.Problems[0]
	again.Stage, elsewhere.Stage, elsewhere.Line = other.Name, other.Name, 9
	run.Stages, run.Problems = append(run.Stages, other), append(run.Problems, again, elsewhere)
	for _, format := range []reports.Format{reports.Text, reports.Agent} {
		got := render(t, format, run)
		mustContain(t, got, run.Problems[0].Stage+", hooks", "a.go:9")
		if strings.Count(got, "a.go:7") != 1 || strings.Contains(got, "Left out") {
			t.Errorf("as %v:\n%s", format, got)
		}
	}
}

func TestFailuresWithOneCauseArePrintedOnce(t *testing.T) {
	var problems []result.Problem
	for _, name := range []string{"test_index", "test_detail", "test_login"} {
		problems = append(problems, result.Problem{
			Kind: result.KindTestFailure, Category: result.CategoryTest, Severity: result.SeverityError, TestName: name,
			Message: "ValueError: missing staticfiles manifest entry", Detail: "a long traceback",
		})
	}
	text := render(t, "text", failingWith(problems...))
	if strings.Count(text, "a long traceback") != 1 || !strings.Contains(text, "2 more tests failed") ||
		!strings.Contains(text, "test_login") {
		t.Errorf("got:\n%s", text)
	}
}

func TestALongReportGivesOneLineToEachLaterProblem(t *testing.T) {
	problems := manyProblems(100)
	for i := range problems {
		problems[i].Detail = strings.Repeat("a frame of its traceback\n", 100)
	}
	run := failingWith(problems...)
	run.Problems[99].Stage, run.Problems[99].Detail = "other", "the first of its stage"
	text := render(t, reports.Text, run)
	mustContain(t, text, problems[98].Path, "the first of its stage", "--format json has these in full")
	if len(text) > 32<<10 {
		t.Errorf("the report has %d bytes", len(text))
	}
}
