package buildtree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/stamp"
)

// A disk changes the files of a tree. No link, whoever made it, leads it out of the root.
type disk struct {
	root *os.Root
}

// open makes the tree's folders if need be. Whatever stands in the place of one is removed.
func (d *disk) open(l Layout) error {
	folders := []string{l.Dir}
	for dir := l.Root; dir != l.Dir; dir = filepath.Dir(dir) {
		folders = slices.Insert(folders, 1, dir)
	}
	for _, dir := range folders {
		switch mode := stamp.OfLink(dir).Mode; {
		case mode.IsDir() && mode&0o700 == 0o700:
		case mode.IsDir():
			_ = os.Chmod(dir, 0o755) // if it matters, the next step says so
		default:
			if err := errors.Join(files.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
				return err
			}
		}
	}
	_ = d.close()
	var err error
	d.root, err = os.OpenRoot(l.Root)
	return err
}

func (d *disk) close() error {
	if d.root == nil {
		return nil
	}
	return d.root.Close()
}

// remove removes files or whole folders. It then removes the folders that this leaves empty, and those of
// ifEmpty that are, unless they are to stay.
func (d *disk) remove(names, ifEmpty []string, stays func(folder string) bool) error {
	parents := map[string]bool{}
	for _, folder := range ifEmpty {
		d.throughLink(folder, parents)
	}
	for _, name := range names {
		if d.throughLink(path.Dir(name), parents) {
			continue
		}
		err := d.root.RemoveAll(name)
		if errors.Is(err, fs.ErrPermission) {
			_ = d.root.Chmod(path.Dir(name), 0o755)
			err = files.RemoveAll(filepath.Join(d.root.Name(), name))
		}
		if err != nil {
			return err
		}
	}
	var folders []string
	for folder, isLink := range parents {
		if !isLink && !stays(folder) {
			folders = append(folders, folder)
		}
	}
	slices.SortFunc(folders, func(a, b string) int { return strings.Compare(b, a) })
	for _, folder := range folders {
		_ = d.root.Remove(folder) // it fails unless the folder is empty
	}
	return nil
}

// throughLink reports whether a folder, or one above it, is not a real folder. It notes each in seen.
func (d *disk) throughLink(folder string, seen map[string]bool) bool {
	if folder == "." {
		return false
	}
	if _, ok := seen[folder]; !ok {
		seen[folder] = d.throughLink(path.Dir(folder), seen) ||
			!stamp.OfLink(filepath.Join(d.root.Name(), folder)).Mode.IsDir()
	}
	return seen[folder]
}

// makeFolder makes a folder and those above it, unless made has them. It fails if a file is in the way.
func (d *disk) makeFolder(folder string, made map[string]bool) error {
	if folder == "." || made[folder] {
		return nil
	}
	if err := d.makeFolder(path.Dir(folder), made); err != nil {
		return err
	}
	err := d.root.Mkdir(folder, 0o755)
	if errors.Is(err, fs.ErrExist) && stamp.OfLink(filepath.Join(d.root.Name(), folder)).Mode.IsDir() {
		err = nil
	}
	made[folder] = err == nil
	return err
}

// clockAfter waits until the file system gives a new file a later time than the given one,
// and returns that time. Its clock moves in ticks, and lags behind ours.
func clockAfter(dir string, limit time.Time) (time.Time, error) {
	const patience = 3 * time.Second // FAT's tick is two seconds
	probe := dir + ".clock"
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		if err := os.WriteFile(probe, []byte{0}, 0o600); err != nil {
			return time.Time{}, err
		}
		if now := time.Unix(0, stamp.Of(probe).Mtime); now.After(limit) || time.Now().After(deadline) {
			return now, nil
		}
	}
}

func writeProbe(dir string) error {
	file, err := os.CreateTemp(dir, "*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	_, err = file.Write(make([]byte, 64<<10))
	return err
}
