package cache

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/repo/git"
)

// A State is what a build tree would hold at one moment. It is safe for concurrent use.
type State struct {
	*buildtree.Contents
	project string

	ignored     func() string
	refs, index func() string
}

// NewState returns the state of a tree with these contents, in a project with that repository.
func NewState(ctx context.Context, contents *buildtree.Contents, repo git.Repository) *State {
	commit := ""
	if !contents.Sources.IsLive() {
		commit = contents.Sources.Head
	}
	ofGit := func(read func() (string, error)) func() string {
		return sync.OnceValue(func() string {
			if !repo.Exists() {
				return ""
			}
			text, err := read()
			if err != nil {
				return unknown()
			}
			return Digest(text)
		})
	}
	return &State{
		Contents: contents, project: repo.Root(),
		ignored: sync.OnceValue(func() string { return fmt.Sprint(contents.IgnoredStamp()) }),
		refs: ofGit(func() (string, error) {
			refs, err := repo.Refs(ctx, commit)
			return fmt.Sprint(refs), err
		}),
		index: ofGit(func() (string, error) {
			entries, err := repo.Index(ctx, commit)
			return string(repo.Format.EncodeIndex(entries, 0, 0)), err
		}),
	}
}

// name says what is at a path among the sources, without its content unless that is a link's target.
func (s *State) name(path string) string {
	file, isFile := s.Sources.Lookup(path)
	switch {
	case isFile && file.Mode&fs.ModeSymlink != 0:
		return "link " + file.ID.String()
	case isFile:
		return file.Mode.String()
	case path == "." || len(s.Sources.Below(path+"/")) > 0:
		return folder
	case len(s.namedIn(path)) > 0:
		return "ignored"
	}
	return absent
}

// size is "" for anything but a regular source.
func (s *State) size(ctx context.Context, path string) string {
	if file, ok := s.Sources.Lookup(path); !ok || !file.Mode.IsRegular() {
		return ""
	}
	if onDisk := s.Sources.Stamp(path); onDisk.Exists() {
		return fmt.Sprint(" ", onDisk.Size)
	}
	data, err := s.Sources.ReadFile(ctx, path)
	if err != nil {
		return unknown()
	}
	return fmt.Sprint(" ", len(data))
}

// namedIn returns the ignored files that are given to the tree by name, and that are at a path or below it.
func (s *State) namedIn(path string) []string {
	if path == "." {
		return s.Named
	}
	if i, ok := slices.BinarySearch(s.Named, path); ok {
		return s.Named[i : i+1]
	}
	from, _ := slices.BinarySearch(s.Named, path+"/")
	to, _ := slices.BinarySearch(s.Named, path+"0") // the byte after '/'
	return s.Named[from:to]
}

// content is name with a file's content, or with the names in a folder.
func (s *State) content(path string) string {
	if file, ok := s.Sources.Lookup(path); ok {
		return file.Mode.String() + " " + file.ID.String()
	}
	prefix := strings.TrimPrefix(path+"/", "./")
	names := slices.Clone(s.namedIn(path))
	for files := s.Sources.Below(prefix); len(files) > 0; {
		name, _, isFolder := strings.Cut(files[0].Path[len(prefix):], "/")
		if isFolder {
			names, files = append(names, name+"/"), files[len(s.Sources.Below(prefix+name+"/")):]
		} else {
			names, files = append(names, name+" "+files[0].Mode.Type().String()), files[1:]
		}
	}
	if len(names) == 0 {
		return absent
	}
	return Digest(names...)
}
