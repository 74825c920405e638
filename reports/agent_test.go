package reports_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
	"example.com/verify/reports"
	"example.com/verify/result"
)

func TestAgentStaysWithinItsLimits(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		run := anyRun(t)
		got := render(t, reports.Agent, run)
		limit := 8000
		if len(run.Problems) <= 1 || run.OK {
			limit = 2000
		}
		if len(got) >= limit || !utf8.ValidString(got) {
			t.Fatalf("%d bytes, want valid UTF-8 under %d:\n%s", len(got), limit, got)
		}
		if run.OK && strings.Count(got, "\n") != 1 {
			t.Fatalf("a pass is not one line:\n%s", got)
		}
		command := &result.Command{Outcome: anyStage(t, "c").Outcome, Problems: run.Problems}
		for _, got := range []string{
			renderCommand(t, reports.Agent, command), renderProblems(t, reports.Agent, run.Problems...),
		} {
			if len(got) >= 8000 {
				t.Fatalf("%d bytes:\n%s", len(got), got)
			}
		}
	})
}

func TestAgentAlwaysHasRoomForTheFirstProblem(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		run := anyRun(t)
		run.OK, run.Verdict, run.Allowed = false, result.VerdictFailed, nil
		run.Problems = []result.Problem{{
			Category: result.CategoryIntegrity, Severity: result.SeverityError,
			Location: at("src/cart.go", 12, 0), Message: "it is gone", Detail: awkwardText(t),
		}}
		if got := render(t, reports.Agent, run); !strings.Contains(got, "src/cart.go:12: it is gone") ||
			len(got) >= 2000 {
			t.Fatal(got)
		}
	})
}

func TestAgentSaysWhatItLeftOut(t *testing.T) {
	var problems []result.Problem
	for i := range 500 {
		problems = append(problems, lintError(at("a.go", i+1, 0), fmt.Sprint("variable v", i, " is unused")))
	}
	got := render(t, reports.Agent, failingWith(problems...))
	shown := strings.Count(got, "is unused")
	if shown < 100 {
		t.Errorf("only %d problems are shown, in %d bytes", shown, len(got))
	}
	mustContain(t, got, "a.go:1: variable v0", fmt.Sprint("Left out: ", 500-shown, " problems."),
		"`verify show artifact://r1/commands/check/stdout.log`")
}

func TestAgentFoldsRepeatsIntoOneFailure(t *testing.T) {
	var problems []result.Problem
	for i := range 500 {
		problems = append(problems, lintError(at("a.go", i+1, 0), "line is too long"))
	}
	got := render(t, reports.Agent, failingWith(problems...))
	mustContain(t, got, "(500 times)", "a.go:6 and 494 more")
	if strings.Count(got, "line is too long") != 1 {
		t.Error(got)
	}
}

func TestAgentSaysAMessageOnce(t *testing.T) {
	for _, echo := range []string{"want 1", "  a_test.go:8: want 1"} {
		problem := lintError(at("a_test.go", 8, 0), "want 1")
		problem.Detail = echo + "\nat the checkout"
		mustContain(t, render(t, reports.Agent, failingWith(problem)),
			"a_test.go:8: want 1 [check]\n  at the checkout\n")
	}
}

func TestAgentKeepsTheEndOfAnUnparsedLog(t *testing.T) {
	got := render(t, reports.Agent, failingWith(result.Problem{
		Kind: result.Kind(result.CodeExitNonzero), Category: result.CategoryCommand, Severity: result.SeverityError,
		Message: "exited with status 2", Detail: strings.Repeat("downloading\n", 1000) + "fatal: no rule to make all",
	}))
	mustContain(t, got, "exited with status 2", "fatal: no rule to make all", "Left out: some detail.")
}

func TestAgentShowsWarningsOnlyWhenTheyFailTheStage(t *testing.T) {
	warning := lintError(at("a.go", 1, 0), "deprecated call")
	warning.Severity = result.SeverityWarning
	newWarning := warning
	newWarning.Baseline = result.BaselineNew
	existing := lintError(at("b.go", 1, 0), "old fault")
	existing.Baseline = result.BaselineExisting
	unexplained := result.Problem{
		Kind: result.Kind(result.CodeProblemsReported), Category: result.CategoryCommand,
		Severity: result.SeverityError,
	}

	mustContain(t, render(t, reports.Agent, failingWith(warning)), "a.go:1: warning: deprecated call")
	mustContain(t, render(t, reports.Agent, failingWith(warning, unexplained)), "deprecated call")
	mustContain(t, render(t, reports.Agent, failingWith(newWarning, existing)), "deprecated call")
	mustLack(t, render(t, reports.Agent, failingWith(warning, existing)), "deprecated call")
	mustLack(t, render(t, reports.Agent, failingWith(warning, lintError(at("b.go", 1, 0), "fault"))), "deprecated call")
}

func TestAgentLeadsWithProgressAfterTheFirstAttempt(t *testing.T) {
	run := failingWith()
	for progress, want := range map[result.Progress]string{
		{Attempt: 1, New: 4}:                      "FAILED",
		{Attempt: 3, Remaining: 4, Stalled: true}: "Attempt 3: 0 fixed, 0 new, 4 remaining. Stalled",
	} {
		run.Progress = &progress
		if got := render(t, reports.Agent, run); !strings.HasPrefix(got, want) {
			t.Errorf("want it to start with %q:\n%s", want, got)
		}
	}
}

func TestAgentKeepsBothEndsOfALongOutput(t *testing.T) {
	command := sampleCommands()["output"]
	command.StdoutPreview = "first\n" + strings.Repeat("middle\n", 5000) + "last\n"
	got := renderCommand(t, reports.Agent, command)
	mustContain(t, got, "first\n", "last\n", "verify show artifact://r1/commands/c1/stdout.log")
	mustLack(t, got, "stderr.log")
}
