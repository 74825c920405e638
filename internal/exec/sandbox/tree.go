package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
)

// A Tree says that [Spec.Root] lies in a build tree, and what that is a copy of.
type Tree struct {
	// Dir holds the whole tree. Top is the top of its repository.
	Dir, Top string
	// Project and ProjectTop are what Root and Top are copies of. Level namespaces shows them there.
	Project, ProjectTop string
	// Borrowed are the folders of git objects that the tree's repositories read.
	Borrowed []Borrowed
}

// A Borrowed folder is read-only. At level namespaces it is shown at Path, since the tree may cover its Source.
type Borrowed struct{ Source, Path string }

// showTree grants what a command needs of a build tree, besides its root.
func (v *view) showTree(j *job) {
	t := j.Tree
	if !j.inPlace {
		v.show(t.Dir, read)
		for _, b := range t.Borrowed {
			v.show(b.Source, sealed)
		}
		if shows(v.grants, t.Project) { // as by reads = [".."]; its secret files are there
			v.hide(t.Project)
			v.hide(filepath.Join(t.ProjectTop, ".git", "config"))
		}
	}
	if t.Top != j.Root {
		v.show(filepath.Join(t.Top, ".git"), write)
	}
}

// seenRoot returns the path at which the command finds its root.
func (j *job) seenRoot() string {
	if j.inPlace {
		return j.project()
	}
	return j.Root
}

// onHost returns where we find a path that the command sees.
func (j *job) onHost(path string) string {
	if glob.Within(j.seenRoot(), path) {
		return j.Root + strings.TrimPrefix(path, j.seenRoot())
	}
	return path
}

// A Place says what a path that a command used is to us.
type Place int

// The places.
const (
	// Private paths are the command's own or the kernel's, or were out of its sight.
	Private Place = iota
	// Shared paths are the host's, and the command could only read them.
	Shared
	// Writable paths are the host's, and the command could change them.
	Writable
)

// placeOf classifies a path outside the project, with its links resolved.
func (j *job) placeOf(path string) Place {
	for _, own := range []string{"/proc", "/sys", "/dev", "/run", j.temporary, j.host.StateDir, j.host.BuildDir} {
		if glob.Within(own, path) {
			return Private
		}
	}
	if j.shown == nil { // there is no sandbox
		if glob.Within(filepath.Join(j.home(), ".cache"), path) {
			return Private
		}
		return Writable
	}
	switch g, shown := innermost(j.shown, path); {
	case !shown || g.right == private:
		return Private
	case g.right == write:
		return Writable
	}
	return Shared
}

// toolFolders lists what a command may read besides the project and the system's folders.
func (j *job) toolFolders() []string {
	system := j.shared.ofSystem().grants
	var folders []string
	for _, g := range newView(j).layers() {
		if g.right == read && !slices.Contains(system, g) && !glob.Within(j.host.BuildDir, g.path) {
			folders = append(folders, g.path)
		}
	}
	return folders
}
