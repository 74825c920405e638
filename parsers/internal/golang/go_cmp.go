package golang

import (
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
)

var (
	// cmpChange matches a changed line in a diff of go-cmp's, which varies its spaces on purpose.
	cmpChange = kit.LazyRegexp(`(?m)^[-+][ \x{a0}]\t`)
	// cmpLegend matches the sign of either side, as in "(-want +got)".
	cmpLegend = kit.LazyRegexp(`(?i)(?:^|[\s(\[,/])([-+])(?:(want|wanted|expected)|got|actual|have)\b`)
	// cmpField matches a field's name, and the spaces that align its value.
	cmpField = kit.LazyRegexp(`^(\w+:) +`)
)

// cmpCompared rebuilds the two values of a diff. It returns none if no legend says which is the expected one.
func cmpCompared(text string) (expected, actual string) {
	lines := strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n")
	isInner := func(line string) bool { return kit.HasAnyPrefix(line, "- \t", "+ \t", "  \t") }
	first := slices.IndexFunc(lines, isInner)
	legend := cmpLegend().FindStringSubmatch(strings.Join(lines[:first], "\n"))
	if legend == nil {
		return "", ""
	}
	end := first
	for end < len(lines) && isInner(lines[end]) {
		end++
	}
	// The line that opens the value may follow the message on its line.
	opening, closing := kit.LastPart(lines[first-1], "  "), append(lines[end:], "")[0]
	removed, added := cmpSide(opening, lines[first:end], closing, '-'), cmpSide(opening, lines[first:end], closing, '+')
	if wantsRemoved := (legend[1] == "-") == (legend[2] != ""); wantsRemoved {
		return removed, added
	}
	return added, removed
}

// cmpSide returns, on one line, the value that has the unchanged lines and those with a sign.
func cmpSide(opening string, lines []string, closing string, sign byte) string {
	var kept []string
	for _, line := range lines {
		if line[0] != ' ' && line[0] != sign {
			continue
		}
		if line = strings.TrimSpace(line[1:]); strings.HasPrefix(line, "... //") {
			line = "..."
		}
		kept = append(kept, cmpField().ReplaceAllString(line, "$1 "))
	}
	if len(kept) == 1 && strings.HasSuffix(opening, "(") { // It only names the type, as in int(3).
		return strings.TrimSuffix(kept[0], ",")
	}
	value := strings.TrimSpace(opening)
	for _, line := range append(kept, strings.TrimSpace(closing)) {
		if kit.HasAnyPrefix(line, "}", ")") {
			value = strings.TrimSuffix(value, ",")
		} else if !kit.HasAnySuffix(value, "{", "(") {
			value += " "
		}
		value += line
	}
	return strings.TrimSpace(value)
}
