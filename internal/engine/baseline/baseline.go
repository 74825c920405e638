// Package baseline compares a run with its base. It says which problems are new, and finds the
// changes that weaken the checks instead of passing them. Start at [Compare].
//
// It has package engine run the stages on other sources, and package integrity read the diff.
//
// Changed judges cost a second run, so it is kept small: a linter runs again only for a change to settings,
// and test files that nothing else uses run alone. The whole stage runs if those fail, or if a new line may
// patch shared state. A check that the change renames or removes still runs once, with the base's scripts.
package baseline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/integrity"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/judges"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// A Side is one of the two trees, with the stages that the policy gives for it.
type Side struct {
	Sources *snapshot.Snapshot
	Config  *dsl.Config
	Graph   *plan.Graph
}

// A Request says what to compare.
type Request struct {
	Session  *engine.Session
	Worktree *snapshot.Worktree
	Base     Side
	// Now is the worktree as it was verified, and Steps are how its stages ended. Compare adds to their problems.
	Now   Side
	Steps []*engine.Step
	// Vanished reports whether this run answers for a stage that only the base has.
	Vanished func(*dsl.Stage) bool
	// Retired reports whether only the base's files declare a stage that runs.
	Retired func(*dsl.Stage) bool
	// Problems are those of integrity that have been found already.
	Problems []result.Problem
	// Contents is what the stages' tree held.
	Contents *buildtree.Contents
	Judges   judges.Rules
	Accepted Acceptance
	// Partial means that the run leaves out some stages.
	Partial, OnlyNew, NoCache bool
	// Since is when the work began, or zero if that is not known.
	Since time.Time
	// Today tells one day from another.
	Today    string
	Observer engine.Observer
	// Redact hides secrets in problems that came through no command.
	Redact func([]result.Problem) []result.Problem
}

// A Comparison is what came of a request, besides the changes to its steps.
type Comparison struct {
	// Problems belong to no stage.
	Problems []result.Problem
	Notes    []string
	// AsAtBase holds the stages that fail, and only in ways in which the base does.
	AsAtBase plan.Set
}

type comparison struct {
	Request
	out  Comparison
	diff integrity.Diff
	// old holds the outcomes at the base.
	old outcomes
}

// Compare marks each problem new or existing, and adds the problems of integrity.
// After an error, the comparison holds what was found until then.
func Compare(ctx context.Context, r Request) (Comparison, error) {
	c := &comparison{Request: r, out: Comparison{AsAtBase: plan.Set{}}}
	found, err := c.find(ctx)
	annotate.Sort(found)
	annotate.Quote(found, c.Worktree.Root, func(string) bool { return false })
	found = slices.Concat(r.Problems, found)
	Identify(found, r.Now.Sources)
	c.add(c.Redact(found))
	if err == nil {
		err = c.runPinned(ctx)
	}
	return c.out, err
}

func (c *comparison) find(ctx context.Context) (_ []result.Problem, err error) {
	if c.diff, err = c.readDiff(ctx); err != nil {
		return nil, err
	}
	changed := c.changedJudges()
	if err := c.rerunRetired(ctx, changed); err != nil {
		return nil, err
	}
	names := c.toRunAtBase()
	atBase := variant{what: "at the base", Side: c.Base}
	if c.old, err = c.outcomesOf(ctx, atBase, names); err != nil {
		return nil, err
	}
	if err := c.checkBaseCouldFetch(); err != nil {
		return nil, err
	}
	for _, st := range c.Steps {
		c.out.AsAtBase[st.Name] = markProblems(st.Stage, st.Outcome, c.old, c.diff.Renames)
	}
	renamed, scripts, err := c.renamedStages(ctx, names)
	if err != nil {
		return nil, err
	}
	unlisted := c.noteUnlistedTests(names)
	failures, rejudged, err := c.rejudge(ctx, changed)
	if err != nil {
		return nil, err
	}
	lost, err := c.lostTests(ctx, atBase, names, unlisted, rejudged)
	if err != nil {
		return nil, err
	}
	policy := c.Now.Config.Integrity
	policy.Protect = slices.Concat(policy.Protect, c.Base.Config.Integrity.Protect)
	inDiff := slices.DeleteFunc(integrity.CheckDiff(policy, c.diff, len(unlisted) > 0), func(p result.Problem) bool {
		return p.Kind == result.KindTestRemoved && slices.Contains(scripts, p.Path)
	})
	names = slices.DeleteFunc(names, func(name string) bool { return renamed[name] })
	return slices.Concat(
		rejudging{c, changed}.findings(failures, lost), lost, c.lostStages(names), c.lostPrograms(),
		c.editedDependencies(), inDiff, integrity.RelaxedSettings(policy.SuppressionAdded, changed, c.diff),
	), nil
}

