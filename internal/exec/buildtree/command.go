package buildtree

import (
	"context"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/repo/stamp"
	"example.com/verify/result"
)

// A Command is one run of a stage in a tree: [Tree.Begin], then [Command.Changes], then [Command.End].
type Command struct {
	tree  *Tree
	stage Stage
	began time.Time
	// uses holds the project paths that it used. It is nil if that is not known.
	uses    trace.Uses
	changes []Change
	// overlapped are the commands that ran at the same time.
	overlapped []*Command
	// touched are the project's files that it wrote, if only to restore them.
	touched []string
	// foreignReads are the files that it read, and that neither the project nor it nor its needs put there.
	// Each has its owner at that time, or "" if a command that still ran had made it.
	foreignReads map[string]string
	// removed are the files of the stage's last run that went as this one began.
	// cleared are all that went before it, if its outputs stayed.
	removed, cleared []string
	// staleTimes is that of the tree's index as it began.
	staleTimes bool
}

// A Change is what a command did to one path.
type Change struct {
	Path string
	Kind result.ChangeKind
	// Source means that the path is one of the sources. Ignored means that it is an
	// ignored file from the project. With neither, a stage made it.
	Source, Ignored bool
	// Same means that a source was written, and holds the same bytes again. ModeOnly means that only its mode differs.
	Same, ModeOnly bool
	// Folder means that it is, or was, an empty folder.
	Folder bool

	stamp stamp.Stamp
}

// Begin readies the tree for a stage. It removes what the stage's last run left outside its outputs.
// Commands may run together only if they have the same Secrets, Hide and AsCommitted.
func (t *Tree) Begin(ctx context.Context, stage Stage) (*Command, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := &Command{tree: t, stage: stage, overlapped: slices.Clone(t.running)}
	if err := c.clear(ctx); err != nil {
		return nil, Failure("prepare", err)
	}
	if len(t.running) == 0 {
		if err := t.showView(ctx, stage.gitView()); err != nil {
			return nil, Failure("prepare", err)
		}
		if err := t.hideAndAddSecrets(ctx, stage); err != nil {
			return nil, Failure("prepare", err)
		}
	}
	c.began, c.staleTimes = time.Now(), t.index.StaleTimes
	for _, other := range t.running {
		other.overlapped = append(other.overlapped, c)
	}
	t.running = append(t.running, c)
	return c, nil
}

// clear removes the stage's files that it may not start with.
func (c *Command) clear(ctx context.Context) error {
	t, stage := c.tree, c.stage
	r := t.index.Stages[stage.Name]
	if r == nil {
		return nil
	}
	t.index.clearKey(stage.Name)
	r.Invalid, r.EditedSources = r.Invalid || r.EditedSources, false
	if len(r.Built) > 0 && !r.Invalid {
		left := 0
		for name, e := range t.index.Files {
			if e.Stamp != 0 && r.Built.has(name) {
				left++
			}
		}
		r.Invalid = left < len(r.Built)
	}
	for name, e := range t.index.Files {
		isStale := e.Owner == stage.Name && (r.Invalid || e.Suspect || !stage.Outputs.Match(name))
		// A folder with the files of others cannot go, so the command would not be seen to make it again.
		if isStale && !t.hasFilledFolder(name) {
			c.removed = append(c.removed, name)
		}
	}
	if r.Invalid {
		r.Invalid, r.Sources, r.Built, r.Versions, t.index.dirty = false, nil, nil, nil, true
	} else if len(stage.Outputs) > 0 {
		c.cleared = slices.Concat(c.removed, r.Cleared)
	}
	r.Cleared = nil
	return t.revert(ctx, c.removed)
}

// ClearAhead removes the new files that some stages left outside their outputs, as [Tree.Begin] will when they
// run. The stages that run before them then find no more than in a fresh checkout.
func (t *Tree) ClearAhead(ctx context.Context, stages map[string]Stage) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var stale []string
	for name, e := range t.index.Files {
		stage, runs := stages[e.Owner]
		if r := t.index.Stages[e.Owner]; runs && r != nil && e.Origin == "" && e.Stamp != emptyFolder &&
			!stage.Outputs.Match(name) {
			t.index.clearKey(e.Owner)
			r.Cleared, stale = append(r.Cleared, name), append(stale, name)
		}
	}
	if err := t.revert(ctx, stale); err != nil {
		return Failure("prepare", err)
	}
	return nil
}

