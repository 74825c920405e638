package runner

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing/fstest"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/exec/sandbox/staging"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// runDirect lets the command write to the project, and finds what it did by
// comparing the worktree before and after. Nothing is ever reverted.
func (c *command) runDirect(ctx context.Context, batches [][]string) error {
	lasting := context.WithoutCancel(ctx)
	before, err := c.authors.enter(lasting, c)
	if err != nil {
		return err
	}
	reports := reportGlobs(c.job.Command)
	oldReports := gitstate.Marks(c.Repo.Root, reports)
	oldText := c.rememberWrites(before)

	callErr := c.callEach(ctx, c.Repo.Root, sandbox.Direct, batches)
	after, company, shared, err := c.authors.leave(lasting, c, before)
	if callErr != nil || err != nil {
		return cmp.Or(callErr, err)
	}

	written := gitstate.Marks(c.Repo.Root, reports)
	maps.DeleteFunc(written, func(name string, now gitstate.Mark) bool { return oldReports[name] == now })
	c.readReports(os.DirFS(c.Repo.Root), slices.Sorted(maps.Keys(written)))

	var changes []staging.Change
	for _, ch := range gitstate.Diff(before, after) {
		theirs := slices.ContainsFunc(company, func(other *command) bool { return other.mayWrite(ch.Path) || other.isOwnReport(ch.Path) })
		if c.mayWrite(ch.Path) || !theirs && !c.authors.isLog(ch.Path) {
			changes = append(changes, staging.Change{Path: ch.Path, Kind: ch.Kind})
		}
	}
	if before.Control() != after.Control() {
		changes = append(changes, staging.Change{Path: ".git", Kind: result.Modified})
	}
	sorted := c.sortChanges(changes, nil)
	c.writes.wrote = len(gitstate.Touched(before, after)) > 0
	c.writes.list(sorted.visible, true)
	c.withinBudget(sorted.visible, oldText, os.DirFS(c.Repo.Root))
	if shared {
		c.blameRun(sorted.forbidden)
	} else {
		c.writes.forbid(sorted.forbidden, true)
	}
	return nil
}

// blameRun notes forbidden changes that a command running at the same time may have made.
func (c *command) blameRun(changes []result.Change) {
	for _, ch := range changes {
		c.writes.stray = append(c.writes.stray, commandProblem(result.Kind(result.CodeWorkspaceMutated), ch.Path,
			fmt.Sprintf("one of the stages that ran together %s this file, which no writes allow; run them one at a time to see which", ch.Kind)))
	}
}

// rememberWrites copies the files that the command may change, if their changed
// lines will have to be counted.
func (c *command) rememberWrites(tree *gitstate.Snapshot) fs.FS {
	texts := fstest.MapFS{}
	if c.job.Limits.ChangedLines == nil {
		return texts
	}
	for _, file := range tree.Files() {
		if c.mayWrite(file.Path) {
			texts[file.Path] = &fstest.MapFile{Data: content(os.DirFS(c.Repo.Root), file.Path)}
		}
	}
	return texts
}

func reportGlobs(cmd dsl.Command) glob.Set {
	var globs glob.Set
	for _, report := range cmd.Reports {
		globs = append(globs, report.Glob)
	}
	return globs
}

// Footprint returns the globs of all that a command is expected to write. Two
// commands whose footprints overlap must not run at the same time.
func Footprint(cmd dsl.Command) glob.Set {
	return slices.Concat(cmd.Writes, reportGlobs(cmd))
}
