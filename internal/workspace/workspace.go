// Package workspace opens a project: it finds the root, and joins its repository,
// its store, the sandbox and its configuration. Start at [Open].
//
// Packages pipeline and agentcmds both build on it, so neither needs to import the other.
package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache/remote"
	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/store"
	"example.com/verify/internal/usage"
	"example.com/verify/project"
	"example.com/verify/verifiers"
)

// A Workspace is an opened project.
type Workspace struct {
	Project
	Store    *store.Store
	Worktree *snapshot.Worktree
	Pool     buildtree.Pool
	Sandbox  *sandbox.Sandbox

	logFiles func() []fs.FileInfo
}

// A Project is a project that has been found. Its settings have their defaults filled in.
type Project struct {
	project.Settings
	// Root is absolute, with its links resolved.
	Root string
}

// Find locates the project, and writes nothing.
func Find(ctx context.Context, settings project.Settings) (Project, error) {
	if settings.Now == nil {
		settings.Now = time.Now
	}
	settings.CacheKey = cmp.Or(settings.CacheKey, environ.Get(settings.Env, dsl.CacheKeyVariable))
	settings.CacheToken = cmp.Or(settings.CacheToken, environ.Get(settings.Env, dsl.CacheTokenVariable))
	settings.Env = environ.Without(settings.Env, dsl.CacheKeyVariable, dsl.CacheTokenVariable)
	dir, err := filepath.Abs(settings.Dir)
	if err == nil {
		settings.Dir, err = filepath.EvalSymlinks(dir)
	}
	if info, statErr := os.Stat(settings.Dir); err != nil || statErr != nil || !info.IsDir() {
		return Project{}, usage.Errorf("there is no folder %q to work in", dir)
	}
	p := Project{Settings: settings}
	if p.Config != "" {
		p.Config = p.Abs(p.Config)
	}
	if settings.Root != "" {
		p.Root, err = filepath.EvalSymlinks(p.Abs(settings.Root))
		return p, err
	}
	p.Root, err = findRoot(ctx, p.Dir, p.Env)
	return p, err
}

// Abs resolves a path that the caller gave.
func (p Project) Abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, path)
}

func findRoot(ctx context.Context, start string, env []string) (string, error) {
	for dir := start; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, mainFile)); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			top, err := snapshot.Top(ctx, start, env)
			return cmp.Or(top, start), err
		}
	}
}

// Open finds the project and opens its store and its repository.
func Open(ctx context.Context, settings project.Settings) (*Workspace, error) {
	p, err := Find(ctx, settings)
	if err != nil {
		return nil, err
	}
	if p.StateDir, err = p.stateDir(); err != nil {
		return nil, err
	}
	pool, err := p.pool()
	if err != nil {
		return nil, err
	}
	host := sandbox.Host{Env: p.Env, Tools: verifiers.SandboxNeeds(), StateDir: p.StateDir, BuildDir: pool.Dir}
	w := &Workspace{Project: p, Pool: pool, Sandbox: sandbox.New(p.Sandbox, host)}
	w.logFiles = sync.OnceValue(func() []fs.FileInfo { return followPipes(p.Logs) })
	if w.Store, err = store.Open(p.StateDir, p.Root, p.Now); err != nil {
		return nil, err
	}
	w.Worktree, err = snapshot.Open(ctx, p.Root, snapshot.Options{Env: p.Env, Dir: w.Store.Path("git")})
	return w, err
}

// RunnerOptions describes a run in this worktree. Stages and profiles have a
// lasting ~/.cache each, so that a model's command cannot poison a verdict.
func (w *Workspace) RunnerOptions(config *dsl.Config, by store.Selector, journal *store.Run) runner.Options {
	return runner.Options{
		Worktree: w.Worktree, Sandbox: w.Sandbox, Journal: journal, Config: config, Tools: verifiers.SandboxNeeds(),
		HomeCache: w.Store.Path("home-cache", string(by)), Spares: w.Store.Path("spares", string(by)),
		ExportJournal: w.Store.Path(exportJournal), Env: w.Env, IsLog: w.IsLog, Now: w.Now,
		OwnSecrets: remote.SecretValues(w.CacheKey, w.CacheToken),
	}
}

const exportJournal = "export.journal"

// Lock takes the project's lock, waiting for any other run to end, and finishes what a killed run was
// writing to the project. Whoever verifies, or runs a command that writes, must hold this lock.
func (w *Workspace) Lock(ctx context.Context, waiting func()) (release func(), err error) {
	if release, err = w.Store.Lock(ctx, "turn", waiting); err != nil {
		return nil, err
	}
	if err := buildtree.FinishExport(w.Root, w.Store.Path(exportJournal)); err != nil {
		release()
		return nil, fmt.Errorf("finish the writes of a run that was killed: %w", err)
	}
	return release, nil
}
