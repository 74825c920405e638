package baseline

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/integrity"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// lostTests reports the tests of the base that are no longer seen to run.
func (c *comparison) lostTests(
	ctx context.Context, atBase variant, names []string, unlisted plan.Set, rejudged map[string]*integrity.Rejudged,
) ([]result.Problem, error) {
	tests := integrity.Tests{Base: testRuns(names, c.old), Now: c.testRunsNow(), Rejudged: rejudged, Partial: c.Partial}
	for i, run := range tests.Base {
		tests.Base[i].CutShort = unlisted[run.Stage] || failedTests(c.old[run.Stage].Report) > 0
		tests.Base[i].Broken = brokenFiles(c.old[cmp.Or(c.old[run.Stage].Report.Cause, run.Stage)])
		if !run.NamesAll() && !unlisted[run.Stage] {
			c.note(run.Stage + " does not name each of its tests, so their numbers were compared; " +
				"give it reports to have their names compared")
		}
	}
	if doubted := tests.NeedSecondRun(); len(doubted) > 0 {
		// A name may hold the date, or the time to the second.
		atBase.sample, atBase.pause = "-"+c.Today, time.Second
		again, err := c.outcomesOf(ctx, atBase, doubted)
		if err != nil {
			return nil, err
		}
		tests.BaseAgain = testRuns(doubted, again)
	}
	return integrity.CheckTests(tests, c.diff), nil
}

func testRuns(names []string, ended outcomes) []integrity.TestRun {
	var runs []integrity.TestRun
	for _, name := range names {
		report := ended[name].Report
		runs = append(runs, integrity.TestRun{Stage: name, Cases: report.TestCases, Counts: report.Tests})
	}
	return runs
}

func (c *comparison) testRunsNow() []integrity.TestRun {
	var runs []integrity.TestRun
	for _, st := range c.Steps {
		runs = append(runs, integrity.TestRun{
			Stage: st.Name, Cases: st.Report.TestCases, Counts: st.Report.Tests, Advisory: st.Advisory,
			CutShort: st.Report.Code != result.CodeProblemsReported && !st.Report.OK && !c.out.AsAtBase[st.Name],
		})
	}
	return runs
}

// noteUnlistedTests returns the stages that may have tests at the base which they did
// not list: because it does not build, or because their tool lists none.
func (c *comparison) noteUnlistedTests(names []string) plan.Set {
	const instead = "; deleted tests and added skips in the diff are errors instead"
	someListed := slices.ContainsFunc(names, func(name string) bool { return c.old[name].Report.Tests != nil })
	unlisted := plan.Set{}
	for _, name := range names {
		stage, was := c.Base.Graph.Stage(name), c.old[name]
		var note string
		switch counts := was.Report.Tests; {
		case !mayReportTests(stage) || stage.Advisory:
			continue
		case !was.Report.OK && (was.Report.Cause != "" || slices.ContainsFunc(was.Problems, keepsTestsFromRunning)):
			cause := cmp.Or(was.Report.Cause, name)
			why := show.Clip(c.old[cause].Report.Summary, 160)
			note = fmt.Sprintf("%s fails at the base (%s), so the base has no full list of tests", cause, why)
		case counts == nil && !someListed && isNamedForTests(stage),
			counts != nil && counts.OnlyOnFailure && !testRuns([]string{name}, c.old)[0].NamesAll():
			note = name + " does not list its tests"
		default:
			continue
		}
		unlisted[name] = true
		c.note(note + instead)
	}
	return unlisted
}

func keepsTestsFromRunning(p result.Problem) bool {
	aTest := result.TestCase{Class: p.TestClass, Name: p.TestName, Path: p.Path, Outcome: result.TestFailed}
	isOfStyle := p.Category == result.CategoryLint || p.Category == result.CategoryFormat
	return p.Severity == result.SeverityError && !isOfStyle && integrity.StandsForFile(aTest)
}

func brokenFiles(o cache.Outcome) []string {
	var files []string
	for _, p := range o.Problems {
		if p.Path != "" && p.Category == result.CategoryCompile && p.Severity == result.SeverityError {
			files = append(files, p.Path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func mayReportTests(stage *dsl.Stage) bool {
	lintOnly := []string{
		"javac", "checkstyle", "checkstyle-xml", "golangci-lint", "tsc", "eslint", "mypy", "ruff", "shellcheck",
		"sarif",
	}
	readsTests := func(parser string) bool { return !slices.Contains(lintOnly, parser) }
	holdsTests := func(r dsl.Report) bool { return readsTests(r.Parser) }
	return !stage.Fixes && (readsTests(stage.Parser) || slices.ContainsFunc(stage.Reports, holdsTests))
}

func isNamedForTests(stage *dsl.Stage) bool {
	runsTests := func(arg string) bool { return path.Base(arg) == "test" || path.Base(arg) == "pytest" }
	return strings.Contains(stage.Block, "test") || slices.ContainsFunc(stage.Argv, runsTests)
}

// lostPrograms reports the programs of the project's own, such as ./gradlew, that the base
// has and that can no longer be run. That is the change's doing, and not the machine's.
func (c *comparison) lostPrograms() []result.Problem {
	var problems []result.Problem
	for _, st := range c.Steps {
		name := path.Join(st.Dir, st.Argv[0])
		was, existed := c.Base.Sources.Lookup(name)
		is, _ := c.Now.Sources.Lookup(name)
		changed := existed && (was.ID != is.ID || was.Mode != is.Mode)
		if st.Report.Code == result.CodeExecutableNotFound && !st.Advisory && changed {
			const message = "the stage %s runs this program, which has been deleted or broken since the base; " +
				"restore it"
			at := result.Location{Path: name}
			problems = append(problems,
				integrityError(result.KindProtectedFileChanged, at, fmt.Sprintf(message, st.Name)))
		}
	}
	return problems
}

// lostStages reports the stages that vanished with the files that gave rise to them, and
// that list no tests to go by: each may be a test itself. One that passed may have been
// renamed, if its block has a new instance.
func (c *comparison) lostStages(names []string) []result.Problem {
	gained := map[string]int{}
	for _, stage := range c.Now.Graph.Stages {
		if c.Base.Graph.Stage(stage.Name) == nil {
			gained[stage.Block]++
		}
	}
	var problems []result.Problem
	for _, name := range names {
		stage, was := c.Base.Graph.Stage(name), c.old[name].Report
		listsTests := was.Tests != nil && !was.Tests.OnlyOnFailure
		if c.Now.Graph.Stage(name) != nil || stage.Advisory || !mayReportTests(stage) || listsTests {
			continue
		}
		if was.OK && gained[stage.Block] > 0 {
			gained[stage.Block]--
			continue
		}
		const message = "the stage %s ran at the base, and the files that gave rise to it are gone; " +
			"restore them, or ask a person to accept the change"
		problems = append(problems, integrityError(result.KindTestRemoved, stage.Declared, fmt.Sprintf(message, name)))
	}
	return problems
}
