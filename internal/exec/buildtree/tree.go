// Package buildtree keeps the copies of a project in which commands run, so that a command sees
// what a fresh checkout would hold and cannot harm the person's folder. Start at [Pool.Open],
// [Tree.Sync] and [Tree.Begin].
//
// A tree lasts from run to run. Its index says what each file is: a copy of one of the project's,
// or the work of a stage. A sync removes whatever does not match the index, so a kill, a full
// disk or an edit of the tree costs only time.
//
// Confining a command is left to package sandbox, and judging its changes to package runner.
package buildtree

import (
	"errors"
	"io/fs"
	"os"
	"sync"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/snapshot"
)

// Purpose tells a worktree's build trees apart.
type Purpose string

// The purposes.
const (
	ForStages   Purpose = "stages"
	ForBase     Purpose = "base"
	ForProfiles Purpose = "profiles"
	// ForOwnCheckouts serves, one at a time, the stages that share no files.
	ForOwnCheckouts Purpose = "own"
)

func purposes() []Purpose { return []Purpose{ForStages, ForBase, ForProfiles, ForOwnCheckouts} }

// Options say which tree to open.
type Options struct {
	Purpose  Purpose
	Worktree *snapshot.Worktree
	// InPlace means that the sandbox shows the tree at the project's own path.
	InPlace bool
	// Progress is told of a long wait. It may be nil.
	Progress func(message string)
}

// A Stage is what a tree knows of a stage or a profile.
type Stage struct {
	Name string
	// Definition identifies it. Its outputs are discarded when this changes.
	Definition string
	// Needs holds the stages that it needs, directly or through others.
	Needs map[string]bool
	// Outputs are the files that last from one of its runs to the next.
	Outputs glob.Set
	// Inputs are its declared inputs; nil is every source. Its outputs are discarded
	// when one is deleted, unless it TracksDeletions.
	Inputs          glob.Set
	TracksDeletions bool
	// Secrets are the secret files that are there only while it runs, and Hide the files that are not.
	Secrets []string
	Hide    glob.Set
	// AsCommitted means that git shows it the uncommitted work as a commit.
	AsCommitted bool
}

// A Tree is an open build tree. It is safe for concurrent use, but for Sync and Seed,
// which must not be called while a command runs.
type Tree struct {
	Layout
	// Borrowed is set by Sync, and lists the folders of git objects that the tree reads.
	Borrowed []Borrowed

	worktree *snapshot.Worktree
	progress func(string)
	release  func(size int64)
	disk     disk

	mu       sync.Mutex
	index    *index
	contents *Contents
	// repositories are the project's, by folder with a final slash. Its own is at "".
	repositories map[string]git.Repository
	running      []*Command
	// hidden are the files that were taken out for the running commands, and secrets those that were put in.
	hidden, secrets []string
	size            int64
}

// FS returns the tree's files by their paths in the project.
func (t *Tree) FS() fs.FS { return os.DirFS(t.Root) }

// Contents returns what the tree was last synced to.
func (t *Tree) Contents() *Contents { return t.contents }

// Key returns the cache key of the run that left a stage's files as they are, or "".
func (t *Tree) Key(stage string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return (&Peek{t.index, t.Project}).Key(stage)
}

// ExportsAreIntact is [Peek.ExportsAreIntact].
func (t *Tree) ExportsAreIntact(stage, key string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return (&Peek{t.index, t.Project}).ExportsAreIntact(stage, key)
}

// HasFiles reports whether a stage has left anything in the tree.
func (t *Tree) HasFiles(stage string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.index.Stages[stage]
	return r != nil && r.HasFiles
}

// HasFilesBeside reports whether a stage has left any file in the tree that some globs do not match.
func (t *Tree) HasFilesBeside(stage string, globs glob.Set) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for name, e := range t.index.Files {
		if e.Owner == stage && e.Stamp != emptyFolder && !globs.Match(name) {
			return true
		}
	}
	return false
}

// SetKey notes the cache key of the run that a stage has just ended.
func (t *Tree) SetKey(stage, key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r := t.index.Stages[stage]; r != nil && r.HasFiles {
		r.ExportKey, t.index.dirty = key, true
		if r.Whole {
			r.Key = key
		}
	}
}

// Invalidate has the next sync discard what a stage left.
func (t *Tree) Invalidate(stage string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.index.invalidate(stage)
}

// Close stores the index, and lets others open the tree. If it fails, the next sync starts from the old index.
func (t *Tree) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.release(t.size)
	return errors.Join(t.index.save(t.indexPath()), t.disk.close())
}
