package formats

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/parsers/internal/javascript"
	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// maxHeld bounds the cases of one suite that wait for a rerun.
const maxHeld = 50_000

// An attempt is one <testcase>.
type attempt struct {
	test result.TestCase
	line string
	// failure is set if the test failed, and if it passed only when it was repeated.
	failure *kit.Finding
	isGo    bool
}

// reruns holds the cases of a suite, since gotestsum, Gradle and pytest write each
// run of a repeated test as a case of its own.
type reruns struct {
	out *kit.Collector
	// pytest writes a failed run that it repeated as if it had passed.
	pytest bool
	held   []attempt
	latest map[attempt]int
}

func (r *reruns) add(a attempt) {
	key := attempt{test: result.TestCase{Class: a.test.Class, Name: a.test.Name, Path: a.test.Path}, line: a.line}
	if i, seen := r.latest[key]; seen && r.repeat(&r.held[i], a) {
		return
	}
	if len(r.held) == maxHeld {
		r.flush()
	}
	if r.latest == nil {
		r.latest = map[attempt]int{}
	}
	r.latest[key] = len(r.held)
	r.held = append(r.held, a)
}

// repeat folds a later case into an earlier one of the same name, and reports whether it is a rerun of that.
func (r *reruns) repeat(earlier *attempt, later attempt) bool {
	switch was := earlier.test.Outcome; {
	case was == result.TestPassed && r.pytest:
		if later.test.Outcome == result.TestPassed {
			f := kit.TestFailure(later.test.Class, later.test.Name)
			f.Location = kit.SpelledAt(r.out.Project, later.test.Path, "def "+function(later.test.Name)+"(")
			later.failure = &f
		}
		*earlier = later
	case was != result.TestFailed || !r.isUnique(*earlier):
		return false
	case later.test.Outcome == result.TestPassed:
		earlier.test.Outcome = result.TestPassed
	default:
		return later.failure != nil && earlier.failure.Message == later.failure.Message &&
			slices.Equal(earlier.failure.Places, later.failure.Places) && len(later.failure.Places) > 0
	}
	return true
}

// isUnique reports whether no other test can bear the name of one that failed, so that a later case of
// that name is its rerun. Nothing else in a report marks a rerun, and in doubt the failure stands.
func (r *reruns) isUnique(a attempt) bool {
	project, name := r.out.Project, a.test.Name
	switch {
	case a.test.Class == "":
		return false
	case a.isGo: // a package and its external tests may each have a function of the name
		return declarationsInGo(project, a.test.Class, function(name)) <= 1
	case strings.ContainsAny(name, " ["): // a title, or a case with parameters
		return false
	case strings.HasSuffix(name, "()"): // a method, as JUnit 5 names it
		return !javascript.IsScript(a.test.Class) && !javascript.IsScript(a.test.Path)
	}
	// TestNG gives all the rows of a data provider one name, and JUnit 4 does not.
	source := project.Source(a.test.Path)
	return strings.Contains(source, "org.junit.Test") && strings.Count(source, " "+name+"()") == 1
}

// declarationsInGo counts the files that declare a test, in the folder of the package with an import path.
func declarationsInGo(project *kit.Locator, importPath, name string) int {
	counts, most := map[string]int{}, 0
	for _, file := range project.Files() {
		folder := path.Dir(file)
		fits := folder == "." || path.Base(folder) == path.Base(importPath)
		if fits && strings.HasSuffix(file, "_test.go") && strings.Contains(project.Source(file), "func "+name+"(") {
			counts[folder]++
			most = max(most, counts[folder])
		}
	}
	return most
}

// function returns a test's name less its parameters.
func function(name string) string {
	if end := strings.IndexAny(name, "([/"); end >= 0 {
		return name[:end]
	}
	return name
}

func (r *reruns) flush() {
	for _, a := range r.held {
		r.out.Test(a.test)
		if a.failure == nil {
			continue
		}
		f := *a.failure
		if a.test.Outcome == result.TestPassed {
			f.Kind, f.Severity = result.KindFlakyTest, result.SeverityWarning
			f.Message = strings.TrimSuffix("the test is flaky, and passed only on a rerun: "+f.Message, ": ")
		}
		r.out.Add(f)
	}
	r.held, r.latest = nil, nil
}
