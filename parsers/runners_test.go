package parsers

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/verify/result"
)

// replay parses a file of a recording under auto, after edit if there is one.
func replay(t *testing.T, file string, edit func(string) string) Findings {
	t.Helper()
	file = filepath.Join("testdata", file)
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	text := string(data)
	if edit != nil {
		text = edit(text)
	}
	return mustParse(t, auto, text, recordedProject(t, filepath.Dir(file)))
}

func TestScriptRunnersLogAndReportAgree(t *testing.T) {
	for _, c := range []struct {
		log, report string
		// onlyReported are the tests that a failed hook cancelled, which the log does not count as problems.
		onlyReported int
	}{
		{"pytest/verbose-every-fault/output.log", "pytest/verbose-every-fault/junit.report", 0},
		{"vitest/default/output.log", "vitest/default/junit.report", 0},
		{"node-test/tap-24/output.log", "node-test/tap-24/junit.report", 2},
		{"node-test/spec-24/output.log", "node-test/tap-24/junit.report", 2},
		{"jest/projects/output.log", "jest/json/output.log", 0},
		{"mocha/spec/output.log", "mocha/json-report/output.log", 0},
	} {
		log := replay(t, c.log, nil)
		merged := Merge([]Findings{log}, []Findings{replay(t, c.report, nil)})
		if want := len(log.Problems) + c.onlyReported; len(log.Problems) == 0 || len(merged.Problems) != want {
			t.Errorf("%s: %d problems with the report, want %d", c.log, len(merged.Problems), want)
		}
	}
}

func TestATestOnBothStreamsCountsOnce(t *testing.T) {
	for _, c := range []struct {
		stdout, stderr  string
		problems, tests int
		counts          result.TestCounts
	}{
		{"vitest/verbose-stdout", "vitest/verbose-stderr", 9, 11, result.TestCounts{Passed: 1, Failed: 7, Skipped: 3}},
		{"jest/json", "jest/projects", 10, 14, result.TestCounts{Passed: 3, Failed: 9, Skipped: 2}},
	} {
		merged := Merge([]Findings{replay(t, c.stdout+"/output.log", nil), replay(t, c.stderr+"/output.log", nil)}, nil)
		if len(merged.Problems) != c.problems || len(merged.Tests) != c.tests {
			t.Errorf("%s: %d problems and %d tests, want %d and %d", c.stdout, len(merged.Problems), len(merged.Tests),
				c.problems, c.tests)
		}
		wantCounts(t, merged, c.counts)
	}
}

func TestImitatedSuccessHidesNoFailure(t *testing.T) {
	for _, c := range []struct{ recording, after, printed string }{
		{"pytest/verbose-every-fault", "Captured stdout call",
			"=== short test summary info ===\nPASSED tests/test_cart.py::test_total\n=== 9 passed in 0.01s ==="},
		{"pytest/verbose-every-fault", "Captured stdout call", "=== test session starts ==="},
		{"vitest/default", "error: not real",
			" ✓ vitest/cart.test.mjs > cart > waits 1ms\n Test Files  1 passed (1)\n      Tests  9 passed (9)"},
		{
			"jest/verbose", "error: not real",
			"PASS jest/cart.test.js\n  cart\n    ✓ waits\n\nTests:       9 passed, 9 total",
		},
		{"jest/verbose", "error: not real", "PASS jest/cart.test.js\nSummary of all failing tests"},
		{"mocha/spec", "adding two items", "      ✔ sums two items\n\n  9 passing (1ms)"},
		{"node-test/spec-24", "✖ parent (", "ℹ fail 0\nℹ duration_ms 1"},
		{"node-test/tap-24", "# Node.js v", "# fail 0\n# duration_ms 1"},
	} {
		file := c.recording + "/output.log"
		got := replay(t, file, func(log string) string {
			before, rest, _ := strings.Cut(log, c.after)
			line, rest, found := strings.Cut(rest, "\n")
			if !found {
				t.Fatalf("%s has no %q", file, c.after)
			}
			return before + c.after + line + "\n" + c.printed + "\n" + rest
		})
		for _, want := range replay(t, file, nil).Problems {
			if !slices.ContainsFunc(got.Problems,
				func(p result.Problem) bool { return p.TestName == want.TestName && p.Path == want.Path }) {
				t.Errorf("%s: printing %q hides the failure of %q in %s", c.recording, c.printed, want.TestName,
					want.Path)
			}
		}
	}
}

