package javascript

import (
	"path"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindVitestConfig result.Kind = "VITEST_CONFIG_ERROR"

	vitestSeparator = " > "
	vitestRule      = "⎯"
)

// vitestListed matches a test of the verbose reporter, less its time, retries, heap size or reason to skip.
var vitestListed = kit.LazyRegexp(`^ (?:[✓×] (.+? > .*?)(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*` +
	`(?: \d+ MB heap used)?|[↓□] (.+? > .*?)(?: \d+ms(?: \[.*\])?)?)$`)

// vitest reads the failures that Vitest prints between rules on stderr, and the
// totals and verbose list on stdout. A test's class is its file.
//
// The default reporter names only slow tests and those of a failing file. That
// differs from run to run, so it is not taken as a list.
type vitest struct {
	out   *kit.Collector
	tests kit.TestList
	// running is set from the banner to the totals, and printing within a test's own output.
	running, printing bool
	// section is the title of the last rule.
	section string
	// heads are the tests that share the error in text.
	heads []string
	text  kit.Excerpt
	tap   vitestTAP
}

func newVitest(out *kit.Collector) kit.LogParser { return &vitest{out: out, tap: vitestTAP{out: out}} }

func (v *vitest) Line(text string) bool {
	_, rest := kit.Margin(text)
	switch {
	case v.tap.Line(text):
	case strings.HasPrefix(text, vitestRule):
		v.rule(strings.Trim(text, vitestRule+" "))
	case strings.HasPrefix(text, " Test Files  "):
		v.rule("")
	case strings.HasPrefix(text, "      Tests  ") && kit.HasAnySuffix(text, ")", "no tests"):
		v.out.Summary(kit.TotalsIn(text))
		v.running = false
	case strings.HasPrefix(text, " FAIL  ") && strings.HasPrefix(v.section, "Failed "):
		if !v.text.Empty() {
			v.endError()
		}
		if len(v.heads) < kit.MaxProblems {
			v.heads = append(v.heads, strings.Clone(rest[len("FAIL  "):]))
		}
	case len(v.heads) > 0 || v.loneError():
		v.text.Add(text)
	case strings.HasPrefix(text, " RUN  v"):
		v.out.Project.Near = path.Base(kit.Slashed(strings.TrimSpace(text)))
		v.running = true
	case strings.HasPrefix(text, "No test files found, exiting"):
		v.out.Summary(result.TestCounts{})
		v.running = false
	case kit.HasAnyPrefix(text, "stdout | ", "stderr | "):
		v.printing = true
	case kit.HasAnyPrefix(text, " ✓ ", " × ", " ↓ ", " □ ", " ❯ "):
		v.printing = false
		return v.listed(text) || v.running
	case !v.running && kit.IsJSONObjectWith(text, `"numTotalTestSuites":`) && opensVitest(text):
		return v.out.ReadLine(text, readVitest)
	case v.printing:
		v.printing = text != "" || v.running // stderr alone has no other sign that the output is over
	case kit.HasAnyPrefix(text, "ERROR: Coverage for ", "ERROR: Uncovered ") && strings.Contains(text, " threshold ("):
		v.out.Add(kit.LowCoverage(text[len("ERROR: "):]))
	default:
		return v.running && strings.HasPrefix(rest, "→ ")
	}
	return true
}

// rule ends an error. One that only numbers it, "[2/5]", leaves the section open.
func (v *vitest) rule(title string) {
	v.endError()
	if v.printing = false; !strings.HasPrefix(title, "[") {
		v.section = title
	}
}

// loneError reports whether the section is one error that belongs to no test.
func (v *vitest) loneError() bool {
	return v.section != "" && v.section != "Unhandled Errors" &&
		kit.HasAnyPrefix(v.section, "Unhandled ", "Uncaught ", "Startup Error", "Collect Error")
}

func (v *vitest) listed(text string) bool {
	m := vitestListed().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	outcome := result.TestSkipped
	if strings.HasPrefix(text, " ✓") {
		outcome = result.TestPassed
	} else if strings.HasPrefix(text, " ×") {
		outcome = result.TestFailed
	}
	t := vitestCase(v.out.Project, m[1]+m[2], outcome)
	if IsScript(t.Path) {
		v.tests.List(t)
	}
	return IsScript(t.Path)
}

// vitestCase reads "file > suite > test", or "file [ file ]" for a file that did not load.
func vitestCase(project *kit.Locator, head string, outcome result.TestOutcome) result.TestCase {
	file, name, named := strings.Cut(head, vitestSeparator)
	if !named {
		file, _, _ = strings.Cut(file, " [ ")
	}
	if at, ok := kit.Position(file); ok { // with includeTaskLocation
		file = at.Path
	}
	file = withoutProjectLabel(project, file)
	return result.TestCase{Class: file, Name: name, Outcome: outcome, Path: file}
}

func (v *vitest) endError() {
	heads, text := v.heads, v.text.String()
	v.heads, v.text = nil, kit.Excerpt{}
	if len(heads) == 0 && text == "" {
		return
	}
	f := jsFailure("", "", text)
	for _, diff := range []string{" - Expected + Received", " Expected: ", " Plugin: ", " ╭─", " At file: "} {
		f.Message, _, _ = strings.Cut(f.Message, diff)
	}
	switch v.section {
	case "Startup Error":
		f.Kind, f.Category = kindVitestConfig, result.CategoryBuild
	case "Unhandled Source Error": // what --typecheck finds outside the tests
		f.Kind, f.Category = kindTypeScript, result.CategoryCompile
	}
	if len(heads) == 0 {
		addJSFailure(v.out, f, "", "")
	}
	for _, head := range heads {
		t := vitestCase(v.out.Project, head, result.TestFailed)
		if strings.HasPrefix(v.section, "Failed Tests") {
			v.tests.Settle(t)
		}
		f.TestClass, f.TestName = t.Class, t.Name
		addJSFailure(v.out, f, t.Path, kit.LastPart(t.Name, vitestSeparator))
	}
}

func (v *vitest) End() {
	v.tap.End()
	v.endError()
	v.tests.HandTo(v.out)
}
