package buildtree

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/stamp"
)

// borrowedAt is where a sandbox that shows the tree in place shows the project's git objects.
const borrowedAt = "/run/verify-git"

// Borrowed is a folder of the project's git objects, and the path at which the tree's repository looks for it.
type Borrowed struct{ Source, Path string }

// A repositoryRecord says what one of the tree's repositories was made from, and how we left it.
type repositoryRecord struct {
	From string
	// Sources identifies the files of its commit, if it has one of uncommitted work.
	Sources string
	Left    uint64
}

func (t *Tree) findRepositories(ctx context.Context) error {
	repositories, err := t.worktree.Nested(ctx, t.contents.Sources)
	if err != nil {
		return err
	}
	if t.worktree.Git.Exists() {
		repositories[""] = t.worktree.Git
	} else if err := files.RemoveAll(filepath.Join(t.Top, ".git")); err != nil {
		return err
	}
	records := map[string]repositoryRecord{}
	for folder := range repositories {
		records[folder] = t.index.Repositories[folder]
	}
	t.repositories, t.index.Repositories = repositories, records
	return nil
}

func (t *Tree) isRepository(name string) bool {
	folder, isGit := strings.CutSuffix(name, ".git")
	if !isGit {
		return false
	}
	_, known := t.index.Repositories[folder]
	return known && (folder != "" || t.Top == t.Root)
}

// syncRepositories resets each of the tree's repositories, unless both it and the project's are as they were.
// If files were written, its index is written again too, so that git knows them to be unchanged.
// seen holds the stamps that the tree's files had before that.
func (t *Tree) syncRepositories(ctx context.Context, wrote bool, seen map[string]stamp.Stamp) error {
	t.Borrowed, wrote, t.index.StaleTimes = nil, wrote || t.index.StaleTimes, false
	// A commit says where its submodules stand.
	commits, sources := map[string]string{}, ""
	if !t.contents.Sources.IsLive() {
		commits[""] = t.contents.Sources.Head
	}
	if t.index.View.Committed {
		sources = t.contents.Sources.Digest()
	}
	var changed []clone
	for _, folder := range slices.Sorted(maps.Keys(t.repositories)) {
		c := clone{Repository: t.repositories[folder], folder: folder, gitDir: filepath.Join(t.Top, ".git")}
		if folder != "" {
			c.gitDir = filepath.Join(t.Root, folder, ".git")
		}
		c.objects = t.borrow(c.Location)
		c.from = fmt.Sprint(c.Stamp(), commits[""], c.objects, t.index.View)
		record := t.index.Repositories[folder]
		isStale := record.From != c.from || record.Left != stampOfFolder(c.gitDir)
		// A commit brings the index up to date by itself.
		if isStale || wrote && !t.index.View.Committed {
			if err := t.copyRepository(ctx, c, isStale, commits, seen); err != nil {
				return fmt.Errorf("make its repository: %w", err)
			}
		}
		if isStale || wrote || record.Sources != sources {
			changed = append(changed, c)
		}
	}
	return t.finishRepositories(ctx, changed, sources)
}

// copyRepository gives a clone the project's index and, with reset, all else.
func (t *Tree) copyRepository(
	ctx context.Context, c clone, reset bool, commits map[string]string, seen map[string]stamp.Stamp,
) error {
	if commit := commits[c.folder]; commit != "" {
		// A frozen tree may outlast its commit.
		c.commit, _ = c.FindCommit(ctx, commit)
	}
	if reset {
		if err := c.reset(ctx); err != nil {
			return err
		}
	}
	return t.writeIndex(ctx, c, commits, seen)
}

// finishRepositories commits the sources, if the view asks for that, and notes how it leaves the clones.
func (t *Tree) finishRepositories(ctx context.Context, clones []clone, sources string) error {
	for _, c := range slices.Backward(clones) {
		if t.index.View.Committed {
			if err := t.commit(ctx, c); err != nil {
				return fmt.Errorf("commit your work in its repository: %w", err)
			}
		}
		t.index.Repositories[c.folder] = repositoryRecord{c.from, sources, stampOfFolder(c.gitDir)}
		t.index.dirty = true
	}
	return nil
}

// A clone is one repository of the tree, with the project's that it is made from.
type clone struct {
	git.Repository
	folder, gitDir string
	// commit is where it stands. If that is empty, it has the project's HEAD and index.
	commit string
	// from identifies all that it is made from, but for the sources.
	from string
	// objects are the paths at which it finds the project's.
	objects []string
}

func (c clone) reset(ctx context.Context) error {
	refs, err := c.Refs(ctx, c.commit)
	if err = errors.Join(err, files.RemoveAll(c.gitDir)); err != nil {
		return err
	}
	return c.WriteClone(ctx, c.gitDir, refs, c.objects)
}

// borrow notes the folders that a clone reads, and returns the paths at which it finds those of objects.
func (t *Tree) borrow(l git.Location) []string {
	var paths []string
	for _, objects := range l.ObjectDirs() {
		at := filepath.Dir(objects)
		if t.InPlace {
			at = fmt.Sprintf("%s/%d", borrowedAt, len(t.Borrowed))
		}
		paths = append(paths, filepath.Join(at, "objects"))
		t.Borrowed = append(t.Borrowed, Borrowed{objects, filepath.Join(at, "objects")})
		// Git LFS looks for its own objects beside each borrowed folder.
		if lfs := filepath.Join(filepath.Dir(objects), "lfs", "objects"); stamp.Of(lfs).Exists() {
			t.Borrowed = append(t.Borrowed, Borrowed{lfs, filepath.Join(at, "lfs", "objects")})
		}
	}
	return paths
}

func (t *Tree) writeIndex(ctx context.Context, c clone, commits map[string]string, seen map[string]stamp.Stamp) error {
	entries, err := c.Index(ctx, c.commit)
	if err != nil {
		return err
	}
	if t.index.View.Committed {
		entries = withoutConflicts(entries)
	}
	root, err := os.Open(t.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	lstat, sources := stamp.In(root), t.contents.Sources
	leftOut, made := sources.LeftOut(), map[string]bool{}
	for i := range entries {
		e := &entries[i]
		name, inProject := strings.CutPrefix(e.Path, c.Prefix)
		name = c.folder + name
		file, present := sources.Lookup(name)
		_, sparse := slices.BinarySearch(leftOut, name)
		switch ours := t.index.Files[name]; {
		case !inProject || sparse || e.Absent && !present:
			e.Absent = true
		case e.Mode == git.SubmoduleMode:
			if c.commit != "" {
				commits[name+"/"] = e.ID.String()
			}
			// One that is not checked out is an empty folder.
			if _, known := t.index.Files[name]; !known && len(sources.Below(name+"/")) == 0 &&
				t.disk.makeFolder(path.Clean(name), made) == nil {
				t.index.set(name, entry{Stamp: emptyFolder})
			}
		case file.ID == e.ID && ours.Owner == "":
			e.Stamp = seen[name]
			if e.Stamp.Hash() != ours.Stamp {
				e.Stamp = lstat(name)
			}
		}
	}
	encoded := c.Format.EncodeIndex(entries, os.Geteuid(), os.Getegid())
	return files.WritePrivate(filepath.Join(c.gitDir, "index"), encoded)
}

func stampOfFolder(dir string) uint64 {
	s := scanner{root: dir, skip: func(string, bool) bool { return false }}
	return stampOfAll(s.scan("."))
}
