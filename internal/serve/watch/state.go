package watch

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/files"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/repo/stamp"
	"example.com/verify/internal/workspace"
	"example.com/verify/result"
)

// A state is the project at one moment, as far as a change to it calls for a run.
type state struct {
	ws *workspace.Workspace
	// worktree has every file that git does not ignore, and sources lacks those that our own output goes to.
	worktree, sources *snapshot.Snapshot
	// graph has no stage if the HCL does not load.
	graph *plan.Graph
	// writes holds each stage's globs of what it copies to the project.
	writes []glob.Set
	// others holds the stamps of what else a run depends on: the ignored files that stages name,
	// the folders of installed packages, and an HCL file outside the project. The paths are absolute.
	others map[string]stamp.Hash
}

func readState(ctx context.Context, ws *workspace.Workspace) (*state, error) {
	worktree, err := ws.Worktree.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	config, _, err := ws.LoadConfig(ctx, workspace.Fixed(worktree))
	if err != nil {
		config = &dsl.Config{} // the run says what is wrong
	}
	s := &state{ws: ws, worktree: worktree, graph: plan.NewGraph(config.Stages), others: map[string]stamp.Hash{}}
	s.sources = worktree.Without(func(file snapshot.File) bool { return !file.Tracked && ws.IsLog(file.Path) })
	for _, stage := range s.graph.Stages {
		if !stage.Fixes {
			s.writes = append(s.writes, stage.Writes)
		}
	}
	contents := buildtree.Select(buildtree.Selection{
		Project: ws.Root, Worktree: worktree, Sources: s.sources, Stages: s.graph.Stages,
		Dependencies: slices.Concat(dsl.DefaultDependencies(), config.Integrity.Dependencies),
	})
	for _, name := range slices.Concat(contents.Named, contents.NamedSecrets(), contents.Dependencies, config.Files) {
		if _, isSource := worktree.Lookup(name); !isSource {
			s.addOther(filepath.Join(ws.Root, name))
		}
	}
	if ws.Config != "" {
		s.addOther(ws.Config)
	}
	return s, nil
}

func (s *state) addOther(path string) { s.others[path] = stamp.Of(path).Hash() }

// editsSince returns the sources that have changed, less those that a stage may have written.
func (s *state) editsSince(before *state) []string {
	return slices.DeleteFunc(s.sourcesChangedSince(before), func(name string) bool {
		return slices.ContainsFunc(before.writes, func(writes glob.Set) bool { return writes.Match(name) })
	})
}

func (s *state) sourcesChangedSince(before *state) (names []string) {
	for _, change := range snapshot.Diff(before.sources, s.sources) {
		names = append(names, change.Path)
	}
	return names
}

// changesSince names all that has changed. With no run in between, none of it is a stage's doing.
func (s *state) changesSince(before *state) []string {
	names := s.sourcesChangedSince(before)
	paths := slices.Concat(slices.Collect(maps.Keys(s.others)), slices.Collect(maps.Keys(before.others)))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if s.others[path] != before.others[path] {
			names = append(names, s.relative(path))
		}
	}
	if len(names) == 0 && s.worktree.Head != before.worktree.Head {
		return []string{"HEAD"}
	}
	return names
}

func (s *state) relative(path string) string {
	if name, err := filepath.Rel(s.ws.Root, path); err == nil {
		return filepath.ToSlash(name)
	}
	return path
}

// isSubjectOf reports whether a run ended on this state. A log in the project
// keeps growing, so with one the digests say nothing, and the edits alone count.
func (s *state) isSubjectOf(run *result.Run) bool {
	hasLog := len(s.sources.Files()) < len(s.worktree.Files())
	return s.worktree.Head == run.Git.After.Head && (hasLog || s.worktree.Digest() == run.Git.After.Digest)
}

// folders returns those in which a change may matter. Empty ones count, since a file may come to lie there.
func (s *state) folders() []string {
	var folders []string
	_ = filepath.WalkDir(s.ws.Root, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.IsDir() {
			return nil
		}
		if entry.Name() == ".git" || path != s.ws.Root && s.worktree.Ignores(s.relative(path)) {
			return fs.SkipDir
		}
		folders = append(folders, path)
		return nil
	})
	for path := range s.others {
		// A folder can be watched under one name only.
		folders = append(folders, files.RealPath(filepath.Dir(path)))
		if stamp.Of(path).Mode.IsDir() {
			folders = append(folders, files.RealPath(path))
		}
	}
	if repository := s.ws.Worktree.Git; repository.Exists() {
		folders = append(folders, repository.GitDir) // a commit or a checkout writes here
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// mayMatter is false for a file that is known to be ignored and unused, such as a server's log.
func (s *state) mayMatter(path string) bool {
	_, isOther := s.others[path]
	_, isInOther := s.others[filepath.Dir(path)]
	name := s.relative(path)
	return isOther || isInOther || !s.worktree.Ignores(name) && !s.ws.IsLog(name)
}
