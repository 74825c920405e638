package buildtree

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"time"

	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/repo/stamp"
	"example.com/verify/result"
)

// An Ending says what is to become of a command's changes.
type Ending struct {
	// Revert holds the paths whose changes are undone. The rest stay, and are the stage's.
	Revert map[string]bool
	// Edited holds the sources that it wrote outside its outputs and its writes.
	Edited map[string]bool
	// Failed means that the command ended by itself, and badly. Killed means that it did not end by itself.
	Failed, Killed bool
}

// clockSlack allows for the coarse clock that gives files their times.
const clockSlack = 50 * time.Millisecond

// End settles the command's changes. It must be called, whatever became of the command.
func (c *Command) End(ctx context.Context, ending Ending) error {
	t := c.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = slices.DeleteFunc(t.running, func(other *Command) bool { return other == c })
	reverted := append(c.obsoleteOutputs(ending), c.obsoleteFolders()...)
	for _, ch := range c.changes {
		if ch.Source || ch.Ignored && ending.Revert[ch.Path] {
			c.touched = append(c.touched, ch.Path)
		}
		if ending.Edited[ch.Path] && len(c.stage.Outputs) > 0 {
			c.noteEdit(ch)
		}
		if !ending.Revert[ch.Path] {
			c.keep(ch, ending)
			continue
		}
		t.index.invalidate(t.index.Files[ch.Path].Owner)
		reverted = append(reverted, ch.Path)
	}
	c.noteInputs(ending)
	if len(t.running) == 0 {
		for _, name := range t.hidden {
			t.index.invalidate(t.index.Files[name].Owner)
		}
		reverted, t.hidden, t.secrets = slices.Concat(reverted, t.hidden, t.secrets), nil, nil
	}
	if err := t.revert(ctx, reverted); err != nil {
		return Failure("restore", err)
	}
	return nil
}

// noteEdit records that the stage's outputs go with its version of a source.
func (c *Command) noteEdit(ch Change) {
	r := c.record()
	if !ch.Same {
		r.EditedSources = true
		return
	}
	if r.Regenerated == nil {
		r.Regenerated = map[string]string{}
	}
	r.Regenerated[ch.Path] = c.tree.index.Files[ch.Path].Origin
}

// obsoleteOutputs returns the outputs of earlier runs that this one would not have made from nothing. That is
// known if it read none of the old ones, and did not even look at those that it left as they were.
func (c *Command) obsoleteOutputs(ending Ending) (names []string) {
	if c.uses == nil || ending.Failed || ending.Killed || c.stage.TracksDeletions {
		return nil
	}
	written := map[string]bool{".": true}
	for _, ch := range c.changes {
		for name := ch.Path; !written[name]; name = path.Dir(name) {
			written[name] = true
		}
	}
	for name, e := range c.tree.index.Files {
		if e.Owner != c.stage.Name || e.Origin != "" || e.Stamp == emptyFolder {
			continue
		}
		if c.uses[name].Reads() || c.tree.contents.IsDependency(name) {
			return nil
		}
		for above := name; !written[above]; above = path.Dir(above) {
			if c.uses[above] != 0 {
				return nil
			}
		}
		if !written[name] {
			names = append(names, name)
		}
	}
	return names
}

// obsoleteFolders returns the folders outside its outputs that an earlier run made, and this one did not ask for.
func (c *Command) obsoleteFolders() (names []string) {
	if c.uses == nil {
		return nil
	}
	for name, e := range c.tree.index.Files {
		if e.Stamp == emptyFolder && e.Owner == c.stage.Name && c.uses[name] == 0 && !c.stage.Outputs.Match(name) {
			names = append(names, name)
		}
	}
	return names
}

// record returns the stage's record, which it makes if need be.
func (c *Command) record() *stageRecord {
	ix := c.tree.index
	if ix.Stages[c.stage.Name] == nil {
		ix.Stages[c.stage.Name] = &stageRecord{}
	}
	r := ix.Stages[c.stage.Name]
	r.Definition, r.Outputs, ix.dirty = c.stage.Definition, c.stage.Outputs, true
	return r
}

