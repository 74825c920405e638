package javascript

import (
	"cmp"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	tapPoint = kit.LazyRegexp(`^(not )?ok \d+( -)?(?: (.*?))??(?: # (?:(?i:(SKIP|TODO))\b.*|time=.*))?$`)
	// nodeTapTotal matches each count of "# { total: 3, pass: 2, fail: 1 }".
	nodeTapTotal = kit.LazyRegexp(`(\w+): (\d+)`)
)

// A tapDialect is the tool that wrote some TAP, as far as the lines so far tell.
type tapDialect int

const (
	noTAP tapDialect = iota
	// maybeTape is TAP 13. It is tape's if a comment names a test and the next point has no dash.
	maybeTape
	// maybeNodeTap is TAP 14. It is node-tap's if it begins with a subtest.
	maybeNodeTap
	tapeTAP
	nodeTapTAP
)

// tap reads tape and node-tap. Their points and totals are assertions, whose words change from
// run to run, so it names only the tests that fail.
type tap struct {
	out     *kit.Collector
	dialect tapDialect
	// tests enclose the next point. For node-tap's runner, the first is a file.
	tests kit.Outline
	// failed is the point whose YAML may follow.
	failed *kit.Finding
	yaml   tapYAML
	// explained is the depth of the last point, if that failed. It accounts for the failure of its parent.
	explained int
	listed    kit.TestList
	counts    result.TestCounts
	crash     tapeCrash
}

func newTAP(out *kit.Collector) kit.LogParser { return &tap{out: out} }

func (t *tap) Line(text string) bool {
	if t.crash.line(t.out, text) {
		return true
	}
	if t.dialect == noTAP && !strings.HasPrefix(text, "TAP version 1") {
		return false
	}
	depth, rest := kit.Margin(text)
	if t.failed != nil && t.yaml.add(depth, text) {
		return true
	}
	t.endFailure()
	switch {
	case text == "TAP version 13":
		t.End()
		t.dialect = maybeTape
	case text == "TAP version 14":
		t.End()
		t.dialect = maybeNodeTap
	case strings.HasPrefix(rest, "# "):
		return t.comment(depth/4, rest[len("# "):])
	case kit.HasAnyPrefix(rest, "ok ", "not ok "):
		return t.point(depth, rest)
	}
	return false
}

func (t *tap) comment(depth int, text string) bool {
	name, isSubtest := strings.CutPrefix(text, "Subtest: ")
	switch {
	case isSubtest && t.dialect == maybeTape:
		t.End()
	case isSubtest && t.dialect != tapeTAP:
		t.dialect = nodeTapTAP
		t.tests.Enter(depth, tapUnescaped(name))
	case t.dialect == nodeTapTAP && depth == 0 && strings.HasPrefix(text, "{ total: "):
		totals := map[string]int{}
		for _, m := range nodeTapTotal().FindAllStringSubmatch(text, -1) {
			totals[m[1]] = kit.Number(m[2])
		}
		t.counts = result.TestCounts{
			Passed: totals["pass"], Failed: totals["fail"], Skipped: totals["skip"] + totals["todo"],
		}
		t.tests = nil
		t.End()
		return true
	case t.dialect == tapeTAP && len(t.tests) == 0: // below the plan
		if text == "ok" || strings.HasPrefix(text, "fail ") {
			t.End()
		}
		return true
	case t.dialect == tapeTAP && strings.HasPrefix(text, "tests ") && kit.Number(text[len("tests "):]) > 0:
		t.tests = nil
	case t.dialect == tapeTAP, t.dialect == maybeTape:
		t.tests.Enter(0, text)
	}
	return t.dialect >= tapeTAP
}

