package runner

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/result"
)

// runInTree runs the command in its build tree, and then keeps, exports or undoes each of its changes.
// uncancelled does not end when the command is stopped.
func (c *command) runInTree(ctx, uncancelled context.Context) error {
	run, err := c.job.Tree.Begin(uncancelled, c.job.Stage)
	if err != nil {
		return err
	}
	c.writes.run, c.began = run, time.Now()
	startErr := c.start(ctx)
	uses := trace.Uses{}
	if c.usage != nil {
		uses = c.usage.Project
	}
	s := changeHandler{command: c, run: run, revert: map[string]bool{}, edited: map[string]bool{}}
	err = s.handle(uncancelled, run.Changes(uncancelled, uses), startErr == nil && c.process.endedByItself())
	ending := buildtree.Ending{Revert: s.revert, Edited: s.edited}
	if c.usage != nil {
		ending.Killed = startErr != nil || err != nil || !c.process.endedByItself()
		ending.Failed = c.process.exit.Code != 0
	}
	return errors.Join(startErr, err, run.End(uncancelled, ending))
}

// A changeHandler decides what becomes of a command's changes to a build tree.
type changeHandler struct {
	*command
	run *buildtree.Command
	// revert holds the paths whose changes are to be undone.
	revert map[string]bool
	// edited holds the sources that it wrote, and whose versions its outputs may depend on.
	edited map[string]bool
	// visible are its changes that `writes` allows, and that git would show.
	visible []result.Change
}

// handle fills in revert, whatever error it meets. finished means that the command ended by itself.
func (s *changeHandler) handle(ctx context.Context, changes []buildtree.Change, finished bool) error {
	w, tree := s.writes, s.job.Tree
	ignored, err := s.findIgnored(ctx, changes)
	for _, ch := range changes {
		s.decide(ch, ignored[ch.Path])
	}
	if err == nil && finished && len(changes) > 0 {
		err = s.checkDiskSpace()
	}
	before, after := sourceContent(ctx, tree.Contents().Sources), treeContent(tree.FS())
	export := err == nil && finished && !s.job.Detached && len(s.job.Writes) > 0
	switch {
	case s.job.Mode == Suggest && finished:
		w.suggest(s.visible, before, after, s.showsSecret)
		export = false
	case s.job.Mode == Fix && finished && s.crashed():
		w.droppedFix, export = len(s.visible) > 0, false
	case export && s.crashed() && slices.ContainsFunc(s.visible, replacesFile):
		w.warn(s.visible[0].Path, "the command failed, so its writes were not copied over the project's files")
		export = false
	case export:
		export = w.withinBudget(s.visible, before, after)
	}
	if export {
		export, err = s.export(ctx)
	}
	w.list(s.visible, export)
	for _, ch := range s.visible {
		// At the base, a generator's work stays for the stages that need it.
		s.revert[ch.Path] = !export && (!s.job.Detached || s.job.Mode != Build)
	}
	return err
}

func replacesFile(ch result.Change) bool { return ch.Kind != result.Added }

