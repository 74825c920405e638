package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/show"
	"example.com/verify/internal/usage"
	"example.com/verify/result"
)

// Merge joins the reports of several shards into one, whose verdict is no better
// than any of theirs. It refuses reports of different trees or configurations.
// With complete, a configured stage that no report holds is a failure. So it is
// if the shards did not divide the stages alike, since then no shard may have had it.
func Merge(runs []*result.Run, complete bool) (*result.Run, error) {
	merged, err := sharedFields(runs)
	if err != nil {
		return nil, err
	}
	holders, missing := mergeStages(merged, runs)
	merged.Problems = mergeProblems(runs, holders, merged.Config.Stages)
	for i, run := range runs {
		merged.Verdict = worseVerdict(merged.Verdict, run.Verdict)
		merged.DurationMs = max(merged.DurationMs, run.DurationMs)
		merged.Notes, merged.Allowed = union(merged.Notes, run.Notes), union(merged.Allowed, run.Allowed)
		merged.NotChecked = union(slices.Clip(merged.NotChecked), run.NotChecked)
		if len(runs) > 1 && neverBegan(run) {
			merged.Notes = append(merged.Notes, fmt.Sprintf("report %d holds no stage: %s", i+1, run.Summary))
		}
	}
	if splitsDiffer(runs) && len(missing) > 0 {
		complete = true
		merged.Notes = append(merged.Notes, "the shards did not divide the stages alike; "+
			"give each its own --shard from one verify plan --shards")
	}
	switch {
	case complete && len(merged.Config.Stages) == 0 && merged.Verdict == result.VerdictPassed:
		return nil, usage.Errorf("the reports do not list the configured stages, " +
			"so they cannot be shown to be complete")
	case complete:
		for _, name := range missing {
			merged.Problems = append(merged.Problems, stageMissing(name))
		}
	case len(runs) > 1 && len(missing) > 0:
		merged.Notes = append(merged.Notes, "no report holds "+show.List(missing)+"; --complete makes that a failure")
	}
	// Judge the merged stages and problems again, whatever verdicts the reports claim.
	judged := *merged
	judge(&judged, false)
	if verdict := worseVerdict(merged.Verdict, judged.Verdict); len(runs) > 1 || verdict != merged.Verdict {
		merged.Verdict, merged.Summary, merged.Progress = verdict, judged.Summary, nil
	}
	merged.OK = merged.Verdict == result.VerdictPassed
	return merged, nil
}

// sharedFields returns a report with what the runs share, and none of their findings.
func sharedFields(runs []*result.Run) (*result.Run, error) {
	if len(runs) == 0 {
		return nil, usage.Errorf("there is no report to merge")
	}
	first := max(0, slices.IndexFunc(runs, func(run *result.Run) bool { return !neverBegan(run) }))
	common := *runs[first]
	common.Stages, common.Problems, common.Notes, common.Allowed, common.Selection = nil, nil, nil, nil, nil
	if len(runs) > 1 {
		common.Shard = ""
	}
	for i, run := range runs {
		if neverBegan(run) {
			continue
		}
		if difference := differenceOf(&common, run); difference != "" {
			return nil, usage.Errorf("reports %d and %d are of different %s; merge only the shards of one run",
				first+1, i+1, difference)
		}
		if run.Git.After.Digest != common.Git.After.Digest {
			common.Git.After.Digest = "" // no one tree came of them
		}
	}
	return &common, nil
}

// neverBegan reports whether a run ended before it knew its tree and its stages.
func neverBegan(run *result.Run) bool {
	return run.Config.Digest == "" && len(run.Stages) == 0 && run.Verdict != result.VerdictPassed
}

func differenceOf(a, b *result.Run) string {
	switch {
	case a.Git.Before.Digest != b.Git.Before.Digest || a.Git.Prefix != b.Git.Prefix:
		return "trees"
	case a.Config.Digest != b.Config.Digest || !slices.Equal(a.Config.Stages, b.Config.Stages):
		return "configurations (the HCL, or --var)"
	case a.Git.Base != b.Git.Base:
		return "bases"
	}
	return ""
}

// mergeStages gives merged the worst result of each stage. It returns the runs
// that those came from, and the configured stages that have none.
func mergeStages(merged *result.Run, runs []*result.Run) (holders map[string]*result.Run, missing []string) {
	holders = map[string]*result.Run{}
	stages := map[string]result.Stage{}
	names := slices.Clone(merged.Config.Stages)
	for _, run := range runs {
		for _, stage := range run.Stages {
			if known, ok := stages[stage.Name]; !ok || badness(stage) > badness(known) {
				holders[stage.Name], stages[stage.Name] = run, stage
				names = union(names, []string{stage.Name})
			}
		}
	}
	for _, name := range names {
		if stage, ok := stages[name]; ok {
			merged.Stages, merged.Selection = append(merged.Stages, stage), append(merged.Selection, name)
		} else {
			missing = append(missing, name)
		}
	}
	if len(missing) == 0 {
		merged.Selection = nil
	}
	return holders, missing
}

// badness ranks the results that several reports have for one stage. Higher is worse.
func badness(stage result.Stage) int {
	failed := stage.Status == result.StatusFailed && !stage.Excused
	switch {
	case failed && !stage.Code.Unverified():
		return 6
	case failed:
		return 5
	case !stage.OK && !stage.Excused:
		return 4
	case !stage.OK:
		return 3
	case stage.Flaky:
		return 2
	case stage.Status == result.StatusPassed:
		return 1
	}
	return 0
}

// worseVerdict returns the worse of two verdicts. An unknown one counts as the worst.
func worseVerdict(a, b result.Verdict) result.Verdict {
	worstFirst := []result.Verdict{
		result.VerdictFailed, result.VerdictCancelled, result.VerdictError, result.VerdictReview, result.VerdictPassed,
	}
	if slices.Index(worstFirst, b) < slices.Index(worstFirst, a) {
		return b
	}
	return a
}

// mergeProblems takes a stage's problems from the report that gave its result, and those of the run as
// a whole from every report, once.
func mergeProblems(runs []*result.Run, holders map[string]*result.Run, order []string) []result.Problem {
	var ofStages, ofRun []result.Problem
	seen := plan.Set{}
	for _, run := range union(nil, runs) {
		for _, p := range run.Problems {
			if holder, ok := holders[p.Stage]; ok {
				if holder == run {
					ofStages = append(ofStages, p)
				}
			} else if id := p.Path + string(p.Severity) + cmp.Or(p.Fingerprint, p.Message); !seen[id] {
				seen[id], ofRun = true, append(ofRun, p)
			}
		}
	}
	position := map[string]int{}
	for i, name := range order {
		position[name] = i
	}
	slices.SortStableFunc(ofStages, func(a, b result.Problem) int { return position[a.Stage] - position[b.Stage] })
	if len(runs) > 1 {
		annotate.Sort(ofRun)
	}
	return append(ofStages, ofRun...)
}

func stageMissing(name string) result.Problem {
	const format = "no report holds the stage %s; see that every shard ran and that its report is given"
	p := problemOfRun(result.KindStageMissing, fmt.Sprintf(format, name))
	p.Fingerprint = cache.Digest(string(p.Kind), name)[:16] + ":1"
	return p
}

func union[T comparable](have, more []T) []T {
	for _, item := range more {
		if !slices.Contains(have, item) {
			have = append(have, item)
		}
	}
	return have
}
