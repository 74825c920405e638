package glob

import (
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Expand returns the files and folders under root that a shell would give for a
// clean glob, sorted: a wildcard passes over names that start with a dot, and
// enters no linked folder. It fails past limit matches, or with too many braces.
func Expand(root, pattern string, limit int) ([]string, error) {
	if err := checkBraces(pattern); err != nil {
		return nil, err
	}
	var names []string
	_ = doublestar.GlobWalk(os.DirFS(root), pattern, func(name string, _ fs.DirEntry) error {
		names = append(names, name)
		if len(names) > limit {
			return fs.SkipAll
		}
		return nil
	}, doublestar.WithNoFollow(), doublestar.WithNoHidden()) // a malformed glob matches nothing
	if len(names) > limit {
		return nil, fmt.Errorf("it matches more than %d paths; narrow it", limit)
	}
	slices.Sort(names)
	return names, nil
}
