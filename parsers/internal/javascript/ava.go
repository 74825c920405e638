package javascript

import (
	"cmp"
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	avaRule   = "─"
	avaLegend = "Difference (- actual, + expected):"
)

var (
	avaPassed = kit.LazyRegexp(`^✔ (\[expected fail\] )?(.*?)(?: \((?:[\d.]+(?:ms|s|m|h) ?)+\))?$`)
	avaTotal  = kit.LazyRegexp(`^(\d+) (?:(?:tests?|hooks?) (?:passed|failed|skipped|todo|remained pending after a ` +
		`timeout)|known failures?|unhandled rejections?|uncaught exceptions?)$`)
	avaHook = kit.LazyRegexp(`^(?:before|after)(?:Each)?(?:\.always)? hook\b`)
	// avaCrash matches the heading of a fault outside any test. One of its groups is the file, if it names one.
	avaCrash = kit.LazyRegexp(`^(?:(?:Uncaught exception in|Unhandled rejection in|Failed to exit when running|` +
		`✘ Exiting due to process\.exit\(\) when running|✘ Internal error when running) (.+\.\w+)|` +
		`✘ No tests found in (.+), make sure to import "ava" .*|✘ (.+\.\w+) exited due to an error:|` +
		`✘ Error in shared worker|✘ Couldn’t find any (?:files to test|matching tests)|` +
		`✘ Based on your configuration, .*)$`)
	// avaSymptom matches what AVA says of a file after a crash or a failed hook, and sometimes with no cause.
	avaSymptom = kit.LazyRegexp(`^✘ (?:(.+\.\w+) exited (?:with a non-zero exit code: \d+|due to SIG\w+)|` +
		`\d+ tests? remaining in (.+)|Timed out while running tests)$`)
	avaPending = kit.LazyRegexp(`^\d+ tests were pending in (.+)$`)
)

// ava reads AVA's default reporter: a list of tests, a rule, the failures again in full, a rule and the totals.
// A run is held to its end, because only the totals show that the passed tests were AVA's and not Mocha's.
type ava struct {
	out    *kit.Collector
	titles avaTitles
	avaRun
}

type avaRun struct {
	passed, skipped []string
	// failures are of tests and hooks. The first few, as many as explained, have had their turn below the rule.
	failures  []*avaFault
	explained int
	// crashes are outside any test, and a symptom counts only if nothing else says what went wrong.
	crashes, symptoms []*avaFault
	// open takes the lines that follow, of which the last blanks were empty.
	open   *avaFault
	blanks int
	// spaced says that a blank line came after the first rule. pnpm drops them all from a member's output.
	spaced bool
	// pendingIn is the file whose unfinished tests are being listed.
	pendingIn string
	// crossed says that a line had the mark of a failure, and ruled and totalled how far the run has come.
	crossed, ruled, totalled bool
	totals                   result.TestCounts
}

func newAVA(out *kit.Collector) kit.LogParser {
	return &ava{out: out, titles: newAVATitles(out.Project)}
}

func (a *ava) Line(text string) bool {
	if text == "" {
		a.blanks++
		a.spaced = a.ruled
		if a.open != nil {
			a.open.text.Add("")
		}
		return a.open != nil
	}
	blanks := a.blanks
	a.blanks = 0
	rest, indented := strings.CutPrefix(text, "  ")
	switch {
	case a.ruled && indented && kit.IsDigit(rest[0]) && a.open == nil && a.total(rest):
		return true
	case a.totalled:
		a.End()
	}
	switch {
	case !indented:
		if !a.ruled {
			a.open = nil
		}
		return false
	case rest == avaRule:
		a.ruled, a.open = true, nil
		return len(a.failures)+len(a.crashes) > 0
	case a.ruled && a.explain(rest, blanks):
		return true
	case a.ruled && a.explained == 0:
		a.End()
	}
	return a.list(rest)
}

// explain takes a line below the first rule. Failures come in the order of the list, three blank lines apart.
func (a *ava) explain(text string, blanks int) bool {
	if a.explained < len(a.failures) && (a.open == nil || blanks >= 3 || !a.spaced) {
		// The list has the message after the title, with nothing to tell them apart.
		if next := a.failures[a.explained]; strings.HasPrefix(next.title+" ", text+" ") {
			next.title, a.open = text, next
			a.explained++
			return true
		}
	}
	if a.open != nil {
		a.open.text.Add(text)
	}
	return a.open != nil
}

