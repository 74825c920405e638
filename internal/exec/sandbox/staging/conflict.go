package staging

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"example.com/verify/result"
)

// Conflicts returns, sorted, the paths among changes that someone else changed,
// created or deleted since the command began, which is the time that [Now] gave.
// A path that cannot be examined is one of them. A file that both deleted is not,
// nor is a folder that both created.
//
// A deletion can go unseen if the command also renamed, replaced or deleted files.
// Keeping then brings the file back, which loses nothing.
func (l *Layer) Conflicts(changes []Change, since time.Time) []string {
	project, err := l.openProject()
	if err != nil {
		var all []string
		for _, c := range sorted(changes) {
			all = append(all, c.Path)
		}
		return slices.Compact(all)
	}
	defer project.close()
	return l.survey(project, sorted(changes), since).conflictList()
}

func sorted(changes []Change) []Change {
	return slices.SortedFunc(slices.Values(changes), compareChanges)
}

// A survey is the state of the changed paths at one moment. It is taken before
// anything is kept, since keeping changes the ctimes of folders and hard links.
type survey struct {
	layer   *Layer
	project *tree
	since   int64
	// found holds what stood at each path.
	found     map[string]fs.FileInfo
	conflicts map[string]bool
}

func (l *Layer) survey(project *tree, changes []Change, since time.Time) *survey {
	s := &survey{l, project, since.UnixNano(), make(map[string]fs.FileInfo, len(changes)), map[string]bool{}}
	deleted := map[string]bool{}
	for _, c := range changes {
		if c.Kind == result.Deleted {
			deleted[c.Path] = true
		}
		if !isProjectPath(c.Path) {
			s.conflicts[c.Path] = true
			continue
		}
		found, err := project.lstat(c.Path)
		s.found[c.Path] = found
		if err != nil || s.collides(c, found, deleted) {
			s.conflicts[c.Path] = true
		}
	}
	return s
}

// isProjectPath is fs.ValidPath for names that need not be UTF-8.
func isProjectPath(name string) bool {
	return name != "." && path.Clean("/"+name) == "/"+name && name != ""
}

func (s *survey) conflictList() []string { return slices.Sorted(maps.Keys(s.conflicts)) }

// collides judges one change, just after the lstat that gave found.
func (s *survey) collides(c Change, found fs.FileInfo, deleted map[string]bool) bool {
	switch {
	case found == nil:
		return c.Kind == result.Modified || c.Kind == result.Added && s.wasDeleted(c.Path)
	case c.Kind == result.Added:
		return !deleted[c.Path] && (!c.Dir || !found.IsDir())
	case found.IsDir() != c.Dir, s.inMovedFolder():
		return true
	case !c.Dir:
		return s.isNew(found)
	case c.Kind == result.Modified:
		return s.wasMoved(c.Path, found)
	}
	// A folder that holds someone's file stays by itself, and that file is the conflict.
	if !s.isNew(s.beforeUnlocking(c.Path, found)) {
		return false
	}
	names, _ := s.project.list(c.Path)
	return len(names) == 0
}

func (s *survey) isNew(info fs.FileInfo) bool { return inodeOf(info).changed >= s.since }

// wasDeleted reports whether a path that seems added, or a folder above it, was
// there for the command. The nearest folder that is left must show a change too.
func (s *survey) wasDeleted(name string) bool {
	nearest := s.project.top()
	for ; name != nearest.path && name != "."; name = path.Dir(name) {
		if s.layer.existed[name] {
			return s.isNew(nearest.info)
		}
	}
	return false
}

// inMovedFolder reports whether the current folder came by a rename, which brings files with old ctimes.
func (s *survey) inMovedFolder() bool {
	return slices.ContainsFunc(s.project.open[1:], func(f *folder) bool { return s.wasMoved(f.path, f.info) })
}

// wasMoved tells a change to a folder itself, a rename or a new mode, from a
// change to its entries, which sets both of its times.
func (s *survey) wasMoved(name string, info fs.FileInfo) bool {
	info = s.beforeUnlocking(name, info)
	return s.isNew(info) && inodeOf(info).changed != info.ModTime().UnixNano()
}

func (s *survey) beforeUnlocking(name string, info fs.FileInfo) fs.FileInfo {
	if before := s.project.unlocked[name]; before != nil && before.ModTime().Equal(info.ModTime()) {
		return before
	}
	return info
}

// stillAs reports whether a file is as the survey found it.
func stillAs(then, now fs.FileInfo) bool {
	if then == nil || now == nil {
		return then == nil && now == nil
	}
	a, b := inodeOf(then), inodeOf(now)
	// Replacing one name of a file changes the ctime under its others.
	return a.number == b.number && (a.changed == b.changed || a.links > b.links) &&
		then.Mode() == now.Mode() && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())
}
