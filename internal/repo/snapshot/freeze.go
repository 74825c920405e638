package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/stamp"
)

// Frozen snapshots lie in Options.Dir as frozen/snapshots/ID. The content that
// their HEAD does not hold lies once, for all of them, in frozen/content.
const (
	// A snapshot is pruned if this many have been frozen or thawed since,
	keepFrozen = 32
	// unless it was in use this recently.
	keepFrozenFor = 24 * time.Hour
)

// Frozen keeps snapshots beyond the life of their files.
type Frozen struct{ content *content }

// Freeze stores a snapshot of the worktree, so that [Frozen.Thaw] can give it
// back whatever is edited, committed or reset in between. It fails if a file
// has changed since the snapshot, and its content is gone.
func (z Frozen) Freeze(ctx context.Context, s *Snapshot) (id string, err error) {
	if z.content.dir == "" {
		return "", errors.New("freeze the worktree: there is no state folder")
	}
	committed, err := z.blobsOf(ctx, s.Head)
	if err != nil {
		return "", fmt.Errorf("freeze the worktree: %w", err)
	}
	for i, f := range s.files {
		if committed[f.ID] || s.unreadable(i) {
			continue
		}
		if err := z.store(ctx, s, i); err != nil {
			return "", fmt.Errorf("freeze %s: %w", f.Path, err)
		}
	}
	data := encode(s, "")
	id = frozenID(data)
	if err := files.WritePrivate(z.content.frozen("snapshots", id), data); err != nil {
		return "", fmt.Errorf("freeze the worktree: %w", err)
	}
	z.prune(time.Now())
	return id, nil
}

func frozenID(data []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(data)) }

// blobsOf returns the ids of the project's blobs in a commit.
func (z Frozen) blobsOf(ctx context.Context, commit string) (map[git.ID]bool, error) {
	ids := map[git.ID]bool{}
	if commit == "" {
		return ids, nil
	}
	s := scope{Repository: z.content.repo}
	out, err := s.Client().Run(ctx, "ls-tree", "-r", "-z", "--end-of-options", commit)
	for record := range git.Records(out) {
		if e, err := s.parseTreeEntry(record); err == nil {
			ids[e.ID] = true
		}
	}
	return ids, err
}

func (z Frozen) store(ctx context.Context, s *Snapshot, i int) error {
	want := s.files[i].ID
	path := z.content.frozen("content", want.String())
	// The new time keeps another process from pruning it meanwhile.
	if id, err := want.Format().CopyFile(ctx, io.Discard, path, 0); err == nil && id == want && touch(path) == nil {
		return nil
	}
	return files.FillPrivate(path, func(file *os.File) error { return s.copy(ctx, fileSink{file}, i) })
}

func touch(path string) error { return os.Chtimes(path, time.Time{}, time.Now()) }

// Thaw returns the snapshot that [Frozen.Freeze] stored under id. The error
// wraps [fs.ErrNotExist] if there is none, as when it has been pruned.
func (z Frozen) Thaw(_ context.Context, id string) (*Snapshot, error) {
	if z.content.dir == "" || id == "" || strings.Trim(id, "0123456789abcdef") != "" {
		return nil, fmt.Errorf("read the frozen snapshot %q: %w", id, fs.ErrNotExist)
	}
	s, err := z.readFrozen(id)
	if err != nil {
		return nil, fmt.Errorf("read the frozen snapshot %s: %w", id, err)
	}
	s.content = z.content
	_ = touch(z.content.frozen("snapshots", id)) // only pruning cares
	return s, nil
}

func (z Frozen) readFrozen(id string) (*Snapshot, error) {
	data, err := os.ReadFile(z.content.frozen("snapshots", id))
	if err != nil {
		return nil, err
	}
	if frozenID(data) != id {
		return nil, errUnusable
	}
	s, _, err := decode(data)
	return s, err
}

// prune removes old snapshots, the content that only they needed, and the
// scratch folders of killed processes. What it fails at is left for next time.
func (z Frozen) prune(now time.Time) {
	used := func(path string) int64 { return stamp.Of(path).Mtime }
	recent := func(path string) bool { return used(path) > now.Add(-keepFrozenFor).UnixNano() }

	snapshots := entriesOf(z.content.frozen("snapshots"))
	slices.SortFunc(snapshots, func(a, b string) int { return cmp.Compare(used(b), used(a)) })
	surplus := snapshots[min(keepFrozen, len(snapshots)):]
	old := slices.IndexFunc(surplus, func(path string) bool { return !recent(path) })
	if old < 0 {
		return
	}
	needed := map[string]bool{}
	for i, path := range snapshots {
		if i >= keepFrozen+old {
			os.Remove(path)
		} else if s, err := z.readFrozen(filepath.Base(path)); err == nil {
			for _, f := range s.files {
				needed[f.ID.String()] = true
			}
		} else if !errors.Is(err, errUnusable) {
			return // it may need anything
		}
	}
	for _, path := range entriesOf(z.content.frozen("content")) {
		if !needed[filepath.Base(path)] && !recent(path) {
			os.Remove(path)
		}
	}
}

func entriesOf(dir string) []string {
	var paths []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}
