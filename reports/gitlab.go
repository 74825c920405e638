package reports

import (
	"path"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	gitlabIssues           = 10_000
	gitlabDescriptionBytes = 1000
)

// A gitlabIssue is one entry of a Code Quality report.
type gitlabIssue struct {
	Description string         `json:"description"`
	CheckName   string         `json:"check_name"`
	Fingerprint string         `json:"fingerprint"`
	Severity    string         `json:"severity"`
	Location    gitlabLocation `json:"location"`
}

type gitlabLocation struct {
	Path  string      `json:"path"`
	Lines gitlabLines `json:"lines"`
}

type gitlabLines struct {
	Begin int `json:"begin"`
	End   int `json:"end,omitempty"`
}

// gitlabRun writes a Code Quality report. It holds nothing but issues, so what
// qualifies the verdict is a last issue of the lowest severity.
func gitlabRun(p *page, run *result.Run) error {
	all := annotations(run)
	issues := []gitlabIssue{}
	for _, a := range all[:min(len(all), gitlabIssues)] {
		text := joinPresent(". ", a.placed(a.headline()), when(a.Review, strings.ReplaceAll(a.Detail, "\n", " | ")))
		issues = append(issues, gitlabIssue{
			Description: show.Line(show.Clip(text, gitlabDescriptionBytes) +
				when(a.excuses() != "", " ("+a.excuses()+")")),
			CheckName:   a.check(),
			Fingerprint: a.id,
			Severity:    gitlabSeverity(a),
			Location:    gitlabLocation{a.at.Path, gitlabLines{max(a.at.Line, 1), a.at.EndLine}},
		})
	}
	if unshown := len(all) - len(issues); unshown > 0 || qualified(run) {
		at := anchor(run, nil)
		facts := []string{
			joinPresent(": ", verdictWord(run), tally(run)),
			when(unshown > 0, show.Count(unshown, "problem")+" left out of this report"),
		}
		issues = append(issues, gitlabIssue{
			Description: show.Line(joinPresent("; ", append(facts, notCheckedLines(run.NotChecked)...)...)),
			CheckName:   "verify",
			Fingerprint: digest("overview", run.Git.Prefix, strings.Join(run.Selection, ",")),
			Severity:    "info",
			Location:    gitlabLocation{path.Join(run.Git.Prefix, at.Path), gitlabLines{Begin: at.Line}},
		})
	}
	return writeJSON(p, issues)
}

func gitlabSeverity(a annotation) string {
	switch {
	case a.blocking && a.Category == result.CategoryIntegrity:
		return "blocker"
	case a.blocking && a.Category != result.CategoryLint && a.Category != result.CategoryFormat:
		return "critical"
	case a.blocking:
		return "major"
	case a.Severity == result.SeverityNote:
		return "info"
	}
	return "minor"
}
