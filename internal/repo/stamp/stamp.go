// Package stamp tells that a file has changed without reading it, from what the
// file system says of it. Start at [Of].
package stamp

import (
	"encoding/binary"
	"hash/fnv"
	"io/fs"
	"os"
	"slices"
	"time"
)

// A Stamp is a file's metadata. The zero stamp is that of a file that is not there.
type Stamp struct {
	// Ctime and Mtime are in nanoseconds. Ctime is 0 where the system has none.
	Ctime, Mtime int64
	Size         int64
	Inode        uint64
	Mode         fs.FileMode
}

// Exists reports whether the file was there.
func (s Stamp) Exists() bool { return s != Stamp{} }

// SettledBy reports whether any write after the given time must change the
// stamp. File times move in ticks, so a write in the same tick as the last
// one leaves them as they were.
func (s Stamp) SettledBy(t time.Time) bool {
	tick := 20 * time.Millisecond
	switch {
	case !s.Exists():
		return true
	case s.Ctime == 0:
		return false
	case s.Ctime%int64(time.Second) == 0: // FAT counts in steps of two seconds
		tick += 2 * time.Second
	}
	return s.Ctime < t.Add(-tick).UnixNano()
}

// ChangedAfter reports whether the file was written or moved after a time.
func (s Stamp) ChangedAfter(t time.Time) bool {
	if s.Ctime == 0 {
		return s.Mtime > t.UnixNano()
	}
	return s.Ctime > t.UnixNano()
}

// A Hash is a short form of a stamp. It is zero for a file that is not there.
type Hash uint64

// Hash returns the short form of the stamp.
func (s Stamp) Hash() Hash {
	if !s.Exists() {
		return 0
	}
	var fields [40]byte
	for i, n := range [...]uint64{uint64(s.Ctime), uint64(s.Mtime), uint64(s.Size), s.Inode, uint64(s.Mode)} {
		binary.LittleEndian.PutUint64(fields[8*i:], n)
	}
	sum := fnv.New64a()
	sum.Write(fields[:])
	return Hash(sum.Sum64())
}

// A File is a path with the stamp that it had.
type File struct {
	Path  string // absolute
	Stamp Stamp
}

// A Set holds the files that an answer was drawn from. The answer holds while
// they are unchanged. A file may be added before or after it is read.
type Set struct {
	// Since is a time before anything was read.
	Since time.Time
	Files []File
}

// Add stamps the paths.
func (s *Set) Add(paths ...string) {
	for _, path := range paths {
		if path != os.DevNull { // a common stand-in for a file, with times that move
			s.Files = append(s.Files, File{path, Of(path)})
		}
	}
}

// Unchanged reports whether every file is as it was.
func (s *Set) Unchanged() bool {
	return !slices.ContainsFunc(s.Files, func(f File) bool {
		return !f.Stamp.SettledBy(s.Since) || Of(f.Path) != f.Stamp
	})
}
