package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/toolneeds"
)

// RestOfRepository is what git needs to pass over the files beside a project, which are not shown.
type RestOfRepository struct {
	// Top is the top of the worktree, and IndexFile its index.
	Top, IndexFile string
	// Index stands in for that file, and tells git not to look for the others.
	Index []byte
}

// showGit seals the repository, and the file that leads to it from a linked worktree.
func (v *view) showGit(j *job) {
	for _, dir := range j.GitDirs {
		v.show(dir, sealed)
		config := filepath.Join(dir, "config")
		v.showScrubbed(settingsFile{config, config}, toolneeds.WithoutCredentialLines)
	}
	if j.Rest != nil && j.inPlace {
		v.standIn(j.Rest.IndexFile, j.Rest.Index)
	}
	for dir := j.Root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Lstat(dotGit); err == nil {
			if info.Mode().IsRegular() || info.IsDir() && dir == j.Root {
				v.show(dotGit, sealed)
			}
			return
		}
		if len(j.GitDirs) == 0 {
			return
		}
	}
}

// isOfGit reports whether a path lies in the project's own repository, or is the file that leads to it.
func (j *job) isOfGit(path string) bool {
	for !exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path) // A link on the way to a folder that is yet to be made counts too.
	}
	path = realPath(path)
	return path == filepath.Join(j.project(), ".git") ||
		slices.ContainsFunc(j.GitDirs, func(dir string) bool { return glob.Within(realPath(dir), path) })
}

// sealGitInCaches keeps the repository read-only where a cache holds it.
func (v *view) sealGitInCaches(j *job) {
	for _, dir := range j.GitDirs {
		covered := j.Tree != nil && j.inPlace && glob.Within(filepath.Join(j.Tree.ProjectTop, ".git"), dir)
		if !covered && j.inCache(dir) {
			v.show(dir, sealed)
		}
	}
}

func (j *job) inCache(path string) bool {
	holdsPath := func(cache string) bool { return glob.Within(realPath(cache), realPath(path)) }
	return slices.ContainsFunc(j.caches(), holdsPath)
}
