package runner

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/files"
	"example.com/verify/internal/testtool"
	"example.com/verify/result"
)

// reasonNotPassed says why a command that exited with zero has not passed, or "".
func (v *verdict) reasonNotPassed() string {
	failOn := v.job.Expect.FailOn
	reachesFailOn := func(p result.Problem) bool { return isError(p) || p.Severity == failOn }
	switch unmet := v.unmetExpectation(); {
	case unmet != "":
		return unmet
	case v.found.Counts != nil && v.found.Counts.Failed > 0,
		slices.ContainsFunc(v.found.Problems, isTestError):
		return "a test failed; mend the problems"
	case len(v.output.unusable) > 0, v.job.Parser != "auto" && slices.ContainsFunc(v.found.Problems, isUnusable):
		return "what it reported cannot be read; see that the tool writes a whole report"
	case slices.ContainsFunc(v.found.Problems, func(p result.Problem) bool { return p.Kind == result.KindToolFailed }):
		return "its report says that the tool failed; see that it runs to its end"
	case slices.ContainsFunc(v.writes.otherProblems, isError):
		return "it would change files; apply the patches, or run: verify run --fix"
	case failOn != "" && slices.ContainsFunc(v.found.Problems, reachesFailOn):
		return fmt.Sprintf("it reported problems and fail_on is %q; mend them", failOn)
	}
	return ""
}

// unmetExpectation says what the command should have shown and did not, or "".
// No problem that a parser found stands for these.
func (v *verdict) unmetExpectation() string {
	expect, counts := v.job.Expect, v.found.Counts
	// A project may turn off or move the report that a preset looks for, and its tests still show in the output.
	mayLackReport := v.job.BuiltIn && counts != nil && counts.Passed > 0
	isReported := len(v.job.Reports) > 0
	for _, report := range v.job.Reports {
		if isReported = isReported && v.output.reported[report.Glob]; !isReported && !mayLackReport {
			return fmt.Sprintf("it wrote no report at %s; see that the checks really run", report.Glob)
		}
		// A preset asks for a report on each test class only where it has seen some.
		isEmpty := counts != nil && counts.Passed+counts.Failed+counts.Skipped == 0
		if v.job.BuiltIn && strings.Contains(report.Glob, "*") && isEmpty {
			return "the project has tests, and it ran none; see that the build's plugin knows their framework"
		}
	}
	switch {
	case (counts == nil || !isReported) && v.endedEarly():
		return "it ended before its last test did; see that no test exits the process"
	case expect.MinTests == 0 && expect.MaxSkipped == nil:
		return ""
	case counts == nil:
		return "it reported no tests, so its bounds on tests cannot hold; " +
			"see that the tests run, and that its parser or reports can see them"
	case counts.Passed+counts.Failed < expect.MinTests:
		return fmt.Sprintf("%d tests ran and min_tests is %d; restore the missing tests",
			counts.Passed+counts.Failed, expect.MinTests)
	case expect.MaxSkipped != nil && counts.Skipped > *expect.MaxSkipped:
		return fmt.Sprintf("%d tests were skipped and max_skipped is %d; make them run",
			counts.Skipped, *expect.MaxSkipped)
	}
	return ""
}

// endedEarly reports whether the command, or a program that it started, is a test runner that a test has ended.
func (v *verdict) endedEarly() bool {
	root := v.place.root()
	programs := []trace.Start{{Argv: v.job.Argv, Dir: filepath.Join(root, v.job.Dir)}}
	programs = append(programs, v.exit.Trace.Started...)
	output := sync.OnceValue(func() string { return v.output.stdout.text() + v.output.stderr.text() })
	for _, program := range programs {
		if program.Redirected && v.found.Counts != nil {
			continue // what was printed is another runner's, whose tests may have started this one
		}
		ended := testtool.Ended{Argv: program.Argv, Output: output, Redirected: program.Redirected}
		ended.Read = func(name string) []byte {
			path := v.place.toRoot(resolvePath(program.Dir, name))
			if _, ok := inside(root, files.RealPath(path)); !ok {
				return nil
			}
			text, _ := files.ReadRegular(path)
			return text
		}
		isCutShort := func(tool testtool.Tool) bool { return tool.EndedEarly != nil && tool.EndedEarly(ended) }
		if slices.ContainsFunc(v.job.Expect.Tools, isCutShort) {
			return true
		}
	}
	return false
}

func isTestError(p result.Problem) bool { return p.Category == result.CategoryTest && isError(p) }

func isUnusable(p result.Problem) bool { return p.Kind == result.KindReportUnusable }
