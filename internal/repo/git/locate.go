package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/files"
)

// A Location says where a repository is. With no repository, only Top and Format are set.
type Location struct {
	// Top is the top of the worktree, and has no links in it.
	Top string
	// Prefix leads from Top to the project root: "" or "sub/dir/".
	Prefix            string
	GitDir, CommonDir string
	Format            Format
}

// Exists reports whether there is a repository.
func (l Location) Exists() bool { return l.GitDir != "" }

// Root returns the project root.
func (l Location) Root() string { return filepath.Join(l.Top, filepath.FromSlash(l.Prefix)) }

// A Repository is a location, with the git that answers questions about it.
type Repository struct {
	Location
	git Client
}

// Open returns the repository at a known location.
func (g Client) Open(l Location) Repository { return Repository{l, g} }

// Client returns a git that works on this repository, from the project root.
func (r Repository) Client() Client {
	if !r.Exists() {
		return r.git.In(r.Top).With("GIT_DIR=" + os.DevNull)
	}
	return r.git.In(r.Root()).With("GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Top)
}

// Locate finds the repository that holds root. It looks for .git itself, because git passes
// over a damaged one as if it were not there. describe is [Client.Describe], or a cache of it.
//
// The place of root decides, and not what a hook inherits. GIT_DIR counts
// only beside a GIT_WORK_TREE that holds root and has no .git.
func (g Client) Locate(
	ctx context.Context, root string, env []string,
	describe func(ctx context.Context, top, root string) (Location, error),
) (Location, error) {
	gitDir := environ.Get(env, "GIT_DIR")
	workTree, _ := filepath.EvalSymlinks(environ.Get(env, "GIT_WORK_TREE"))
	ceilings := filepath.SplitList(environ.Get(env, "GIT_CEILING_DIRECTORIES"))
	for dir := root; ; dir = filepath.Dir(dir) {
		switch above := filepath.Dir(dir); {
		case HasDotGit(dir):
			return describe(ctx, dir, root)
		case dir == workTree && filepath.IsAbs(gitDir):
			return g.With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir).Describe(ctx, dir, root)
		case above == dir || slices.Contains(ceilings, above):
			return Location{Top: root, Format: SHA1}, nil
		}
	}
}

// HasDotGit reports whether dir has a .git. It passes over an empty folder, which sandboxes leave behind.
func HasDotGit(dir string) bool {
	dotGit := filepath.Join(dir, ".git")
	info, err := os.Stat(dotGit)
	if err != nil || !info.IsDir() {
		return err == nil && info.Mode().IsRegular()
	}
	entries, err := os.ReadDir(dotGit)
	return err != nil || len(entries) > 0
}

// Describe asks git about the repository at top, and no other.
func (g Client) Describe(ctx context.Context, top, root string) (Location, error) {
	out, err := g.In(top).With("GIT_CEILING_DIRECTORIES="+filepath.Dir(top)).Run(ctx,
		"rev-parse", "--show-object-format", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
	if err != nil {
		return Location{}, fmt.Errorf("open the repository at %s: %w", top, err)
	}
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if len(lines) != 4 {
		return Location{}, fmt.Errorf("open the repository at %q: its path has a line break; rename it", top)
	}
	l := Location{
		Top:       filepath.Clean(lines[1]),
		GitDir:    filepath.Clean(lines[2]),
		CommonDir: resolve(top, lines[3]),
		Format:    SHA1,
	}
	if lines[0] == "sha256" {
		l.Format = SHA256
	}
	below, err := filepath.Rel(l.Top, root)
	if err != nil || !filepath.IsLocal(below) {
		return Location{}, fmt.Errorf("open the repository at %s: its worktree is %s; check core.worktree", top, l.Top)
	}
	if below != "." {
		l.Prefix = filepath.ToSlash(below) + "/"
	}
	return l, nil
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// Dirs lists the absolute paths that git reads the repository from.
func (l Location) Dirs() []string {
	if !l.Exists() {
		return nil
	}
	dirs := []string{l.GitDir, l.CommonDir}
	if HasDotGit(l.Top) {
		dirs = append(dirs, filepath.Join(l.Top, ".git"))
	}
	dirs = append(dirs, alternates(filepath.Join(l.CommonDir, "objects"))...)
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// alternates lists the object folders that one borrows from, directly or through others.
func alternates(objects string) []string {
	found := []string{objects}
	for i := 0; i < len(found); i++ {
		list, _ := files.ReadRegular(filepath.Join(found[i], "info", "alternates"))
		for line := range strings.SplitSeq(string(list), "\n") {
			if unquoted, err := strconv.Unquote(line); err == nil {
				line = unquoted
			}
			dir, err := filepath.EvalSymlinks(resolve(found[i], line))
			if err == nil && line != "" && line[0] != '#' && !slices.Contains(found, dir) {
				found = append(found, dir)
			}
		}
	}
	return found[1:]
}
