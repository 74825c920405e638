package declared

import (
	"iter"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/verify/result"
)

// A Check is one command that the project's own files run.
type Check struct {
	// Argv is the command as written, with its variables filled in. It is nil if the command needs a shell.
	Argv []string
	// Script is a command for bash, such as a pipeline or a loop. It is set only if Argv is nil.
	Script string
	// Tool is Argv less any launcher, and starts with the program's usual name. For
	// "uv run python -m pytest -x" it is "pytest -x", and for "./gradlew check" it is "gradle check".
	Tool []string
	// Dir is where it runs: a clean path from the root, with /.
	Dir string
	// Env holds the variables that the project's files set for it. It never holds a secret.
	Env map[string]string
	// Name is what the project calls it, if it is a hook.
	Name string
	// Step is the name of the workflow's step that holds it, if that has one.
	Step string
	// Source is the file and line that hold it.
	Source result.Location
	// Job is the same for commands that run one after another on one machine.
	Job  string
	Role Role
	// Obstacle says why it cannot run here, and is empty if it can.
	Obstacle string
	// UsesScratch says that the obstacle is only a scratch folder of CI's machine, such as runner.temp.
	UsesScratch bool
	// Rooted holds the variables whose values have the project's absolute path in them, as the texts around
	// that path. In Env it is spelt from Dir.
	Rooted map[string][]string
	// Calls are the commands that it runs in turn: the recipe of a make target, say.
	Calls []*Check
	// Partial says that it, or one of its Calls, does more than Calls show, as make does with pattern rules.
	Partial bool
	// Inseparable says that some of its own steps are not in Calls, so those may not work apart from it.
	Inseparable bool
	// HasHiddenSteps says that not even an entry with an obstacle stands for those, as with a rule that $(eval) makes.
	HasHiddenSteps bool
	// FollowsClean says that its job has removed an earlier build, so that it starts from nothing.
	FollowsClean bool
	// MayInherit says that its job may have files that none of its commands shows, such as those of another job.
	MayInherit bool
	// Edits says that it rewrites sources, as a formatter does.
	Edits bool
	// IsJobNote says that it is no command, and only tells how the run of its job here differs from CI's.
	IsJobNote bool
	// InHook says that a hook of pre-commit runs it. To pre-commit, a hook that edits a file has failed.
	InHook bool
	// WatchedFiles are globs from the root. Its job fails if it leaves a new file there which git does not ignore.
	WatchedFiles []string
	// ComparedFiles are globs from the root. Its job fails if it edits a tracked file there.
	ComparedFiles []string
	// Generates says that its step or task is named as one that makes files, whatever else it does.
	Generates bool
	// JoinsCalls says that no file has this command. It runs its Calls, which CI has in a row, as one check.
	JoinsCalls bool
	// MayBeAbsent says that the script which holds it may run though the machine lacks its program.
	MayBeAbsent bool
	// Isolates says that it fills an environment of its own, as tox does, for the tests that follow it.
	Isolates bool
	// InstallsSdist says that it installs the project by way of its source distribution, as tox does.
	InstallsSdist bool
	// IsLocked says that it stands for an install that refuses a stale uv.lock, as those of tox-uv and nox-uv do.
	IsLocked bool
	// HidesCI says that it runs tests without the variable CI, which tox passes on only if it is told to.
	HidesCI bool
	// Advisory says that CI may pass though it fails, mostly because CI does not run it.
	Advisory bool
	// Files are globs from the root. The files that match are given to it as further arguments.
	Files []string
	// System are the packages that its job has installed before it, with a manager such as apt.
	System []string
	// PipPackages are those that its job has had pip install before it.
	PipPackages []string
	// LinkedPrograms are the project's own that its job has put on PATH, as with npm link. Each has its file.
	LinkedPrograms map[string]string
	// Fetch names what provides its program, where that is installed apart from the project.
	Fetch Packages

	// parts are the commands within a script that cannot be taken apart.
	parts []*Check
	// homeFiles are the earlier commands of its job that make files in the home folder.
	homeFiles []*Check
	// log is the file to which CI copies its output with tee. No stage does.
	log string
	// options are those of the shell that runs Script.
	options shellOptions
	// filter is what chose Files. It stays the same when files come and go.
	filter string
	// unfetched says that it installs libraries or versions that no stack's fetch does.
	unfetched bool
	// isLinked says that it does nothing but give LinkedPrograms to the commands after it.
	isLinked bool
	// installsOwnCommit says that it downloads and installs the project itself.
	installsOwnCommit bool
	// mainPackages are those in cmd that a go install takes in with a pattern such as "./...".
	mainPackages []string
	// generators returns the words of the lines that go generate runs, if it is that command.
	generators func() [][]string
	// rewritten says that Argv is not what the project's files say, so its caller cannot run as written.
	rewritten bool
	// unread says that Obstacle is a limit of this package, which the command that calls this one does not have.
	unread bool
	// otherObstacle is the one that a command of unknown purpose would have if it were a check.
	otherObstacle string
	// replaced says that only Calls can run, as when a task file has changed since the base.
	replaced bool
}

