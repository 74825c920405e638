package javascript

import (
	"cmp"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var nodePoint = kit.LazyRegexp(`^(not )?ok \d+ - (.*?)(?: # (SKIP|TODO|EXPECTED FAILURE)\b.*)?$`)

// nodeTAP is the state of reading the tap reporter, which turns a test's own output into comments.
type nodeTAP struct {
	open bool
	// last is the test whose YAML may follow.
	last *nodeResult
	tapYAML
	// innermost says that the last of the suites has begun no other test.
	innermost bool
}

func (n *nodeTest) tapLine(text string) bool {
	t := &n.tap
	depth, rest := kit.Margin(text)
	if t.last != nil {
		if t.add(depth, text) {
			return true
		}
		t.endYAML()
	}
	if name, ok := strings.CutPrefix(rest, "# Subtest: "); ok {
		t.open, t.innermost = true, true
		n.suites.Enter(depth/4, tapUnescaped(name))
		return true
	}
	switch {
	case text == "TAP version 13":
		t.open = true
		return false // Vitest's starts the same
	case !t.open:
		return false
	case strings.HasPrefix(rest, "#"):
		if comment := strings.TrimPrefix(rest[1:], " "); depth > 0 || len(n.results) == 0 || !n.tapTotal(comment) {
			n.keepOutput(tapUnescaped(comment))
		}
	case kit.HasAnyPrefix(rest, "ok ", "not ok ") && n.point(depth, rest):
	default: // with no test of Node's so far, the TAP is another tool's
		t.open = len(n.results) > n.runStart || len(n.suites) > 0
		return strings.HasPrefix(rest, "1..")
	}
	return true
}

// tapTotal reads a comment as a total, unless it is a test's words that begin like one.
func (n *nodeTest) tapTotal(comment string) bool {
	_, value, _ := strings.Cut(comment, " ")
	return value != "" && kit.IsDigit(value[0]) && !strings.Contains(value, " ") && n.total(comment)
}

func (n *nodeTest) point(depth int, text string) bool {
	m := nodePoint().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	outcome := result.TestPassed
	if m[3] != "" {
		outcome = result.TestSkipped
	} else if m[1] != "" {
		outcome = result.TestFailed
	}
	parent := len(n.suites) > depth/4 && !n.tap.innermost
	n.tap = nodeTAP{open: true, last: n.record(depth/4, tapUnescaped(m[2]), outcome)}
	n.tap.depth, n.tap.last.parent = depth+2, parent
	return true
}

func (t *nodeTAP) endYAML() {
	r := t.last
	r.parent = r.parent || t.field("type") == "'suite'"
	if r.test.Outcome == result.TestFailed {
		r.declared, _ = kit.Position(jsUnquoted(t.field("location")))
		// AVA's TAP is like Node's, but has a message or details, and one frame.
		r.fault = cmp.Or(jsUnquoted(t.field("error")), jsUnquoted(t.field("message")), t.field("details"))
		r.fault = kit.Clip(r.fault, kit.MaxDetail)
		if name := jsUnquoted(t.field("name")); name != "" {
			r.fault = name + ": " + r.fault
		}
		if stack := cmp.Or(t.field("stack"), jsUnquoted(t.field("at"))); stack != "" {
			r.fault += "\n    at " + strings.ReplaceAll(kit.Clip(stack, kit.MaxDetail), "\n", "\n    at ")
		}
		r.expected, r.actual = kit.Squeeze(t.field("expected")), kit.Squeeze(t.field("actual"))
	}
	t.last, t.tapYAML = nil, tapYAML{}
}

// endTAP fails the test that the log ended in.
func (n *nodeTest) endTAP() {
	if n.tap.last != nil {
		n.tap.endYAML()
	}
	if last := len(n.suites) - 1; n.tap.open && last >= 0 {
		name, parent := n.suites[last], !n.tap.innermost
		r := n.record(last, name, result.TestFailed)
		r.fault, r.parent = "the test began and never ended", parent
	}
}

func tapUnescaped(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\\`, `\`, `\#`, "#").Replace(text)
}

// jsUnquoted returns the text of a string as util.inspect prints it, and anything else as it is.
func jsUnquoted(text string) string {
	if len(text) < 2 || text[0] != text[len(text)-1] || !strings.ContainsRune("'\"`", rune(text[0])) {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], `\\`, `\`)
}
