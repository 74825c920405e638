package jvm

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const kindSpotBugs result.Kind = "SPOTBUGS_ERROR"

// spotBugsLine matches a bug as the Maven plugin prints it: its class, the first of its places, and its rule.
var spotBugsLine = kit.LazyRegexp(
	`^(?:High|Medium|Low): (.*?) \[([\w.$]+)[^\]]*\] .*?[Aa]t \S+:\[lines? (\d+)[^\]]*\].* ([A-Z][A-Z0-9_]+)$`)

// spotBugsFinding reads one line of SpotBugs, and reports whether it is one.
func spotBugsFinding(out *kit.Collector, text, module string) bool {
	if !strings.Contains(text, ":[line") {
		return false
	}
	m := spotBugsLine().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	p := result.Problem{Kind: kindSpotBugs, Category: result.CategoryLint, Message: m[1], Rule: m[4]}
	if file := out.Project.ClassFile(m[2], module); file != "" {
		p.Location = result.Location{Path: file, Line: kit.Number(m[3])}
	}
	out.Add(kit.Finding{Problem: p})
	return true
}
