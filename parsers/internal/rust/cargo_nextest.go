package rust

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	nextestStatus = kit.LazyRegexp(`^ *(TRY \d+ )?(PASS|FAIL|SKIP|LEAK|TIMEOUT|TMT|ABORT|XFAIL|LEAK-FAIL|` +
		`FAIL \+ LEAK|SIG[A-Z]+|SEGV|ABRT) \[[ \d.s>]*\] (?:\([ \d/─-]+\) )?(\S+) (.+)$`)
	nextestSkipped = kit.LazyRegexp(`(\d+) skipped`)
)

// nextest reads cargo nextest, which runs each test in a process of its own.
type nextest struct {
	reporter *rustReporter
	running  bool
	order    []nextestID
	tests    map[nextestID]*rustTest
	current  *rustTest
}

type nextestID struct{ binary, name string }

func (n *nextest) Line(text string) bool {
	switch {
	case strings.HasPrefix(text, "    Starting ") && strings.Contains(text, " across "):
		n.End()
		n.running, n.tests = true, map[nextestID]*rustTest{}
	case !n.running:
		return false
	case strings.HasPrefix(text, "     Summary ["):
		totals := result.TestCounts{}
		if m := nextestSkipped().FindStringSubmatch(text); m != nil {
			totals.Skipped = kit.Number(m[1])
		}
		n.reporter.out.Summary(totals)
		n.running = false
	case strings.Contains(text, " [") && n.status(text):
	case n.current != nil && !strings.HasPrefix(text, "───"):
		n.current.print(strings.TrimPrefix(text, "    "))
	}
	return true
}

func (n *nextest) status(text string) bool {
	m := nextestStatus().FindStringSubmatch(text)
	if m == nil || len(n.order) == kit.MaxTests {
		return false
	}
	id := nextestID{strings.Clone(m[3]), strings.Clone(m[4])}
	t := n.tests[id]
	if t == nil {
		t = &rustTest{name: id.name}
		n.order, n.tests[id] = append(n.order, id), t
	} else if retry := m[1] != ""; retry {
		*t = rustTest{name: id.name}
	} else if t.failed() {
		return true
	}
	switch n.current = nil; m[2] {
	case "PASS", "LEAK":
		t.outcome = result.TestPassed
	case "SKIP":
		t.outcome = result.TestSkipped
	default:
		t.outcome, t.unfinished, n.current = result.TestFailed, m[2] != "FAIL", t
	}
	return true
}

func (n *nextest) End() {
	for _, id := range n.order {
		n.reporter.report(id.binary, n.tests[id])
	}
	*n = nextest{reporter: n.reporter}
}
