package staging

import (
	"errors"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// descriptor returns the folder's, for system calls.
func (f *folder) descriptor() (int, error) {
	if f.file == nil {
		file, err := f.Open(".")
		if err != nil {
			return 0, err
		}
		f.file = file
	}
	return int(f.file.Fd()), nil
}

// move renames the staged file into place. It returns ErrUnsupported across file systems.
func (p placement) move() error {
	dir, err := p.dir.descriptor()
	if err != nil {
		return err
	}
	if err := p.prepare(); err != nil {
		return err
	}
	err = p.rename(dir)
	if err != nil && !isLink(p.staged) && p.staged.Mode()&0o400 == 0 {
		_ = os.Chmod(p.source, 0o400) // It stays in the layer, where all is readable.
	}
	if errors.Is(err, unix.EXDEV) {
		return errors.ErrUnsupported
	}
	return err
}

// prepare makes the staged file what it is to be in the project.
func (p placement) prepare() error {
	if p.owner != inodeOf(p.staged).owner {
		_ = os.Lchown(p.source, p.owner.user, p.owner.group) // Not every file system has owners.
	}
	if isLink(p.staged) {
		return nil
	}
	if err := stripOverlayAttributes(p.source, p.staged.Mode()); err != nil {
		return err
	}
	if mode := p.staged.Mode(); mode != keptMode(p.staged) || mode&0o600 != 0o600 {
		return os.Chmod(p.source, keptMode(p.staged))
	}
	return nil
}

func (p placement) rename(dir int) error {
	if p.old == nil {
		// Some file systems, such as NFS, lack the flag.
		err := unix.Renameat2(unix.AT_FDCWD, p.source, dir, p.base, unix.RENAME_NOREPLACE)
		if !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.ENOSYS) {
			return err
		}
	}
	if err := p.check(); err != nil {
		return err
	}
	return unix.Renameat(unix.AT_FDCWD, p.source, dir, p.base)
}

// copyUnseen copies into a file that has no name until it is complete, so a crash
// leaves nothing. It returns ErrUnsupported where there are no such files.
func (p placement) copyUnseen() error {
	dir, err := p.dir.descriptor()
	if err != nil {
		return err
	}
	fd, err := unix.Openat(dir, ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return errors.ErrUnsupported
	}
	file := os.NewFile(uintptr(fd), p.base)
	defer file.Close()
	self := "/proc/self/fd/" + strconv.Itoa(fd)
	if err := p.fill(file); err != nil {
		return err
	}
	if err := os.Chtimes(self, time.Time{}, p.staged.ModTime()); err != nil {
		return errors.ErrUnsupported
	}
	link := func(name string) error { return unix.Linkat(unix.AT_FDCWD, self, dir, name, unix.AT_SYMLINK_FOLLOW) }
	if p.old == nil {
		return link(p.base)
	}
	return p.viaTemporary(link)
}
