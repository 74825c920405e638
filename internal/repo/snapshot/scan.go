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
	"slices"
	"time"

	"github.com/sourcegraph/conc/iter"

	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/stamp"
)

// Snapshot records the worktree as it stands. It reads only the files whose
// stamps have changed since the last one, and starts git only if a folder, an
// ignore rule or the repository has changed.
func (w *Worktree) Snapshot(ctx context.Context) (*Snapshot, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.last == nil {
		w.last = w.cache.load(w.Git.Location)
	}
	last := w.last
	s := &Snapshot{taken: time.Now(), listing: last.listing, content: w.content, live: true}
	if s.listing != nil && s.listing.stamps.Unchanged() {
		s.files = last.files
	} else {
		var err error
		if s.listing, s.files, err = list(ctx, w.scopes, w.Root, w.cache.dir); err != nil {
			return nil, err
		}
	}
	s.Head = s.listing.head
	if err := w.content.stampFiles(ctx, s); err != nil {
		return nil, fmt.Errorf("read the project: %w", err)
	}
	if s.listing == last.listing && last.allUnchanged(s.stamps) {
		s.stamps, s.identical = last.stamps, cmp.Or(last.identical, last)
	} else {
		if err := w.content.identifyFiles(ctx, s, last); err != nil {
			return nil, fmt.Errorf("read the project: %w", err)
		}
		w.cache.save(w.Git.Location, s)
	}
	w.last = s
	return s, nil
}

// inBatches calls do for each part of the range up to n, on all CPUs.
func inBatches(n int, do func(from, to int) error) error {
	const size = 256
	if n <= size {
		return do(0, n)
	}
	errs := make([]error, (n+size-1)/size)
	iter.ForEachIdx(errs, func(i int, err *error) { *err = do(i*size, min((i+1)*size, n)) })
	return cmp.Or(errs...)
}

func (c *content) stampFiles(ctx context.Context, s *Snapshot) error {
	root, err := os.Open(c.abs(""))
	if err != nil {
		return err
	}
	defer root.Close()
	lstat := stamp.In(root)
	s.stamps = make([]stamp.Stamp, len(s.files))
	return inBatches(len(s.files), func(from, to int) error {
		for i := from; i < to; i++ {
			s.stamps[i] = lstat(s.files[i].Path)
		}
		return ctx.Err()
	})
}

// identifyFiles fills in the files of s, and drops those that are gone. It reads
// only those that may have changed since last.
func (c *content) identifyFiles(ctx context.Context, s, last *Snapshot) error {
	s.files = slices.Clone(s.files)
	defer s.dropGone()
	return inBatches(len(s.files), func(from, to int) (err error) {
		known := 0
		for i := from; i < to && err == nil; i++ {
			f := &s.files[i]
			if known == len(last.files) || last.files[known].Path != f.Path {
				known, _ = last.index(f.Path)
			}
			if known < len(last.files) && last.files[known].Path == f.Path && last.isUnchanged(known, s.stamps[i]) {
				f.ID, f.Mode = last.files[known].ID, last.files[known].Mode
				known++
			} else {
				f.ID, f.Mode, err = c.identify(ctx, f.Path, s.stamps[i])
			}
		}
		return cmp.Or(err, ctx.Err())
	})
}

// allUnchanged reports whether isUnchanged holds for each file, given their present stamps.
func (s *Snapshot) allUnchanged(now []stamp.Stamp) bool {
	for i := range now {
		if !s.isUnchanged(i, now[i]) {
			return false
		}
	}
	return true
}

// isUnchanged reports whether a file with this stamp must still be s.files[i].
func (s *Snapshot) isUnchanged(i int, now stamp.Stamp) bool {
	return now.Exists() && s.stamps[i] == now && now.SettledBy(s.taken)
}

// identify reads a file. The mode is zero if no file or link is there.
func (c *content) identify(ctx context.Context, path string, st stamp.Stamp) (git.ID, fs.FileMode, error) {
	mode := ModeOf(st)
	if mode == 0 {
		return git.ID{}, 0, nil
	}
	id, err := c.repo.Format.CopyFile(ctx, io.Discard, c.abs(path), mode)
	switch {
	case err == nil:
		return id, mode, nil
	case errors.Is(err, fs.ErrNotExist):
		return git.ID{}, 0, nil
	case errors.Is(err, fs.ErrPermission), stamp.OfLink(c.abs(path)) != st,
		errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return unreadableID(c.repo.Format, st), mode, nil
	}
	return git.ID{}, 0, err
}

// dropGone removes the files that have no mode.
func (s *Snapshot) dropGone() {
	n := 0
	for i, f := range s.files {
		if f.Mode != 0 {
			s.files[n], s.stamps[n] = f, s.stamps[i]
			n++
		}
	}
	s.files, s.stamps = s.files[:n], s.stamps[:n]
}

// unreadable reports whether the ID of s.files[i] is only a stand-in.
func (s *Snapshot) unreadable(i int) bool {
	return s.files[i].ID == unreadableID(s.files[i].ID.Format(), s.stamps[i])
}

// unreadableID stands in for the id of a file that we may not read. It changes
// whenever the file may have.
func unreadableID(format git.Format, s stamp.Stamp) git.ID {
	sum := sha256.Sum256(fmt.Append(nil, "unreadable ", s))
	return git.IDFrom(string(sum[:format]))
}

// ModeOf returns as much of a file's mode as git records. It is zero if no file or link is there.
func ModeOf(st stamp.Stamp) fs.FileMode {
	switch {
	case st.Mode&fs.ModeSymlink != 0:
		return fs.ModeSymlink
	case !st.Exists() || !st.Mode.IsRegular():
		return 0
	case st.Mode&0o100 != 0:
		return 0o755
	}
	return 0o644
}
