// Package glob matches project paths against the globs of the HCL. Paths use /
// and are relative to the root.
package glob

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const special = `*?[{\`

// Check says what is wrong with a glob, if anything.
func Check(pattern string) error {
	switch {
	case pattern == "":
		return errors.New("it is empty")
	case path.IsAbs(pattern) || strings.HasPrefix(pattern, "~/"):
		return errors.New("it must be relative to the project root")
	case slices.Contains(strings.Split(pattern, "/"), ".."):
		return errors.New("it must stay inside the project")
	case strings.HasPrefix(pattern, "!"):
		return errors.New("only a glob in `inputs` can be negated")
	case !doublestar.ValidatePattern(pattern):
		return errors.New("a bracket or brace is not closed")
	}
	return checkBraces(pattern)
}

// Clean returns the form of a checked glob that [Set] expects: no "./", and
// "dir/" spelt as "dir/**". A name that starts with ! is escaped.
func Clean(pattern string) string {
	if strings.HasSuffix(pattern, "/") || pattern == "." {
		pattern += "/**"
	}
	return escapeNegation(path.Clean(pattern))
}

func escapeNegation(pattern string) string {
	if strings.HasPrefix(pattern, "!") {
		return `\` + pattern
	}
	return pattern
}

// split separates an entry of a [Set] into its glob and its sign.
func split(entry string) (pattern string, negated bool) {
	if strings.HasPrefix(entry, `\!`) {
		return entry[1:], false
	}
	return strings.CutPrefix(entry, "!")
}

// Escape returns the glob that matches a path, whatever characters are in it.
func Escape(name string) string {
	if !strings.ContainsAny(name, special+"]}") {
		return escapeNegation(name)
	}
	escaper := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)
	return escapeNegation(escaper.Replace(name))
}

// IsLiteral reports whether a glob names one path exactly.
func IsLiteral(pattern string) bool {
	return !strings.ContainsAny(pattern, special)
}

// Base returns the deepest folder or file that holds every match of a glob, or ".".
func Base(pattern string) string {
	if i := strings.IndexAny(pattern, special); i >= 0 {
		return path.Dir(pattern[:i] + "x")
	}
	return pattern
}

// A Set is a list of clean globs. A glob with no wildcard matches that file,
// or all that is in that folder. So does a real name that looks like a glob, such
// as app/[id].
//
// A glob that starts with ! takes paths away from the globs before it, or from
// all paths if it is the first.
type Set []string

// Match reports whether the last glob that matches the path is not negated.
func (s Set) Match(name string) bool {
	for _, entry := range slices.Backward(s) {
		if pattern, negated := split(entry); match(pattern, name) {
			return !negated
		}
	}
	return len(s) > 0 && strings.HasPrefix(s[0], "!")
}

// Included returns the globs that add paths, without their escapes for !.
// Every match of the set is a match of one of them.
func (s Set) Included() []string {
	var patterns []string
	for i, entry := range s {
		switch pattern, negated := split(entry); {
		case !negated:
			patterns = append(patterns, pattern)
		case i == 0:
			patterns = append(patterns, "**")
		}
	}
	return patterns
}

func match(pattern, name string) bool {
	folder := strings.TrimSuffix(pattern, "/**")
	return Within(folder, name) || !IsLiteral(folder) && doublestar.MatchUnvalidated(pattern, name)
}

// Overlaps reports whether some path might match both sets. It errs towards yes.
func (s Set) Overlaps(other Set) bool {
	for _, a := range s.Included() {
		for _, b := range other.Included() {
			if Within(Base(a), Base(b)) || Within(Base(b), Base(a)) {
				return true
			}
		}
	}
	return false
}

// Within reports whether name is folder, or lies below it. Both are clean, and
// both relative or both absolute.
func Within(folder, name string) bool {
	rest, ok := strings.CutPrefix(name, folder)
	if !ok || folder == "" {
		return folder == "."
	}
	return folder == "." || rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(folder[len(folder)-1])
}

// Folder returns a folder that holds every match of a glob, with a final slash. The root is "".
// The last name of a glob without wildcards is taken for a folder.
func Folder(pattern string) string {
	if base := Base(pattern); base != "." {
		return base + "/"
	}
	return ""
}

// Matcher returns [Set.Match] in a form that is several times faster over many paths.
func (s Set) Matcher() func(name string) bool {
	type rule struct {
		pattern, folder, prefix string
		suffixes                []string
		negated, literal        bool
	}
	rules := make([]rule, len(s))
	for i, entry := range s {
		r := &rules[i]
		r.pattern, r.negated = split(entry)
		r.folder = strings.TrimSuffix(r.pattern, "/**")
		r.literal = IsLiteral(r.folder)
		if !r.literal {
			r.prefix = strings.TrimSuffix(r.pattern[:strings.IndexAny(r.pattern, special)], "/")
			r.suffixes = suffixesOf(r.pattern)
		}
	}
	return func(name string) bool {
		for i := len(rules) - 1; i >= 0; i-- {
			r := &rules[i]
			mayMatch := strings.HasPrefix(name, r.prefix) &&
				slices.ContainsFunc(r.suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
			if Within(r.folder, name) || mayMatch && doublestar.MatchUnvalidated(r.pattern, name) {
				return !r.negated
			}
		}
		return len(rules) > 0 && rules[0].negated
	}
}

// suffixesOf returns texts with one of which every match of a glob ends.
func suffixesOf(pattern string) []string {
	if start := strings.LastIndex(pattern, ".{"); start >= 0 && strings.HasSuffix(pattern, "}") {
		extensions := pattern[start+len(".{") : len(pattern)-1]
		if !strings.ContainsAny(extensions, special+"]}/") && !strings.ContainsAny(pattern[:start], `{[\`) {
			return strings.Split(extensions, ",")
		}
	}
	return []string{strings.TrimPrefix(pattern[strings.LastIndexAny(pattern, special+"]}")+1:], "/")}
}
