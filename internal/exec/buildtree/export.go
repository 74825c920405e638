package buildtree

import (
	"context"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"example.com/verify/internal/repo/stamp"
	"example.com/verify/result"
)

// An Export says which of the tree's files are to reach the project.
type Export struct {
	// Match says which paths the command may write there.
	Match func(name string) bool
	// Visible holds the new paths that git does not ignore, and which so become sources.
	Visible map[string]bool
	// Journal is the file that makes the export atomic. See [FinishExport].
	Journal string
}

// Exported says what came of an export.
type Exported struct {
	// Conflicts are the paths that someone else has changed. If there are any, nothing was written.
	Conflicts []string
	// BehindLinks are the paths that were left out, because a link of the project's leads to them.
	BehindLinks []string
	// Inputs are the paths that were written, and that the next sync takes from the project.
	Inputs []string
}

// Export copies the command's changes to the project, all or none, and with them whatever
// the project lacks of the stage's earlier ones. Call it between Changes and End.
func (c *Command) Export(ctx context.Context, x Export) (Exported, error) {
	t := c.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	project, err := os.OpenRoot(t.Project)
	if err != nil {
		return Exported{}, err
	}
	defer project.Close()
	p := exportPlan{Command: c, project: disk{project}, visible: x.Visible, links: map[string]bool{}}
	p.gather(x.Match)
	p.check(ctx)
	if len(p.Conflicts) > 0 {
		return Exported{Conflicts: p.Conflicts}, nil
	}
	if len(p.steps) > 0 {
		p.Conflicts, err = commit(project, x.Journal, p.steps)
	}
	if err != nil || len(p.Conflicts) > 0 {
		return Exported{Conflicts: p.Conflicts}, err
	}
	p.adopt(ctx)
	return p.Exported, nil
}

// An exportPlan works out the steps of one export.
type exportPlan struct {
	*Command
	Exported
	project disk
	visible map[string]bool
	links   map[string]bool
	// wanted holds the tree's stamp of each path to export. It is zero for one to delete.
	wanted map[string]stamp.Stamp
	steps  []step
	// same are the outputs that the project has already.
	same []string
}

func (p *exportPlan) gather(match func(string) bool) {
	t := p.tree
	p.wanted = map[string]stamp.Stamp{}
	consider := func(name string) {
		if match(name) {
			p.wanted[name] = stamp.OfLink(filepath.Join(t.Root, name))
		}
	}
	for name, e := range t.index.Files {
		if e.Owner == p.stage.Name && e.Origin == "" {
			consider(name)
		}
	}
	if r := t.index.Stages[p.stage.Name]; r != nil {
		for name := range r.Exports {
			consider(name)
		}
	}
	for _, ch := range p.changes {
		if !ch.Same {
			consider(ch.Path)
		}
	}
}

// check turns each wanted path into a step, a conflict, or nothing.
func (p *exportPlan) check(ctx context.Context) {
	t := p.tree
	for _, name := range slices.Sorted(maps.Keys(p.wanted)) {
		ours, theirs, e := p.wanted[name], p.projectStamp(name), t.index.Files[name]
		isOutput := e.Origin == "" && !p.visible[name]
		switch blocker := p.blocker(name); {
		case ours.Mode.IsDir() && theirs.Mode.IsDir(), !ours.Exists() && !theirs.Exists(),
			ours.Mode&os.ModeIrregular != 0:
		case blocker != "" && p.projectStamp(blocker).Mode&os.ModeSymlink != 0:
			p.BehindLinks = append(p.BehindLinks, name)
		case isOutput && !ours.Exists() && t.index.Exported[name] != (diskFile{stamp: theirs}).hash():
			// We did not write it, so we must not delete it.
		case isOutput && theirs.Exists() && p.sameContent(ctx, name, ours, theirs):
			p.same = append(p.same, name)
		case blocker != "" || !p.isUnedited(ctx, name, theirs, e):
			p.Conflicts = append(p.Conflicts, name)
		default:
			p.steps = append(p.steps, p.stepFor(name, ours, theirs, isOutput))
			if !isOutput || t.contents.IsDependency(name) {
				p.Inputs = append(p.Inputs, name)
			}
		}
	}
}

// projectStamp stamps a path of the project, through no link.
func (p *exportPlan) projectStamp(name string) stamp.Stamp {
	if p.project.throughLink(path.Dir(name), p.links) {
		return stamp.Stamp{}
	}
	return stamp.OfLink(filepath.Join(p.tree.Project, name))
}

// blocker returns a file or link of the project that stands where a path needs a folder, and that is to stay.
func (p *exportPlan) blocker(name string) string {
	for folder := path.Dir(name); folder != "." && p.project.throughLink(folder, p.links); folder = path.Dir(folder) {
		if _, replaced := p.wanted[folder]; !replaced && p.projectStamp(folder).Exists() {
			return folder
		}
	}
	return ""
}

