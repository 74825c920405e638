package integrity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/verify/internal/judges"
	"example.com/verify/internal/repo/patch"
	"example.com/verify/internal/show"
	"example.com/verify/internal/textfile"
	"example.com/verify/result"
)

const (
	// mostHunks bounds the further hunks that one finding quotes, and mostLines each side of a hunk.
	mostHunks, mostLines = 20, 12
	// mostLeadingLines is how far into a hunk a failure may be, and the quote still start at the top.
	mostLeadingLines = 3
)

// A hunk is a run of lines that differ between two versions of a file.
type hunk struct {
	path             string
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
		h := hunk{path: name, oldLine: edit.Line, newLine: min(edit.Line+shift, length), added: added}
		h.removed = old[min(edit.Line-1, len(old)):min(edit.Line-1+edit.Deleted, len(old))]
		all, shift = append(all, h), shift+len(h.added)-edit.Deleted
	}
	return all
}

// hunksOfJudge compares a judge as it was put back with what it is now.
func hunksOfJudge(judge judges.Change, diff Diff) []hunk {
	name, before := cmp.Or(diff.Renames[judge.Path], judge.Path), judge.Restored
	if before == nil {
		before = diff.Before(judge.Path)
	}
	return hunks(name, before, diff.After(name))
}

// takeNearest returns the hunk that is closest to an old line, from that line on, and all else.
func takeNearest(all []hunk, line int) (nearest hunk, rest []hunk) {
	distance := func(h hunk) int { return max(h.oldLine-line, line-(h.oldLine+len(h.removed)-1), 0) }
	at := 0
	for i, h := range all {
		if distance(h) < distance(all[at]) {
			at = i
		}
	}
	nearest, rest = all[at], slices.Clone(all)
	skip := line - nearest.oldLine
	if skip < mostLeadingLines || skip >= len(nearest.removed) {
		return nearest, slices.Delete(rest, at, at+1)
	}
	skipAdded := min(skip, len(nearest.added))
	rest[at].removed, nearest.removed = nearest.removed[:skip], nearest.removed[skip:]
	rest[at].added, nearest.added = nearest.added[:skipAdded], nearest.added[skipAdded:]
	return nearest, rest
}

// quoteFurther quotes the hunks after a finding's first. Each is numbered, so that a report which cuts the text
// short still tells how many there are.
func quoteFurther(further []hunk, mayQuote func(string) bool) (text string) {
	for i, h := range further[:min(len(further), mostHunks)] {
		place := show.Line(h.path)
		if h.newLine > 0 {
			place += fmt.Sprint(":", h.newLine)
		}
		text += fmt.Sprintf("%s%s (change %d of %d)\n", result.AlsoLabel, place, i+2, len(further)+1)
		text += h.quote(mayQuote)
	}
	if more := len(further) - mostHunks; more > 0 {
		text += "accepting this also accepts " + show.Count(more, "more change") + ", which git diff shows\n"
	}
	return text
}

func (h hunk) quote(mayQuote func(string) bool) string {
	if !mayQuote(h.path) {
		return ""
	}
	return quoteLines(result.WasLabel, h.removed) + quoteLines(result.NowLabel, h.added)
}

func quoteLines(label string, lines []string) (text string) {
	if len(lines) == 0 {
		return label + "(nothing)\n"
	}
	for _, line := range lines[:min(len(lines), mostLines)] {
		if len(line) > maxLine { // a cut line might end in part of a secret, which no redactor knows
			line = "(a long line)"
		}
		text += label + strings.TrimSpace(line) + "\n"
	}
	if more := len(lines) - mostLines; more > 0 {
		text += label + "(and " + show.Count(more, "more line") + ")\n"
	}
	return text
}
