package kit

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/wordlist"
)

// foreignFolders hold fixtures, samples, outputs or other people's code.
const foreignFolders = `testdata test-data test_data fixture fixtures test-fixtures test_fixtures snapshots testpackages
	example examples sample samples template templates vendor vendored third_party third-party thirdparty 3rdparty
	node_modules bower_components site-packages venv target build dist`

var isForeignName = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(foreignFolders) {
		names[name] = true
	}
	return names
})

// IsForeign reports whether a folder, given with its last slash, holds no project to verify.
func IsForeign(dir string) bool {
	parent := ""
	for name := range strings.SplitSeq(strings.ToLower(dir), "/") {
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || isForeignName()[name] ||
			strings.Contains(name, "{{") ||
			parent == "src" && IsAmong("main test it", name) ||
			(parent == "test" || parent == "tests") && IsAmong("data resources cases projects input inputs", name) {
			return true
		}
		parent = name
	}
	return false
}

// IsAmong reports whether word is one of the words, which spaces separate.
func IsAmong(words, word string) bool { return wordlist.Has(words, word) }

// Mentions reports whether a text has a name as a whole word.
func Mentions(text, name string) bool {
	return regexp.MustCompile(`(?i)(^|[^\w-])` + regexp.QuoteMeta(name) + `($|[^\w-])`).MatchString(text)
}

// LazyRegexp returns a function that compiles a pattern the first time that it is called.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Union adds to have what it lacks of more.
func Union[T comparable](have, more []T) []T {
	for _, s := range more {
		if !slices.Contains(have, s) {
			have = append(have, s)
		}
	}
	return have
}

// Globs turns globs from a folder below a build's into globs from the build's.
func Globs(dir string, patterns ...string) []string {
	var joined []string
	for _, pattern := range patterns {
		if pattern = path.Join(glob.Escape(dir), pattern); pattern[0] == '~' {
			pattern = "./" + pattern // It is not the home folder.
		}
		joined = Union(joined, []string{pattern})
	}
	return joined
}

// IsTestData reports whether a project in a folder may be there only for the tests above it to read.
func IsTestData(dir string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(dir)), "/"), func(name string) bool {
		return strings.HasSuffix(name, "tests") || IsAmong("test spec specs", name)
	})
}
