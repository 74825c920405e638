package mcp

import (
	"encoding/json"
	"fmt"
	"slices"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// maxStructured bounds a reply's JSON, in bytes.
	maxStructured = 8000
	// A text is never cut to less than this, nor a list to nothing.
	minText = 200
)

// boundRun returns a report that is still valid by its schema, and fits. The
// least useful goes first, and the notes say what went.
func boundRun(run result.Run, notes []string) json.RawMessage {
	whole := run
	run.Stages = slices.Clone(run.Stages)
	for i := range run.Stages {
		stage := &run.Stages[i]
		stage.OutputTruncated = stage.OutputTruncated || stage.StdoutPreview+stage.StderrPreview != ""
		stage.TestCases, stage.StdoutPreview, stage.StderrPreview, stage.Usage = nil, "", "", nil
	}
	stages, problems := run.Stages, byImportance(&whole)
	return fit(func(limit limits) any {
		run.Problems = limit.problems(problems)
		run.Stages = limit.stages(stages)
		run.Config.Stages = first(whole.Config.Stages, limit.entries*4)
		run.Summary = show.Clip(whole.Summary, limit.text)
		run.NotChecked = limit.notChecked(whole.NotChecked)
		run.Notes = slices.Concat(notes, limit.texts(whole.Notes))
		lostProblems, lostStages := len(problems)-len(run.Problems), len(stages)-len(run.Stages)
		if lostProblems+lostStages > 0 {
			const format = "Left out: %d of the problems and %d of the stages. " +
				"read_artifact reads the whole report at artifact://%s/report.json."
			run.Notes = append(run.Notes, fmt.Sprintf(format, lostProblems, lostStages, run.RunID))
		}
		return run
	})
}

// boundCommand does the same for a command, whose output is the answer, and so is kept.
func boundCommand(command result.Command) json.RawMessage {
	whole := command
	return fit(func(limit limits) any {
		command.Outcome = limit.outcome(whole.Outcome)
		command.Profile = show.Clip(whole.Profile, limit.text)
		command.Problems = limit.problems(whole.Problems)
		command.OmittedProblems += len(whole.Problems) - len(command.Problems)
		return command
	})
}

// byImportance puts errors before the rest, and among those the agent's own first.
func byImportance(run *result.Run) []result.Problem {
	advisory := map[string]bool{}
	for _, stage := range run.Stages {
		advisory[stage.Name] = stage.Advisory
	}
	rank := func(p result.Problem) int {
		switch {
		case breaksIntegrity(p):
			return 0
		case p.Severity != result.SeverityError || advisory[p.Stage]:
			return 3
		case p.Baseline == result.BaselineExisting:
			return 2
		}
		return 1
	}
	byRank := func(a, b result.Problem) int { return rank(a) - rank(b) }
	return slices.SortedStableFunc(slices.Values(run.Problems), byRank)
}

// limits are the most bytes that a text may have, and the most entries of a list.
type limits struct{ text, entries int }

// fit returns the JSON of what build makes under the largest limits that keep it within maxStructured.
func fit(build func(limits) any) json.RawMessage {
	l := limits{text: maxStructured, entries: 32}
	for {
		if data := encode(build(l)); len(data) <= maxStructured || l == (limits{minText, 1}) {
			return data
		}
		l = limits{max(l.text*3/4, minText), max(l.entries*7/8, 1)}
	}
}

func (l limits) problems(all []result.Problem) []result.Problem {
	problems := slices.Clone(first(all, l.entries))
	for i := range problems {
		p := &problems[i]
		for _, text := range []*string{
			&p.Message, &p.Detail, &p.SourceLine, &p.Expected, &p.Actual, &p.TestClass, &p.TestName, &p.Rule,
		} {
			*text = show.Clip(*text, l.text)
		}
		if p.Fix != nil && len(p.Fix.Patch) > l.text {
			p.Fix = nil // half a patch is worse than none
		}
	}
	return problems
}

func (l limits) notChecked(all []result.NotChecked) []result.NotChecked {
	checks := slices.Clone(first(all, l.entries))
	for i, c := range checks {
		checks[i].Command, checks[i].Reason = show.Clip(c.Command, minText), show.Clip(c.Reason, minText)
	}
	return checks
}

// stages keeps those that failed, where there is not room for all.
func (l limits) stages(all []result.Stage) []result.Stage {
	var stages []result.Stage
	failed := func(s result.Stage) bool { return s.Status == result.StatusFailed }
	spare := l.entries - len(slices.DeleteFunc(slices.Clone(all), func(s result.Stage) bool { return !failed(s) }))
	for _, stage := range all {
		if !failed(stage) {
			spare--
		}
		if len(stages) < l.entries && (failed(stage) || spare >= 0) {
			stage.Outcome = l.outcome(stage.Outcome)
			stages = append(stages, stage)
		}
	}
	return stages
}

func (l limits) outcome(whole result.Outcome) result.Outcome {
	o := whole
	o.Message, o.Summary = show.Clip(o.Message, l.text), show.Clip(o.Summary, l.text)
	o.StdoutPreview = show.ClipMiddle(o.StdoutPreview, l.text)
	o.StderrPreview = show.ClipMiddle(o.StderrPreview, l.text)
	clipped := o.StdoutPreview != whole.StdoutPreview || o.StderrPreview != whole.StderrPreview
	o.OutputTruncated = o.OutputTruncated || clipped
	o.ArtifactURIs, o.Changes = first(o.ArtifactURIs, max(l.entries, 2)), first(o.Changes, l.entries)
	o.OmittedChanges += len(whole.Changes) - len(o.Changes)
	return o
}

func (l limits) texts(all []string) []string {
	var texts []string
	for _, text := range first(all, l.entries) {
		texts = append(texts, show.Clip(text, l.text))
	}
	return texts
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }

func encode(value any) json.RawMessage {
	data, _ := show.JSON(value, "") // plain data
	return data
}
