package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/exec/capture"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/store"
	"example.com/verify/parsers"
	"example.com/verify/result"
)

// A command is a job under way, and what is known of it so far.
type command struct {
	*Runner
	job  Job
	tree func() (*gitstate.Snapshot, error)
	spec sandbox.Spec
	// hidden holds the project paths that it may not read.
	hidden []string
	// redactor knows the values in those files, besides the run's secrets.
	redactor *capture.Redactor

	output *output
	// exit joins the exits of its calls, and is nil until one has run.
	exit *sandbox.Exit
	// stopped is why it did not end by itself.
	stopped error
	calls   int
	// isDirect means that it writes to the project itself. The lock of authors guards it.
	isDirect bool

	logs, reports []parsers.Findings
	// unusable holds a problem for each report that could not be read.
	unusable []result.Problem
	// reported holds the globs of reports for which it wrote a file.
	reported map[string]bool
	writes   outcomeOfWrites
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
	return &command{Runner: r, job: job, redactor: r.redactor, reported: map[string]bool{}}
}

func (c *command) execute(ctx context.Context) error {
	// What a stopped command did must still be looked at.
	lasting := context.WithoutCancel(ctx)
	c.tree = sync.OnceValues(func() (*gitstate.Snapshot, error) {
		if c.job.Tree != nil {
			return c.job.Tree, nil
		}
		return c.Repo.Snapshot(lasting)
	})
	c.Sandbox.Warm(ctx, c.job.Network, 1)
	if err := c.prepare(ctx); err != nil {
		return err
	}
	ctx, cancel := c.withDeadline(ctx)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var err error
	if c.output, err = c.openOutput(stop); err != nil {
		return err
	}
	c.spec.Stdout, c.spec.Stderr = c.output.stdout, c.output.stderr
	if err = c.log(store.Running); err == nil {
		err = c.transact(ctx, c.batches())
	}
	return errors.Join(err, c.closeOutput())
}

// prepare describes the command to the sandbox.
func (c *command) prepare(ctx context.Context) error {
	if _, err := c.Sandbox.Level(ctx); err != nil {
		return err
	}
	dir, err := c.workdir()
	if err != nil {
		return err
	}
	leases, err := c.lease()
	if err != nil {
		return err
	}
	env := append(c.Environment(c.job.Command), leases...)
	program, err := c.Program(c.job.Command, c.job.Record.SelectedBy)
	if err != nil {
		return err
	}
	if c.hidden, err = c.findHidden(); err != nil {
		return err
	}
	if values := dotenvSecrets(c.Repo.Root, c.hidden); len(values) > 0 {
		c.redactor = capture.NewRedactor(slices.Concat(c.secrets, values))
	}
	c.spec = sandbox.Spec{
		Program: program, Env: env, Root: c.Repo.Root, Dir: dir,
		HomeCache: c.HomeCache, Spares: c.Spares, GitDirs: c.Repo.GitDirs,
		Reads: append(c.Locate(c.job.Reads), c.gitRulesAbove()...), Caches: c.Locate(c.job.Caches), Sockets: c.Locate(c.job.Sockets),
		Network: c.job.Network, Loopback: c.job.Loopback, Limits: c.job.Limits,
	}
	if c.Original != nil {
		c.spec.ShownAt = c.Home
	}
	return nil
}

// gitRulesAbove lists the files by which the folders above the project steer git inside it.
func (c *command) gitRulesAbove() []string {
	var files []string
	for dir, rest := c.Repo.Root, strings.Count(c.Repo.Prefix, "/"); rest > 0; rest-- {
		dir = filepath.Dir(dir)
		for _, name := range []string{".gitignore", ".gitattributes"} {
			if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	return files
}

// call runs the program once, on the tree at root, with some of its files. The
// caller must call done when it has finished with the exit's upper folder.
func (c *command) call(ctx context.Context, root string, access sandbox.Access, files []string) (exit sandbox.Exit, done func(), err error) {
	c.spec.Access = access
	spec := c.specAt(root)
	spec.Argv = slices.Concat(c.job.Argv, files)
	if spec.Scratch, err = c.Journal.Scratch(); err != nil {
		return exit, nil, err
	}
	if exit, err = c.Sandbox.Run(ctx, spec); errors.Is(err, sandbox.ErrStateFolder) {
		return exit, nil, c.Journal.Unusable(err)
	} else if err != nil {
		return exit, nil, err
	}
	c.calls++
	c.exit = joinExits(c.exit, exit)
	switch {
	case exit.Breach != "":
		c.stopped = faultf(result.CodeResourceExceeded, "it went past %s and was ended; reduce the scope, or ask for a higher limit", exit.Breach)
	case exit.Stopped:
		c.stopped = context.Cause(ctx)
	default:
		c.stopped = c.output.overflow()
	}
	return exit, func() { c.Journal.Later(exit.Release) }, nil
}

// callEach runs every batch, where there is no layer to look at in between.
func (c *command) callEach(ctx context.Context, root string, access sandbox.Access, batches [][]string) error {
	for _, files := range batches {
		_, done, err := c.call(ctx, root, access, files)
		if err != nil {
			return err
		}
		if done(); !c.goesOn() {
			break
		}
	}
	return nil
}

func (c *command) goesOn() bool {
	return c.stopped == nil
}

// specAt returns the command's spec with the project standing at root.
func (c *command) specAt(root string) sandbox.Spec {
	move := func(path string) string {
		if rel, ok := inside(c.Repo.Root, path); ok {
			return filepath.Join(root, rel)
		}
		return path
	}
	spec := c.spec
	spec.Root, spec.Dir, spec.Program = root, move(spec.Dir), move(spec.Program)
	for _, name := range c.hidden {
		spec.Hidden = append(spec.Hidden, filepath.Join(root, filepath.FromSlash(name)))
	}
	return spec
}

// joinExits sums up two calls of one command. The first failure stands.
func joinExits(sofar *sandbox.Exit, next sandbox.Exit) *sandbox.Exit {
	if sofar == nil {
		return &next
	}
	if sofar.Code == 0 && sofar.Signal == "" {
		sofar.Code, sofar.Signal = next.Code, next.Signal
	}
	sofar.Usage.CPUMs += next.Usage.CPUMs
	sofar.Usage.PeakMemoryBytes = max(sofar.Usage.PeakMemoryBytes, next.Usage.PeakMemoryBytes)
	sofar.Connections = append(sofar.Connections, next.Connections...)
	return sofar
}

func (c *command) log(state store.State) error {
	return c.Journal.Log(&c.job.Record, state)
}

func (c *command) logEnd(res Result) error {
	rec := &c.job.Record
	rec.Code, rec.ExitCode, rec.Sandbox, rec.Changes = res.Code, res.ExitCode, res.Sandbox.Level, res.Changes
	if c.exit != nil {
		for _, d := range c.exit.Connections {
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
