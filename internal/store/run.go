package store

import (
	"crypto/rand"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"example.com/verify/internal/files"
)

// A Run is one verification, or one request, and the home of its artifacts. It
// holds a lock while it lives, by which others tell that it was not killed.
type Run struct {
	ID string

	store    *Store
	alive    *flock.Flock
	commands atomic.Int64
	scratch  atomic.Int64
	chores   sync.WaitGroup
}

// Begin starts a run, and clears what killed runs left. Call [Run.End] after it.
func (s *Store) Begin() (*Run, error) {
	s.clearScratch()
	// Identifiers sort by time.
	began := strings.Replace(s.now().UTC().Format("060102-150405.000"), ".", "", 1)
	id := began + "-" + strings.ToLower(rand.Text()[:5])
	if err := os.MkdirAll(s.Path("runs", id), privateDir); err != nil {
		return nil, unusable(err)
	}
	run := &Run{ID: id, store: s, alive: flock.New(s.aliveLock(id))}
	if err := run.alive.Lock(); err != nil {
		return nil, unusable(err)
	}
	run.Later(s.pruneIfMany)
	return run, nil
}

// End waits for the run's chores, and prunes old runs.
func (r *Run) End() {
	r.chores.Wait()
	if files.Size(r.store.Path("runs", r.ID)) >= largeRun {
		r.store.prune()
	}
	_ = r.alive.Close()
}

// Later does a chore, such as removing a folder, which only the run's end waits for.
func (r *Run) Later(chore func()) { r.chores.Go(chore) }

// Scratch returns the path for a folder, which the caller makes and removes. If it
// fails to, the next run does.
func (r *Run) Scratch() (string, error) {
	name := r.ID + "." + strconv.FormatInt(r.scratch.Add(1), 10)
	return r.store.Path("scratch", name), unusable(os.MkdirAll(r.store.Path("scratch"), privateDir))
}

// Unusable explains a fault that someone else met in the run's folders.
func (*Run) Unusable(err error) error { return unusable(err) }

// newCommand returns the identifier of one more command of this run.
func (r *Run) newCommand() string {
	return strconv.FormatInt(r.commands.Add(1), 10)
}

// Create makes an artifact, and returns it with its URI. The name uses /.
func (r *Run) Create(name string) (*os.File, string, error) {
	file, err := os.OpenFile(r.store.Path("runs", r.ID, fileOf(name)), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, privateFile)
	return file, fmt.Sprintf("%s%s/%s", scheme, r.ID, name), unusable(err)
}

func (s *Store) aliveLock(runID string) string {
	return s.Path("runs", runID, "alive.lock")
}

func (s *Store) isAlive(runID string) bool {
	lock := flock.New(s.aliveLock(runID), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
