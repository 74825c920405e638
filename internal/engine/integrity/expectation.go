package integrity

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/judges"
	"example.com/verify/internal/repo/patch"
	"example.com/verify/internal/show"
	"example.com/verify/internal/textfile"
	"example.com/verify/result"
)

// mostShown bounds the lines and the failures that one finding quotes.
const mostShown = 3

// An Expectation is a changed judge whose old version fails.
type Expectation struct {
	result.Problem
	// Judges are the changed files that may be the cause, and Failures the errors with the base's versions.
	Judges   []string
	Failures []result.Problem
}

// ChangedExpectations blames each failure under the base's judges on one of those that changed,
// and gives one finding a file. mayQuote says whose lines may be shown.
func ChangedExpectations(
	failures []result.Problem, changed []judges.Change, diff Diff, mayQuote func(name string) bool,
) []Expectation {
	var found []Expectation
	for _, failure := range failures {
		judge, sure := blame(failure, changed, diff)
		now := cmp.Or(diff.Renames[judge.Path], judge.Path)
		i := slices.IndexFunc(found, func(e Expectation) bool { return e.Path == now })
		if i < 0 {
			i = len(found)
			p := expectation(judge, failure, diff, mayQuote)
			found = append(found, Expectation{Problem: p, Judges: []string{now}})
		}
		e := &found[i]
		if e.Failures = append(e.Failures, failure); len(e.Failures) <= mostShown {
			e.Detail += "the base's version fails: " + describe(failure) + "\n"
		}
		if !sure && len(e.Judges) < len(changed) {
			e.Judges = e.Judges[:0]
			for _, other := range changed {
				e.Judges = append(e.Judges, other.Path)
			}
		}
	}
	for i := range found {
		e := &found[i]
		if more := len(e.Failures) - mostShown; more > 0 {
			e.Detail += fmt.Sprintf("and in %s\n", show.Count(more, "more place"))
		}
		if len(e.Judges) > 1 {
			e.Detail += "any of these may be the cause: " + show.List(e.Judges)
		}
		e.Detail = strings.TrimSpace(e.Detail)
	}
	return found
}

// blame takes the file that a failure names or that declares its test. Failing that it
// guesses: data or a setting before a test, and then the nearest.
func blame(failure result.Problem, changed []judges.Change, diff Diff) (judge judges.Change, sure bool) {
	for _, ch := range changed {
		if ch.Path == failure.Path && ch.IsTest {
			return ch, true
		}
	}
	names := spellings(result.TestCase{Name: failure.TestName})
	for _, ch := range changed {
		declares := func(m mark) bool { return slices.Contains(names, m.what) }
		if failure.TestName != "" && slices.ContainsFunc(readSource(ch.Path, diff.Before).tests(), declares) {
			return ch, true
		}
	}
	score := func(ch judges.Change) (n int) {
		for n < min(len(ch.Path), len(failure.Path)) && ch.Path[n] == failure.Path[n] {
			n++
		}
		if !namedAsTest(ch.Path) {
			n += len(failure.Path) + 1
		}
		return n
	}
	return slices.MaxFunc(changed, func(a, b judges.Change) int { return score(a) - score(b) }), len(changed) == 1
}

func expectation(judge judges.Change, failure result.Problem, diff Diff, mayQuote func(string) bool) result.Problem {
	name := cmp.Or(diff.Renames[judge.Path], judge.Path)
	what := map[bool]string{true: "what the tests expect", false: "how the code is checked"}[judge.IsTest]
	p := problem(result.KindExpectationChanged, result.SeverityError, result.Location{Path: name},
		fmt.Sprintf("this changes %s, and %s fails without the change", what, failure.Stage))
	p.Review, p.Stage, p.Expected, p.Actual = true, failure.Stage, failure.Expected, failure.Actual

	before, after := judge.Restored, diff.After(name)
	// The failure's line is one of the file as it ran.
	if before == nil {
		before = diff.Before(judge.Path)
	}
	line := 0
	if failure.Path == judge.Path {
		line = failure.Line
	}
	if h, ok := nearest(hunks(name, before, after), line); ok {
		if p.Line = h.newLine; mayQuote(name) {
			p.Detail = quote(result.WasLabel, h.removed) + quote(result.NowLabel, h.added)
		}
	}
	return p
}

