package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/exec/sandbox/staging"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/secretfile"
	"example.com/verify/result"
)

// transact runs the command in the safest place that this machine offers for its
// writes: a staging layer, a scratch copy for a formatter, or else the project.
func (c *command) transact(ctx context.Context, batches [][]string) error {
	level, _ := c.Sandbox.Level(ctx)
	if c.job.Mode == Read && level != result.LevelNone {
		return c.callEach(ctx, c.Repo.Root, sandbox.ReadOnly, batches)
	}
	if _, err := c.tree(); err != nil {
		return err
	}
	defer c.authors.join(c)()
	formats := c.job.Mode == Suggest || c.job.Mode == Fix
	// Each call has a layer of its own, and a formatter's edits must be judged together.
	if level == result.LevelNamespaces && c.job.Staging && (!formats || len(batches) == 1) {
		if err := c.runStaged(ctx, batches); !errors.Is(err, sandbox.ErrNoStaging) || c.calls > 0 {
			return err
		}
	}
	if formats {
		return c.runOnCopy(ctx, batches)
	}
	return c.runDirect(ctx, batches)
}

func (c *command) runStaged(ctx context.Context, batches [][]string) error {
	for _, files := range batches {
		if err := c.stageOnce(ctx, files); err != nil || !c.goesOn() {
			return err
		}
	}
	return nil
}

func (c *command) stageOnce(ctx context.Context, files []string) error {
	since, err := staging.Now(c.Repo.Root)
	if err != nil {
		return err
	}
	exit, done, err := c.call(ctx, c.Repo.Root, sandbox.Staged, files)
	if err != nil {
		return err
	}
	defer done()
	layer, err := staging.Read(exit.Upper, c.Repo.Root)
	if err != nil {
		return err
	}
	return c.settle(context.WithoutCancel(ctx), layer, layer.Changes, since)
}

// runOnCopy gives a formatter a copy of the project, and treats that copy as its layer.
func (c *command) runOnCopy(ctx context.Context, batches [][]string) error {
	since, err := staging.Now(c.Repo.Root)
	if err != nil {
		return err
	}
	scratch, err := c.Journal.Scratch()
	if err != nil {
		return err
	}
	defer staging.Remove(scratch) //nolint:errcheck // the next run tries again
	copied := filepath.Join(scratch, filepath.Base(c.Repo.Root))
	if err := staging.Copy(copied, c.Repo.Root, c.leftOutOfCopy()); err != nil {
		return err
	}
	if err := c.repointLinks(copied); err != nil {
		return err
	}
	everything := glob.Set{"**"}
	before := gitstate.Marks(copied, everything)
	if err := c.callEach(ctx, copied, sandbox.Direct, batches); err != nil {
		return err
	}
	layer, err := staging.Read(copied, c.Repo.Root)
	if err != nil {
		return err
	}
	after := gitstate.Marks(copied, everything)
	changes := slices.DeleteFunc(layer.Changes, func(ch staging.Change) bool { return ch.Dir || before[ch.Path] == after[ch.Path] })
	for name := range before {
		if _, ok := after[name]; !ok {
			changes = append(changes, staging.Change{Path: name, Kind: result.Deleted})
		}
	}
	slices.SortFunc(changes, func(a, b staging.Change) int { return strings.Compare(a.Path, b.Path) })
	return c.settle(context.WithoutCancel(ctx), layer, changes, since)
}

// repointLinks makes a copy's absolute links into the project lead into the copy,
// or a formatter would reach the real files through them.
func (c *command) repointLinks(copied string) (err error) {
	glob.Set{"**"}.Walk(copied, func(name string, entry fs.DirEntry) {
		if entry.Type()&fs.ModeSymlink == 0 {
			return
		}
		link := filepath.Join(copied, name)
		target, _ := filepath.EvalSymlinks(link)
		if rel, ok := inside(c.Repo.Root, target); ok && !glob.Within(copied, target) {
			err = errors.Join(err, os.Remove(link), os.Symlink(filepath.Join(copied, rel), link))
		}
	})
	return err
}

