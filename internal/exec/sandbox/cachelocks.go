package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A suspended worker may hold its tool's own locks in ~/.cache, and cannot be asked for them. So it ends
// when another command, of any verify process, uses a folder there that it has used. Each folder has two locks.
const (
	// usedSuffix marks the one that commands share while they use the folder.
	usedSuffix = ".used"
	// idleSuffix marks the one that a worker holds while it waits.
	idleSuffix = ".idle"
)

// evictionPatience bounds the wait for a worker to end, since its verify may be suspended too.
const evictionPatience = 10 * time.Second

// cacheLocks are those of one command, or of one waiting worker.
type cacheLocks struct {
	held []*flock.Flock
	// watched are the locks by which others say that they want the folders.
	watched []*flock.Flock
}

// use says that a command uses a folder, and waits until no worker holds it.
// Where the locks cannot be made, neither can a worker's.
func (c *cacheLocks) use(ctx context.Context, dir, folder string) {
	ctx, cancel := context.WithTimeout(ctx, evictionPatience)
	defer cancel()
	_ = makeFolders(dir)
	used := flock.New(filepath.Join(dir, folder+usedSuffix))
	_, _ = used.TryRLockContext(ctx, time.Millisecond)
	c.held = append(c.held, used)
	if path := filepath.Join(dir, folder+idleSuffix); exists(path) {
		idle := flock.New(path)
		_, _ = idle.TryRLockContext(ctx, workerPoll/10)
		_ = idle.Close()
	}
}

// useAll is for a command of which we cannot see what it uses.
func (c *cacheLocks) useAll(ctx context.Context, dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if folder, ok := strings.CutSuffix(entry.Name(), idleSuffix); ok {
			c.use(ctx, dir, folder)
		}
	}
}

// holdIdle reports whether a worker may wait with these folders.
func (c *cacheLocks) holdIdle(dir string, folders []string) bool {
	for _, folder := range folders {
		idle := flock.New(filepath.Join(dir, folder+idleSuffix))
		if !tryLock(idle) {
			return false
		}
		c.held = append(c.held, idle)
		c.watched = append(c.watched, flock.New(filepath.Join(dir, folder+usedSuffix)))
	}
	return true
}

func (c *cacheLocks) areWanted() bool {
	return slices.ContainsFunc(c.watched, func(used *flock.Flock) bool {
		defer used.Close()
		return !tryLock(used)
	})
}

func (c *cacheLocks) release() {
	for _, lock := range c.held {
		_ = lock.Close()
	}
	*c = cacheLocks{}
}

func tryLock(lock *flock.Flock) bool {
	locked, _ := lock.TryLock()
	return locked
}
