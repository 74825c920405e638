package snapshot

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/stamp"
)

// A File is a regular file or a link.
type File struct {
	Path string
	ID   git.ID
	// Mode is 0o644, 0o755 or fs.ModeSymlink: as much as git records.
	Mode    fs.FileMode
	Tracked bool
}

func byPath(a, b File) int { return strings.Compare(a.Path, b.Path) }

func (f File) sameAs(other File) bool { return f.ID == other.ID && f.Mode == other.Mode }

// Equal reports whether two files have the same path, content and mode.
func (f File) Equal(other File) bool { return f.Path == other.Path && f.sameAs(other) }

// A Snapshot is the project's files at one moment, or in one commit. It never
// changes, and is safe for concurrent use.
type Snapshot struct {
	// Head is the commit that was checked out, or "" if there was none.
	Head string

	files   []File
	stamps  []stamp.Stamp // one for each file; zero for a file that was not seen on disk
	taken   time.Time     // a time before any stamp was read
	listing *listing
	content *content
	// live means that Worktree.Snapshot made it.
	live bool
	// blobs is nil, or has one entry for each file.
	blobs []blob
	// leftOut are the commit's files that a sparse checkout omits.
	leftOut []string

	// identical is an earlier snapshot with the same files and stamps, if there is one.
	identical  *Snapshot
	digestOnce sync.Once
	digest     string
}

// Files returns every file that git does not ignore, sorted by path. Those in
// submodules and nested repositories are among them. The caller must not change the list.
func (s *Snapshot) Files() []File { return slices.Clip(s.files) }

// Lookup returns the file at a path.
func (s *Snapshot) Lookup(path string) (File, bool) {
	if i, ok := s.index(path); ok {
		return s.files[i], true
	}
	return File{}, false
}

// Has reports whether the snapshot has a file or a folder at path.
func (s *Snapshot) Has(path string) bool {
	_, isFile := s.index(path)
	return isFile || len(s.Below(path+"/")) > 0
}

func (s *Snapshot) index(path string) (int, bool) {
	return slices.BinarySearchFunc(s.files, File{Path: path}, byPath)
}

// Below returns the files in a folder, at any depth. The root is "".
func (s *Snapshot) Below(folder string) []File {
	if folder == "" {
		return s.Files()
	}
	from, _ := s.index(folder)
	to, _ := s.index(folder[:len(folder)-1] + "0") // the byte after '/'
	return s.files[from:to:to]
}

// HasMatch reports whether a glob matches any file.
func (s *Snapshot) HasMatch(pattern string) bool {
	if _, ok := s.index(pattern); ok {
		return true
	}
	match := glob.Set{glob.Clean(pattern)}.Matcher()
	return slices.ContainsFunc(s.Below(glob.Folder(pattern)), func(file File) bool { return match(file.Path) })
}

// Paths returns the paths of [Snapshot.Files].
func (s *Snapshot) Paths() []string {
	paths := make([]string, len(s.files))
	for i, file := range s.files {
		paths[i] = file.Path
	}
	return paths
}

// Folders returns the folders that hold files at any depth, sorted. The first is the root.
func (s *Snapshot) Folders() []string {
	folders, seen, last := []string{""}, map[string]bool{"": true}, ""
	for _, file := range s.files {
		if folder := git.Parent(file.Path); folder != last {
			for last = folder; !seen[folder]; folder = git.Parent(folder) {
				seen[folder], folders = true, append(folders, folder)
			}
		}
	}
	slices.Sort(folders)
	return folders
}

// Taken returns a time before any of the files was looked at.
func (s *Snapshot) Taken() time.Time { return s.taken }

// Stamp returns the metadata that a file had in the worktree. It is zero for one that was not seen there.
func (s *Snapshot) Stamp(path string) stamp.Stamp {
	if i, ok := s.index(path); ok {
		return s.stamps[i]
	}
	return stamp.Stamp{}
}

// IsLive reports whether the snapshot was taken of the worktree, and not read from a commit or thawed.
func (s *Snapshot) IsLive() bool { return s.live }

// Ignores reports whether a path is, or lies in, one of [Snapshot.IgnoredPaths].
func (s *Snapshot) Ignores(path string) bool {
	return covers(s.listing.ignored, path) || contains(s.listing.ignored, path+"/")
}

// Digest identifies the paths, content and modes of the files. What is staged
// or committed plays no part.
func (s *Snapshot) Digest() string {
	s = cmp.Or(s.identical, s)
	s.digestOnce.Do(func() { s.digest = DigestOf(s.files) })
	return s.digest
}

// DigestOf is [Snapshot.Digest] for any list of files.
func DigestOf(files []File) string {
	h := sha256.New()
	w := bufio.NewWriterSize(h, 32<<10)
	for i := range files {
		f := &files[i]
		record := append(append(w.AvailableBuffer(), f.Path...), 0)
		record = binary.BigEndian.AppendUint32(record, uint32(f.Mode))
		_, _ = w.Write(f.ID.AppendTo(record))
	}
	_ = w.Flush() // a hash takes every write
	return hex.EncodeToString(h.Sum(nil))
}

// IgnoredPaths returns what git ignores, sorted. A folder ends in a slash, and
// what it holds is not listed.
func (s *Snapshot) IgnoredPaths() []string { return slices.Clone(s.listing.ignored) }

// LeftOut returns, sorted, the files of a commit that its snapshot lacks because
// they lie outside the worktree's sparse checkout.
func (s *Snapshot) LeftOut() []string { return slices.Clone(s.leftOut) }

// Control is a digest of what affects git, here and in submodules: HEAD, the
// repository's configuration, hooks and excludes, and the entries of the
// index. It changes with a commit or `git add`, but not with `git status`.
func (s *Snapshot) Control() string { return s.listing.control }
