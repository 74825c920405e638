package staging

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
)

// FS returns the staged files by their paths in the project, until they are kept.
// It follows no link: one can be read with [fs.ReadLink], and not opened.
func (l *Layer) FS() fs.FS { return layerFS{l} }

type layerFS struct{ *Layer }

func (l layerFS) Lstat(name string) (fs.FileInfo, error) {
	if info := l.staged[name]; info != nil {
		return info, nil
	}
	return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
}

func (l layerFS) ReadLink(name string) (string, error) {
	if _, err := l.Lstat(name); err != nil {
		return "", err
	}
	return os.Readlink(l.source(name))
}

func (l layerFS) Open(name string) (fs.File, error) {
	info, err := l.Lstat(name)
	if err != nil {
		return nil, err
	}
	if isLink(info) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("it is a symbolic link")}
	}
	file, err := os.Open(l.source(name))
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return stagedFolder{file, l.Layer, name}, nil
	}
	return file, nil
}

// A stagedFolder does not list whiteouts, sockets and the like.
type stagedFolder struct {
	*os.File
	layer *Layer
	name  string
}

func (f stagedFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	for {
		entries, err := f.File.ReadDir(n)
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return f.layer.staged[path.Join(f.name, e.Name())] == nil })
		if len(entries) > 0 || err != nil || n <= 0 {
			return entries, err
		}
	}
}
