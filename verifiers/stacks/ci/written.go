package ci

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// wordsOf returns the words of a command, each as a clean path.
func wordsOf(c *declared.Check) []string {
	words := strings.Fields(strings.NewReplacer(">", " > ", ";", " ", "'", "", `"`, "").Replace(c.String()))
	for i, word := range words {
		words[i] = path.Clean(word)
	}
	return words
}

// written returns the files that a command plainly writes, as in "cc -o probe" and "| tee log".
func written(c *declared.Check) []string {
	var names []string
	words := wordsOf(c)
	for i := 1; i < len(words); i++ {
		if kit.IsAmong("-o --output tee >", words[i-1]) && !strings.ContainsAny(words[i][:1], "-&/>.") {
			names = append(names, words[i])
		}
	}
	return names
}

// unmadeInput returns a file that a command names and that only a command left out would write, or "".
func (p *Plan) unmadeInput(c *declared.Check) string {
	for _, name := range p.unmade[c.Job] {
		if slices.Contains(wordsOf(c), name) && !slices.Contains(written(c), name) && !p.root.Sub(c.Dir).Has(name) {
			return name
		}
	}
	return ""
}
