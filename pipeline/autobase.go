package pipeline

import (
	"cmp"
	"context"
	"fmt"

	"example.com/verify/internal/cienv"
	"example.com/verify/internal/usage"
)

// AutoBase is the [Options.Base] that takes the base from the CI job's environment, or
// else from the default branch of origin. Finding none is an error.
const AutoBase = "auto"

// askedBase returns the base that was asked for, or the commit that [AutoBase] stands for.
func (p *policy) askedBase(ctx context.Context, opts Options) (string, error) {
	if opts.Base != AutoBase {
		return opts.Base, nil
	}
	found, err := cienv.FindBase(p.ws.Env)
	if err != nil {
		return "", fmt.Errorf("--base auto: %w", err)
	}
	for _, rev := range found.Revisions {
		commit, missing := p.ws.Worktree.Git.MergeBase(ctx, rev)
		if missing != nil {
			err = cmp.Or(err, missing)
			continue
		}
		note := fmt.Sprintf("compared with %.12s, from %s", commit, found.What)
		if commit == p.tree.Head {
			note += "; that is HEAD itself, so no commit is compared"
		}
		p.notes = append(p.notes, note)
		return commit, nil
	}
	err = cmp.Or(err, usage.Errorf("the job's environment does not name it"))
	return "", fmt.Errorf("--base auto means %s here: %w\nhint: fetch it, or give --base a revision", found.What, err)
}
