package staging

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// A placement is one staged file or link on its way into the project.
type placement struct {
	source, scratch string
	staged          fs.FileInfo
	dir             *folder
	base            string
	// old is what it replaces, if anything.
	old   fs.FileInfo
	owner owner
}

// place moves the file if it can, and copies it if the layer is on another file system.
func (k *keeper) place(p placement) error {
	if err := p.move(); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if isLink(p.staged) {
		return p.viaTemporary(p.makeLink)
	}
	node := inodeOf(p.staged)
	if first, ok := k.copies[node.number]; ok {
		root := k.project.open[0]
		if p.viaTemporary(func(name string) error { return root.Link(first, path.Join(p.dir.path, name)) }) == nil {
			return nil
		}
	}
	err := p.copyUnseen()
	if errors.Is(err, errors.ErrUnsupported) {
		err = p.viaTemporary(p.makeCopy)
	}
	if err == nil && node.links > 1 {
		k.copies[node.number] = path.Join(p.dir.path, p.base)
	}
	return err
}

// check is the last look before the old file goes.
func (p placement) check() error {
	now, err := p.dir.lstat(p.base)
	if err == nil && !stillAs(p.old, now) {
		return errInTheWay
	}
	return err
}

// viaTemporary has create make the file under another name, and then renames it.
func (p placement) viaTemporary(create func(name string) error) error {
	name := ".verify-" + rand.Text()
	defer NoteLitter(p.scratch, filepath.Join(p.dir.Name(), name))()
	err := create(name)
	if err == nil {
		err = p.check()
	}
	if err == nil {
		err = p.dir.Rename(name, p.base)
	}
	if err != nil {
		_ = p.dir.Remove(name) // It may never have been made.
	}
	return err
}

func (p placement) makeLink(name string) error {
	target, err := os.Readlink(p.source)
	if err != nil {
		return err
	}
	if err := p.dir.Symlink(target, name); err != nil {
		return err
	}
	_ = p.dir.Lchown(name, p.owner.user, p.owner.group) // Not every file system has owners.
	return setLinkTime(filepath.Join(p.dir.Name(), name), p.staged.ModTime())
}

func (p placement) makeCopy(name string) error {
	file, err := p.dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(p.fill(file), file.Close()); err != nil {
		return err
	}
	return p.dir.Chtimes(name, time.Time{}, p.staged.ModTime())
}

// fill gives a new file the staged one's bytes, owner and mode.
func (p placement) fill(file *os.File) error {
	if err := copyContents(file, p.source); err != nil {
		return err
	}
	_ = file.Chown(p.owner.user, p.owner.group) // Not every file system has owners.
	return file.Chmod(keptMode(p.staged))
}
