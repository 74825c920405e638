package staging

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"example.com/verify/result"
)

// errInTheWay means that a path holds something that is not ours to replace.
var errInTheWay = errors.New("something else is in the way")

// Keep applies changes to the project, with their modes (but for setuid and
// setgid), times and links. It makes the folders that they need. Each file appears
// whole or not at all, and leaves the layer as it does.
//
// It skips, and returns, what [Layer.Conflicts] would list, and any path that is
// blocked by something that changes does not delete. A deleted folder stays if
// anything is left in it.
//
// When root keeps a file of its own, that file takes the owner of the one that it
// replaces, or else of its folder, so that a checkout stays its owner's.
func (l *Layer) Keep(changes []Change, since time.Time) (conflicts []string, err error) {
	project, err := l.openProject()
	if err != nil {
		return nil, err
	}
	defer project.close()
	changes = sorted(changes)
	k := keeper{survey: l.survey(project, changes, since), folders: map[string]bool{}, copies: map[uint64]string{}, isRoot: os.Geteuid() == 0}
	err = k.apply(changes)
	err = errors.Join(err, k.finishFolders())
	return k.conflictList(), err
}

type keeper struct {
	*survey
	// folders are to get their staged mode last, when they need no more writing. True marks those that we made.
	folders map[string]bool
	// copies holds where each staged file with several names was first copied to.
	copies map[uint64]string
	isRoot bool
}

func (k *keeper) apply(changes []Change) error {
	for _, c := range k.inOrder(changes) {
		step := k.write
		if c.Kind == result.Deleted {
			step = k.delete
		}
		if err := k.try(c, step); err != nil {
			return err
		}
	}
	return nil
}

// inOrder arranges sorted changes so that a crash between two does no more harm than one
// in the command would. Files come as they were written, so a tool's note that all is built
// follows what it built. Deletions come last, so a moved file is always under one name.
func (k *keeper) inOrder(changes []Change) []Change {
	written := map[string]bool{}
	var early, folders, files, late []Change
	for _, c := range changes {
		switch {
		case c.Kind == result.Deleted:
		case c.Dir || k.layer.staged[c.Path] == nil:
			written[c.Path], folders = true, append(folders, c)
		default:
			written[c.Path], files = true, append(files, c)
		}
	}
	replaced := map[string]bool{}
	for _, c := range changes {
		if c.Kind != result.Deleted {
			continue
		}
		if replaced[c.Path] = written[c.Path] || replaced[path.Dir(c.Path)]; replaced[c.Path] || c.Output {
			early = append(early, c)
		} else {
			late = append(late, c)
		}
	}
	slices.Reverse(early)
	slices.Reverse(late)
	slices.SortStableFunc(files, func(a, b Change) int {
		x, y := k.layer.staged[a.Path], k.layer.staged[b.Path]
		// Within one tick of the clock, such a note is likely to be the smaller.
		return cmp.Or(cmp.Compare(inodeOf(x).changed, inodeOf(y).changed), cmp.Compare(y.Size(), x.Size()))
	})
	return slices.Concat(early, folders, files, late)
}

func (k *keeper) try(c Change, step func(Change) error) error {
	if k.conflicts[c.Path] {
		return nil
	}
	switch err := step(c); {
	case errors.Is(err, errInTheWay), errors.Is(err, errNotFolder), errors.Is(err, fs.ErrExist):
		k.conflicts[c.Path] = true
	case err != nil:
		return fmt.Errorf("keep %s: %w", c.Path, err)
	}
	return nil
}

func (k *keeper) delete(c Change) error {
	if k.found[c.Path] == nil {
		return nil
	}
	dir, err := k.project.enterToWrite(path.Dir(c.Path))
	if err != nil {
		return err
	}
	base := path.Base(c.Path)
	now, err := dir.lstat(base)
	if err != nil {
		return err
	}
	if now != nil {
		if now.IsDir() != c.Dir || !c.Dir && !stillAs(k.found[c.Path], now) {
			return errInTheWay
		}
		if err := dir.Remove(base); errors.Is(err, syscall.ENOTEMPTY) || errors.Is(err, fs.ErrExist) {
			return nil
		} else if err != nil {
			return err
		}
	}
	delete(k.found, c.Path)
	return nil
}

func (k *keeper) write(c Change) error {
	staged := k.layer.staged[c.Path]
	switch {
	case staged == nil:
		return errors.New("it is not staged")
	case staged.IsDir() && c.Kind == result.Modified:
		k.folders[c.Path] = false
		return nil
	case staged.IsDir():
		_, err := k.makeFolder(c.Path)
		return err
	}
	old := k.found[c.Path]
	if old != nil && old.IsDir() {
		return errInTheWay
	}
	dir, err := k.makeFolder(path.Dir(c.Path))
	if err != nil {
		return err
	}
	return k.place(placement{
		source: k.layer.source(c.Path), staged: staged, scratch: filepath.Dir(k.layer.upper),
		dir: dir, base: path.Base(c.Path), old: old, owner: k.ownerFor(staged, old, dir),
	})
}

// makeFolder enters a folder, having made it and those above it where they are missing.
func (k *keeper) makeFolder(name string) (*folder, error) {
	if dir, err := k.project.enterToWrite(name); !errors.Is(err, errNotFolder) {
		return dir, err
	}
	parent, err := k.makeFolder(path.Dir(name))
	if err != nil {
		return nil, err
	}
	staged, base := k.layer.staged[name], path.Base(name)
	if err := parent.Mkdir(base, staged.Mode().Perm()|0o700); err == nil {
		k.folders[name] = true
		who := k.ownerFor(staged, nil, parent)
		_ = parent.Lchown(base, who.user, who.group) // Not every file system has owners.
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return k.project.enterToWrite(name)
}

func (k *keeper) ownerFor(staged, old fs.FileInfo, dir *folder) owner {
	who := inodeOf(staged).owner
	switch {
	case !k.isRoot || who.user != 0:
		return who
	case old != nil:
		return inodeOf(old).owner
	}
	return inodeOf(dir.info).owner
}

// finishFolders sets modes, from the deepest folder up. Only a new folder gets its
// staged time: an old one's must go on showing that its entries changed.
func (k *keeper) finishFolders() error {
	names := slices.Sorted(maps.Keys(k.folders))
	var errs []error
	for _, name := range slices.Backward(names) {
		staged := k.layer.staged[name]
		dir, err := k.project.enter(name)
		if err == nil && k.folders[name] {
			err = dir.Chtimes(".", time.Time{}, staged.ModTime())
		}
		if err == nil {
			dir.relock = false
			err = dir.Chmod(".", keptMode(staged))
		}
		if err != nil && !errors.Is(err, errNotFolder) {
			errs = append(errs, fmt.Errorf("keep %s: %w", name, err))
		}
	}
	return errors.Join(errs...)
}
