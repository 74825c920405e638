package buildtree

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"example.com/verify/internal/repo/stamp"
)

// A diskFile is a file, a link or an empty folder on disk.
type diskFile struct {
	path  string
	stamp stamp.Stamp
}

// hash stands for all empty folders alike, since a folder's times change with every file that passes through.
func (f diskFile) hash() stamp.Hash {
	if f.stamp.Mode.IsDir() {
		return emptyFolder
	}
	return f.stamp.Hash()
}

const emptyFolder stamp.Hash = 1

// A scanner lists what is below a folder, on all CPUs. It follows no link.
type scanner struct {
	root string
	// skip says which paths to leave out, with all that is below them. It may be called concurrently.
	skip func(name string, isFolder bool) bool
	// unlock gives folders back the rights that a command took from them.
	unlock bool

	workers sync.WaitGroup
	slots   chan struct{}
	mu      sync.Mutex
	found   []diskFile
}

// scan lists the given paths, which are relative to the root. The root itself is ".".
func (s *scanner) scan(starts ...string) []diskFile {
	s.slots = make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, name := range starts {
		if st := stamp.OfLink(filepath.Join(s.root, name)); st.Mode.IsDir() {
			s.folder(name, st)
		} else if st.Exists() {
			s.add(diskFile{name, st})
		}
	}
	s.workers.Wait()
	return s.found
}

func (s *scanner) add(all ...diskFile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found = append(s.found, all...)
}

func (s *scanner) folder(name string, self stamp.Stamp) {
	path := filepath.Join(s.root, name)
	if s.unlock && self.Mode&0o700 != 0o700 {
		_ = os.Chmod(path, 0o755) // if it matters, reading or writing there says so
	}
	dir, err := os.Open(path)
	if err != nil {
		return
	}
	names, _ := dir.Readdirnames(-1)
	prefix := name + "/"
	if name == "." {
		prefix = ""
	} else if len(names) == 0 {
		s.add(diskFile{name, self})
	}
	lstat := stamp.In(dir)
	leaves, folders := make([]diskFile, 0, len(names)), []diskFile(nil)
	for _, base := range names {
		switch f := (diskFile{prefix + base, lstat(base)}); {
		case !f.stamp.Exists() || s.skip(f.path, f.stamp.Mode.IsDir()):
		case f.stamp.Mode.IsDir():
			folders = append(folders, f)
		default:
			leaves = append(leaves, f)
		}
	}
	dir.Close()
	s.add(leaves...)
	for _, f := range folders {
		select {
		case s.slots <- struct{}{}:
			s.workers.Go(func() {
				defer func() { <-s.slots }()
				s.folder(f.path, f.stamp)
			})
		default:
			s.folder(f.path, f.stamp)
		}
	}
}

// scan lists the tree's files, less its repositories, the project's real caches and the
// tools' own. It returns the folders of the last apart.
func (t *Tree) scan(unlock bool) (all []diskFile, toolCaches []string) {
	var mu sync.Mutex
	s := scanner{root: t.Root, unlock: unlock, skip: func(name string, isFolder bool) bool {
		if isFolder && t.contents.isToolCacheFolder(name) && len(t.contents.Sources.Below(name+"/")) == 0 {
			mu.Lock()
			defer mu.Unlock()
			toolCaches = append(toolCaches, name)
			return true
		}
		return t.isRepository(name) || t.contents.IsShared(name)
	}}
	all = s.scan(".")
	t.size = 0
	for _, f := range all {
		t.size += f.stamp.Size
	}
	return all, toolCaches
}

// scanIgnored lists the files that the project has under the given paths.
func (c *Contents) scanIgnored(paths []string) []diskFile {
	s := scanner{root: c.project, skip: func(name string, isFolder bool) bool {
		return isFolder && c.isToolCacheFolder(name) || c.IsShared(name)
	}}
	var all []diskFile
	for _, f := range s.scan(paths...) {
		if f.stamp.Mode&fs.ModeIrregular == 0 {
			all = append(all, f)
		}
	}
	return all
}

// IgnoredStamp changes whenever one of the ignored files that a tree is given does.
func (c *Contents) IgnoredStamp() uint64 {
	return stampOfAll(c.scanIgnored(slices.Concat(c.Dependencies, c.Named)))
}

func stampOfAll(all []diskFile) (sum uint64) {
	for _, f := range all {
		sum += hashPath(f.path) ^ uint64(f.hash())
	}
	return sum
}
