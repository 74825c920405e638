package loop

import (
	"cmp"
	"context"
	"path/filepath"

	"example.com/verify/internal/repo/git"
)

// worktreeOf returns the worktree of the project's repository that holds dir, if one does.
func (l *Loop) worktreeOf(dir string) (found git.Worktree, ok bool) {
	dir, err := filepath.EvalSymlinks(l.ws.Abs(dir))
	if err != nil {
		return found, false
	}
	// One worktree may lie within another.
	for _, worktree := range l.ws.Worktree.Git.Worktrees() {
		if within(worktree.Top, dir) && len(worktree.Top) > len(found.Top) {
			found, ok = worktree, true
		}
	}
	return found, ok
}

// Holds reports whether dir is in the project, or in a worktree of its repository.
func (l *Loop) Holds(dir string) bool {
	_, ok := l.worktreeOf(dir)
	resolved, err := filepath.EvalSymlinks(l.ws.Abs(dir))
	return ok || err == nil && within(l.ws.Root, resolved)
}

// Follow returns the loop of the worktree that holds dir, or l itself if that is no other
// worktree of this repository. Where that worktree has no loop yet, its base is the commit
// at which it parts from the one that our work began on.
func (l *Loop) Follow(ctx context.Context, dir string) (*Loop, error) {
	worktree, ok := l.worktreeOf(dir)
	if dir == "" || !ok || worktree.Top == l.ws.Worktree.Git.Top {
		return l, nil
	}
	settings := l.ws.Settings
	settings.Root = filepath.Join(worktree.Top, filepath.FromSlash(l.ws.Worktree.Git.Prefix))
	settings.Dir = settings.Root
	other, err := Open(ctx, settings, l.rev)
	if err != nil {
		return nil, err
	}
	ours, _ := l.states.Get("loop")
	_, err = other.update(ctx, func(s *state) error {
		// A loop that is older than the worktree belongs to an earlier one at the same path.
		if s.ID != "" && !s.Used.Before(worktree.Added) {
			return nil
		}
		if ours.ID == "" {
			*s = state{} // we saw no beginning either
			return nil
		}
		return other.beginAtCommit(ctx, s, ours.Session, cmp.Or(ours.Commit, ours.Head, "HEAD"))
	})
	return other, err
}
