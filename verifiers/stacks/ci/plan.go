package ci

import (
	"cmp"
	"fmt"
	"path"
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
}

// A Claim says what the other stacks have done with a command.
type Claim int

// The claims. A command that is Skipped has been named by its stack, and has no stage.
const (
	Unclaimed Claim = iota
	Claimed
	Skipped
)

// A Plan says what becomes of each of the project's own commands.
type Plan struct {
	// Steps are in the order in which their jobs run them.
	Steps      []Step
	NotChecked []result.NotChecked
	// LacksTestRunner says that some tests are left out because this machine does not have their program.
	LacksTestRunner bool
	// TestsLeftOut is the first command of CI's that runs tests and cannot run here, with the reason, or "".
	TestsLeftOut string

	root    kit.Folder
	claimOf func(*declared.Check) Claim
	hosts   func(dir string) []Host
	facts   facts
	// known mirrors the blocks of facts, for naming their stages.
	known map[declared.Role][]kit.Check
	left  []leftOut
	// waiting holds the commands of each job that prepare for a check still to come.
	waiting map[string][]*declared.Check
	// built holds the jobs in which a build has run so far.
	built map[string]bool
	// unmade holds, for each job, the files that its commands would have written if they were not left out.
	unmade map[string][]string
}

type leftOut struct {
	*declared.Check
	reason string
}

// NewPlan decides on each of the outermost commands. The function hosts gives the builds in and above a folder.
func NewPlan(
	root kit.Folder,
	checks []*declared.Check,
	claimOf func(*declared.Check) Claim,
	hosts func(string) []Host,
) *Plan {
	p := &Plan{
		root: root, claimOf: claimOf, hosts: hosts, known: map[declared.Role][]kit.Check{},
		waiting: map[string][]*declared.Check{}, built: map[string]bool{}, unmade: map[string][]string{},
	}
	for _, c := range checks {
		p.decide(c, nil)
	}
	p.nameLeftOut()
	return p
}

// Variables returns the variables of stack.hcl.
func (p *Plan) Variables() any { return p.facts }

// decide gives a command a stage, takes it apart, or leaves it out. If it is
// part of a command that is only partly understood, it cannot run alone.
func (p *Plan) decide(c, partial *declared.Check) {
	switch {
	case p.claimOf(c) != Unclaimed:
		if c.Role.IsCheck() {
			p.add(Step{Check: c})
		}
	case c.Role == declared.RolePrepare:
		if partial == nil && p.canPrepare(c) {
			p.waiting[c.Job] = append(p.waiting[c.Job], c)
		}
	case c.Obstacle != "" && (c.Role.IsCheck() || c.Role == declared.RoleUnchanged):
		p.leave(c, c.Obstacle)
	case !c.Role.IsCheck():
	case c.Calls != nil && (!c.RunsAsWritten() || p.holdsClaim(c) || p.missing(c) != ""):
		if c.Partial {
			partial = cmp.Or(partial, c)
		}
		for _, call := range c.Calls {
			p.decide(call, partial)
		}
	case p.missing(c) != "":
		p.LacksTestRunner = p.LacksTestRunner || c.Role == declared.RoleTest
		p.leave(c, p.missing(c)+" is not installed")
	case partial != nil:
		p.leave(c, fmt.Sprintf("it is part of `%s`, which cannot run whole", partial))
	case p.unmadeInput(c) != "":
		p.leave(c, "it needs "+p.unmadeInput(c)+", which is not made here")
	default:
		p.unmade[c.Job] = slices.DeleteFunc(p.unmade[c.Job], func(name string) bool {
			return slices.Contains(written(c), name)
		})
		p.add(p.stageFor(c))
	}
}

func (p *Plan) holdsClaim(c *declared.Check) bool {
	return slices.ContainsFunc(c.Calls, func(call *declared.Check) bool {
		return call.Role.IsCheck() && p.claimOf(call) != Unclaimed || p.holdsClaim(call)
	})
}

// add takes in a check, after the commands that prepare for it.
func (p *Plan) add(step Step) {
	for _, c := range p.waiting[step.Job] {
		if step.Label != "" || !c.Is("mkdir") { // A stack has its own build folder.
			p.Steps = append(p.Steps, p.stageFor(c))
		}
	}
	delete(p.waiting, step.Job)
	p.built[step.Job] = p.built[step.Job] || Builds(step.Check) && p.claimOf(step.Check) != Skipped
	p.Steps = append(p.Steps, step)
}

