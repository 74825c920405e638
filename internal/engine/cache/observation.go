package cache

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/verify/internal/repo/stamp"
)

// An Observation is one thing that a stage used, and the value that it had.
type Observation struct {
	Kind Kind `json:"k"`
	// Path is relative for a file of the project, and absolute for one of the machine.
	Path  string `json:"p,omitempty"`
	Value string `json:"v,omitempty"`
}

// Kind says what of a path was observed.
type Kind string

// The kinds of observation.
const (
	// SourceName is whether a source or a folder of them is there, and its mode.
	// SourceSize adds a file's size.
	SourceName Kind = "name"
	SourceSize Kind = "size"
	// SourceContent is that and a file's content, or the names in a folder.
	SourceContent Kind = "content"
	// DiskMetadata and DiskContent are the same for a file that no snapshot has. The first goes by its size and time.
	DiskMetadata Kind = "stat"
	DiskContent  Kind = "read"
	// GitRefs and GitIndex are the repository's.
	GitRefs  Kind = "refs"
	GitIndex Kind = "index"
	// GitCommit is the commit that holds the uncommitted work, and so every source.
	GitCommit Kind = "commit"

	// These stand in for the rest where a stage was not traced. EveryFile is all that its tree is
	// given. Tools is the top two levels of a folder, and Neighbour all of one.
	EveryFile Kind = "all"
	Tools     Kind = "tools"
	Neighbour Kind = "neighbour"
)

// Values that any kind may have.
const (
	absent = ""
	folder = "folder"
	// linkTo comes before a link's target.
	linkTo = "link "
)

// unknown returns a value that equals no other.
func unknown() string { return "unknown " + rand.Text() }

func (c *Cache) valueOf(ctx context.Context, o Observation, state *State) string {
	path := o.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(state.project, path)
	}
	switch o.Kind {
	case SourceName:
		return state.name(o.Path)
	case SourceSize:
		return state.name(o.Path) + state.size(ctx, o.Path)
	case SourceContent:
		return state.content(o.Path)
	case DiskMetadata:
		return metadata(path)
	case DiskContent:
		if stamp.OfLink(path).Mode.IsDir() {
			return listing(path, func(name string) bool { return state.IsToolCache(o.Path + "/" + name) })
		}
		return c.digests.content(path)
	case GitRefs:
		return state.refs()
	case GitIndex:
		return state.index()
	case GitCommit:
		return state.Sources.Digest()
	case EveryFile:
		return state.Sources.Digest() + " " + state.ignored()
	case Tools:
		return metadataBelow(path, 2, state.project)
	case Neighbour:
		return metadataBelow(path, -1, state.project)
	}
	return unknown()
}

func (o Observation) miss() *Miss {
	switch {
	case o.Kind == GitRefs || o.Kind == GitIndex:
		return &Miss{Reason: changedSince([]string{o.subject() + ", which it may read"})}
	case o.Kind == GitCommit:
		return &Miss{Reason: "a file changed, and it may read any through git"}
	case o.Kind == EveryFile:
		return &Miss{Reason: "a file changed, and what it opens could not be traced"}
	case filepath.IsAbs(o.Path):
		return &Miss{Reason: changedSince([]string{o.Path + ", which it used"})}
	}
	return &Miss{Reason: changedSince([]string{o.Path + ", which it used"}), Path: o.Path}
}

// subject names what was observed.
func (o Observation) subject() string {
	switch o.Kind {
	case GitRefs, GitIndex, GitCommit:
		return "git's " + string(o.Kind)
	case EveryFile:
		return "some file of the project, for the stage was not traced"
	default:
		return o.Path
	}
}

// metadata says what is at a path without reading it.
func metadata(path string) string {
	switch s := stamp.OfLink(path); {
	case !s.Exists():
		return absent
	case s.Mode.IsDir():
		return folder
	case s.Mode&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return linkTo + target
	case !s.Mode.IsRegular():
		return "special"
	default:
		return fmt.Sprint(s.Mode, s.Size, s.Mtime)
	}
}

func listing(dir string, skip func(name string) bool) string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if !skip(entry.Name()) {
			names = append(names, entry.Name()+" "+entry.Type().String())
		}
	}
	return Digest(names...)
}

// metadataBelow covers what is below a path to some depth, or to any if that is negative. It passes over the project.
func metadataBelow(path string, depth int, project string) string {
	var text strings.Builder
	var visit func(path string, depth int)
	visit = func(path string, depth int) {
		// A link to a program counts as that program.
		s := stamp.Of(path)
		if !s.Mode.IsDir() {
			fmt.Fprintln(&text, path, s.Mode, s.Size, s.Mtime)
			return
		}
		fmt.Fprintln(&text, path)
		if depth == 0 || path == project || filepath.Base(path) == ".git" {
			return
		}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if next := filepath.Join(path, entry.Name()); entry.IsDir() {
				visit(next, depth-1)
			} else {
				visit(next, 0)
			}
		}
	}
	visit(path, depth)
	return Digest(text.String())
}
