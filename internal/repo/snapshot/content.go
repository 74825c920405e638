package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/stamp"
)

// ErrChanged means that a snapshot's version of a file is no longer to be had.
var ErrChanged = errors.New("it has changed since the snapshot, or cannot be read")

// content finds the bytes of a snapshot's files: in the worktree, among the frozen ones, or in git.
type content struct {
	repo  git.Repository
	dir   string // Options.Dir
	blobs git.Blobs
}

// A blob says where the content of a file is, if that is not the worktree.
type blob struct {
	scope *scope
	id    git.ID
	// converted means that a checkout may write other bytes than the blob's.
	converted bool
	// data is the content itself, for a file that git does not have.
	data []byte
}

// abs turns a project path into one of the system's.
func (c *content) abs(path string) string {
	return filepath.Join(c.repo.Root(), filepath.FromSlash(path))
}

func (c *content) frozen(elem ...string) string {
	return filepath.Join(c.dir, "frozen", filepath.Join(elem...))
}

// ReadFile returns the content that a file has in the snapshot, or the target of a link.
// The error wraps [fs.ErrNotExist] only if the snapshot has no such file.
func (s *Snapshot) ReadFile(ctx context.Context, path string) ([]byte, error) {
	i, ok := s.index(path)
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	content := &buffer{data: []byte{}, limit: math.MaxInt}
	if err := s.copy(ctx, content, i); err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return content.data, nil
}

// CopyFile writes the content of a regular file to an empty one, by cloning where the file
// system can. The error wraps [fs.ErrPermission] for a file that we were never allowed to read.
func (s *Snapshot) CopyFile(ctx context.Context, to *os.File, path string) error {
	i, ok := s.index(path)
	switch {
	case !ok:
		return fs.ErrNotExist
	case s.stamps[i].Exists() && s.stamps[i].SettledBy(s.taken):
		from, _, err := files.OpenRegular(s.content.abs(path))
		if err != nil {
			break
		}
		defer from.Close()
		if _, err := io.CopyN(to, from, s.stamps[i].Size); err == nil && stamp.OfFile(from) == s.stamps[i] {
			return nil
		}
	}
	if s.unreadable(i) && stamp.OfLink(s.content.abs(path)) == s.stamps[i] {
		return fs.ErrPermission
	}
	return s.copy(ctx, fileSink{to}, i)
}

// A sink takes content, and can start again if that proves to be the wrong one.
type sink interface {
	io.Writer
	reset() error
}

// A buffer is a sink in memory, which refuses to grow past its limit.
type buffer struct {
	data  []byte
	limit int
}

func (b *buffer) Write(p []byte) (int, error) {
	if len(p) > b.limit-len(b.data) {
		return 0, bytes.ErrTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

func (b *buffer) reset() error { b.data = b.data[:0]; return nil }

type fileSink struct{ *os.File }

func (f fileSink) reset() error {
	_, err := f.Seek(0, io.SeekStart)
	return errors.Join(err, f.Truncate(0))
}

// copy writes s.files[i] to w from the nearest place that has it.
func (s *Snapshot) copy(ctx context.Context, w sink, i int) error {
	c, f := s.content, s.files[i]
	// A failure to write is ours, and no other place would mend it.
	var writeErr error
	copied := func(path string, mode fs.FileMode) bool {
		writeErr = w.reset()
		if writeErr != nil {
			return true
		}
		id, err := f.ID.Format().CopyFile(ctx, w, path, mode)
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Op == "write" {
			writeErr = err
		}
		return writeErr != nil || err == nil && id == f.ID
	}
	var b blob
	if s.blobs != nil {
		b = s.blobs[i]
	}
	if s.stamps[i].Exists() && copied(c.abs(f.Path), f.Mode) ||
		b.scope == nil && b.data == nil && c.dir != "" && copied(c.frozen("content", f.ID.String()), 0) {
		return writeErr
	}
	if err := w.reset(); err != nil {
		return err
	}
	switch {
	case b.data != nil:
		_, err := w.Write(b.data)
		return err
	case b.converted:
		err := c.blobs.Copy(ctx, w, b.scope.Repository, b.id, b.scope.Prefix+f.Path[len(b.scope.folder):])
		if errors.Is(err, git.ErrLFSMissing) {
			// The pointer in its place would fail the base's checks, and so excuse those of the change.
			return fmt.Errorf("%w; get it with `git lfs fetch origin %s`", err, s.Head)
		}
		return err
	case b.scope != nil:
		return c.blobs.Copy(ctx, w, b.scope.Repository, b.id, "")
	case !c.repo.Exists() || c.blobs.Copy(ctx, w, c.repo, f.ID, "") != nil:
		return errors.Join(ErrChanged, ctx.Err())
	}
	return nil
}
