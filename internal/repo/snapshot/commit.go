package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"example.com/verify/internal/repo/git"
)

type treeEntry struct {
	row
	// sparse means that the worktree leaves it out on purpose.
	sparse bool
}

// A commitReader lists commits as the worktree would hold them.
type commitReader struct {
	scopes *scopes
	live   *Snapshot
}

// At returns the project as it is in a commit, where "" is the empty tree.
//
// It is the commit as this worktree would hold it. Files outside a sparse
// checkout and submodules that are not checked out are left out. A file that
// git would commit to the same blob, say by converting its line endings, has
// the ID of its bytes in the worktree.
func (w *Worktree) At(ctx context.Context, commit string) (*Snapshot, error) {
	s := &Snapshot{listing: &listing{}, content: w.content}
	if commit == "" {
		return s, nil
	}
	if !w.Git.Exists() {
		return nil, fmt.Errorf("read commit %s: the project is not in a git repository", commit)
	}
	if _, err := git.ParseID(commit); err != nil {
		id, err := w.Git.Client().Run(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{commit}")
		if err != nil {
			return nil, fmt.Errorf("read commit %s: %w", commit, err)
		}
		commit = strings.TrimSpace(id)
	}
	live, err := w.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	entries, err := commitReader{w.scopes, live}.read(ctx, commit)
	if err != nil {
		return nil, fmt.Errorf("read commit %s: %w", commit, err)
	}
	s.Head, s.listing.head, s.taken = commit, commit, live.taken
	var rows []row
	for _, e := range entries {
		if e.sparse {
			s.leftOut = append(s.leftOut, e.Path)
		} else {
			rows = append(rows, e.row)
		}
	}
	slices.Sort(s.leftOut)
	return s.derive(rows), nil
}

func (r commitReader) read(ctx context.Context, commit string) ([]treeEntry, error) {
	s, err := r.scopes.at(ctx, "", nil)
	if err != nil {
		return nil, err
	}
	return r.readTree(ctx, s, commit)
}

func (r commitReader) readTree(ctx context.Context, s *scope, commit string) ([]treeEntry, error) {
	out, err := s.Client().Run(ctx, "ls-tree", "-r", "-z", "--end-of-options", commit)
	if err != nil {
		return nil, err
	}
	var own, others []treeEntry
	for record := range git.Records(out) {
		e, err := s.parseTreeEntry(record)
		if err != nil {
			return nil, err
		}
		_, present := r.live.index(e.Path)
		switch {
		case !present && covers(s.sparse, e.Path[len(s.folder):]):
			e.sparse = true
			others = append(others, e)
		case e.Mode.IsDir():
			entries, err := r.readSubmodule(ctx, s, e)
			if err != nil {
				return nil, err
			}
			others = append(others, entries...)
		default:
			own = append(own, e)
		}
	}
	return append(own, others...), r.reconcile(ctx, s, commit, own)
}

// parseTreeEntry reads a record of the form "100644 blob <id>\t<path>". A
// submodule has the mode of a folder.
func (s *scope) parseTreeEntry(record string) (treeEntry, error) {
	facts, path, _ := strings.Cut(record, "\t")
	id, err := git.ParseID(facts[strings.LastIndexByte(facts, ' ')+1:])
	if err != nil {
		return treeEntry{}, err
	}
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git") {
			return treeEntry{}, fmt.Errorf("it holds the path %q, which git does not check out", path)
		}
	}
	file := File{Path: s.folder + path, ID: id, Mode: 0o644, Tracked: true}
	e := treeEntry{row: row{File: file, blob: blob{scope: s, id: id}}}
	switch facts[:6] {
	case "100755":
		e.Mode = 0o755
	case "120000":
		e.Mode = fs.ModeSymlink
	case "160000":
		e.Mode = fs.ModeDir
	}
	return e, nil
}

func (r commitReader) readSubmodule(ctx context.Context, outer *scope, link treeEntry) ([]treeEntry, error) {
	s, err := r.scopes.at(ctx, link.Path+"/", outer)
	if s == nil {
		return nil, err
	}
	if found, err := s.FindCommit(ctx, link.ID.String()); err != nil {
		return nil, err
	} else if found == "" {
		return nil, fmt.Errorf("the submodule %s lacks commit %s; run `git fetch origin %[2]s` in it",
			link.Path, link.ID)
	}
	return r.readTree(ctx, s, link.ID.String())
}
