package reports_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/verify/parsers"
	"example.com/verify/reports"
	"example.com/verify/result"
)

// readBack renders a run, and parses what it rendered.
func readBack(t *testing.T, f reports.Format, parser string, run *result.Run) parsers.Findings {
	t.Helper()
	found, err := parsers.Parse(parser, strings.NewReader(render(t, f, run)), parsers.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// locatedRun is failingRun at the top of its repository, with a file for every problem.
func locatedRun() *result.Run {
	run := failingRun()
	run.Git.Prefix = ""
	for i := range run.Problems {
		if run.Problems[i].Path == "" {
			run.Problems[i].Location = at("e2e/100% a:b.js", 5, 0)
		}
	}
	return run
}

func byPath() cmp.Option {
	return cmpopts.SortSlices(func(a, b result.Problem) int { return strings.Compare(a.Path, b.Path) })
}

func TestOurParserReadsOurSARIFBack(t *testing.T) {
	run := locatedRun()
	warning := lintError(at("src/Old.java", 2, 4), `"{0}" & [x] is <deprecated>`)
	warning.Severity, warning.EndLine, warning.EndColumn = result.SeverityWarning, 3, 2
	run.Problems = append(run.Problems, warning)
	notRead := cmpopts.IgnoreFields(result.Problem{}, "Stage", "Detail", "SourceLine", "Expected", "Actual", "Fix",
		"Fingerprint", "Baseline")
	for _, parser := range []string{"sarif", "auto"} {
		if diff := cmp.Diff(run.Problems, readBack(t, reports.SARIF, parser, run).Problems, byPath(),
			notRead); diff != "" {
			t.Errorf("%s (-written +read):\n%s", parser, diff)
		}
	}
}

func TestOurParserReadsOurJUnitBack(t *testing.T) {
	run := locatedRun()
	found := readBack(t, reports.JUnit, "junit", run)
	// JUnit knows only tests, so any other problem comes back as a failed test with its place and message.
	carried := func(problems []result.Problem) []result.Problem {
		var kept []result.Problem
		for _, p := range problems {
			kept = append(kept, result.Problem{
				Severity: p.Severity, Location: at(p.Path, p.Line, 0), Message: p.Message,
			})
		}
		return kept
	}
	if diff := cmp.Diff(carried(run.Problems), carried(found.Problems), byPath()); diff != "" {
		t.Errorf("(-written +read):\n%s", diff)
	}
	for _, want := range run.Stages[1].TestCases {
		if !slices.ContainsFunc(found.Tests, func(got result.TestCase) bool { got.Path = ""; return got == want }) {
			t.Errorf("%+v is not among %+v", want, found.Tests)
		}
	}
	if problems := readBack(t, reports.JUnit, "junit", passingRun()).Problems; len(problems) > 0 {
		t.Errorf("a pass is read back with %+v", problems)
	}
}
