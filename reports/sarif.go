package reports

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// GitHub refuses a file with more results than this, or of more than 10 MB
	// once gzipped. We count bytes before compression, which is safe for any text.
	sarifResults = 25_000
	sarifBytes   = 9_000_000

	sarifMessageBytes = 2000
	sarifFixBytes     = 256 << 10
	sarifStageNotes   = 200
)

func sarifRun(p *page, run *result.Run) error {
	analysis := sarifAnalysis{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	analysis.Tool.Driver = sarifDriver{Name: "verify", Version: run.Version, Rules: []sarifRule{}}
	analysis.AutomationDetails.ID = sarifCategory(run) + "/"
	all := annotations(run)
	if err := analysis.addResults(all[:min(len(all), sarifResults)]); err != nil {
		return err
	}
	analysis.Invocations = []sarifInvocation{sarifInvocationOf(run, len(all)-len(analysis.Results))}
	return writeJSON(p, sarifLog{
		Schema:  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifAnalysis{analysis},
	})
}

// sarifCategory differs for each project of a repository and each choice of
// stages, because an upload closes the missing alerts of its category.
func sarifCategory(run *result.Run) string {
	const longest = 200
	stages := strings.Join(distinct(run.Selection), ",")
	category := joinPresent("/", path.Join("verify", run.Git.Prefix), when(stages != "", "stages="+stages))
	if len(category) > longest {
		return "verify/" + digest(category)
	}
	return category
}

// addResults adds results, and their rules, until the file is full.
func (s *sarifAnalysis) addResults(all []annotation) error {
	driver := &s.Tool.Driver
	ruleIndex := map[string]int{}
	size := 0
	for _, a := range all {
		var newRules []sarifRule
		index, known := ruleIndex[a.check()]
		if !known {
			index, newRules = len(driver.Rules), []sarifRule{sarifRuleOf(a)}
			ruleIndex[a.check()] = index
		}
		r := sarifResultOf(a, index)
		encoded, err := json.Marshal([]any{r, newRules})
		if err != nil {
			return err
		}
		if size += len(encoded); size > sarifBytes {
			break
		}
		driver.Rules = append(driver.Rules, newRules...)
		s.Results = append(s.Results, r)
	}
	return nil
}

func sarifRuleOf(a annotation) sarifRule {
	title, help := explain(a.Kind, a.Category)
	if a.Rule != "" {
		title = a.check()
	}
	rule := sarifRule{
		ID:               a.check(),
		ShortDescription: sarifMessage(title),
		FullDescription:  sarifMessage(help),
		Help:             sarifMessage(help + " Run `verify run` to check again."),
	}
	if a.Category != "" {
		rule.Properties.Tags = []result.Category{a.Category}
	}
	return rule
}

func sarifResultOf(a annotation, ruleIndex int) sarifResult {
	file := sarifArtifact{URI: escapePath(a.at.Path), URIBaseID: "%SRCROOT%"}
	r := sarifResult{
		RuleID: a.check(), RuleIndex: ruleIndex, Level: a.Severity,
		Message: sarifMessage(show.Clip(a.placed(cmp.Or(strings.TrimSpace(a.Message), a.headline())),
			sarifMessageBytes)),
		Locations: []sarifLocation{{sarifPhysicalLocation{
			file, sarifRegion{a.at.Line, a.at.Column, a.at.EndLine, a.at.EndColumn},
		}}},
	}
	if body := a.body(sarifMessageBytes); body != "" || a.test() != "" {
		headline := show.Clip(a.placed(a.headline()), sarifMessageBytes)
		r.Message.Markdown = show.Fenced(show.Block(joinPresent("\n", headline, body)))
	}
	r.Properties.Verify = sarifOwn{
		Kind: a.Kind, Category: a.Category, Stage: a.Stage, Rule: when(a.Rule != "", a.check()), Blocking: a.blocking,
		TestClass: show.Clip(a.TestClass, sarifMessageBytes), TestName: show.Clip(a.TestName, sarifMessageBytes),
	}
	r.PartialFingerprints.Verify = a.id
	if isError(*a.Problem) {
		r.Level = result.SeverityError
	}
	switch a.Baseline {
	case result.BaselineNew:
		r.BaselineState = "new"
	case result.BaselineExisting:
		r.BaselineState = "unchanged"
	}
	if a.Fix != nil && !a.displaced {
		r.Fixes = sarifFixes(file, a.Fix.Edits)
	}
	return r
}

// sarifFixes gives all of a formatter's edits or, if they are too large, none.
func sarifFixes(file sarifArtifact, edits []result.Edit) []sarifFix {
	change := sarifChange{ArtifactLocation: file}
	size := 0
	for _, e := range edits {
		size += len(e.Text)
		line := max(e.Line, 1)
		change.Replacements = append(change.Replacements, sarifReplacement{
			DeletedRegion:   sarifRegion{StartLine: line, StartColumn: 1, EndLine: line + e.Deleted, EndColumn: 1},
			InsertedContent: sarifText{Text: e.Text},
		})
	}
	if len(edits) == 0 || size > sarifFixBytes {
		return nil
	}
	description := sarifText{Text: "Apply the formatter's edits."}
	return []sarifFix{{Description: description, ArtifactChanges: []sarifChange{change}}}
}

// sarifInvocationOf calls a failed run a successful execution: the analysis did
// its work, and its errors are among the results. GitHub discards the results of
// an unsuccessful one (https://github.com/github/codeql-action/pull/1393), which
// is right only for a run that has no verdict on the code.
func sarifInvocationOf(run *result.Run, unshown int) sarifInvocation {
	invocation := sarifInvocation{
		ExecutionSuccessful: passed(run) || run.Verdict == result.VerdictFailed || run.Verdict == result.VerdictReview,
		ExitCodeDescription: verdictWord(run),
	}
	notify := func(level result.Severity, text string) {
		message := sarifMessage(show.Clip(text, sarifMessageBytes))
		invocation.Notifications = append(invocation.Notifications, sarifNotification{level, message})
	}
	level := result.SeverityNote
	if !invocation.ExecutionSuccessful {
		level = result.SeverityError
	}
	notify(level, strings.Join(overview(run), "\n"))
	if unshown > 0 {
		notify(result.SeverityWarning, show.Count(unshown, "problem")+" left out, to stay within GitHub's limits")
	}
	for _, s := range run.Stages[:min(len(run.Stages), sarifStageNotes)] {
		if s.Status != result.StatusPassed || s.Cached || s.Flaky {
			notify(result.SeverityNote, joinPresent(": ", s.Name+" "+string(s.Status), stageFacts(&s)))
		}
	}
	return invocation
}

// sarifMessage keeps text from becoming a link, which [text](target) is even in a plain message.
func sarifMessage(text string) sarifText {
	return sarifText{Text: strings.ReplaceAll(show.Printable(text), "](", "] (")}
}

// escapePath makes a relative URI of a path. A colon is escaped too, or it would end a scheme.
func escapePath(name string) string {
	return strings.NewReplacer("%2F", "/", ":", "%3A").Replace(url.PathEscape(name))
}
