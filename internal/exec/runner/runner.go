// Package runner takes one command through its life: look up the program, lend
// the secrets, confine it, capture and parse its output, keep or drop its
// writes, and record each step. Start at [Runner.Run].
//
// Stages and profiles are the same to it. Whether a command may run, and in
// which order, is for its callers to say.
package runner

import (
	"context"
	"io/fs"
	"sync"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/exec/capture"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/secretfile"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

// Options are what all the commands of one run share.
type Options struct {
	Repo    *gitstate.Repo
	Sandbox *sandbox.Sandbox
	// Journal is where the run keeps its records and artifacts.
	Journal *store.Run
	Config  *dsl.Config
	// Home is the project's real root.
	Home string
	// Original is set when Repo is a scratch copy. It is the tree that was copied,
	// and says which files git tracks. No write to a copy is a violation.
	Original *gitstate.Snapshot
	// HomeCache is the lasting folder that commands see as ~/.cache.
	HomeCache string
	// Spares is where the sandbox may keep emptied scratch folders.
	Spares string
	// Env is the caller's environment.
	Env []string
	// Logs are files that the caller is writing, and whose changes do not count.
	Logs []fs.FileInfo
	Now  func() time.Time
}

// A Runner runs the commands of one run. It is safe for concurrent use.
type Runner struct {
	Options
	secrets     []string
	redactor    *capture.Redactor
	secretFiles func() []string
	authors     *authorship
}

// New returns a runner for one run.
func New(opts Options) *Runner {
	secrets := secretValues(opts.Config, opts.Env)
	return &Runner{
		Options:     opts,
		secrets:     secrets,
		redactor:    capture.NewRedactor(secrets),
		secretFiles: sync.OnceValue(func() []string { return secretfile.Find(opts.Repo.Root) }),
		authors:     newAuthorship(opts.Repo, opts.Logs),
	}
}

// A Job is one command to run.
type Job struct {
	dsl.Command
	// Record says who chose the command and why. The runner completes and logs it.
	Record store.Record
	// Files are project paths to append, over several calls if they do not fit in one.
	Files []string
	// Tree is the worktree as the command begins. The runner takes its own if it is nil.
	Tree *gitstate.Snapshot
	// IsInput says which files the command's outputs depend on. Nil is all of them.
	IsInput func(path string) bool
	Mode    Mode
	Expect  Expect
	// Answers holds the exit statuses besides zero that are no failure, with their meanings.
	Answers map[int]string
}

// Mode says what becomes of the changes that a command's writes allow.
type Mode int

// The modes.
const (
	// Build keeps them.
	Build Mode = iota
	// Read forbids every write.
	Read
	// Suggest drops them, and reports each edit as a problem with a patch.
	Suggest
	// Fix keeps a formatter's edits, all or none.
	Fix
)

// Expect holds what a command must show, besides a status of zero.
type Expect struct {
	FailOn     result.Severity
	MinTests   int
	MaxSkipped *int
}

// A Result is how a job ended.
type Result struct {
	result.Outcome
	// Problems are sorted, redacted, and still without stage and fingerprint.
	Problems  []result.Problem
	TestCases []result.TestCase
	// Mutated means that it changed what it may not, whatever its code.
	Mutated bool
	// Conflicted means that a person wrote a file that it wrote too. To run it again would lose their edit.
	Conflicted bool
	// Wrote means that it left the files that git does not ignore different.
	Wrote bool
	// Stray holds forbidden changes that several commands may have made.
	Stray []result.Problem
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
	res := c.conclude(err)
	res.DurationMs = r.Now().Sub(began).Milliseconds()
	if err := c.logEnd(res); err != nil && res.OK {
		res = c.conclude(err)
	}
	return res
}

// Redact hides the secrets in a text that did not come through a command.
func (r *Runner) Redact(text string) string {
	return r.redactor.Text(text)
}

// RedactProblems does the same for problems, in place, and returns them.
func (r *Runner) RedactProblems(problems []result.Problem) []result.Problem {
	annotate.Redact(problems, r.redactor)
	return problems
}

// A Deadline is the cause of a context that ran out of time. Its text says whose
// time that was, and what to do.
type Deadline string

func (d Deadline) Error() string { return string(d) }