// keep notes a change in the index, and what it means for the stages that made or used that file.
func (c *Command) keep(ch Change, ending Ending) {
	ix, stage := c.tree.index, c.stage
	r, e, isOutput := c.record(), ix.Files[ch.Path], stage.Outputs.Match(ch.Path)
	r.HasFiles = true
	switch {
	case e.Owner == "" || e.Owner == stage.Name:
		e.Owner = stage.Name
	case !isOutput:
		ix.invalidate(e.Owner)
		if !stage.Needs[e.Owner] { // Each makes that file by itself, and this is now the later one's.
			e.Owner = stage.Name
		}
	case !stage.Needs[e.Owner] || ch.Kind == result.Deleted:
		ix.clearKey(e.Owner)
		e.Owner = stage.Name
	} // Otherwise a build tool has touched up the outputs of its earlier steps.
	// To make, a target that a failed recipe began is up to date.
	e.Stamp, e.Suspect = diskFile{stamp: ch.stamp}.hash(), ending.Failed && !stage.TracksDeletions
	if e.Stamp == 0 && e.Origin == "" {
		ix.drop(ch.Path)
	} else {
		ix.set(ch.Path, e)
	}
	if !ch.stamp.Mode.IsRegular() || !ch.stamp.Exists() {
		return
	}
	// A wrong time misleads the tools that compare times.
	switch modified := time.Unix(0, ch.stamp.Mtime); {
	case modified.After(time.Now().Add(clockSlack)):
		e.Suspect = true
		ix.set(ch.Path, e)
	case modified.Before(c.began.Add(-clockSlack)):
		for name, other := range ix.Stages {
			if name != stage.Name && other.Built.has(ch.Path) {
				ix.invalidate(name)
			}
		}
	}
}

// noteInputs adds to the stage's record the files that its outputs may have been built from.
// An incremental tool opens only what has changed, so those of earlier runs stay.
func (c *Command) noteInputs(ending Ending) {
	t, stage := c.tree, c.stage
	c.findForeignReads()
	if r := t.index.Stages[stage.Name]; r == nil || !r.HasFiles {
		return
	}
	r := c.record()
	r.Invalid = r.Invalid || ending.Killed
	r.Whole = !r.Invalid
	c.noteVersions(r)
	if stage.TracksDeletions || len(stage.Outputs) == 0 {
		return
	}
	isDeclared := stage.Inputs.Matcher()
	for name, e := range t.index.Files {
		used := c.uses == nil || c.uses[name].Reads()
		switch {
		case e.Stamp == 0 || e.Stamp == emptyFolder || e.Owner == stage.Name:
		case e.Origin != "" && (used || e.isSource() && (stage.Inputs == nil || isDeclared(name))):
			r.Sources = append(r.Sources, hashPath(name))
		case e.Origin == "" && used && stage.Needs[e.Owner]:
			r.Built = append(r.Built, hashPath(name))
		}
	}
	r.Sources, r.Built = r.Sources.sorted(), r.Built.sorted()
}

// findForeignReads passes over a file that the command only came upon while it listed a folder.
func (c *Command) findForeignReads() {
	t := c.tree
	c.foreignReads = map[string]string{}
	goneFrom := c.usesRemovedMeanwhile()
	for name, use := range c.uses {
		e, known := t.index.Files[name]
		switch {
		case known && goneFrom[name] == "" && (e.Owner == "" || e.Owner == c.stage.Name || c.stage.Needs[e.Owner]):
		case use.Writes() || !use.Reads() && c.uses[path.Dir(name)].Reads():
		case c.stage.Outputs.Match(name) || t.contents.IsToolCache(name):
		case path.Base(name) == ".gitignore": // a tool that walks the tree reads each, as in .pytest_cache
		case goneFrom[name] != "":
			c.foreignReads[name] = goneFrom[name]
		case known || len(t.running) > 0: // a command that still runs has nothing in the index yet
			if st := stamp.OfLink(filepath.Join(t.Root, name)); st.Exists() && !st.Mode.IsDir() {
				c.foreignReads[name] = e.Owner
			}
		}
	}
}

// usesRemovedMeanwhile returns the files that the command used, and that went as their owners began to run again.
func (c *Command) usesRemovedMeanwhile() map[string]string {
	owners := map[string]string{}
	for _, other := range c.overlapped {
		for _, name := range other.removed {
			if use := c.uses[name]; use != 0 && use&trace.List == 0 && other.began.After(c.began) {
				owners[name] = other.stage.Name
			}
		}
	}
	return owners
}

