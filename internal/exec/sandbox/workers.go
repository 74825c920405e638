package sandbox

import (
	"context"
	"strings"
	"sync"
	"time"

	"example.com/verify/result"
)

// workerIdleTime is how long a worker waits for its next command.
const workerIdleTime = 15 * time.Minute

// workerVariable names a worker's own folder. It is set only where a worker may stay.
const workerVariable = "VERIFY_WORKER_DIR"

// A Worker says which processes of a command may outlast it, as a compiler's daemon does. They
// stay suspended in their confinement, and the next command that would get the same one joins them.
type Worker struct {
	// Processes are texts, one of which each of those processes has in its command line.
	Processes []string
	// The worker ends when a command of the same Name comes with another Definition.
	Name, Definition string
	// Rereads reports whether the worker looks afresh at a project file for each command.
	// It ends when any other file changes that it has used.
	Rereads func(name string) bool
	// IsOutput reports whether a project file is one that the command builds.
	IsOutput func(name string) bool
}

// A workerPool holds the workers that wait for a command.
type workerPool struct {
	idleTime time.Duration

	mu     sync.Mutex
	idle   map[string]*worker
	closed bool
}

type workerPoolKey struct{}

// KeepWorkers returns a context under which commands may leave workers. They are dead when end
// returns. If ctx keeps workers already, it is they who are used, and end does nothing.
func KeepWorkers(ctx context.Context) (keeping context.Context, end func()) {
	if ctx.Value(workerPoolKey{}) != nil {
		return ctx, func() {}
	}
	pool := &workerPool{idleTime: workerIdleTime, idle: map[string]*worker{}}
	return context.WithValue(ctx, workerPoolKey{}, pool), pool.close
}

// mayLeaveWorker is false for a command that reaches anything which others use too, since a suspended
// worker could hold that up or carry it into a later run. It is also false where we cannot see what it opens.
func (spec *Spec) mayLeaveWorker(level result.Level) bool {
	isTraced := spec.Trace && (level == result.LevelNamespaces || level == result.LevelLandlock)
	isApart := !spec.Network.IsUsed() && len(spec.Sockets)+len(spec.Caches) == 0
	return spec.Worker != nil && spec.Tree != nil && spec.HomeCache != "" && isTraced && isApart
}

// takeWorker returns the worker in which to run a command, or nil. A new one has no processes yet.
func takeWorker(ctx context.Context, level result.Level, spec *Spec) *worker {
	pool, _ := ctx.Value(workerPoolKey{}).(*workerPool)
	if pool == nil || !spec.mayLeaveWorker(level) {
		return nil
	}
	key := strings.Join(append([]string{spec.HomeCache, spec.Root}, spec.Worker.Processes...), "\x00")
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if w := pool.idle[key]; w != nil {
		delete(pool.idle, key)
		if w.wake() {
			return w
		}
	}
	w, err := newWorker(pool, key, workersFolder(spec.HomeCache))
	if err != nil {
		return nil // The command only starts more slowly.
	}
	return w
}

// keep lets a worker wait for the next command, and reports whether there is a place for it.
func (p *workerPool) keep(w *worker) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if old := p.idle[w.key]; old != nil {
		old.dismiss()
		delete(p.idle, w.key)
	}
	if !p.closed {
		p.idle[w.key] = w
		w.wait(p.idleTime)
	}
	return !p.closed
}

func (p *workerPool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		w.dismiss()
	}
	p.idle, p.closed = nil, true
}
