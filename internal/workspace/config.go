package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"example.com/verify/dsl"
	"example.com/verify/internal/catalogs"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/usage"
	"example.com/verify/parsers"
	"example.com/verify/result"
	"example.com/verify/verifiers"
)

const (
	mainFile = "verify.hcl"
	// maxConfigRead is past the size that dsl refuses, and ends the reading of a device.
	maxConfigRead = 2 << 20
)

// HCL is a configuration that has not been loaded yet.
type HCL struct {
	Sources []dsl.Source
	From    result.ConfigSource
	// origin is the tree that it was read from, in which its use blocks find their projects.
	origin *origin
	// parseCache may be nil.
	parseCache *dsl.ParseCache
}

// A Tree gives the state of the project that a configuration is loaded for. It
// is called only if the configuration depends on the project's files.
type Tree func() (*snapshot.Snapshot, error)

// LazySnapshot returns the worktree as it stands when first asked for.
func (w *Workspace) LazySnapshot(ctx context.Context) Tree {
	return sync.OnceValues(func() (*snapshot.Snapshot, error) { return w.Worktree.Snapshot(ctx) })
}

// Fixed returns a tree that is already known.
func Fixed(snap *snapshot.Snapshot) Tree {
	return func() (*snapshot.Snapshot, error) { return snap, nil }
}

// LoadConfig returns the worktree's configuration: its own HCL, or else the presets.
func (w *Workspace) LoadConfig(ctx context.Context, tree Tree) (*dsl.Config, HCL, error) {
	sources, err := w.Sources()
	if err != nil {
		return nil, HCL{}, err
	}
	hcl, err := w.OrPresets(ctx, HCL{Sources: sources, From: result.SourceWorktree}, tree)
	if err != nil {
		return nil, HCL{}, err
	}
	config, err := w.Load(hcl, tree)
	return config, hcl, err
}

// Load loads HCL for a tree. If the HCL is another tree's, its stacks give the stages that they
// gave there and those that are new in this one, and the checks that either tree's files declare.
func (w *Workspace) Load(hcl HCL, tree Tree) (*dsl.Config, error) {
	if hcl.origin == nil {
		hcl.origin = w.newOrigin(context.Background(), tree, nil)
	}
	config, survey, err := w.load(hcl, hcl.origin, tree)
	if err != nil || survey == nil {
		return config, err
	}
	here, err := hcl.origin.movedTo(tree)
	if err != nil || here == hcl.origin {
		return config, err
	}
	now, surveyNow, err := w.load(hcl, here, tree)
	if errors.As(err, new(*dsl.Error)) {
		config.Problems = nil // They were the other tree's.
		return config, nil    // A project is gone, and its stages will say so.
	} else if err != nil {
		return nil, err
	}
	verifiers.Merge(config, survey, now, surveyNow)
	return config, nil
}

// load also returns the survey of the origin, if the HCL uses a stack.
func (w *Workspace) load(hcl HCL, from *origin, tree Tree) (*dsl.Config, *verifiers.Survey, error) {
	return verifiers.Load(hcl.Sources, from.survey, dsl.Options{
		Vars: w.Vars, Parsers: parsers.Names(), Catalogs: catalogs.FS(), ParseCache: hcl.parseCache,
		Files: func() ([]string, error) {
			snap, err := tree()
			if err != nil {
				return nil, err
			}
			return snap.Paths(), nil
		},
	})
}

// OrPresets completes HCL that has neither a verify.hcl nor a stage with the
// presets of the stacks in the tree, which is the one that the HCL was read from.
func (w *Workspace) OrPresets(ctx context.Context, hcl HCL, tree Tree) (HCL, error) {
	hcl.origin = w.newOrigin(ctx, tree, nil)
	return w.orPresets(hcl)
}

