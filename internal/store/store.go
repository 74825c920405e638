// Package store keeps what verify remembers of one project, outside that
// project: runs and their artifacts, the audit log, and small documents such as
// cache entries and approvals. Start at [Open].
//
// Several processes may use one store at once. It knows nothing of what its
// documents mean.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"example.com/verify/internal/files"
)

// version is the format of every record and document.
const version = 1

const (
	privateDir  = 0o700
	privateFile = 0o600
	lockPoll    = 20 * time.Millisecond
)

// A Store is the part of the state folder that belongs to one project.
type Store struct {
	dir string
	now func() time.Time
}

// Open returns the store of the project at root, and creates it if need be.
func Open(stateDir, root string, now func() time.Time) (*Store, error) {
	projects := filepath.Join(stateDir, "projects")
	s := &Store{dir: filepath.Join(projects, folderName(root)), now: now}
	if err := os.MkdirAll(s.dir, privateDir); err != nil {
		return nil, unusable(err)
	}
	if _, err := os.Lstat(s.Path(rootFile)); errors.Is(err, fs.ErrNotExist) {
		_ = files.WritePrivate(s.Path(rootFile), []byte(root)) // without it, the store is only never swept
	}
	// Some CI systems cache only folders inside the checkout.
	ignore := filepath.Join(projects, ".gitignore")
	if _, err := os.Lstat(ignore); errors.Is(err, fs.ErrNotExist) {
		return s, unusable(os.WriteFile(ignore, []byte("*\n"), privateFile))
	}
	return s, nil
}

func folderName(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// Path returns a place in the store for a package that keeps files of its own.
func (s *Store) Path(elem ...string) string {
	return filepath.Join(s.dir, filepath.Join(elem...))
}

// Lock waits until no other process or goroutine holds the named lock. If it
// must wait it first calls waiting, which may be nil.
func (s *Store) Lock(ctx context.Context, name string, waiting func()) (unlock func(), err error) {
	lock := flock.New(s.Path(name + ".lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		if waiting != nil {
			waiting()
		}
		_, err = lock.TryLockContext(ctx, lockPoll)
	}
	switch {
	case err == nil:
		return func() { _ = lock.Close() }, nil
	case errors.Is(err, ctx.Err()):
		return nil, err
	}
	return nil, unusable(err)
}

func unusable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the state folder is unusable: %w; mend it, or set VERIFY_STATE_DIR to a writable folder", err)
}

func otherFormat(path string, format int) error {
	return fmt.Errorf("%s has format %d, and this verify reads %d; upgrade verify", path, format, version)
}