func (c *comparison) readDiff(ctx context.Context) (integrity.Diff, error) {
	before, after := c.Base.Sources, c.Now.Sources
	renames, err := snapshot.Renames(ctx, before, after)
	changes := slices.DeleteFunc(snapshot.Diff(before, after), func(ch result.Change) bool {
		return slices.ContainsFunc(c.Problems, func(p result.Problem) bool { return p.Path == ch.Path })
	})
	reader := func(tree *snapshot.Snapshot) func(string) []byte {
		return func(name string) []byte {
			text, _ := tree.ReadFile(ctx, name)
			return text
		}
	}
	diff := integrity.Diff{Changes: changes, Renames: renames, Files: after.Paths()}
	diff.Before, diff.After = reader(before), reader(after)
	return diff, err
}

// toRunAtBase names the stages whose outcome at the base matters: those with
// problems, those that may have had tests, and those that the change has made
// vanish. Whether a stage reports tests now says nothing, for that may be the cheat.
func (c *comparison) toRunAtBase() []string {
	var names []string
	for _, st := range c.Steps {
		reached := st.Report.Cause == "" && st.Report.Status != result.StatusCancelled && !st.Report.Code.Unverified()
		if old := c.Base.Graph.Stage(st.Name); old != nil && reached && (len(st.Problems) > 0 || mayReportTests(old)) {
			names = append(names, st.Name)
		}
	}
	for _, old := range c.Base.Graph.Stages {
		if c.Now.Graph.Stage(old.Name) == nil && c.Vanished(old) {
			c.note(fmt.Sprintf("the base has a stage %s, and this tree has none", old.Name))
			names = append(names, old.Name)
		}
	}
	return names
}

func (c *comparison) note(text string) {
	if !slices.Contains(c.out.Notes, text) {
		c.out.Notes = append(c.out.Notes, text)
	}
}

// checkBaseCouldFetch keeps a network that is down from passing for a base that
// does not build, which would weaken the comparison.
func (c *comparison) checkBaseCouldFetch() error {
	for _, st := range c.Steps {
		was := c.old[st.Name].Report
		failedThere := was.Status == result.StatusFailed && was.Tests == nil
		if !st.Network.IsUsed() || !st.Report.OK || st.Advisory || !failedThere {
			continue
		}
		before, now := cache.Inputs(st.Stage, c.Base.Sources), cache.Inputs(st.Stage, c.Now.Sources)
		if slices.EqualFunc(before, now, snapshot.File.Equal) {
			return fmt.Errorf("cannot run the base: %s failed there on the inputs with which it passes here; see %s",
				st.Name, show.List(was.ArtifactURIs))
		}
	}
	return nil
}

// add gives each problem of integrity to its stage, which an error fails unless it is for review.
func (c *comparison) add(found []result.Problem) {
	for _, p := range found {
		p.Baseline = result.BaselineNew
		var st *engine.Step
		if i := slices.IndexFunc(c.Steps, func(st *engine.Step) bool { return st.Name == p.Stage }); i >= 0 {
			st = c.Steps[i]
		}
		switch {
		case c.Accepted.Covers(p):
			p.Severity, p.Review, p.Message = result.SeverityNote, false, result.AllowedLabel+p.Message
		case st != nil && st.Advisory && p.Severity == result.SeverityError:
			p.Severity, p.Review = result.SeverityWarning, false
		}
		if st == nil {
			p.Stage = ""
			c.out.Problems = append(c.out.Problems, p)
			continue
		}
		if st.Problems = append(st.Problems, p); p.Severity == result.SeverityError && !p.Review {
			c.fail(st, "it does not pass the tests that the base has")
		}
	}
}

// fail fails a step for something that its own command did not show.
func (c *comparison) fail(st *engine.Step, why string) {
	if r := &st.Report; r.OK {
		r.Status, r.OK, r.Code = result.StatusFailed, false, result.CodeProblemsReported
		r.Message, r.Summary = why+"; mend the problems", why
	}
	delete(c.out.AsAtBase, st.Name)
}

func integrityError(kind result.Kind, at result.Location, message string) result.Problem {
	return result.Problem{
		Kind: kind, Category: result.CategoryIntegrity, Severity: result.SeverityError, Location: at, Message: message,
	}
}
