package staging

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"time"
)

// Copy copies the tree at src to dst, which must be missing or empty, with its
// modes, times and symbolic links. It follows no link below src. It leaves out
// sockets, FIFOs and devices, what it may not read, what is deleted as it goes, and
// the paths for which skip, if not nil, is true. Those use / and are relative to src.
func Copy(dst, src string, skip func(path string) bool) error {
	info, err := os.Stat(src)
	if err == nil {
		err = os.MkdirAll(dst, 0o700)
	}
	c := copier{dst: dst, src: src, skip: skip}
	if err == nil {
		c.self, err = os.Stat(dst)
	}
	if err == nil {
		err = c.folder(".", info)
	}
	if err != nil {
		return fmt.Errorf("make a scratch copy: %w", err)
	}
	return nil
}

type copier struct {
	dst, src string
	// self is dst, which may lie within src.
	self fs.FileInfo
	skip func(path string) bool
}

func (c copier) folder(dir string, info fs.FileInfo) error {
	entries, err := os.ReadDir(filepath.Join(c.src, dir))
	if err != nil && (dir == "." || !isOutOfReach(err)) {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if c.skip != nil && c.skip(name) {
			continue
		}
		if err := c.entry(name); err != nil {
			return err
		}
	}
	return setModeAndTime(filepath.Join(c.dst, dir), info)
}

func (c copier) entry(name string) error {
	from, to := filepath.Join(c.src, name), filepath.Join(c.dst, name)
	info, err := os.Lstat(from)
	switch {
	case err != nil:
	case isSpecial(info), info.IsDir() && os.SameFile(info, c.self):
	case info.IsDir():
		if err := os.Mkdir(to, 0o700); err != nil {
			return err
		}
		return c.folder(name, info)
	case isLink(info):
		err = copyLink(to, from, info)
	default:
		err = copyFile(to, from, info)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == from && isOutOfReach(err) {
		return os.RemoveAll(to)
	}
	return err
}

func isOutOfReach(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

func copyLink(to, from string, info fs.FileInfo) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	if err := os.Symlink(target, to); err != nil {
		return err
	}
	return setLinkTime(to, info.ModTime())
}

func copyFile(to, from string, info fs.FileInfo) error {
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(copyContents(file, from), file.Close()); err != nil {
		return err
	}
	return setModeAndTime(to, info)
}

// copyContents shares the blocks where it can: on Linux, io.Copy asks for copy_file_range.
func copyContents(to *os.File, from string) error {
	file, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

func setModeAndTime(name string, info fs.FileInfo) error {
	if err := os.Chtimes(name, time.Time{}, info.ModTime()); err != nil {
		return err
	}
	return os.Chmod(name, keptMode(info))
}

// Remove is [os.RemoveAll] for a tree with folders that are read-only or
// unreadable, as an overlay's work folder and Go's module cache are.
func Remove(dir string) error {
	err := os.RemoveAll(dir)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Chmod(dir, 0o700) // If this mattered, removing says so.
		if root, err := os.OpenRoot(dir); err == nil {
			unlockAll(root)
		}
	}
	return os.RemoveAll(dir)
}

// unlockAll opens up every folder below root, as far as it can, and closes root.
func unlockAll(root *os.Root) {
	defer root.Close()
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if entry.IsDir() {
			_ = root.Chmod(entry.Name(), 0o700)
			if below, err := root.OpenRoot(entry.Name()); err == nil {
				unlockAll(below)
			}
		}
	}
}
