package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/dustin/go-humanize"

	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/files"
	"example.com/verify/internal/usage"
)

// stateDir makes the state folder, and returns it with its links resolved.
func (p Project) stateDir() (string, error) {
	dir := cmp.Or(p.StateDir, environ.Get(p.Env, "VERIFY_STATE_DIR"), userDir(p.Env, "XDG_STATE_HOME", ".local/state"))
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

// pool returns the folder of the build trees, with its links resolved.
func (p Project) pool() (buildtree.Pool, error) {
	usual := userDir(p.Env, "XDG_CACHE_HOME", ".cache")
	switch {
	case runtime.GOOS == "darwin" && environ.Get(p.Env, "XDG_CACHE_HOME") == "":
		usual = userDir(p.Env, "", "Library/Caches")
	case runtime.GOOS == "windows" && usual != "":
		usual += "-build" // the state folder has the plain name
	}
	dir := cmp.Or(p.BuildDir, environ.Get(p.Env, "VERIFY_BUILD_DIR"))
	// A user with no home that can be written, as in many containers, has had to name a state folder.
	// Trees lie beside that one, since CI jobs save what is in it.
	if dir == "" && (usual == "" || os.MkdirAll(usual, 0o700) != nil) {
		dir = p.StateDir + "-build"
	}
	dir, err := filepath.Abs(cmp.Or(dir, usual))
	pool := buildtree.Pool{Dir: files.RealPath(dir), Limit: buildtree.DefaultLimit}
	if text := environ.Get(p.Env, "VERIFY_BUILD_LIMIT"); text != "" {
		limit, parseErr := humanize.ParseBytes(text)
		pool.Limit = int64(min(limit, 1<<62))
		if parseErr != nil {
			return pool, usage.Errorf("VERIFY_BUILD_LIMIT is %q, which is no size; write one such as 50GiB", text)
		}
	}
	return pool, err
}

// userDir returns our folder in the one that a variable names, or else in a folder of the home.
func userDir(env []string, variable, inHome string) string {
	named, local, home := environ.Get(env, variable), environ.Get(env, "LOCALAPPDATA"), environ.Home(env)
	switch {
	case filepath.IsAbs(named):
		return filepath.Join(named, "verify")
	case runtime.GOOS == "windows" && local != "":
		return filepath.Join(local, "verify")
	case home != "":
		return filepath.Join(home, filepath.FromSlash(inHome), "verify")
	}
	return ""
}

// cacheFolders are those of the project's store that hold no record, and cost only time to lose.
func (w *Workspace) cacheFolders() []string {
	folders := append(cache.Folders(), "home-cache", "spares")
	for i, name := range folders {
		folders[i] = w.Store.Path(name)
	}
	return folders
}

// Sizes says how much room verify takes, in bytes.
type Sizes struct {
	// Trees, Caches and Records are this project's.
	Trees   int64 `json:"trees"`
	Caches  int64 `json:"caches"`
	Records int64 `json:"records"`
	// AllTrees is that of every project's build trees, which are kept under Limit.
	AllTrees int64 `json:"allTrees"`
	Limit    int64 `json:"limit"`
}

// Sizes measures the project's state.
func (w *Workspace) Sizes() Sizes {
	s := Sizes{Limit: w.Pool.Limit}
	for _, info := range w.Pool.List() {
		s.AllTrees += info.Size
		if info.Project == w.Root {
			s.Trees += info.Size
		}
	}
	for _, folder := range w.cacheFolders() {
		s.Caches += files.Size(folder)
	}
	s.Records = files.Size(w.Store.Path()) - s.Caches
	return s
}

// Clean removes the project's build trees and caches, and returns their size.
// The caller must hold the lock of [Workspace.Lock].
func (w *Workspace) Clean() (freed int64, err error) {
	freed, err = w.Pool.Remove(w.Root)
	for _, folder := range w.cacheFolders() {
		freed += files.Size(folder)
		err = errors.Join(err, files.RemoveAll(folder))
	}
	w.Pool.Trim()
	w.Store.Sweep()
	return freed, err
}

// FreeAbandoned now and then removes the state and the build trees of worktrees that are gone.
func (w *Workspace) FreeAbandoned() {
	if w.Store.SweepIsDue() {
		w.Store.Sweep()
		w.Pool.Trim()
	}
}
