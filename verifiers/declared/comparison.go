package declared

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// fileMovers only make, move, pack or remove files, and so are never the generator that a comparison is there for.
const fileMovers = `mkdir cp cpy mv rm rimraf del-cli shx touch ln chmod tar unzip install strip ranlib jar zip 7z
	gzip gunzip xz unxz bzip2 bunzip2 cmake+-E coverage+combine`

// asksForAllFiles matches a "git status" that is given no path.
var asksForAllFiles = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("git status( +--?[a-z][a-z0-9=-]*)* *([0-9]?[)|;&>`\"'\n]|$)")
})

// stagesAllFiles matches a "git add" of the whole project.
var stagesAllFiles = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`git add( +-[\w-]+)* +(-A|--all|\.)([\s;"']|$)`)
})

// Compares reports whether a command compares two files, mostly to see what the command before it has made.
func (c *Check) Compares() bool { return c.Is("diff") || c.Is("cmp") }

// followComparison sees to the earlier commands of a job, if this one asks what they have changed.
func (r *Reader) followComparison(c *Check, earlier []*Check) {
	savesCopy := func(before *Check) bool {
		isCompared := func(arg string) bool { return c.Resolve(arg) == before.Resolve(before.Tool[1]) }
		return before.Is("cp") && len(before.Tool) == 3 && r.namesSource(before) &&
			slices.ContainsFunc(c.Tool, isCompared)
	}
	followsUnknown := c.Compares() && len(earlier) > 0 && earlier[len(earlier)-1].IsUnknown()
	if followsUnknown && slices.ContainsFunc(recent(earlier), savesCopy) { // It asks whether a source was rewritten.
		c.Role = RoleUnchanged
	}
	if c.Role == RoleUnchanged {
		r.gateEdits(c, recent(earlier))
		r.gateNewFiles(c, recent(earlier))
	}
}

// gateEdits makes checks of the formatters and generators whose work a "git diff --exit-code" looks at. A build, or
// a command of unknown purpose, is taken for one if it is the last that may write a source.
func (r *Reader) gateEdits(diff *Check, earlier []*Check) {
	last := len(earlier) - 1
	for last > 0 && r.writesNoSource(earlier[last]) {
		last--
	}
	for i, c := range earlier {
		switch isLast := i == last; {
		case c.Role == RolePrepare && c.Edits:
			c.Role = RoleFormat
		case c.Role == RolePrepare && (isLast || c.IsGenerator()), isLast && c.Role == RoleBuild:
			c.Role, c.Edits, c.Generates = RoleOther, true, true
		case isLast && c.IsUnknown():
			c.Obstacle, c.Edits = c.otherObstacle, true
		case c.Is("go", "mod", "tidy") && !slices.Contains(c.Tool, "-diff"):
			c.Tool = append(slices.Clip(c.Tool), "-diff")
		case isLast && c.Role == RoleInstall:
			diff.Obstacle = "it looks at what `" + c.String() + "` changes, which needs the network"
		}
	}
}

// IsGenerator reports whether a command makes files in a way that a change to the project can break.
func (c *Check) IsGenerator() bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *Check) bool {
		leaf = leaf.ForEachFile()
		cleans := hasAny(splitName(leaf.String()), "clean")
		return leaf.Role == RolePrepare && !leaf.Edits && leaf.Tool != nil && !cleans &&
			matchLength(fileMovers+" sed", leaf.Tool) == 0 && !migrates(leaf.Tool)
	})
}

// writesNoSource reports whether a command names what it writes, and the project has none of that.
func (r *Reader) writesNoSource(c *Check) bool {
	written := writtenAmong(c.Words())
	if c.Is("rm") || c.Is("mkdir") {
		written = operands(c.Tool[1:], "")
	}
	return written != nil && !slices.ContainsFunc(written, func(name string) bool { return r.exists(c.Resolve(name)) })
}

// gateNewFiles marks the commands whose new files fail a comparison. A plain "git diff" does not see those.
func (r *Reader) gateNewFiles(diff *Check, earlier []*Check) {
	text := diff.String()
	if strings.Contains(text, " -uno") || strings.Contains(text, "--untracked-files=no") {
		return
	}
	file := r.text(diff.Source.Path)
	staging := strings.Fields(stagesAllFiles().FindString(file))
	seesStaged := hasAny(diff.Words(), "--cached --staged HEAD") || hasAny(staging, "-N --intent-to-add")
	seesAll := asksForAllFiles().MatchString(text) || len(staging) > 0 && seesStaged
	seesSome := strings.Contains(text, "git status") || strings.Contains(text, "git ls-files") ||
		strings.Contains(file, "git add")
	for _, c := range slices.Backward(earlier) {
		c.AddsNoFile = c.AddsNoFile || seesAll && c.Role.IsCheck() || seesSome && c.Edits
		seesAll = seesAll && !c.Runs("rm") && !c.Runs("mv") // What came before may have been cleared away.
	}
}
