package runner

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/patch"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/result"
)

// maxCompared is the size past which a file is too large for a patch, or for any bound on lines.
const maxCompared = 16 << 20

// writes knows what a command may change, and what became of its changes.
type writes struct {
	job *Job
	// policyFiles are the project's HCL files.
	policyFiles []string

	run     *buildtree.Command
	changes []result.Change
	// violations are changes that it may not make, and otherProblems the rest.
	violations, otherProblems []result.Problem
	// overBudget says which bound on changes it went past.
	overBudget string
	// conflicts are files that both it and a person wrote. exported is [Result.Exported].
	conflicts, exported []string
	// droppedFix means that a formatter's edits were not kept, because it failed.
	droppedFix bool
}

func (w *writes) mayExport(name string) bool {
	return w.job.Mode != Read && glob.Set(w.job.Writes).Match(name) && !w.isProtected(name)
}

func (w *writes) isOutput(name string) bool {
	return w.job.Mode != Read && glob.Set(w.job.Outputs).Match(name)
}

func (w *writes) isReport(name string) bool {
	return reportGlobs(w.job.Command).Match(name) && !w.isProtected(name)
}

// isProtected reports whether a path is git's own or the policy, which no command may change.
func (w *writes) isProtected(name string) bool {
	lower := strings.ToLower(name)
	base := path.Base(lower)
	return strings.Contains("/"+lower+"/", "/.git/") ||
		strings.HasPrefix(base, "verify") && strings.HasSuffix(base, ".hcl") ||
		slices.Contains(w.policyFiles, name)
}

// A content is one version of a regular file. Its data is nil if there is none, or if it is too large.
type content struct {
	data     []byte
	tooLarge bool
}

// treeContent reads the files of a folder, through no final link.
func treeContent(files fs.FS) func(name string) content {
	return func(name string) content {
		info, err := fs.Lstat(files, name)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxCompared {
			return content{tooLarge: err == nil && info.Size() > maxCompared}
		}
		data, _ := fs.ReadFile(files, name)
		return content{data: data}
	}
}

// sourceContent reads the files of a snapshot.
func sourceContent(ctx context.Context, sources *snapshot.Snapshot) func(name string) content {
	return func(name string) content {
		if file, ok := sources.Lookup(name); !ok || !file.Mode.IsRegular() || sources.Stamp(name).Size > maxCompared {
			return content{tooLarge: ok && file.Mode.IsRegular()}
		}
		data, _ := sources.ReadFile(ctx, name)
		return content{data: data}
	}
}

// withinBudget counts changes against changed_files and changed_lines.
func (w *writes) withinBudget(changes []result.Change, before, after func(string) content) bool {
	limits := w.job.Limits
	if limits.ChangedFiles != nil && len(changes) > *limits.ChangedFiles {
		w.overBudget = fmt.Sprintf("it changed %d files, and limits.changed_files is %d",
			len(changes), *limits.ChangedFiles)
		return false
	}
	if limits.ChangedLines == nil {
		return true
	}
	lines := 0
	for _, ch := range changes {
		old, now := before(ch.Path), after(ch.Path)
		_, changed := patch.Between(ch.Path, old.data, now.data)
		if old.tooLarge || now.tooLarge {
			changed = math.MaxInt32 / 1024 // past any bound, and safe to add up
		}
		lines += changed
	}
	if lines > *limits.ChangedLines {
		w.overBudget = fmt.Sprintf("it changed %d lines, and limits.changed_lines is %d", lines, *limits.ChangedLines)
	}
	return w.overBudget == ""
}

// suggest turns a formatter's edits into problems. showsSecret says which patches to leave out,
// since a redacted one would corrupt the file.
func (w *writes) suggest(
	changes []result.Change, before, after func(string) content, showsSecret func(name, patch string) bool,
) {
	for _, ch := range changes {
		p := result.Problem{
			Kind: result.KindUnformatted, Category: result.CategoryFormat, Severity: result.SeverityError,
			Location: result.Location{Path: ch.Path},
			Message:  "the command would change this file; apply its patch, or run: verify run --fix",
		}
		old, now := before(ch.Path), after(ch.Path)
		fix, _ := patch.Between(ch.Path, old.data, now.data)
		if len(fix.Edits) > 0 {
			p.Line = fix.Edits[0].Line
		}
		if fix.Patch != "" && !old.tooLarge && !now.tooLarge && !showsSecret(ch.Path, fix.Patch) {
			p.Fix = &fix
		}
		w.otherProblems = append(w.otherProblems, p)
	}
}

func (w *writes) warn(name, message string) {
	p := commandProblem(result.KindWriteDropped, name, message)
	p.Severity = result.SeverityWarning
	w.otherProblems = append(w.otherProblems, p)
}

func (w *writes) list(changes []result.Change, kept bool) {
	for _, ch := range changes {
		ch.Kept = kept
		w.changes = append(w.changes, ch)
	}
}

func (w *writes) forbid(ch result.Change, kept bool) {
	w.list([]result.Change{ch}, kept)
	fate := "the change was dropped"
	if kept {
		fate = "the change is in the worktree"
	}
	message := fmt.Sprintf("the command %s this file, which its writes do not allow; %s", ch.Kind, fate)
	if w.job.BuiltIn && !kept { // A person has not chosen its writes.
		message = fmt.Sprintf("the command %s this file, so your copy may be out of date; %s", ch.Kind, fate)
	}
	w.violations = append(w.violations, commandProblem(result.Kind(result.CodeWorkspaceMutated), ch.Path, message))
}
