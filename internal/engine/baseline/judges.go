package baseline

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/engine"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/integrity"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/judges"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/secretfile"
	"example.com/verify/result"
)

const withOldJudges = "with the base's tests and settings"

// A rejudging runs the stages on the new code with the base's judges.
type rejudging struct {
	*comparison
	// changed are the judges to put back.
	changed []judges.Change
}

// changedJudges leaves out a file of tests that only moved, since it still judges. One that
// moved without its folder may have gone to another shard, and so is put back in a partial run.
func (c *comparison) changedJudges() []judges.Change {
	own := append(c.scriptsOfChecks(), c.Now.Config.Integrity.Judges...)
	rules := c.Judges.WithNamed(c.diff.Changes, c.beforeChange())
	changed := rules.Changed(c.diff.Changes, own, c.diff.Before, c.diff.After)
	isTest := map[string]bool{}
	for _, ch := range changed {
		isTest[ch.Path] = ch.IsTest
	}
	moved := map[string]bool{}
	for from, to := range c.diff.Renames {
		mayHaveLeft := c.Partial && (path.Dir(from) == "." || len(c.Now.Sources.Below(path.Dir(from)+"/")) > 0)
		stillTests := isTest[from] && isTest[to] && integrity.HasTests([]string{to}, from)
		if stillTests && !mayHaveLeft && bytes.Equal(c.diff.Before(from), c.diff.After(to)) {
			moved[from], moved[to] = true, true
		}
	}
	return slices.DeleteFunc(changed, func(ch judges.Change) bool { return moved[ch.Path] })
}

func (c *comparison) beforeChange() judges.Base {
	base := judges.Base{Files: c.Base.Sources.Paths(), Read: func(name string) []byte {
		was, _ := c.Base.Sources.Lookup(name)
		if is, _ := c.Now.Sources.Lookup(name); is.ID == was.ID {
			return c.diff.After(name) // a file on disk is quicker to read than a blob
		}
		return c.diff.Before(name)
	}}
	for _, stage := range c.Base.Graph.Stages {
		base.Commands = append(base.Commands, stage.Argv)
	}
	return base
}

// rejudge returns the errors of the stages that pass only with their new judges, and how each stage's old tests ended.
func (c *comparison) rejudge(
	ctx context.Context, changed []judges.Change,
) ([]result.Problem, map[string]*integrity.Rejudged, error) {
	var testers, linters []*engine.Step
	for _, st := range c.Steps {
		passes := st.Report.Status == result.StatusPassed || c.out.AsAtBase[st.Name]
		switch {
		case c.Base.Graph.Stage(st.Name) == nil, st.Advisory, !passes:
		case runsTests(st, c.old[st.Name].Report):
			testers = append(testers, st)
		case !st.Network.IsUsed():
			linters = append(linters, st)
		}
	}
	settings := settingsAmong(changed)
	var failures []result.Problem
	runs := map[string]*integrity.Rejudged{}
	for i, steps := range [][]*engine.Step{testers, linters} {
		r := rejudging{c, [][]judges.Change{changed, settings}[i]}
		ended, err := r.run(ctx, steps)
		if err != nil {
			return nil, nil, err
		}
		for _, st := range steps {
			if _, ran := ended[st.Name]; ran {
				own := r.failures(st, ended)
				failures = append(failures, own...)
				runs[st.Name] = integrity.NewRejudged(testRuns([]string{st.Name}, ended)[0], len(own) > 0)
			}
		}
	}
	return failures, runs, nil
}

func settingsAmong(changed []judges.Change) []judges.Change {
	return slices.DeleteFunc(slices.Clone(changed), func(ch judges.Change) bool { return ch.IsTest })
}

// runsTests reports whether tests are a stage's judges, and not merely code that it checks.
func runsTests(st *engine.Step, atBase result.Stage) bool {
	unknown := !st.BuiltIn || isNamedForTests(st.Stage) || strings.HasPrefix(st.Block, "ci-")
	return st.Report.Tests != nil || atBase.Tests != nil || mayReportTests(st.Stage) && unknown
}

