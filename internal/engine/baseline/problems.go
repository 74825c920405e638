package baseline

import (
	"cmp"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/result"
)

// markProblems marks each of an outcome's problems new, existing or unknown, and
// reports whether the stage fails just as it did at the base.
func markProblems(stage *dsl.Stage, o cache.Outcome, atBase outcomes, renames map[string]string) (asAtBase bool) {
	old, ran := atBase[stage.Name]
	// A base that was stopped, or that no parser understood, may have had any problem.
	incomplete := old.Report.Cause != "" || old.Report.OmittedProblems > 0
	blind := ran && (incomplete || slices.ContainsFunc(old.Problems, isUnparsed))
	// One that did not build shows nothing of what comes after that.
	unbuilt := !old.Report.OK && slices.ContainsFunc(old.Problems, keepsTestsFromRunning)
	for i, p := range o.Problems {
		later := unbuilt && p.Severity == result.SeverityError && p.Category == result.CategoryTest
		if o.Problems[i].Baseline = result.BaselineNew; blind || later || o.Report.Code.Unverified() {
			o.Problems[i].Baseline = result.BaselineUnknown
		}
	}
	markExisting(o.Problems, old.Problems, renames)

	now, was := o.Report, old.Report
	return now.Status == result.StatusFailed && now.Code == was.Code && now.OmittedProblems == 0 &&
		now.ExitCode != nil && reflect.DeepEqual(now.ExitCode, was.ExitCode) &&
		failedTests(now) <= failedTests(was) &&
		!slices.ContainsFunc(o.Problems, func(p result.Problem) bool {
			counts := p.Severity == result.SeverityError || p.Severity == stage.FailOn
			return counts && p.Baseline != result.BaselineExisting
		})
}

func failedTests(stage result.Stage) int {
	if stage.Tests == nil {
		return 0
	}
	return stage.Tests.Failed
}

func isUnparsed(p result.Problem) bool {
	// With no column and no severity, it may be a line of a log, and the failure something else.
	mayBeLog := p.Kind == result.KindLocatedMessage && p.Column == 0
	return mayBeLog || p.Category == result.CategoryCommand && p.Severity == result.SeverityError
}

// markExisting pairs problems with the base's, one to one, so that a second copy
// of an old problem is new. Those that have not moved are paired first.
func markExisting(problems, old []result.Problem, renames map[string]string) {
	renamed := map[string]bool{}
	for _, name := range renames {
		renamed[name] = true
	}
	exact, anywhere := map[place]int{}, map[place]int{}
	for _, p := range old {
		at := placeOf(p, cmp.Or(renames[p.Path], p.Path), renamed)
		anywhere[at]++
		at.line = p.Line
		exact[at]++
	}
	for _, unmovedOnly := range []bool{true, false} {
		for i, p := range problems {
			at := placeOf(p, p.Path, renamed)
			here := place{at.identity, at.path, p.Line}
			hasMatch := anywhere[at] > 0 && (!unmovedOnly || exact[here] > 0)
			if p.Baseline != result.BaselineExisting && !isUnparsed(p) && hasMatch {
				anywhere[at]--
				exact[here]--
				problems[i].Baseline = result.BaselineExisting
			}
		}
	}
}

// A place is a problem's identity, and where it stands in the tree being verified.
type place struct {
	identity, path string
	line           int
}

func placeOf(p result.Problem, pathNow string, renamed map[string]bool) place {
	switch {
	case p.TestName != "" && renamed[pathNow]:
		// A class is often named after its file, and what it adds to that name remains.
		file := strings.TrimSuffix(path.Base(p.Path), path.Ext(p.Path))
		if _, inner, named := strings.Cut(p.TestClass, file); named {
			p.TestClass = inner
		}
	case p.TestName != "":
		pathNow = "" // a test may fail in another frame
	}
	if p.TestName != "" {
		// A test may fail at the base only for want of an ignored file, which must not excuse a failed assertion.
		p.Rule += exceptionName().FindString(p.Message)
	}
	return place{identity: annotate.Identity(p), path: pathNow}
}

var exceptionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.$]*(Error|Exception)\b`) })
