package buildtree

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/stamp"
)

// DefaultLimit is the size under which all build trees together are kept.
const DefaultLimit = 20 << 30

const (
	infoVersion = 1
	lockPoll    = 20 * time.Millisecond
)

// A Pool is the folder that holds the build trees of all of a user's worktrees.
type Pool struct {
	// Dir is absolute. It is made on first use.
	Dir   string
	Limit int64
}

// Info describes one tree. It is stored beside it, in a file whose time is that of the tree's last use.
type Info struct {
	Version int    `json:"version"`
	Project string `json:"project"`
	Size    int64  `json:"size"`

	dir  string
	used int64
}

func (p Pool) folderOf(project string) string {
	return filepath.Join(p.Dir, fmt.Sprintf("%.6x", sha256.Sum256([]byte(project))))
}

func (p Pool) layout(opts Options) Layout {
	repo := opts.Worktree.Git
	return newLayout(filepath.Join(p.folderOf(repo.Root()), string(opts.Purpose)), repo.Top, repo.Prefix, opts.InPlace)
}

// Open waits until no one else uses a tree, and opens it. Call [Tree.Sync] before any
// command runs, and [Tree.Close] afterwards.
func (p Pool) Open(ctx context.Context, opts Options) (*Tree, error) {
	t := &Tree{Layout: p.layout(opts), worktree: opts.Worktree, progress: opts.Progress}
	dir := t.Dir
	lock, err := p.lock(ctx, dir)
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("make the build tree: %w; set VERIFY_BUILD_DIR to a writable folder", err)
	}
	t.index = loadIndex(t.indexPath(), t.VisibleRoot())
	info, known := readInfo(dir + ".json")
	if !known {
		info = Info{Version: infoVersion, Project: t.Project, dir: dir}
		info.save() // so that a tree whose first run is killed can be freed too
	}
	t.size = info.Size
	t.release = func(size int64) {
		defer lock.Close()
		if size == info.Size {
			_ = os.Chtimes(dir+".json", time.Time{}, time.Now())
			return
		}
		info.Size = size
		info.save()
		p.Trim()
	}
	return t, nil
}

func (p Pool) lock(ctx context.Context, dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	// A home folder may be a project itself.
	if ignore := filepath.Join(p.Dir, ".gitignore"); !stamp.Of(ignore).Exists() {
		_ = os.WriteFile(ignore, []byte("*\n"), 0o600)
	}
	for {
		lock := flock.New(dir + ".lock")
		if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
			return nil, err
		}
		held, err := lock.Stat()
		// Whoever held it may have removed it with the tree.
		if onDisk, _ := os.Stat(dir + ".lock"); err != nil || onDisk != nil && os.SameFile(held, onDisk) {
			return lock, err
		}
		if err := errors.Join(lock.Close(), os.MkdirAll(filepath.Dir(dir), 0o700)); err != nil {
			return nil, err
		}
	}
}

func readInfo(path string) (info Info, ok bool) {
	data, _ := files.ReadRegular(path)
	ok = json.Unmarshal(data, &info) == nil && info.Version == infoVersion
	info.dir, info.used = strings.TrimSuffix(path, ".json"), stamp.Of(path).Mtime
	return info, ok
}

func (i Info) save() {
	data, _ := json.Marshal(i)
	_ = files.WritePrivate(i.dir+".json", data) // without it, the tree is counted at its next use
}

// List describes every tree, the most recently used first.
func (p Pool) List() []Info {
	var all []Info
	folders, _ := os.ReadDir(p.Dir)
	for _, folder := range folders {
		for _, purpose := range purposes() {
			if info, ok := readInfo(filepath.Join(p.Dir, folder.Name(), string(purpose)+".json")); ok {
				all = append(all, info)
			}
		}
	}
	slices.SortFunc(all, func(a, b Info) int { return int(min(max(b.used-a.used, -1), 1)) })
	return all
}

// Trim removes the trees of worktrees that are gone, and those least recently used while all
// together are past the limit. A tree that is in use stays.
func (p Pool) Trim() {
	var total int64
	for _, info := range p.List() {
		_, err := os.Stat(info.Project)
		total += info.Size
		if (total > p.Limit || errors.Is(err, os.ErrNotExist)) && remove(info.dir) == nil {
			total -= info.Size
		}
	}
}

// Remove removes a project's trees, and returns their size.
func (p Pool) Remove(project string) (freed int64, err error) {
	folder := p.folderOf(project)
	freed = files.Size(folder)
	for _, purpose := range purposes() {
		if stamp.Of(folder).Exists() {
			err = errors.Join(err, remove(filepath.Join(folder, string(purpose))))
		}
	}
	return freed, err
}

func remove(dir string) error {
	lock := flock.New(dir + ".lock")
	defer lock.Close()
	if free, err := lock.TryLock(); err != nil || !free {
		return errors.Join(err, fmt.Errorf("the build tree %s is in use", dir))
	}
	// The index goes first and the description last, so that a kill leaves a tree that is rebuilt or removed.
	for _, suffix := range []string{".index", "", ".clock", ".json", ".lock"} {
		if err := files.RemoveAll(dir + suffix); err != nil && suffix != ".lock" {
			return err
		}
	}
	temporaries, _ := filepath.Glob(filepath.Join(filepath.Dir(dir), "*.tmp"))
	for _, name := range temporaries {
		_ = os.Remove(name)
	}
	_ = os.Remove(filepath.Dir(dir)) // it fails while another tree is there
	return nil
}
