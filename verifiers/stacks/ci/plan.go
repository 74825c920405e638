package ci

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// A Host is a build whose dependencies a command can use.
type Host struct {
	Stack  string
	Folder kit.Folder
	kit.Shared
}

// A Step is a command that a stage runs: one of this stack's, or of the stack that claimed it.
type Step struct {
	*declared.Check
	// Label is that of its stage in this stack, and Fetch that of the stage which installs its program.
	// Label is empty for a command that was claimed.
	Label, Fetch string
	Hosts        []Host
	// HasAllFiles says that its job has no files but those that the steps before it make.
	HasAllFiles bool
}

// A Claim says what the other stacks have done with a command.
type Claim int

// The claims. A command that is Skipped has been named by its stack, and has no stage.
// One that is Deferred could run only among the files of its own job.
const (
	Unclaimed Claim = iota
	Claimed
	Skipped
	Deferred
)

// A Plan says what becomes of each of the project's own commands.
type Plan struct {
	// Steps are in the order in which their jobs run them.
	Steps      []Step
	NotChecked []result.NotChecked
	// LacksTestRunner says that some tests are left out because this machine does not have their program.
	LacksTestRunner bool
	// TestsLeftOut are the commands of CI's that run tests and cannot run here, each with the reason.
	TestsLeftOut []string
	// IsOutdated says that it has given an obstacle to a claimed command, so the stacks must be asked again.
	IsOutdated bool

	root    kit.Folder
	claimOf func(*declared.Check) Claim
	hosts   func(dir string) []Host
	// choosesFolders reports whether a command's stack makes the folders for its build itself.
	choosesFolders func(*declared.Check) bool
	facts          facts
	// known mirrors the blocks of facts, for naming their stages.
	known map[declared.Role][]kit.Check
	left  []leftOut
	jobs  map[string]*progress
	// generators are the commands that only make files, and could fail in CI.
	generators []*declared.Check
	// configuredBy is the job whose C build, of no stack, is in the tree that the stages share.
	configuredBy string
	// wholeJobs are the scripts of the jobs that have a checkout of their own, and inWholeJobs their checks.
	wholeJobs   []string
	inWholeJobs []*declared.Check
}

// NewPlan decides on each of the outermost commands. The function hosts gives the builds in and above a folder.
func NewPlan(
	root kit.Folder,
	checks []*declared.Check,
	claimOf func(*declared.Check) Claim,
	hosts func(string) []Host,
	choosesFolders func(*declared.Check) bool,
) *Plan {
	p := &Plan{
		root: root, claimOf: claimOf, hosts: hosts, choosesFolders: choosesFolders,
		known: map[declared.Role][]kit.Check{}, jobs: map[string]*progress{},
	}
	for _, job := range byJob(checks) {
		if p.needsOwnCheckout(job) {
			p.runWhole(job)
			continue
		}
		for _, c := range job {
			p.decide(c, nil)
		}
	}
	p.nameIdleGenerators()
	p.nameLeftOut()
	return p
}

// Variables returns the variables of stack.hcl.
func (p *Plan) Variables() any { return p.facts }

// decide gives a command a stage, takes it apart, or leaves it out. If it is
// part of a command that is only partly understood, it cannot run alone.
func (p *Plan) decide(c, partial *declared.Check) {
	switch job := p.jobOf(c); {
	case p.claimOf(c) == Deferred: // The rest of its job has a checkout of its own, which has no fetched tools.
		p.leave(c, needsBuildAndTools)
	case p.claimOf(c) != Unclaimed:
		p.addClaimed(c)
	case !c.Role.IsCheck() && c.Only().InstallsBuild() && c.Obstacle == "" && job.isBuilt:
		p.leave(c, declared.InstallsBuild)
	case c.Role == declared.RolePrepare:
		p.prepare(c, partial == nil && p.canPrepare(c))
	case c.Obstacle != "" && (c.Role.IsCheck() || c.Role == declared.RoleUnchanged):
		p.leave(c, c.Obstacle)
	case c.UpdatesDependencies():
		job.undone = append(job.undone, c)
	case c.InstallsForUse() && !c.IsOnOtherSystem():
		p.left = append(p.left, leftOut{c, "it installs the project as its users would"})
	case !c.Role.IsCheck():
		p.noteOwnCode(c)
		job.setUps = append(job.setUps, c.SetUpsForTests()...)
	case c.InstallsBuild() && c.Calls == nil:
		p.leave(c, declared.InstallsBuild)
	case c.JoinsCalls && p.whyNotWhole(c) != "":
		p.leaveGenerators(c)
	case p.isOneBuild(c) && p.whyNotWhole(c) != "":
		p.leave(c, p.whyNotWhole(c))
	case c.Calls != nil && (!c.RunsAsWritten() || p.holds(c.Calls, Claimed, Skipped) || p.missing(c) != ""):
		p.takeApart(c, partial)
	case job.unbuilt != nil && strings.HasPrefix(p.missing(c), "."):
		p.leave(c, declared.Follows(job.unbuilt))
	case p.missing(c) != "":
		p.LacksTestRunner = p.LacksTestRunner || c.Role == declared.RoleTest
		p.leave(c, lacking(p.missing(c)))
	case p.missingPackages(c) != "":
		p.leave(c, p.missingPackages(c))
	case partial != nil && !c.Role.ReadsOnlySources():
		p.leave(c, fmt.Sprintf("it is part of `%s`, which cannot run whole", partial))
	default:
		if reason := job.obstacle(c); reason != "" {
			p.leave(c, reason)
		} else {
			p.add(p.stageFor(c))
		}
	}
}

