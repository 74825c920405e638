package kit

import (
	"cmp"
	"io"
	"strings"

	"example.com/verify/result"
)

// The most that one command's findings list. The rest are only counted.
const (
	MaxProblems = 100_000
	MaxTests    = 500_000
)

// KindStepFailed is a build tool's word that a step failed, such as "There were
// failing tests". It is a problem only if nothing else of its category says why.
const KindStepFailed result.Kind = "STEP_FAILED"

// KindLint is the kind of a linter's problem, where we know only the format that it wrote.
const KindLint result.Kind = "LINT_ERROR"

// A Finding is a problem whose place is not settled yet. Its Location is as the
// tool printed it, and is kept even if the project has no such file.
type Finding struct {
	result.Problem
	// Places are candidates, best first. The first in the project's own code replaces the Location.
	Places []Place
	// Near names the folder or module that settles a choice between files of one name.
	Near string
	// Distinct keeps the finding even if it repeats another, as two cases of a report may.
	Distinct bool
}

// TestFailure starts the finding of a failed test.
func TestFailure(class, name string) Finding {
	return Finding{Problem: result.Problem{
		Kind: result.KindTestFailure, Category: result.CategoryTest, Severity: result.SeverityError,
		TestClass: class, TestName: name,
	}}
}

// UnusableLine is the finding for a line of a tool's JSON that is cut short or malformed.
func UnusableLine(tool string, err error) Finding {
	return Finding{Problem: result.Problem{
		Kind: result.KindReportUnusable, Category: result.CategoryCommand,
		Message: "not a usable " + tool + " report: " + err.Error(),
	}}
}

// A Collector takes what one tool's parser finds.
type Collector struct {
	*Collection
	tally *Tally
}

// Add records a finding. Its severity is error unless it says otherwise.
func (c *Collector) Add(f Finding) {
	p := f.Problem
	p.Location = c.Project.Locate(f)
	p.Severity = cmp.Or(p.Severity, result.SeverityError)
	p.Message = Clip(cmp.Or(strings.TrimSpace(p.Message), FirstLine(p.Detail), p.Rule, "failed with no message"),
		MaxMessage)
	if !f.Distinct && c.repeats(p) {
		return
	}
	if p.Detail = Clip(strings.TrimRight(strings.TrimLeft(p.Detail, "\n"), " \t\n"),
		MaxDetail); strings.TrimSpace(p.Detail) == p.Message {
		p.Detail = ""
	}
	for _, text := range []*string{&p.Path, &p.Rule, &p.TestClass, &p.TestName, &p.Expected, &p.Actual} {
		*text = Clip(*text, MaxMessage)
	}
	c.problems.Add(p)
}

// ReadLine reads a document that stands on one line of a log, and reports whether it could.
func (c *Collector) ReadLine(text string, read func(io.Reader, *Collector) error) bool {
	err := read(strings.NewReader(text), c)
	c.Documented = c.Documented || err == nil
	return err == nil
}

// RequireLine is readLine for a line that is surely the tool's, and so a problem if it is broken.
func (c *Collector) RequireLine(text, tool string, read func(io.Reader, *Collector) error) {
	if err := read(strings.NewReader(text), c); err != nil {
		c.Add(UnusableLine(tool, err))
	}
	c.Documented = true
}

// Test records a test's outcome. Its Path is as printed. A failure needs a finding too.
func (c *Collector) Test(t result.TestCase) {
	CountOutcome(&c.tally.Listed, t.Outcome)
	c.tally.Spoke = true
	if len(c.Tests) == MaxTests {
		return
	}
	if t.Path != "" {
		t.Path, _ = c.Project.Find(Place{Location: result.Location{Path: t.Path}}, "")
	}
	t.Class, t.Name, t.Path = Clip(t.Class, MaxMessage), Clip(t.Name, MaxMessage), Clip(t.Path, MaxMessage)
	c.Tests = append(c.Tests, t)
}

// Summary adds the totals that the tool printed for one run. They may include
// the tests that it listed, which are not counted twice.
func (c *Collector) Summary(totals result.TestCounts) {
	c.tally.Summed = AddCounts(c.tally.Summed, totals)
	c.tally.Spoke = true
}

// Omit counts a problem that the parser had no room to hold.
func (c *Collector) Omit() { c.problems.omitted++ }

// CountUnlisted counts tests that the tool named and the parser had no room to hold.
func (c *Collector) CountUnlisted(counts result.TestCounts) {
	c.tally.Listed = AddCounts(c.tally.Listed, counts)
}
