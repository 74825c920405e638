package pipeline

import (
	"cmp"
	"context"
	"fmt"

	"example.com/verify/internal/serve/ci"
	"example.com/verify/internal/usage"
)

// AutoBase is the [Options.Base] that takes the base from the CI job's environment, or
// else from the default branch of origin. Finding none is an error.
const AutoBase = "auto"

// askedBase returns the base that was asked for, or the commit that [AutoBase] stands for.
func (v *verification) askedBase(ctx context.Context) (string, error) {
	if v.opts.Base != AutoBase {
		return v.opts.Base, nil
	}
	found, err := ci.FindBase(v.ws.Env)
	if err != nil {
		return "", fmt.Errorf("--base auto: %w", err)
	}
	for _, rev := range found.Revisions {
		commit, missing := v.ws.Repo.MergeBase(ctx, rev)
		if missing != nil {
			err = cmp.Or(err, missing)
			continue
		}
		note := fmt.Sprintf("compared with %.12s, from %s", commit, found.What)
		if commit == v.tree.Head {
			note += "; that is HEAD itself, so no commit is compared"
		}
		v.notes = append(v.notes, note)
		return commit, nil
	}
	err = cmp.Or(err, usage.Errorf("the job's environment does not name it"))
	return "", fmt.Errorf("--base auto means %s here: %w\nhint: fetch it, or give --base a revision", found.What, err)
}
