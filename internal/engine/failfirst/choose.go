package failfirst

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/testtool"
	"example.com/verify/result"
)

const (
	// An early run that follows no failure may take the stage's time divided by this.
	budgetDivisor = 10
	// maxGroups keeps the command line short.
	maxGroups = 50
	// Past maxEdits, no test is nearer than the rest. Past maxSearched groups, their files are not read.
	maxEdits, maxSearched = 100, 1000
)

// Sources are the files below a stage's folder as it is about to run.
type Sources struct {
	testtool.Sources
	// Edited are those of its inputs that have changed since its last run.
	Edited []string
}

// A Choice is the groups to run first.
type Choice struct {
	Groups []string
	// took is the time that their tests took in the last whole run.
	took time.Duration
}

// Choose returns the groups that failed last time, and those nearest to the edits. With no
// failure to go by, it takes no more than adds a tenth to the time of the stage.
func (r Record) Choose(tool *testtool.Tool, sources Sources) Choice {
	groups, budget := r.groups(tool, sources), r.Took/budgetDivisor
	var c Choice
	for _, g := range groups {
		if slices.Contains(r.Failing, g.Name) && !slices.Contains(r.Dependent, g.Name) {
			c.Groups, c.took = append(c.Groups, g.Name), c.took+g.Took
		}
	}
	if len(c.Groups) == 0 {
		budget -= cmp.Or(r.Startup, tool.Startup)
	}
	if budget > 0 && len(sources.Edited) <= maxEdits {
		for _, g := range nearest(groups, sources) {
			if g.Took <= budget && !slices.Contains(c.Groups, g.Name) && !slices.Contains(r.Dependent, g.Name) {
				c.Groups, c.took, budget = append(c.Groups, g.Name), c.took+g.Took, budget-g.Took
			}
		}
	}
	if len(c.Groups) == len(groups) {
		return Choice{}
	}
	c.Groups = c.Groups[:min(len(c.Groups), maxGroups)]
	return c
}

// groups returns those of the last whole run or, if the stage does not name its tests, one for each file of them.
func (r Record) groups(tool *testtool.Tool, sources Sources) []Group {
	if len(r.Groups) > 0 {
		return r.Groups
	}
	var groups []Group
	isTest := glob.Set(tool.Files).Matcher()
	for _, name := range sources.Paths() {
		if isTest(name) && tool.Group(result.TestCase{Path: name}) != "" {
			groups = append(groups, Group{Name: tool.Group(result.TestCase{Path: name}), Path: name})
		}
	}
	for i := range groups {
		groups[i].Took = max(r.Took-cmp.Or(r.Startup, tool.Startup), 0) / time.Duration(len(groups))
	}
	return groups
}

// nearest returns the groups that were edited, then those that are named after an edited
// file, then after its folder, and then those whose file mentions one.
func nearest(groups []Group, sources Sources) []Group {
	var stems, folders []string
	for _, name := range sources.Edited {
		stem, _, _ := strings.Cut(path.Base(name), ".")
		if stem != "" {
			stems, folders = append(stems, stem), append(folders, path.Base(path.Dir(name)))
		}
	}
	var ranks [4][]Group
	for _, g := range groups {
		isSubject := func(name string) bool { return slices.Contains(subjects(g.Name), strings.ToLower(name)) }
		switch {
		case slices.Contains(sources.Edited, g.Path):
			ranks[0] = append(ranks[0], g)
		case slices.ContainsFunc(stems, isSubject):
			ranks[1] = append(ranks[1], g)
		case slices.ContainsFunc(folders, isSubject):
			ranks[2] = append(ranks[2], g)
		case g.Path != "" && len(groups) <= maxSearched && len(stems) > 0 && mentions(sources.Read(g.Path), stems):
			ranks[3] = append(ranks[3], g)
		}
	}
	for _, rank := range ranks {
		slices.SortStableFunc(rank, func(a, b Group) int { return cmp.Compare(a.Took, b.Took) })
	}
	return slices.Concat(ranks[:]...)
}

// subjects returns what a group's name says that it tests, in lower case: "cart" for
// tests/test_cart.py, com.shop.CartTest and cart::tests::.
func subjects(group string) []string {
	words := strings.FieldsFunc(strings.ToLower(path.Base(group)), func(r rune) bool { return r == '.' || r == ':' })
	for i, word := range words {
		for _, mark := range []string{"tests", "test", "spec"} {
			word = strings.TrimSuffix(strings.TrimPrefix(word, mark), mark)
		}
		words[i] = strings.Trim(word, "_-")
	}
	return words
}

func mentions(text []byte, words []string) bool {
	isBreak := func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range bytes.FieldsFuncSeq(text, isBreak) {
		if slices.Contains(words, string(word)) {
			return true
		}
	}
	return false
}
