package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"example.com/verify/internal/exec/capture"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/store"
	"example.com/verify/parsers"
	"example.com/verify/result"
)

// A command is the state of a job while it runs.
type command struct {
	*Runner
	job   Job
	place place
	// sources returns the files that it runs on.
	sources func() (*snapshot.Snapshot, error)
	// hidden holds the project paths that it may not read.
	hidden []string
	// redactor knows the values in the project's secret files, besides the run's secrets.
	redactor *capture.Redactor

	// process and output are nil until it is ready to start.
	process *process
	output  *output
	writes  *writes
	usage   *Usage
	began   time.Time
}

// A fault is a reason, with a code, why a command could not run or was stopped.
type fault struct {
	code    result.Code
	message string
}

func (f *fault) Error() string { return f.message }

func faultf(code result.Code, format string, args ...any) error {
	return &fault{code: code, message: fmt.Sprintf(format, args...)}
}

func newCommand(r *Runner, job Job) *command {
	job.Record.Dir, job.Record.Files = job.Dir, len(job.Files)
	job.Record.Reason = r.Redact(job.Record.Reason)
	job.Record.Argv = make([]string, len(job.Argv))
	for i, arg := range job.Argv {
		job.Record.Argv[i] = r.Redact(arg)
	}
	c := &command{Runner: r, job: job, place: place{&r.Options, job.Tree}, redactor: r.redactor}
	c.writes = &writes{job: &c.job, policyFiles: r.Config.Files}
	return c
}

func (c *command) execute(ctx context.Context) error {
	// What a stopped command did must still be looked at.
	uncancelled := context.WithoutCancel(ctx)
	c.sources = sync.OnceValues(func() (*snapshot.Snapshot, error) {
		switch {
		case c.job.Tree != nil:
			return c.job.Tree.Contents().Sources, nil
		case c.job.Snapshot != nil:
			return c.job.Snapshot, nil
		}
		return c.Worktree.Snapshot(uncancelled)
	})
	c.Sandbox.Warm(ctx, c.job.Network, 1)
	if _, err := c.Sandbox.Level(ctx); err != nil {
		return err
	}
	if err := c.findSecretFiles(); err != nil {
		return err
	}
	if c.job.Tree != nil {
		return c.runInTree(ctx, uncancelled)
	}
	return c.runInProject(ctx, uncancelled)
}

// start runs the program to its end, and reads what it printed and reported.
func (c *command) start(ctx context.Context) error {
	leases, err := leaseSecrets(&c.job, c.Env)
	if err != nil {
		return err
	}
	spec, err := c.place.spec(c.job, leases, c.hidden)
	if err != nil {
		return err
	}
	if spec.Rest, err = c.restOfRepository(ctx); err != nil {
		return err
	}
	ctx, cancel := withDeadline(ctx, c.job.Command, c.job.Record.SelectedBy)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	o := &output{job: &c.job, place: c.place, redactor: c.redactor, parsing: c.parserOptions(), stop: stop}
	if err := o.open(c.Journal); err != nil {
		return err
	}
	spec.Stdout, spec.Stderr = o.stdout, o.stderr
	c.output, c.process = o, &process{sandbox: c.Sandbox, journal: c.Journal, spec: spec, overflow: o.overflow}
	old := stampReports(c.place.root(), c.job.Command)
	if err = c.log(store.Running); err == nil {
		files := slices.DeleteFunc(slices.Clone(c.job.Files), c.isHidden)
		err = c.process.run(ctx, batches(spec, c.place.root(), files), c.observe)
	}
	if err = errors.Join(err, o.close()); err == nil {
		o.readReports(old)
	}
	return err
}

func (c *command) parserOptions() parsers.Options {
	root := c.place.root()
	return parsers.Options{
		Root: root, LogRoot: c.place.logRoot(), Dir: c.job.Dir, Custom: c.Config.Parsers, FS: os.DirFS(root),
		Command: c.job.Argv,
		Files: sync.OnceValue(func() []string {
			sources, err := c.sources()
			if err != nil {
				return nil
			}
			return sources.Paths()
		}),
	}
}

// isSource reports whether the command's sources have a file or a folder.
func (c *command) isSource(name string) bool {
	if c.sources == nil {
		return false
	}
	sources, err := c.sources()
	return err == nil && sources.Has(name)
}

func (c *command) log(state store.State) error {
	return c.Journal.Log(&c.job.Record, state)
}

func (c *command) logEnd(res Result) error {
	rec := &c.job.Record
	rec.Code, rec.ExitCode, rec.Sandbox, rec.Changes = res.Code, res.ExitCode, res.Sandbox.Level, res.Changes
	if c.process != nil && c.process.exit != nil {
		for _, d := range c.process.exit.Connections {
			rec.Hosts = append(rec.Hosts, store.Host{Host: c.redactor.Text(d.Host), Port: d.Port, Allowed: d.Allowed})
		}
	}
	switch {
	case res.OK:
		return c.log(store.Succeeded)
	case res.TimedOut:
		return c.log(store.TimedOut)
	case res.Code == result.CodeCancelled:
		return c.log(store.Cancelled)
	}
	return c.log(store.Failed)
}