// leftOutOfCopy spares a copy .git and build outputs, which may be huge. A
// formatter may live among the dependencies, so those stay.
func (c *command) leftOutOfCopy() func(string) bool {
	tree, _ := c.tree()
	program, _ := inside(c.Repo.Root, c.spec.Program)
	return func(name string) bool {
		if filepath.Base(name) == ".git" {
			return true
		}
		_, ignored := slices.BinarySearch(tree.IgnoredPaths(), name+"/")
		return ignored && !secretfile.IsDependencyFolder(name) && !glob.Within(name, filepath.ToSlash(program)) &&
			!glob.Set(c.Config.Integrity.Dependencies).Match(name)
	}
}

// settle reads the reports in a layer, and keeps or drops each of its changes.
func (c *command) settle(ctx context.Context, layer *staging.Layer, changes []staging.Change, since time.Time) error {
	if len(changes) == 0 {
		return nil
	}
	if err := c.checkRoom(); err != nil {
		return err
	}
	var paths, written []string
	for _, ch := range changes {
		if !ch.Dir {
			paths = append(paths, ch.Path)
		}
		if !ch.Dir && ch.Kind != result.Deleted {
			written = append(written, ch.Path)
		}
	}
	c.readReports(layer.FS(), written)
	ignored, err := c.Repo.Ignored(ctx, paths, layer.FS())
	if err != nil {
		return err
	}
	sorted := c.sortChanges(changes, ignored)
	before, after := os.DirFS(c.Repo.Root), layer.FS()
	sorted.forbidden = slices.DeleteFunc(sorted.forbidden, func(ch result.Change) bool { return c.dropsOnlyAMode(ch, before, after) })
	kept := false
	switch {
	case c.stopped != nil:
	case c.job.Mode == Suggest:
		c.suggest(sorted.visible, before, after)
	case c.withinBudget(sorted.visible, before, after):
		if kept, err = c.keep(ctx, layer, sorted.allowed, ignored, since); err != nil {
			return err
		}
	}
	c.writes.list(sorted.visible, kept)
	c.writes.forbid(sorted.forbidden, false)
	if kept && slices.ContainsFunc(sorted.allowed, func(ch staging.Change) bool { return !ch.Dir }) {
		c.warnOfDroppedState(sorted.state)
	}
	return nil
}

// checkRoom fails if the command may have met a full disk, and so have cut a file
// short. A formatter may have made room since, as by removing its own copy.
func (c *command) checkRoom() error {
	if c.job.Mode == Fix && strings.Contains(strings.ToLower(c.output.stderr.preview.String()), syscall.ENOSPC.Error()) {
		return c.Journal.Unusable(syscall.ENOSPC)
	}
	return c.Journal.CheckRoom()
}

// keep applies the changes, unless a person was at the same files or at the
// command's inputs: a build tool would later take stale outputs for fresh.
func (c *command) keep(ctx context.Context, layer *staging.Layer, changes []staging.Change, ignored map[string]bool, since time.Time) (bool, error) {
	if len(changes) == 0 {
		return false, nil
	}
	c.authors.Lock()
	defer c.authors.Unlock()
	if c.writes.conflicts = layer.Conflicts(changes, since); len(c.writes.conflicts) > 0 {
		return false, nil
	}
	tree, _ := c.tree()
	now, err := c.Repo.Snapshot(ctx)
	if err != nil {
		return false, err
	}
	edits := c.authors.edits(tree, now)
	if c.job.IsInput != nil {
		edits = slices.DeleteFunc(edits, func(name string) bool { return !c.job.IsInput(name) })
	}
	if c.writes.edited = edits; len(edits) > 0 {
		return false, nil
	}
	c.authors.latest = nil
	c.writes.conflicts, err = layer.Keep(changes, since)
	for _, ch := range changes {
		if !ch.Dir && !ignored[ch.Path] && !slices.Contains(c.writes.conflicts, ch.Path) {
			c.authors.claim(ch.Path)
			c.writes.wrote = true
		}
	}
	return true, err
}

// content returns a regular file's bytes, and nil for anything else.
func content(files fs.FS, name string) []byte {
	if info, err := fs.Lstat(files, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxCompared {
		return nil
	}
	data, _ := fs.ReadFile(files, name)
	return data
}
