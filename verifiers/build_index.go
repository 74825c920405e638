package verifiers

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
)

// A buildIndex finds the builds that a command may be for. Each of its lists has the deepest first.
type buildIndex struct {
	all []*build
	// within holds the builds in and below each folder, and in those of the folder alone.
	within, in map[string][]*build
}

func newBuildIndex(builds []*build) buildIndex {
	x := buildIndex{within: map[string][]*build{}, in: map[string][]*build{}}
	x.all = slices.SortedStableFunc(slices.Values(builds), func(a, b *build) int {
		return cmp.Compare(len(b.folder.Prefix()), len(a.folder.Prefix()))
	})
	for _, b := range x.all {
		x.in[b.folder.Dir] = append(x.in[b.folder.Dir], b)
		for dir, last := b.folder.Dir, ""; dir != last; dir, last = path.Dir(dir), dir {
			x.within[dir] = append(x.within[dir], b)
		}
	}
	return x
}

// inReach returns the builds in, below and above a command's folder, or all if it names a path elsewhere.
func (x buildIndex) inReach(c *declared.Check) []*build {
	if c.UsesScratch || slices.ContainsFunc(c.Argv, func(arg string) bool { return strings.Contains(arg, "../") }) {
		return x.all
	}
	builds := slices.Clip(x.within[c.Dir])
	for dir := c.Dir; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		builds = append(builds, x.in[dir]...)
	}
	return builds
}
