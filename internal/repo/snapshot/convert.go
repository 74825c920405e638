package snapshot

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/stamp"
)

// reconcile gives each entry of a commit the ID and mode of the file in the
// worktree, where git would see no difference between the two.
func (r commitReader) reconcile(ctx context.Context, s *scope, commit string, entries []treeEntry) error {
	var differing []*treeEntry
	for i := range entries {
		e := &entries[i]
		at, present := r.live.index(e.Path)
		regular := e.Mode.IsRegular()
		if present {
			e.Mode = s.config.ModeInWorktree(e.Mode, r.live.files[at].Mode)
		}
		if present && r.live.files[at].ID == e.ID {
			e.stamp = r.live.stamps[at]
		} else if regular {
			differing = append(differing, e)
		}
	}
	convertible, err := r.markConverted(ctx, s, commit, differing)
	if err != nil {
		return err
	}
	convertible = slices.DeleteFunc(convertible, func(e *treeEntry) bool {
		at, present := r.live.index(e.Path)
		return !present || !r.live.files[at].Mode.IsRegular() || r.live.unreadable(at)
	})
	committed, err := s.hashAsCommitted(ctx, convertible)
	if err != nil {
		return err
	}
	for i, e := range convertible {
		at, _ := r.live.index(e.Path)
		// Git read the file after we did, and must have seen the same one.
		if committed[i] == e.ID.String() && stamp.Of(r.scopes.abs(e.Path)) == r.live.stamps[at] {
			e.ID, e.stamp = r.live.files[at].ID, r.live.stamps[at]
		}
	}
	return nil
}

// attributes are those that make a file differ from its blob.
type attributes struct {
	crlf bool
	// recoding names a filter, an encoding or $Id$ expansion, if there is any.
	recoding string
}

// markConverted notes which entries a checkout would convert, and returns
// those whose conversion is to be trusted. Recoding can make other code look
// unchanged, so it counts only where the commit asked for it too.
func (r commitReader) markConverted(
	ctx context.Context, s *scope, commit string, entries []*treeEntry,
) ([]*treeEntry, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	now, err := s.readAttributes(ctx, s.Client(), entries)
	if err != nil {
		return nil, err
	}
	then := now
	if slices.ContainsFunc(now, func(a attributes) bool { return a.recoding != "" }) {
		if then, err = r.attributesAt(ctx, s, commit, entries); err != nil {
			return nil, err
		}
	}
	var trusted []*treeEntry
	for i, e := range entries {
		if now[i].recoding == then[i].recoding {
			e.blob.converted = s.config.CRLF || now[i] != attributes{}
			trusted = append(trusted, e)
		}
	}
	return trusted, nil
}

// attributesAt reads a commit's attributes through an index of our own.
func (r commitReader) attributesAt(
	ctx context.Context, s *scope, commit string, entries []*treeEntry,
) ([]attributes, error) {
	scratch, err := r.scopes.tempDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	g := s.Client().With("GIT_INDEX_FILE=" + filepath.Join(scratch, "index"))
	_, err = g.Run(ctx, "-c", "core.splitIndex=false", "-c", "index.sparse=false", "read-tree", commit)
	if err != nil {
		return nil, err
	}
	return s.readAttributes(ctx, g, entries, "--cached")
}

func (s *scope) readAttributes(
	ctx context.Context, g git.Client, entries []*treeEntry, flags ...string,
) ([]attributes, error) {
	var input strings.Builder
	for _, e := range entries {
		input.WriteString(e.Path[len(s.folder):] + "\x00")
	}
	names := []string{"eol", "filter", "ident", "working-tree-encoding"}
	args := slices.Concat([]string{"check-attr", "-z", "--stdin"}, flags, names)
	out, err := g.RunWithInput(ctx, input.String(), args...)
	if err != nil {
		return nil, err
	}
	found := make([]attributes, len(entries))
	fields := slices.Collect(git.Records(out))
	for i := range len(fields) / 3 { // a path, an attribute and its value
		a, name, value := &found[i/len(names)], fields[3*i+1], fields[3*i+2]
		if name == "eol" {
			a.crlf = value == "crlf"
		} else if value != "unspecified" && value != "unset" {
			a.recoding += name + "=" + value + " "
		}
	}
	return found, nil
}

// hashAsCommitted returns the blob id that `git add` would give each file.
func (s *scope) hashAsCommitted(ctx context.Context, entries []*treeEntry) ([]string, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	var input strings.Builder
	for _, e := range entries {
		input.WriteString(git.Quote(s.Prefix+e.Path[len(s.folder):]) + "\n")
	}
	g := s.Client().In(s.Top)
	out, err := g.RunWithInput(ctx, input.String(), "-c", "core.safecrlf=false", "hash-object", "--stdin-paths")
	return strings.Fields(out), err
}
