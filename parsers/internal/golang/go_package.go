package golang

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// maxGoMessages is how many messages of one test are kept: the first half and the last.
const maxGoMessages = 40

var goMessageHead = kit.LazyRegexp(`(?:^\t|    )(\S[^:]*\.go|[A-Za-z]:[^:]+\.go):(\d+):(?: (.*))?$`)

// A goPackage is one run of one package's test binary.
type goPackage struct {
	name   string
	failed bool
	// verbose means that tests announce their start, and over that the binary has given its verdict.
	verbose, over, unbuilt bool
	// events means that it is told in JSON.
	events bool

	// Past maxTests, tests holds only those that are running or have failed, and unlisted counts the rest.
	tests    []*goTest
	unlisted result.TestCounts
	byName   map[string]*goTest
	// current owns the lines that follow, and lastFailed a panic that follows.
	current, lastFailed *goTest
	// nesting are the results above this line, which indentation ties messages to.
	nesting []*goTest

	crash, race *kit.Excerpt
	inRace      bool
	loose       kit.LastLines
	// partial is an event's output that has no line end yet.
	partial string
}

// A goTest is a test, an example, a fuzz seed or a benchmark.
type goTest struct {
	name    string
	outcome result.TestOutcome
	running bool
	indent  int
	took    time.Duration
	// culprit is the last of its subtests to fail or be left running.
	culprit  *goTest
	messages []goMessage
	printed  kit.LastLines
	race     string
}

// A goMessage is one call of t.Log or t.Error, which look the same.
type goMessage struct {
	at     result.Location
	text   string
	indent int
}

func (p *goPackage) test(name string) *goTest {
	t := p.byName[name]
	if t == nil {
		t = &goTest{name: strings.Clone(name)}
		if p.byName == nil {
			p.byName = map[string]*goTest{}
		}
		if len(p.tests) < kit.MaxTests+kit.MaxProblems {
			p.tests, p.byName[t.name] = append(p.tests, t), t
		}
	}
	return t
}

// parent returns the test that started t. A subtest's own name may hold slashes.
func (p *goPackage) parent(name string) *goTest {
	for {
		i := strings.LastIndexByte(name[:min(len(name), kit.MaxMessage)], '/')
		if i < 0 {
			return nil
		}
		if name = name[:i]; p.byName[name] != nil {
			return p.byName[name]
		}
	}
}

func (p *goPackage) start(name string) *goTest {
	t := p.test(name)
	t.running, p.over, p.crash, p.nesting = true, false, nil, nil
	return t
}

// finish records an outcome. A failure stands, whatever is said later.
func (p *goPackage) finish(t *goTest, outcome result.TestOutcome) {
	t.running = false
	if t.outcome != result.TestFailed {
		t.outcome = outcome
	}
	if outcome != result.TestFailed {
		p.crash = nil // the binary lives, so that was only printed
	}
	if t.outcome != result.TestFailed {
		*t = goTest{name: t.name, outcome: t.outcome}
		p.unlist(t)
		return
	}
	p.lastFailed = t
	if parent := p.parent(t.name); parent != nil {
		parent.culprit = t
	}
}

// unlist counts and forgets a test that lies past maxTests.
func (p *goPackage) unlist(t *goTest) {
	for i := len(p.tests) - 1; i >= kit.MaxTests; i-- {
		if p.tests[i] == t {
			kit.CountOutcome(&p.unlisted, t.outcome)
			p.tests = slices.Delete(p.tests, i, i+1)
			delete(p.byName, t.name)
			return
		}
	}
}

// textResult takes a result line, unless it can only be a test's own printing.
func (p *goPackage) textResult(name string, outcome result.TestOutcome, indent int) bool {
	if p.byName[name] == nil && !strings.HasPrefix(name, "Benchmark") {
		if p.verbose || indent > 0 && p.parent(name) == nil || !kit.HasAnyPrefix(name, "Test", "Example", "Fuzz") {
			return false
		}
	}
	t := p.test(name)
	if last := p.lastFailed; last != nil && strings.HasPrefix(name, "Benchmark") && p.parent(last.name) == t {
		t.culprit = last // a benchmark's result follows those of its children
	}
	p.finish(t, outcome)
	p.unnest(indent)
	t.indent, p.nesting, p.current = indent, append(p.nesting, t), t
	p.crash, p.over = nil, false
	return true
}

// unnest leaves the results that a line of this indentation is not below.
func (p *goPackage) unnest(indent int) {
	for len(p.nesting) > 0 && p.nesting[len(p.nesting)-1].indent >= indent {
		p.nesting = p.nesting[:len(p.nesting)-1]
	}
}

