package integrity

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/result"
)

// Tests are what the stages reported at the base, and now.
type Tests struct {
	// A stage in Base that is not in Now has vanished, with its tests.
	Base, Now []TestRun
	// BaseAgain is a second run, at the base, of the stages that [Tests.NeedSecondRun]
	// names. It shows the names that change from run to run.
	BaseAgain []TestRun
	// Rejudged holds, by stage, the runs on the new code with the base's judges.
	Rejudged map[string]*Rejudged
	// Partial means that some stages are not in this run, so that a test may have moved out of its sight.
	Partial bool
}

// NeedSecondRun names the stages that have lost tests and have new ones in the same class.
// Only a second run at the base can tell those from tests whose names are never the same.
func (tests Tests) NeedSecondRun() []string {
	var names []string
	for _, r := range compareStages(tests) {
		classes := map[string]bool{}
		for _, t := range r.fresh {
			classes[shape(t.Class)] = true
		}
		replaced := func(t result.TestCase) bool {
			return len(r.lost) <= len(r.fresh) && tests.Rejudged[r.base.Stage].covers(idOf(t))
		}
		doubted := func(t result.TestCase) bool {
			return classes[shape(t.Class)] && !replaced(t)
		}
		if !r.now.CutShort && slices.ContainsFunc(r.lost, doubted) {
			names = append(names, r.base.Stage)
		}
	}
	return names
}

// A TestRun is what one stage reported.
type TestRun struct {
	Stage  string
	Cases  []result.TestCase
	Counts *result.TestCounts
	// CutShort means that a failure may have kept tests from running. In Now, it is
	// a failure that the base does not have, which fails the run anyway.
	CutShort bool
	// Advisory means that a test may fail there, and the run still pass.
	Advisory bool
	// Broken names, in Base, the files whose errors kept the tests from being built.
	Broken []string
}

// NamesAll reports whether the tool named every test that it counted.
func (r TestRun) NamesAll() bool {
	var listed result.TestCounts
	for _, t := range r.Cases {
		switch t.Outcome {
		case result.TestPassed:
			listed.Passed++
		case result.TestFailed:
			listed.Failed++
		}
	}
	if r.Counts == nil {
		return true
	}
	asMany := listed.Passed >= r.Counts.Passed && listed.Failed >= r.Counts.Failed
	return asMany && (listed.Passed > 0 || !r.Counts.OnlyOnFailure)
}

func (r TestRun) namesPasses() bool {
	return slices.ContainsFunc(r.Cases, func(t result.TestCase) bool { return t.Outcome == result.TestPassed })
}

func (r TestRun) counts() result.TestCounts {
	if r.Counts == nil {
		return result.TestCounts{}
	}
	return *r.Counts
}

func (r TestRun) ran() int { return r.counts().Passed + r.counts().Failed }

func runOf(runs []TestRun, stage string) (TestRun, bool) {
	i := slices.IndexFunc(runs, func(r TestRun) bool { return r.Stage == stage })
	if i < 0 {
		return TestRun{Stage: stage}, false
	}
	return runs[i], true
}

// StandsForFile recognises the failed test that a runner makes up for a file or class
// that it cannot load or set up. Once that is mended, the real tests take its place.
func StandsForFile(t result.TestCase) bool {
	madeUp := []string{
		"", "initializationError", "classMethod", "executionError", "setUpClass", "setUpModule", "tearDownClass",
		"tearDownModule",
	}
	module := "." + strings.ReplaceAll(strings.TrimSuffix(t.Path, ".py"), "/", ".")
	switch {
	case t.Outcome != result.TestFailed:
		return false
	case slices.Contains(madeUp, t.Name), t.Class == "unittest.loader._FailedTest", mochaHook().MatchString(t.Name):
		return true
	case strings.HasSuffix(t.Path, ".py"):
		// A real test may bear its module's name too, but then its class is that module.
		return strings.HasSuffix(module, "."+t.Name) && !strings.Contains(t.Class, t.Name)
	}
	return t.Path != "" && path.Base(t.Name) == path.Base(t.Path)
}

var mochaHook = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:before|after) (?:all|each)" hook`)
})
