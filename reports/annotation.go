package reports

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// An annotation is a finding as a CI system needs it: always in a file of the
// repository, and with an identity of its own.
type annotation struct {
	finding
	// at has a path from the top of the repository, and no line or column that contradicts another.
	at result.Location
	// displaced means that at is a stage's block, for want of a file in the project.
	displaced bool
	id        string
}

// annotations lists the findings of a run, the most useful first. These formats
// have no place for a verdict, so a run that did not pass always has an error
// among them.
func annotations(run *result.Run) []annotation {
	stages := stagesByName(run)
	seen := map[string]int{}
	var all []annotation
	for _, f := range withVerdict(run, findings(run)) {
		a := annotation{finding: f, at: f.Location}
		if !inProject(f.Path) {
			a.at, a.displaced = anchor(run, stages[f.Stage]), true
		}
		a.at = consistent(a.at)
		a.at.Path = path.Join(run.Git.Prefix, a.at.Path)
		a.id = f.Fingerprint
		if a.id == "" {
			a.id = digest(f.Stage, string(f.Kind), f.Rule, a.at.Path, f.headline())
		}
		// GitLab shows only one of two problems with the same fingerprint.
		if seen[a.id]++; seen[a.id] > 1 {
			a.id = digest(a.id, fmt.Sprint(seen[a.id]))
		}
		all = append(all, a)
	}
	return all
}

// withVerdict puts an error before the findings for each failure that none of them accounts for.
func withVerdict(run *result.Run, all []finding) []finding {
	if passed(run) {
		return all
	}
	accounted := map[string]bool{}
	for _, f := range all {
		accounted[f.Stage] = accounted[f.Stage] || f.blocking
	}
	var failures []finding
	for _, s := range run.Stages {
		if failsRun(&s) && !accounted[s.Name] {
			kind := cmp.Or(result.Kind(s.Code), kindNotPassed)
			failures = append(failures, failure(s.Name, kind, cmp.Or(s.Message, s.Name+" failed")))
		}
	}
	explains := func(f finding) bool { return f.blocking && isError(*f.Problem) }
	if len(failures) == 0 && !slices.ContainsFunc(all, explains) {
		failures = append(failures, failure("", kindNotPassed, conclusion(run)))
	}
	return append(failures, all...)
}

// kindNotPassed stands for the verdict, where no problem does.
const kindNotPassed result.Kind = "NOT_PASSED"

func failure(stage string, kind result.Kind, message string) finding {
	return finding{blocking: true, Problem: &result.Problem{
		Kind: kind, Category: result.CategoryCommand, Severity: result.SeverityError, Stage: stage, Message: message,
	}}
}

// inProject judges a path the same way on every system, since a report may be rendered on another.
func inProject(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	driveOrScheme := strings.HasSuffix(first, ":") || strings.Contains(first, `:\`)
	name = path.Clean(name)
	return name != "." && fs.ValidPath(name) && !driveOrScheme
}

// anchor is the block of a stage, or else of the first one.
func anchor(run *result.Run, stage *result.Stage) result.Location {
	at := result.Location{Path: "verify.hcl"}
	if stage != nil && inProject(stage.Declared.Path) {
		at = stage.Declared
	} else if len(run.Stages) > 0 && inProject(run.Stages[0].Declared.Path) {
		at = run.Stages[0].Declared
	}
	at.Line = max(at.Line, 1)
	return at
}

// consistent forgets the parts of a range that a strict reader would refuse.
func consistent(l result.Location) result.Location {
	if l.Line <= 0 {
		return result.Location{Path: l.Path}
	}
	l.Column = max(l.Column, 0)
	if l.EndLine != 0 && l.EndLine < l.Line {
		l.EndLine, l.EndColumn = 0, 0
	}
	if l.EndColumn < 0 || l.EndLine <= l.Line && (l.Column == 0 || l.EndColumn < l.Column) {
		l.EndColumn = 0
	}
	return l
}

// check names what found the problem: the tool's rule, or else the kind.
func (a annotation) check() string {
	return show.Clip(cmp.Or(show.Line(a.Rule), show.Line(string(a.Kind)), "PROBLEM"), 255)
}

// placed starts a message with the place that the tool gave, if the annotation could not be put there.
func (a annotation) placed(message string) string {
	return cmp.Or(joinPresent(": ", when(a.displaced, position(a.Location)), message), a.check())
}

// weight is the severity to show where it is the only sign of what fails the run.
func (f finding) weight() result.Severity {
	switch {
	case f.blocking:
		return result.SeverityError
	case f.Severity == result.SeverityNote:
		return result.SeverityNote
	}
	return result.SeverityWarning
}

// body is the comparison and the evidence, in about limit bytes.
func (f finding) body(limit int) string {
	return joinPresent("\n", show.Clip(f.comparison(), limit/2), f.clipEvidence(f.evidence(), limit))
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:16])
}
