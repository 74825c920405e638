package agentcmds

import (
	"slices"
	"strings"

	"example.com/verify/dsl"
)

// matchLine returns the profile with the longest prefix of the words, and the
// words after it. Of two as long, the project's own wins.
func matchLine(profiles []dsl.Profile, words []word) (best *dsl.Profile, rest []word) {
	texts := textsOf(words)
	for i, p := range profiles {
		n := len(p.Line)
		if n == 0 || !startsWith(texts, p.Line) {
			continue
		}
		if best == nil || n > len(best.Line) || n == len(best.Line) && best.Catalog != "" && p.Catalog == "" {
			best, rest = &profiles[i], words[n:]
		}
	}
	for _, alias := range lineAliases() {
		typed, meant := strings.Fields(alias[0]), strings.Fields(alias[1])
		if best == nil && startsWith(texts, typed) {
			return matchLine(profiles, slices.Concat(literalWords(meant), words[len(typed):]))
		}
	}
	return best, rest
}

// lineAliases pairs other ways to start a line with the way that the catalogs know.
func lineAliases() [][2]string {
	return [][2]string{
		{"git --no-pager", "git"}, {"python3", "python"}, {"python -m pytest", "pytest"},
		{"./gradlew", "gradle"}, {"npm run test", "npm test"},
	}
}

func startsWith(words, prefix []string) bool {
	return len(prefix) <= len(words) && slices.Equal(prefix, words[:len(prefix)])
}