// run tries the quickest way first. Only a pass is taken from any but the whole run.
func (r rejudging) run(ctx context.Context, steps []*engine.Step) (outcomes, error) {
	ended := outcomes{}
	if len(r.changed) == 0 || len(steps) == 0 {
		return ended, nil
	}
	attempt := func(sources *snapshot.Snapshot, steps []*engine.Step, final bool) error {
		var names []string
		for _, st := range steps {
			if !ended[st.Name].Report.OK {
				names = append(names, st.Name)
			}
		}
		v := variant{what: withOldJudges, Side: r.Now}
		v.Sources = sources
		got, err := r.outcomesOf(ctx, v, names)
		maps.DeleteFunc(got, func(_ string, o cache.Outcome) bool { return !final && !o.Report.OK })
		maps.Copy(ended, got)
		return err
	}
	whole := r.restore(r.changed)
	if others, ok := integrity.UnaffectedTests(r.changed, r.diff); ok {
		few := whole.Without(func(file snapshot.File) bool {
			_, found := slices.BinarySearch(others, file.Path)
			return found
		})
		if !integrity.HasTests(few.Paths(), r.changed[0].Path) {
			return ended, nil // tests were only added
		}
		near := slices.DeleteFunc(slices.Clone(steps), func(st *engine.Step) bool {
			isBelow := func(ch judges.Change) bool { return glob.Within(st.Dir, ch.Path) }
			return st.Report.Tests == nil || !slices.ContainsFunc(r.changed, isBelow)
		})
		if err := attempt(few, near, false); err != nil {
			return nil, err
		}
	}
	if err := attempt(whole, steps, true); err != nil {
		return nil, err
	}
	// A build file that is no judge may list a new file of tests, and so fail without it.
	if rest := slices.DeleteFunc(slices.Clone(r.changed), ended.lackFile); len(rest) < len(r.changed) {
		return ended, attempt(r.restore(rest), steps, true)
	}
	return ended, nil
}

// lackFile reports whether a stage stopped before its tests, and named a file of tests that the base does not have.
func (ended outcomes) lackFile(ch judges.Change) bool {
	if ch.Kind != result.Added || !ch.IsTest {
		return false
	}
	stem := strings.TrimSuffix(path.Base(ch.Path), path.Ext(ch.Path))
	for _, o := range ended {
		r := o.Report
		ranNoTest := r.Tests == nil || *r.Tests == result.TestCounts{}
		if !r.OK && ranNoTest && strings.Contains(r.StdoutPreview+r.StderrPreview, stem) {
			return true
		}
	}
	return false
}

// restore returns the new code with the base's versions of some judges.
func (r rejudging) restore(changed []judges.Change) *snapshot.Snapshot {
	whole, parts := map[string]bool{}, map[string][]byte{}
	for _, ch := range changed {
		if whole[ch.Path] = ch.Restored == nil; ch.Restored != nil {
			parts[ch.Path] = ch.Restored
		}
	}
	return r.Now.Sources.Replace(r.Base.Sources, func(name string) bool { return whole[name] }).Rewrite(parts)
}

// failures returns a stage's errors with the base's judges, less those that it has with its own.
func (r rejudging) failures(st *engine.Step, ended outcomes) []result.Problem {
	there := ended[cmp.Or(ended[st.Name].Report.Cause, st.Name)]
	if there.Report.OK {
		return nil
	}
	problems := slices.Clone(there.Problems)
	for i := range problems {
		problems[i].Baseline = ""
	}
	markExisting(problems, st.Problems, r.diff.Renames)
	// A fault of style in an old judge says nothing of the new code, unless it has kept the old tests from running.
	testsRan := there.Report.Tests != nil || st.Report.Tests == nil
	excused := func(p result.Problem) bool {
		style := testsRan && (p.Category == result.CategoryLint || p.Category == result.CategoryFormat)
		isItsJudge := func(ch judges.Change) bool { return ch.Path == p.Path && (ch.Restored == nil || !ch.IsTest) }
		return p.Baseline == result.BaselineExisting || style && slices.ContainsFunc(r.changed, isItsJudge)
	}
	errors := slices.DeleteFunc(slices.Clone(problems), func(p result.Problem) bool {
		return p.Severity != result.SeverityError && p.Severity != st.FailOn
	})
	if len(errors) == 0 {
		errors = []result.Problem{{Message: there.Report.Summary}}
	}
	errors = slices.DeleteFunc(errors, excused)
	for i := range errors {
		errors[i].Stage = st.Name
	}
	return errors
}

// findings gives each an identity that covers the judges' new content and what fails without it.
// A failure of a test that is among the lost needs none: that has been reported.
func (r rejudging) findings(failures, lost []result.Problem) []result.Problem {
	reported := map[[3]string]bool{}
	for _, p := range lost {
		isOfTests := p.TestName != "" || p.Kind == result.KindNoTestsRan
		reported[[3]string{p.Stage, p.TestClass, p.TestName}] = p.IsAcceptable() && isOfTests
	}
	failures = slices.DeleteFunc(failures, func(p result.Problem) bool {
		return reported[[3]string{p.Stage, p.TestClass, p.TestName}] || reported[[3]string{p.Stage}]
	})
	var found []result.Problem
	mayQuote := func(name string) bool { return !secretfile.Is(r.Worktree.Root, name) }
	for _, e := range integrity.ChangedExpectations(failures, r.changed, r.diff, mayQuote) {
		var failing []string
		for _, failure := range e.Failures {
			failure.Stage, failure.Detail = "", ""
			failing = append(failing, annotate.Identity(failure))
		}
		slices.Sort(failing)
		e.Fingerprint = identity(e.Kind, r.Now.Sources, e.Judges, slices.Compact(failing)...)
		found = append(found, e.Problem)
	}
	return found
}
