package sandbox

import (
	"crypto/rand"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/files"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/stamp"
)

// workerPoll is how often a waiting worker looks whether another command wants its caches.
const workerPoll = 100 * time.Millisecond

// ownFolderName is that of the folder in a worker's TMPDIR that is not emptied between commands.
const ownFolderName = ".verify-worker"

// A worker is a confinement that outlasts a command, with the processes that stayed in it.
// It belongs to one command at a time, or else to the goroutine of [worker.wait].
type worker struct {
	pool *workerPool
	key  string
	// dir holds its scratch folder. While inUse is locked, no other verify takes that for a crash's.
	dir   string
	inUse *flock.Flock
	// temporary is its TMPDIR, where it has no /tmp of its own. ownFolder lies in the one or the other.
	temporary, ownFolder string

	// process is nil until a command has left workers.
	process *process
	memory  workerMemory
	locks   cacheLocks

	// stopWaiting ends its wait, and awake then says whether it is still alive.
	stopWaiting chan struct{}
	awake       chan bool
}

// workerMemory is what a worker's processes were started with, and what they may remember.
type workerMemory struct {
	confinement confinement
	// definitions holds that of each command that it has served, by name.
	definitions map[string]string
	// used are the paths that it has read. Each later command counts as using them too.
	used trace.Uses
	// stamps are those of the files whose change it would not notice.
	stamps map[string]stamp.Stamp
	// cacheFolders are those that it has used in ~/.cache.
	cacheFolders []string
}

// A confinement is all that two commands must have in common to share a worker.
type confinement struct {
	plan helper.Plan
	// inodes tell a folder that is shown from a new one at its path.
	inodes []uint64
}

func confinementOf(plan helper.Plan) confinement {
	plan.Program, plan.Dir, plan.Argv = "", "", nil
	c := confinement{plan: plan}
	if plan.Root != nil {
		for _, m := range plan.Root.Mounts {
			if m.Kind == helper.ReadOnly || m.Kind == helper.Writable {
				c.inodes = append(c.inodes, stamp.Of(m.Source).Inode)
			}
		}
	}
	for _, rule := range plan.Restrictions.Rules {
		c.inodes = append(c.inodes, stamp.Of(rule.Path).Inode)
	}
	return c
}

// workersFolder holds the folders and the locks of all workers that share a ~/.cache.
func workersFolder(homeCache string) string { return homeCache + "-workers" }

// newWorker also removes what the workers of a killed verify left. Only one call may run at a time.
func newWorker(pool *workerPool, key, parent string) (*worker, error) {
	const prefix, lockName = "worker-", "lock"
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if dir := filepath.Join(parent, entry.Name()); strings.HasPrefix(entry.Name(), prefix) {
			if lock := flock.New(filepath.Join(dir, lockName)); tryLock(lock) {
				sweep(dir)
				_ = lock.Close()
			}
		}
	}
	dir := filepath.Join(parent, prefix+rand.Text()[:10])
	w := &worker{pool: pool, key: key, dir: dir, inUse: flock.New(filepath.Join(dir, lockName))}
	if err := makeFolders(dir); err != nil {
		return nil, err
	}
	return w, w.inUse.Lock()
}

func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		files.Sweep(filepath.Join(dir, entry.Name()))
	}
	_ = os.Remove(dir)
}

func (w *worker) scratch() string { return filepath.Join(w.dir, "scratch") }

// provideFolder gives a job that has been confined the worker's own folder.
func (w *worker) provideFolder(j *job) {
	seen, onHost := j.temporary, j.temporary
	if j.temporary == "" {
		seen, onHost = "/tmp", filepath.Join(j.Scratch, "tmp")
	}
	w.temporary, w.ownFolder = j.temporary, filepath.Join(onHost, ownFolderName)
	j.env.set(workerVariable, filepath.Join(seen, ownFolderName))
}

// processFor returns the helper of the waiting processes, if they may serve a job. Otherwise it kills them.
func (w *worker) processFor(j *job, plan *helper.Plan) *process {
	definition, isKnown := w.memory.definitions[j.Worker.Name]
	isRedefined := isKnown && definition != j.Worker.Definition
	if isRedefined || !reflect.DeepEqual(confinementOf(*plan), w.memory.confinement) || w.memory.isStale() {
		w.startAfresh(j, plan)
	}
	w.memory.definitions[j.Worker.Name] = j.Worker.Definition
	p := w.process
	w.process = nil
	return p
}

