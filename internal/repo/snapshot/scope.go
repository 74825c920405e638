package snapshot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc/pool"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/stamp"
)

// A scope is the part of the project that one repository governs: the
// project's own, a submodule or a nested clone. It never changes once read.
type scope struct {
	git.Repository
	folder string // in the project

	config  git.Config
	head    string
	control string
	// These are sorted, and relative to folder.
	tracked  []string
	gitlinks []string
	sparse   []string // files and folders that are left out of the checkout on purpose
	// wholeProjectIgnored means that the enclosing repository ignores the whole project,
	// so only the project's own rules count.
	wholeProjectIgnored bool

	stamps stamp.Set
}

// scopes holds the scopes of a project that have been read. It is not safe for concurrent use.
type scopes struct {
	client   git.Client
	root     git.Repository
	tempDir  func() (string, error)
	byFolder map[string]*scope
}

func (all *scopes) abs(path string) string {
	return filepath.Join(all.root.Root(), filepath.FromSlash(path))
}

// at returns the scope that starts at a folder, or nil if the folder
// belongs to outer, the scope around it.
func (all *scopes) at(ctx context.Context, folder string, outer *scope) (*scope, error) {
	if s := all.byFolder[folder]; s != nil && s.stamps.Unchanged() {
		return s, nil
	}
	s := &scope{Repository: all.root, folder: folder, stamps: stamp.Set{Since: time.Now()}}
	if folder == "" {
		if err := all.read(ctx, s); err != nil {
			return nil, fmt.Errorf("read the repository at %s: %w", s.Top, err)
		}
		return s, nil
	}
	// As for git, a .git does not take over files that are tracked already.
	dir := all.abs(folder)
	if len(outer.trackedBelow(folder[len(outer.folder):])) > 0 || !git.HasDotGit(dir) {
		return nil, nil
	}
	if resolved, _ := filepath.EvalSymlinks(dir); resolved != dir {
		return nil, ctx.Err()
	}
	location, err := all.client.Describe(ctx, dir, dir)
	if err == nil {
		s.Repository = all.client.Open(location)
		if s.Prefix != "" {
			return nil, nil
		}
		err = all.read(ctx, s)
	}
	switch {
	case err == nil:
		return s, nil
	case contains(outer.gitlinks, strings.TrimSuffix(folder[len(outer.folder):], "/")):
		return nil, fmt.Errorf("read the submodule %s: %w", folder, err)
	default: // a stray .git, as among a test's fixtures, hides nothing
		return nil, ctx.Err()
	}
}

func (all *scopes) read(ctx context.Context, s *scope) error {
	var index string
	p := pool.New().WithErrors().WithFirstError()
	p.Go(func() (err error) {
		if s.config, err = s.Config(ctx); err == nil && s.Exists() {
			index, err = s.readIndex(ctx)
		}
		return err
	})
	if s.Exists() {
		p.Go(func() (err error) { s.head, err = s.Head(ctx); return err })
	}
	if err := p.Wait(); err != nil {
		return err
	}
	s.parseIndex(index)
	s.stamps.Add(s.config.Files...)
	s.stamps.Add(s.config.ExcludesFile)
	if s.Exists() {
		s.digestControl(ctx, index)
	}
	if s.Prefix != "" {
		if err := all.checkProjectIgnored(ctx, s); err != nil {
			return err
		}
	}
	all.byFolder[s.folder] = s
	return nil
}

func (s *scope) readIndex(ctx context.Context) (string, error) {
	args := []string{"ls-files", "-z", "--stage", "-v"}
	if s.config.SparseIndex {
		args = append(args, "--sparse") // to expand it, git would write trees
	}
	return s.Client().Run(ctx, args...)
}

// parseIndex reads records of the form "H 100644 <id> 0\t<path>".
func (s *scope) parseIndex(index string) {
	for record := range git.Records(index) {
		facts, path, _ := strings.Cut(record, "\t")
		s.tracked = append(s.tracked, path)
		if strings.HasPrefix(facts[1:], " 160000") {
			s.gitlinks = append(s.gitlinks, path)
		}
		if (facts[0] == 'S' || facts[0] == 's') && s.config.Sparse {
			s.sparse = append(s.sparse, path)
		}
	}
	s.tracked = slices.Compact(s.tracked) // a conflict has several entries
}

// trackedBelow returns the tracked paths in a folder of the scope.
func (s *scope) trackedBelow(folder string) []string {
	if folder == "" {
		return s.tracked
	}
	from, _ := slices.BinarySearch(s.tracked, folder)
	to, _ := slices.BinarySearch(s.tracked, folder[:len(folder)-1]+"0") // the byte after '/'
	return s.tracked[from:to]
}

// tracks reports whether a file of the project is tracked, or a folder holds
// anything that is.
func (s *scope) tracks(path string) bool {
	path = path[len(s.folder):]
	if name, isFolder := strings.CutSuffix(path, "/"); isFolder {
		return len(s.trackedBelow(path)) > 0 || contains(s.gitlinks, name)
	}
	return contains(s.tracked, path)
}

// digestControl sets s.control to a digest of the parts of .git that affect what git does, and stamps them.
func (s *scope) digestControl(ctx context.Context, index string) {
	own := func(name string) string { return filepath.Join(s.GitDir, name) }
	common := func(name string) string { return filepath.Join(s.CommonDir, name) }

	s.stamps.Add(own("index"), own("reftable/tables.list"), common("reftable/tables.list"),
		common("packed-refs"), common("hooks"))
	head, _ := files.ReadRegular(own("HEAD"))
	ref, attached := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: ")
	if ref == "refs/heads/.invalid" { // a reftable holds the real HEAD
		ref, _ = s.Client().Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	} else if attached {
		s.stamps.Add(common(ref))
	}

	names := []string{"config", "info/exclude", "info/attributes"}
	hooks, _ := os.ReadDir(common("hooks"))
	for _, hook := range hooks {
		if !strings.HasSuffix(hook.Name(), ".sample") {
			names = append(names, "hooks/"+hook.Name())
		}
	}
	h := sha256.New()
	seal := func(name, path string) {
		s.stamps.Add(path)
		data, _ := files.ReadRegular(path)
		fmt.Fprintf(h, "%q %o %d\n%s", name, stamp.Of(path).Mode&0o100, len(data), data)
	}
	if dotGit := filepath.Join(s.Top, ".git"); stamp.Of(dotGit).Mode.IsRegular() {
		seal(".git", dotGit)
	}
	seal("HEAD", own("HEAD"))
	seal("config.worktree", own("config.worktree"))
	for _, name := range names {
		seal(name, common(name))
	}
	_, _ = io.WriteString(h, ref+"\n"+s.head+"\n"+index)
	s.control = hex.EncodeToString(h.Sum(nil))
}
