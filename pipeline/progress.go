package pipeline

import (
	"slices"

	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

const (
	// stallAfter is how many attempts in a row with the same errors are a stall.
	stallAfter       = 3
	keptHistories    = 100
	keptHistoryBytes = 64 << 20
)

// A history is what is remembered of the last failed attempt.
type history struct {
	Attempt int `json:"attempt"`
	// Errors are fingerprints, sorted.
	Errors []string `json:"errors"`
	// Origins says where each error came from, by its fingerprint. Errors of the run as a whole have none.
	Origins map[string]origin `json:"origins,omitempty"`
	// Repeats counts the attempts in a row that had them.
	Repeats int `json:"repeats"`
}

// An origin is the stage that showed an error, and the test if it is a test's.
type origin struct {
	Stage string `json:"stage"`
	Class string `json:"class,omitempty"`
	Test  string `json:"test,omitempty"`
}

// progress compares a run with the attempt before it in the same loop, and with
// the same stages. A run that gave no verdict on the tree is no attempt.
func (v *verification) progress(run *result.Run) *result.Progress {
	if run.Verdict != result.VerdictPassed && run.Verdict != result.VerdictFailed {
		return nil
	}
	shelf := store.ShelfOf[history](v.ws.Store, "attempts")
	name := cache.Digest(append([]string{v.opts.Loop}, run.Selection...)...)
	last, _ := shelf.Get(name) // with no history, this is the first attempt
	now := history{Attempt: last.Attempt + 1, Errors: v.blockingErrors(run), Origins: map[string]origin{}, Repeats: 1}
	for _, p := range run.Problems {
		if _, blocks := slices.BinarySearch(now.Errors, p.Fingerprint); blocks && p.Stage != "" {
			now.Origins[p.Fingerprint] = origin{p.Stage, p.TestClass, p.TestName}
		}
	}
	last.dropVanished(run)
	now.keepUnchecked(last, run)
	if slices.Equal(now.Errors, last.Errors) {
		now.Repeats += last.Repeats
	}
	progress := &result.Progress{Attempt: now.Attempt, Stalled: !run.OK && now.Repeats >= stallAfter}
	if v.opts.Loop != "" {
		progress.MaxAttempts = v.config.Budget.Attempts
	}
	for _, fingerprint := range now.Errors {
		if _, old := slices.BinarySearch(last.Errors, fingerprint); old {
			progress.Remaining++
		}
	}
	progress.New, progress.Fixed = len(now.Errors)-progress.Remaining, len(last.Errors)-progress.Remaining
	if run.OK {
		_ = shelf.Delete(name)
		return progress
	}
	if err := shelf.Put(name, now); err != nil && v.opts.Loop != "" {
		progress.MaxAttempts = 0 // the count would never reach a budget, so the loop has none to spend
		run.Notes = append(run.Notes, "this attempt was not counted: "+err.Error())
	}
	shelf.Trim(keptHistories, keptHistoryBytes)
	return progress
}

// dropVanished forgets the errors of the stages that a run no longer has. Nobody has fixed those.
func (h *history) dropVanished(run *result.Run) {
	h.Errors = slices.DeleteFunc(h.Errors, func(fingerprint string) bool {
		from, hasStage := h.Origins[fingerprint]
		isItsStage := func(stage result.Stage) bool { return stage.Name == from.Stage }
		isStillThere := func(p result.Problem) bool { return p.Fingerprint == fingerprint }
		return hasStage && !slices.ContainsFunc(run.Stages, isItsStage) &&
			!slices.ContainsFunc(run.Problems, isStillThere)
	})
}

// keepUnchecked takes over the errors that a run did not look for again, since it stopped before them.
func (h *history) keepUnchecked(last history, run *result.Run) {
	stages, checked := map[string]result.Stage{}, map[origin]bool{}
	for _, stage := range run.Stages {
		stages[stage.Name] = stage
		if stage.Partial {
			for _, t := range stage.TestCases {
				checked[origin{stage.Name, t.Class, t.Name}] = true
			}
			// Its code compiles if a test ran.
			checked[origin{Stage: stage.Name}] = len(stage.TestCases) > 0
		}
	}
	for fingerprint, from := range last.Origins {
		stage := stages[from.Stage]
		wasCutShort := stage.Partial && !checked[from] || stage.Cause != "" || stage.Status == result.StatusCancelled
		if _, found := h.Origins[fingerprint]; wasCutShort && !found {
			h.Errors, h.Origins[fingerprint] = append(h.Errors, fingerprint), from
		}
	}
	slices.Sort(h.Errors)
}

// blockingErrors returns the fingerprints of the errors that keep a run from passing.
func (v *verification) blockingErrors(run *result.Run) []string {
	harmless := plan.Set{}
	for _, stage := range run.Stages {
		harmless[stage.Name] = stage.OK || stage.Advisory
	}
	var fingerprints []string
	for _, p := range run.Problems {
		excused := v.opts.OnlyNew && p.Baseline == result.BaselineExisting
		if !run.OK && p.Severity == result.SeverityError && !harmless[p.Stage] && !excused {
			fingerprints = append(fingerprints, p.Fingerprint)
		}
	}
	slices.Sort(fingerprints)
	return fingerprints
}
