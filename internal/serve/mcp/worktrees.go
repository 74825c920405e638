package mcp

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"example.com/verify/agentcmds"
	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/serve/loop"
	"example.com/verify/internal/show"
)

// A worktree is the project as one checkout of its repository has it.
type worktree struct {
	loop    *loop.Loop
	catalog *agentcmds.Catalog
}

// worktrees keeps track of where the agent works. A client may move it to another
// worktree and tell the server nothing, so the server asks rather than guesses.
type worktrees struct {
	home worktree
	// known are the worktrees that were there before the work began.
	known []git.Worktree
	// named is the one that the last call of verify gave, or nil.
	named atomic.Pointer[worktree]
}

func openWorktrees(ctx context.Context, l *loop.Loop) (*worktrees, error) {
	home, err := openWorktree(ctx, l)
	// A server that restarts in the middle of the work finds the agent's worktree already there.
	began := l.OpenSince()
	known := slices.DeleteFunc(home.all(), func(w git.Worktree) bool { return !began.IsZero() && w.Added.After(began) })
	return &worktrees{home: home, known: known}, err
}

func openWorktree(ctx context.Context, l *loop.Loop) (worktree, error) {
	settings := l.Workspace().Settings
	settings.Root = l.Workspace().Root
	catalog, err := agentcmds.Open(ctx, settings)
	return worktree{loop: l, catalog: catalog}, err
}

// choose returns the worktree that holds folder, which the other tools then use too.
func (ws *worktrees) choose(ctx context.Context, folder string) (worktree, error) {
	if folder == "" {
		err := ws.checkNoneAdded()
		if err == nil {
			ws.named.Store(nil)
		}
		return ws.home, err
	}
	if !ws.home.loop.Holds(folder) {
		return worktree{}, fmt.Errorf("%q is no folder of this project, or of a worktree of its repository", folder)
	}
	l, err := ws.home.loop.Follow(ctx, folder)
	if err != nil {
		return worktree{}, err
	}
	tree, err := openWorktree(ctx, l)
	if err == nil {
		ws.named.Store(&tree)
	}
	return tree, err
}

// chosen is last, but fails if the agent may have moved and has not said where.
func (ws *worktrees) chosen() (worktree, error) {
	if ws.named.Load() != nil {
		return ws.last(), nil
	}
	return ws.home, ws.checkNoneAdded()
}

// last returns the worktree that was last verified.
func (ws *worktrees) last() worktree {
	if named := ws.named.Load(); named != nil {
		return *named
	}
	return ws.home
}

func (ws *worktrees) checkNoneAdded() error {
	var added []string
	for _, w := range ws.home.all() {
		if !slices.Contains(ws.known, w) && w.Top != ws.home.loop.Workspace().Worktree.Git.Top {
			added = append(added, w.Top)
		}
	}
	if len(added) == 0 {
		return nil
	}
	return fmt.Errorf("a git worktree was added (%s), and this server began in %s; "+
		"call verify with your working folder as its argument folder", show.List(added), ws.home.loop.Workspace().Root)
}

func (w worktree) all() []git.Worktree { return w.loop.Workspace().Worktree.Git.Worktrees() }

// locationNote says which worktree a verdict is about, if there are several.
func (w worktree) locationNote() []string {
	if len(w.all()) < 2 {
		return nil
	}
	const format = "This is about %q. If you work in another worktree, call verify with that as folder."
	return []string{fmt.Sprintf(format, w.loop.Workspace().Root)}
}
