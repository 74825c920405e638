package python

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const kindPytestConfig result.Kind = "PYTEST_CONFIG_ERROR"

var (
	pytestTotals = kit.LazyRegexp(`^(?:no tests ran|\d+ (?:x?failed|x?passed|skipped|deselected|warnings?|` +
		`errors?)(?:, \d+ [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?$`)
	pytestBadIni = kit.LazyRegexp(`^ERROR: (\S.*?\.(?:ini|toml|cfg))(?::(\d+))?: ` +
		`(.*?(?:\(at line (\d+), column \d+\))?)$`)
)

// pytestPart is the part of a run's output that is being read.
type pytestPart int

const (
	pytestOutside pytestPart = iota
	pytestProgress
	pytestFailures
	pytestErrors
	pytestSummary
	pytestConftest
	// pytestOther holds no problems, whatever it looks like: warnings, passes, expected failures.
	pytestOther
)

// pytest follows the parts of pytest's output. A failure may show in up to
// three of them, and run puts those together.
type pytest struct {
	out  *kit.Collector
	run  pytestRun
	part pytestPart
	// width is that of pytest's rules, by which they differ from a test's imitations.
	width int
	// captured says that a test's own output is being shown, and nested that it holds a run of pytest.
	captured, nested bool
	title            string
	trace            *traceback
	// internal is the traceback of an error in a hook or a plugin.
	internal *traceback
}

func newPytest(out *kit.Collector) kit.LogParser { return &pytest{out: out, run: pytestRun{out: out}} }

func (p *pytest) Line(text string) bool {
	if p.sessionFault(text) || p.heading(text) {
		return true
	}
	switch p.part {
	case pytestOutside:
		return p.run.death.line(text) || p.earlyFault(text)
	case pytestProgress:
		if !p.run.death.line(text) {
			p.run.progress(text)
		}
	case pytestSummary:
		return p.run.summaryLine(text) || kit.Indented(text) // with -qq nothing ends this part
	case pytestConftest:
		if p.trace.inMarked && !strings.HasPrefix(text, "E") {
			p.enter(pytestOutside)
			return false
		}
		p.trace.add(text)
	default:
		p.reportLine(text)
	}
	return true
}

// ruled returns the title of a line such as "=== FAILURES ===".
func ruled(text string, mark byte) (string, bool) {
	if len(text) < len("= x =") || text[0] != mark || text[len(text)-1] != mark {
		return "", false
	}
	title := strings.Trim(text, string(mark))
	if len(title) < len(" x ") || title[0] != ' ' || title[len(title)-1] != ' ' {
		return "", false
	}
	return title[1 : len(title)-1], true
}

// heading reads the lines that start a part or end the run.
func (p *pytest) heading(text string) bool {
	title, isRule := ruled(text, '=')
	if !isRule {
		title = text
	} else if p.captured && !p.nested && p.imitation(text) {
		return false
	}
	if title != "" && (kit.IsDigit(title[0]) || title[0] == 'n') && strings.Contains(title, " in ") &&
		pytestTotals().MatchString(title) {
		if p.part != pytestProgress || isRule && !p.imitation(text) {
			p.totals(kit.TotalsIn(title))
		}
		return true
	}
	if !isRule || p.nested {
		return false
	}
	switch title {
	case "test session starts":
		if p.nested = p.captured; !p.nested {
			p.enter(pytestProgress)
			p.run.finish(nil)
		}
	case "FAILURES":
		p.enter(pytestFailures)
	case "ERRORS":
		p.enter(pytestErrors)
	case "short test summary info":
		p.enter(pytestSummary)
	case "PASSES", "XFAILURES", "XPASSES", "RERUNS", "warnings summary":
		p.enter(pytestOther)
	default:
		if p.part == pytestOutside || p.part == pytestProgress || p.imitation(text) {
			return false
		}
		p.enter(pytestOther)
		return true
	}
	p.width = utf8.RuneCountInString(text)
	return true
}

func (p *pytest) totals(totals result.TestCounts) {
	switch {
	case p.nested:
		p.nested = false
	case totals.Failed == 0 && (p.part == pytestFailures || p.part == pytestErrors): // a failing test printed it
	default:
		p.enter(pytestOutside)
		p.run.finish(&totals)
	}
}

