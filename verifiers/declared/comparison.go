package declared

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
)

// asksGit reports whether a script asks git what has changed.
func asksGit(script string) bool {
	if !strings.Contains(script, "git ") {
		return false
	}
	listsNewFiles := func(call gitCall) bool {
		return call.verb == "ls-files" && call.listsNewFiles() && !hasAny(call.options, "-c --cached -co -oc")
	}
	return strings.Contains(script, "git diff") || strings.Contains(script, "git status") ||
		slices.ContainsFunc(gitCalls(script), listsNewFiles)
}

// asksGitInCode reports whether a command runs a program of the project's, such as check-clean.ts,
// that is there to ask git what has changed.
func (r *Reader) asksGitInCode(c *Check) bool {
	program := c.OwnProgram()
	if !r.has(program) || !hasAny(splitName(path.Base(program)), "clean dirty uncommitted unchanged porcelain") {
		return false
	}
	text := r.text(program)
	return strings.Contains(text, "git") && strings.Contains(text, "status") && strings.Contains(text, "--porcelain")
}

// Compares reports whether a command compares two files, mostly to see what the command before it has made.
func (c *Check) Compares() bool { return c.Is("diff") || c.Is("cmp") }

// followComparison sees to the earlier commands of a job, if this one asks what they have changed.
func (r *Reader) followComparison(c *Check, earlier []*Check) {
	followsUnknown := len(earlier) > 0 && earlier[len(earlier)-1].IsUnknown()
	savesCopy := func(before *Check) bool {
		isCompared := func(arg string) bool { return c.Resolve(arg) == before.Resolve(before.Tool[1]) }
		isCopy := func(arg string) bool { return c.Resolve(arg) == before.Resolve(before.Tool[2]) }
		return before.Is("cp") && len(before.Tool) == 3 && r.namesSource(before) &&
			slices.ContainsFunc(c.Tool, isCompared) && (slices.ContainsFunc(c.Tool, isCopy) || followsUnknown)
	}
	if c.Compares() && slices.ContainsFunc(recent(earlier), savesCopy) {
		c.Role = RoleUnchanged // It asks whether a source was rewritten.
	}
	if c.Role == RoleUnchanged && !c.Is("git", "status") { // By itself, that only prints.
		r.gateEdits(c, recent(earlier))
		r.gateNewFiles(c, recent(earlier))
		compared := comparedBy(c)
		for _, before := range recent(earlier) {
			for _, inner := range before.WithLeaves() {
				inner.ComparedFiles = eitherGlobs(inner.ComparedFiles, compared)
			}
		}
	}
}

// comparedBy returns globs of the tracked files whose edits a comparison sees. An unknown path may be any.
func comparedBy(diff *Check) (globs []string) {
	if diff.Compares() {
		for _, name := range operands(diff.Tool[1:], "") {
			globs = append(globs, glob.Escape(diff.Resolve(name)))
		}
	}
	for _, call := range gitCalls(diff.String()) {
		found, isKnown := call.globs(diff.Dir)
		if !isKnown {
			return []string{"**"}
		}
		if call.verb == "diff" || call.verb == "status" || hasAny(call.options, "-m --modified") {
			globs = eitherGlobs(globs, found)
		}
	}
	return globs
}

// MustNotEdit reports whether its job fails if the command edits a tracked file, which is given from the root.
func (c *Check) MustNotEdit(name string) bool { return glob.Set(c.ComparedFiles).Match(name) }

// gateEdits makes checks of the formatters and generators whose work a "git diff --exit-code" looks at. A build, or
// a command of unknown purpose, is taken for one if it is the last that may write a source.
func (r *Reader) gateEdits(diff *Check, earlier []*Check) {
	last := len(earlier) - 1
	for last > 0 && (r.writesNoSource(earlier[last]) || earlier[last].Role == RoleUnchanged) {
		last--
	}
	for i, c := range earlier {
		feedsLast := i == last-1 && (earlier[last].BuildsManual() || earlier[last].Reformats())
		switch isLast := i == last; {
		case c.Role == RolePrepare && c.Edits:
			c.Role = RoleFormat
		case c.Role == RolePrepare && (isLast || c.IsGenerator()), isLast && c.Role == RoleBuild:
			c.Role, c.Edits, c.Generates = RoleOther, true, true
		case (isLast || feedsLast) && c.IsUnknown():
			c.Obstacle, c.Edits = c.otherObstacle, true
		case c.Is("go", "mod", "tidy"):
			if !slices.Contains(c.Tool, "-diff") {
				c.Tool = append(slices.Clip(c.Tool), "-diff")
			}
		case c.Role == RoleInstall && (isLast || writtenAmong(c.Words()) != nil && !r.writesNoSource(c)):
			diff.Obstacle = "it looks at what `" + c.String() + "` changes, which needs the network"
		}
	}
}

// IsGenerator reports whether a command makes files in a way that a change to the project can break.
func (c *Check) IsGenerator() bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *Check) bool {
		leaf = leaf.ForEachFile()
		return leaf.Role == RolePrepare && !leaf.Edits && leaf.Tool != nil && !leaf.IsCleanUp() &&
			matchLength(fileTools+" sed", leaf.Tool) == 0 && !migrates(leaf.Tool)
	})
}

// Reformats reports whether a command runs a formatter whose edits nothing looks at.
func (c *Check) Reformats() bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *Check) bool {
		return leaf.Role == RolePrepare && leaf.Edits && matchLength(formatters, leaf.ForEachFile().Tool) > 0
	})
}

// Packs reports whether a command copies files, or makes an archive of them.
func (c *Check) Packs() bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *Check) bool {
		return matchLength("cp mv install strip tar jar zip 7z", leaf.Tool) > 0
	})
}

// Migrates reports whether a command sets up a database.
func (c *Check) Migrates() bool { return migrates(c.Tool) }

// IsCleanUp reports whether a command is called one that removes what was built.
func (c *Check) IsCleanUp() bool { return hasAny(splitName(c.String()), "clean distclean cleanup") }

// writesNoSource reports whether a command names what it writes, and the project has none of that.
func (r *Reader) writesNoSource(c *Check) bool {
	if c.Is("git", "clean") {
		return true
	}
	written := writtenAmong(c.Words())
	if c.Is("rm") || c.Is("mkdir") {
		written = operands(c.Tool[1:], "")
	}
	return written != nil && !slices.ContainsFunc(written, func(name string) bool { return r.exists(c.Resolve(name)) })
}
