package failfirst_test

import (
	"slices"
	"testing"
	"time"

	"example.com/verify/internal/engine/failfirst"
	"example.com/verify/internal/testtool"
	"example.com/verify/result"
)

func byFile() *testtool.Tool {
	return &testtool.Tool{Group: func(t result.TestCase) string { return t.Path }, Startup: time.Second}
}

// ran returns a run of one test in each file. Those in failed fail, with their messages.
func ran(took map[string]time.Duration, failed map[string]string) failfirst.Run {
	run := failfirst.Run{Report: result.Stage{Outcome: result.Outcome{OK: true, Tests: &result.TestCounts{}}}}
	for file, took := range took {
		test := result.TestCase{Class: file, Name: "test", Path: file, Outcome: result.TestPassed, Took: took}
		if message, fails := failed[file]; fails {
			test.Outcome, run.Report.OK, run.Report.Code = result.TestFailed, false, result.CodeExitNonzero
			run.Problems = append(run.Problems, result.Problem{
				Category: result.CategoryTest, Severity: result.SeverityError,
				TestClass: file, TestName: "test", Message: message,
			})
		}
		run.Report.TestCases = append(run.Report.TestCases, test)
		run.Report.DurationMs += took.Milliseconds()
	}
	return run
}

func suite() map[string]time.Duration {
	return map[string]time.Duration{
		"test_cart.py": time.Second, "test_till.py": time.Second, "test_tax.py": time.Second,
		"test_slow.py": 37 * time.Second,
	}
}

func after(failed map[string]string) failfirst.Record {
	return failfirst.Record{}.AfterWhole(byFile(), ran(suite(), failed), failfirst.Run{})
}

func editing(files ...string) failfirst.Sources {
	texts := map[string]string{"test_till.py": "import cart"}
	read := func(name string) []byte { return []byte(texts[name]) }
	return failfirst.Sources{Edited: files, Sources: testtool.Sources{Read: read}}
}

func TestChoose(t *testing.T) {
	slowFails := map[string]string{"test_slow.py": "no"}
	for name, c := range map[string]struct {
		record failfirst.Record
		edited string
		want   []string
	}{
		"named after the edit, then mentioning it": {after(nil), "cart.py", []string{"test_cart.py", "test_till.py"}},
		"the edited test":                          {after(nil), "test_tax.py", []string{"test_tax.py"}},
		"nothing near":                             {after(nil), "other.py", nil},
		"near, but over a tenth":                   {after(nil), "slow.py", nil},
		"a failure, whatever it takes": {
			after(slowFails), "tax.py", []string{"test_slow.py", "test_tax.py"},
		},
	} {
		if got := c.record.Choose(byFile(), editing(c.edited)).Groups; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestATestThatFailedOnlyApartIsNotChosenAgain(t *testing.T) {
	early := ran(map[string]time.Duration{"test_tax.py": time.Second}, map[string]string{"test_tax.py": "no"})
	record := after(nil).AfterWhole(byFile(), ran(suite(), nil), early)
	if got := record.Choose(byFile(), editing("tax.py")).Groups; got != nil {
		t.Errorf("got %q", got)
	}
}

func TestWeigh(t *testing.T) {
	failure := func(file, message string) failfirst.Run {
		return ran(map[string]time.Duration{file: time.Second}, map[string]string{file: message})
	}
	tax, failed := failure("test_tax.py", "2 != 1"), after(map[string]string{"test_tax.py": "2 != 1"})
	once := after(nil).AfterEarlyFailure(byFile(), tax, failfirst.NeedsControl)
	twice := once.AfterEarlyFailure(byFile(), tax, failfirst.NeedsControl)
	lowCoverage := failure("test_tax.py", "coverage is under 90%")
	lowCoverage.Problems[0].Category = result.CategoryCommand
	for name, c := range map[string]struct {
		record   failfirst.Record
		early    failfirst.Run
		isEdited bool
		want     failfirst.Evidence
	}{
		"as among the rest":           {failed, tax, true, failfirst.Conclusive},
		"in another way":              {failed, failure("test_tax.py", "KeyError"), true, failfirst.NeedsControl},
		"for the first time":          {after(nil), tax, true, failfirst.NeedsControl},
		"again, with no edit":         {once, tax, false, failfirst.Inconclusive},
		"a third time":                {twice, tax, true, failfirst.Inconclusive},
		"a test that the stage lacks": {after(nil), failure("test_manual.py", "no"), true, failfirst.Inconclusive},
		"no test is at fault":         {after(nil), lowCoverage, true, failfirst.Inconclusive},
	} {
		if got := c.record.Evaluate(c.early, c.isEdited); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestStagesThatFailedComeFirstAndThenTheQuickest(t *testing.T) {
	records := []failfirst.Record{{Took: 2}, {Took: 1}, {Took: 3, Failed: true}}
	if slices.SortFunc(records, failfirst.Compare); records[0].Took != 3 || records[1].Took != 1 {
		t.Errorf("got %v", records)
	}
}
