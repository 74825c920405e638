package buildtree

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/repo/stamp"
)

// The first byte of an entry's Origin.
const (
	fromSnapshot = 's'
	fromIgnored  = 'i'
)

func originOf(file snapshot.File) string {
	return string(file.ID.AppendTo(binary.AppendUvarint(append(make([]byte, 0, 40), fromSnapshot), uint64(file.Mode))))
}

func originOfIgnored(f diskFile) string {
	return string(binary.AppendUvarint([]byte{fromIgnored}, uint64(f.hash())))
}

func (e entry) isSource() bool { return e.Origin != "" && e.Origin[0] == fromSnapshot }

// Sync makes the tree hold the contents, and of the rest only what the stages left and may still use.
// It writes a file only if its content differs. The error wraps [snapshot.ErrChanged] if the
// project has changed since the snapshot.
func (t *Tree) Sync(ctx context.Context, contents *Contents, stages []Stage) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.contents = contents
	if err := t.sync(ctx, stages); err != nil {
		return Failure("sync", err)
	}
	return nil
}

// Failure explains an error in working on a tree.
func Failure(doing string, err error) error {
	if errors.Is(err, git.ErrLFSMissing) {
		return fmt.Errorf("%s the build tree: %w", doing, err)
	}
	const advice = "free some space with `verify clean`, or set VERIFY_BUILD_DIR to another folder"
	return fmt.Errorf("%s the build tree: %w; %s", doing, err, advice)
}

func (t *Tree) sync(ctx context.Context, stages []Stage) error {
	if err := t.disk.open(t.Layout); err != nil {
		return err
	}
	if err := t.findRepositories(ctx); err != nil {
		return err
	}
	origins := t.origins()
	onDisk, toolCaches := t.scan(true)
	stamps := make(map[string]stamp.Stamp, len(onDisk))
	for _, f := range onDisk {
		stamps[f.path] = f.stamp
	}
	t.compare(origins, stamps)
	t.discardStale(stages, origins)

	var unwanted []string
	for _, f := range onDisk {
		if _, known := t.index.Files[f.path]; !known {
			unwanted = append(unwanted, f.path)
		}
	}
	var missing []string
	for name, origin := range origins {
		if _, known := t.index.Files[name]; !known {
			t.index.set(name, entry{Origin: origin})
			missing = append(missing, name)
		}
	}
	if err := t.remove(append(unwanted, t.orphanedCaches(toolCaches)...)); err != nil {
		return t.forget(missing, err)
	}
	if err := t.copyIn(ctx, missing, stamps, len(toolCaches) > 0); err != nil {
		return err
	}
	if err := t.linkShared(); err != nil {
		return err
	}
	return t.syncRepositories(ctx, len(missing) > 0, stamps)
}

// remove removes files or whole folders, and the folders that this leaves empty, but for those that a stage made so.
func (t *Tree) remove(names []string) error { return t.disk.remove(names, nil, t.hasStageFolder) }

// hasStageFolder reports whether a stage left an empty folder that is still there. A later stage may have filled it,
// and may need it again: CMake makes the folders for object files when it configures.
func (t *Tree) hasStageFolder(name string) bool {
	e := t.index.Files[name]
	return e.Stamp == emptyFolder && e.Owner != "" && stamp.OfLink(filepath.Join(t.Root, name)).Mode.IsDir()
}

// hasFilledFolder reports whether there are files in such a folder.
func (t *Tree) hasFilledFolder(name string) bool {
	if !t.hasStageFolder(name) {
		return false
	}
	entries, _ := os.ReadDir(filepath.Join(t.Root, name))
	return len(entries) > 0
}

// forget takes files out of the index that could not be written after all.
func (t *Tree) forget(names []string, err error) error {
	for _, name := range names {
		t.index.drop(name)
	}
	return err
}

// origins returns the files that the project gives the tree, and which version of each.
func (t *Tree) origins() map[string]string {
	c := t.contents
	dependencies := c.scanIgnored(c.Dependencies)
	if sum := stampOfAll(dependencies); sum != t.index.Dependencies {
		t.index.Dependencies, t.index.dirty = sum, true
	}
	origins := make(map[string]string, len(c.Sources.Files())+len(dependencies))
	for _, f := range append(dependencies, c.scanIgnored(c.Named)...) {
		origins[f.path] = originOfIgnored(f)
	}
	for _, file := range c.Sources.Files() {
		if !c.IsShared(file.Path) {
			origins[file.Path] = originOf(file)
		}
	}
	return origins
}

