package javascript

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var nodeListed = kit.LazyRegexp(`^(▶|✔|✖|﹣|⚠) (.*?)( \(\d+(?:\.\d+)?ms\))?( # .*)?$`)

// nodeSpec is the state of reading the spec and dot reporters. Spec lists the
// tests, and then repeats each failure with its place but without its suites.
type nodeSpec struct {
	// last is the test whose error may follow, indented by more than depth.
	last  *nodeResult
	depth int
	fault kit.Excerpt
	// failed finds a listed failure by its line, which holds its duration.
	failed    map[string][]*nodeResult
	repeating bool
	declared  result.Location
}

func (n *nodeTest) specLine(text string) bool {
	s := &n.spec
	depth, rest := kit.Margin(text)
	if s.last != nil {
		if rest == "" || depth > s.depth {
			s.fault.Add(text)
			return true
		}
		n.endSpecFault()
	}
	switch {
	case text == "✖ failing tests:":
		s.repeating = true
	case text == "Failed tests:": // the dot reporter's, and other tools' too
		s.repeating = true
		return false
	case s.repeating && strings.HasPrefix(text, "test at "):
		s.declared, _ = kit.Position(text[len("test at "):])
	case strings.HasPrefix(text, "ℹ "):
		return n.total(text[len("ℹ "):])
	case kit.HasAnyPrefix(rest, "▶ ", "✔ ", "✖ ", "﹣ ", "⚠ "):
		return depth%2 == 0 && depth/2 <= len(n.suites) && n.specTest(depth/2, rest)
	default:
		s.repeating = s.repeating && rest == ""
		return false
	}
	return true
}

func (n *nodeTest) specTest(depth int, text string) bool {
	s := &n.spec
	m := nodeListed().FindStringSubmatch(text)
	if m == nil || kit.Indented(m[2]) && !strings.Contains(m[3], ".") { // gotestsum's "✖  parcel (3ms)"
		return false
	}
	mark, name, timed := m[1], m[2], m[3] != ""
	outcome := result.TestPassed
	switch {
	case mark == "▶" && !timed:
		n.suites.Enter(depth, name)
		s.repeating = false
		return true
	case !timed && depth == 0 && (mark != "✖" || s.declared.Path == "" && len(s.failed[text]) == 0):
		return false // other tools use these marks too
	case m[4] != "" || mark == "﹣" || mark == "⚠":
		outcome = result.TestSkipped
	case mark == "✖":
		outcome = result.TestFailed
	}
	s.repeating = s.repeating && mark != "✔"
	r := &nodeResult{}
	if listed := s.failed[text]; s.repeating && len(listed) > 0 {
		r, s.failed[text] = listed[0], listed[1:]
		r.isOutput = false
	} else if !s.repeating || outcome == result.TestFailed {
		parent := depth < len(n.suites) && n.suites[depth] == name
		r = n.record(depth, name, outcome)
		r.parent = parent
		s.remember(text, r)
	}
	r.declared, s.declared = s.declared, result.Location{}
	if mark == "✖" || mark == "⚠" {
		s.last, s.depth = r, 2*depth
	}
	return true
}

func (s *nodeSpec) remember(line string, r *nodeResult) {
	if r.test.Outcome != result.TestFailed || s.repeating || len(s.failed) >= kit.MaxTests {
		return
	}
	if s.failed == nil {
		s.failed = map[string][]*nodeResult{}
	}
	line = strings.Clone(line)
	s.failed[line] = append(s.failed[line], r)
}

func (n *nodeTest) endSpecFault() {
	s := &n.spec
	if text := strings.TrimSpace(kit.Dedented(s.fault.String())); s.last != nil && text != "" {
		s.last.fault = jsUnquoted(kit.Clip(text, 2*kit.MaxDetail))
		s.last.parent = s.last.parent || s.last.blamesChildren()
	}
	s.last, s.fault = nil, kit.Excerpt{}
}
