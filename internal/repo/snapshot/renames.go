package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"hash/maphash"
	"path"
	"slices"

	"example.com/verify/internal/repo/git"
	"example.com/verify/result"
)

// Past these bounds only exact renames are found.
const (
	maxRenameFiles    = 2000 // on each side
	maxRenameFileSize = 1 << 20
	maxRenameBytes    = 32 << 20 // on each side
	// A line that is in more new files than this says nothing of any of them.
	maxLineSharing = 64
)

// Renames pairs deleted files with added ones that have the same content, or
// share half of it, and maps each old path to the new one. Empty files, and
// those that can no longer be read, are not paired.
func Renames(ctx context.Context, before, after *Snapshot) (map[string]string, error) {
	p := pairing{renames: map[string]string{}, taken: map[string]bool{}}
	var gone, added []File
	for _, c := range Diff(before, after) {
		if f, ok := before.Lookup(c.Path); ok && c.Kind == result.Deleted {
			gone = append(gone, f)
		} else if f, ok := after.Lookup(c.Path); ok && c.Kind == result.Added {
			added = append(added, f)
		}
	}
	p.exact(gone, added, path.Base)
	p.exact(gone, added, func(string) string { return "" })
	gone = slices.DeleteFunc(gone, func(f File) bool { return p.renames[f.Path] != "" })
	added = slices.DeleteFunc(added, func(f File) bool { return p.taken[f.Path] })
	if len(gone) > 0 && len(added) > 0 {
		seed := maphash.MakeSeed()
		p.similar(sketches(ctx, seed, before, gone), sketches(ctx, seed, after, added))
	}
	return p.renames, ctx.Err()
}

type pairing struct {
	renames map[string]string
	taken   map[string]bool // new paths
}

func (p *pairing) pair(from, to string) {
	if p.renames[from] == "" && !p.taken[to] {
		p.renames[from], p.taken[to] = to, true
	}
}

// exact pairs files that have the same content and the same hint.
func (p *pairing) exact(gone, added []File, hint func(path string) string) {
	type key struct {
		id   git.ID
		hint string
	}
	waiting := map[key][]string{}
	for _, f := range added {
		if k := (key{f.ID, hint(f.Path)}); !p.taken[f.Path] && !f.ID.IsEmpty() {
			waiting[k] = append(waiting[k], f.Path)
		}
	}
	for _, f := range gone {
		if k := (key{f.ID, hint(f.Path)}); p.renames[f.Path] == "" && len(waiting[k]) > 0 {
			p.pair(f.Path, waiting[k][0])
			waiting[k] = waiting[k][1:]
		}
	}
}

// A sketch weighs a file's lines, whatever their order and indentation.
type sketch struct {
	path  string
	lines map[uint64]int // bytes, by the hash of the line
}

func sketches(ctx context.Context, seed maphash.Seed, s *Snapshot, files []File) []sketch {
	var found []sketch
	budget := maxRenameBytes
	for _, f := range files[:min(len(files), maxRenameFiles)] {
		i, _ := s.index(f.Path)
		content := &buffer{limit: min(maxRenameFileSize, budget)}
		if !f.Mode.IsRegular() || budget == 0 || s.copy(ctx, content, i) != nil {
			continue
		}
		budget -= len(content.data)
		k := sketch{path: f.Path, lines: map[uint64]int{}}
		for line := range bytes.Lines(content.data) {
			line = bytes.TrimSpace(line)
			k.lines[maphash.Bytes(seed, line)] += len(line)
		}
		found = append(found, k)
	}
	return found
}

// similar pairs the most alike first.
func (p *pairing) similar(gone, added []sketch) {
	holders := map[uint64][]int{}
	for j, k := range added {
		for line := range k.lines {
			holders[line] = append(holders[line], j)
		}
	}
	weigh := func(k sketch) (total int) {
		for line, weight := range k.lines {
			if len(holders[line]) <= maxLineSharing {
				total += weight
			}
		}
		return total
	}
	totals := make([]int, len(added))
	for j, k := range added {
		totals[j] = weigh(k)
	}

	type candidate struct {
		from, to string
		likeness float64
	}
	var candidates []candidate
	for _, k := range gone {
		shared := map[int]int{}
		for line, weight := range k.lines {
			if len(holders[line]) <= maxLineSharing {
				for _, j := range holders[line] {
					shared[j] += min(weight, added[j].lines[line])
				}
			}
		}
		total := weigh(k)
		for j, weight := range shared {
			if likeness := float64(weight) / float64(max(total, totals[j], 1)); likeness >= 0.5 {
				candidates = append(candidates, candidate{k.path, added[j].path, likeness})
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	for _, c := range candidates {
		p.pair(c.from, c.to)
	}
}