func (w *Workspace) orPresets(hcl HCL) (HCL, error) {
	if w.Config != "" || slices.ContainsFunc(hcl.Sources, func(s dsl.Source) bool { return s.Name == mainFile }) {
		return hcl, nil
	}
	if len(hcl.Sources) > 0 {
		if own, err := w.Load(hcl, hcl.origin.tree); err != nil || len(own.Stages) > 0 {
			return hcl, err
		}
	}
	presets, err := hcl.origin.presets()
	if err != nil || len(presets.Sources) == 0 {
		return hcl, err
	}
	if len(hcl.Sources) > 0 {
		presets.Sources = slices.Concat(presets.Sources[:1], hcl.Sources) // the project has chosen its own profiles
	}
	return presets, nil
}

// Presets returns the stages and then the profiles for the stacks in a tree, or nothing.
func (w *Workspace) Presets(ctx context.Context, tree Tree) (HCL, error) {
	return w.newOrigin(ctx, tree, nil).presets()
}

func (o *origin) presets() (HCL, error) {
	survey, err := o.survey()
	if err != nil {
		return HCL{}, err
	}
	return HCL{Sources: survey.Presets(), From: result.SourcePresets, origin: o}, nil
}

// Sources reads the HCL on disk. Names are relative to the root, where the file lies inside it.
func (p Project) Sources() ([]dsl.Source, error) {
	dir, only := p.configLocation()
	if only == "" {
		sources, err := dsl.Read(os.DirFS(dir))
		if err == nil && len(sources) == 0 && p.Config != "" {
			err = usage.Errorf("--config: there is no %s in %s", mainFile, dir)
		}
		return p.withProjectPaths(dir, sources), err
	}
	file, err := os.Open(p.Config)
	if err != nil {
		return nil, usage.Errorf("--config: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxConfigRead))
	if err != nil {
		return nil, usage.Errorf("--config: %w", err)
	}
	sources, err := dsl.WithModules(os.DirFS(dir), []dsl.Source{{Name: only, Text: text}})
	return p.withProjectPaths(dir, sources), err
}

// SourcesAt reads the HCL as it is in a snapshot. A --config outside the project
// is the caller's own, and the same at every revision.
func (w *Workspace) SourcesAt(ctx context.Context, snap *snapshot.Snapshot) ([]dsl.Source, error) {
	dir, only := w.configLocation()
	folder, err := filepath.Rel(w.Root, dir)
	if err != nil || !filepath.IsLocal(folder) {
		return w.Sources()
	}
	files := snapshotFS{ctx: ctx, w: w, snap: snap, folder: filepath.ToSlash(folder)}
	if only == "" {
		sources, err := dsl.Read(files)
		return w.withProjectPaths(dir, sources), err
	}
	text, err := fs.ReadFile(files, only)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	sources, err := dsl.WithModules(files, []dsl.Source{{Name: only, Text: text}})
	return w.withProjectPaths(dir, sources), err
}

func (w *Workspace) readThroughLink(ctx context.Context, snap *snapshot.Snapshot, file snapshot.File) ([]byte, error) {
	text, err := snap.ReadFile(ctx, file.Path)
	if err != nil || file.Mode&fs.ModeSymlink == 0 {
		return text, err
	}
	return snap.ReadFile(ctx, path.Join(path.Dir(file.Path), string(text)))
}

// configLocation returns the folder of the HCL and, if --config names a file that
// stands alone, that file. A verify.hcl never does: its neighbours come with it.
func (p Project) configLocation() (dir, only string) {
	if p.Config == "" {
		return p.Root, ""
	}
	dir, only = filepath.Split(p.Config)
	if info, err := os.Stat(p.Config); err == nil && info.IsDir() {
		dir, only = p.Config, ""
	} else if err == nil && only == mainFile {
		only = ""
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return dir, only
}

func (p Project) withProjectPaths(dir string, sources []dsl.Source) []dsl.Source {
	for i, source := range sources {
		name := filepath.Join(dir, source.Name)
		if rel, err := filepath.Rel(p.Root, name); err == nil && filepath.IsLocal(rel) {
			name = rel
		}
		sources[i].Name = filepath.ToSlash(name)
	}
	return sources
}
