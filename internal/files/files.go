// Package files holds the file operations that the standard library leaves to its callers.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// OpenRegular opens a regular file, and returns its size. A FIFO in its place does not block.
func OpenRegular(path string) (file *os.File, size int64, err error) {
	if file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, 0, fmt.Errorf("read %s: not a regular file", path)
	}
	return file, info.Size(), nil
}

// ReadRegular is [os.ReadFile] for a path that may be a FIFO or a device.
func ReadRegular(path string) ([]byte, error) {
	file, size, err := OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(file, data)
	return data, err
}

// WritePrivate is [FillPrivate] for content that is at hand.
func WritePrivate(path string, data []byte) error {
	return FillPrivate(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// FillPrivate makes a file of our own, and the folders above it. It appears whole or not at
// all. Unlike renameio it does not wait for the disk, so its reader must check it. A kill
// may leave a file that ends in .tmp beside it.
func FillPrivate(path string, fill func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "*.tmp")
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
	}
	return err
}

// RemoveAll is [os.RemoveAll] for a tree with read-only folders, such as Go's module cache.
func RemoveAll(dir string) error {
	err := os.RemoveAll(dir)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Chmod(dir, 0o700) // If this mattered, removing says so.
		if root, err := os.OpenRoot(dir); err == nil {
			makeWritable(root)
		}
	}
	return os.RemoveAll(dir)
}

// makeWritable opens up every folder below root, as far as it can, and closes root.
func makeWritable(root *os.Root) {
	defer root.Close()
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if entry.IsDir() {
			_ = root.Chmod(entry.Name(), 0o700)
			if below, err := root.OpenRoot(entry.Name()); err == nil {
				makeWritable(below)
			}
		}
	}
}

// Size sums the sizes of the files below a folder, as far as it can read them.
func Size(dir string) int64 {
	var total int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// RealPath resolves the links in as much of path as exists.
func RealPath(path string) string {
	if path == "" {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}
