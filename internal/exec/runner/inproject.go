package runner

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/result"
)

// runInProject runs a command in the person's own folder: one that only reads, or one with
// staging = false. What it changes is found by comparing snapshots, and is never undone.
func (c *command) runInProject(ctx, uncancelled context.Context) error {
	if level, _ := c.Sandbox.Level(ctx); c.job.Mode == Read && level != result.LevelNone {
		return c.start(ctx)
	}
	before, err := c.Worktree.Snapshot(uncancelled)
	if err != nil {
		return err
	}
	w, onDisk := c.writes, treeContent(os.DirFS(c.Worktree.Root))
	old := map[string]content{}
	for _, file := range before.Files() {
		if c.job.Limits.ChangedLines != nil && w.mayExport(file.Path) {
			old[file.Path] = onDisk(file.Path)
		}
	}
	startErr := c.start(ctx)
	after, err := c.Worktree.Snapshot(uncancelled)
	if err = cmp.Or(startErr, err); err != nil {
		return err
	}
	changes := slices.DeleteFunc(snapshot.Diff(before, after), func(ch result.Change) bool { return c.IsLog(ch.Path) })
	if before.Control() != after.Control() {
		w.forbid(result.Change{Path: ".git", Kind: result.Modified}, true)
	}
	var allowed []result.Change
	for _, ch := range changes {
		w.exported = append(w.exported, ch.Path)
		switch file, _ := before.Lookup(ch.Path); {
		case w.mayExport(ch.Path) || w.isOutput(ch.Path):
			allowed = append(allowed, ch)
		case file.Tracked || !w.isReport(ch.Path):
			w.forbid(ch, true)
		}
	}
	w.list(allowed, true)
	w.withinBudget(allowed, func(name string) content { return old[name] }, onDisk)
	return nil
}

// restOfRepository is [sandbox.Spec.Rest]. A command that only reads does without,
// since the catalog keeps git to the project.
func (c *command) restOfRepository(ctx context.Context) (*sandbox.RestOfRepository, error) {
	repo := c.Worktree.Git
	if c.job.Tree != nil || c.job.Mode == Read || repo.Prefix == "" {
		return nil, nil
	}
	entries, err := repo.Index(ctx, "")
	if err != nil {
		return nil, err
	}
	sources, err := c.sources()
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		name, inProject := strings.CutPrefix(e.Path, repo.Prefix)
		if file, _ := sources.Lookup(name); !inProject {
			entries[i].Absent = true
		} else if file.ID == e.ID {
			entries[i].Stamp = sources.Stamp(name)
		}
	}
	return &sandbox.RestOfRepository{
		Top: repo.Top, IndexFile: filepath.Join(repo.GitDir, "index"),
		Index: repo.Format.EncodeIndex(entries, os.Geteuid(), os.Getegid()),
	}, nil
}
