// Package workspace opens a project: it finds the root, and joins its repository,
// its store, the sandbox and its configuration. Start at [Open].
//
// Packages pipeline and agentcmds both stand on it, and so need not know each other.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/store"
	"example.com/verify/internal/usage"
	"example.com/verify/project"
)

// A Workspace is an opened project.
type Workspace struct {
	Project
	Store   *store.Store
	Repo    *gitstate.Repo
	Sandbox *sandbox.Sandbox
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
			top, err := gitstate.Top(ctx, start, env)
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
	w := &Workspace{Project: p, Sandbox: sandbox.New(p.Sandbox, sandbox.Host{Env: p.Env, StateDir: p.StateDir})}
	if w.Store, err = store.Open(p.StateDir, p.Root, p.Now); err != nil {
		return nil, err
	}
	w.Repo, err = gitstate.Open(ctx, p.Root, gitstate.Options{Env: p.Env, Dir: w.Store.Path("git")})
	return w, err
}

// stateDir makes the state folder, and returns it with its links resolved.
func (p Project) stateDir() (string, error) {
	dir := cmp.Or(p.StateDir, environ.Get(p.Env, "VERIFY_STATE_DIR"), userStateDir(p.Env))
	if dir == "" {
		return "", errors.New("there is no home folder to keep state in; set VERIFY_STATE_DIR")
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("make the state folder: %w; set VERIFY_STATE_DIR to a writable folder", err)
	}
	return filepath.EvalSymlinks(dir)
}

func userStateDir(env []string) string {
	xdg, local, home := environ.Get(env, "XDG_STATE_HOME"), environ.Get(env, "LOCALAPPDATA"), environ.Home(env)
	switch {
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, "verify")
	case runtime.GOOS == "windows" && local != "":
		return filepath.Join(local, "verify")
	case home != "":
		return filepath.Join(home, ".local", "state", "verify")
	}
	return ""
}

// RunnerOptions describes a run in this worktree. Stages and profiles have a
// lasting ~/.cache each, so that a model's command cannot poison a verdict.
func (w *Workspace) RunnerOptions(config *dsl.Config, by store.Selector, journal *store.Run) runner.Options {
	return runner.Options{
		Repo: w.Repo, Sandbox: w.Sandbox, Journal: journal, Config: config,
		Home: w.Root, HomeCache: w.Store.Path("home-cache", string(by)), Spares: w.Store.Path("spares", string(by)),
		Env: w.Env, Logs: w.Logs, Now: w.Now,
	}
}

// TakeTurn waits until no other run is at work in the project. Whoever verifies,
// or runs a command that writes, must hold the turn.
func (w *Workspace) TakeTurn(ctx context.Context, waiting func()) (release func(), err error) {
	return w.Store.Lock(ctx, "turn", waiting)
}
