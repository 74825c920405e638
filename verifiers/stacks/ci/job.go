package ci

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// maxWholeJobs bounds the time of a run, since each such job builds from nothing.
const maxWholeJobs = 3

const needsBuildAndTools = "it needs both its job's build and a tool that is fetched"

// byJob splits the outermost commands wherever another job starts.
func byJob(checks []*declared.Check) (jobs [][]*declared.Check) {
	for i, c := range checks {
		if i == 0 || c.Job != checks[i-1].Job {
			jobs = append(jobs, nil)
		}
		jobs[len(jobs)-1] = append(jobs[len(jobs)-1], c)
	}
	return jobs
}

// needsOwnCheckout reports whether a job would not find its own files in the tree that the stages share.
func (p *Plan) needsOwnCheckout(job []*declared.Check) bool {
	configures := slices.ContainsFunc(job, func(c *declared.Check) bool {
		isOfNoStack := p.claimOf(c) == Unclaimed && (c.Is("cmake", "--build") || c.Is("meson", "setup"))
		return c.Obstacle == "" && (c.Runs("./configure") || isOfNoStack)
	})
	if configures {
		p.configuredBy = cmp.Or(p.configuredBy, job[0].Job)
	}
	buildsAgain := slices.ContainsFunc(job, func(c *declared.Check) bool { return c.FollowsClean && Builds(c) })
	return configures && (p.configuredBy != job[0].Job || buildsAgain) || p.holds(job, Deferred)
}

// holds reports whether any of some checks, or of those that they call, has been claimed in some way.
func (p *Plan) holds(checks []*declared.Check, claims ...Claim) bool {
	return slices.ContainsFunc(checks, func(c *declared.Check) bool {
		return c.Role.IsCheck() && slices.Contains(claims, p.claimOf(c)) || p.holds(c.Calls, claims...)
	})
}

// A wholeJob gathers the commands of a job that runs as one stage, in a checkout of its own.
type wholeJob struct {
	*Plan
	// script is what the stage runs, and own those of its checks that no other stage runs.
	script, own []*declared.Check
	// obstacle holds for every further command. If isOfMake, it does so only until the job cleans.
	obstacle string
	isOfMake bool
	// differs says that it has done what no other stage does, so that even the tests which a stack runs may differ.
	differs bool
}

// runWhole makes one stage of a job. The stacks still run what they have claimed of it.
func (p *Plan) runWhole(job []*declared.Check) {
	w := &wholeJob{Plan: p}
	for _, c := range job {
		w.take(c)
	}
	if !slices.ContainsFunc(w.own, w.isWorthRunning) {
		return
	}
	last := slices.Index(w.script, w.own[len(w.own)-1])
	for last+1 < len(w.script) && w.script[last+1].Cleans() && w.script[last+1].WatchedFiles != nil {
		last++ // CI looks for new files only after that.
	}
	whole := declared.Sequence(w.script[:last+1])
	if !slices.Contains(p.wholeJobs, whole.Script) && len(p.wholeJobs) == maxWholeJobs {
		for _, c := range w.own {
			p.leave(c, fmt.Sprintf("only %d jobs are built apart from the others", maxWholeJobs))
		}
		return
	}
	p.wholeJobs = kit.Union(p.wholeJobs, []string{whole.Script})
	s := stage{Check: kit.CheckOf(whole, ".", whole.Command()), OwnCheckout: true}
	s.Variant = "job " + declared.JobName(whole.Job)
	whole.Job += " (whole)" // It waits for no other stage of its job, and none waits for it.
	p.Steps = append(p.Steps, Step{Check: whole, Label: string(whole.Role) + "-" + p.addStage(whole.Role, s)})
	p.inWholeJobs = append(p.inWholeJobs, w.own...)
}

// isWorthRunning is false for a command that another stage runs, and that only sets up a build which is left out.
func (w *wholeJob) isWorthRunning(c *declared.Check) bool {
	isSame := func(step Step) bool { return Key(step.Check) == Key(c) }
	return w.obstacle == "" || !c.Configures() || !slices.ContainsFunc(w.Steps, isSame)
}

func (w *wholeJob) take(c *declared.Check) {
	claim := w.claimOf(c)
	if c.Cleans() && w.isOfMake {
		w.obstacle, w.isOfMake = "", false
	}
	switch {
	case c.InstallsBuild():
		if (c.Role.IsCheck() || c.Obstacle == "") && (claim == Deferred || claim == Unclaimed) {
			w.leave(c, cmp.Or(c.Obstacle, declared.InstallsBuild))
		}
		w.obstacle = cmp.Or(w.obstacle, declared.Follows(c))
	case claim == Skipped:
		w.decide(c, nil)
		w.leftOut(c)
	case claim == Claimed && c.Role == declared.RoleTest && w.differs:
		w.decide(c, nil)
		w.takeOwn(c)
	case claim == Claimed, c.Role == declared.RolePrepare:
		w.decide(c, nil)
		w.repeat(c)
	case !c.Role.IsCheck(), c.Fetch.Manager != "", c.Files != nil, !w.differs && w.usesDependencies(c):
		w.decide(c, nil)
	case w.usesDependencies(c):
		w.leave(c, needsBuildAndTools)
	case claim == Unclaimed && c.Calls != nil && !c.Inseparable && (!c.RunsAsWritten() || w.holds(c.Calls, Skipped)):
		for _, call := range c.Calls {
			w.take(call)
		}
	default:
		w.takeOwn(c)
	}
}

// repeat adds a command that makes files, though another stage may run it too.
func (w *wholeJob) repeat(c *declared.Check) {
	switch {
	case c.Role == declared.RoleTest || c.Edits || w.obstacle != "":
	case c.RunsAsWritten() && w.missing(c) == "" && (c.Role != declared.RolePrepare || !leavesProject(c)):
		w.script = append(w.script, c)
	case c.Role == declared.RoleBuild:
		w.leftOut(c)
	}
}

func (w *wholeJob) takeOwn(c *declared.Check) {
	w.differs = true
	reason := c.WhyNot()
	if program := w.missingAfter(c, true); reason == "" && program != "" {
		reason = lacking(program)
	}
	reason = cmp.Or(reason, kit.NeedsPackages(w.root.MissingLibraries(c)), w.obstacle, w.missingPackages(c))
	if reason != "" {
		w.leave(c, reason)
		w.leftOut(c)
		return
	}
	w.nameUndone(w.jobOf(c))
	w.script, w.own = append(w.script, c), append(w.own, c)
}

// usesDependencies reports whether a command runs a program that a fetch stage installs in the shared tree.
func (w *wholeJob) usesDependencies(c *declared.Check) bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
		provides := func(h Host) bool { return h.Provides != nil && h.Provides(leaf) }
		return len(leaf.Argv) > 0 && !kit.IsAmong("python python3", leaf.Argv[0]) &&
			slices.ContainsFunc(w.near(leaf), provides)
	})
}

// leftOut ends the script at a build that cannot run.
func (w *wholeJob) leftOut(c *declared.Check) {
	if Builds(c) && c.Role != declared.RoleTest && w.obstacle == "" {
		w.obstacle, w.isOfMake = declared.Follows(c), c.Is("make")
	}
}
