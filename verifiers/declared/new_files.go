package declared

import (
	"slices"
	"strings"
)

// gateNewFiles tells the commands before a comparison which new files would fail it.
func (r *Reader) gateNewFiles(diff *Check, earlier []*Check) {
	watched, mayWatchOthers := r.watchedBy(diff)
	for _, c := range slices.Backward(earlier) {
		switch {
		case c.Edits && mayWatchOthers:
			c.WatchedFiles = []string{"**"}
		default:
			c.WatchedFiles = eitherGlobs(c.WatchedFiles, watched)
		}
		if c.Runs("rm") || c.Runs("mv") || c.Runs("git", "clean") { // What came before may have been cleared away.
			watched, mayWatchOthers = nil, mayWatchOthers || watched != nil
		}
	}
}

// watchedBy returns globs of the new files that a comparison sees, and whether it names paths that only a shell knows.
// A plain "git diff" sees none, unless they have been staged.
func (r *Reader) watchedBy(diff *Check) (globs []string, mayWatchOthers bool) {
	var calls []gitCall
	for _, call := range gitCalls(diff.String()) {
		isQuiet := slices.Contains(call.options, "-uno") || slices.Contains(call.options, "--untracked-files=no")
		if call.verb == "status" && !isQuiet || call.verb == "ls-files" && call.listsNewFiles() {
			calls = append(calls, call)
		}
	}
	for _, call := range gitCalls(r.text(diff.Source.Path)) {
		isSeen := hasAny(diff.Words(), "--cached --staged HEAD") || hasAny(call.options, "-N --intent-to-add")
		if call.verb == "add" && isSeen && !hasAny(call.options, "-u --update") {
			calls = append(calls, call)
		}
	}
	for _, call := range calls {
		found, isKnown := call.globs(diff.Dir)
		globs, mayWatchOthers = eitherGlobs(globs, found), mayWatchOthers || !isKnown
	}
	return globs, mayWatchOthers
}

// eitherGlobs returns globs that match at least all that either list does.
func eitherGlobs(a, b []string) []string {
	switch {
	case a == nil:
		return b
	case b == nil, slices.Equal(a, b):
		return a
	}
	isNegated := func(pattern string) bool { return strings.HasPrefix(pattern, "!") }
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Concat(a, b), isNegated))))
}
