package kit

import (
	"slices"
	"strings"
)

// BriefPytestFrames shortens the frames of pytest's long form, which quote a function from its start.
// Each keeps the few lines above the one that failed. Any other text stays as it is.
func BriefPytestFrames(text string) string {
	if !strings.Contains(text, "\n>   ") || !strings.Contains(text, "\nE ") {
		return text
	}
	const kept = 4
	var lines []string
	source := 0 // how many lines of source have just gone by
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, ">   ") && source > kept+1 {
			lines = slices.Replace(lines, len(lines)-source, len(lines)-kept, "    ...")
		}
		if source++; !strings.HasPrefix(line, "    ") && (line != "" || source == 1) {
			source = 0
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
