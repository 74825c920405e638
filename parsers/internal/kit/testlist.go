package kit

import (
	"example.com/verify/result"
)

// A TestList holds back the tests of a tool that speaks of one test several
// times, so that each is listed once. Its zero value is empty.
type TestList struct {
	Tests []result.TestCase
	index map[[2]string]int
}

// List adds a test, even if another has its name.
func (r *TestList) List(t result.TestCase) {
	if len(r.Tests) == MaxTests {
		return
	}
	if r.index == nil {
		r.index = map[[2]string]int{}
	}
	t.Class, t.Name, t.Path = Clip(t.Class, MaxMessage), Clip(t.Name, MaxMessage), Clip(t.Path, MaxMessage)
	r.index[[2]string{t.Class, t.Name}] = len(r.Tests)
	r.Tests = append(r.Tests, t)
}

// Settle adds a test, or corrects the last of its name. An outcome only gets
// worse, so nothing that a test prints can undo its failure.
func (r *TestList) Settle(t result.TestCase) {
	i, listed := r.index[[2]string{Clip(t.Class, MaxMessage), Clip(t.Name, MaxMessage)}]
	switch {
	case !listed:
		r.List(t)
	case r.Tests[i].Outcome == result.TestPassed || t.Outcome == result.TestFailed:
		r.Tests[i].Outcome = t.Outcome
	}
}

// HandTo gives out the tests, and empties the list.
func (r *TestList) HandTo(out *Collector) {
	for _, t := range r.Tests {
		out.Test(t)
	}
	*r = TestList{}
}
