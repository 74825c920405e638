package reports_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
	"example.com/verify/reports"
	"example.com/verify/result"
)

func timedStage(name string, start, wait, length int64, needs ...string) result.Stage {
	s := passedStage(name, 1)
	s.Needs, s.DurationMs, s.Timing = needs, length, &result.Timing{StartMs: start, WaitMs: wait}
	return s
}

// reviewRun has a changed expectation, and a timeline with all that one can show.
func reviewRun() *result.Run {
	fetch := passedStage("fetch", 1)
	fetch.Cached, fetch.DurationMs = true, 0
	test := timedStage("test[api]", 9200, 0, 21_000, "build")
	test.Tests = &result.TestCounts{Passed: 412}
	return &result.Run{
		RunID: "r2", Version: "1.2.3", Verdict: result.VerdictReview, DurationMs: 48_000,
		Summary: "EXPECTATION_CHANGED; 6 of 6 stages passed; 1 not checked", Git: result.Git{Base: "1a2b3c4d"},
		NotChecked: []result.NotChecked{
			{Command: "docker build .", Source: ".github/workflows/ci.yml:31", Reason: "it needs Docker"},
		},
		Stages: []result.Stage{
			fetch, timedStage("build", 200, 0, 9000, "fetch"), timedStage("lint", 200, 0, 14_000, "fetch"), test,
			timedStage("test[web]", 14_200, 5000, 19_000, "build"), timedStage("package", 33_200, 0, 3000, "test[web]"),
		},
		Problems: []result.Problem{{
			Kind: result.KindExpectationChanged, Category: result.CategoryIntegrity, Severity: result.SeverityError,
			Review: true, Stage: "test[api]", Location: at("tests/test_cart.py", 14, 0),
			Fingerprint: "3f6c1d0a9be27745:1",
			Message:     "this changes what the tests expect, and test[api] fails without the change",
			Detail: "was: assert cart.total(tax=True) == 107\nnow: assert cart.total(tax=True) == 100\n" +
				"the base's version fails: test_total: assert 100 == 107",
		}},
	}
}

// crowdedRun has many problems: a fifth of them in one file, and the rest in many.
func crowdedRun(problems int) *result.Run {
	rules := []string{
		"no-unused-vars", "eqeqeq", "no-unused-vars", "prefer-const", "no-undef", "eqeqeq", "no-unused-vars",
	}
	var all []result.Problem
	for i := range problems {
		file := fmt.Sprintf("src/part%d/view%d.js", i%7, i%1400*min(i%5, 1))
		p := lintError(at(file, i+1, 7), fmt.Sprintf("'total%d' is assigned a value but never used", i))
		p.Rule, p.SourceLine = rules[i%len(rules)], fmt.Sprintf("const total%d = cart.sum();", i)
		all = append(all, p)
	}
	return failingWith(all...)
}

func TestHTMLComesInTheOrderInWhichAPersonJudges(t *testing.T) {
	run := reviewRun()
	run.Problems = append(run.Problems, lintError(at("a.go", 1, 1), "unused"))
	rest := render(t, reports.HTML, run)
	for _, part := range []string{
		"Needs review</h1>", "docker build .", "== <mark>107</mark>", "== <mark>100</mark>",
		"the base&#39;s version fails", "verify accept 3f6c1d0a9be27745:1", "unused", `id="stages"`,
	} {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing, or comes too early", part)
		}
		rest = after
	}
}

func TestTheCriticalPathFollowsWhatHeldEachStageUp(t *testing.T) {
	pathOf := func(run *result.Run) string {
		_, path, _ := strings.Cut(render(t, reports.HTML, run), "The critical path took ")
		path, _, _ = strings.Cut(path, "</p>")
		return strings.Join(strings.Fields(regexp.MustCompile(`<.*?>`).ReplaceAllString(path, "")), " ")
	}
	run := reviewRun()
	// test[web] needs build, but it was lint that kept it waiting.
	if got, want := pathOf(run), "36.0s: lint → test[web] → package"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	run.Stages[3].DurationMs = 30_000
	if got, want := pathOf(run), "39.0s: build → test[api]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := pathOf(failingRun()); got != "" {
		t.Errorf("a report with no timing has the path %q", got)
	}
}

func TestHTMLOffersOnlyAnIDToPasteIntoAShell(t *testing.T) {
	run := reviewRun()
	run.Problems[0].Fingerprint = "1; touch x"
	mustLack(t, render(t, reports.HTML, run), "touch x")
}

func TestHTMLSaysHowManyProblemsItLeavesOut(t *testing.T) {
	mustContain(t, render(t, reports.HTML, crowdedRun(25_003)), "3 more problems not shown")
}

func TestHTMLHasNoMarkupButOurs(t *testing.T) {
	foreign := regexp.MustCompile(`<img|ZgotmplZ`)
	testenv.Check(t, func(t *rapid.T) {
		run := anyRun(t)
		for i := range run.Stages {
			run.Stages[i].Timing = &result.Timing{
				StartMs: rapid.Int64().Draw(t, "start"), WaitMs: rapid.Int64().Draw(t, "wait"),
			}
		}
		got := render(t, reports.HTML, run)
		if foreign.MatchString(got) || strings.Count(got, "<details") != strings.Count(got, "</details>") {
			t.Fatal(got)
		}
	})
}

func BenchmarkHTMLOf10000Problems(b *testing.B) {
	run := crowdedRun(10_000)
	for b.Loop() {
		render(b, reports.HTML, run)
	}
}

func TestHTMLNamesTheProjectAndEachCommand(t *testing.T) {
	run := passingRun()
	run.Project, run.Stages[0].Command = "shop", []string{"make", "check"}
	page := render(t, reports.HTML, run)
	for _, want := range []string{"shop · verify</title>", "</b> · shop", "make check"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
