package reports

import (
	"fmt"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// githubPerLevel is how many errors GitHub shows for a step, and as many warnings and notices.
	githubPerLevel     = 10
	githubMessageBytes = 4000
)

// githubRun writes workflow commands. The first notice is the run's overview.
func githubRun(p *page, run *result.Run) error {
	left := map[string]int{"error": githubPerLevel, "warning": githubPerLevel, "notice": githubPerLevel - 1}
	unshown := 0
	for _, a := range annotations(run) {
		level := string(a.weight())
		if a.weight() == result.SeverityNote {
			level = "notice"
		}
		if left[level] == 0 {
			unshown++
			continue
		}
		left[level]--
		headline := show.Clip(a.placed(a.headline()), githubMessageBytes/2)
		githubCommand(p, level, githubProperties(a), joinPresent("\n", headline, a.body(githubMessageBytes/3)))
	}
	githubCommand(p, "notice", "title=verify", joinPresent("\n",
		show.Clip(strings.Join(overview(run), "\n"), githubMessageBytes-100),
		when(unshown > 0, show.Count(unshown, "more problem")+" past GitHub's limit on annotations")))
	return nil
}

func githubProperties(a annotation) string {
	escape := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
	number := func(name string, n int) string { return when(n > 0, fmt.Sprint(name, "=", n)) }
	at := a.at
	// The runner drops the columns of a range of several lines, and GitHub's last column is inside the range.
	if at.EndColumn = max(at.EndColumn-1, min(at.Column, at.EndColumn)); at.EndLine > at.Line {
		at.Column, at.EndColumn = 0, 0
	}
	title := joinPresent(": ", a.Stage, a.check()) + when(a.excuses() != "", " ("+a.excuses()+")")
	return joinPresent(",", "file="+escape(show.Block(at.Path)),
		number("line", at.Line), number("endLine", at.EndLine), number("col", at.Column),
		number("endColumn", at.EndColumn),
		"title="+escape(show.Clip(show.Line(title), 255)))
}

func githubCommand(p *page, level, properties, message string) {
	p.linef("::%s %s::%s", level, properties, strings.NewReplacer("%", "%25", "\n", "%0A").Replace(show.Block(message)))
}
