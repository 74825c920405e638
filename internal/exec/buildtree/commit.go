package buildtree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/git"
)

// A gitView says what the tree's repositories show.
type gitView struct {
	// Committed means that the uncommitted work is in a commit, as it will be in CI.
	Committed bool
	// Hide matches the files that stay out of that commit.
	Hide glob.Set
}

func (s Stage) gitView() gitView {
	if !s.AsCommitted {
		return gitView{}
	}
	return gitView{Committed: true, Hide: s.Hide}
}

// showView makes the repositories what a stage is to find. No command may be running.
func (t *Tree) showView(ctx context.Context, view gitView) error {
	old := t.index.View
	if old.Committed == view.Committed && slices.Equal(old.Hide, view.Hide) && !t.index.StaleTimes {
		return nil
	}
	t.index.View, t.index.dirty = view, true
	return t.syncRepositories(ctx, true, nil)
}

// MayHaveSeenStaleTimes reports whether git may have told the command that a file had changed, since another
// stage's edit of it had just been undone. Commands such as git diff-index go by the time alone.
func (c *Command) MayHaveSeenStaleTimes() bool {
	return c.staleTimes && (c.uses == nil || c.uses[".git/index"].Reads())
}

// commit puts the sources into a commit of a clone that is as we left it. Its submodules must have theirs already.
func (t *Tree) commit(ctx context.Context, c clone) error {
	own := c.OpenClone(c.gitDir, filepath.Dir(c.gitDir))
	entries, err := own.Index(ctx, "")
	if err != nil {
		return err
	}
	changed, removed := t.differences(c, entries)
	var updated []string
	for _, name := range changed {
		switch inClone := c.Prefix + name[len(c.folder):]; {
		case t.contents.IsShared(name) || t.index.View.Hide.Match(name):
		case t.index.Files[name].Owner == "":
			updated = append(updated, inClone)
		default: // The tree has a stage's version.
			file, _ := t.contents.Sources.Lookup(name)
			data, err := t.contents.Sources.ReadFile(ctx, name)
			if err == nil {
				err = own.Add(ctx, inClone, file.Mode, data)
			}
			if err != nil {
				return err
			}
		}
	}
	return own.Commit(ctx, updated, removed)
}

// differences compares a clone's index with the sources. changed has paths of the project, and removed of the clone.
func (t *Tree) differences(c clone, entries []git.IndexEntry) (changed, removed []string) {
	sources, tracked := t.contents.Sources, make(map[string]bool, len(entries))
	for _, e := range entries {
		name := c.folder + strings.TrimPrefix(e.Path, c.Prefix)
		switch file, present := sources.Lookup(name); {
		case e.Absent:
			continue
		case e.Mode == git.SubmoduleMode:
			if t.repositories[name+"/"].Exists() {
				changed = append(changed, name)
			}
		case !present:
			removed = append(removed, e.Path)
		case file.ID != e.ID || git.ModeOf(file.Mode) != e.Mode:
			changed = append(changed, name)
		}
		tracked[name] = true
	}
	for _, file := range sources.Below(c.folder) {
		if !tracked[file.Path] && t.repositoryOf(file.Path) == c.folder {
			changed = append(changed, file.Path)
		}
	}
	return changed, removed
}

// repositoryOf returns the folder of the innermost repository that holds a file.
func (t *Tree) repositoryOf(name string) string {
	folder := git.Parent(name)
	for folder != "" && !t.repositories[folder].Exists() {
		folder = git.Parent(folder)
	}
	return folder
}

// withoutConflicts keeps one side of each unmerged file.
func withoutConflicts(entries []git.IndexEntry) []git.IndexEntry {
	entries = slices.CompactFunc(entries, func(a, b git.IndexEntry) bool { return a.Path == b.Path })
	for i := range entries {
		entries[i].Conflict = 0
	}
	return entries
}
