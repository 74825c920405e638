package javascript

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	nodeSeparator = " > "
	// maxOutputLines is how many lines are kept of what a file printed before it crashed.
	maxOutputLines = 64
)

// nodeTest reads the reporters of "node --test". A test's class is its suites.
// Results are held to the end, because later lines say what a failure meant.
type nodeTest struct {
	out     *kit.Collector
	results []*nodeResult
	suites  kit.Outline
	// stray is a ring of the last lines that no reporter wrote, and strays their number.
	stray  [maxOutputLines]string
	strays int
	// totals are those of the run whose results start at runStart.
	totals   result.TestCounts
	runStart int
	// totalled says that a run came to its end, and filtered that its command line left tests out.
	totalled, filtered bool
	tap                nodeTAP
	spec               nodeSpec
	dots               nodeDots
}

// A nodeResult is the end of a test, a suite or a whole file.
type nodeResult struct {
	test result.TestCase
	// parent says that it holds other tests, and isOutput that the totals showed it to be a test's own output.
	parent, isOutput bool
	declared         result.Location
	// fault is its error, and crash what was printed before a file failed.
	fault, crash     string
	expected, actual string
}

func newNodeTest(out *kit.Collector) kit.LogParser {
	n := &nodeTest{out: out}
	n.dots.command(strings.Join(out.Project.Command, " "))
	return n
}

func (n *nodeTest) Line(text string) bool {
	if n.tapLine(text) {
		// Before Node's first test, a comment may as well be the name of one of tape's. One
		// with a colon is kept, since another parser could take it for a diagnostic.
		return len(n.results) > 0 || !strings.HasPrefix(text, "# ") || strings.Contains(text, ":")
	}
	if n.specLine(text) || n.dots.line(text) {
		return true
	}
	if kit.HasAnyPrefix(text, "ℹ Error: ", "# Error: ") &&
		strings.Contains(text, " coverage does not meet threshold of ") {
		n.out.Add(kit.LowCoverage(kit.LastPart(text, "Error: ")))
		return true
	}
	if kit.HasAnyPrefix(text, "> ", "$ ", "node ") { // npm, Yarn and make echo a script
		n.filtered = n.filtered || filtersTests(text)
		n.dots.command(text)
	}
	n.keepOutput(strings.TrimPrefix(text, "ℹ "))
	return false
}

func (n *nodeTest) keepOutput(text string) {
	n.stray[n.strays%maxOutputLines] = text
	n.strays++
}

// record starts the result of a test at a depth of nesting.
func (n *nodeTest) record(depth int, name string, outcome result.TestOutcome) *nodeResult {
	n.suites = n.suites.Above(depth)
	r := &nodeResult{test: result.TestCase{
		Class: kit.Clip(strings.Join(n.suites, nodeSeparator), kit.MaxMessage), Name: kit.Clip(name, kit.MaxMessage),
		Outcome: outcome,
	}}
	if r.isFile() && outcome == result.TestFailed {
		var crash kit.Excerpt
		for i := max(0, n.strays-maxOutputLines); i < n.strays; i++ {
			crash.Add(n.stray[i%maxOutputLines])
		}
		r.crash = crash.String()
	}
	if n.strays = 0; len(n.results) < kit.MaxTests {
		n.results = append(n.results, r)
	}
	return r
}

func (r *nodeResult) isFile() bool {
	return r.test.Class == "" && IsScript(r.test.Name) &&
		(kit.IsAbsolute(kit.Slashed(r.test.Name)) || r.declared.Line <= 1)
}

// total reads a line of the totals, less its mark.
func (n *nodeTest) total(text string) bool {
	switch word, value, _ := strings.Cut(text, " "); word {
	case "tests", "suites":
	case "pass":
		n.totals.Passed = kit.Number(value)
	case "fail", "cancelled":
		n.totals.Failed += kit.Number(value)
	case "skipped", "todo":
		n.totals.Skipped += kit.Number(value)
	case "duration_ms":
		for _, r := range n.results[n.runStart:] {
			r.isOutput = !n.tap.open && n.totals.Failed == 0 && r.test.Outcome == result.TestFailed
		}
		n.out.Summary(n.totals)
		n.totalled = true
		n.totals, n.runStart, n.suites, n.tap.open = result.TestCounts{}, len(n.results), nil, false
	default:
		return false
	}
	return true
}

func (n *nodeTest) End() {
	n.endTAP()
	n.endSpecFault()
	broken := map[string]bool{} // the suites that failed by a fault of their own, as in a hook
	for _, r := range n.results {
		if r.parent && r.hasOwnFault() {
			broken[strings.TrimPrefix(r.test.Class+nodeSeparator+r.test.Name, nodeSeparator)] = true
		}
	}
	for _, r := range n.results {
		switch failed := r.test.Outcome == result.TestFailed; {
		case r.isOutput:
		case r.parent:
			if r.hasOwnFault() {
				n.addFailure(r)
			}
		case r.isFile() && failed && (r.fault == "" || r.fault == "test failed"):
			n.addCrash(r)
		default:
			if kit.IsAbsolute(kit.Slashed(r.test.Name)) && r.isFile() {
				r.test.Name = kit.FromRoot(n.out.Project, r.test.Name)
			}
			n.out.Test(r.test)
			if failed && (!r.cancelled() || !withinAny(broken, r.test.Class)) {
				n.addFailure(r)
			}
		}
	}
	n.addUnfinished()
}

func (n *nodeTest) addUnfinished() {
	switch {
	case n.filtered:
	case n.totalled:
		var heard NodeResults
		for _, r := range n.results {
			heard.Add(n.out.Project, r.test.Name, r.test.Outcome)
		}
		heard.FailUnfinished(n.out, true)
	default:
		n.dots.failUnfinished(n.out)
	}
}

func (r *nodeResult) cancelled() bool {
	return strings.HasPrefix(r.fault, "test did not finish before its parent")
}

func (r *nodeResult) hasOwnFault() bool {
	return r.test.Outcome == result.TestFailed && r.fault != "" && !r.cancelled() && !r.blamesChildren()
}

func (r *nodeResult) blamesChildren() bool {
	count, rest, _ := strings.Cut(r.fault, " ")
	return kit.Number(count) > 0 && kit.HasAnyPrefix(rest, "subtest failed", "subtests failed")
}

// withinAny reports whether class is one of the suites, or lies in one.
func withinAny(suites map[string]bool, class string) bool {
	for !suites[class] {
		i := strings.LastIndex(class, nodeSeparator)
		if i < 0 {
			return false
		}
		class = class[:i]
	}
	return true
}

func (n *nodeTest) addCrash(r *nodeResult) {
	f := jsLoadFailure(kit.FromRoot(n.out.Project, r.test.Name), r.crash)
	if !jsErrorHead().MatchString(r.crash) {
		f.Message = "the test file's process failed"
	}
	if before, _, late := strings.Cut(f.Message, " generated asynchronous activity"); late {
		at, _ := kit.Position(kit.LastPart(before, `" at `))
		f.Places = append(f.Places, kit.Place{Location: at})
	}
	addJSFailure(n.out, f, r.test.Name, "")
}

func (n *nodeTest) addFailure(r *nodeResult) {
	f := jsFailure(r.test.Class, r.test.Name, r.fault)
	if r.expected != r.actual {
		f.Expected, f.Actual = r.expected, r.actual
	}
	if f.Location = r.declared; f.Path == "" && len(f.Places) > 0 {
		f.Location = f.Places[0].Location
	}
	n.out.Add(f)
}