// list takes a line above the first rule.
func (a *ava) list(text string) bool {
	open := a.open
	a.open = nil
	_, title, _ := strings.Cut(text, "] ")
	switch {
	case strings.HasPrefix(text, "✔ "):
		if m := avaPassed().FindStringSubmatch(text); m != nil && m[1] == "" {
			a.passed = held(a.passed, kit.Clip(m[2], kit.MaxMessage))
		} else if m != nil {
			a.skipped = held(a.skipped, kit.Clip(m[2], kit.MaxMessage))
		}
		return false
	case kit.HasAnyPrefix(text, "- [skip] ", "- [todo] "):
		a.skipped = held(a.skipped, kit.Clip(title, kit.MaxMessage))
		return false
	case kit.HasAnyPrefix(text, "✘ [fail]: ", "✘ [unexpected pass]: "):
		_, title, _ = strings.Cut(text, "]: ")
		a.failures = held(a.failures, &avaFault{title: kit.Clip(title, kit.MaxDetail)})
	case a.pendingIn != "" && strings.HasPrefix(text, "◌ "):
		a.crashes = held(a.crashes, &avaFault{
			title: kit.Clip(text[len("◌ "):], kit.MaxMessage), file: a.pendingIn,
			heading: "the run timed out before the test ended",
		})
	case strings.Contains(text, " were pending in ") && avaPending().MatchString(text):
		a.pendingIn = avaPending().FindStringSubmatch(text)[1]
	case kit.HasAnyPrefix(text, "✘ ", "Un", "Failed to exit ") && a.beginFault(text):
	case open != nil:
		a.open = open
		open.text.Add(text)
	default:
		if strings.Contains(text, " passing (") {
			a.passed = nil // they were Mocha's
		}
		return false
	}
	a.crossed = a.crossed || strings.HasPrefix(text, "✘ ")
	return true
}

func (a *ava) beginFault(text string) bool {
	f := &avaFault{heading: kit.Clip(strings.TrimPrefix(text, "✘ "), kit.MaxMessage)}
	if m := avaCrash().FindStringSubmatch(text); m != nil {
		f.file, a.open, a.crashes = cmp.Or(m[1:]...), f, held(a.crashes, f)
	} else if m := avaSymptom().FindStringSubmatch(text); m != nil {
		f.file, a.symptoms = cmp.Or(m[1:]...), held(a.symptoms, f)
	} else {
		return false
	}
	return true
}

func (a *ava) total(text string) bool {
	m := avaTotal().FindStringSubmatch(text)
	switch {
	case m == nil:
		return false
	case strings.HasSuffix(text, " passed"):
		a.totals.Passed += kit.Number(m[1])
	case strings.Contains(text, " test") && kit.HasAnySuffix(text, " failed", " timeout"):
		a.totals.Failed += kit.Number(m[1])
	case kit.HasAnySuffix(text, " skipped", " todo") || strings.Contains(text, " known "):
		a.totals.Skipped += kit.Number(m[1])
	}
	a.totalled = true
	return true
}

func (a *ava) End() {
	if a.totalled {
		a.out.Summary(a.totals)
		// AVA leaves out the total of passed tests when one has failed. Otherwise any extra are another tool's.
		if len(a.failures) == 0 {
			a.passed = a.passed[max(0, len(a.passed)-a.totals.Passed):]
		}
		for _, title := range a.passed {
			a.out.Test(a.titles.testCase(title, result.TestPassed))
		}
		for _, title := range a.skipped {
			a.out.Test(a.titles.testCase(title, result.TestSkipped))
		}
	}
	faults := slices.Concat(a.crashes, a.failures)
	switch {
	case !a.ruled && !a.crossed:
		faults = nil // other tools speak of uncaught exceptions too
	case a.ruled:
		faults = append(faults, a.unexplained()...)
	}
	for _, f := range faults {
		a.add(f)
	}
	a.avaRun = avaRun{}
}

// unexplained returns the symptoms that no other fault accounts for.
func (a *ava) unexplained() []*avaFault {
	crashed := map[string]bool{"": len(a.crashes) > 0}
	for _, crash := range a.crashes {
		crashed[crash.file] = true
	}
	return slices.DeleteFunc(a.symptoms, func(s *avaFault) bool {
		// Tests remain after a failed hook, and under --fail-fast.
		explained := crashed[s.file] || len(a.failures) > 0 && strings.Contains(s.heading, " remaining in ")
		crashed[s.file] = true
		return explained
	})
}

func (a *ava) add(fault *avaFault) {
	f := fault.finding()
	if fault.title == "" {
		addJSFailure(a.out, f, fault.file, "")
		return
	}
	t := a.titles.testCase(fault.title, result.TestFailed)
	// A hook is reported as a test, but is gone from the list once it is mended.
	if !avaHook().MatchString(t.Name) && (!a.totalled || a.totals.Failed > 0) {
		a.out.Test(t)
	}
	f.TestName = t.Name
	file := cmp.Or(fault.file, t.Path)
	if file == "" && !kit.InProject(a.out.Project, f.Places) {
		if all := a.titles.declared(t.Name); len(all) == 1 {
			f.Places = all
		}
	}
	addJSFailure(a.out, f, file, t.Name)
}

// held appends an item, if there is room.
func held[T any](list []T, item T) []T {
	if len(list) == kit.MaxTests {
		return list
	}
	return append(list, item)
}
