package workspace

import (
	"context"

	"example.com/verify/dsl"
	"example.com/verify/result"
)

// A Loader loads one version of the HCL after another, as [Workspace.LoadConfig] would if it were on disk.
// It lists the project's files and detects its stacks at most once.
type Loader struct {
	w      *Workspace
	origin *origin
}

// NewLoader returns a loader for the worktree as it stands when it is first needed.
func (w *Workspace) NewLoader(ctx context.Context) *Loader {
	return &Loader{w, w.newOrigin(ctx, w.LazySnapshot(ctx), nil)}
}

// Root returns the root of the project.
func (l *Loader) Root() string { return l.w.Root }

// Load loads the sources, with the presets if they need them.
func (l *Loader) Load(sources []dsl.Source, cache *dsl.ParseCache) (*dsl.Config, error) {
	hcl, err := l.w.orPresets(HCL{Sources: sources, From: result.SourceWorktree, origin: l.origin, parseCache: cache})
	if err != nil {
		return nil, err
	}
	return l.w.Load(hcl, l.origin.tree)
}
