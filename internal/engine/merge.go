package engine

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/result"
)

// A merge runs linters within the command of another step, so that a tool which is slow to start does so once.
// Only a pass counts for them all. After a failure, whichever may have caused it runs by itself.
type merge struct {
	host    *Step
	linters []*Step
	// passed and res are those of the merged command, if it passed.
	passed *cache.Outcome
	res    runner.Result
}

// planMerges returns the merge of each step that is part of one. A linter that failed last time is left out.
func (r *round) planMerges(steps []*Step) map[*Step]*merge {
	merges := map[*Step]*merge{}
	for _, linter := range steps {
		if len(linter.MergeArgs) == 0 || r.alone[linter.Name] || r.Graph.IsNeeded(linter.Name) ||
			r.history.Get(linter.Name).Failed {
			continue
		}
		at := slices.IndexFunc(steps, func(host *Step) bool {
			return !r.alone[host.Name] && mayMerge(host.Stage, linter.Stage)
		})
		if at < 0 {
			continue
		}
		host := steps[at]
		if merges[host] == nil {
			merges[host] = &merge{host: host}
		}
		// All linters go in at one place.
		m := merges[host]
		if len(m.linters) == 0 || len(commandPrefix(m.linters[0].Stage)) == len(commandPrefix(linter.Stage)) {
			m.linters, merges[linter] = append(m.linters, linter), m
		}
	}
	return merges
}

// commandPrefix returns a linter's command less its MergeArgs, or nil if it does not end with them.
func commandPrefix(linter *dsl.Stage) []string {
	at := len(linter.Argv) - len(linter.MergeArgs)
	if at <= 0 || !slices.Equal(linter.Argv[at:], linter.MergeArgs) {
		return nil
	}
	return linter.Argv[:at]
}

// mayMerge reports whether a linter would do just the same within the command of a host.
func mayMerge(host, linter *dsl.Stage) bool {
	start := commandPrefix(linter)
	startsAlike := len(host.Argv) > len(start) && slices.Equal(host.Argv[:len(start)], start)
	if start == nil || len(host.MergeArgs) > 0 || !startsAlike {
		return false
	}
	// An option of the host's own might turn the linter off.
	isOption := func(word string) bool { return word == "" || word[0] == '-' }
	isPlain := func(s *dsl.Stage) bool {
		return !s.Network.IsUsed() && len(s.Secrets)+len(s.Sockets)+len(s.Caches)+len(s.Writes) == 0 &&
			s.FailOn == "" && s.Retries == 0 && !s.PassFiles
	}
	isJudgedByStatus := len(linter.Reports) == 0 && linter.MinTests == 0 && linter.Timeout >= host.Timeout
	seesTheSame := host.Dir == linter.Dir && maps.Equal(host.Env, linter.Env) && host.Parser == linter.Parser &&
		slices.Equal(host.PassEnv, linter.PassEnv) && slices.Equal(host.Reads, linter.Reads) &&
		slices.Equal(host.Hide, linter.Hide) && slices.Equal(host.Needs, linter.Needs) &&
		slices.Equal(host.Outputs, linter.Outputs) && reflect.DeepEqual(host.Limits, linter.Limits)
	return !slices.ContainsFunc(host.Argv[len(start):], isOption) && isPlain(host) && isPlain(linter) &&
		isJudgedByStatus && seesTheSame
}

// runWhole runs all of the step's command, unless that has been done within another's.
func (s *stageRun) runWhole(ctx context.Context) (cache.Outcome, runner.Result) {
	switch m := s.merges[s.st]; {
	case m != nil && m.host == s.st:
		return s.runMerged(ctx, m)
	case m != nil && m.passed != nil:
		return m.outcomeOf(s.st), m.res
	}
	return s.runParts(ctx)
}

func (s *stageRun) runMerged(ctx context.Context, m *merge) (cache.Outcome, runner.Result) {
	job := s.job
	for _, linter := range slices.Backward(m.linters) {
		job.Argv = slices.Insert(slices.Clone(job.Argv), len(commandPrefix(linter.Stage)), linter.MergeArgs...)
	}
	outcome, res := runWithRetries(ctx, s.runner, job, 0)
	hasError := func(categories ...result.Category) bool {
		return slices.ContainsFunc(outcome.Problems, func(p result.Problem) bool {
			return p.Severity == result.SeverityError && slices.Contains(categories, p.Category)
		})
	}
	isOwnFailure := hasError(result.CategoryCompile, result.CategoryTest) &&
		!hasError(result.CategoryLint, result.CategoryFormat)
	switch {
	case res.OK:
		whole := outcome
		m.passed, m.res = &whole, res
	case !isOwnFailure && ctx.Err() == nil && !res.TimedOut:
		s.earlier = append(s.earlier, res)
		return s.runParts(ctx)
	}
	outcome.Problems = slices.DeleteFunc(slices.Clone(outcome.Problems), isOfLinter)
	return outcome, res
}

func isOfLinter(p result.Problem) bool {
	return p.Category == result.CategoryLint || p.Category == result.CategoryFormat
}

// outcomeOf returns a linter's part of a pass. The warnings go to the first.
func (m *merge) outcomeOf(linter *Step) cache.Outcome {
	report := result.Stage{Status: result.StatusPassed, Attempts: 1, Outcome: m.passed.Report.Outcome}
	report.Message = "it passed within the command of " + m.host.Name
	report.DurationMs, report.Summary, report.Tests, report.Usage, report.Changes = 0, "", nil, nil, nil
	outcome := cache.Outcome{Report: report}
	for _, p := range m.passed.Problems {
		if isOfLinter(p) && linter == m.linters[0] {
			outcome.Problems = append(outcome.Problems, p)
		}
	}
	return outcome
}
