package runner

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"example.com/verify/internal/gitstate"
)

// authorship tells the writes of this run's commands from a person's edits. Its
// lock is held while changes are kept, and while the worktree is judged.
type authorship struct {
	sync.Mutex
	repo *gitstate.Repo
	logs []fs.FileInfo
	// ours holds the files that our commands wrote, as they left them.
	ours map[string]gitstate.Mark
	// company holds each command that is writing directly, with those that ran beside it.
	company map[*command][]*command
	running []*command
	// latest is the worktree as it stood at seen, unless changes have been kept since.
	latest *gitstate.Snapshot
	seen   time.Time
}

// freshFor is less than it takes a command to start, a time in which edits are its own anyway.
const freshFor = 3 * time.Millisecond

func newAuthorship(repo *gitstate.Repo, logs []fs.FileInfo) *authorship {
	return &authorship{repo: repo, logs: logs, ours: map[string]gitstate.Mark{}, company: map[*command][]*command{}}
}

// Edits returns the worktree as it stands, and for each earlier snapshot the
// files that someone other than this run's commands has written since.
func (r *Runner) Edits(ctx context.Context) (*gitstate.Snapshot, func(since *gitstate.Snapshot) []string, error) {
	now, err := r.Snapshot(ctx)
	return now, func(since *gitstate.Snapshot) []string {
		r.authors.Lock()
		defer r.authors.Unlock()
		return r.authors.edits(since, now)
	}, err
}

// Snapshot returns the worktree, never in the middle of keeping a command's changes.
func (r *Runner) Snapshot(ctx context.Context) (*gitstate.Snapshot, error) {
	r.authors.Lock()
	defer r.authors.Unlock()
	return r.authors.look(ctx)
}

func (a *authorship) look(ctx context.Context) (_ *gitstate.Snapshot, err error) {
	a.latest, err = a.repo.Snapshot(ctx)
	a.seen = time.Now()
	return a.latest, err
}

func (a *authorship) edits(since, now *gitstate.Snapshot) []string {
	return slices.DeleteFunc(gitstate.Touched(since, now), func(name string) bool {
		if left, ok := a.ours[name]; ok && left == gitstate.MarkOf(a.repo.Root, name) || a.isLog(name) {
			return true
		}
		return slices.ContainsFunc(a.running, func(c *command) bool { return c.isDirect && Footprint(c.job.Command).Match(name) })
	})
}

func (a *authorship) isLog(name string) bool {
	info, err := os.Lstat(filepath.Join(a.repo.Root, name))
	return err == nil && slices.ContainsFunc(a.logs, func(log fs.FileInfo) bool { return os.SameFile(log, info) })
}

func (a *authorship) claim(name string) {
	a.ours[name] = gitstate.MarkOf(a.repo.Root, name)
}

// join notes that a command has begun, and returns what notes its end.
func (a *authorship) join(c *command) (part func()) {
	a.Lock()
	defer a.Unlock()
	for other := range a.company {
		a.company[other] = append(a.company[other], c)
	}
	a.running = append(a.running, c)
	return func() {
		a.Lock()
		defer a.Unlock()
		a.running = slices.DeleteFunc(a.running, func(other *command) bool { return other == c })
	}
}

// enter notes that a command is about to write directly, and returns the worktree.
func (a *authorship) enter(ctx context.Context, c *command) (*gitstate.Snapshot, error) {
	a.Lock()
	defer a.Unlock()
	c.isDirect = true
	a.company[c] = slices.DeleteFunc(slices.Clone(a.running), func(other *command) bool { return other == c })
	if a.latest != nil && time.Since(a.seen) < freshFor {
		return a.latest, nil
	}
	return a.look(ctx)
}

// leave returns the worktree after a direct command, the commands that ran beside
// it, and whether any of those wrote directly too. All that changed counts as ours.
func (a *authorship) leave(ctx context.Context, c *command, before *gitstate.Snapshot) (after *gitstate.Snapshot, company []*command, shared bool, err error) {
	a.Lock()
	defer a.Unlock()
	company = a.company[c]
	delete(a.company, c)
	if after, err = a.look(ctx); err != nil {
		return nil, nil, false, err
	}
	for _, name := range gitstate.Touched(before, after) {
		a.claim(name)
	}
	return after, company, slices.ContainsFunc(company, func(other *command) bool { return other.isDirect }), nil
}
