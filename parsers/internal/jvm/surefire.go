package jvm

import (
	"cmp"
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// maxHeld is how many failures wait for the word that they passed on a rerun.
const maxHeld = 10_000

var (
	surefireHead = kit.LazyRegexp(`^(.*?)(?: --)? +Time elapsed: [^<]*<<< (?:FAILURE|ERROR)!`)
	// The name of a test: adds(shop.CartTest) in Surefire 2, and shop.CartTest.adds in 3.
	surefireClassLast  = kit.LazyRegexp(`^(.+)\(((?:\w+\.)*[A-Z][\w$]*)\)$`)
	surefireClassFirst = kit.LazyRegexp(`^((?:[\pL\d_]+\.)*?\p{Lu}[\pL\d_$]*)(?:\.(.+))?$`)
	// An entry of the results: CartTest.adds:24->check:28 message
	surefireEntry = kit.LazyRegexp(`^  ([\pL\d_$.]+)(?:>[\pL\d_$]+)?\.([\pL\d_$]+)(?::(\d+))?\S* ?(?:» )?(.*)$`)
)

// surefire reads one run of Surefire or Failsafe after another. A run prints a
// banner, the tests' own output with each class's failures, and then its results.
type surefire struct {
	out    *kit.Collector
	module string

	// testing holds from the banner to the results. What tests print is not Maven's.
	testing bool
	running []string
	class   string
	current *failedTest
	held    []kit.Finding
	// section is the heading of the results that is being listed.
	section string
	// entries are the failures as the results give them, for logs that show no more.
	entries []kit.Finding
	flaky   map[[2]string]bool
	// byClass adds up the classes, for a run that does not reach its total.
	byClass *result.TestCounts
}

// A failedTest is a failure whose exception is still being printed.
type failedTest struct {
	class, name string
	thrown      Throwable
}

func (s *surefire) line(level, text string) bool {
	switch {
	case strings.HasPrefix(text, "Tests run: ") && s.totals(text):
	case strings.HasSuffix(text, "!") && s.head(text):
	case s.testing && strings.HasPrefix(text, "Running ") && !strings.Contains(text[len("Running "):], " "):
		s.endFailure()
		s.class = text[len("Running "):]
		s.running = append(s.running[max(len(s.running)-100, 0):], s.class)
	case s.testing && (text == "Results:" && level != "" || text == "Results :"):
		s.endFailure()
		s.testing, s.running, s.section = false, nil, "Results"
	case text == " T E S T S":
		s.endFailure()
		s.testing = true
	case s.current != nil && level == "" && s.current.thrown.Add(text):
	default:
		s.endFailure()
		return s.testing || s.result(level, text)
	}
	return true
}

func (s *surefire) totals(text string) bool {
	counts, ok := surefireCounts(text)
	if !ok {
		return false
	}
	s.endFailure()
	if !strings.Contains(text, ", Time elapsed") {
		if !s.testing {
			s.settle(&counts)
		}
		return true
	}
	if _, class, ok := strings.Cut(text, "- in "); ok {
		s.class = strings.TrimSpace(class)
	}
	s.running = slices.DeleteFunc(s.running, func(class string) bool { return class == s.class })
	if s.byClass != nil {
		counts = kit.AddCounts(counts, *s.byClass)
	}
	s.byClass = &counts
	return true
}

// surefireCounts uses no pattern, since a large build prints this line for every class.
func surefireCounts(text string) (result.TestCounts, bool) {
	var n [4]int
	for i, label := range [...]string{"Tests run: ", ", Failures: ", ", Errors: ", ", Skipped: "} {
		rest, ok := strings.CutPrefix(text, label)
		digits := 0
		for digits < len(rest) && kit.IsDigit(rest[digits]) {
			digits++
		}
		if !ok || digits == 0 {
			return result.TestCounts{}, false
		}
		n[i], text = kit.Number(rest[:digits]), rest[digits:]
	}
	return result.TestCounts{Passed: max(n[0]-n[1]-n[2]-n[3], 0), Failed: n[1] + n[2], Skipped: n[3]}, true
}

func (s *surefire) head(text string) bool {
	if !strings.Contains(text, " <<< ") {
		return false
	}
	m := surefireHead().FindStringSubmatch(text)
	if m != nil {
		s.endFailure()
		s.current = &failedTest{}
		s.current.class, s.current.name = s.identify(m[1])
	}
	return m != nil
}

// identify splits a test's title. The name is empty for a class that failed to set up.
func (s *surefire) identify(title string) (class, name string) {
	qualified := surefireClassFirst().FindStringSubmatch(title)
	if qualified != nil && !strings.Contains(qualified[1], ".") && !strings.HasPrefix(s.class, qualified[1]) {
		qualified = nil // a method or a display name that starts with a capital
	}
	m := surefireClassLast().FindStringSubmatch(title)
	switch {
	case m != nil && qualified != nil && qualified[1] == m[2]: // a rerun has both forms
		return m[2], strings.TrimPrefix(m[1], m[2]+".")
	case qualified != nil:
		return qualified[1], qualified[2]
	case m != nil && (strings.Contains(m[2], ".") || m[2] == s.class):
		return m[2], m[1]
	}
	return s.class, title
}

func (s *surefire) endFailure() {
	if s.current == nil {
		return
	}
	f := kit.TestFailure(s.current.class, s.current.name)
	s.current.thrown.Describe(&f)
	if n := len(f.Places); n > 0 { // Surefire 2 files a nested test under the outer class
		inner, ok := strings.CutPrefix(f.Places[n-1].Class, f.TestClass+"$")
		if ok && inner != "" && !kit.IsDigit(inner[0]) {
			f.TestClass += "$" + inner
		}
	}
	if len(s.held) == maxHeld {
		s.release(s.held)
		s.held = nil
	}
	f.Near, f.Detail = s.module, kit.Clip(f.Detail, kit.MaxDetail)
	s.current, s.held = nil, append(s.held, f)
}

// result reads a line of the results.
func (s *surefire) result(level, text string) bool {
	if heading := strings.TrimRight(text, ": "); level != "" &&
		(heading == "Failures" || heading == "Errors" || heading == "Flakes") {
		s.section = heading
		return true
	}
	switch {
	case s.section == "" || strings.HasPrefix(text, "Failed to execute goal "):
		return false
	case level == "": // the rest of an entry's message
		return len(s.held)+len(s.entries) > 0
	case text == "" || strings.HasPrefix(text, "  Run "):
	case s.section == "Flakes":
		if s.flaky == nil {
			s.flaky = map[[2]string]bool{}
		}
		class, name := s.identify(text)
		s.flaky[[2]string{class, name}] = true
	case len(s.held) == 0 && len(s.entries) < maxHeld:
		if m := surefireEntry().FindStringSubmatch(text); m != nil {
			f := kit.TestFailure(m[1], m[2])
			f.Message, f.Places = m[4], []kit.Place{{Location: result.Location{Line: kit.Number(m[3])}, Class: m[1]}}
			f.Near = s.module
			f.Expected, f.Actual = kit.Compared(f.Message)
			s.entries = append(s.entries, f)
		}
	}
	return true
}

// release reports the failures that no rerun made good.
func (s *surefire) release(failures []kit.Finding) {
	listed := map[[2]string]bool{}
	for _, f := range failures {
		id := [2]string{f.TestClass, f.TestName}
		if s.flaky[id] {
			continue
		}
		f.Location = DeclaredTest(s.out.Project, s.out.Project.ClassFile(f.TestClass, f.Near), f.TestName)
		s.out.Add(f)
		if !listed[id] {
			listed[id] = true
			s.out.Test(result.TestCase{Class: f.TestClass, Name: f.TestName, Outcome: result.TestFailed, Path: f.Path})
		}
	}
}

// settle ends a run. Until then a rerun may still make a failure good.
func (s *surefire) settle(total *result.TestCounts) {
	s.endFailure()
	// If neither the run nor any class counts a failure, a test only printed what looks like one.
	if total == nil || total.Failed > 0 || s.byClass != nil && s.byClass.Failed > 0 {
		s.release(append(s.held, s.entries...))
	}
	if counts := cmp.Or(total, s.byClass); counts != nil {
		s.out.Summary(*counts)
	}
	*s = surefire{out: s.out, module: s.module}
}

// end is for a log that stops in the middle of a run, as when Maven is killed.
func (s *surefire) end() {
	s.endFailure()
	for _, class := range s.running {
		f := kit.TestFailure(class, "")
		f.Message, f.Near = "the tests of this class started and never finished", s.module
		s.held = append(s.held, f)
	}
	s.settle(nil)
}
