package snapshot

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/conc/iter"

	"example.com/verify/internal/repo/stamp"
)

// A listing is all that a snapshot knows but for the files themselves. While
// its stamps are unchanged, the list of files cannot have changed either.
type listing struct {
	head    string
	control string
	ignored []string // sorted
	stamps  stamp.Set
}

// A walker lists the project, a level of folders at a time, so that it can
// put its questions to git in batches and never enters an ignored folder.
type walker struct {
	scopes  *scopes
	private string // our own folder, should it lie in the project
	listing listing
	files   []File
}

// list returns the project's files, sorted, with only Path and Tracked set.
func list(ctx context.Context, all *scopes, root, private string) (*listing, []File, error) {
	w := walker{scopes: all, listing: listing{stamps: stamp.Set{Since: time.Now()}}}
	if dir, err := filepath.Rel(root, private); err == nil {
		w.private = filepath.ToSlash(dir) + "/"
	}
	s, err := all.at(ctx, "", nil)
	if err != nil {
		return nil, nil, err
	}
	w.listing.head, w.listing.control = s.head, s.control
	w.files = make([]File, 0, len(s.tracked))
	if err := w.walk(ctx, s); err != nil {
		return nil, nil, err
	}
	slices.Sort(w.listing.ignored)
	slices.SortFunc(w.files, byPath)
	return &w.listing, w.files, nil
}

func (w *walker) walk(ctx context.Context, s *scope) error {
	w.listing.stamps.Files = append(w.listing.stamps.Files, s.stamps.Files...)
	m := w.scopes.rules(s, nil)
	defer m.Close()
	for level := []string{s.folder}; len(level) > 0; {
		var next, untracked []string
		for _, f := range iter.Map(level, func(path *string) folder { return w.read(s, *path) }) {
			if nested, err := w.walkNested(ctx, s, f); err != nil {
				return err
			} else if nested {
				continue
			}
			w.listing.stamps.Files = append(w.listing.stamps.Files, f.Files...)
			for _, path := range f.tracked {
				next = w.add(next, path, true)
			}
			untracked = append(untracked, f.untracked...)
		}
		matched, err := m.Match(ctx, untracked)
		if err != nil {
			return fmt.Errorf("match ignore rules: %w", err)
		}
		for i, path := range untracked {
			if matched[i] || path == w.private {
				w.listing.ignored = append(w.listing.ignored, path)
			} else {
				next = w.add(next, path, false)
			}
		}
		level = next
	}
	return ctx.Err()
}

// add lists a file, or adds a folder to those that are yet to be read.
func (w *walker) add(folders []string, path string, tracked bool) []string {
	if strings.HasSuffix(path, "/") {
		return append(folders, path)
	}
	w.files = append(w.files, File{Path: path, Tracked: tracked})
	return folders
}

// walkNested walks f by its own rules, if it is the top of another repository.
func (w *walker) walkNested(ctx context.Context, outer *scope, f folder) (bool, error) {
	if !f.hasDotGit || f.path == outer.folder {
		return false, nil
	}
	s, err := w.scopes.at(ctx, f.path, outer)
	if s == nil {
		w.listing.stamps.Add(w.scopes.abs(f.path + ".git"))
		return false, err
	}
	if outer.tracks(f.path) {
		w.listing.control = fmt.Sprintf("%x", sha256.Sum256([]byte(w.listing.control+s.control)))
	}
	return true, w.walk(ctx, s)
}

// A folder is what one directory holds.
type folder struct {
	stamp.Set
	path               string
	tracked, untracked []string
	hasDotGit          bool
}

func (w *walker) read(s *scope, path string) folder {
	f := folder{path: path}
	dir := w.scopes.abs(path)
	f.Add(dir)
	entries, err := os.ReadDir(dir)
	if err != nil {
		// A folder that cannot be listed may still give up files by name.
		for _, below := range s.trackedBelow(path[len(s.folder):]) {
			f.tracked = append(f.tracked, s.folder+below)
		}
		f.Files[0].Stamp.Ctime = 0 // what is below it is not stamped
		return f
	}
	for _, entry := range entries {
		child := path + entry.Name()
		switch {
		case entry.Name() == ".git":
			f.hasDotGit = true
			continue
		case entry.IsDir():
			child += "/"
		case entry.Type()&^fs.ModeSymlink != 0:
			continue
		case strings.EqualFold(entry.Name(), ".gitignore"):
			f.Add(filepath.Join(dir, entry.Name()))
		}
		if s.tracks(child) {
			f.tracked = append(f.tracked, child)
		} else {
			f.untracked = append(f.untracked, child)
		}
	}
	return f
}
