package snapshot

import (
	"cmp"
	"context"

	"example.com/verify/internal/repo/stamp"
	"example.com/verify/result"
)

// Diff lists the files whose content or mode differs, sorted by path.
//
// Between two states of the worktree, a file that only became ignored, or
// ceased to be, has not changed. Against a commit it has, since the next
// commit will show it so.
func Diff(before, after *Snapshot) []result.Change {
	changes := []result.Change{}
	if cmp.Or(before.identical, before) == cmp.Or(after.identical, after) {
		return changes
	}
	onDisk := before.ofWorktree() && after.ofWorktree()
	for i, j := 0, 0; i < len(before.files) || j < len(after.files); {
		var change result.Change
		switch {
		case j == len(after.files) || i < len(before.files) && before.files[i].Path < after.files[j].Path:
			change = result.Change{Path: before.files[i].Path, Kind: result.Deleted}
			if onDisk && after.live && covers(after.listing.ignored, change.Path) {
				change.Kind = after.content.changeOf(before.files[i])
			}
			i++
		case i == len(before.files) || before.files[i].Path != after.files[j].Path:
			change = result.Change{Path: after.files[j].Path, Kind: result.Added}
			if onDisk && covers(before.listing.ignored, change.Path) && after.stamps[j].SettledBy(before.taken) {
				change.Kind = unchanged
			}
			j++
		default:
			if !before.files[i].sameAs(after.files[j]) {
				change = result.Change{Path: after.files[j].Path, Kind: result.Modified}
			}
			i, j = i+1, j+1
		}
		if change.Kind != unchanged {
			changes = append(changes, change)
		}
	}
	return changes
}

const unchanged result.ChangeKind = ""

// ofWorktree reports whether s is live or frozen, and not of a commit.
func (s *Snapshot) ofWorktree() bool { return len(s.listing.stamps.Files) > 0 }

// changeOf looks on disk for a file that snapshots no longer list, because it is now ignored.
func (c *content) changeOf(was File) result.ChangeKind {
	id, mode, err := c.identify(context.Background(), was.Path, stamp.OfLink(c.abs(was.Path)))
	switch {
	case err == nil && mode == 0:
		return result.Deleted
	case was.sameAs(File{ID: id, Mode: mode}):
		return unchanged
	}
	return result.Modified
}
