package kit

import (
	"math"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
)

// installed holds other people's code, in a project that fails to ignore it.
const installed = "node_modules site-packages"

// Matching returns the files below the folder that match any of the globs, less installed ones.
func (f Folder) Matching(patterns ...string) []string {
	depth := 0
	for _, pattern := range patterns {
		if depth = max(depth, strings.Count(pattern, "/")); strings.Contains(pattern, "**") {
			depth = math.MaxInt
		}
	}
	var names []string
	matches := glob.Set(patterns).Matcher()
	for name := range f.Files() {
		if strings.Count(name, "/") <= depth && matches(name) &&
			!slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return IsAmong(installed, part) }) {
			names = append(names, name)
		}
	}
	return names
}

// ReadAll returns the texts of some files as one.
func (f Folder) ReadAll(names ...string) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = f.Read(name)
	}
	return strings.Join(texts, "\n")
}
