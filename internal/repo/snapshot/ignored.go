package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"example.com/verify/internal/repo/git"
)

// ignored is [Worktree.Ignored].
func (all *scopes) ignored(ctx context.Context, paths []string, overlay fs.FS) (map[string]bool, error) {
	ignored := map[string]bool{}
	untracked, err := all.untrackedByScope(ctx, paths)
	if err != nil {
		return nil, err
	}
	for s, paths := range untracked {
		for len(paths) > 0 {
			if paths, err = all.rules(s, overlay).collectIgnored(ctx, paths, ignored); err != nil {
				return nil, fmt.Errorf("match ignore rules: %w", err)
			}
		}
	}
	return ignored, nil
}

// rules are the ignore rules of a scope, for paths of the project.
type rules struct {
	*git.IgnoreRules
	folder string
}

func (all *scopes) rules(s *scope, overlay fs.FS) rules {
	if overlay != nil && s.folder != "" {
		overlay, _ = fs.Sub(overlay, strings.TrimSuffix(s.folder, "/"))
	}
	return rules{folder: s.folder, IgnoreRules: &git.IgnoreRules{
		Repository: s.Repository, ExcludesFile: s.config.ExcludesFile, Standalone: s.wholeProjectIgnored,
		Overlay: overlay, TempDir: all.tempDir,
	}}
}

func (m rules) Match(ctx context.Context, paths []string) ([]bool, error) {
	inScope := make([]string, len(paths))
	for i, path := range paths {
		inScope[i] = path[len(m.folder):]
	}
	return m.IgnoreRules.Match(ctx, inScope)
}

// collectIgnored adds to ignored the paths that match, and closes the rules. It returns those
// that must be asked again by themselves: files that take the place of a folder.
func (m rules) collectIgnored(
	ctx context.Context, paths []string, ignored map[string]bool,
) (again []string, err error) {
	defer m.Close()
	matched, err := m.Match(ctx, paths)
	for i := range matched {
		if m.TreatedAsFolder(paths[i][len(m.folder):]) {
			again = append(again, paths[i])
		} else if matched[i] {
			ignored[paths[i]] = true
		}
	}
	if len(again) == len(paths) {
		return nil, fmt.Errorf("%q is not a clean path", paths[0])
	}
	return again, err
}

func (all *scopes) untrackedByScope(ctx context.Context, paths []string) (map[*scope][]string, error) {
	owners := map[string]*scope{}
	untracked := map[*scope][]string{}
	for _, path := range paths {
		if !filepath.IsLocal(path) || strings.ContainsRune(path, 0) {
			return nil, fmt.Errorf("match ignore rules: %q is not a path in the project", path)
		}
		s, err := all.owner(ctx, git.Parent(path), owners)
		if err != nil {
			return nil, err
		}
		if !s.tracks(path) {
			untracked[s] = append(untracked[s], path)
		}
	}
	return untracked, nil
}

// owner returns the scope that governs a folder, and notes it in known.
func (all *scopes) owner(ctx context.Context, folder string, known map[string]*scope) (s *scope, err error) {
	s = known[folder]
	if s != nil {
		return s, nil
	}
	var outer *scope
	if folder != "" {
		if outer, err = all.owner(ctx, git.Parent(folder), known); err != nil {
			return nil, err
		}
	}
	if s, err = all.at(ctx, folder, outer); err != nil {
		return nil, err
	}
	if s == nil {
		s = outer
	} else if outer != nil && !outer.tracks(folder) {
		// A clone inside an ignored folder is ignored with it.
		m := all.rules(outer, nil)
		defer m.Close()
		matched, err := m.Match(ctx, []string{folder})
		if err != nil {
			return nil, err
		}
		if matched[0] {
			s = outer
		}
	}
	known[folder] = s
	return s, nil
}

// checkProjectIgnored finds out whether the repository around the project ignores
// all of it, as one that keeps a home folder's dotfiles does.
func (all *scopes) checkProjectIgnored(ctx context.Context, s *scope) error {
	for folder := s.Prefix; folder != ""; {
		folder = git.Parent(folder)
		s.stamps.Add(filepath.Join(s.Top, folder, ".gitignore"))
	}
	questions := []string{""} // the project's folder
	if len(s.tracked) == 0 {
		questions = append(questions, "any-new-file")
	}
	m := all.rules(s, nil)
	defer m.Close()
	matched, err := m.Match(ctx, questions)
	if err != nil {
		return err
	}
	s.wholeProjectIgnored = matched[0] || matched[len(matched)-1]
	return nil
}
