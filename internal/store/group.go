package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/verify/internal/files"
)

// A Group is the stores of one project's worktrees. It is a folder with an empty file named after each.
type Group struct {
	member *Store
	dir    string
}

func (s *Store) groupsDir() string { return s.Path("..", "..", "worktrees") }

// Group returns the group of a name, which says what its members have in common.
func (s *Store) Group(name string) Group {
	return Group{member: s, dir: filepath.Join(s.groupsDir(), folderName(name))}
}

// Join lets the other members find this store.
func (g Group) Join() error {
	marker := filepath.Join(g.dir, filepath.Base(g.member.dir))
	if _, err := os.Lstat(marker); err == nil {
		return nil
	}
	return unusable(files.WritePrivate(marker, nil))
}

// Others returns the stores of the other members. They are for reading.
func (g Group) Others() []*Store {
	markers, _ := os.ReadDir(g.dir)
	var others []*Store
	for _, marker := range markers {
		if dir := g.member.Path("..", marker.Name()); dir != g.member.dir {
			others = append(others, &Store{dir: dir, now: g.member.now})
		}
	}
	return others
}

// sweepGroups forgets the members whose stores are gone.
func (s *Store) sweepGroups() {
	markers, _ := fs.Glob(os.DirFS(s.groupsDir()), "*/*")
	for _, marker := range markers {
		path := filepath.Join(s.groupsDir(), marker)
		if _, err := os.Lstat(s.Path("..", filepath.Base(path))); errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(path)
			_ = os.Remove(filepath.Dir(path)) // it fails while the group has a member
		}
	}
}
