package parsers

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/verify/result"
)

// Some recordings hold the reports of their run, too.
func TestALogAndItsReportsShowEachFaultOnce(t *testing.T) {
	tried := 0
	for _, r := range recordings(t) {
		files, _ := filepath.Glob(filepath.Join(r.folder, "*.xml"))
		if len(files) == 0 {
			continue
		}
		tried++
		var reports []Findings
		for _, file := range files {
			report, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			reports = append(reports, mustParse(t, auto, string(report), r.opts))
		}
		log := mustParse(t, r.parser, string(r.output), r.opts)
		merged := Merge([]Findings{log}, reports)
		merged.Problems = slices.DeleteFunc(merged.Problems, func(p result.Problem) bool {
			return p.Kind == result.KindFlakyTest // only a report tells of these
		})
		if len(merged.Problems) != len(log.Problems) {
			t.Errorf("%s: %d problems became %d", r.folder, len(log.Problems), len(merged.Problems))
		}
		if log.Counts != nil {
			log.Counts.OnlyOnFailure = false // a report is written either way
			wantCounts(t, merged, *log.Counts)
		}
		for _, p := range merged.Problems {
			listed := slices.ContainsFunc(merged.Tests,
				func(c result.TestCase) bool { return c.Class == p.TestClass && c.Name == p.TestName })
			if p.Line == 0 || p.Category == result.CategoryTest && !listed {
				t.Errorf("%s: no line, or not among the tests: %+v", r.folder, p)
			}
		}
	}
	if tried == 0 {
		t.Fatal("no recording has reports")
	}
}

func TestMergeJoinsOneToolsTwoStreams(t *testing.T) {
	stdout := mustParse(t, "gradle", "CartTest > adds() FAILED\n    java.lang.AssertionError\n", Options{})
	stderr := mustParse(t, "gradle",
		"3 tests completed, 1 failed\n* What went wrong:\n> There were failing tests.\n* Try:\n", Options{})
	wantProblems(t, stderr, "error :0 There were failing tests.")
	merged := Merge([]Findings{stdout, stderr}, []Findings{mustParse(t, "junit", "<testsuites/>", Options{})})
	wantProblems(t, merged, "error :0 java.lang.AssertionError")
	wantCounts(t, merged, result.TestCounts{Passed: 2, Failed: 1})
}

func TestMergeKeepsAFailureThatTheReportsLack(t *testing.T) {
	log := mustParse(t, "maven", "[ERROR] shop.CartTest.adds -- Time elapsed: 1 s <<< ERROR!\nboom\n", Options{})
	report := mustParse(t, "junit", `<testsuite><testcase classname="shop.TaxTest" name="rounds"/></testsuite>`,
		Options{})
	wantProblems(t, Merge([]Findings{log}, []Findings{report}), "error :0 boom")
}

func TestMergeKeepsTheWorseSeverity(t *testing.T) {
	log := mustParse(t, "maven", "[WARNING] A.java:[3,8] (imports) UnusedImports: Unused import.\n", Options{})
	report := `<checkstyle><file name='A.java'><error line='3' column='8' severity='error' message='Unused ` +
		`import.'/></file></checkstyle>`
	wantProblems(t, Merge([]Findings{log}, []Findings{mustParse(t, auto, report, Options{})}),
		"error A.java:3 Unused import.")
}
