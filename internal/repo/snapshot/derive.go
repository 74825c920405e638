package snapshot

import (
	"slices"

	"example.com/verify/internal/repo/stamp"
)

// A row is all that a snapshot knows of one file.
type row struct {
	File
	blob  blob
	stamp stamp.Stamp
}

func (s *Snapshot) rows(keep func(File) bool) []row {
	var rows []row
	for i, file := range s.files {
		if keep(file) {
			r := row{File: file, stamp: s.stamps[i]}
			if s.blobs != nil {
				r.blob = s.blobs[i]
			}
			rows = append(rows, r)
		}
	}
	return rows
}

// derive returns a snapshot like s, with other files.
func (s *Snapshot) derive(rows []row) *Snapshot {
	slices.SortFunc(rows, func(a, b row) int { return byPath(a.File, b.File) })
	d := &Snapshot{
		Head: s.Head, taken: s.taken, listing: s.listing, content: s.content, live: s.live, leftOut: s.leftOut,
	}
	for _, r := range rows {
		d.files, d.blobs, d.stamps = append(d.files, r.File), append(d.blobs, r.blob), append(d.stamps, r.stamp)
	}
	return d
}

// Without returns the snapshot less some files.
func (s *Snapshot) Without(drop func(File) bool) *Snapshot {
	if !slices.ContainsFunc(s.files, drop) {
		return s
	}
	return s.derive(s.rows(func(file File) bool { return !drop(file) }))
}

// Replace returns the snapshot with the paths that match as they are in another: there or not.
func (s *Snapshot) Replace(from *Snapshot, match func(path string) bool) *Snapshot {
	theirs := from.rows(func(file File) bool { return match(file.Path) })
	for i := range theirs {
		if !theirs[i].stamp.SettledBy(from.taken) {
			theirs[i].stamp.Ctime = 0 // so that it does not look settled at the time of s either
		}
	}
	return s.derive(append(theirs, s.rows(func(file File) bool { return !match(file.Path) })...))
}

// Rewrite returns the snapshot with other content in some of its files.
func (s *Snapshot) Rewrite(contents map[string][]byte) *Snapshot {
	rows := s.rows(func(File) bool { return true })
	for i, r := range rows {
		if data, ok := contents[r.Path]; ok {
			r.ID = r.ID.Format().Sum(data)
			rows[i] = row{File: r.File, blob: blob{data: append([]byte{}, data...)}}
		}
	}
	return s.derive(rows)
}
