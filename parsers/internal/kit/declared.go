package kit

import (
	"regexp"
	"strings"
	"sync"

	"example.com/verify/result"
)

// maxSearched bounds the files that are read to find where tests are declared.
const maxSearched = 5000

// DeclaredTests returns a search for the places that declare a test, for a
// failure that names no line. The groups of declaration, joined by dots, are a
// test's name. The files with one of the suffixes are read at the first search.
func DeclaredTests(project *Locator, declaration func() *regexp.Regexp, suffixes ...string) func(name string) []Place {
	index := sync.OnceValue(func() map[string][]Place {
		found, searched := map[string][]Place{}, 0
		for _, file := range project.Files() {
			if searched < maxSearched && HasAnySuffix(file, suffixes...) && !IsDependency(file) {
				searched++
				indexDeclarations(found, file, project.Source(file), declaration())
			}
		}
		return found
	})
	return func(name string) []Place { return index()[name] }
}

func indexDeclarations(found map[string][]Place, file, source string, declaration *regexp.Regexp) {
	line, counted := 1, 0
	for _, m := range declaration.FindAllStringSubmatchIndex(source, -1) {
		var parts []string
		for i := 2; i < len(m); i += 2 {
			parts = append(parts, source[m[i]:m[i+1]])
		}
		line, counted = line+strings.Count(source[counted:m[2]], "\n"), m[2]
		name := strings.Join(parts, ".")
		found[name] = append(found[name], Place{Location: result.Location{Path: file, Line: line}})
	}
}

// SourceLines returns a reader of single lines of the project, which gives ""
// for a line that it cannot find. It remembers the last file.
func SourceLines(project *Locator) func(p Place, near string) string {
	var (
		last  string
		lines []string
	)
	return func(p Place, near string) string {
		file, ok := project.Find(p, near)
		if ok && file != last {
			last, lines = file, strings.Split(project.Source(file), "\n")
		}
		if !ok || p.Line < 1 || p.Line > len(lines) {
			return ""
		}
		return strings.TrimSpace(lines[p.Line-1])
	}
}

// SpelledAt returns the place where a file first has one of the spellings, or
// just the file. It locates a test whose failure names no line, as a timeout does.
func SpelledAt(project *Locator, printed string, spellings ...string) result.Location {
	if printed == "" {
		return result.Location{}
	}
	at := result.Location{Path: printed}
	source := project.Source(FromRoot(project, printed))
	for _, spelling := range spellings {
		if at.Line = LineOf(source, spelling); at.Line > 0 {
			break
		}
	}
	return at
}
