package buildtree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sourcegraph/conc/pool"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/repo/stamp"
)

const (
	// maxLauncher is the size past which a file is not searched for the project's path.
	maxLauncher = 1 << 20
	// A copy that takes longer than progressEvery says how far it is.
	progressEvery = 2 * time.Second
)

// A copyJob is one file to make in a tree.
type copyJob struct {
	name string
	// mode is that of a regular file, a link or a folder.
	mode     fs.FileMode
	modified time.Time
	// fill writes a regular file, and target returns that of a link.
	fill   func(*os.File) error
	target func() (string, error)
	// made is the stamp of the new file. It stays zero if the file was left out.
	made stamp.Stamp
}

// copyIn writes the project's version of files that the index has, and that are not on disk.
// old holds the stamps of the files that stood there before.
func (t *Tree) copyIn(ctx context.Context, names []string, old map[string]stamp.Stamp, hasCaches bool) error {
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	jobs, theirs := make([]*copyJob, len(names)), make([]stamp.Stamp, len(names))
	for i, name := range names {
		if file, ok := t.contents.Sources.Lookup(name); ok {
			jobs[i], theirs[i] = t.sourceJob(ctx, file), t.contents.Sources.Stamp(name)
		} else {
			theirs[i] = stamp.OfLink(filepath.Join(t.Project, name))
			jobs[i] = fileJob(t.Project, t.VisibleRoot(), t.Project, diskFile{name, theirs[i]})
		}
	}
	err := t.setModTimes(jobs, theirs, old, hasCaches)
	if err == nil {
		err = t.create(ctx, jobs)
	}
	for _, job := range jobs {
		e := t.index.Files[job.name]
		t.index.set(job.name, entry{Origin: e.Origin, Stamp: diskFile{stamp: job.made}.hash()})
		t.size += job.made.Size
	}
	if err != nil {
		return t.forget(names, err)
	}
	return nil
}

// setModTimes makes the new files newer than all that stages built, so that make and its kind see the change.
// Among themselves they keep the order that they have in the project.
func (t *Tree) setModTimes(jobs []*copyJob, theirs []stamp.Stamp, old map[string]stamp.Stamp, hasCaches bool) error {
	order := make([]int64, len(jobs))
	var newest int64
	for name, was := range old {
		if t.index.Files[name].Owner != "" {
			newest = max(newest, was.Mtime)
		}
	}
	hasOutputs := newest > 0
	for i, job := range jobs {
		order[i] = theirs[i].Mtime
		// Some tools compare only sizes and whole seconds.
		was := old[job.name]
		if (hasOutputs || hasCaches) && was.Exists() && (was.Size == theirs[i].Size || !theirs[i].Exists()) {
			newest = max(newest, time.Unix(0, was.Mtime).Truncate(time.Second).Add(time.Second).UnixNano())
		}
	}
	slices.Sort(order)
	order = slices.Compact(order)
	const step = 100 * time.Nanosecond // the finest that NTFS keeps
	span := time.Duration(len(order)) * step
	now, err := clockAfter(t.Dir, time.Unix(0, newest).Add(span))
	for i, job := range jobs {
		rank, _ := slices.BinarySearch(order, theirs[i].Mtime)
		job.modified = now.Add(time.Duration(rank+1)*step - span)
	}
	return err
}

func (t *Tree) sourceJob(ctx context.Context, file snapshot.File) *copyJob {
	sources := t.contents.Sources
	return &copyJob{
		name: file.Path, mode: file.Mode,
		fill: func(to *os.File) error { return sources.CopyFile(ctx, to, file.Path) },
		target: func() (string, error) {
			target, err := sources.ReadFile(ctx, file.Path)
			return moveLink(filepath.FromSlash(string(target)), t.Project, t.VisibleRoot()), err
		},
	}
}

// fileJob copies a file from a folder on disk. Where it is a link or a launcher, the path from becomes to.
func fileJob(from, to, dir string, f diskFile) *copyJob {
	source := filepath.Join(dir, f.path)
	return &copyJob{
		name: f.path, mode: f.stamp.Mode, modified: time.Unix(0, f.stamp.Mtime),
		target: func() (string, error) {
			target, err := os.Readlink(source)
			return moveLink(target, from, to), err
		},
		fill: func(out *os.File) error {
			in, size, err := files.OpenRegular(source)
			if err != nil {
				return err
			}
			defer in.Close()
			if from == to || size > maxLauncher || !MayEmbedProjectPath(f.path) {
				_, err = io.Copy(out, in)
				return err
			}
			text, err := io.ReadAll(in)
			if bytes.IndexByte(text, 0) < 0 {
				text = moveLauncher(text, from, to)
			}
			_, writeErr := out.Write(text)
			return errors.Join(err, writeErr)
		},
	}
}

