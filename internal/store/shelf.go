package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/files"
)

// A Shelf holds JSON documents of one type, by name.
type Shelf[T any] struct {
	dir string
}

type envelope[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

// ShelfOf returns the store's shelf of that name.
func ShelfOf[T any](s *Store, name string) Shelf[T] {
	return Shelf[T]{dir: s.Path(name)}
}

func (s Shelf[T]) path(name string) string {
	return filepath.Join(s.dir, url.QueryEscape(name)+".json")
}

// Get reads a document. The error for one that is absent is [fs.ErrNotExist].
func (s Shelf[T]) Get(name string) (T, error) {
	var doc, none envelope[T]
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		return none.Value, err
	}
	if err := json.Unmarshal(data, &doc); err != nil {
		return none.Value, fmt.Errorf("%s is corrupt: %w; delete it", s.path(name), err)
	}
	if doc.Version != version {
		return none.Value, otherFormat(s.path(name), doc.Version)
	}
	return doc.Value, nil
}

// Written returns when a document was last put, and whether it is there.
func (s Shelf[T]) Written(name string) (time.Time, bool) {
	info, err := os.Stat(s.path(name))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}

// Put writes a document. A reader sees the old one or the new, never a part.
// It does not sync: after a power cut, Get reports the document as corrupt.
func (s Shelf[T]) Put(name string, value T) error {
	data, err := json.Marshal(envelope[T]{Version: version, Value: value})
	if err != nil {
		return err
	}
	return unusable(files.WritePrivate(s.path(name), data))
}

// Delete removes a document. Of several racing calls one succeeds, and the rest
// get [fs.ErrNotExist].
func (s Shelf[T]) Delete(name string) error {
	return os.Remove(s.path(name))
}

// Names lists the documents.
func (s Shelf[T]) Names() ([]string, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, unusable(err)
	}
	var names []string
	for _, entry := range entries {
		escaped, ok := strings.CutSuffix(entry.Name(), ".json")
		if name, err := url.QueryUnescape(escaped); ok && err == nil {
			names = append(names, name)
		}
	}
	return names, nil
}

// Trim deletes the oldest documents, as far as it can, until no more than count
// remain and they fill no more than size bytes.
func (s Shelf[T]) Trim(count int, size int64) {
	entries, _ := os.ReadDir(s.dir)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, file := range infos {
		if size -= file.Size(); i >= count || size < 0 {
			_ = os.Remove(filepath.Join(s.dir, file.Name()))
		}
	}
}

// PutFile stores bytes under a name in one of the store's folders, which keeps the newest few.
func (s *Store) PutFile(folder, name string, data []byte, keep int) error {
	defer Shelf[struct{}]{dir: s.Path(folder)}.Trim(keep, keptBytes)
	return unusable(files.WritePrivate(s.Path(folder, url.QueryEscape(name)), data))
}

// GetFile returns what PutFile stored, or nil.
func (s *Store) GetFile(folder, name string) []byte {
	data, _ := os.ReadFile(s.Path(folder, url.QueryEscape(name)))
	return data
}
