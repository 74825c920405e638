package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/sandbox/proxy"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/files"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// Run runs a command, and returns when its whole tree is dead and its output
// is written. Ending ctx stops the tree: TERM, then KILL two seconds later.
// An error means that nothing ran.
func (s *Sandbox) Run(ctx context.Context, spec Spec) (Exit, error) {
	level, err := s.Level(ctx)
	switch {
	case ctx.Err() != nil:
		stopped := Exit{Code: -1, Stopped: true, Sandbox: result.Sandbox{Unenforced: []string{}}, Trace: &trace.Trace{}}
		return stopped, nil //nolint:nilerr // Being stopped is an outcome.
	case err != nil:
		return Exit{}, err
	case spec.Program == "":
		return Exit{}, fmt.Errorf("%w: no program is named", ErrNotExecutable)
	}
	exit, err := s.runAt(ctx, level, spec)
	switch {
	case s.isOfTheStateFolder(err):
		return Exit{}, fmt.Errorf("%w: %s", ErrStateFolder, err.Error())
	case err != nil && !errors.Is(err, ErrNotExecutable):
		s.forget()
		return Exit{}, unavailable(refusal{level, err})
	}
	return exit, err
}

// isOfTheStateFolder tells the faults for which a weaker level would be bad advice.
func (s *Sandbox) isOfTheStateFolder(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && glob.Within(s.host.StateDir, failed.Path)
}

func (s *Sandbox) runAt(ctx context.Context, level result.Level, spec Spec) (exit Exit, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	j := &job{Spec: spec, host: s.host, shared: &s.shared, env: slices.Clone(spec.Env), unenforced: []string{}}
	if j.worker = takeWorker(ctx, level, &spec); j.worker != nil {
		j.Scratch, j.Spares = j.worker.scratch(), ""
		began := time.Now()
		defer func() { j.worker.finish(j, exit.Trace, began, err == nil && ctx.Err() == nil) }()
	}
	defer func() {
		j.cache.close()
		if len(j.Caches) > 0 {
			s.shared.toolchains.forget()
		}
		if exit.temporary, exit.release = j.temporary, j.release; err != nil {
			j.recycle = nil
			j.release()
		}
	}()
	if j.Limits.Memory == 0 {
		j.Limits.Memory = DefaultMemory()
	}
	if level != result.LevelNone && !j.Network.Open && len(j.Network.Hosts) > 0 {
		j.proxy = proxy.New(proxy.Config{
			Hosts: j.Network.Hosts, Egress: j.Limits.Egress, Env: s.host.Env,
			OnBreach: func() { stop(sizeBreach("egress", j.Limits.Egress)) },
		})
		defer func() { exit.Connections = j.proxy.Close() }()
	}
	j.withholdPasswords()
	if err := s.confine(level, j); err != nil {
		return Exit{}, err
	}
	if j.worker != nil {
		j.worker.provideFolder(j)
	}
	j.adaptTools(level)
	checkDisk := watchDisk(j, stop)
	exit, err = s.execute(ctx, j)
	checkDisk()
	if err != nil {
		return Exit{}, err
	}
	if b, ok := errors.AsType[breachError](context.Cause(ctx)); ok && exit.Breach == "" {
		exit.Breach, exit.Stopped = string(b), false
	}
	j.settleDrafts(exit)
	slices.Sort(j.unenforced)
	exit.Sandbox = result.Sandbox{Level: level, Unenforced: slices.Compact(j.unenforced)}
	exit.PlaceOf, exit.ToolFolders = j.placeOf, j.toolFolders
	return exit, nil
}

func (s *Sandbox) confine(level result.Level, j *job) error {
	j.lackIf(j.Limits.CPUs > 0 && runtime.GOOS == "darwin", "cpus")
	j.lasting = []string{j.HomeCache}
	if !j.ReadOnly {
		j.lasting = append(j.lasting, j.Root)
	}
	j.lackIf(j.Tree == nil && (!j.ReadOnly || level == result.LevelNone), "staging")
	if j.inPlace = level == result.LevelNamespaces; j.Tree != nil && !j.inPlace {
		// Without a repository of its own, git would look for one around the tree.
		j.provide("GIT_CEILING_DIRECTORIES", j.Tree.Dir)
	}
	// What a server behind a socket reads for the command, we would not see.
	if j.Trace && len(j.Sockets) == 0 {
		j.traced = tracedCalls(level != result.LevelNone)
	}
	if level != result.LevelNamespaces {
		if err := s.makeTemporary(j); err != nil {
			return err
		}
	}
	if level == result.LevelNone {
		j.lasting = append(j.lasting, j.Caches...)
		j.unenforced = append(j.unenforced, "filesystem", "hide", "network", "sockets")
		return nil
	}
	for _, cache := range append(j.caches(), j.HomeCache) {
		// One that cannot be made is not shown, and the tool will say what it lacks.
		_ = os.MkdirAll(cache, 0o755)
		j.lasting = append(j.lasting, cache)
	}
	j.lackIf(len(j.Sockets) > 0, "sockets")
	return s.isolate(level, j)
}

// makeTemporary gives the job a TMPDIR. A command's is not in Scratch, since the path of a
// Unix socket has room for about 100 bytes. A probe's is, since no run would clear it after a kill.
func (s *Sandbox) makeTemporary(j *job) error {
	if j.worker != nil && j.worker.temporary != "" {
		j.temporary = j.worker.temporary
		j.provide("TMPDIR", j.temporary)
		return nil
	}
	dir := filepath.Join(j.Scratch, "tmp")
	if j.Program != "" {
		dir = filepath.Join(realPath(s.temporaryFolder()), "verify-"+rand.Text()[:10])
		j.forgetTemporary = files.NoteTemporary(j.Scratch, dir)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	j.temporary = dir
	j.provide("TMPDIR", dir)
	return nil
}

func (s *Sandbox) temporaryFolder() string {
	for _, name := range []string{"TMPDIR", "TEMP"} {
		if dir := environ.Get(s.host.Env, name); filepath.IsAbs(dir) && isFolder(dir) {
			return dir
		}
	}
	if runtime.GOOS != "windows" && isFolder("/tmp") {
		return "/tmp"
	}
	return s.host.StateDir
}
