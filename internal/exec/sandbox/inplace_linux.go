package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/glob"
)

// showInPlace moves a build tree, and all that is mounted in it, to the project's own path.
// What was to be shown there gives way to the tree's files.
func (j *job) showInPlace(mounts []helper.Mount) []helper.Mount {
	t := j.Tree
	if t == nil {
		return mounts
	}
	asked := slices.Concat(j.Caches, j.Sockets, j.Reads)
	realGit, ownGit := filepath.Join(t.ProjectTop, ".git"), filepath.Join(t.Top, ".git")
	// Where `reads` shows a linked worktree around the project, a folder cannot cover its .git file.
	keepRealGit := t.Top != j.Root && shows(j.shown, realGit) && !isFolder(realGit)
	mounts = slices.DeleteFunc(mounts, func(m helper.Mount) bool {
		switch {
		case glob.Within(t.Dir, m.Path):
			return keepRealGit && m.Path == ownGit
		case glob.Within(t.Project, m.Path) && m.Path != t.Project:
			isInTree := exists(filepath.Join(j.Root, strings.TrimPrefix(m.Path, t.Project)))
			return !slices.Contains(asked, m.Path) && isInTree
		}
		return m.Path == t.Project || glob.Within(realGit, m.Path) && !keepRealGit
	})
	moved := func(path string) string {
		if glob.Within(t.Top, path) {
			return filepath.Join(t.ProjectTop, strings.TrimPrefix(path, t.Top))
		}
		return path
	}
	for i := range mounts {
		mounts[i].Path = moved(mounts[i].Path)
	}
	for _, b := range t.Borrowed {
		mounts = append(mounts, helper.Mount{Kind: helper.ReadOnly, Path: b.Path, Source: b.Source})
	}
	for _, dir := range j.GitDirs {
		if keepRealGit && !shows(j.shown, dir) {
			mounts = append(mounts, helper.Mount{Kind: helper.ReadOnly, Path: dir, Source: dir})
		}
	}
	slices.SortStableFunc(mounts, func(a, b helper.Mount) int { return cmp.Compare(a.Path, b.Path) })
	j.Program, j.Dir = moved(j.Program), moved(j.Dir)
	for i, entry := range j.env {
		j.env[i] = strings.ReplaceAll(entry, j.Root, t.Project)
	}
	return mounts
}
