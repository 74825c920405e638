package integrity

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/judges"
)

// UnaffectedTests returns the files of tests on which the changed judges can have no bearing, so that a run
// with the base's judges may leave them out. ok is false unless all that changed is files of tests, in one
// language, that no other test names and that gained no line which looks as if it reaches beyond its own test.
func UnaffectedTests(changed []judges.Change, diff Diff) (files []string, ok bool) {
	const sharedState = `(?i)patch|mock|stub|spy|setattr|modules|environ|autouse|global|exit|\.set[a-z]`
	reaches := regexp.MustCompile(sharedState + `|(?:\.\w+|\])\s*=[^=]`)
	lang := languageOf(changed[0].Path)
	concerned := map[string]bool{}
	var stems [][]byte
	for _, ch := range changed {
		isWholeTest := languageOf(ch.Path) == lang && namedAsTest(ch.Path) && ch.Restored == nil
		if lang == nil || lang == rust() || lang == cFamily() || !isWholeTest {
			return nil, false
		}
		for _, h := range hunks(ch.Path, diff.Before(ch.Path), diff.After(ch.Path)) {
			// Each of Go's packages has a process of its own.
			if lang != golang() && slices.ContainsFunc(h.added, reaches.MatchString) {
				return nil, false
			}
		}
		concerned[unitOf(ch.Path)] = true
		stems = append(stems, []byte(strings.TrimSuffix(path.Base(ch.Path), path.Ext(ch.Path))))
	}
	for _, name := range diff.Files {
		if !amongTests(name) || languageOf(name) != lang || concerned[unitOf(name)] {
			continue
		}
		if lang != golang() {
			text := diff.After(name)
			if slices.ContainsFunc(stems, func(stem []byte) bool { return namesWord(text, stem) }) {
				return nil, false
			}
		}
		if namedAsTest(name) {
			files = append(files, name)
		}
	}
	return files, true
}

// unitOf returns what a file of tests is built and run as a part of.
func unitOf(name string) string {
	if languageOf(name) == golang() {
		return path.Dir(name)
	}
	return name
}

func namesWord(text, word []byte) bool {
	return bytes.Contains(text, word) && regexp.MustCompile(`\b`+regexp.QuoteMeta(string(word))+`\b`).Match(text)
}

// HasTests reports whether any of the files holds tests in the language of another.
func HasTests(files []string, like string) bool {
	return slices.ContainsFunc(files, func(name string) bool {
		return languageOf(name) == languageOf(like) && namedAsTest(name)
	})
}
