package ruby

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	minitestListed = kit.LazyRegexp(`^(.+?)#(test_.*) = [\d.]+ s = ([.FES])$`)
	minitestOpener = kit.LazyRegexp(`^(?: *\d+\) )?(Failure|Error|Skipped):$`)
	minitestTitle  = kit.LazyRegexp(`^(.+?)#(test_.*?)(?: \[(.+:\d+)\])?:$`)
	minitestTotals = kit.LazyRegexp(`^\d+ runs, \d+ assertions, `)
)

// minitest reads Minitest's own reporter and that of Rails, with or without --verbose.
type minitest struct {
	out   *kit.Collector
	tests kit.TestList
	// label is that of the line above, if it opens the report of a test.
	label string
	// failed is the test whose report is open, and place where its assertion stands.
	failed result.TestCase
	place  string
	text   kit.Excerpt
}

func newMinitest(out *kit.Collector) kit.LogParser { return &minitest{out: out} }

func (m *minitest) Line(text string) bool {
	label := m.label
	m.label = ""
	switch {
	case kit.HasAnySuffix(text, "Failure:", "Error:", "Skipped:") && minitestOpener().MatchString(text):
		m.endFailure()
		m.label = minitestOpener().FindStringSubmatch(text)[1]
	case label != "" && minitestTitle().MatchString(text):
		if parts := minitestTitle().FindStringSubmatch(text); label != "Skipped" {
			m.failed, m.place = result.TestCase{Class: parts[1], Name: parts[2], Outcome: result.TestFailed}, parts[3]
		}
	case strings.Contains(text, " s = ") && minitestListed().MatchString(text):
		m.endFailure()
		parts := minitestListed().FindStringSubmatch(text)
		m.tests.Settle(result.TestCase{Class: parts[1], Name: parts[2], Outcome: outcomeOf(parts[3])})
	case strings.Contains(text, " assertions, ") && minitestTotals().MatchString(text):
		m.End()
		m.out.Summary(totalsOf(text))
	case m.failed.Name == "":
		return false
	case kit.HasAnyPrefix(text, "bin/rails test ", "rails test "):
		m.endFailure()
	default:
		m.text.Add(text)
	}
	return true
}

func (m *minitest) endFailure() {
	if m.failed.Name == "" {
		return
	}
	f := failure(m.failed.Class, m.failed.Name, m.text.String())
	if at, ok := kit.Position(m.place); ok {
		f.Places = append([]kit.Place{{Location: at}}, f.Places...)
	}
	m.tests.Settle(m.failed)
	m.out.Add(f)
	m.failed, m.text = result.TestCase{}, kit.Excerpt{}
}

func (m *minitest) End() {
	m.endFailure()
	m.tests.HandTo(m.out)
}
