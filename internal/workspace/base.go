package workspace

import (
	"context"
	"strings"

	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/result"
)

// FrozenPrefix marks a base that is a frozen worktree. It cannot begin the name of a revision.
const FrozenPrefix = "frozen~"

// FindBase returns the tree that a change is compared with, and its lasting
// name: a frozen worktree, or the merge base of a revision and HEAD.
func (w *Workspace) FindBase(ctx context.Context, base string) (name string, tree *snapshot.Snapshot, err error) {
	if id, frozen := strings.CutPrefix(base, FrozenPrefix); frozen {
		tree, err = w.Worktree.Frozen.Thaw(ctx, id)
		return base, tree, err
	}
	if name, err = w.Worktree.Git.MergeBase(ctx, base); err != nil {
		return "", nil, err
	}
	tree, err = w.Worktree.At(ctx, name)
	return name, tree, err
}

// HCLAt returns the HCL of a base, or the presets that applied there.
func (w *Workspace) HCLAt(ctx context.Context, base *snapshot.Snapshot) (HCL, error) {
	sources, err := w.SourcesAt(ctx, base)
	if err != nil {
		return HCL{}, err
	}
	return w.OrPresets(ctx, HCL{Sources: sources, From: result.SourceBase}, Fixed(base))
}
