package buildtree

import (
	"bytes"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/stamp"
)

// maxSearched is the size past which a file is taken to hold its tree's path.
const maxSearched = 256 << 20

// Seed copies a stage's files from another tree of the same worktree, if a run with the given key
// left them there and they would work here. Otherwise it does nothing, and the stage has to run.
// stages are all those of the tree.
func (t *Tree) Seed(ctx context.Context, from *Tree, stage Stage, key string, stages []Stage) error {
	if from.Key(stage.Name) != key || t.Key(stage.Name) == key || from.index.Dependencies != t.index.Dependencies {
		return nil
	}
	theirs, ok := from.filesOf(stage, stages, from.VisibleRoot() != t.VisibleRoot())
	if !ok {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	origins := map[string]string{}
	for name, e := range t.index.Files {
		origins[name] = e.Origin
	}
	dropped := t.discard(stage.Name)
	for _, name := range dropped {
		t.index.set(name, entry{Origin: origins[name]})
	}
	var jobs []*copyJob
	names := make([]string, len(theirs))
	for i, f := range theirs {
		names[i] = f.path
		if f.stamp.Exists() {
			jobs = append(jobs, fileJob(from.VisibleRoot(), t.VisibleRoot(), from.Root, f))
		}
	}
	if err := t.revert(ctx, dropped); err != nil {
		return Failure("seed", err)
	}
	if err := t.remove(names); err != nil {
		return Failure("seed", err)
	}
	if err := t.create(ctx, jobs); err != nil {
		return Failure("seed", err)
	}
	for _, name := range names {
		t.index.set(name, entry{Origin: origins[name], Owner: stage.Name})
	}
	for _, job := range jobs {
		made := diskFile{stamp: job.made}
		t.index.set(job.name, entry{Origin: origins[job.name], Owner: stage.Name, Stamp: made.hash()})
	}
	from.mu.Lock()
	defer from.mu.Unlock()
	record := *from.index.Stages[stage.Name]
	record.Exports, record.Sources, record.Built = nil, slices.Clone(record.Sources), slices.Clone(record.Built)
	record.Versions, record.Regenerated = maps.Clone(record.Versions), maps.Clone(record.Regenerated)
	t.index.Stages[stage.Name] = &record
	return nil
}

// filesOf returns what a stage left, sorted. It is not ok if any of it is damaged or may be
// another stage's, or if it is to move and holds the tree's path where we cannot change that.
func (t *Tree) filesOf(stage Stage, stages []Stage, moves bool) (_ []diskFile, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	later := map[string]bool{"": true}
	for _, other := range stages {
		later[other.Name] = other.Needs[stage.Name]
	}
	var all []diskFile
	for _, name := range slices.SortedFunc(maps.Keys(t.index.Files), strings.Compare) {
		e := t.index.Files[name]
		if e.Owner != stage.Name {
			if !later[e.Owner] && !stage.Needs[e.Owner] && stage.Outputs.Match(name) {
				return nil, false
			}
			continue
		}
		f := diskFile{name, stamp.OfLink(filepath.Join(t.Root, name))}
		if f.hash() != e.Stamp || e.Suspect || moves && t.holdsOwnPath(f) {
			return nil, false
		}
		all = append(all, f)
	}
	return all, true
}

func (t *Tree) holdsOwnPath(f diskFile) bool {
	if !f.stamp.Exists() || !f.stamp.Mode.IsRegular() {
		return false
	}
	if f.stamp.Size > maxSearched {
		return true
	}
	data, err := files.ReadRegular(filepath.Join(t.Root, f.path))
	// What an installer notes of where a package came from is never followed.
	movable := MayEmbedProjectPath(f.path) && len(data) <= maxLauncher && bytes.IndexByte(data, 0) < 0 ||
		strings.HasSuffix(f.path, "/pyvenv.cfg") || strings.Contains(f.path, ".dist-info/")
	return err != nil || !movable && bytes.Contains(data, []byte(t.Dir))
}
