package ruby

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	// Under --verbose, test-unit prints the name of a test when it begins, and its seconds when it ends.
	testUnitBegan       = kit.LazyRegexp(`^(?:  )+(test[_:][^\t]*?):(?:\t|$)|^(?:  )+(test_\w+):`)
	testUnitEnded       = kit.LazyRegexp(`: \(\d+\.\d+\)$`)
	testUnitDeclaration = kit.LazyRegexp(`\bdef (test_\w+)`)
)

const (
	// testUnitExited follows a place, in the line that the sandbox has Ruby print after an exit.
	testUnitExited  = ": error: test-unit exited here before its last test was over"
	testUnitStopped = "test-unit ended before its last test did; see that no test exits the process"
)

// testUnitRuns finds the runs that a test ended. After exit, test-unit prints the totals
// so far as if they were all. After exit! it prints nothing more.
type testUnitRuns struct {
	// open are the runs that have not finished. There are several if a test starts another runner.
	open  []testUnitRun
	above string
}

type testUnitRun struct {
	// class is the last heading, which only a verbose run has. test has begun and not ended.
	class, test string
}

func (r *testUnitRuns) line(text string) {
	above := r.above
	r.above = text
	if text == "Started" && strings.Contains(above, "Loaded suite ") && len(r.open) < kit.MaxOutline {
		r.open = append(r.open, testUnitRun{})
		return
	}
	if len(r.open) == 0 {
		return
	}
	run := &r.open[len(r.open)-1]
	switch isVerbose := run.class != ""; {
	case run.test != "":
	case strings.HasPrefix(text, "Finished in "):
		r.open = r.open[:len(r.open)-1]
		return
	case isVerbose && testUnitBegan().MatchString(text):
		m := testUnitBegan().FindStringSubmatch(text)
		run.test = kit.Clip(m[1]+m[2], kit.MaxMessage)
	case (isVerbose || above == "Started") && strings.HasSuffix(text, ":") && !kit.Indented(text):
		run.class = kit.Clip(strings.TrimSuffix(text, ":"), kit.MaxMessage)
	}
	if strings.HasSuffix(text, ")") && testUnitEnded().MatchString(text) {
		r.endTest()
	}
}

// endTest ends the innermost test, and with it any run that it started.
func (r *testUnitRuns) endTest() {
	for i := len(r.open) - 1; i >= 0; i-- {
		if r.open[i].test != "" {
			r.open[i].test, r.open = "", r.open[:i+1]
			return
		}
	}
}

// exitedAt reports an exit, unless a verbose run has shown the test that it ended.
func (r *testUnitRuns) exitedAt(place string, out *kit.Collector) {
	if len(r.open) > 0 {
		return
	}
	f := kit.TestFailure("", "")
	f.Message = testUnitStopped
	f.Location, _ = kit.Position(place)
	out.Add(f)
}

func (r *testUnitRuns) failUnfinished(out *kit.Collector) {
	declared := kit.DeclaredTests(out.Project, testUnitDeclaration, ".rb")
	for _, run := range r.open {
		f := kit.TestFailure("", "")
		f.Message = testUnitStopped
		if run.test != "" {
			f.TestClass, f.TestName = run.class, run.test
			out.Test(result.TestCase{Class: run.class, Name: run.test, Outcome: result.TestFailed})
			if all := declared(run.test); len(all) == 1 {
				f.Places = all
			}
		}
		out.Add(f)
	}
	r.open = nil
}
