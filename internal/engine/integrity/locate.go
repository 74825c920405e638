package integrity

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/verify/result"
)

// testSources ties the tests that a tool reported to their declarations. It reads
// nothing until it is asked.
type testSources struct {
	diff         Diff
	edits        func() edits
	removedTests func() [][]mark
	skipAdded    func() bool
	// removedFrom and declared map a test's name to the changed files that lost it, and that have or had it.
	removedFrom func() map[string][]string
	declared    func() map[string][]declaration
}

type declaration struct {
	in edit
	// old means that line is the base's, and that the file no longer declares it.
	old  bool
	line int
}

func newTestSources(diff Diff) *testSources {
	s := &testSources{diff: diff, edits: sync.OnceValue(func() edits { return readEdits(diff) })}
	s.removedTests = sync.OnceValue(func() [][]mark { return s.edits().removedTests() })
	s.skipAdded = sync.OnceValue(func() bool { return len(s.edits().newSkips()) > 0 })
	s.removedFrom = sync.OnceValue(func() map[string][]string {
		files := map[string][]string{}
		for _, m := range slices.Concat(s.removedTests()...) {
			files[m.what] = append(files[m.what], m.Path)
		}
		return files
	})
	s.declared = sync.OnceValue(func() map[string][]declaration { return declarationsIn(s.edits()) })
	return s
}

// declarationsIn lists the present ones first.
func declarationsIn(all edits) map[string][]declaration {
	found := map[string][]declaration{}
	for _, e := range all {
		for _, m := range e.after.tests() {
			found[m.what] = append(found[m.what], declaration{in: e, line: m.Line})
		}
	}
	for _, e := range all {
		for _, m := range e.before.tests() {
			found[m.what] = append(found[m.what], declaration{in: e, old: true, line: m.Line})
		}
	}
	return found
}

// spellings returns what a test may be called in its source: "adds" for
// "adds(int)[1]", "tests::adds" and "Cart adds", and "TestAdd" for "TestAdd/empty".
func spellings(t result.TestCase) []string {
	name := lastName(t.Name)
	names := []string{name}
	if i := strings.IndexAny(name, "([{/"); i > 0 {
		names = append(names, strings.TrimSpace(name[:i]))
	}
	if _, own, ok := strings.Cut(name, "."); ok {
		names = append(names, own)
	}
	for _, rest, ok := strings.Cut(name, " "); ok; _, rest, ok = strings.Cut(rest, " ") {
		names = append(names, rest)
	}
	return names
}

// removed reports whether the diff removed a test's declaration.
func (s *testSources) removed(t result.TestCase) bool {
	return slices.ContainsFunc(spellings(t), func(name string) bool {
		files := s.removedFrom()[name]
		return len(files) > 0 && (t.Path == "" || slices.Contains(files, t.Path))
	})
}

// locate gives a problem the place where its test is declared, or was.
func (s *testSources) locate(p *result.Problem) {
	if p.TestName == "" {
		return
	}
	t := result.TestCase{Class: p.TestClass, Name: p.TestName, Path: p.Path}
	d, found := pick(s.declared(), t, true)
	if !found {
		d, found = pick(declarationsIn(s.filesOf(t)), t, true)
	}
	if !found && t.Path == "" {
		d, found = pick(s.declared(), t, false)
	}
	switch {
	case found && d.old:
		p.Location = d.in.placeNow(d.line)
	case found:
		p.Location = result.Location{Path: d.in.after.path, Line: d.line}
	default:
		p.Path = cmp.Or(s.diff.Renames[p.Path], p.Path)
	}
}

func pick(declared map[string][]declaration, t result.TestCase, mustFit bool) (declaration, bool) {
	for _, name := range spellings(t) {
		for _, d := range declared[name] {
			if !mustFit || mayHold(d.in.before.path, t) || mayHold(d.in.after.path, t) {
				return d, true
			}
		}
	}
	return declaration{}, false
}

// filesOf reads the files that may hold a test, changed or not.
func (s *testSources) filesOf(t result.TestCase) edits {
	const most = 100
	names := []string{t.Path}
	if t.Path == "" {
		names = slices.DeleteFunc(slices.Clone(s.diff.Files), func(name string) bool { return !mayHold(name, t) })
	}
	var files edits
	for _, name := range names[:min(len(names), most)] {
		files = append(files, edit{before: readSource("", nil), after: readSource(name, s.diff.After)})
	}
	return files
}

// mayHold goes by the test's path or, since Go gives none, by its package.
func mayHold(file string, t result.TestCase) bool {
	if t.Path != "" {
		return file == t.Path
	}
	folder := path.Dir(file)
	return strings.HasSuffix(file, "_test.go") && (folder == "." || path.Base(folder) == path.Base(t.Class))
}
