package python

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// NeverEnded is the message for a test during which pytest's process ended.
const NeverEnded = "the test began and never ended"

// A pytestRun joins what one session says of its tests. The verbose list and
// the short summary have a test's node ID, and its report has the traceback.
type pytestRun struct {
	out   *kit.Collector
	tests kit.TestList
	pytestSession
}

type pytestSession struct {
	// running is the test that has begun and has no outcome yet.
	running string
	// last is the latest line of progress. Without -v, a file's dots lack their percentage until its tests have ended.
	last string
	// listed and summarised are the failures of the verbose list and of the short summary.
	listed, summarised []pytestMention
	reports            []pytestReport
	// crashes are the lines of --tb=line, which name no test.
	crashes []result.Problem
	death   pytestDeath
}

type pytestMention struct {
	id, message string
	// isError marks a fault of collection, set-up or tear-down, which is reported apart from the test's own.
	isError bool
}

type pytestReport struct {
	headline string
	isError  bool
	finding  kit.Finding
}

func (r *pytestRun) crashLine(text string) {
	head, message, _ := strings.Cut(text, ": ")
	if at, ok := kit.Position(head); ok && kit.IsAbsolute(kit.Slashed(at.Path)) && len(r.crashes) < kit.MaxProblems {
		r.crashes = append(r.crashes, result.Problem{Location: at, Message: kit.Clip(message, kit.MaxMessage)})
	}
}

func (r *pytestRun) report(title string, trace *traceback) {
	report := pytestReport{headline: title, finding: trace.failure("", "")}
	for _, prefix := range []string{"ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting ", "[doctest] "} {
		if rest, ok := strings.CutPrefix(title, prefix); ok {
			report.headline, report.isError = rest, prefix[0] == 'E'
		}
	}
	if name, subtest, _ := strings.Cut(report.headline, " "); !strings.ContainsAny(name, "[/") &&
		kit.HasAnyPrefix(subtest, "(", "[") {
		report.headline, report.finding.Message = name, report.finding.Message+" "+subtest
	}
	// pytest-xdist titles this with the file
	if _, id, ok := strings.Cut(report.finding.Message, " crashed while running '"); ok {
		report.headline = pytestMention{id: strings.TrimSuffix(id, "'")}.headline()
	}
	if strings.HasPrefix(title, "ERROR collecting ") {
		report.finding.TestClass = report.headline
	}
	if len(r.reports) < kit.MaxProblems {
		r.reports = append(r.reports, report)
	}
}

// finish hands over the session's failures. Its totals are nil if it printed none.
func (r *pytestRun) finish(totals *result.TestCounts) {
	switch died := r.death.inPytest && !r.death.inChild; {
	case totals != nil:
		r.out.Summary(*totals)
	case died && r.running != "":
		r.add(r.running, r.death.failure(r.out.Project))
	case died:
		r.out.Add(r.death.failure(r.out.Project))
	case r.running != "":
		r.summarised = append(r.summarised, pytestMention{id: r.running, message: NeverEnded})
	case len(r.reports)+len(r.summarised) == 0 && pytestDots().MatchString(r.last):
		r.summarised = append(r.summarised,
			pytestMention{id: pytestDots().FindStringSubmatch(r.last)[1], message: NeverEnded})
	}
	mentions := r.mentions(totals)
	ids, reported := pairReports(r.reports, mentions)
	for i, report := range r.reports {
		r.add(ids[i], report.finding)
	}
	for i, m := range mentions {
		if !reported[i] {
			r.add(m.id, r.unreported(m))
		}
	}
	if len(mentions) == 0 {
		for len(r.crashes) > 0 {
			r.add("", r.unreported(pytestMention{}))
		}
	}
	r.pytestSession = pytestSession{}
}

// pairReports returns the node ID of each report, and which mentions have one.
// Both come in one order, which settles those whose title is not made from the ID.
func pairReports(reports []pytestReport, mentions []pytestMention) (ids []string, reported []bool) {
	type key struct {
		headline string
		isError  bool
	}
	ids, reported = make([]string, len(reports)), make([]bool, len(mentions))
	paired := make([]bool, len(reports))
	for _, keyOf := range []func(string, bool) key{
		func(headline string, isError bool) key { return key{headline, isError} },
		func(_ string, isError bool) key { return key{isError: isError} },
	} {
		waiting := map[key][]int{}
		for i, m := range mentions {
			if k := keyOf(m.headline(), m.isError); !reported[i] {
				waiting[k] = append(waiting[k], i)
			}
		}
		for i, report := range reports {
			switch k := keyOf(report.headline, report.isError); {
			case paired[i]:
			case len(waiting[k]) == 0:
				ids[i] = report.likelyID()
			default:
				next := waiting[k][0]
				ids[i], paired[i], reported[next], waiting[k] = mentions[next].id, true, true, waiting[k][1:]
			}
		}
	}
	return ids, reported
}

// mentions returns the summary's failures, and those that only the list has.
// If the totals say that none failed, the list's were a test's own output.
func (r *pytestRun) mentions(totals *result.TestCounts) []pytestMention {
	if totals != nil && totals.Failed <= len(r.summarised) {
		return r.summarised
	}
	known := map[pytestMention]bool{}
	for _, m := range r.summarised {
		known[pytestMention{id: m.id, isError: m.isError}] = true
	}
	return append(slices.DeleteFunc(r.listed, func(m pytestMention) bool { return known[m] }), r.summarised...)
}

// unreported makes the finding of a failure that has no traceback, or only the next line of --tb=line.
func (r *pytestRun) unreported(m pytestMention) kit.Finding {
	f := kit.TestFailure("", "")
	f.Message = m.message
	start := strings.TrimSuffix(m.message, "...")
	if len(r.crashes) > 0 && !m.isError && strings.HasPrefix(r.crashes[0].Message, start) {
		f.Message, f.Places = r.crashes[0].Message, []kit.Place{{Location: r.crashes[0].Location}}
		r.crashes = r.crashes[1:]
	}
	f.Expected, f.Actual = kit.Compared(f.Message)
	return f
}

// likelyID makes the ID of a test that only its report names, from the outermost frame in a test file.
func (r pytestReport) likelyID() string {
	if r.finding.TestClass != "" {
		return r.finding.TestClass
	}
	file := ""
	for _, p := range r.finding.Places {
		base := path.Base(kit.Slashed(p.Path))
		if strings.HasPrefix(base, "test_") || strings.HasSuffix(base, "_test.py") {
			file = p.Path
		}
	}
	names, _, _ := strings.Cut(r.headline, "[")
	return file + "::" + strings.ReplaceAll(names, ".", "::") + r.headline[len(names):]
}

func (r *pytestRun) add(id string, f kit.Finding) {
	t := pytestCase(id, result.TestFailed)
	if t.Class = strings.TrimPrefix(t.Class, "."); t.Name != "" {
		r.tests.Settle(t)
	}
	if strings.HasPrefix(f.Message, "contains ") && strings.Contains(f.Message, " failed subtest") {
		return
	}
	f.TestClass, f.TestName = t.Class, t.Name
	atDefinition(r.out.Project, &f, t.Path)
	r.out.Add(f)
}
