// Package snapshot says what a project's files are, and what changed between
// two moments or since a commit. Start at [Open], [Worktree.Snapshot] and [Diff].
//
// The git program says which paths are tracked and which are ignored. Whether
// a file changed is never left to it: we hash the bytes on disk, and remember
// each hash against the file's inode and change time, which no edit can keep.
// So nothing that quiets `git status` hides an edit here.
//
// Paths are relative to the project root, use /, and keep their bytes. Folders
// end in a slash. Whether a change was allowed is for the callers to judge.
//
// go-git only reads blobs and diffs lines: its own status cannot open sparse checkouts, split indexes
// or SHA-256 repositories.
package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/repo/git"
)

// Options are what a [Worktree] needs of its caller.
type Options struct {
	// Env is the caller's environment.
	Env []string
	// Dir is a private folder for remembered hashes and frozen snapshots. It
	// is made on first use. If it is empty, nothing outlasts the Worktree.
	Dir string
}

// A Worktree is a project's folder, in a git repository or not. It is safe for concurrent use.
type Worktree struct {
	// Root is the project's folder, as an absolute path.
	Root string
	// Git is the repository that holds it, if any.
	Git git.Repository
	// Frozen keeps snapshots for later.
	Frozen Frozen

	content *content
	cache   diskCache

	mu     sync.Mutex
	last   *Snapshot
	scopes *scopes
}

// Top returns the top of the worktree that holds dir, or "" if there is none.
func Top(ctx context.Context, dir string, env []string) (string, error) {
	w, err := Open(ctx, dir, Options{Env: env})
	if err != nil || !w.Git.Exists() {
		return "", err
	}
	// Keep the caller's spelling, unless a link lies between the two.
	spelled := filepath.Join(w.Root, strings.Repeat("../", strings.Count(w.Git.Prefix, "/")))
	if resolved, _ := filepath.EvalSymlinks(spelled); resolved == w.Git.Top {
		return spelled, nil
	}
	return w.Git.Top, nil
}

// Open finds the repository of the project at root. Having none is no error,
// but a missing git is, and so is a repository that git refuses.
func Open(ctx context.Context, root string, opts Options) (*Worktree, error) {
	client, err := git.NewClient(opts.Env)
	if err != nil {
		return nil, err
	}
	if root, err = filepath.Abs(root); err != nil {
		return nil, fmt.Errorf("open the project: %w", err)
	}
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, fmt.Errorf("open the project: %w", err)
	}
	cache := diskCache{dir: opts.Dir, client: client}
	location, err := client.Locate(ctx, resolved, opts.Env, cache.describe)
	if err != nil {
		return nil, err
	}
	repo := client.Open(location)
	c := &content{repo: repo, dir: opts.Dir}
	return &Worktree{
		Root: root, Git: repo, Frozen: Frozen{c}, content: c, cache: cache,
		scopes: &scopes{client: client, root: repo, tempDir: cache.tempDir, byFolder: map[string]*scope{}},
	}, nil
}

// Ignored reports which of these files git would ignore. They need not exist,
// and a tracked file is never ignored. A final slash marks a folder, which is
// ignored only if it holds nothing tracked.
//
// The .gitignore files in overlay, which may be nil, take the place of the
// project's own.
func (w *Worktree) Ignored(ctx context.Context, paths []string, overlay fs.FS) (map[string]bool, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.scopes.ignored(ctx, paths, overlay)
}

// Nested returns the submodules and other repositories that hold files of a snapshot, by folder.
func (w *Worktree) Nested(ctx context.Context, s *Snapshot) (map[string]git.Repository, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	nested, owners := map[string]git.Repository{}, map[string]*scope{}
	for _, folder := range s.Folders() {
		if folder == "" || !git.HasDotGit(w.content.abs(folder)) {
			continue
		}
		owner, err := w.scopes.owner(ctx, folder, owners)
		if err != nil {
			return nil, err
		}
		if owner.folder == folder {
			nested[folder] = owner.Repository
		}
	}
	return nested, nil
}

func contains(sorted []string, path string) bool {
	_, ok := slices.BinarySearch(sorted, path)
	return ok
}

// covers reports whether a list holds a path, or a folder above it.
func covers(sorted []string, path string) bool {
	for ; path != ""; path = git.Parent(path) {
		if contains(sorted, path) {
			return true
		}
	}
	return false
}
