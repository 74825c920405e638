package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/glob"
)

// showElsewhere moves the project, and all that is mounted in it, to [Spec.ShownAt].
// What was to be shown there gives way to the project's own files.
func (j *job) showElsewhere(mounts []helper.Mount) []helper.Mount {
	if j.ShownAt == "" {
		return mounts
	}
	moved := func(path string) string {
		if glob.Within(j.Root, path) {
			return j.ShownAt + strings.TrimPrefix(path, j.Root)
		}
		return path
	}
	mounts = slices.DeleteFunc(mounts, func(m helper.Mount) bool {
		displaced := glob.Within(j.ShownAt, m.Path) && !glob.Within(j.Root, m.Path) && exists(filepath.Join(j.Root, strings.TrimPrefix(m.Path, j.ShownAt)))
		return displaced && !slices.Contains(j.GitDirs, m.Path)
	})
	for i := range mounts {
		mounts[i].Path = moved(mounts[i].Path)
	}
	slices.SortStableFunc(mounts, func(a, b helper.Mount) int { return cmp.Compare(a.Path, b.Path) })
	j.Program, j.Dir = moved(j.Program), moved(j.Dir)
	return mounts
}