// Builds reports whether a command makes files that later ones of its job may need.
func Builds(c *declared.Check) bool {
	return slices.ContainsFunc(append(c.Leaves(), c), func(leaf *declared.Check) bool {
		return leaf.Role == declared.RoleBuild || leaf.Role == declared.RolePrepare || leaf.Generates
	})
}

// canPrepare reports whether a command only adds files to the project.
func (p *Plan) canPrepare(c *declared.Check) bool {
	isUnsafe := func(leaf *declared.Check) bool {
		args := strings.Fields(strings.ReplaceAll(leaf.String(), ">", " "))
		leavesProject := slices.ContainsFunc(args, func(word string) bool {
			return strings.ContainsAny(word[:1], "/~") || strings.Contains(word, "$") ||
				strings.HasPrefix(path.Join(leaf.Dir, word), "..")
		})
		if leaf.Is("go", "generate") { // It is needed only if what it writes is not committed.
			return !strings.Contains(p.root.ReadAll(".gitignore", path.Join(leaf.Dir, ".gitignore"))+"\n", ".go\n")
		}
		words := leaf.Tool[:min(2, len(leaf.Tool))]
		return leavesProject || slices.ContainsFunc(words, func(word string) bool {
			return kit.IsAmong("rm mv rimraf del-cli chmod tar unzip install go clean", word)
		})
	}
	return c.RunsAsWritten() && !c.Edits && p.missing(c) == "" && !slices.ContainsFunc(c.Leaves(), isUnsafe)
}

// missing names a program that a command needs and that neither this machine nor a fetch has, or returns "".
func (p *Plan) missing(c *declared.Check) string {
	if manager := c.Fetch.Manager; manager != "" {
		if program := strings.Replace(manager, "pip", "python3", 1); !p.root.Installed(program) {
			return program
		}
		if c.Leaves()[0] == c {
			return ""
		}
	}
	isBuilt := p.built[c.Job] || c.Calls != nil && Builds(c)
	for _, leaf := range append([]*declared.Check{c}, c.Leaves()...) {
		provides := func(h Host) bool { return h.Provides != nil && h.Provides(leaf) }
		if slices.ContainsFunc(p.near(leaf), provides) || leaf.Argv != nil && c.Fetch.Provide(leaf.Argv[0]) {
			continue
		}
		for _, program := range leaf.Programs() {
			isPath := strings.Contains(program, "/") && !path.IsAbs(program)
			if isPath && !isBuilt && !p.root.Sub(leaf.Dir).Has(program) || !isPath && !p.root.Installed(program) {
				return program
			}
		}
	}
	return ""
}

func (p *Plan) leave(c *declared.Check, reason string) {
	p.unmade[c.Job] = kit.Union(p.unmade[c.Job], written(c))
	if c.Advisory {
		return // CI does not run it either.
	}
	if c.Role == declared.RoleTest {
		p.TestsLeftOut = cmp.Or(p.TestsLeftOut, fmt.Sprintf("`%s` cannot run (%s)", c, reason))
	}
	p.left = append(p.left, leftOut{c, reason})
}

// nameLeftOut lists each command once. Those that run for another job, as when CI
// repeats them on another system, are listed together under the name of their job.
func (p *Plan) nameLeftOut() {
	hasStage, listed := map[string]bool{}, map[string]bool{}
	for _, step := range p.Steps {
		hasStage[Key(step.Check)] = true
	}
	lacksStage := func(c *declared.Check) bool {
		return !hasStage[Key(c)] && (c.Role.IsCheck() || c.Role == declared.RoleUnchanged)
	}
	for _, c := range p.left {
		entry := result.NotChecked{Command: c.String(), Source: kit.Place(c.Source), Reason: c.reason}
		// Each row of a matrix spells one line in its own way.
		line := entry.Source + "\x00" + strings.Join(c.Tool[:min(2, len(c.Tool))], " ")
		key := Key(c.Check)
		switch {
		case hasStage[key] || c.Calls != nil && !slices.ContainsFunc(c.Leaves(), lacksStage):
			entry.Command, key = declared.DescribeJob(c.Job), c.Job+"\x00"+c.reason
		case c.Argv == nil && c.Role == declared.RoleOther:
			key, line = key+c.reason, line+c.reason // The same words may stand for several things.
		}
		if !listed[key] && !listed[line] {
			listed[key], listed[line] = true, true
			p.NotChecked = append(p.NotChecked, entry)
		}
	}
}

// Key is the same for two commands with the same words and folder.
func Key(c *declared.Check) string { return c.Dir + "\x00" + c.String() }