// Packages are tools to install with one package manager.
type Packages struct {
	// Manager is "pip", "npm", "go" or "cargo". Each of Names is as that manager spells it, with any version.
	Manager string
	Names   []string
	// TrimsPaths says that they are built with Go's -trimpath.
	TrimsPaths bool
}

// Provide reports whether one of them is known to have a program.
func (p Packages) Provide(program string) bool {
	return slices.ContainsFunc(p.Names, func(name string) bool {
		switch p.Manager {
		case "go":
			return goProgram(name) == program
		case "npm":
			return hasNodeProgram(name, program)
		case "cargo":
			return strings.HasPrefix(name+"@", program+"@") || strings.HasPrefix(name+"@", program+"-cli@")
		}
		return RequirementName(name) == program
	})
}

// A Role says what a command is for.
type Role string

// The roles. A command that only prints has none, since no Check is made of it.
const (
	RoleTest   Role = "test"
	RoleLint   Role = "lint"
	RoleFormat Role = "format"
	RoleTypes  Role = "types"
	RoleBuild  Role = "build"
	// RoleOther is a check of no known sort, such as a script of the project's.
	RoleOther Role = "check"
	// RoleInstall fetches dependencies or tools. It is no check, but tells a stack what to fetch.
	RoleInstall Role = "install"
	// RolePrepare makes files for the commands after it, as mkdir and cp do. It is no check.
	RolePrepare Role = "prepare"
	// RolePublish sends something out, as a deployment does. It never runs.
	RolePublish Role = "publish"
	// RoleRequire is no check, but the script or task that holds it cannot do without its program.
	RoleRequire Role = "require"
	// RoleUnchanged asks git whether earlier commands edited a file. verify sees that by itself.
	RoleUnchanged Role = "unchanged"
)

// checkRoles are the roles of checks, the most telling first.
func checkRoles() []Role {
	return []Role{RoleTest, RoleTypes, RoleLint, RoleFormat, RoleBuild, RoleOther}
}

// IsCheck reports whether commands of this role judge the project.
func (r Role) IsCheck() bool { return slices.Contains(checkRoles(), r) }

// ReadsOnlySources reports whether commands of this role can do without what the ones before them build.
func (r Role) ReadsOnlySources() bool { return r == RoleLint || r == RoleFormat || r == RoleTypes }

const unknownPurpose = "verify cannot tell whether it is a check"

// IsUnknown reports whether it is left out only because nothing shows what it is for.
func (c *Check) IsUnknown() bool { return c.Obstacle == unknownPurpose }

// obstruct gives a command an obstacle unless it has one. One that is only a limit of this package
// does not hide it, since the command's caller would then run.
func (c *Check) obstruct(obstacle string) {
	if c.Obstacle == "" {
		c.Obstacle = obstacle
	} else if c.unread && obstacle != "" && obstacle != unknownPurpose {
		c.Obstacle, c.unread = obstacle+", and "+c.Obstacle, false
	}
}

// CanRun reports whether a stage may be made of the command.
func (c *Check) CanRun() bool { return c.Obstacle == "" && c.Role != RolePublish && !c.replaced }

// Programs returns the programs that must be installed for a command that calls no other.
func (c *Check) Programs() []string {
	if c.Tool == nil || c.MayBeAbsent || c.RunsLinkedProgram() || strings.Contains(c.Tool[0], " ") {
		return nil
	}
	if c.Tool[0] == "cargo" {
		return cargoPrograms(c)
	}
	return c.ForEachFile().Argv[:1]
}

// RunsAsWritten reports whether the command can run whole and offline. If it cannot, some of its Calls may.
func (c *Check) RunsAsWritten() bool {
	return c.Obstacle == "" && !c.replaced && c.hindrance() == nil
}

// WhyNot says why the command cannot run whole and offline, or returns "".
func (c *Check) WhyNot() string {
	if h := c.hindrance(); h != nil {
		return h.whyNotWithin()
	}
	return c.Obstacle
}

