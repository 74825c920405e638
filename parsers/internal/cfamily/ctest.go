package cfamily

import (
	"cmp"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	ctestStart  = kit.LazyRegexp(`^ +Start +\d+: `)
	ctestResult = kit.LazyRegexp(`^ *(?:\d+/\d+ )?Test +#(\d+): (.+?) \.*(?:   (Passed)|(.*?)\*\*\*(.*?)) +[\d.]+ sec$`)
	ctestListed = kit.LazyRegexp(`^\s+(\d+) - (.+) \((.+)\)`)
	ctestTotals = kit.LazyRegexp(`^\d+% tests passed(?:, \d+ tests? failed)? out of \d+`)
	gtestMacro  = kit.LazyRegexp(`TEST(?:_[FP])?\(\s*(\w+)\s*,\s*(\w+)\s*\)`)
)

// ctest reads CTest, and a test binary that is run without it. Under CTest a
// test is what CTest calls one, since it shows the cases inside only on failure.
type ctest struct {
	out      *kit.Collector
	declared func(name string) []kit.Place
	direct   cTestOutput

	running, summarised, listing bool
	tests                        []*ctestTest
	byNumber                     map[string]*ctestTest
	// current is the failed test whose output follows.
	current *ctestTest
	// logFile holds the output of all tests, once they have run.
	logFile string
}

type ctestTest struct {
	name    string
	outcome result.TestOutcome
	// reason is CTest's word for a failure. It outlasts a later pass, which the test may have printed itself.
	reason string
	output *cTestOutput
}

func newCTest(out *kit.Collector) *ctest {
	return &ctest{out: out, declared: kit.DeclaredTests(out.Project, gtestMacro, ".cc", ".cpp", ".cxx"),
		byNumber: map[string]*ctestTest{}}
}

func (c *ctest) Line(text string) bool {
	switch {
	case strings.HasSuffix(text, " sec") && c.result(text):
	case strings.Contains(text, " Start ") && ctestStart().MatchString(text):
		number, name, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "Start"), ": ")
		c.test(strings.TrimSpace(number), name)
		c.running, c.current = true, nil
	case strings.HasPrefix(text, "Test project "):
		c.End()
		c.logFile = strings.TrimPrefix(text, "Test project ") + "/Testing/Temporary/LastTest.log"
	case text == "The following tests FAILED:":
		c.listing = true
	case c.listing && c.listed(text):
	case !c.running:
		return c.direct.line(text)
	case strings.Contains(text, "% tests passed") && ctestTotals().MatchString(text):
		c.running, c.summarised, c.current = false, true, nil
	case c.current != nil:
		c.current.print(text)
	default:
		number, printed, _ := strings.Cut(text, ":") // --verbose
		if t := c.byNumber[number]; t != nil &&
			!kit.HasAnyPrefix(printed, " Test command: ", " Working Directory: ", " Test timeout computed") {
			t.print(strings.TrimPrefix(printed, " "))
		}
	}
	return true
}

func (t *ctestTest) print(text string) {
	if t.output == nil {
		t.output = &cTestOutput{}
	}
	t.output.line(text)
}

func (c *ctest) test(number, name string) *ctestTest {
	t := c.byNumber[number]
	if t == nil {
		name, _, _ = strings.Cut(name, "  # ") // a parameter's value, which may hold an address
		if t = (&ctestTest{name: strings.Clone(name)}); len(c.tests) < kit.MaxTests {
			c.tests, c.byNumber[strings.Clone(number)] = append(c.tests, t), t
		}
	}
	return t
}

func (c *ctest) result(text string) bool {
	m := ctestResult().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	t, status := c.test(m[1], m[2]), kit.Squeeze(m[5])
	switch c.running, c.current = true, nil; {
	case m[3] != "":
		if t.outcome = result.TestPassed; t.reason == "" {
			t.output = nil
		}
	case status == "Skipped", status == "Not Run (Disabled)":
		t.outcome = result.TestSkipped
	default:
		t.outcome, t.reason = result.TestFailed, cmp.Or(m[4], strings.TrimPrefix(status, "Exception: "), "Failed")
		if t.output == nil {
			c.current = t
		}
	}
	return true
}

// listed reads a line of the closing list of failures, which has the last word.
func (c *ctest) listed(text string) bool {
	m := ctestListed().FindStringSubmatch(text)
	if c.listing = m != nil; c.listing {
		t := c.test(m[1], m[2])
		t.outcome, t.reason = result.TestFailed, m[3]
	}
	return c.listing
}

func (c *ctest) End() {
	c.reportDirect()
	c.failExited()
	for _, t := range c.tests {
		if t.outcome == "" || t.reason != "" && !c.summarised {
			t.outcome = result.TestFailed
		}
		c.out.Test(result.TestCase{Name: t.name, Outcome: t.outcome})
		if t.outcome == result.TestFailed {
			c.report(t)
		}
	}
	*c = ctest{out: c.out, declared: c.declared, byNumber: map[string]*ctestTest{}}
}

// report gives a finding for each case that failed inside a test, or else one for the test.
func (c *ctest) report(t *ctestTest) {
	output := cmp.Or(t.output, &cTestOutput{})
	var failed []*cCase
	for _, one := range output.finish() {
		if one.outcome == result.TestFailed {
			failed = append(failed, one)
		}
	}
	for _, one := range failed {
		f := c.failure("", t.name, one)
		if len(output.cases) > 1 {
			f.Message = one.name + ": " + f.Message
		}
		c.out.Add(f)
	}
	if len(failed) == 0 {
		f := c.failure("", t.name, &cCase{name: t.name, printed: output.loose})
		if len(f.Places) == 0 || f.Message == "" {
			f.Message = strings.TrimSuffix(cmp.Or(t.reason, "the test did not finish")+": "+f.Message, ": ")
		}
		c.out.Add(f)
	}
}

func (c *ctest) reportDirect() {
	for _, one := range c.direct.finish() {
		class, name, ok := strings.Cut(one.name, ".")
		if !ok || c.direct.catch {
			class, name = "", one.name
		}
		c.out.Test(result.TestCase{Class: class, Name: name, Outcome: one.outcome})
		if one.outcome == result.TestFailed {
			c.out.Add(c.failure(class, name, one))
		}
	}
	if c.direct.totals != nil {
		c.out.Summary(*c.direct.totals)
	}
}

func (c *ctest) failure(class, name string, one *cCase) kit.Finding {
	f := kit.TestFailure(class, name)
	one.explain(&f)
	if c.out.Project.Locate(kit.Finding{Places: f.Places}).Path == "" {
		suite, test, _ := strings.Cut(one.name, ".")
		test, _, _ = strings.Cut(test, "/")
		f.Places = append(f.Places, c.declared(suite[strings.LastIndexByte(suite, '/')+1:]+"."+test)...)
	}
	return f
}
