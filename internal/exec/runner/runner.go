// Package runner runs one command: it looks up the program, passes it its secrets,
// confines it, captures and parses its output, keeps or undoes its
// changes, and records each step. Start at [Runner.Run].
//
// Stages and profiles are the same to it. Whether a command may run, in which
// order and in which build tree, is for its callers to say.
package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/capture"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/secretfile"
	"example.com/verify/internal/store"
	"example.com/verify/internal/testtool"
	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

// Options are what all the commands of one run share.
type Options struct {
	Worktree *snapshot.Worktree
	Sandbox  *sandbox.Sandbox
	// Journal is where the run keeps its records and artifacts.
	Journal *store.Run
	Config  *dsl.Config
	// Tools are those of the stacks, whose messages tell a fault of the machine from one of the code.
	Tools []toolneeds.Tool
	// HomeCache is the lasting folder that commands see as ~/.cache.
	HomeCache string
	// Spares is where the sandbox may keep emptied scratch folders.
	Spares string
	// ExportJournal is the file that makes the copying of writes to the project atomic.
	ExportJournal string
	// Env is the caller's environment.
	Env []string
	// OwnSecrets are values that no command is given. They are redacted in case one finds them elsewhere.
	OwnSecrets []string
	// IsLog reports whether a project file is one that the caller is writing, whose changes do not count.
	IsLog func(name string) bool
	Now   func() time.Time
}

// A Runner runs the commands of one run. It is safe for concurrent use.
type Runner struct {
	Options
	secrets     []string
	redactor    *capture.Redactor
	secretFiles func() []string
	// redactors holds those that know the values of secret files too, by those values.
	redactors sync.Map
}

// New returns a runner for one run.
func New(opts Options) *Runner {
	secrets := opts.secretValues()
	return &Runner{
		Options:     opts,
		secrets:     secrets,
		redactor:    capture.NewRedactor(secrets),
		secretFiles: sync.OnceValue(func() []string { return secretfile.Find(opts.Worktree.Root) }),
	}
}

// A Job is one command to run.
type Job struct {
	dsl.Command
	// Record says who chose the command and why. The runner completes and logs it.
	Record store.Record
	// Files are project paths to append, over several calls if they do not fit in one.
	Files []string
	// Tree has been synced, and knows the command as Stage. If it is nil, the command runs in the project itself.
	Tree  *buildtree.Tree
	Stage buildtree.Stage
	// Snapshot is the worktree, for a command that runs there. The runner takes its own if it is nil.
	Snapshot *snapshot.Snapshot
	Mode     Mode
	// Detached means that the tree holds other sources than the project does.
	// Nothing is exported, and no change is a violation.
	Detached bool
	// BuiltIn, DiscardNewFiles, CachesOnly and OwnCheckout are as for a [dsl.Stage].
	BuiltIn, DiscardNewFiles, CachesOnly, OwnCheckout bool
	Expect                                            Expect
	// Declared is as for a [dsl.Stage].
	Declared result.Location
	// PassEdits says that its DiscardEdits stay in the tree, for the stages that need it.
	PassEdits bool
	// DiscardEdits, WatchEdits, WatchNewFiles, MissingPackages and MissingSubmodules are as for a [dsl.Stage].
	DiscardEdits                       glob.Set
	WatchEdits                         glob.Set
	WatchNewFiles                      glob.Set
	MissingPackages, MissingSubmodules []string
	// Change is set only for a stack's install of dependencies.
	Change Change
	// Parts is as in [trace.Options], and asks for [Usage.Parts].
	Parts string
	// Workers and WorkersReread are as for a [dsl.Stage].
	Workers, WorkersReread []string
	// Answers holds the exit statuses besides zero that are no failure, with their meanings.
	Answers map[int]string
}

// A Change is the work that is being verified. Where it cannot tell, it answers true.
type Change interface {
	// MayEdit reports whether it edits the command's inputs, or any of some further files of the project.
	MayEdit(further []string) bool
	// MayConcern reports whether it adds to those inputs, or takes from them, a word that a line of output has.
	MayConcern(line string) bool
}

// Mode says what becomes of the changes that a command's writes allow.
type Mode int

// The modes.
const (
	// Build exports them.
	Build Mode = iota
	// Read forbids every write.
	Read
	// Suggest undoes them, and reports each edit as a problem with a patch.
	Suggest
	// Fix exports a formatter's edits, unless it crashed.
	Fix
)

// Expect holds what a command must show, besides a status of zero.
type Expect struct {
	FailOn     result.Severity
	MinTests   int
	MaxSkipped *int
	// Tools are asked whether the tests ended early, unless a report file counts them.
	Tools []testtool.Tool
}

// A Result is how a job ended.
type Result struct {
	result.Outcome
	// Problems are sorted, redacted, and still without stage and whole fingerprint.
	Problems  []result.Problem
	TestCases []result.TestCase
	// Mutated means that it changed what it may not, whatever its code.
	Mutated bool
	// Conflicted means that a person wrote a file that it wrote too. To run it again would lose their edit.
	Conflicted bool
	// Exported lists, sorted, the paths that it changed in the project and that commands take from there.
	Exported []string
	// Usage is what it used, and InTree its run in the build tree. Both are nil if it never started there.
	Usage  *Usage
	InTree *buildtree.Command
}

// Run runs a job to its end. Every failure, verify's own included, is in the
// result. Ending ctx stops the command: as a timeout if its cause is a
// [Deadline], and otherwise as cancelled.
func (r *Runner) Run(ctx context.Context, job Job) Result {
	began := r.Now()
	c := newCommand(r, job)
	err := c.log(store.Requested)
	if err == nil {
		err = c.execute(ctx)
	}
	res := c.verdict(err).result()
	res.DurationMs = r.Now().Sub(began).Milliseconds()
	if err := c.logEnd(res); err != nil && res.OK {
		res = c.verdict(err).result()
	}
	return res
}

// Redact hides the secrets in a text that did not come through a command.
func (r *Runner) Redact(text string) string {
	return r.redactor.Text(text)
}

// RedactProblems does the same for problems, in place, and returns them.
func (r *Runner) RedactProblems(problems []result.Problem) []result.Problem {
	inProject := func(string) bool { return true } // they come from its files
	annotate.Redactor{Redactor: r.redactor, InProject: inProject}.Problems("", problems)
	return problems
}

// WriteGlobs returns the globs of all that a command is expected to write. Two
// commands whose globs overlap must not run at the same time.
func WriteGlobs(cmd dsl.Command) glob.Set {
	return slices.Concat(cmd.Outputs, cmd.Writes, reportGlobs(cmd))
}

func reportGlobs(cmd dsl.Command) glob.Set {
	var globs glob.Set
	for _, report := range cmd.Reports {
		globs = append(globs, report.Glob)
	}
	return globs
}

// A Deadline is the cause of a context that ran out of time. Its text says whose
// time that was, and what to do.
type Deadline string

func (d Deadline) Error() string { return string(d) }