// findIgnored asks git about the new files whose fate depends on its answer.
func (s *changeHandler) findIgnored(ctx context.Context, changes []buildtree.Change) (map[string]bool, error) {
	var paths []string
	for _, ch := range changes {
		if !ch.Source && !ch.Ignored && !ch.Folder && (s.writes.mayExport(ch.Path) || !s.mayLeave(ch.Path)) {
			paths = append(paths, ch.Path)
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	return s.Worktree.Ignored(ctx, paths, s.job.Tree.FS())
}

// mayLeave reports whether the command may leave a new file in the tree, whatever git says of it.
func (s *changeHandler) mayLeave(name string) bool {
	job := s.job
	return job.Detached || s.discards(name) || job.CachesOnly || job.Tree.Contents().IsDependency(name) ||
		s.isOutput(name) || s.writes.isReport(name)
}

// isOutput reports whether a path is one of the command's outputs. A watched new file in a folder of outputs
// that the project commits is not.
func (s *changeHandler) isOutput(name string) bool {
	if !s.writes.isOutput(name) || !s.job.WatchNewFiles.Match(name) {
		return s.writes.isOutput(name)
	}
	sources := s.job.Tree.Contents().Sources
	if _, isSource := sources.Lookup(name); isSource {
		return true
	}
	for dir := path.Dir(name); dir != "." && s.writes.isOutput(dir); dir = path.Dir(dir) {
		if len(sources.Below(dir+"/")) > 0 {
			return false
		}
	}
	return true
}

func (s *changeHandler) discards(newFile string) bool {
	return s.job.DiscardNewFiles && !s.job.WatchNewFiles.Match(newFile)
}

func (s *changeHandler) isWatchedEdit(ch buildtree.Change) bool {
	return ch.Source && !ch.ModeOnly && !s.job.Detached && s.job.WatchEdits.Match(ch.Path) &&
		!s.isUntrackedReport(ch.Path)
}

// decide decides whether one change is to be exported, left in the tree, or undone.
func (s *changeHandler) decide(ch buildtree.Change, ignored bool) {
	w, change := s.writes, result.Change{Path: ch.Path, Kind: ch.Kind}
	switch {
	case ch.Same:
		s.revert[ch.Path] = true // it gets a new time, since something may have been built from another version
		s.edited[ch.Path] = !s.job.Network.Open && !w.mayExport(ch.Path)
	case s.job.OwnCheckout && !ch.Source:
		s.revert[ch.Path] = true
		if s.job.WatchNewFiles.Match(ch.Path) && s.isForbiddenFile(ch, ignored) {
			w.forbid(change, false)
		}
	case w.mayExport(ch.Path):
		ignored = ignored || s.job.Mode == Suggest && s.discards(ch.Path) && !ch.Source
		if !ch.Folder && !ch.Ignored && !ignored && (ch.Source || ch.Kind != result.Deleted) {
			s.visible = append(s.visible, change)
		}
	case s.isWatchedEdit(ch):
		s.revert[ch.Path], s.edited[ch.Path] = true, true
		w.forbid(change, false)
	case s.isOutput(ch.Path):
	case ch.Ignored || s.job.CachesOnly || ch.Source && (s.job.Detached || s.isUntrackedReport(ch.Path)):
		s.revert[ch.Path] = true
	case s.job.BuiltIn && !ch.Source && !ch.Folder && w.isReport(ch.Path): // CI's later steps would not find it.
		s.revert[ch.Path] = true
	case ch.ModeOnly: // tests chmod their fixtures
		s.revert[ch.Path] = true
		w.warn(ch.Path, "the command changed this file's mode, which its writes do not allow; the change was dropped")
	case ch.Source && s.job.DiscardEdits.Match(ch.Path):
		s.discardEdit(ch.Path)
	case ch.Source || s.isForbiddenFile(ch, ignored):
		s.revert[ch.Path], s.edited[ch.Path] = true, ch.Source
		w.forbid(change, false)
	}
}

// isForbiddenFile reports whether a change is a new file that git would show, and that the command may not leave.
func (s *changeHandler) isForbiddenFile(ch buildtree.Change, ignored bool) bool {
	return !ch.Folder && !ch.Ignored && !ignored && ch.Kind != result.Deleted && !s.mayLeave(ch.Path)
}

// discardEdit keeps an edit out of the project.
func (s *changeHandler) discardEdit(name string) {
	s.edited[name] = !s.job.Network.Open // No output of an install depends on its spelling of a lock file.
	if s.job.PassEdits {
		s.writes.warn(name, "the command changed this file for the stages that need it; your own is as it was")
		return
	}
	s.revert[name] = true
	s.writes.warn(name, "the command changed this file; the change was dropped, so other stages see your version")
}

func (s *changeHandler) isUntrackedReport(name string) bool {
	file, _ := s.job.Tree.Contents().Sources.Lookup(name)
	return !file.Tracked && s.writes.isReport(name)
}

// crashed reports whether a command failed for another reason than the faults that it could not mend.
func (s *changeHandler) crashed() bool {
	mendable := func(p result.Problem) bool {
		return p.Path != "" && (p.Category == result.CategoryLint || p.Category == result.CategoryFormat)
	}
	read := treeContent(s.job.Tree.FS())
	emptied := slices.ContainsFunc(s.visible, func(ch result.Change) bool { return len(read(ch.Path).data) == 0 })
	return s.process.exit.Code != 0 && (emptied || !slices.ContainsFunc(s.output.findings().Problems, mendable))
}

// checkDiskSpace fails if the command may have met a full disk, and so have cut a file
// short. A formatter may have made room since, as by removing its own copy.
func (s *changeHandler) checkDiskSpace() error {
	if s.job.Mode == Fix && strings.Contains(strings.ToLower(s.output.previews()), syscall.ENOSPC.Error()) {
		return buildtree.Failure("write in", syscall.ENOSPC)
	}
	return s.job.Tree.CheckDiskSpace()
}

// export copies the command's writes to the project, and reports whether it did.
func (s *changeHandler) export(ctx context.Context) (bool, error) {
	x := buildtree.Export{Match: s.writes.mayExport, Visible: map[string]bool{}, Journal: s.ExportJournal}
	for _, ch := range s.visible {
		x.Visible[ch.Path] = true
	}
	done, err := s.run.Export(ctx, x)
	s.writes.conflicts, s.writes.exported = done.Conflicts, done.Inputs
	if len(done.BehindLinks) > 0 {
		const message = "a link of the project's leads to this file, so the command's version was not copied there"
		s.writes.warn(done.BehindLinks[0], message)
	}
	return err == nil && len(done.Conflicts) == 0, err
}
