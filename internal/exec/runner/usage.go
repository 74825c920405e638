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
	// Shared and Writable hold the absolute paths of the machine's files:
	// those that it could only read, and those that it could write.
	Shared, Writable trace.Uses
	// Original holds the paths that it used in the person's own folder, and not in the tree.
	Original trace.Uses
	// For a command that was not traced, Folders are those of its tools and reads, and Path its PATH.
	Folders, Path []string
	// Parts holds the usage of each of the job's Parts by its folder, and that of all other processes
	// under "". It is nil if they could not be told apart.
	Parts map[string]*Usage
}

func newUsage(began time.Time) *Usage {
	return &Usage{
		Began: began, Project: trace.Uses{}, Shared: trace.Uses{}, Writable: trace.Uses{}, Original: trace.Uses{},
	}
}

// With returns what two commands used together, without their parts. If either was not traced, it is that one's.
func (u *Usage) With(other *Usage) *Usage {
	switch {
	case u == nil || u.Project == nil || other == nil:
		return u
	case other.Project == nil:
		return other
	}
	both := newUsage(u.Began)
	if other.Began.Before(u.Began) {
		both.Began = other.Began
	}
	for _, one := range []*Usage{u, other} {
		both.Project.Add(one.Project)
		both.Shared.Add(one.Shared)
		both.Writable.Add(one.Writable)
		both.Original.Add(one.Original)
	}
	return both
}

// observe adds one call of the command to its usage.
func (c *command) observe(exit sandbox.Exit) {
	t := c.job.Tree
	if t == nil {
		return
	}
	if c.usage == nil {
		c.usage = newUsage(c.began)
	}
	u := c.usage
	if !exit.Trace.Complete || u.Project == nil {
		*u = Usage{Began: u.Began, Path: filepath.SplitList(environ.Get(c.Environment(c.job.Command), "PATH"))}
		if exit.ToolFolders != nil {
			u.Folders = exit.ToolFolders()
		}
		return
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
	c.classify(exit, exit.Trace, u)
	if exit.Trace.Parts != nil {
		u.Parts = map[string]*Usage{}
	}
	for dir, part := range exit.Trace.Parts {
		if dir != "" {
			dir = relative(t.VisibleRoot(), dir)
		}
		u.Parts[dir] = newUsage(c.began)
		c.classify(exit, part, u.Parts[dir])
	}
}

// classify adds each path of a trace to a usage, by where it lies.
func (c *command) classify(exit sandbox.Exit, traced *trace.Trace, u *Usage) {
	t := c.job.Tree
	seen, gitDir := t.VisibleRoot(), filepath.Join(t.Top, ".git")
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
	for path, use := range traced.Resolve(onHost) {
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
