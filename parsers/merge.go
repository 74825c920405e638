package parsers

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/verify/parsers/internal/javascript"
	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// Merge joins what one command left in its streams and its report files. A
// fault that a log and a report both show is one problem, with the better place
// and words of the two. Tests come from the reports if they hold any, and
// otherwise from the logs. Problems keep their order, those of the logs first.
func Merge(logs, reports []Findings) Findings {
	logged, reported := join(withoutEchoes(joinPytestDeath(logs))), join(reports)
	merged := logged
	if reported.Counts != nil && (*reported.Counts != result.TestCounts{} || logged.Counts == nil) {
		merged = reported
	}
	var list kit.ProblemList
	for _, p := range reconcile(logged.Problems, reported.Problems) {
		list.Add(p)
	}
	merged.Problems, merged.Omitted = list.Bounded()
	merged.Omitted += max(logged.Omitted, reported.Omitted) // they may be the same problems
	return merged
}

// join puts findings of one sort end to end, less the problems that an earlier one had.
func join(all []Findings) Findings {
	joined := Findings{tallies: map[string]*kit.Tally{}}
	firstIn := map[result.Problem]int{}
	for i, f := range all {
		for _, p := range f.Problems {
			key := kit.Essence(p)
			if first, seen := firstIn[key]; !seen || first == i {
				firstIn[key] = i
				joined.Problems = append(joined.Problems, p)
			}
		}
		joined.Omitted += f.Omitted
		joined.Tests = append(joined.Tests, f.Tests[:min(len(f.Tests), kit.MaxTests-len(joined.Tests))]...)
		tallies := f.tallies
		if tallies == nil && f.Counts != nil { // not made by Parse
			tallies = map[string]*kit.Tally{"": {Summed: *f.Counts, Spoke: true}}
		}
		for tool, t := range tallies {
			sum := cmp.Or(joined.tallies[tool], &kit.Tally{})
			joined.tallies[tool] = &kit.Tally{Listed: kit.AddCounts(sum.Listed, t.Listed),
				Summed: kit.AddCounts(sum.Summed, t.Summed), Spoke: sum.Spoke || t.Spoke}
		}
	}
	joined.Counts = kit.Total(joined.tallies)
	return joined
}

// A likeness is what two accounts of one fault may have in common.
type likeness struct {
	path         string
	line, column int
	owner, words string
}

// likenesses returns the ways to recognise p, the surest first. A zero one does not apply.
func likenesses(p result.Problem) [5]likeness {
	if p.Category != result.CategoryTest {
		at := likeness{path: p.Path, line: p.Line, column: p.Column}
		byWords, byRule, byLine := at, at, at
		byWords.words, byRule.owner = p.Message, p.Rule
		byLine.words, byLine.column = p.Message, 0
		if p.Rule == "" || p.Path == "" {
			byRule = likeness{}
		}
		return [5]likeness{byWords, byRule, byLine}
	}
	name := p.TestName
	for _, separator := range []string{" > ", " › ", "::"} {
		if i := strings.LastIndex(name, separator); i >= 0 {
			name = name[i+len(separator):]
		}
	}
	return [5]likeness{
		{path: p.Path, owner: p.TestClass, words: p.TestName},
		{path: p.Path, line: p.Line, words: name},
		{path: p.Path, line: p.Line},
		{words: name},
		{owner: unloadedScript(p)},
	}
}

// unloadedScript returns the name of the test file that p says did not load. A
// JavaScript runner's log gives that failure no test, and its report one named as the file.
func unloadedScript(p result.Problem) string {
	if file := cmp.Or(p.TestName, p.TestClass); javascript.IsScript(file) {
		return path.Base(kit.Slashed(file))
	}
	return ""
}

// reconcile pairs problems of the logs with those of the reports, one to one.
func reconcile(logged, reported []result.Problem) []result.Problem {
	type key struct {
		likeness
		test bool
	}
	absorbed, paired := make([]bool, len(reported)), make([]bool, len(logged))
	for way := range len(likenesses(result.Problem{})) {
		keyOf := func(p result.Problem) key { return key{likenesses(p)[way], p.Category == result.CategoryTest} }
		waiting := map[key][]int{}
		for r, p := range reported {
			if k := keyOf(p); !absorbed[r] && k.likeness != (likeness{}) {
				waiting[k] = append(waiting[k], r)
			}
		}
		for l, p := range logged {
			if k := keyOf(p); !paired[l] && len(waiting[k]) > 0 {
				r := waiting[k][0]
				logged[l], paired[l], absorbed[r], waiting[k] = better(p, reported[r]), true, true, waiting[k][1:]
			}
		}
	}
	logged = slices.Clip(logged)
	for r, p := range reported {
		if !absorbed[r] {
			logged = append(logged, p)
		}
	}
	return logged
}

// better takes the best of two accounts. The report names the test, as it does in the list of tests.
func better(logged, p result.Problem) result.Problem {
	if p.Kind == result.KindFlakyTest {
		return p // only the report knows of the rerun
	}
	// A log that does not name a test's package may have mistaken its file for another of that name.
	mistaken := logged.TestClass == "" && logged.Path != p.Path && path.Base(logged.Path) == path.Base(p.Path)
	if !mistaken && precision(logged.Location) >= precision(p.Location) {
		p.Location = logged.Location
	}
	if len(logged.Message) > len(p.Message) {
		p.Message = logged.Message
	}
	rated := logged.Kind != result.KindLocatedMessage
	if rated && (logged.Severity == result.SeverityError || p.Severity == result.SeverityNote) {
		p.Severity = logged.Severity
	}
	if p.Expected == "" && p.Actual == "" {
		p.Expected, p.Actual = logged.Expected, logged.Actual
	}
	if rated && logged.Kind != kit.KindAnnotation { // a log's parser knows the tool, a report's only the format
		p.Kind, p.Category = logged.Kind, logged.Category
	}
	p.Detail, p.Rule = cmp.Or(p.Detail, logged.Detail), cmp.Or(p.Rule, logged.Rule)
	return p
}

func precision(at result.Location) int {
	return min(len(at.Path), 1) + min(at.Line, 1) + min(at.Column, 1)
}

// WithoutUnrated returns f less its problems of kind [result.KindLocatedMessage],
// for a command whose exit status says that they were no complaints.
func (f Findings) WithoutUnrated() Findings {
	f.Problems = slices.DeleteFunc(slices.Clone(f.Problems), func(p result.Problem) bool {
		return p.Kind == result.KindLocatedMessage
	})
	return f
}
