package javascript

import (
	"strconv"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var vitestPoint = kit.LazyRegexp(`^(not )?ok \d+ - (.*?)(?: # (SKIP|TODO|time=[\d.]+ms))?( \{)?$`)

// vitestTAP reads the tap and tap-flat reporters, which unlike Node's put the plan first.
type vitestTAP struct {
	out    *kit.Collector
	above  string
	open   bool
	suites kit.Outline
	// failed is the test whose errors may follow, and inYAML says that they do.
	failed *kit.Finding
	inYAML bool
	// broken is the innermost failed suite, at brokenDepth, while no test in it has failed.
	broken      *result.TestCase
	brokenDepth int
}

func (v *vitestTAP) Line(text string) bool {
	above := v.above
	v.above = text
	depth, rest := kit.Margin(text)
	switch {
	case above == "TAP version 13" && strings.HasPrefix(text, "1.."):
		v.open = true
	case !v.open:
		return false
	case v.failed != nil && (rest == "---" || rest == "..."):
		v.inYAML = rest == "---"
	case v.inYAML:
		v.field(rest)
	case rest == "}":
		if depth/4 <= v.brokenDepth {
			v.End()
		}
	case strings.HasPrefix(rest, "1.."):
	default:
		v.endTest()
		v.open = v.point(depth/4, rest)
		return v.open
	}
	return true
}

func (v *vitestTAP) point(depth int, text string) bool {
	m := vitestPoint().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	v.suites.Enter(depth, tapUnescaped(m[2]))
	t := vitestCase(v.out.Project, strings.Join(v.suites, vitestSeparator), result.TestPassed)
	switch {
	case m[4] != "":
		if m[1] != "" {
			v.broken, v.brokenDepth = &t, depth
		}
		return true
	case m[1] != "":
		f := kit.TestFailure(t.Class, t.Name)
		t.Outcome, v.failed, v.broken = result.TestFailed, &f, nil
	case m[3] == "SKIP" || m[3] == "TODO":
		t.Outcome = result.TestSkipped
	}
	if t.Name != "" {
		v.out.Test(t)
	}
	return true
}

// field takes a line of the YAML. Of several errors, and of a value of several lines, it keeps the first.
func (v *vitestTAP) field(text string) {
	key, quoted, _ := strings.Cut(text, ": ")
	value, err := strconv.Unquote(quoted)
	switch f := v.failed; {
	case len(f.Places) > 0 && (key == "message" || key == "at"):
	case key == "message" && err != nil:
		f.Message = strings.TrimPrefix(quoted, `"`)
	case key == "message":
		f.Message = value
	case key == "at":
		at, _ := kit.Position(value)
		f.Places = []kit.Place{{Location: at}}
	case key == "expected" && f.Expected == "":
		f.Expected = value
	case key == "actual" && f.Actual == "":
		f.Actual = value
	}
}

// End also reports a suite that failed though none of its tests did. The reporter does not print its error.
func (v *vitestTAP) End() {
	v.endTest()
	if t := v.broken; t != nil {
		f := kit.TestFailure(t.Class, t.Name)
		f.Message = "the suite failed outside its tests, as in a beforeAll or afterAll hook"
		addJSFailure(v.out, f, t.Path, kit.LastPart(t.Name, vitestSeparator))
		v.broken = nil
	}
}

func (v *vitestTAP) endTest() {
	if f := v.failed; f != nil {
		addJSFailure(v.out, *f, f.TestClass, kit.LastPart(f.TestName, vitestSeparator))
		v.failed = nil
	}
}
