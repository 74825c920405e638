package formats

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// These types hold only what is read, so that the rest of a large report costs no memory.
type (
	sarifRun struct {
		Tool struct {
			Driver     sarifComponent
			Extensions []sarifComponent
		}
		Invocations        []sarifInvocation
		OriginalURIBaseIDs map[string]sarifArtifact
		Artifacts          []struct{ Location sarifArtifact }
		// Results are held to the end of the run, since the rules and artifacts that they refer to may follow them.
		Results []sarifResult
		// errors and others count the results held, and ratings are those of the ones held past the limit.
		errors, others int
		ratings        map[sarifRating]bool
	}
	// A sarifRating is all that a result's severity depends on.
	sarifRating struct {
		level, rule      string
		index, component int
	}
	sarifInvocation struct {
		ExecutionSuccessful        *bool
		ToolExecutionNotifications []struct{ Message sarifMessage }
		// ToolConfigurationNotifications hold what ESLint finds under no rule, such as a file that does not parse.
		ToolConfigurationNotifications []sarifResult
	}
	sarifComponent struct {
		Name                 string
		Rules                []sarifRule
		GlobalMessageStrings map[string]sarifMessage
	}
	sarifRule struct {
		ID                   string
		ShortDescription     sarifMessage
		MessageStrings       map[string]sarifMessage
		DefaultConfiguration struct{ Level string }
	}
	sarifMessage struct {
		Text, Markdown, ID string
		Arguments          []string
	}
	sarifArtifact struct {
		URI, URIBaseID string
		Index          *int
	}
	sarifResult struct {
		RuleID, Kind, Level, BaselineState string
		RuleIndex                          *int
		Rule                               struct {
			ID            string
			Index         *int
			ToolComponent struct{ Index *int }
		}
		Message      sarifMessage
		Suppressions []sarifSuppression
		Locations    []struct {
			PhysicalLocation struct {
				ArtifactLocation sarifArtifact
				Region           struct{ StartLine, StartColumn, EndLine, EndColumn int }
			}
		}
		Properties struct{ Verify *sarifOwn }
	}
	sarifSuppression struct{ Status string }
	// sarifOwn is what verify's own reports add, for which SARIF has no place.
	sarifOwn struct {
		Kind                      result.Kind
		Category                  result.Category
		Rule, TestClass, TestName string
	}
)

var (
	sarifOpening = kit.LazyRegexp(`^\s*\{\s*"(?:\$schema"\s*:\s*"[^"]*sarif|version"\s*:\s*"2\.1\.0"\s*,\s*"` +
		`(?:runs"|\$schema"\s*:\s*"[^"]*sarif))`)
	sarifPlaceholder = kit.LazyRegexp(`\{\{|\}\}|\{\d+\}`)
)

func opensSARIF(head string) bool {
	return strings.HasPrefix(strings.TrimSpace(head), "{") && (sarifOpening().MatchString(head) || kit.JSONHasKey(head,
		"runs[].tool", "runs[].results", "runs[].artifacts", "runs[].invocations", "runs[].originalUriBaseIds",
		"runs[].columnKind", "runs[].automationDetails"))
}

// readSARIF reads the failures of a SARIF 2.1.0 log that nobody suppressed.
func readSARIF(r io.Reader, out *kit.Collector) error {
	s := kit.NewJSONStream(r)
	if !s.More() {
		if _, err := s.Token(); !errors.Is(err, io.EOF) {
			return err
		}
		return kit.ErrEmpty
	}
	for {
		// On a tool's output, another log may follow, or its closing words.
		if err := readSARIFLog(s, out); err != nil || !s.AtObject() {
			return err
		}
	}
}

func readSARIFLog(s kit.JSONStream, out *kit.Collector) error {
	var version string
	err := s.Object(kit.JSONMembers{
		"version": s.Into(&version),
		"runs":    func() error { return s.Entries("[", func(string) error { return readSARIFRun(s, out) }) },
	}, "runs")
	if version != "" && !strings.HasPrefix(version, "2.") {
		return fmt.Errorf("its version is %q: have the tool write 2.1.0", kit.Clip(version, 80))
	}
	return err
}

func readSARIFRun(s kit.JSONStream, out *kit.Collector) error {
	run := sarifRun{ratings: map[sarifRating]bool{}}
	err := s.Object(kit.JSONMembers{
		"tool": s.Into(&run.Tool), "invocations": s.Into(&run.Invocations),
		"originalUriBaseIds": s.Into(&run.OriginalURIBaseIDs), "artifacts": s.Into(&run.Artifacts),
		"results": func() error {
			err := kit.JSONList(s, func(r sarifResult) { run.hold(r, out) })
			if errors.Is(err, kit.ErrNull) {
				return nil
			} else if run.Results == nil {
				run.Results = []sarifResult{}
			}
			return err
		},
	})
	if err != nil {
		return err
	}
	if len(run.ratings) == kit.MaxProblems {
		return fmt.Errorf("its results name %d rules or more", kit.MaxProblems)
	}
	return run.report(out)
}

// hold keeps a result, or past the limit counts it. Even then it keeps one of
// each rating, so that no error goes unseen behind the warnings.
func (run *sarifRun) hold(r sarifResult, out *kit.Collector) {
	if !r.counts() {
		return
	}
	held := &run.others
	if kit.SeverityOf(r.Level, "") == result.SeverityError {
		held = &run.errors
	}
	if *held++; *held > kit.MaxProblems {
		none := -1
		rating := sarifRating{r.Level, cmp.Or(r.RuleID, r.Rule.ID), *cmp.Or(r.RuleIndex, r.Rule.Index, &none),
			*cmp.Or(r.Rule.ToolComponent.Index, &none)}
		if run.ratings[rating] || len(run.ratings) == kit.MaxProblems {
			out.Omit()
			return
		}
		run.ratings[rating] = true
	}
	run.Results = append(run.Results, r)
}

