package reports_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
	"example.com/verify/reports"
	"example.com/verify/result"
)

func manyProblems(n int) []result.Problem {
	problems := make([]result.Problem, n)
	for i := range problems {
		problems[i] = lintError(at(fmt.Sprintf("src/f%d.go", i), 1+i%90, 3), fmt.Sprint("v", i, " is unused"))
		problems[i].Rule = fmt.Sprint("R", i%300)
	}
	return problems
}

// sarifRun is the part of SARIF that GitHub is strict about.
type sarifRun struct {
	Tool struct {
		Driver struct{ Rules []struct{ ID string } }
	}
	AutomationDetails struct{ ID string }
	Invocations       []struct{ ExecutionSuccessful bool }
	Results           []struct {
		RuleID              string
		RuleIndex           int
		Message             struct{ Text string }
		PartialFingerprints map[string]string
		Locations           []struct {
			PhysicalLocation struct {
				ArtifactLocation struct{ URI string }
				Region           map[string]int
			}
		}
	}
}

func decodeSARIF(t fataler, text string) sarifRun {
	t.Helper()
	var log struct{ Runs []sarifRun }
	if err := json.Unmarshal([]byte(text), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func TestEverySARIFResultIsOneThatGitHubAccepts(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		run := decodeSARIF(t, render(t, reports.SARIF, anyRun(t)))
		seen := map[string]bool{"": true}
		for _, r := range run.Results {
			where, id := r.Locations[0].PhysicalLocation, r.PartialFingerprints["verify/v1"]
			if len(r.PartialFingerprints) != 1 {
				t.Fatalf("GitHub's upload would warn of %v", r.PartialFingerprints)
			}
			uri, err := url.Parse(where.ArtifactLocation.URI)
			if err != nil || uri.IsAbs() || uri.Path == "" || uri.Path[0] == '/' ||
				uri.EscapedPath() != where.ArtifactLocation.URI {
				t.Fatalf("bad URI %q", where.ArtifactLocation.URI)
			}
			for name, n := range where.Region {
				if n < 1 || name == "endLine" && n < where.Region["startLine"] {
					t.Fatalf("bad region %v", where.Region)
				}
			}
			if r.Message.Text == "" || r.RuleID == "" || len(r.RuleID) > 255 ||
				run.Tool.Driver.Rules[r.RuleIndex].ID != r.RuleID || seen[id] {
				t.Fatalf("bad result %+v", r)
			}
			seen[id] = true
		}
	})
}

func TestSARIFExecutionSucceedsOnlyWithAVerdictOnTheCode(t *testing.T) {
	for verdict, want := range map[result.Verdict]bool{
		result.VerdictFailed: true, result.VerdictError: false, result.VerdictCancelled: false,
	} {
		if got := decodeSARIF(t,
			render(t, reports.SARIF, &result.Run{Verdict: verdict})).Invocations[0].ExecutionSuccessful; got != want {
			t.Errorf("%s: executionSuccessful is %t", verdict, got)
		}
	}
}