func moveLink(target, from, to string) string {
	if filepath.IsAbs(target) {
		return string(movePath([]byte(target), from, to))
	}
	return target
}

// moveLauncher is movePath for a script, whose #! line cannot hold a path that is long or has a space.
func moveLauncher(text []byte, from, to string) []byte {
	const maxShebang = 127
	text = movePath(text, from, to)
	line, rest, _ := bytes.Cut(text, []byte("\n"))
	program, isOurs := bytes.CutPrefix(line, []byte("#!"+to))
	if !isOurs || len(line) <= maxShebang && !bytes.ContainsAny([]byte(to), " \t") ||
		!bytes.Contains(program, []byte("python")) || bytes.ContainsAny(line, "\"$`\\") {
		return text
	}
	// To sh the second line is a command, and to Python a string. pip writes the same.
	program, options, _ := bytes.Cut(program, []byte(" "))
	return fmt.Appendf(nil, "#!/bin/sh\n'''exec' \"%s%s\" %s \"$0\" \"$@\"\n' '''\n%s", to, program, options, rest)
}

// create carries out jobs that are sorted by name, a folder at a time on each CPU.
func (t *Tree) create(ctx context.Context, jobs []*copyJob) error {
	byFolder, made := map[string][]*copyJob{}, map[string]bool{}
	var folders []string
	for _, job := range jobs {
		folder := path.Dir(job.name)
		if _, known := byFolder[folder]; !known {
			folders = append(folders, folder)
		}
		byFolder[folder] = append(byFolder[folder], job)
	}
	var done atomic.Int64
	defer t.reportProgress(&done, len(jobs))()
	parallel := min(runtime.NumCPU(), 8)
	workers := pool.New().WithContext(ctx).WithCancelOnError().WithFirstError().WithMaxGoroutines(parallel)
	for _, folder := range folders {
		switch err := t.disk.makeFolder(folder, made); {
		case errors.Is(err, fs.ErrExist): // a file has its name, perhaps in another letter case
		case err != nil:
			return errors.Join(err, workers.Wait())
		default:
			workers.Go(func(ctx context.Context) error {
				defer done.Add(int64(len(byFolder[folder])))
				return t.createIn(ctx, folder, byFolder[folder])
			})
		}
	}
	return workers.Wait()
}

func (t *Tree) createIn(ctx context.Context, folder string, jobs []*copyJob) error {
	dir, err := t.disk.root.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, job := range jobs {
		err := errors.Join(ctx.Err(), job.create(dir, path.Base(job.name)))
		// We leave out a file whose name is taken, one that the person may not read, and a dependency
		// that has just been deleted.
		leftOut := errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)
		if err != nil && !leftOut {
			return fmt.Errorf("copy %s: %w", job.name, err)
		}
	}
	return nil
}

func (job *copyJob) create(dir *os.Root, name string) error {
	var err error
	switch {
	case job.mode.IsDir():
		err = dir.Mkdir(name, 0o755)
	case job.mode&fs.ModeSymlink != 0:
		var target string
		if target, err = job.target(); err == nil {
			err = dir.Symlink(target, name)
		}
	default:
		return job.createFile(dir, name)
	}
	if err == nil {
		job.made = stamp.OfLink(filepath.Join(dir.Name(), name))
	}
	return err
}

func (job *copyJob) createFile(dir *os.Root, name string) error {
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, job.mode.Perm())
	if err != nil {
		return err
	}
	if err = job.fill(file); err == nil {
		err = dir.Chtimes(name, time.Time{}, job.modified)
	}
	made := stamp.OfFile(file)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = dir.Remove(name)
		return err
	}
	job.made = made
	return nil
}

func (t *Tree) reportProgress(done *atomic.Int64, total int) (stop func()) {
	if t.progress == nil {
		return func() {}
	}
	stopped, ticker := make(chan struct{}), time.NewTicker(progressEvery)
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				t.progress(fmt.Sprintf("copying to the build tree: %d of %d files", done.Load(), total))
			}
		}
	}()
	return func() {
		ticker.Stop()
		close(stopped)
	}
}
