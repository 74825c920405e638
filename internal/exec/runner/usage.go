package runner

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/glob"
)

// Usage is what a command in a build tree used.
type Usage struct {
	Began time.Time
	// Project holds paths relative to the project, whose own repository is at .git
	// wherever that really is. It is nil if the command was not traced.
	Project trace.Uses
	// Shared and Writable hold the absolute paths of the machine's files that it could only read, and that it could write.
	Shared, Writable trace.Uses
	// Original holds the paths that it used in the person's own folder, and not in the tree.
	Original trace.Uses
	// For a command that was not traced, Folders are those of its tools and reads, and Path its PATH.
	Folders, Path []string
}

// observe adds one call of the command to its usage.
func (c *command) observe(exit sandbox.Exit) {
	t := c.job.Tree
	if t == nil {
		return
	}
	if c.usage == nil {
		c.usage = &Usage{
			Began: c.began, Project: trace.Uses{}, Shared: trace.Uses{}, Writable: trace.Uses{}, Original: trace.Uses{},
		}
	}
	u := c.usage
	if !exit.Trace.Complete || u.Project == nil {
		*u = Usage{Began: u.Began, Path: filepath.SplitList(environ.Get(c.Environment(c.job.Command), "PATH"))}
		if exit.ToolFolders != nil {
			u.Folders = exit.ToolFolders()
		}
		return
	}
	seen, gitDir := t.Seen(), filepath.Join(t.Top, ".git")
	onHost := func(path string) string { return path }
	if t.InPlace {
		gitDir = filepath.Join(t.ProjectTop, ".git")
		onHost = func(path string) string {
			if glob.Within(seen, path) && !t.Contents().IsShared(relative(seen, path)) {
				return filepath.Join(t.Root, relative(seen, path))
			}
			return path
		}
	}
	// We looked the program up ourselves, and another that comes earlier on PATH would take its place.
	for _, candidate := range c.place.candidates(c.job.Command) {
		if candidate == c.process.spec.Program {
			break
		}
		if t.InPlace {
			candidate = t.ToProject(candidate)
		}
		exit.Trace.Add(candidate, trace.Stat)
	}
	for path, use := range exit.Trace.Resolve(onHost) {
		name := relative(seen, path)
		switch isShared := glob.Within(t.Project, path) && t.Contents().IsShared(relative(t.Project, path)); {
		case glob.Within(gitDir, path):
			u.Project[".git"+strings.TrimPrefix(path, gitDir)] |= use
		case isShared:
			u.Writable[path] |= use
		case glob.Within(seen, path):
			u.Project[name] |= use
		case slices.ContainsFunc(c.process.spec.GitDirs, func(dir string) bool { return glob.Within(dir, path) }):
		case glob.Within(t.Project, path) && !glob.Within(t.Dir, path):
			u.Original[relative(t.Project, path)] |= use
		case exit.PlaceOf(path) == sandbox.Shared:
			u.Shared[path] |= use
		case exit.PlaceOf(path) == sandbox.Writable:
			u.Writable[path] |= use
		}
	}
}

// relative returns a path below root as the project names it.
func relative(root, path string) string {
	if path == root {
		return "."
	}
	return strings.TrimPrefix(strings.TrimPrefix(path, root), "/")
}