// startAfresh leaves the worker with no processes and no memory.
func (w *worker) startAfresh(j *job, plan *helper.Plan) {
	w.kill()
	w.memory = workerMemory{
		confinement: confinementOf(*plan), definitions: map[string]string{j.Worker.Name: j.Worker.Definition},
		used: trace.Uses{}, stamps: map[string]stamp.Stamp{},
	}
	_ = files.RemoveAll(w.ownFolder)
	_ = os.Mkdir(w.ownFolder, 0o700) // If it cannot be made, the tool will say what it lacks.
}

func (m *workerMemory) isStale() bool {
	for path, known := range m.stamps {
		if stampOfUse(path) != known {
			return true
		}
	}
	return false
}

// stampOfUse leaves out a folder's times, which change with every file that is built in it.
func stampOfUse(path string) stamp.Stamp {
	s := stamp.OfLink(path)
	if s.Mode.IsDir() {
		return stamp.Stamp{Mode: s.Mode}
	}
	return s
}

// finish completes the trace of a command that has ended, and lets the processes that it left wait, if they may.
func (w *worker) finish(j *job, used *trace.Trace, began time.Time, endedWell bool) {
	if used == nil { // nothing ran
		w.end()
		return
	}
	earlier := maps.Clone(w.memory.used)
	stays := endedWell && w.process != nil && used.Complete && w.memory.remember(j, used, began)
	for path, use := range earlier {
		used.Add(path, use)
	}
	w.memory.cacheFolders = append(w.memory.cacheFolders, j.cache.foldersUsed()...)
	slices.Sort(w.memory.cacheFolders)
	w.memory.cacheFolders = slices.Compact(w.memory.cacheFolders)
	stays = stays && w.emptyFolders(j) == nil && w.locks.holdIdle(filepath.Dir(w.dir), w.memory.cacheFolders)
	if !stays || !w.pool.keep(w) {
		w.end()
	}
}

// remember notes what a command used. It is false if a file has changed since the worker may have read it.
func (m *workerMemory) remember(j *job, used *trace.Trace, began time.Time) bool {
	for path, use := range used.Resolve(j.onHost) {
		name, inProject := strings.CutPrefix(path, j.seenRoot()+"/")
		if use.Writes() || inProject && j.Worker.IsOutput(name) || !inProject && j.placeOf(path) != Shared {
			continue
		}
		m.used[path] |= use
		if inProject && j.Worker.Rereads(name) {
			continue
		}
		if s := stampOfUse(j.onHost(path)); s.ChangedAfter(began) {
			return false
		} else if use.Reads() || !s.Exists() {
			m.stamps[j.onHost(path)] = s
		}
	}
	return true
}

// emptyFolders makes the home and TMPDIR as a new command would find them.
func (w *worker) emptyFolders(j *job) error {
	kept := map[string]keeping{j.privateHome(): emptied}
	var links []link
	if j.root != nil {
		kept, links = j.mountPoints(j.root.Mounts)
	}
	kept[w.ownFolder] = covered
	err := emptyBut(j.Scratch, kept)
	if w.temporary != "" {
		err = errors.Join(err, emptyBut(w.temporary, kept))
	}
	for _, l := range links {
		if !glob.Within(j.Scratch, realPath(filepath.Dir(l.path))) || err != nil {
			return errors.Join(err, os.ErrInvalid)
		}
		if err = os.Symlink(l.target, l.path); errors.Is(err, os.ErrExist) {
			err = nil
		}
	}
	return err
}

// wait ends the worker when it has been idle for long, or another command wants its caches.
func (w *worker) wait(idleTime time.Duration) {
	w.stopWaiting, w.awake = make(chan struct{}), make(chan bool, 1)
	go func() {
		poll := time.NewTicker(workerPoll)
		defer poll.Stop()
		for deadline := time.Now().Add(idleTime); time.Now().Before(deadline) && !w.locks.areWanted(); {
			select {
			case <-w.stopWaiting:
				w.awake <- true
				return
			case <-poll.C:
			}
		}
		w.end()
		w.awake <- false
	}()
}

// wake takes a worker that waits, and reports whether it is still alive.
func (w *worker) wake() bool {
	close(w.stopWaiting)
	if !<-w.awake {
		return false
	}
	if !exists(w.scratch()) { // as after `verify clean`
		w.end()
		return false
	}
	w.locks.release()
	return true
}

// dismiss ends a worker that waits.
func (w *worker) dismiss() {
	close(w.stopWaiting)
	if <-w.awake {
		w.end()
	}
}

func (w *worker) kill() {
	if w.process != nil {
		w.process.dismiss()
		w.process = nil
	}
}

func (w *worker) end() {
	w.kill()
	w.locks.release()
	if w.temporary != "" {
		_ = files.RemoveAll(w.temporary)
	}
	sweep(w.dir)
	_ = w.inUse.Close()
}