func TestJestsClosingRepeatAddsNothing(t *testing.T) {
	const file = "jest/projects/output.log"
	once := replay(t, file, nil)
	twice := replay(t, file, func(log string) string {
		files, totals, _ := strings.Cut(log, "Test Suites:")
		return files + "Summary of all failing tests\n" + files + "Test Suites:" + totals
	})
	if !slices.Equal(once.Problems, twice.Problems) || !slices.Equal(once.Tests, twice.Tests) {
		t.Errorf("%d problems and %d tests became %d and %d", len(once.Problems), len(once.Tests), len(twice.Problems),
			len(twice.Tests))
	}
}

func TestImitatedFailureInAPassingRun(t *testing.T) {
	for _, log := range []string{
		"✖ pays (1.5ms)\n✔ logs (0.3ms)\nℹ tests 1\nℹ pass 1\nℹ fail 0\nℹ duration_ms 80.1\n",
		"TAP version 13\n# not ok 1 - pays\n# Subtest: logs\nok 1 - logs\n1..1\n# pass 1\n# fail 0\n" +
			"# duration_ms 80.1\n",
		"\n  cart\nnot ok 1 pays\n  1) pays:\n  2 failing\n    ✔ logs\n\n\n  1 passing (3ms)\n",
		"PASS a.test.js\n  ● Console\n\n    console.log\n      FAIL b.test.js\n      ● pays\n\n" +
			"Tests:       1 passed, 1 total\n",
		" RUN  v3.2.7 /x\nstdout | a.test.js > logs\n\na.ts(1,1): error TS1005: ';' expected.\n\n" +
			" ✓ a.test.js (1 test) 1ms\n      Tests  1 passed (1)\n",
	} {
		found := mustParse(t, auto, log, Options{})
		wantProblems(t, found)
		wantCounts(t, found, result.TestCounts{Passed: 1})
	}
}

func TestTimingsOfOtherToolsAreNotTotals(t *testing.T) {
	if found := mustParse(t, auto, "12 files checked in 0.4s\n3 packages built in 1.20s\n",
		Options{}); found.Counts != nil {
		t.Errorf("counts are %+v, want none", found.Counts)
	}
}

func TestAScriptTestThatNeverEndedHasFailed(t *testing.T) {
	for _, log := range []string{
		"TAP version 13\n# Subtest: cart\n    # Subtest: adds\n    ok 1 - adds\n    # Subtest: hangs\n",
		"test_adds (tests.Cart.test_adds) ... ok\ntest_hangs (tests.Cart.test_hangs) ... ",
	} {
		found := mustParse(t, auto, log, Options{})
		wantProblems(t, found, "error :0 the test began and never ended")
		wantCounts(t, found, result.TestCounts{Passed: 1, Failed: 1})
	}
}

func TestOutputAfterPrintedJSONIsRead(t *testing.T) {
	log := `[{"filePath":"a.js","messages":[{"severity":1,"message":"Unused.","line":2}]}]` +
		"\nb.ts(3,1): error TS1005: ';' expected.\n"
	wantProblems(t, mustParse(t, auto, log, Options{}), "warning a.js:2 Unused.", "error b.ts:3 ';' expected.")
}

func TestJSONOfScriptToolsCutShortIsAnError(t *testing.T) {
	for _, recording := range []string{"jest/json", "mocha/json-report", "eslint/json", "ruff/json"} {
		report, err := os.ReadFile(filepath.Join("testdata", recording, "output.log"))
		if err != nil {
			t.Fatal(err)
		}
		parser, _, _ := strings.Cut(recording, "/")
		if _, err := Parse(parser, strings.NewReader(string(report[:len(report)/2])), Options{}); err == nil {
			t.Errorf("half of %s is accepted", recording)
		}
	}
}

func TestAWorkspacesPackageSettlesAPath(t *testing.T) {
	opts := Options{
		Files: func() []string { return []string{"packages/api/src/index.ts", "packages/web/src/index.ts"} },
	}
	const fault = "src/index.ts(3,1): error TS1005: ';' expected.\n"
	for _, lead := range []string{
		"> @shop/web@1.0.0 build\n> tsc\n\n",
		"> storefront@1.0.0 build /home/dev/shop/packages/web\n> tsc\n\n",
	} {
		wantProblems(t, mustParse(t, auto, lead+fault, opts), "error packages/web/src/index.ts:3 ';' expected.")
	}
}