// textLine takes any other line of text, and reports whether a test binary surely printed it.
func (p *goPackage) textLine(text string) bool {
	owner := p.current
	if text == "PASS" || text == "FAIL" {
		p.over = owner == nil || !owner.running
		if p.over {
			p.current, p.nesting, p.crash = nil, nil, nil
			return len(p.tests) > 0
		}
	}
	if owner != nil && !owner.running && !strings.HasPrefix(owner.name, "Example") {
		owner = nil
		if kit.Indented(text) {
			p.unnest(kit.IndentOf(text))
			if len(p.nesting) > 0 {
				owner = p.nesting[len(p.nesting)-1]
			}
		}
	}
	p.output(owner, text)
	return len(p.tests) > 0 && !p.over
}

// eventOutput takes the text of an output event, which may be part of a line.
func (p *goPackage) eventOutput(test, output string) {
	for piece := range strings.Lines(output) {
		text := p.partial + piece[:min(len(piece), kit.MaxDetail-len(p.partial))]
		if p.partial = ""; !strings.HasSuffix(piece, "\n") {
			p.partial = text
			return
		}
		text = kit.CleanLine(strings.TrimSuffix(text, "\n"))
		p.over = kit.HasAnyPrefix(text, "ok  \t"+p.name+"\t", "FAIL\t"+p.name+"\t")
		switch {
		case test == "" && kit.HasAnySuffix(text, " [build failed]", " [setup failed]"):
			p.unbuilt = true
		case kit.HasAnyPrefix(text, "FAIL\t", "ok  \t", "=== "):
		case text == "PASS", text == "FAIL",
			kit.HasAnyPrefix(strings.TrimSpace(text), "--- PASS: ", "--- FAIL: ", "--- SKIP: "):
			p.crash = nil
		default:
			p.output(p.byName[test], text)
		}
	}
}

// output takes a line that the binary printed while t, which may be nil, had the floor.
func (p *goPackage) output(t *goTest, text string) {
	if p.crash != nil && t != nil && strings.HasPrefix(text, "    ") && goMessageHead().MatchString(text) {
		p.crash = nil // the test goes on, so that was only printed
	}
	switch {
	case kit.HasAnyPrefix(text, "exit status ", "program not built with -cover"), t == nil &&
		strings.HasPrefix(text, "coverage: "):
	case p.crash != nil && !strings.HasPrefix(text, "panic: "):
		p.crash.Add(text)
	case kit.HasAnyPrefix(text, "panic: ", "fatal error: ", "SIGSEGV: ", "SIGQUIT: ", "SIGABRT: "):
		p.crash = &kit.Excerpt{}
		p.crash.Add(text)
	case text == "WARNING: DATA RACE":
		p.race, p.inRace = cmp.Or(p.race, &kit.Excerpt{}), true
		p.race.Add(text)
	case text == "==================":
		p.inRace = false
	case p.inRace:
		p.race.Add(text)
	case t == nil:
		p.loose.Add(text)
	default:
		if p.race != nil && strings.HasSuffix(text, "race detected during execution of test") {
			t.race, p.race = p.race.String(), nil
		}
		t.output(text)
	}
}

func (t *goTest) output(text string) {
	if n := len(t.messages); n > 0 && kit.IndentOf(text) > t.messages[n-1].indent {
		last := &t.messages[n-1]
		if last.isOfScript() && len(last.text) >= kit.MaxDetail { // Its failure comes last.
			_, last.text, _ = strings.Cut(last.text[len(last.text)-kit.MaxDetail/2:], "\n")
		}
		if len(last.text) < kit.MaxDetail {
			from, to := min(kit.IndentOf(text), last.indent+len("    ")), min(len(text), last.indent+kit.MaxDetail)
			last.text += "\n" + text[from:to]
		}
		return
	}
	var m []string
	if strings.Contains(text, ".go:") {
		m = goMessageHead().FindStringSubmatch(text)
	}
	if m == nil {
		t.printed.Add(text)
		return
	}
	if len(t.messages) == maxGoMessages {
		t.messages = slices.Delete(t.messages, maxGoMessages/2, maxGoMessages/2+1)
	}
	t.messages = append(t.messages, goMessage{
		at:   result.Location{Path: kit.Clip(m[1], kit.MaxMessage), Line: kit.Number(m[2])},
		text: kit.Clip(m[3], kit.MaxDetail), indent: max(kit.IndentOf(text), len("    ")),
	})
}
