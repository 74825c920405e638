package integrity

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/repo/patch"
	"example.com/verify/internal/textfile"
	"example.com/verify/result"
)

// A source is one version of a file. One that does not exist has no path.
type source struct {
	path, text string
	// language is nil if it is not known. Such a file has no marks.
	language *language
	// code is the text with its comments blanked out.
	code func() string
}

func readSource(name string, read func(string) []byte) source {
	s := source{path: name, language: languageOf(name)}
	if s.language != nil {
		s.text = string(textfile.TrimBOM(read(name)))
	}
	s.code = sync.OnceValue(func() string {
		if s.language == nil {
			return ""
		}
		return s.language.tokens.ReplaceAllStringFunc(s.text, blankIfComment)
	})
	return s
}

func blankIfComment(token string) string {
	if token[0] != '/' && token[0] != '#' {
		return token
	}
	blank := []byte(token)
	for i, c := range blank {
		if c != '\n' {
			blank[i] = ' '
		}
	}
	return string(blank)
}

// A mark is one match of a language's pattern.
type mark struct {
	result.Location
	// what is the match or, if the pattern has groups, the last of them.
	what string
	// line is the line on which that starts, and onward the text from there on.
	line, onward string
}

// maxLine keeps a minified file, whose every mark is on one line, from taking quadratic time.
const maxLine = 300

func (s source) find(pattern *regexp.Regexp, text string) []mark {
	var marks []mark
	number, lineStart, seen := 1, 0, 0
	for _, groups := range pattern.FindAllStringSubmatchIndex(text, -1) {
		groups = slices.DeleteFunc(groups, func(offset int) bool { return offset < 0 })
		start, end := groups[len(groups)-2], groups[len(groups)-1]
		if passed := text[seen:start]; strings.Contains(passed, "\n") {
			number, lineStart = number+strings.Count(passed, "\n"), seen+strings.LastIndexByte(passed, '\n')+1
		}
		seen = start
		line, _, _ := strings.Cut(text[lineStart:min(lineStart+maxLine, len(text))], "\n")
		marks = append(marks, mark{
			Location: result.Location{Path: s.path, Line: number},
			what:     text[start:end], line: strings.TrimSpace(line), onward: text[start:min(start+maxLine, len(text))],
		})
	}
	return marks
}

func (s source) tests() []mark {
	if s.language == nil || !amongTests(s.path) && s.language != rust() && s.language != jvm() {
		return nil
	}
	isFixture := func(m mark) bool { return strings.HasPrefix(m.what, "@") }
	return slices.DeleteFunc(s.find(s.language.test, s.code()), isFixture)
}

func (s source) skips() []mark {
	if s.language == nil {
		return nil
	}
	return s.find(s.language.skip, s.code())
}

func (s source) suppressions() []mark {
	if s.language == nil {
		return nil
	}
	return s.find(s.language.suppression, s.text)
}

// assertions leaves out those of the product's own code, and those that cannot fail.
func (s source) assertions() []mark {
	if s.language == nil || !amongTests(s.path) && len(s.tests()) == 0 {
		return nil
	}
	cannotFail := func(m mark) bool { return vacuous().MatchString(m.onward) }
	return slices.DeleteFunc(s.find(s.language.assertion, s.code()), cannotFail)
}

// An edit is the two versions of a file, which may have been added, deleted or renamed.
type edit struct{ before, after source }

type edits []edit

func readEdits(diff Diff) edits {
	renamed := map[string]bool{}
	for _, name := range diff.Renames {
		renamed[name] = true
	}
	var all edits
	for _, ch := range diff.Changes {
		before, after := ch.Path, ch.Path
		switch {
		case ch.Kind == result.Deleted:
			after = diff.Renames[ch.Path]
		case ch.Kind == result.Added && renamed[ch.Path]:
			continue
		case ch.Kind == result.Added:
			before = ""
		}
		all = append(all, edit{readSource(before, diff.Before), readSource(after, diff.After)})
	}
	return all
}

// placeNow returns where a line of the old version is, or would be, in the new one.
func (e edit) placeNow(line int) result.Location {
	if e.after.text == "" {
		return result.Location{Path: cmp.Or(e.after.path, e.before.path)}
	}
	fix, _ := patch.Between(e.after.path, []byte(e.before.text), []byte(e.after.text))
	now := line
	for _, change := range fix.Edits {
		if added := strings.Count(change.Text, "\n"); change.Line+change.Deleted <= line {
			now += added - change.Deleted
		} else if change.Line <= line {
			now -= max(0, line-change.Line-max(added-1, 0))
		}
	}
	last := strings.Count(strings.TrimSuffix(e.after.text, "\n"), "\n") + 1
	return result.Location{Path: e.after.path, Line: min(now, last)}
}
