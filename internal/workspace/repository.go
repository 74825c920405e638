package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// readChecks reads the checks of a project's own files, and those of the repository's CI if it lies in a folder.
func (w *Workspace) readChecks(
	ctx context.Context, snap *snapshot.Snapshot, p kit.Project, base string,
) (declared.Checks, error) {
	own := declared.Read(declared.Tree{Files: p.Files, Read: p.Read, OS: runtime.GOOS, Base: base})
	repo := w.Worktree.Git
	if !repo.Exists() || repo.Prefix == "" {
		return own, nil
	}
	rest := outside{repo: repo}
	if !snap.IsLive() {
		rest.commit = snap.Head
	}
	names, err := rest.list(ctx)
	if err != nil {
		return own, fmt.Errorf("look for CI files above the project: %w", err)
	}
	if !slices.ContainsFunc(names, declared.IsCIFile) {
		return own, nil
	}
	for _, name := range p.Files {
		names = append(names, repo.Prefix+name)
	}
	slices.Sort(names)
	read := func(name string) ([]byte, error) {
		if inner, inside := strings.CutPrefix(name, repo.Prefix); inside {
			return p.Read(inner)
		}
		return rest.read(ctx, name)
	}
	whole := declared.Read(declared.Tree{Files: slices.Compact(names), Read: read, OS: runtime.GOOS, Base: base})
	return own.WithRepository(whole, strings.TrimSuffix(repo.Prefix, "/")), nil
}

// outside holds the files of a repository that are not the project's, at a commit or else on disk.
type outside struct {
	repo   git.Repository
	commit string
}

// list returns their paths from the top of the repository.
func (o outside) list(ctx context.Context) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	if o.commit != "" {
		args = []string{"ls-tree", "-z", "-r", "--name-only", o.commit}
	}
	listing, err := o.repo.Client().In(o.repo.Top).Run(ctx, args...)
	isInside := func(name string) bool { return strings.HasPrefix(name, o.repo.Prefix) }
	return slices.DeleteFunc(slices.Collect(git.Records(listing)), isInside), err
}

func (o outside) read(ctx context.Context, name string) ([]byte, error) {
	if o.commit != "" {
		text, err := o.repo.Client().Run(ctx, "cat-file", "blob", o.commit+":"+name)
		return []byte(text), err
	}
	text, err := files.ReadRegular(filepath.Join(o.repo.Top, name))
	if errors.Is(err, fs.ErrNotExist) { // It is deleted, and still in the index.
		return nil, nil
	}
	return text, err
}
