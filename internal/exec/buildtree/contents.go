package buildtree

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/repo/stamp"
	"example.com/verify/internal/secretfile"
)

// Contents is what a tree gets from the project. Its lists are sorted, and relative to the project.
type Contents struct {
	// Sources are the files that git does not ignore, less the secret ones that it does not track.
	Sources *snapshot.Snapshot
	// Named are the ignored files that a command names.
	Named []string
	// Dependencies are the ignored folders and files that hold installed packages.
	Dependencies []string
	// Secrets are the project's secret files, as far as they lie outside ignored folders or are named.
	Secrets []string
	// Taken is when the worktree was looked at. An ignored file that changed later may not be what the tree holds.
	Taken time.Time

	project string
	// ignored is that of the worktree, whichever snapshot the sources are from.
	ignored []string
	// outputGlobs are the outputs and writes of all commands.
	// An ignored file among them never comes from the project.
	outputGlobs []glob.Set
	// shared are the caches and sockets in the project, which stay the real ones.
	// readsAbove are the reads above it.
	shared, readsAbove []string
	toolCaches         glob.Set
	named              map[string]NamedFiles
}

// NamedFiles are the files that one command names, and that are no sources.
type NamedFiles struct{ Ignored, Secrets []string }

// A Selection says what the commands that will use a tree ask for.
type Selection struct {
	// Project is the person's folder, and Worktree a snapshot of it, which says what git ignores.
	Project  string
	Worktree *snapshot.Snapshot
	// Sources is the snapshot to copy: Worktree, or another.
	Sources *snapshot.Snapshot
	Stages  []*dsl.Stage
	// Dependencies are the globs of integrity.dependencies.
	Dependencies glob.Set
	// Also names more ignored files to bring in, though they be outputs or secret.
	Also glob.Set
}

// Select works out what a tree is to hold.
func Select(s Selection) *Contents {
	c := &Contents{
		Taken: s.Worktree.Taken(), project: s.Project,
		ignored: s.Worktree.IgnoredPaths(), toolCaches: dsl.ToolCaches(), named: map[string]NamedFiles{},
	}
	c.Sources = s.Sources.Without(func(file snapshot.File) bool {
		secret := !file.Tracked && secretfile.Is(s.Project, file.Path)
		if secret {
			c.Secrets = append(c.Secrets, file.Path)
		}
		return secret
	})
	for _, name := range c.ignored {
		name, isFolder := strings.CutSuffix(name, "/")
		if c.isDependency(name, isFolder, s.Dependencies) && !isInstalledBy(s.Stages, name) {
			c.Dependencies = append(c.Dependencies, name)
		} else if !isFolder && secretfile.Is(s.Project, name) {
			c.Secrets = append(c.Secrets, name)
		}
	}
	slices.Sort(c.Dependencies)
	for _, stage := range s.Stages {
		c.addPaths(stage)
	}
	for _, stage := range s.Stages {
		named := c.findNamed(stage)
		c.named[stage.Name], c.Named = named, append(c.Named, named.Ignored...)
		c.Secrets = append(c.Secrets, named.Secrets...)
	}
	c.walkIgnored(s.Also, func(name string) { c.Named = append(c.Named, name) })
	for _, list := range []*[]string{&c.Named, &c.Secrets, &c.shared, &c.readsAbove} {
		*list = slices.Compact(slices.Sorted(slices.Values(*list)))
	}
	return c
}

// isDependency also takes what lies in a dependency folder, which may ignore its own files and not itself.
func (c *Contents) isDependency(name string, isFolder bool, globs glob.Set) bool {
	if c.toolCaches.Match(name) {
		return false
	}
	if !isFolder {
		if globs.Match(name) {
			return true
		}
		name = path.Dir(name)
	}
	for ; name != "."; name = path.Dir(name) {
		if globs.Match(name) || slices.ContainsFunc(dsl.DependencyMarkers(), func(marker string) bool {
			return stamp.OfLink(filepath.Join(c.project, name, marker)).Exists()
		}) {
			return true
		}
	}
	return false
}

// isInstalledBy reports whether a fetch stage writes a folder to the project. That is its output, and no input.
func isInstalledBy(stages []*dsl.Stage, folder string) bool {
	return slices.ContainsFunc(stages, func(stage *dsl.Stage) bool {
		return stage.Cache && stage.Network.IsUsed() && glob.Set(stage.Writes).Match(folder)
	})
}

func (c *Contents) addPaths(stage *dsl.Stage) {
	if globs := slices.Concat(stage.Outputs, stage.Writes); len(globs) > 0 && !stage.Fixes {
		c.outputGlobs = append(c.outputGlobs, globs)
	}
	for _, name := range slices.Concat(stage.Caches, stage.Sockets) {
		if name, inside := c.relative(name); inside && name != "." {
			c.shared = append(c.shared, name)
		}
	}
	for _, name := range slices.Concat(stage.Reads, stage.Caches, stage.Sockets) {
		name = path.Clean(name)
		if glob.Within("..", name) {
			c.readsAbove = append(c.readsAbove, name)
		}
	}
}

// relative returns a path of reads or caches as one of the project's, if it is that.
func (c *Contents) relative(name string) (_ string, inside bool) {
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(c.project, name)
	}
	return path.Clean(filepath.ToSlash(name)), filepath.IsLocal(name) && name != "~" && !strings.HasPrefix(name, "~/")
}