func TestSARIFCategoryFollowsTheSelection(t *testing.T) {
	category := func(prefix string, selection ...string) string {
		return decodeSARIF(t, render(t, reports.SARIF, &result.Run{
			Git: result.Git{Prefix: prefix}, Selection: selection,
		})).AutomationDetails.ID
	}
	for _, test := range [][2]string{
		{category(""), "verify/"},
		{category("api/"), "verify/api/"},
		{category("", "api"), "verify/stages=api/"},
		{category("api/", "test", "lint"), "verify/api/stages=lint,test/"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
	long := strings.Repeat("stage", 100)
	if a, b := category("", long, "a"), category("", long, "b"); a == b || len(a) > 255 {
		t.Errorf("long selections have the categories %q and %q", a, b)
	}
}

func TestAProblemOutsideTheProjectIsPlacedAtItsStage(t *testing.T) {
	for _, path := range []string{
		"/usr/include/stdio.h", "../other/a.go", "a/../../b.go", `C:\src\a.go`, "C:/src/a.go",
		"https://example.com/a.js",
	} {
		run := failingWith(lintError(at(path, 99, 5), "wrong"))
		run.Git.Prefix = "app/"
		mustContain(t, render(t, reports.GitHub, run), "::error file=app/verify.hcl,line=7,col=1,",
			"::"+path+":99:5: wrong")
	}
	mustContain(t, renderProblems(t, reports.GitHub, lintError(result.Location{}, "wrong")), "file=verify.hcl,line=1,")
	mustContain(t, renderProblems(t, reports.GitHub, lintError(at("./a,b:100%.go", 1, 0), "wrong")),
		"file=a%2Cb%3A100%25.go,")
}

func TestLimitsHoldWith100000Problems(t *testing.T) {
	problems := manyProblems(100_000)
	last := &problems[len(problems)-1]
	last.Category, last.Message = result.CategoryCompile, "the root cause"
	run := failingWith(problems...)
	for _, f := range renderings() {
		got := render(t, f, run)
		mustContain(t, got, "the root cause", "100000 errors")
		switch f {
		case reports.SARIF:
			shown := len(decodeSARIF(t, got).Results)
			if shown < 5000 || shown > 25_000 {
				t.Errorf("%d results", shown)
			}
			mustContain(t, got, fmt.Sprint(100_000-shown, " problems left out"))
		case reports.GitHub:
			if n := strings.Count(got, "::error "); n != 10 {
				t.Errorf("%d error annotations", n)
			}
			mustContain(t, got, "99990 more problems")
		case reports.Markdown:
			if len(got) > 65_536 {
				t.Errorf("the comment has %d bytes", len(got))
			}
		}
	}
}

func TestSARIFFitsGitHubWhenItsTextDoesNotCompress(t *testing.T) {
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 1400)
	problems := manyProblems(9000) // over 12 MB of noise
	for i := range problems {
		if _, err := random.Read(noise); err != nil {
			t.Fatal(err)
		}
		problems[i].Message = base64.StdEncoding.EncodeToString(noise)
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if err := errors.Join(reports.Write(w, reports.SARIF, failingWith(problems...), reports.Options{}),
		w.Close()); err != nil {
		t.Fatal(err)
	}
	if zipped.Len() > 10_000_000 {
		t.Errorf("%d bytes once gzipped", zipped.Len())
	}
}

func TestGitLabIsEmptyForACleanPass(t *testing.T) {
	run := &result.Run{OK: true, Verdict: result.VerdictPassed, Stages: []result.Stage{passedStage("a", 1)}}
	if got := render(t, reports.GitLab, run); got != "[]\n" {
		t.Error(got)
	}
}

func TestMarkdownKeepsTheFailedStageOfAVeryLongTable(t *testing.T) {
	run := &result.Run{Verdict: result.VerdictFailed}
	for i := range 3000 {
		run.Stages = append(run.Stages, passedStage(fmt.Sprint("stage", i), 1))
	}
	run.Stages = append(run.Stages, failedStage("last", 1))
	got := render(t, reports.Markdown, run)
	mustContain(t, got, "| last | ❌ failed |", " more)")
	if len(got) > 65_536 {
		t.Errorf("the comment has %d bytes", len(got))
	}
}

func BenchmarkWrite100000Problems(b *testing.B) {
	run := failingWith(manyProblems(100_000)...)
	for _, f := range reports.Formats() {
		b.Run(string(f), func(b *testing.B) {
			for b.Loop() {
				if err := reports.Write(io.Discard, f, run, reports.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAnExcusedStageIsNotBlamedForAnotherThatFails(t *testing.T) {
	run := failingWith(lintError(at("new.go", 1, 1), "unused"))
	old, excused := lintError(at("old.go", 1, 1), "unused"), failedStage("legacy", 12)
	old.Stage, old.Baseline, excused.Excused = "legacy", result.BaselineExisting, true
	run.Stages, run.Problems = append(run.Stages, excused), append(run.Problems, old)
	for f, blame := range map[reports.Format]string{
		reports.GitHub: "::error ", reports.GitLab: `"check_name"`, reports.SARIF: `"blocking": true`,
		reports.JUnit: "<failure",
	} {
		want := 1
		if f == reports.GitLab { // It lists the old problem too.
			want = 2
		}
		if text := render(t, f, run); strings.Count(text, blame) != want {
			t.Errorf("%s should have %d of %q:\n%s", f, want, blame, text)
		}
	}
}
