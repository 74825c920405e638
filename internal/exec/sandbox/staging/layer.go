// Package staging holds a command's writes apart from the project, and then
// applies the ones that are to be kept.
//
// Take [Now] before the command starts. When it has ended, [Read] lists what it
// wrote and [Layer.Keep] applies any part of that, sparing whatever someone else
// changed meanwhile. Mounting the overlay is left to the sandbox, and choosing
// among the changes to the runner.
package staging

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"example.com/verify/result"
)

// A Layer is what one command wrote. It is not safe for concurrent use.
type Layer struct {
	// Changes are sorted by path. Where a folder and a file replace each other,
	// the path is there twice: deleted, and then added.
	Changes []Change

	upper, root string
	// staged holds the layer's files, links and folders as the command left them.
	staged map[string]fs.FileInfo
	// existed marks the folders, and the files that seem added, which the command is known to have found in the project.
	existed map[string]bool
	// unlocked is shared by each [tree] of the project.
	unlocked map[string]fs.FileInfo
}

// A Change is what a command did to one path, which uses / and is relative to the root.
type Change struct {
	Path string
	Kind result.ChangeKind
	// Dir marks a folder that was added, removed or given another mode. The files
	// in it have changes of their own.
	Dir bool
	// Same marks a file that was rewritten or touched, and has the bytes, mode and
	// link target that it had.
	Same bool
	// Output is for the caller to set on a file that can be built again. It is deleted
	// before anything is written, or a crash could leave it among newer ones.
	Output bool
}

// Read compares upper with the project at root, once the command has ended.
// Upper is the upper folder of an overlay mounted with userxattr, or any folder
// of files to lay over the project. It lies in a scratch folder. Sockets, FIFOs and devices in it are left out.
//
// Read makes everything in upper readable, so call it once only.
func Read(upper, root string) (*Layer, error) {
	l := &Layer{
		upper: upper, root: root,
		staged: map[string]fs.FileInfo{}, existed: map[string]bool{}, unlocked: map[string]fs.FileInfo{},
	}
	project, err := l.openProject()
	if err != nil {
		return nil, err
	}
	defer project.close()
	r := reader{Layer: l, project: project, inodes: map[uint64]fs.FileInfo{}}
	if err := r.read(); err != nil {
		return nil, fmt.Errorf("read the staged writes: %w", err)
	}
	slices.SortFunc(l.Changes, compareChanges)
	return l, nil
}

func compareChanges(a, b Change) int {
	rank := func(c Change) int {
		if c.Kind == result.Deleted {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(rank(a), rank(b)))
}

// source returns where a path of the project is staged.
func (l *Layer) source(name string) string {
	return filepath.Join(l.upper, filepath.FromSlash(name))
}

// keptMode is the part of a mode that is carried over. A folder's setgid bit only hands on its group.
func keptMode(info fs.FileInfo) fs.FileMode {
	if info.IsDir() {
		return info.Mode() & (fs.ModePerm | fs.ModeSticky | fs.ModeSetgid)
	}
	return info.Mode().Perm()
}

func isLink(info fs.FileInfo) bool { return info.Mode().Type() == fs.ModeSymlink }

func isSpecial(info fs.FileInfo) bool {
	return !info.Mode().IsRegular() && !info.IsDir() && !isLink(info)
}

// An inode is what the system knows of a file beyond [fs.FileInfo].
type inode struct {
	number, links uint64
	owner         owner
	// changed is the ctime, in nanoseconds: no program can set it back.
	changed int64
}

type owner struct{ user, group int }