// hindrance returns the command, itself or one within it, that keeps it from running whole.
func (c *Check) hindrance() *Check { return c.hindranceWithin(false, false) }

// hindranceWithin lets a command ask git what has changed only within one that cannot be taken apart.
// Elsewhere verify watches the files itself, and so can say which step changed which.
// A script of that sort may also hold needless installs.
func (c *Check) hindranceWithin(isWhole, inScript bool) *Check {
	inScript = inScript || c.Role.IsCheck() && c.parts != nil
	isWhole = isWhole || c.Role.IsCheck() && (c.parts != nil || c.Inseparable)
	for _, inner := range c.Inner() {
		if h := inner.hindranceWithin(isWhole, inScript); h != nil {
			return h
		}
		if inner.Fetch.Manager != "" || inner.rewritten || inner.replaced {
			return inner
		}
	}
	isBarred := c.Role == RoleInstall && (!inScript || !c.isNeedlessInstall()) || c.Role == RolePublish ||
		c.Role == RoleUnchanged && !isWhole
	if isBarred || c.Obstacle != "" && !c.unread {
		return c
	}
	return nil
}

// Inner returns the commands that it calls, or that its script holds.
func (c *Check) Inner() []*Check { return slices.Concat(c.Calls, c.parts) }

// Leaves returns the innermost commands that it runs, those within scripts too.
func (c *Check) Leaves() []*Check {
	inner := c.Inner()
	if inner == nil {
		return []*Check{c}
	}
	var leaves []*Check
	for _, call := range inner {
		leaves = append(leaves, call.Leaves()...)
	}
	return leaves
}

// Only returns the command within a script that has just one, as for a glob, and otherwise c itself.
func (c *Check) Only() *Check {
	if c.Argv == nil && len(c.parts) == 1 {
		return c.parts[0]
	}
	return c
}

// WithLeaves returns the command, and then its Leaves if those are others.
func (c *Check) WithLeaves() []*Check {
	if c.Calls == nil && c.parts == nil {
		return []*Check{c}
	}
	return append([]*Check{c}, c.Leaves()...)
}

// Runs reports whether it, or any command within it, starts with these words.
func (c *Check) Runs(words ...string) bool {
	runs := func(inner *Check) bool { return inner.Runs(words...) }
	return c.Is(words...) || slices.ContainsFunc(c.Calls, runs) || slices.ContainsFunc(c.parts, runs)
}

// Is reports whether Tool starts with these words.
func (c *Check) Is(words ...string) bool {
	return len(c.Tool) >= len(words) && slices.Equal(c.Tool[:len(words)], words)
}

// String returns the command as a person would type it.
func (c *Check) String() string {
	if c.Argv == nil {
		return c.Script
	}
	return ShellLine(c.Argv)
}

// ShellLine quotes a command for a shell.
func ShellLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = word
		if i > 0 && word != "" && !strings.ContainsFunc(word, needsQuotes) {
			continue
		}
		if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
			words[i] = quoted
		} else {
			words[i] = "''" // It holds a NUL, as no argument can.
		}
	}
	return strings.Join(words, " ")
}

func needsQuotes(r rune) bool {
	isAlphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !isAlphanumeric && !strings.ContainsRune("_-+=:,./@%", r)
}

// Checks are what a project declares.
type Checks struct {
	// List holds the outermost commands, those of CI first, each job's in the order in which they run.
	List []*Check
	// HasCI says that CI checks each change. A linter or formatter that List lacks is then no gate.
	HasCI bool
	// Problems name the files that do not parse or are past a limit.
	Problems []result.Problem
}

// AskWhatChanged reports whether any of them asks git if a file has been edited.
func (c Checks) AskWhatChanged() bool {
	return slices.ContainsFunc(c.List, func(check *Check) bool {
		return asksGit(check.String()) || check.InHook && check.Role == RoleBuild || check.Role == RoleUnchanged ||
			Checks{List: check.Inner()}.AskWhatChanged()
	})
}

// All yields every command that can run here, each before those that it calls.
func (c Checks) All() iter.Seq[*Check] {
	return func(yield func(*Check) bool) { walk(c.List, yield) }
}

func walk(checks []*Check, yield func(*Check) bool) bool {
	for _, c := range checks {
		if c.CanRun() && !yield(c) || !walk(c.Calls, yield) {
			return false
		}
	}
	return true
}

// Environment returns Env as sorted NAME=VALUE words.
func (c *Check) Environment() []string {
	var words []string
	for name, value := range c.Env {
		words = append(words, name+"="+value)
	}
	slices.Sort(words)
	return words
}
