package engine

import (
	"context"
	"slices"
	"strings"

	"example.com/verify/internal/engine/plan"
)

// chooseCommitted returns the steps to which git is to show the uncommitted work as a commit. They cannot share
// the tree with the rest. So a step that is not known to use git joins them, unless its writes would be exported.
func (r *round) chooseCommitted(ctx context.Context, steps []*Step) plan.Set {
	chosen := plan.Set{}
	asks := func(st *Step) bool { return st.AsCommitted }
	isMixed := slices.ContainsFunc(steps, asks) && slices.ContainsFunc(steps, func(st *Step) bool { return !asks(st) })
	if isMixed && !r.hasUncommittedWork(ctx) {
		return chosen
	}
	for _, st := range steps {
		chosen[st.Name] = asks(st) || isMixed && st.reruns == 0 && len(st.Writes) == 0 && !r.cache.MayUseGit(st.Name)
	}
	return chosen
}

func (r *round) hasUncommittedWork(ctx context.Context) bool {
	if !r.runner.Worktree.Git.Exists() {
		return false
	}
	sources := r.state.Sources
	head, err := r.runner.Worktree.At(ctx, sources.Head)
	return err != nil || head.Digest() != sources.Digest()
}

// sawWrongCommit reports whether a step may have come upon a commit that it did not ask for.
func (r *round) sawWrongCommit(st *Step) bool {
	if st.AsCommitted || !r.committed[st.Name] {
		return false
	}
	for name, use := range st.last.Usage.Project {
		if use.Reads() && strings.HasSuffix("/"+name, "/.git/HEAD") {
			return true
		}
	}
	return st.last.Usage.Project == nil
}
