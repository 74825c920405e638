package pipeline

import (
	"context"
	"slices"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/baseline"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/workspace"
)

// HasEditedDependencies reports whether a package that is installed in the project has been
// edited since a time. No snapshot shows that, since git ignores such files.
func (p *Pipeline) HasEditedDependencies(ctx context.Context, since time.Time) (bool, error) {
	tree, err := p.ws.Worktree.Snapshot(ctx)
	if err != nil || since.IsZero() || len(tree.IgnoredPaths()) == 0 {
		return false, err
	}
	globs := dsl.DefaultDependencies()
	if config, _, err := p.ws.LoadConfig(ctx, workspace.Fixed(tree)); err == nil {
		globs = slices.Concat(globs, config.Integrity.Dependencies)
	}
	selection := buildtree.Selection{Project: p.ws.Root, Worktree: tree, Sources: tree, Dependencies: globs}
	contents := buildtree.Select(selection)
	return len(baseline.EditedPackages(p.ws.Root, contents, since)) > 0, nil
}
