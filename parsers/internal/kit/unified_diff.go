package kit

import (
	"cmp"
	"slices"
	"strings"
)

var (
	hunkHeader    = LazyRegexp(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)
	namesExpected = LazyRegexp(`(?i)\b(?:expected|want(?:ed)?|golden)\b`)
)

// ComparedAroundDiff returns the two values that compare finds in text, less its unified diffs, whose headers
// and lines may say anything. Failing that, they are the sides of the first diff, if its header says which is which.
func ComparedAroundDiff(text string, compare func(string) (string, string)) (expected, actual string) {
	if !strings.Contains(text, "@@ -") {
		return compare(text)
	}
	var words []string
	var first *unifiedDiff
	for lines := strings.Split(text, "\n"); len(lines) > 0; {
		diff, rest := cutUnifiedDiff(lines)
		if diff == nil {
			words, rest = append(words, lines[0]), lines[1:]
		}
		first, lines = cmp.Or(first, diff), rest
	}
	if expected, actual = compare(strings.Join(words, "\n")); expected != actual || first == nil {
		return expected, actual
	}
	return first.sides()
}

// A unifiedDiff has the two labels of a header, and the lines that its hunks show of each side.
type unifiedDiff struct {
	oldLabel, newLabel string
	oldLines, newLines []string
}

// cutUnifiedDiff reads the diff that lines start with, or returns nil. Its first line may end a message.
func cutUnifiedDiff(lines []string) (diff *unifiedDiff, rest []string) {
	if len(lines) < 3 || !strings.Contains(lines[0], "--- ") {
		return nil, lines
	}
	margin := IndentOf(lines[1])
	unindented := func(line string) string { return line[min(margin, IndentOf(line)):] }
	newLabel, ok := strings.CutPrefix(unindented(lines[1]), "+++ ")
	if !ok || !hunkHeader().MatchString(unindented(lines[2])) {
		return nil, lines
	}
	diff = &unifiedDiff{oldLabel: LastPart(lines[0], "--- "), newLabel: newLabel}
	oldLeft, newLeft := 0, 0
	for rest = lines[2:]; len(rest) > 0; rest = rest[1:] {
		line := cmp.Or(unindented(rest[0]), " ") // an empty line of context has lost its space
		if m := hunkHeader().FindStringSubmatch(line); m != nil {
			oldLeft, newLeft = Number(cmp.Or(m[1], "1")), Number(cmp.Or(m[2], "1"))
			continue
		}
		if line[0] == '\\' { // "No newline at end of file"
			continue
		}
		if oldLeft <= 0 && newLeft <= 0 || !slices.Contains([]byte(" +-"), line[0]) {
			break
		}
		if line[0] != '+' {
			diff.oldLines, oldLeft = append(diff.oldLines, line[1:]), oldLeft-1
		}
		if line[0] != '-' {
			diff.newLines, newLeft = append(diff.newLines, line[1:]), newLeft-1
		}
	}
	return diff, rest
}

func (d *unifiedDiff) sides() (expected, actual string) {
	before, after := Squeeze(strings.Join(d.oldLines, " ")), Squeeze(strings.Join(d.newLines, " "))
	switch wantsOld := namesExpected().MatchString(d.oldLabel); {
	case wantsOld == namesExpected().MatchString(d.newLabel):
		return "", ""
	case wantsOld:
		return before, after
	}
	return after, before
}