// takeApart decides on each command that another calls. If it does more than those, it is named too.
func (p *Plan) takeApart(c, partial *declared.Check) {
	if c.Inseparable {
		partial = cmp.Or(partial, c)
	}
	if c.HasHiddenSteps {
		reason := "verify cannot read all of its steps, and it cannot run whole"
		if cause := p.whyNotWhole(c); cause != "" {
			reason += ": " + cause
		}
		p.left = append(p.left, leftOut{c, reason})
	}
	for _, call := range c.Calls {
		p.decide(call, partial)
	}
}

// leaveGenerators leaves out what formatters would finish. Those run by themselves.
func (p *Plan) leaveGenerators(joined *declared.Check) {
	reason := p.whyNotWhole(joined)
	for _, c := range joined.Calls {
		if !c.IsFormatter() {
			p.leave(c, reason)
		}
	}
}

// addClaimed takes in a command that a stack has claimed. The stack did not know what its job would leave out.
func (p *Plan) addClaimed(c *declared.Check) {
	before := p.jobOf(c).unbuilt
	if c.Role == declared.RoleBuild && before != nil && p.claimOf(before) == Unclaimed && before.Obstacle == "" {
		c.Obstacle, p.IsOutdated = declared.Follows(before), true
	}
	if c.Role.IsCheck() {
		p.add(Step{Check: c})
	}
}

// isOneBuild reports whether a task is a build that is only partly understood, whose steps mean nothing apart.
func (p *Plan) isOneBuild(c *declared.Check) bool {
	isOtherWork := func(leaf *declared.Check) bool {
		return leaf.Role.ReadsOnlySources() || leaf.Role == declared.RoleInstall
	}
	return c.Inseparable && c.Calls != nil && Builds(c) && !p.holds(c.Calls, Claimed, Skipped) &&
		!slices.ContainsFunc(c.Leaves(), isOtherWork)
}

func (p *Plan) whyNotWhole(c *declared.Check) string {
	if program := p.missing(c); c.WhyNot() == "" && program != "" {
		return lacking(program)
	}
	return c.WhyNot()
}

// add takes in a check, after the commands that prepare for it.
func (p *Plan) add(step Step) {
	job, runs := p.jobOf(step.Check), p.claimOf(step.Check) != Skipped
	doesMore := func(c *declared.Check) bool { return !c.Is("mkdir") }
	if !p.choosesFolders(step.Check) || slices.ContainsFunc(job.waiting, doesMore) {
		for _, c := range job.waiting {
			p.Steps = append(p.Steps, p.stageFor(c))
		}
		job.waiting = nil
	}
	step.HasAllFiles = !step.MayInherit && !job.files.MayLackAny()
	job.addCheck(step.Check, runs)
	if runs {
		p.nameUndone(job)
		p.nameSetUps(step.Check)
		p.nameRepeat(step.Check)
	}
	p.nameMissingPackages(step.Check)
	p.Steps = append(p.Steps, step)
}

// Builds reports whether a command makes files that later ones of its job may need.
func Builds(c *declared.Check) bool {
	return slices.ContainsFunc(c.WithLeaves(), func(leaf *declared.Check) bool {
		return leaf.Role == declared.RoleBuild || leaf.Role == declared.RolePrepare || leaf.Generates
	})
}

func (p *Plan) leave(c *declared.Check, reason string) {
	p.jobOf(c).leave(c)
	if c.Advisory && c.Job == declared.PreCommitFile {
		return // CI does not run it either.
	}
	if c.Role == declared.RoleTest {
		p.TestsLeftOut = append(p.TestsLeftOut, fmt.Sprintf("`%s` cannot run (%s)", c, reason))
	}
	p.left = append(p.left, leftOut{c, reason})
}

// Key is the same for two commands with the same words and folder.
func Key(c *declared.Check) string { return c.Dir + "\x00" + c.String() }