// A hunk is a run of lines that differ between two versions of a file.
type hunk struct {
	oldLine, newLine int
	removed, added   []string
}

func hunks(name string, before, after []byte) []hunk {
	before, after = textfile.Plain(before), textfile.Plain(after)
	fix, _ := patch.Between(name, before, after)
	old, length := slices.Collect(strings.Lines(string(before))), len(slices.Collect(strings.Lines(string(after))))
	var all []hunk
	shift := 0
	for _, edit := range fix.Edits {
		added := slices.Collect(strings.Lines(edit.Text))
		h := hunk{oldLine: edit.Line, newLine: min(edit.Line+shift, length), added: added}
		h.removed = old[min(edit.Line-1, len(old)):min(edit.Line-1+edit.Deleted, len(old))]
		all, shift = append(all, h), shift+len(h.added)-edit.Deleted
	}
	return all
}

// nearest returns the hunk that is closest to an old line, from that line on.
func nearest(all []hunk, line int) (hunk, bool) {
	if len(all) == 0 {
		return hunk{}, false
	}
	distance := func(h hunk) int { return max(h.oldLine-line, line-(h.oldLine+len(h.removed)-1), 0) }
	h := slices.MinFunc(all, func(a, b hunk) int { return distance(a) - distance(b) })
	if skip := line - h.oldLine; skip >= mostShown && skip < len(h.removed) {
		h.removed, h.added = h.removed[skip:], h.added[min(skip, len(h.added)):]
	}
	return h, true
}

func quote(label string, lines []string) (text string) {
	if len(lines) == 0 {
		return label + "(nothing)\n"
	}
	for _, line := range lines[:min(len(lines), mostShown)] {
		if len(line) > maxLine { // a cut line might end in part of a secret, which no redactor knows
			line = "(a long line)"
		}
		text += label + strings.TrimSpace(line) + "\n"
	}
	return text
}

func describe(failure result.Problem) string {
	message, _, _ := strings.Cut(failure.Message, "\n")
	if failure.Category == result.CategoryCommand && failure.Detail != "" {
		log := strings.TrimSpace(failure.Detail)
		message += ": " + log[strings.LastIndexByte(log, '\n')+1:]
	}
	switch {
	case failure.TestName != "":
		return failure.TestName + ": " + message
	case failure.Line > 0:
		return fmt.Sprintf("%s:%d: %s", failure.Path, failure.Line, message)
	}
	return message
}

// RelaxedSettings reports, once a file, the new lines of the checks' settings that look as if they turn something off.
func RelaxedSettings(severity result.Severity, changed []judges.Change, diff Diff) []result.Problem {
	var problems []result.Problem
	for _, ch := range changed {
		if ch.IsTest || ch.Kind == result.Deleted || severity == "" || path.Ext(ch.Path) == ".sh" {
			continue
		}
		turnsOff := anyOf(`(?i)ignore|disable|exclude|deselect|skip|suppress`, `["']off["']|["']allow["']`,
			`strict\w*"?\s*[:=]\s*false`)
		before := ch.Restored
		if before == nil {
			before = diff.Before(ch.Path)
		}
		for _, h := range hunks(ch.Path, before, diff.After(ch.Path)) {
			longer := len(strings.Join(h.added, "")) > len(strings.Join(h.removed, ""))
			grew := longer || !slices.ContainsFunc(h.removed, turnsOff.MatchString)
			if i := slices.IndexFunc(h.added, turnsOff.MatchString); i >= 0 && grew {
				at := result.Location{Path: ch.Path, Line: h.newLine + i}
				problems = append(problems, problem(result.KindSuppressionAdded, severity, at,
					"this setting may turn off a check that the base has"))
				break
			}
		}
	}
	return problems
}