// isUnedited reports whether the project's file is the one that the tree's was made from,
// or else is older than this run.
func (p *exportPlan) isUnedited(ctx context.Context, name string, theirs stamp.Stamp, e entry) bool {
	t := p.tree
	switch {
	case theirs.Mode.IsDir() && e.Stamp != emptyFolder:
		all := scanner{root: t.Project, skip: func(string, bool) bool { return false }}
		return !slices.ContainsFunc(all.scan(name), func(f diskFile) bool {
			ours, listed := p.wanted[f.path]
			return !f.stamp.Mode.IsDir() && (!listed || ours.Exists())
		})
	case e.isSource():
		was, _ := t.contents.Sources.Lookup(name)
		id, err := was.ID.Format().CopyFile(ctx, io.Discard, filepath.Join(t.Project, name), theirs.Mode)
		return err == nil && id == was.ID && theirs.Exists()
	case e.Origin != "":
		return e.Origin == originOfIgnored(diskFile{stamp: theirs})
	case p.visible[name] || slices.Contains(t.contents.Secrets, name):
		return !theirs.Exists() // the command never saw a file that is there
	}
	return !theirs.ChangedAfter(t.contents.Sources.Taken()) || t.index.Exported[name] == theirs.Hash()
}

func (p *exportPlan) sameContent(ctx context.Context, name string, ours, theirs stamp.Stamp) bool {
	if ours.Size != theirs.Size || ours.Mode.Type() != theirs.Mode.Type() || ours.Mode&0o100 != theirs.Mode&0o100 {
		return false
	}
	t := p.tree
	a, errA := t.worktree.Git.Format.CopyFile(ctx, io.Discard, filepath.Join(t.Root, name), ours.Mode)
	b, errB := t.worktree.Git.Format.CopyFile(ctx, io.Discard, filepath.Join(t.Project, name), theirs.Mode)
	return errA == nil && errB == nil && a == b
}

func (p *exportPlan) stepFor(name string, ours, theirs stamp.Stamp, isOutput bool) step {
	t := p.tree
	s := step{Path: name, Expected: diskFile{stamp: theirs}.hash(), Folder: ours.Mode.IsDir()}
	if !ours.Exists() || s.Folder {
		// Its folders go with it, as far as the tree has lost them.
		isLost := func(folder string) bool { return !stamp.OfLink(filepath.Join(t.Root, folder)).Exists() }
		s.Prune = name
		for path.Dir(s.Prune) != "." && isLost(path.Dir(s.Prune)) {
			s.Prune = path.Dir(s.Prune)
		}
		return s
	}
	s.job, s.replaces = fileJob(t.VisibleRoot(), t.Project, t.Root, diskFile{name, ours}), theirs
	// A build by hand must not take an output for newer than a source that was edited during our run.
	if taken := t.contents.Sources.Taken(); !isOutput {
		s.job.modified, s.flush = time.Now(), true
	} else if s.job.modified.After(taken) {
		s.job.modified = taken
	}
	if theirs.Exists() && theirs.Mode.IsRegular() && ours.Mode.IsRegular() && theirs.Mode&0o100 == ours.Mode&0o100 {
		s.job.mode = theirs.Mode
	}
	return s
}

// adopt notes that the project now has the exported files. Those that a sync would copy
// back cease to be the command's changes, so that they are not written again.
func (p *exportPlan) adopt(ctx context.Context) {
	t := p.tree
	if len(p.steps)+len(p.same) == 0 {
		return
	}
	r := p.record()
	if r.Exports == nil {
		r.Exports = map[string]bool{}
	}
	note := func(name string) diskFile {
		theirs := diskFile{name, stamp.OfLink(filepath.Join(t.Project, name))}
		r.Exports[name], t.index.Exported[name] = true, theirs.hash()
		return theirs
	}
	for _, name := range p.same {
		note(name)
	}
	for _, s := range p.steps {
		theirs := note(s.Path)
		_, isInput := slices.BinarySearch(p.Inputs, s.Path)
		if isInput || !theirs.stamp.Exists() {
			delete(r.Exports, s.Path)
			delete(t.index.Exported, s.Path)
		}
		if !isInput {
			continue
		}
		e, ours := t.index.Files[s.Path], diskFile{s.Path, p.wanted[s.Path]}
		switch {
		case s.job == nil:
			t.index.drop(s.Path)
		case e.isSource() || p.visible[s.Path]:
			t.index.set(s.Path, entry{Origin: t.originOnDisk(ctx, ours), Stamp: ours.hash()})
		default:
			t.index.set(s.Path, entry{Origin: originOfIgnored(theirs), Stamp: ours.hash()})
		}
	}
	p.changes = slices.DeleteFunc(slices.Clone(p.changes), func(ch Change) bool {
		_, adopted := slices.BinarySearch(p.Inputs, ch.Path)
		if adopted && ch.Source && ch.Kind != result.Added {
			p.touched = append(p.touched, ch.Path)
		}
		return adopted
	})
}
