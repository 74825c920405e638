package glob

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Walk calls visit once for each file or link under root that the set matches,
// ignored by git or not. It enters neither .git nor a linked folder, and passes
// over what it cannot read.
func (s Set) Walk(root string, visit func(name string, entry fs.DirEntry)) {
	if len(s) > 0 {
		s.walk(root, ".", visit)
	}
}

func (s Set) walk(root, dir string, visit func(string, fs.DirEntry)) {
	entries, _ := os.ReadDir(filepath.Join(root, filepath.FromSlash(dir)))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case entry.Name() == ".git":
		case entry.IsDir():
			if s.Reaches(name) {
				s.walk(root, name, visit)
			}
		case s.Match(name):
			visit(name, entry)
		}
	}
}

// Reaches reports whether the set might match something below dir.
func (s Set) Reaches(dir string) bool {
	return slices.ContainsFunc(s.Included(), func(pattern string) bool { return reaches(pattern, dir) })
}

func reaches(pattern, dir string) bool {
	if IsLiteral(pattern) || strings.Contains(pattern, "{") { // braces may span slashes
		return Within(Base(pattern), dir) || Within(dir, Base(pattern))
	}
	if Within(dir, pattern) || Within(strings.TrimSuffix(pattern, "/**"), dir) {
		return true
	}
	parts := strings.Split(pattern, "/")
	for i, name := range strings.Split(dir, "/") {
		if parts[i] == "**" {
			return true
		}
		if i == len(parts)-1 || !doublestar.MatchUnvalidated(parts[i], name) {
			return false
		}
	}
	return true
}