// revert makes paths what they are in the project: its version of the file, or nothing.
func (t *Tree) revert(ctx context.Context, names []string) error {
	var restored, removed, folders []string
	old := map[string]stamp.Stamp{}
	for _, name := range names {
		if t.hasStageFolder(name) { // Other stages may have files there.
			folders = append(folders, name)
		} else {
			removed = append(removed, name)
		}
		if e := t.index.Files[name]; e.Origin != "" {
			restored, old[name] = append(restored, name), stamp.OfLink(filepath.Join(t.Root, name))
			t.index.StaleTimes = t.index.StaleTimes || e.isSource() && t.index.View.Committed
		} else {
			t.index.drop(name)
		}
	}
	if err := t.disk.remove(removed, folders, t.hasStageFolder); err != nil {
		return t.forget(restored, err)
	}
	if len(restored) > 0 {
		// They must be newer than anything that was built from the versions that they replace.
		if _, err := clockAfter(t.Dir, time.Now()); err != nil {
			return t.forget(restored, err)
		}
	}
	return t.copyIn(ctx, restored, old, false)
}

// hideAndAddSecrets takes out of the tree what a stage must not read, and puts in its secret files.
func (t *Tree) hideAndAddSecrets(ctx context.Context, stage Stage) error {
	if len(stage.Hide) > 0 {
		for name, e := range t.index.Files {
			if e.Origin != "" && stage.Hide.Match(name) {
				t.hidden = append(t.hidden, name)
			}
		}
		slices.Sort(t.hidden)
	}
	isInTree := func(name string) bool { return t.index.Files[name].Origin != "" }
	t.secrets = slices.DeleteFunc(slices.Clone(stage.Secrets), isInTree)
	var jobs []*copyJob
	for _, name := range t.secrets {
		secret := diskFile{name, stamp.OfLink(filepath.Join(t.Project, name))}
		jobs = append(jobs, fileJob(t.Project, t.VisibleRoot(), t.Project, secret))
	}
	if len(jobs)+len(t.hidden) == 0 {
		return nil
	}
	if err := t.remove(slices.Concat(t.hidden, t.secrets)); err != nil {
		return err
	}
	return t.create(ctx, jobs)
}

// Changes returns what the command did to the tree, sorted. uses holds the project
// paths that it used, and is nil if it was not traced.
func (c *Command) Changes(ctx context.Context, uses trace.Uses) []Change {
	t := c.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	c.uses = uses
	wrote := uses == nil
	for name, use := range uses {
		wrote = wrote || use.Writes() && !t.contents.IsToolCache(name)
	}
	if !wrote {
		return nil
	}
	onDisk, _ := t.scan(len(t.running) == 1)
	seen := make(map[string]bool, len(onDisk))
	note := func(f diskFile, e entry) {
		if c.owns(f.path) {
			c.changes = append(c.changes, t.describe(ctx, f, e))
		}
	}
	for _, f := range onDisk {
		seen[f.path] = true
		if e := t.index.Files[f.path]; e.Stamp != f.hash() {
			note(f, e)
		}
	}
	for name, e := range t.index.Files {
		if e.Stamp == 0 || seen[name] {
			continue
		}
		// A folder that is no longer empty is still there.
		if e.Stamp != emptyFolder || !stamp.OfLink(filepath.Join(t.Root, name)).Mode.IsDir() {
			note(diskFile{path: name}, e)
		}
	}
	slices.SortFunc(c.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return c.changes
}

// owns reports whether a change is this command's, and not that of another which still runs.
func (c *Command) owns(name string) bool {
	t := c.tree
	_, hidden := slices.BinarySearch(t.hidden, name)
	if hidden || slices.Contains(t.secrets, name) {
		return false
	}
	if len(t.running) == 1 {
		return true
	}
	if c.uses == nil {
		isOthersOutput := func(other *Command) bool { return other != c && other.stage.Outputs.Match(name) }
		return !slices.ContainsFunc(t.running, isOthersOutput)
	}
	if c.uses[name].Writes() {
		return true
	}
	// A folder that it moved takes its files along. One that it only made or changed the mode of does not.
	for name = path.Dir(name); name != "."; name = path.Dir(name) {
		if use := c.uses[name]; use.Moves() {
			return true
		}
	}
	return false
}

func (t *Tree) describe(ctx context.Context, f diskFile, e entry) Change {
	ch := Change{
		Path: f.path, Kind: result.Modified,
		Source: e.isSource(), Ignored: e.Origin != "" && !e.isSource(), stamp: f.stamp,
		Folder: e.Stamp == emptyFolder && !f.stamp.Exists() || f.stamp.Mode.IsDir() && e.Stamp == 0,
	}
	switch {
	case !f.stamp.Exists() || f.stamp.Mode.IsDir() && !ch.Folder:
		ch.Kind = result.Deleted
	case e.Stamp == 0 && !ch.Source:
		ch.Kind = result.Added
	case ch.Source:
		was, _ := t.contents.Sources.Lookup(f.path)
		id, err := was.ID.Format().CopyFile(ctx, io.Discard, filepath.Join(t.Root, f.path), f.stamp.Mode)
		if err == nil && id == was.ID && f.stamp.Mode.Type() == was.Mode.Type() {
			ch.ModeOnly = f.stamp.Mode.IsRegular() && f.stamp.Mode&0o100 != was.Mode&0o100
			ch.Same = !ch.ModeOnly
		}
	}
	return ch
}