// compare drops from the index each file that is not as it says, or of which the project has another version.
func (t *Tree) compare(origins map[string]string, stamps map[string]stamp.Stamp) {
	ix := t.index
	var reseeded []string
	for name, e := range ix.Files {
		origin := origins[name]
		switch damaged := e.Stamp != (diskFile{stamp: stamps[name]}).hash(); {
		case damaged && e.Stamp != emptyFolder:
			ix.invalidate(e.Owner)
		case e.Suspect || origin != e.Origin:
			ix.clearKey(e.Owner)
		case !damaged || t.hasStageFolder(name):
			continue
		default:
			ix.clearKey(e.Owner)
		}
		if origin != e.Origin && e.Origin != "" && !e.isSource() {
			reseeded = append(reseeded, name)
		}
		ix.drop(name)
	}
	for name, origin := range origins {
		if _, known := ix.Files[name]; !known && origin[0] == fromIgnored {
			reseeded = append(reseeded, name)
		}
	}
	// What an installer made of the person's old dependencies does not fit among their new ones.
	for name, r := range ix.Stages {
		isInstalledOutput := func(file string) bool { return t.contents.IsDependency(file) && r.Outputs.Match(file) }
		if slices.ContainsFunc(reseeded, isInstalledOutput) {
			ix.invalidate(name)
		}
	}
}

// discardStale drops from the index the files of each stage that an incremental tool would not get right.
func (t *Tree) discardStale(stages []Stage, origins map[string]string) {
	byName := make(map[string]Stage, len(stages))
	for _, stage := range stages {
		byName[stage.Name] = stage
	}
	var present map[uint64]bool
	isGone := func(hash uint64) bool {
		if present == nil {
			present = make(map[uint64]bool, len(origins))
			for name := range origins {
				present[hashPath(name)] = true
			}
		}
		return !present[hash]
	}
	var stale []string
	for name, r := range t.index.Stages {
		stage, known := byName[name]
		isStale := !known || r.Invalid || r.Definition != stage.Definition || slices.ContainsFunc(r.Sources, isGone)
		for source, origin := range r.Regenerated {
			isStale = isStale || origins[source] != origin
		}
		if isStale {
			stale = append(stale, name)
		}
	}
	t.discard(stale...)
	for _, name := range stale {
		if _, known := byName[name]; !known {
			delete(t.index.Stages, name)
		}
	}
}

// discard drops from the index what stages left, and what others left among their outputs. It returns those paths.
func (t *Tree) discard(stages ...string) (dropped []string) {
	ix := t.index
	if len(stages) == 0 {
		return nil
	}
	for name, e := range ix.Files {
		if e.Owner != "" && slices.ContainsFunc(stages, func(stage string) bool {
			return stage == e.Owner || ix.Stages[stage] != nil && ix.Stages[stage].Outputs.Match(name)
		}) {
			ix.clearKey(e.Owner)
			ix.drop(name)
			dropped = append(dropped, name)
		}
	}
	for _, stage := range stages {
		if r := ix.Stages[stage]; r != nil {
			*r, ix.dirty = stageRecord{Definition: r.Definition, Exports: r.Exports, ExportKey: r.ExportKey}, true
		}
	}
	return dropped
}

// orphanedCaches returns the tool caches that are all that is left of a deleted folder, and so must go with it.
func (t *Tree) orphanedCaches(toolCaches []string) []string {
	if len(toolCaches) == 0 {
		return nil
	}
	inUse := map[string]bool{".": true}
	for name := range t.index.Files {
		for folder := path.Dir(name); !inUse[folder]; folder = path.Dir(folder) {
			inUse[folder] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(toolCaches), func(name string) bool { return inUse[path.Dir(name)] })
}

// originOnDisk returns the origin that one of the tree's files would have as a source.
func (t *Tree) originOnDisk(ctx context.Context, f diskFile) string {
	file := snapshot.File{Mode: snapshot.ModeOf(f.stamp)}
	file.ID, _ = t.worktree.Git.Format.CopyFile(ctx, io.Discard, filepath.Join(t.Root, f.path), file.Mode)
	return originOf(file)
}
