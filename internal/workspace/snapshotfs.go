package workspace

import (
	"context"
	"io/fs"
	"path"
	"strings"
	"testing/fstest"

	"example.com/verify/internal/repo/snapshot"
)

// A snapshotFS shows a folder of a snapshot as a file system, for package dsl to read HCL from.
type snapshotFS struct {
	ctx    context.Context
	w      *Workspace
	snap   *snapshot.Snapshot
	folder string
}

// Open reads a file through its link, or lists the files directly in a folder.
func (s snapshotFS) Open(name string) (fs.File, error) {
	full := path.Join(s.folder, name)
	prefix := strings.TrimPrefix(full+"/", "./")
	found := fstest.MapFS{}
	for _, file := range s.snap.Files() {
		if file.Path == full {
			text, err := s.w.readThroughLink(s.ctx, s.snap, file)
			if err != nil {
				return nil, &fs.PathError{Op: "read", Path: full, Err: err}
			}
			found[name] = &fstest.MapFile{Data: text}
		} else if child, below := strings.CutPrefix(file.Path, prefix); below && !strings.Contains(child, "/") {
			found[path.Join(name, child)] = &fstest.MapFile{}
		}
	}
	return found.Open(name)
}
