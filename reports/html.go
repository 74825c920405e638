package reports

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

var (
	//go:embed html.tmpl
	htmlSource string
	//go:embed html.css
	htmlStyle string
)

var htmlTemplate = sync.OnceValue(func() *template.Template {
	// The source is indented for its reader. In the page, that would be a third of its size.
	source := regexp.MustCompile(`(?m)^\s+`).ReplaceAllString(htmlSource, "")
	return template.Must(template.New("report").Funcs(template.FuncMap{"count": show.Count}).Parse(source))
})

const (
	// htmlLineBytes bounds a name or a message, and htmlBlockBytes a tool's further words.
	htmlLineBytes  = 2000
	htmlBlockBytes = 20_000
	// htmlGaps bounds the list of what was not checked.
	htmlGaps = 200
)

// A tone is the colour of a thing, by the name of its class in html.css. Words always say the same.
type tone string

const (
	toneGood   tone = "good"
	toneBad    tone = "bad"
	toneWarn   tone = "warn"
	toneReview tone = "review"
	toneQuiet  tone = "quiet"
)

// An htmlPage is what html.tmpl shows, in the order in which it does.
type htmlPage struct {
	Style                     template.CSS
	Project, Verdict, Summary string
	Tone                      tone
	Tally, Attempt, Duration  string
	Gaps                      []htmlGap
	Notes                     []string
	htmlFindings
	Timeline htmlTimeline
	Facts    []htmlFact
}

// An htmlGap is something that the verdict does not cover.
type htmlGap struct{ What, Why, Source string }

type htmlFact struct{ Name, Value string }

// htmlRun writes one page with no script, which loads nothing. The template escapes all text.
func htmlRun(p *page, run *result.Run) error {
	word := verdictWord(run)
	view := htmlPage{
		Style: template.CSS(htmlStyle), Project: htmlLine(run.Project),
		Verdict: word[:1] + strings.ToLower(word[1:]), Summary: htmlSummary(run), Tone: verdictTone(run),
		Tally: htmlLine(tally(run)), Attempt: attemptWords(run.Progress),
		Duration: when(run.DurationMs > 0, duration(run.DurationMs)),
		Gaps:     gapsOf(run), htmlFindings: htmlFindingsOf(run), Timeline: timelineOf(run), Facts: factsOf(run),
	}
	for _, note := range run.Notes[:min(len(run.Notes), htmlGaps)] {
		view.Notes = append(view.Notes, htmlLine(note))
	}
	var text strings.Builder
	if err := htmlTemplate().Execute(&text, view); err != nil {
		return err
	}
	// The page may go to a CI log. Unlike show.Defuse, character references leave the text as a browser shows it.
	inert := strings.NewReplacer("::", ":&#58;", "##[", "##&#91;", "##vso[", "##vso&#91;")
	// They would not do so in the style sheet, which is ours.
	head, body, _ := strings.Cut(text.String(), htmlStyle)
	p.WriteString(inert.Replace(head) + htmlStyle + inert.Replace(body))
	return nil
}

// htmlSummary puts words for the kinds of finding that the summary names.
func htmlSummary(run *result.Run) string {
	return strings.NewReplacer(
		string(result.KindExpectationChanged), "what the checks expect has changed",
		string(result.KindProtectedFileChanged), "a protected file has changed",
		string(result.KindDependencyChanged), "a dependency has changed",
		string(result.KindTestRemoved), "a test was removed",
		string(result.KindTestSkipped), "a test was skipped",
		string(result.KindNoTestsRan), "no tests ran",
		string(result.KindSuppressionAdded), "a suppression was added",
		string(result.KindAssertionRemoved), "an assertion was removed",
	).Replace(htmlLine(run.Summary))
}

func htmlLine(s string) string {
	return strings.TrimSpace(strings.ReplaceAll(show.Printable(show.Clip(s, htmlLineBytes)), "\n", " "))
}

func htmlBlock(s string) string {
	return strings.Trim(show.Printable(show.ClipMiddle(s, htmlBlockBytes)), "\n")
}

func verdictTone(run *result.Run) tone {
	switch {
	case passed(run):
		return toneGood
	case run.Verdict == result.VerdictReview:
		return toneReview
	case run.Verdict == result.VerdictError, run.Verdict == result.VerdictCancelled:
		return toneWarn
	}
	return toneBad
}

// gapsOf lists the project's checks, the stages and the tests that gave no result.
func gapsOf(run *result.Run) []htmlGap {
	var gaps []htmlGap
	add := func(what, why, source string) {
		gaps = append(gaps, htmlGap{htmlLine(what), htmlLine(why), htmlLine(source)})
	}
	blocked, skipped := map[string][]string{}, []string(nil)
	for _, s := range run.Stages {
		blocked[s.Cause] = append(blocked[s.Cause], s.Name)
		if s.Tests != nil && s.Tests.Skipped > 0 {
			skipped = append(skipped, fmt.Sprintf("%d in %s", s.Tests.Skipped, s.Name))
		}
	}
	for _, s := range run.Stages {
		switch {
		case s.Cause != "" && blocked[s.Cause][0] == s.Name:
			add(show.List(blocked[s.Cause]), "skipped, because "+skipReason(&s), "")
		case s.Status == result.StatusCancelled, s.Status == result.StatusFailed && s.Code.Unverified():
			add(s.Name, cmp.Or(s.Message, string(s.Status)), "")
		}
	}
	held := stagesByName(run)
	absent := slices.DeleteFunc(slices.Clone(run.Config.Stages), func(name string) bool { return held[name] != nil })
	if len(absent) > 0 {
		add(show.List(absent), "not part of this run", "")
	}
	if len(skipped) > 0 {
		add("", "Skipped tests: "+show.List(skipped), "")
	}
	for _, c := range run.NotChecked {
		add(show.Clip(c.Command, notCheckedBytes), c.Reason, c.Source)
	}
	if rest := len(gaps) - htmlGaps; rest > 0 {
		gaps = append(gaps[:htmlGaps], htmlGap{Why: fmt.Sprintf("%d more, which the JSON report lists", rest)})
	}
	return gaps
}

func factsOf(run *result.Run) []htmlFact {
	var levels, unenforced []string
	for _, s := range run.Stages {
		levels, unenforced = append(levels, string(s.Sandbox.Level)), append(unenforced, s.Sandbox.Unenforced...)
	}
	base := run.Git.Base
	if base != "" && base == run.Git.After.Head {
		base = "the same commit, without any uncommitted work"
	}
	var facts []htmlFact
	for _, fact := range []htmlFact{
		{"Worktree on commit", run.Git.After.Head}, {"Base", base}, {"Folder", run.Git.Prefix},
		{"Configuration", string(run.Config.Source)}, {"Sandbox", joinPresent(", ", distinct(levels)...)},
		{"Not enforced", joinPresent(", ", distinct(unenforced)...)}, {"Run", run.RunID}, {"Version", run.Version},
	} {
		if fact.Value = htmlLine(fact.Value); fact.Value != "" {
			facts = append(facts, fact)
		}
	}
	return facts
}
