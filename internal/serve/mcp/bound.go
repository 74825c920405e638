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
	leastText = 200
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
	stages, problems := run.Stages, mostPressingFirst(&whole)
	return fit(func(room room) any {
		run.Problems = room.problems(problems)
		run.Stages = room.stages(stages)
		run.Config.Stages = first(whole.Config.Stages, room.entries*4)
		run.Summary = show.Clip(whole.Summary, room.text)
		run.NotChecked = room.notChecked(whole.NotChecked)
		run.Notes = slices.Concat(notes, room.texts(whole.Notes))
		if lostProblems, lostStages := len(problems)-len(run.Problems), len(stages)-len(run.Stages); lostProblems+lostStages > 0 {
			run.Notes = append(run.Notes, fmt.Sprintf("Left out: %d of the problems and %d of the stages. read_artifact reads the whole report at artifact://%s/report.json.",
				lostProblems, lostStages, run.RunID))
		}
		return run
	})
}

// boundCommand does the same for a command, whose output is the answer, and so is kept.
func boundCommand(command result.Command) json.RawMessage {
	whole := command
	return fit(func(room room) any {
		command.Outcome = room.outcome(whole.Outcome)
		command.Profile = show.Clip(whole.Profile, room.text)
		command.Problems = room.problems(whole.Problems)
		command.OmittedProblems += len(whole.Problems) - len(command.Problems)
		return command
	})
}

// mostPressingFirst puts errors before the rest, and among those the agent's own first.
func mostPressingFirst(run *result.Run) []result.Problem {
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
	return slices.SortedStableFunc(slices.Values(run.Problems), func(a, b result.Problem) int { return rank(a) - rank(b) })
}

// A room is how many bytes a text may have, and how many entries a list.
type room struct{ text, entries int }

// fit returns the JSON of what build makes with the most room that keeps it within the bound.
func fit(build func(room) any) json.RawMessage {
	for r := (room{text: maxStructured, entries: 32}); ; r = (room{max(r.text*3/4, leastText), max(r.entries*7/8, 1)}) {
		if data := encode(build(r)); len(data) <= maxStructured || r == (room{leastText, 1}) {
			return data
		}
	}
}

func (r room) problems(all []result.Problem) []result.Problem {
	problems := slices.Clone(first(all, r.entries))
	for i := range problems {
		p := &problems[i]
		for _, text := range []*string{&p.Message, &p.Detail, &p.SourceLine, &p.Expected, &p.Actual, &p.TestClass, &p.TestName, &p.Rule} {
			*text = show.Clip(*text, r.text)
		}
		if p.Fix != nil && len(p.Fix.Patch) > r.text {
			p.Fix = nil // half a patch is worse than none
		}
	}
	return problems
}

func (r room) notChecked(all []result.NotChecked) []result.NotChecked {
	checks := slices.Clone(first(all, r.entries))
	for i, c := range checks {
		checks[i].Command, checks[i].Reason = show.Clip(c.Command, leastText), show.Clip(c.Reason, leastText)
	}
	return checks
}

// stages keeps those that failed, where there is not room for all.
func (r room) stages(all []result.Stage) []result.Stage {
	var stages []result.Stage
	failed := func(s result.Stage) bool { return s.Status == result.StatusFailed }
	spare := r.entries - len(slices.DeleteFunc(slices.Clone(all), func(s result.Stage) bool { return !failed(s) }))
	for _, stage := range all {
		if !failed(stage) {
			spare--
		}
		if len(stages) < r.entries && (failed(stage) || spare >= 0) {
			stage.Outcome = r.outcome(stage.Outcome)
			stages = append(stages, stage)
		}
	}
	return stages
}

func (r room) outcome(whole result.Outcome) result.Outcome {
	o := whole
	o.Message, o.Summary = show.Clip(o.Message, r.text), show.Clip(o.Summary, r.text)
	o.StdoutPreview, o.StderrPreview = show.ClipMiddle(o.StdoutPreview, r.text), show.ClipMiddle(o.StderrPreview, r.text)
	o.OutputTruncated = o.OutputTruncated || o.StdoutPreview != whole.StdoutPreview || o.StderrPreview != whole.StderrPreview
	o.ArtifactURIs, o.Changes = first(o.ArtifactURIs, max(r.entries, 2)), first(o.Changes, r.entries)
	o.OmittedChanges += len(whole.Changes) - len(o.Changes)
	return o
}

func (r room) texts(all []string) []string {
	var texts []string
	for _, text := range first(all, r.entries) {
		texts = append(texts, show.Clip(text, r.text))
	}
	return texts
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }

func encode(value any) json.RawMessage {
	data, _ := show.JSON(value, "") // plain data
	return data
}