func (run *sarifRun) report(out *kit.Collector) error {
	if run.Results == nil && run.Invocations == nil {
		return fmt.Errorf(`the run of %q has no "results", so the tool did not finish`, run.Tool.Driver.Name)
	}
	byID := map[string]sarifRule{}
	for _, component := range append(slices.Clip(run.Tool.Extensions), run.Tool.Driver) {
		for _, rule := range component.Rules {
			byID[rule.ID] = rule
		}
	}
	for _, invocation := range run.Invocations {
		for _, r := range invocation.ToolConfigurationNotifications {
			if len(r.Locations) > 0 {
				run.Results = append(run.Results, r)
			}
		}
	}
	failed := false
	for _, r := range run.Results {
		p := run.problem(r, byID)
		failed = failed || p.Severity == result.SeverityError
		out.Add(kit.Finding{Problem: p, Distinct: true})
	}
	// Some tools call a run unsuccessful merely because it found errors.
	for _, invocation := range run.Invocations {
		if ok := invocation.ExecutionSuccessful; ok != nil && !*ok && !failed {
			message := cmp.Or(run.Tool.Driver.Name, "the tool") + " did not run successfully"
			if notes := invocation.ToolExecutionNotifications; len(notes) > 0 {
				message += ": " + notes[0].Message.Text
			}
			failure := result.Problem{Kind: result.KindToolFailed, Category: result.CategoryBuild, Message: message}
			out.Add(kit.Finding{Problem: failure})
		}
	}
	return nil
}

func (r sarifResult) counts() bool {
	disputed := slices.ContainsFunc(r.Suppressions,
		func(s sarifSuppression) bool { return s.Status != "" && s.Status != "accepted" })
	return cmp.Or(r.Kind, "fail") == "fail" && r.BaselineState != "absent" && (len(r.Suppressions) == 0 || disputed)
}

func (run *sarifRun) problem(r sarifResult, byID map[string]sarifRule) result.Problem {
	component, inExtension := element(run.Tool.Extensions, r.Rule.ToolComponent.Index)
	if !inExtension {
		component = run.Tool.Driver
	}
	id := cmp.Or(r.RuleID, r.Rule.ID)
	rule, indexed := element(component.Rules, cmp.Or(r.RuleIndex, r.Rule.Index))
	if !indexed {
		rule = byID[id]
	}
	m := r.Message
	text := m.filled(cmp.Or(m.Text, rule.MessageStrings[m.ID].Text, component.GlobalMessageStrings[m.ID].Text,
		m.Markdown, rule.ShortDescription.Text))
	p := result.Problem{
		Kind: kit.KindLint, Category: result.CategoryLint, Rule: cmp.Or(id, rule.ID), Message: kit.Squeeze(text),
		Severity: sarifSeverity(r.Level, sarifSeverity(rule.DefaultConfiguration.Level, result.SeverityWarning)),
	}
	if own := r.Properties.Verify; own != nil && own.Kind != "" && own.Category != "" {
		p.Kind, p.Category, p.Rule = own.Kind, own.Category, own.Rule
		p.TestClass, p.TestName = own.TestClass, own.TestName
	}
	if len(r.Locations) > 0 {
		at := r.Locations[0].PhysicalLocation
		p.Path = run.path(at.ArtifactLocation)
		if region := at.Region; region.StartLine > 0 {
			p.Line, p.Column = region.StartLine, max(region.StartColumn, 0)
			p.EndLine, p.EndColumn = max(region.EndLine, 0), max(region.EndColumn, 0)
		}
	}
	return p
}

// sarifSeverity takes a level that is unknown for one that is absent.
func sarifSeverity(level string, otherwise result.Severity) result.Severity {
	if level == "none" {
		return result.SeverityNote
	}
	return kit.SeverityOf(level, otherwise)
}

// filled puts the message's arguments into template.
func (m sarifMessage) filled(template string) string {
	if len(m.Arguments) == 0 {
		return template
	}
	bounded := template[:min(len(template), kit.MaxDetail)]
	return sarifPlaceholder().ReplaceAllStringFunc(bounded, func(mark string) string {
		if mark == "{{" || mark == "}}" {
			return mark[:1]
		}
		if i, err := strconv.Atoi(strings.Trim(mark, "{}")); err == nil && i < len(m.Arguments) {
			return kit.Clip(m.Arguments[i], kit.MaxMessage)
		}
		return mark
	})
}

// path follows an artifact through its bases. It returns "" for one that is not a file.
func (run *sarifRun) path(a sarifArtifact) string {
	if listed, ok := element(run.Artifacts, a.Index); ok && a.URI == "" {
		a = listed.Location
	}
	uri := a.URI
	for range 10 { // bases may form a cycle
		if uri == "" || a.URIBaseID == "" || strings.Contains(uri, ":") || strings.HasPrefix(uri, "/") {
			break
		}
		if a = run.OriginalURIBaseIDs[a.URIBaseID]; a.URI != "" {
			uri = strings.TrimSuffix(a.URI, "/") + "/" + uri
		}
	}
	if strings.HasPrefix(uri, "file:") {
		return uri
	} else if strings.Contains(uri, "://") {
		return ""
	} else if unescaped, err := url.PathUnescape(uri); err == nil {
		return unescaped
	}
	return uri
}

// element returns list[*index], if there is one.
func element[T any](list []T, index *int) (T, bool) {
	if index == nil || *index < 0 || *index >= len(list) {
		var none T
		return none, false
	}
	return list[*index], true
}
