package runner

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/exec/sandbox/staging"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

const (
	// maxCompared is the size past which a file is too large for a patch, or for any bound on lines.
	maxCompared = 16 << 20
	// maxDroppedState bounds the warnings about ignored files whose changes were dropped.
	maxDroppedState = 5
)

// outcomeOfWrites is what became of a command's changes to the project.
type outcomeOfWrites struct {
	changes []result.Change
	// violations are changes that it may not make, and remarks the rest of the problems.
	violations, remarks []result.Problem
	stray               []result.Problem
	// overBudget says which bound on changes it went past.
	overBudget string
	// conflicts are files that both it and a person wrote; edited are its inputs that a person wrote.
	conflicts, edited []string
	wrote             bool
	// files and lines count its changes so far, against its limits.
	files, lines int
}

// sortedChanges are a command's changes, by what is to become of them.
type sortedChanges struct {
	// allowed match its writes. Of those, visible differ and are not ignored.
	allowed []staging.Change
	visible []result.Change
	// state holds the ignored files outside its writes that existed, and changed.
	state     []string
	forbidden []result.Change
}

func (c *command) sortChanges(changes []staging.Change, ignored map[string]bool) sortedChanges {
	var s sortedChanges
	for _, ch := range changes {
		change := result.Change{Path: ch.Path, Kind: ch.Kind}
		differs := !ch.Dir && !ch.Same
		switch {
		case c.mayWrite(ch.Path):
			// A formatter's rewrite of the same bytes would only make the next build start again.
			if differs || c.job.Mode == Build {
				ch.Output = ignored[ch.Path]
				s.allowed = append(s.allowed, ch)
			}
			if differs && !ignored[ch.Path] {
				s.visible = append(s.visible, change)
			}
		case !differs || c.Original != nil || c.isOwnReport(ch.Path):
		case !ignored[ch.Path]:
			s.forbidden = append(s.forbidden, change)
		case ch.Kind == result.Modified:
			s.state = append(s.state, ch.Path)
		}
	}
	return s
}

func (c *command) mayWrite(name string) bool {
	return c.job.Mode != Read && glob.Set(c.job.Writes).Match(name) && !c.isGuarded(name)
}

// isGuarded reports whether a path is git's own or the policy, which no command may change.
func (c *command) isGuarded(name string) bool {
	lower := strings.ToLower(name)
	base := path.Base(lower)
	return strings.Contains("/"+lower+"/", "/.git/") ||
		strings.HasPrefix(base, "verify") && strings.HasSuffix(base, ".hcl") ||
		slices.Contains(c.Config.Files, name)
}

// isOwnReport reports whether a file is a report that the command is there to
// write. Outside its writes, such a file is read and then dropped.
func (c *command) isOwnReport(name string) bool {
	if !reportGlobs(c.job.Command).Match(name) || c.isGuarded(name) {
		return false
	}
	tree, _ := c.tree()
	file, _ := tree.Lookup(name)
	return !file.Tracked
}

// withinBudget counts changes against changed_files and changed_lines.
func (c *command) withinBudget(changes []result.Change, before, after fs.FS) bool {
	w, limits := &c.writes, c.job.Limits
	if w.files += len(changes); limits.ChangedFiles != nil && w.files > *limits.ChangedFiles {
		w.overBudget = fmt.Sprintf("it changed %d files, and limits.changed_files is %d", w.files, *limits.ChangedFiles)
		return false
	}
	if limits.ChangedLines == nil {
		return true
	}
	for _, ch := range changes {
		w.lines += changedLines(ch, before, after)
	}
	if w.lines > *limits.ChangedLines {
		w.overBudget = fmt.Sprintf("it changed %d lines, and limits.changed_lines is %d", w.lines, *limits.ChangedLines)
	}
	return w.overBudget == ""
}

func changedLines(ch result.Change, before, after fs.FS) int {
	for _, files := range []fs.FS{before, after} {
		if info, err := fs.Lstat(files, ch.Path); err == nil && info.Size() > maxCompared {
			return math.MaxInt32 / 1024 // past any bound, and safe to add up
		}
	}
	_, lines := gitstate.Patch(ch.Path, content(before, ch.Path), content(after, ch.Path))
	return lines
}

// suggest turns a formatter's edits into problems.
func (c *command) suggest(changes []result.Change, before, after fs.FS) {
	for _, ch := range changes {
		p := result.Problem{
			Kind: result.KindUnformatted, Category: result.CategoryFormat, Severity: result.SeverityError,
			Location: result.Location{Path: ch.Path},
			Message:  "the formatter would change this file; apply its patch, or run: verify run --fix",
		}
		fix, _ := gitstate.Patch(ch.Path, content(before, ch.Path), content(after, ch.Path))
		if len(fix.Edits) > 0 {
			p.Line = fix.Edits[0].Line
		}
		// A redacted patch would corrupt the file, so one that shows a secret is left out.
		leaks := slices.Contains(c.hidden, ch.Path) || strings.Count(c.redactor.Text(fix.Patch), "[REDACTED") > strings.Count(fix.Patch, "[REDACTED")
		if fix.Patch != "" && !leaks {
			p.Fix = &fix
		}
		c.writes.remarks = append(c.writes.remarks, p)
	}
}

// dropsOnlyAMode reports whether a staged change left a file's bytes alone, and
// warns of it if so. Tests chmod their fixtures, and to drop that harms nothing.
func (c *command) dropsOnlyAMode(ch result.Change, before, after fs.FS) bool {
	if old, now := content(before, ch.Path), content(after, ch.Path); old == nil || now == nil || !bytes.Equal(old, now) {
		return false
	}
	c.writes.warn(ch.Path, "the command changed this file's mode, which its writes do not allow; the change was dropped")
	return true
}

func (c *command) warnOfDroppedState(names []string) {
	// Python checks its caches against the sources, so an old one misleads nothing.
	names = slices.DeleteFunc(names, glob.Set{"**/__pycache__/**", "**/.pytest_cache/**"}.Match)
	for _, name := range names[:min(len(names), maxDroppedState)] {
		c.writes.warn(name, "the command changed this ignored file outside its writes, so the change was dropped; if it is the tool's state, add it to writes")
	}
}

func (w *outcomeOfWrites) warn(name, message string) {
	p := commandProblem(result.KindWriteDropped, name, message)
	p.Severity = result.SeverityWarning
	w.remarks = append(w.remarks, p)
}

func (w *outcomeOfWrites) list(changes []result.Change, kept bool) {
	for _, ch := range changes {
		ch.Kept = kept
		w.changes = append(w.changes, ch)
	}
}

func (w *outcomeOfWrites) forbid(changes []result.Change, kept bool) {
	w.list(changes, kept)
	fate := "the change was dropped"
	if kept {
		fate = "the change is in the worktree"
	}
	for _, ch := range changes {
		w.violations = append(w.violations, commandProblem(result.Kind(result.CodeWorkspaceMutated), ch.Path,
			fmt.Sprintf("the command %s this file, which its writes do not allow; %s", ch.Kind, fate)))
	}
}
