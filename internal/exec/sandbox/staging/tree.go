package staging

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

var errNotFolder = errors.New("not a folder")

// A tree reaches into the project one folder at a time, and follows no link:
// [os.Root] alone would follow one that stays inside, such as out -> .git/hooks.
// It holds the way to the last folder open, so a walk in order is linear.
type tree struct {
	open []*folder
	// unlocked holds the folders whose mode we had to change for a while, as they
	// were before, so that our change is not taken for someone else's.
	unlocked map[string]fs.FileInfo
}

// A folder is an open folder of the project.
type folder struct {
	*os.Root
	path string
	info fs.FileInfo
	// file is the same folder, for the calls that os.Root lacks. It is opened on demand.
	file *os.File
	// relock is set while the mode is not the folder's own.
	relock bool
}

func (l *Layer) openProject() (*tree, error) {
	root, err := os.OpenRoot(l.root)
	if err != nil {
		return nil, fmt.Errorf("open the project: %w", err)
	}
	info, err := root.Stat(".")
	if err != nil {
		root.Close()
		return nil, fmt.Errorf("open the project: %w", err)
	}
	return &tree{open: []*folder{{Root: root, path: ".", info: info}}, unlocked: l.unlocked}, nil
}

func (t *tree) close() {
	for len(t.open) > 0 {
		t.leave()
	}
}

func (t *tree) top() *folder { return t.open[len(t.open)-1] }

func (t *tree) leave() {
	f := t.top()
	t.open = t.open[:len(t.open)-1]
	if f.relock {
		_ = f.Chmod(".", f.info.Mode()) // It is ours, as unlocking showed.
	}
	if f.file != nil {
		f.file.Close()
	}
	f.Close()
}

// enter opens a folder, which is valid until the next call on the tree. The
// error is errNotFolder if there is no way to it but through a file, a link or nothing.
func (t *tree) enter(dir string) (*folder, error) {
	for len(t.open) > 1 && dir != t.top().path && !strings.HasPrefix(dir, t.top().path+"/") {
		t.leave()
	}
	for t.top().path != dir {
		base, _, _ := strings.Cut(strings.TrimPrefix(dir, t.top().path+"/"), "/")
		if err := t.descend(base); err != nil {
			return nil, err
		}
	}
	return t.top(), nil
}

func (t *tree) descend(base string) error {
	parent := t.top()
	info, err := parent.Lstat(base)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return errNotFolder
	} else if err != nil {
		return err
	}
	f := &folder{path: path.Join(parent.path, base), info: info}
	if info.Mode()&0o500 != 0o500 && os.Geteuid() != 0 && parent.Chmod(base, info.Mode()|0o700) == nil {
		t.noteUnlocked(f)
	}
	if f.Root, err = parent.OpenRoot(base); err != nil {
		return err
	}
	if opened, err := f.Stat("."); err != nil || !os.SameFile(info, opened) {
		f.Close()
		return errors.Join(errNotFolder, err)
	}
	t.open = append(t.open, f)
	return nil
}

// enterToWrite is enter, for a folder that may be read-only.
func (t *tree) enterToWrite(dir string) (*folder, error) {
	f, err := t.enter(dir)
	if err == nil && !f.relock && f.info.Mode()&0o200 == 0 && os.Geteuid() != 0 && f.Chmod(".", f.info.Mode()|0o700) == nil {
		t.noteUnlocked(f)
	}
	return f, err
}

func (t *tree) noteUnlocked(f *folder) {
	f.relock = true
	if t.unlocked[f.path] == nil {
		t.unlocked[f.path] = f.info
	}
}

// lstat describes a path, or returns nil if there is no such thing.
func (t *tree) lstat(name string) (fs.FileInfo, error) {
	dir, err := t.enter(path.Dir(name))
	if errors.Is(err, errNotFolder) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return dir.lstat(path.Base(name))
}

func (f *folder) lstat(base string) (fs.FileInfo, error) {
	info, err := f.Lstat(base)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

// list returns the names in a folder, and none if it is not one.
func (t *tree) list(dir string) ([]string, error) {
	f, err := t.enter(dir)
	if errors.Is(err, errNotFolder) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	file, err := f.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(0)
}