// findNamed finds what a stage's inputs and reads name.
func (c *Contents) findNamed(stage *dsl.Stage) (named NamedFiles) {
	add := func(name string) {
		isOutput := slices.ContainsFunc(c.outputGlobs, func(globs glob.Set) bool { return globs.Match(name) })
		switch {
		case c.IsDependency(name):
		case secretfile.Is(c.project, name):
			named.Secrets = append(named.Secrets, name)
		case !isOutput:
			named.Ignored = append(named.Ignored, name)
		}
	}
	c.walkNamedInputs(stage.Inputs, add)
	for _, read := range stage.Reads {
		// The whole project, or a folder above it, names nothing.
		if name, inside := c.relative(read); inside && name != "." {
			c.walkIgnored(glob.Set{glob.Escape(name), name}, add)
			for _, secret := range c.Secrets {
				if glob.Within(name, secret) {
					add(secret)
				}
			}
		}
	}
	named.Ignored = slices.Compact(slices.Sorted(slices.Values(named.Ignored)))
	named.Secrets = slices.Compact(slices.Sorted(slices.Values(named.Secrets)))
	return named
}

// walkNamedInputs visits the ignored and secret files that inputs name: exactly, or by a
// glob that starts inside an ignored folder or that matches no source.
func (c *Contents) walkNamedInputs(inputs glob.Set, visit func(name string)) {
	keep := func(name string) {
		if inputs.Match(name) {
			visit(name)
		}
	}
	for _, pattern := range inputs.Included() {
		one := glob.Set{glob.Clean(pattern)}
		switch {
		case len(c.ignored)+len(c.Secrets) == 0:
		case c.isIgnored(glob.Base(pattern)):
			c.walkIgnored(one, keep)
		case !c.Sources.HasMatch(pattern):
			for _, name := range slices.Concat(c.ignored, c.Secrets) {
				if !strings.HasSuffix(name, "/") && one.Match(name) {
					keep(name)
				}
			}
		}
	}
}

// walkIgnored visits the ignored files that the globs match.
func (c *Contents) walkIgnored(globs glob.Set, visit func(name string)) {
	globs.Walk(c.project, func(name string, entry fs.DirEntry) {
		_, isSource := c.Sources.Lookup(name)
		if !isSource && c.isIgnored(name) && !c.IsShared(name) && entry.Type()&^fs.ModeSymlink == 0 {
			visit(name)
		}
	})
}

// NamedBy returns the files that a stage of the selection names.
func (c *Contents) NamedBy(stage string) NamedFiles { return c.named[stage] }

// IsDependency reports whether a path is, or lies in, one of the dependencies.
func (c *Contents) IsDependency(name string) bool { return within(c.Dependencies, name, "") }

// IsShared reports whether a path is, or lies in, one of the project's real caches and sockets.
func (c *Contents) IsShared(name string) bool { return within(c.shared, name, "") }

// IsToolCache reports whether a path lies in a folder that tools keep right by themselves, and all stages share.
func (c *Contents) IsToolCache(name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if c.isToolCacheFolder(name) {
			return true
		}
	}
	return false
}

func (c *Contents) isToolCacheFolder(name string) bool {
	return slices.ContainsFunc(c.toolCaches, func(pattern string) bool {
		end := strings.TrimPrefix(pattern, "**")
		return strings.HasSuffix(name, end) || name == end[1:]
	})
}

// LeftOut reports whether the project has something at a path that the tree lacks because git
// ignores it or it is secret, and that no stage makes.
func (c *Contents) LeftOut(name string) bool {
	_, isNamed := slices.BinarySearch(c.Named, name)
	_, isSecret := slices.BinarySearch(c.Secrets, name)
	matches := func(globs glob.Set) bool { return globs.Match(name) || globs.Match(name+"/*") }
	isOutput := slices.ContainsFunc(c.outputGlobs, matches)
	return (isSecret || c.isIgnored(name)) && !isNamed && !isOutput && !c.IsDependency(name) && !c.IsShared(name) &&
		!c.IsToolCache(name) && stamp.OfLink(filepath.Join(c.project, name)).Exists()
}

// NamedSecrets lists the secret files that some command names.
func (c *Contents) NamedSecrets() []string {
	var names []string
	for _, named := range c.named {
		names = append(names, named.Secrets...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Absent lists the ignored and secret paths of the project. It does not enter an ignored folder.
func (c *Contents) Absent() []string {
	paths := slices.Concat(c.ignored, c.Secrets)
	for i := range paths {
		paths[i] = strings.TrimSuffix(paths[i], "/")
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// TopIgnored returns the highest ignored folder that holds a path, or else that path.
func (c *Contents) TopIgnored(name string) string {
	for name != "." && path.Dir(name) != "." && c.isIgnored(path.Dir(name)) {
		name = path.Dir(name)
	}
	return name
}

func (c *Contents) isIgnored(name string) bool {
	_, isFile := slices.BinarySearch(c.ignored, name)
	return isFile || within(c.ignored, name, "/")
}

// within reports whether a sorted list holds a path or a folder above it, with a suffix.
func within(sorted []string, name, suffix string) bool {
	for ; len(sorted) > 0 && name != "." && name != "/"; name = path.Dir(name) {
		if _, ok := slices.BinarySearch(sorted, name+suffix); ok {
			return true
		}
	}
	return false
}