func (t *tap) point(margin int, text string) bool {
	m := tapPoint().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	if t.dialect == maybeTape && m[2] == "" && len(t.tests) > 0 {
		t.dialect = tapeTAP
	}
	if t.dialect < tapeTAP {
		t.End()
		return false
	}
	depth, outcome := margin/4, result.TestPassed
	if m[4] != "" {
		outcome = result.TestSkipped
	} else if m[1] != "" {
		outcome = result.TestFailed
	}
	words, tests := tapUnescaped(m[3]), t.tests
	if t.dialect == tapeTAP {
		kit.CountOutcome(&t.counts, outcome)
	} else if len(tests) > depth { // the end of a subtest
		t.tests = tests.Above(depth)
		tests, words = tests.Above(depth+1), "the test failed outside its assertions"
	}
	if outcome != result.TestFailed {
		t.explained = min(t.explained, depth)
		return true
	}
	f := kit.TestFailure("", "")
	if len(tests) > 0 && IsScript(tests[0]) && t.dialect == nodeTapTAP {
		f.TestClass, tests = tests[0], tests[1:]
	}
	f.TestName, f.Message = strings.Join(tests, nodeSeparator), words
	if t.explained <= depth {
		t.failed, t.yaml = &f, tapYAML{depth: margin + 2}
	}
	t.explained = depth
	return true
}

func (t *tap) endFailure() {
	if t.failed == nil {
		return
	}
	point, stack := *t.failed, t.yaml.field("stack")
	t.failed = nil
	if t.dialect == nodeTapTAP && stack != "" {
		stack = "at " + strings.ReplaceAll(stack, "\n", "\nat ")
	}
	f := jsFailure(point.TestClass, point.TestName, point.Message+"\n"+stack)
	f.Message = point.Message
	if t.yaml.field("type") != "" {
		f.Message = t.yaml.field("type") + ": " + f.Message
	}
	f.Places = append(f.Places, tapPlaces(t.yaml.field("at"))...)
	f.Expected, f.Actual = kit.Squeeze(t.yaml.field("expected")), kit.Squeeze(t.yaml.field("actual"))
	f.Detail = strings.TrimPrefix(f.Detail, point.Message)
	if diff := t.yaml.field("diff"); diff != "" {
		f.Expected, f.Actual = jsDiffSides(diff)
		f.Detail = diff + f.Detail
	}
	t.listed.Settle(result.TestCase{
		Class: f.TestClass, Name: cmp.Or(f.TestName, f.TestClass), Path: f.TestClass, Outcome: result.TestFailed,
	})
	addJSFailure(t.out, f, f.TestClass, kit.LastPart(f.TestName, nodeSeparator))
}

// tapPlaces reads the field "at", which is a frame for tape and a map for node-tap.
func tapPlaces(at string) []kit.Place {
	if frame, ok := kit.JSFrame("at " + at); ok {
		return []kit.Place{frame}
	}
	parts := map[string]string{}
	for line := range strings.SplitSeq(at, "\n") {
		key, value, _ := strings.Cut(line, ": ")
		parts[key] = value
	}
	if parts["fileName"] == "" {
		return nil
	}
	line, column := kit.Number(parts["lineNumber"]), kit.Number(parts["columnNumber"])
	return []kit.Place{{Location: result.Location{Path: jsUnquoted(parts["fileName"]), Line: line, Column: column}}}
}

func (t *tap) End() {
	t.endFailure()
	// Without this, a crash would hide behind earlier failures. If there are none, the end of the log says more.
	if t.dialect >= tapeTAP && len(t.tests) > 0 && len(t.listed.Tests) > 0 {
		f := kit.TestFailure("", strings.Join(t.tests, nodeSeparator))
		f.Message = "the run ended in this test"
		if all := declaredSpecs(t.out.Project)(t.tests[len(t.tests)-1]); len(all) == 1 {
			f.Places = all
		}
		t.out.Add(f)
	}
	t.listed.HandTo(t.out)
	if t.counts != (result.TestCounts{}) {
		t.out.Summary(t.counts)
	}
	*t = tap{out: t.out}
}
