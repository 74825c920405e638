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
	// waiting holds the commands of each job that prepare for a check still to come.
	waiting map[string][]*declared.Check
	// generators are those of such commands, and of the ones that cannot run, that could fail in CI.
	generators []*declared.Check
	// undone holds the commands of each job that would change files for a check still to come, and do not run.
	undone map[string][]*declared.Check
	// lastChange holds the last command of each job that makes or changes files.
	lastChange map[string]change
	// firstRuns holds the place in Steps at which a job first runs a check.
	firstRuns map[string]int
	// built holds the jobs in which a build has run so far.
	built map[string]bool
	files map[string]*declared.JobFiles
	// unbuilt holds, for each job, the first build that is left out.
	unbuilt map[string]*declared.Check
	// justLeftOut holds, for each job, the last command that is left out, until another runs.
	justLeftOut map[string]*declared.Check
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
		known:   map[declared.Role][]kit.Check{},
		waiting: map[string][]*declared.Check{}, built: map[string]bool{},
		files: map[string]*declared.JobFiles{}, unbuilt: map[string]*declared.Check{},
		justLeftOut: map[string]*declared.Check{}, undone: map[string][]*declared.Check{},
		lastChange: map[string]change{}, firstRuns: map[string]int{},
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
	switch {
	case p.claimOf(c) == Deferred: // The rest of its job has a checkout of its own, which has no fetched tools.
		p.leave(c, needsBuildAndTools)
	case p.claimOf(c) != Unclaimed:
		p.addClaimed(c)
	case !c.Role.IsCheck() && c.InstallsBuild() && c.Obstacle == "" && p.built[c.Job]:
		p.leave(c, declared.InstallsBuild)
	case c.Role == declared.RolePrepare:
		p.prepare(c, partial == nil && p.canPrepare(c))
	case c.Obstacle != "" && (c.Role.IsCheck() || c.Role == declared.RoleUnchanged):
		p.leave(c, c.Obstacle)
	case c.UpdatesDependencies():
		p.undone[c.Job] = append(p.undone[c.Job], c)
	case c.InstallsForUse() && !c.IsOnOtherSystem():
		p.left = append(p.left, leftOut{c, "it installs the project as its users would"})
	case !c.Role.IsCheck():
		p.noteGenerators(c)
	case c.InstallsBuild() && c.Calls == nil:
		p.leave(c, declared.InstallsBuild)
	case p.isOneBuild(c) && p.whyNotWhole(c) != "":
		p.leave(c, p.whyNotWhole(c))
	case c.Calls != nil && (!c.RunsAsWritten() || p.holds(c.Calls, Claimed, Skipped) || p.missing(c) != ""):
		p.takeApart(c, partial)
	case p.unbuilt[c.Job] != nil && strings.HasPrefix(p.missing(c), "."):
		p.leave(c, declared.Follows(p.unbuilt[c.Job]))
	case p.missing(c) != "":
		p.LacksTestRunner = p.LacksTestRunner || c.Role == declared.RoleTest
		p.leave(c, lacking(p.missing(c)))
	case p.missingPackages(c) != "":
		p.leave(c, p.missingPackages(c))
	case partial != nil && !c.Role.ReadsOnlySources():
		p.leave(c, fmt.Sprintf("it is part of `%s`, which cannot run whole", partial))
	default:
		if reason := p.lacksEarlierWork(c); reason != "" {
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

// addClaimed takes in a command that a stack has claimed. The stack did not know what its job would leave out.
func (p *Plan) addClaimed(c *declared.Check) {
	before := p.unbuilt[c.Job]
	if c.Role == declared.RoleBuild && before != nil && p.claimOf(before) == Unclaimed && before.Obstacle == "" {
		c.Obstacle, p.IsOutdated = declared.Follows(before), true
	}
	if c.Role.IsCheck() {
		p.add(Step{Check: c})
	}
}

// lacksEarlierWork says what a command needs of one that its job has left out, or returns "".
func (p *Plan) lacksEarlierWork(c *declared.Check) string {
	switch obstacle := p.filesOf(c).Obstacle(c); {
	case p.unbuilt[c.Job] != nil && !c.Role.ReadsOnlySources():
		return declared.Follows(p.unbuilt[c.Job])
	case obstacle != "":
		return obstacle
	case p.justLeftOut[c.Job] != nil && c.Compares():
		return declared.Follows(p.justLeftOut[c.Job])
	}
	return ""
}

// filesOf returns the files of a command's job. Package declared has followed them too, but did not know
// which commands this machine cannot run.
func (p *Plan) filesOf(c *declared.Check) *declared.JobFiles {
	if p.files[c.Job] == nil {
		p.files[c.Job] = declared.NewJobFiles(p.root.Exists)
	}
	return p.files[c.Job]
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
	delete(p.justLeftOut, step.Job)
	waiting := p.waiting[step.Job]
	doesMore := func(c *declared.Check) bool { return !c.Is("mkdir") }
	if !p.choosesFolders(step.Check) || slices.ContainsFunc(waiting, doesMore) {
		for _, c := range waiting {
			p.Steps = append(p.Steps, p.stageFor(c))
		}
		delete(p.waiting, step.Job)
	}
	step.HasAllFiles = !step.MayInherit && !p.filesOf(step.Check).MayLackAny()
	p.filesOf(step.Check).Add(step.Check, p.claimOf(step.Check) != Skipped)
	if p.claimOf(step.Check) == Skipped {
		p.noteUnbuilt(step.Check)
	} else if Builds(step.Check) {
		p.built[step.Job] = true
	}
	if p.claimOf(step.Check) != Skipped {
		p.nameUndone(step.Job)
		p.nameRepeat(step.Check)
	}
	p.nameMissingPackages(step.Check)
	p.Steps = append(p.Steps, step)
}

// noteUnbuilt remembers a command that is left out, if it is the first build of its job or sets up another.
// After a build that runs, one that does not is mostly for another target, or makes an image.
func (p *Plan) noteUnbuilt(c *declared.Check) {
	if c.Role == declared.RoleBuild && (!p.built[c.Job] || c.Configures()) && !c.Is("docker") && !c.BuildsManual() {
		p.unbuilt[c.Job] = cmp.Or(p.unbuilt[c.Job], c)
	}
}

// Builds reports whether a command makes files that later ones of its job may need.
func Builds(c *declared.Check) bool {
	return slices.ContainsFunc(c.WithLeaves(), func(leaf *declared.Check) bool {
		return leaf.Role == declared.RoleBuild || leaf.Role == declared.RolePrepare || leaf.Generates
	})
}

func (p *Plan) leave(c *declared.Check, reason string) {
	p.filesOf(c).Add(c, false)
	p.noteUnbuilt(c)
	if !c.Compares() {
		p.justLeftOut[c.Job] = c
	}
	if c.Edits && c.Is("sed") { // It would finish what a generator began.
		delete(p.waiting, c.Job)
	}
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
