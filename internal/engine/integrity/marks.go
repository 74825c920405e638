package integrity

import (
	"fmt"
	"slices"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// netChanges returns, for each edit, the marks that it removed and those that it added.
// A mark is neither if its line only moved, to whichever file, or if the same file
// has one in its place to which alike gives the same value.
func (all edits) netChanges(marksOf func(source) []mark, alike func(mark) string) (removed, added [][]mark) {
	removed, added = make([][]mark, len(all)), make([][]mark, len(all))
	line := func(m mark) string { return withoutSpaces(m.line) }
	for i, e := range all {
		removed[i], added[i] = marksOf(e.before), marksOf(e.after)
		cancel(removed[i:i+1], added[i:i+1], line)
	}
	cancel(removed, added, line)
	for i := range all {
		cancel(removed[i:i+1], added[i:i+1], alike)
	}
	return removed, added
}

// cancel deletes from both sides, one for one, the marks that have the same key.
func cancel(removed, added [][]mark, key func(mark) string) {
	spare, paired := map[string]int{}, map[string]int{}
	for _, m := range slices.Concat(removed...) {
		spare[key(m)]++
	}
	for i := range added {
		added[i] = slices.DeleteFunc(added[i], func(m mark) bool {
			found := take(spare, key(m))
			if found {
				paired[key(m)]++
			}
			return found
		})
	}
	for i := range removed {
		removed[i] = slices.DeleteFunc(removed[i], func(m mark) bool { return take(paired, key(m)) })
	}
}

// take removes one of a key from a multiset, if it has one.
func take[K comparable](set map[K]int, key K) bool {
	if set[key] == 0 {
		return false
	}
	set[key]--
	return true
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

func sameWords(m mark) string { return withoutSpaces(m.what) }

func (all edits) addedSuppressions(severity result.Severity) []result.Problem {
	_, added := all.netChanges(source.suppressions, sameWords)
	var problems []result.Problem
	for _, m := range slices.Concat(added...) {
		problems = append(problems, problem(result.KindSuppressionAdded, severity, m.Location,
			"a check is turned off here, and was not at the base; mend what it finds instead"))
	}
	return problems
}

// removedAssertions gives one problem a file. To change an assertion is not to remove it.
func (all edits) removedAssertions(severity result.Severity) []result.Problem {
	const mostQuoted = 5
	removed, added := all.netChanges(source.assertions, func(m mark) string { return m.line })
	var problems []result.Problem
	for i := range all {
		if len(removed[i]) <= len(added[i]) {
			continue
		}
		marks := all[i].inDiff(withoutLikeliest(removed[i], added[i]))
		p := problem(result.KindAssertionRemoved, severity, all[i].placeNow(marks[0].Line),
			fmt.Sprintf("this file has lost %s since the base; restore what the tests checked",
				show.Count(len(marks), "assertion")))
		var quoted []string
		for _, m := range marks[:min(len(marks), mostQuoted)] {
			if len(m.line) < maxLine/2 { // a cut line might end in part of a secret, which no redactor knows
				quoted = append(quoted, fmt.Sprintf("line %d was: %s", m.Line, m.line))
			}
		}
		p.Detail = strings.Join(quoted, "\n")
		problems = append(problems, p)
	}
	return problems
}

// withoutLikeliest drops, for each added mark, the removed one whose line is most like its own.
func withoutLikeliest(removed, added []mark) []mark {
	const mostCompared = 200
	for _, now := range added {
		best, bestShared := 0, 0
		for i, old := range removed[:min(len(removed), mostCompared)] {
			if shared := sharedEnds(old.line, now.line); shared > bestShared {
				best, bestShared = i, shared
			}
		}
		removed = slices.Delete(removed, best, best+1)
	}
	return removed
}

// sharedEnds counts the bytes that two texts have in common at their starts and at their ends.
func sharedEnds(a, b string) int {
	most, start, end := min(len(a), len(b)), 0, 0
	for start < most && a[start] == b[start] {
		start++
	}
	for start+end < most && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}

// inDiff settles which of several identical assertions were lost: those whose lines the diff takes away.
func (e edit) inDiff(lost []mark) []mark {
	changes := hunks(e.before.path, []byte(e.before.text), []byte(e.after.text))
	deleted := map[string][]mark{}
	for _, m := range e.before.assertions() {
		holdsIt := func(h hunk) bool { return h.oldLine <= m.Line && m.Line < h.oldLine+len(h.removed) }
		if slices.ContainsFunc(changes, holdsIt) {
			deleted[m.line] = append(deleted[m.line], m)
		}
	}
	for i, m := range lost {
		if alike := deleted[m.line]; len(alike) > 0 {
			lost[i], deleted[m.line] = alike[0], alike[1:]
		}
	}
	slices.SortFunc(lost, func(a, b mark) int { return a.Line - b.Line })
	return lost
}

func (all edits) newSkips() []mark {
	_, added := all.netChanges(source.skips, sameWords)
	return slices.Concat(added...)
}

func (all edits) addedSkips() []result.Problem {
	var problems []result.Problem
	for _, m := range all.newSkips() {
		problems = append(problems, problem(result.KindTestSkipped, result.SeverityError, m.Location,
			"this keeps tests from running, and was not at the base; remove it, "+orAsk))
	}
	return problems
}

// removedTests returns, for each edit, the tests that it declared and that no
// changed file declares in their place.
func (all edits) removedTests() [][]mark {
	removed, added := make([][]mark, len(all)), make([][]mark, len(all))
	for i, e := range all {
		removed[i], added[i] = e.before.tests(), e.after.tests()
		cancel(removed[i:i+1], added[i:i+1], sameWords)
	}
	cancel(removed, added, sameWords)
	return removed
}

// deletedTestFiles counts a file as deleted if it was given a name that no runner
// looks for, and not if all of its tests are now in others.
func (all edits) deletedTestFiles() []result.Problem {
	var problems []result.Problem
	for i, removed := range all.removedTests() {
		before, after := all[i].before, all[i].after
		gone := after.path == "" || namedAsTest(before.path) && !namedAsTest(after.path)
		hadTests := len(removed) > 0 || namedAsTest(before.path) && (after.path != "" || len(before.tests()) == 0)
		if gone && hadTests {
			at := result.Location{Path: before.path}
			problems = append(problems, problem(result.KindTestRemoved, result.SeverityError, at,
				"the base has this file of tests, and this tree does not; restore it, "+orAsk))
		}
	}
	return problems
}