// imitation reports whether a rule has not the width of pytest's. One with a long title has a single mark each side.
func (p *pytest) imitation(text string) bool {
	width := utf8.RuneCountInString(text)
	return width != p.width && (width < p.width || text[1] != ' ')
}

func (p *pytest) enter(part pytestPart) {
	p.endReport()
	p.part = part
}

func (p *pytest) reportLine(text string) {
	if p.nested {
		return
	}
	failing := p.part != pytestOther
	if title, ok := ruled(text, '_'); ok && strings.Trim(title, "_ ") != "" && (!p.captured || !p.imitation(text)) {
		if p.endReport(); failing {
			p.title, p.trace = title, &traceback{}
		}
		return
	}
	switch title, ok := ruled(text, '-'); {
	case ok && kit.HasAnyPrefix(title, "Captured ", "generated xml file", "coverage: "):
		p.captured = true
	case !failing && strings.HasPrefix(text, "-- Docs: "):
		p.enter(pytestOutside)
	case failing && p.trace == nil:
		p.run.crashLine(text)
	case failing && !p.captured && !strings.HasPrefix(text, "!!!"):
		p.trace.add(text)
	}
}

func (p *pytest) endReport() {
	switch {
	case p.part == pytestConftest:
		f := p.trace.failure("", "")
		atDefinition(p.out.Project, &f, p.title)
		p.out.Add(f)
	case p.trace != nil:
		p.run.report(p.title, p.trace)
	}
	p.trace, p.captured = nil, false
}

// sessionFault reads what fails a session, and is no test's failure.
func (p *pytest) sessionFault(text string) bool {
	rest, internal := strings.CutPrefix(text, "INTERNALERROR>")
	if !internal {
		p.endInternal()
	}
	switch title, _ := ruled(text, '!'); {
	case p.captured:
		return false
	case strings.HasPrefix(title, "_pytest.outcomes.Exit: "):
		f := kit.TestFailure("", "") // of a test, so that it fails a run even with returncode=0
		f.Message = "pytest.exit ended the session" + title[len("_pytest.outcomes.Exit"):]
		p.out.Add(f)
	case p.part != pytestOutside && p.part != pytestProgress:
		return false
	case internal:
		p.internal = cmp.Or(p.internal, &traceback{})
		p.internal.add(strings.TrimPrefix(rest, " "))
	case strings.HasPrefix(text, "ERROR: Coverage failure: "):
		p.out.Add(kit.LowCoverage(text[len("ERROR: "):]))
	default:
		return false
	}
	return true
}

func (p *pytest) endInternal() {
	if p.internal != nil {
		f := p.internal.failure("", "")
		f.Kind, f.Category = kindPytestConfig, result.CategoryBuild
		p.out.Add(f)
		p.internal = nil
	}
}

// earlyFault reads what stops pytest before a session starts.
func (p *pytest) earlyFault(text string) bool {
	if file, ok := strings.CutPrefix(text, "ImportError while loading conftest '"); ok {
		p.part, p.title, p.trace = pytestConftest, strings.TrimSuffix(file, "'."), &traceback{}
		return true
	}
	fault := result.Problem{Kind: kindPytestConfig, Category: result.CategoryBuild}
	switch {
	case kit.HasAnyPrefix(text, "pytest: error: ", "pytest-3: error: ", "python -m pytest: error: "):
		_, fault.Message, _ = strings.Cut(text, ": error: ")
	case kit.HasAnyPrefix(text, "ERROR: file or directory not found: ", "ERROR: not found: ",
		"ERROR: Unknown config option: ", "ERROR: Missing required plugins: "):
		fault.Message = text[len("ERROR: "):]
	case strings.HasPrefix(text, "ERROR: ") && pytestBadIni().MatchString(text):
		m := pytestBadIni().FindStringSubmatch(text)
		fault.Path, fault.Line, fault.Message = m[1], max(kit.Number(m[2]), kit.Number(m[4])), m[3]
	default:
		return false
	}
	p.out.Add(kit.Finding{Problem: fault})
	return true
}

func (p *pytest) End() {
	p.endInternal()
	p.enter(pytestOutside)
	p.run.finish(nil)
	p.run.tests.HandTo(p.out)
}