// ReadWithoutNeeds returns the stages whose files the command read though it does not need
// them, each with one such file. Call it when no command runs.
func (c *Command) ReadWithoutNeeds() map[string]string {
	c.tree.mu.Lock()
	defer c.tree.mu.Unlock()
	owners := map[string]string{}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(c.foreignReads))) {
		owner := cmp.Or(c.foreignReads[name], c.tree.index.Files[name].Owner)
		if owner != "" && owner != c.stage.Name && !c.stage.Needs[owner] {
			owners[owner] = name
		}
	}
	return owners
}

// ReadBesideOutputs reports whether it read a file that such a stage left outside its outputs: a source
// that the stage had changed, or a new file.
func (c *Command) ReadBesideOutputs(stage string) (edited, added bool) {
	c.tree.mu.Lock()
	defer c.tree.mu.Unlock()
	ix := c.tree.index
	for name := range c.foreignReads {
		if e := ix.Files[name]; e.Owner == stage && ix.Stages[stage] != nil && !ix.Stages[stage].Outputs.Match(name) {
			edited, added = edited || e.isSource(), added || e.Origin == ""
		}
	}
	return edited, added
}

// MayHaveRaced reports whether the command may have seen, or been blamed for, another's change
// to the project's files. Call it when no command runs.
func (c *Command) MayHaveRaced() bool {
	if c.uses == nil && len(c.overlapped) > 0 && len(c.touched) > 0 {
		return true
	}
	return slices.ContainsFunc(c.overlapped, func(other *Command) bool {
		return slices.ContainsFunc(other.touched, func(name string) bool {
			return c.uses == nil || c.uses[name] != 0 || c.uses[path.Dir(name)]&trace.Read != 0
		})
	})
}

// WroteWithAnother returns a new file that both the command and one beside it wrote, or "". It may hold the work of
// either. Call it when no command runs.
func (c *Command) WroteWithAnother() string {
	t := c.tree
	for _, other := range c.overlapped {
		for _, ch := range slices.Concat(c.changes, other.changes) {
			isNew := !ch.Source && !ch.Folder && !t.contents.IsToolCache(ch.Path) && !t.contents.IsDependency(ch.Path)
			if isNew && c.uses[ch.Path].Writes() && other.uses[ch.Path].Writes() {
				return ch.Path
			}
		}
	}
	return ""
}

// MayHaveSeenScratch reports whether the command may have come upon a file that another made and removed again
// while it ran. Every tool lists the top folder, so that alone does not count. Call it when no command runs.
func (c *Command) MayHaveSeenScratch() bool {
	t := c.tree
	for _, other := range c.overlapped {
		for name, use := range other.uses {
			dir := path.Dir(name)
			isSeen := c.uses[name] != 0 || dir != "." && c.uses[dir]&trace.List != 0
			if use.Writes() && isSeen && !t.contents.IsToolCache(name) && !t.contents.IsDependency(name) &&
				!stamp.OfLink(filepath.Join(t.Root, name)).Exists() {
				return true
			}
		}
	}
	return false
}

// MissedFile returns a file of its last run that the command looked for in vain, or "". Its outputs may have told it
// that the file was there, as Cargo's do of what a build script writes among the sources.
func (c *Command) MissedFile() string {
	isAbsent := func(name string) bool { return !stamp.OfLink(filepath.Join(c.tree.Root, name)).Exists() }
	for _, file := range slices.Sorted(slices.Values(c.cleared)) {
		// A compiler may look only for the folder.
		for name := file; name != "." && !c.stage.Outputs.Match(file) && isAbsent(name); name = path.Dir(name) {
			if use := c.uses[name]; c.uses == nil || use != 0 && !use.Writes() {
				return file
			}
		}
	}
	return ""
}

// HasFiles reports whether the stage has left anything in the tree.
func (c *Command) HasFiles() bool { return c.tree.HasFiles(c.stage.Name) }

// HasExports reports whether the stage has written ignored files to the project.
func (c *Command) HasExports() bool {
	c.tree.mu.Lock()
	defer c.tree.mu.Unlock()
	r := c.tree.index.Stages[c.stage.Name]
	return r != nil && len(r.Exports) > 0
}

// CheckDiskSpace fails if the tree's disk is all but full, so that a command may have cut a file short.
func (t *Tree) CheckDiskSpace() error {
	if err := writeProbe(filepath.Dir(t.Dir)); err != nil {
		return Failure("write in", errors.Unwrap(err))
	}
	return nil
}
