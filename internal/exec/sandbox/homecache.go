package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/stamp"
	"example.com/verify/internal/toolneeds"
)

// A cacheWatcher acts on the paths that a command names in its ~/.cache, just before the kernel does.
// It copies in what the user's own caches have of them. So a new project starts warm, though its
// commands can neither write nor list those caches. A command with no ~/.cache of ours has a nil watcher.
type cacheWatcher struct {
	// dir is the lasting folder, and seenAt the paths at which the command finds it.
	dir    string
	seenAt []string
	// sources are the user's caches, by their names in dir.
	sources map[string]cacheSource

	// filling keeps commands that run side by side from each copying the same file.
	filling *sync.Mutex

	mu sync.Mutex
	// root is dir, once it is open. It follows no link that the command has made to a place outside.
	root *os.Root
	// folders are those that it has used, and tried the paths that have been sought in a source.
	folders, tried map[string]bool
	locks          cacheLocks
}

type cacheSource struct {
	dir  string
	seed toolneeds.Seed
}

// newCacheWatcher is for a command that finds its ~/.cache at the path seen.
func newCacheWatcher(j *job, v *view, seen string) *cacheWatcher {
	c := &cacheWatcher{
		dir: j.HomeCache, seenAt: []string{seen + "/", j.env.get("HOME") + "/.cache/"}, filling: &j.shared.filling,
		sources: map[string]cacheSource{}, folders: map[string]bool{}, tried: map[string]bool{},
	}
	for i, tool := range j.host.Tools {
		for _, folder := range tool.Folders {
			// A download may have needed a password, so it is only for a command that would be given that.
			if folder.Seed == nil || folder.Downloads && (!j.online() || !j.runs(i)) {
				continue
			}
			name := folder.Private
			if name == "" {
				name = strings.TrimPrefix(folder.Usual, ".cache/")
			}
			if dir := j.usersFolder(folder); isFolder(dir) && !shows(v.grants, realPath(dir)) {
				c.sources[name] = cacheSource{dir, folder.Seed}
			}
		}
	}
	return c
}

// usersFolder returns where the tool keeps a folder when the user runs it by hand.
func (j *job) usersFolder(folder toolneeds.Folder) string {
	for _, m := range j.moves() {
		if m.Usual == folder.Usual {
			return m.moved
		}
	}
	name, inCache := strings.CutPrefix(folder.Usual, ".cache/")
	if caches, _ := j.user().place("XDG_CACHE_HOME"); inCache && caches != "" {
		return filepath.Join(caches, name)
	}
	return filepath.Join(j.home(), folder.Usual)
}

// before holds the command up until it returns.
func (c *cacheWatcher) before(ctx context.Context, absolute string) {
	at := slices.IndexFunc(c.seenAt, func(prefix string) bool { return strings.HasPrefix(absolute, prefix) })
	if at < 0 {
		return
	}
	name := path.Clean(absolute[len(c.seenAt[at]):])
	folder, below, _ := strings.Cut(name, "/")
	if !filepath.IsLocal(name) || below == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.folders[folder] {
		c.folders[folder] = true
		c.locks.use(ctx, workersFolder(c.dir), folder)
	}
	source, known := c.sources[folder]
	if !known || c.tried[name] {
		return
	}
	c.tried[name] = true
	if c.isMissing(name) {
		_ = c.fill(folder, below, source) // The tool makes for itself whatever is still missing.
	}
}

func (c *cacheWatcher) isMissing(name string) bool {
	return !stamp.OfLink(filepath.Join(c.dir, name)).Exists()
}

// fill copies the files that the tool's stack chooses for a missing one.
func (c *cacheWatcher) fill(folder, missing string, source cacheSource) (err error) {
	c.filling.Lock()
	defer c.filling.Unlock()
	if !c.isMissing(path.Join(folder, missing)) {
		return nil
	}
	if c.root == nil {
		if c.root, err = os.OpenRoot(c.dir); err != nil {
			return err
		}
	}
	for _, name := range source.seed(toolneeds.Missing{Name: missing, Cache: os.DirFS(source.dir)}) {
		if target := path.Join(folder, name); err == nil && c.isMissing(target) {
			err = copyWhole(filepath.Join(source.dir, name), c.root, target)
		}
	}
	return err
}

// copyWhole gives the copy its name only when it is complete.
func copyWhole(source string, to *os.Root, target string) error {
	original, _, err := files.OpenRegular(source)
	if err != nil {
		return err
	}
	defer original.Close()
	partial := target + ".partial-" + rand.Text()[:10]
	create := func() (*os.File, error) {
		return to.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, stamp.OfFile(original).Mode.Perm()|0o600)
	}
	file, err := create()
	if errors.Is(err, fs.ErrNotExist) && to.MkdirAll(path.Dir(target), 0o755) == nil {
		file, err = create()
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(file, original)
	if err = errors.Join(err, file.Close()); err == nil {
		err = to.Rename(partial, target)
	}
	if err != nil {
		_ = to.Remove(partial)
	}
	return err
}

// cannotSee is for a command that turns out not to be traced.
func (c *cacheWatcher) cannotSee(ctx context.Context) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.locks.useAll(ctx, workersFolder(c.dir))
	}
}

func (c *cacheWatcher) foldersUsed() []string {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.folders))
}

func (c *cacheWatcher) close() {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.locks.release()
		if c.root != nil {
			_ = c.root.Close()
		}
	}
}
