package integrity

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/result"
)

// mostNeighbours bounds the files of tests that are read to see whether a runner looks in a place.
const mostNeighbours = 200

// uncollected reports the new tests that no stage lists at all, as when their class or file is misnamed.
// That waits for review where the tests beside them ran, and nothing marks them for another occasion.
func uncollected(tests Tests, stages []*stageTests, sources *testSources) []result.Problem {
	if slices.ContainsFunc(stages, func(r *stageTests) bool { return r.now.CutShort || !r.now.NamesAll() }) {
		return nil
	}
	_, added := sources.edits().netChanges(source.collectable, sameWords)
	if len(slices.Concat(added...)) == 0 {
		return nil
	}
	listed := listedIn(stages)
	renamed := sync.OnceValue(func() map[string]bool { return withOtherNames(stages, sources) })
	var problems []result.Problem
	for i, marks := range added {
		file := sources.edits()[i].after
		if marks = slices.DeleteFunc(marks, listed.has); len(marks) == 0 || renamed()[file.path] || renamed()[""] {
			continue
		}
		expected, comparable := listed.expects(file, sources.diff, tests.Partial)
		for _, m := range marks {
			p := ofTest(result.KindTestSkipped, result.SeverityWarning, result.TestCase{Name: m.what, Path: m.Path},
				"no stage ran this new test, so it shows nothing")
			if expected && !file.selects(m) && !isOptionalModule(file.path, sources.diff) {
				p.Severity, p.Review = result.SeverityError, true
				p.Message += "; name and place it as the tests that run, " + orAsk
			}
			if comparable {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// listedNames holds the names of all tests that were listed, a line each.
type listedNames struct {
	exact map[string]bool
	text  string
}

func listedIn(stages []*stageTests) listedNames {
	var text strings.Builder
	exact := map[string]bool{}
	for _, r := range stages {
		for _, t := range r.now.Cases {
			text.WriteString(t.Class + " " + t.Name + "\n")
			for _, name := range spellings(t) {
				exact[name] = true
			}
		}
	}
	return listedNames{exact, text.String()}
}

// has goes by the name alone, since a test may be inherited by a class of another file.
func (l listedNames) has(declared mark) bool {
	return l.exact[declared.what] || strings.Contains(l.text, declared.what) &&
		regexp.MustCompile(`(?:^|\W)`+regexp.QuoteMeta(declared.what)+`\W`).MatchString(l.text)
}

// expects reports whether the tests of a file should have run, because others of it did, or all of its
// folder. comparable means that any test in its language was listed by the name that it is declared with.
func (l listedNames) expects(file source, diff Diff, partial bool) (expected, comparable bool) {
	if slices.ContainsFunc(file.tests(), l.has) {
		return true, true
	} else if partial {
		return false, false
	}
	var near, far []string
	for _, name := range diff.Files {
		switch {
		case name == file.path || languageOf(name) != file.language || !namedAsTest(name) && file.language != rust():
		case path.Dir(name) == path.Dir(file.path):
			near = append(near, name)
		default:
			far = append(far, name)
		}
	}
	ran, left := 0, 0
	for _, name := range near[:min(len(near), mostNeighbours)] {
		if declared := readSource(name, diff.After).tests(); slices.ContainsFunc(declared, l.has) {
			ran++
		} else if len(declared) > 0 && diff.Before(name) != nil {
			left++
		}
	}
	someRan := func(name string) bool { return slices.ContainsFunc(readSource(name, diff.After).tests(), l.has) }
	return ran > 0 && left == 0, ran > 0 || slices.ContainsFunc(far[:min(len(far), mostNeighbours)], someRan)
}

// withOtherNames holds the changed files that have new results under names which they do not declare, as with
// JUnit's @DisplayName. It holds "" if the file of such a result is not known.
func withOtherNames(stages []*stageTests, sources *testSources) map[string]bool {
	files := map[string]bool{}
	for _, r := range stages {
		for _, t := range r.fresh {
			if _, found := pick(sources.declared(), t, false); !found && !r.base.CutShort {
				files[t.Path] = true
			}
		}
	}
	return files
}

// collectable returns the declarations that can only be meant as tests.
func (s source) collectable() []mark {
	if inFolder(s.path, "testdata", "fixtures", "__fixtures__", "examples", "templates", "resources") {
		return nil
	}
	declared := s.tests()
	if len(declared) == 0 {
		return nil
	}
	// Strings of several lines are emptied, since they may hold samples of tests.
	lines := strings.Split(s.language.tokens.ReplaceAllStringFunc(s.code(), func(token string) string {
		if breaks := strings.Count(token, "\n"); breaks > 0 {
			return strings.Repeat("\n", breaks)
		}
		return token
	}), "\n")
	return slices.DeleteFunc(declared, func(m mark) bool {
		line := strings.TrimSpace(lines[m.Line-1])
		if s.language == javascript() {
			return strings.ContainsAny(m.what, `\%`) || !opensScriptTest().MatchString(line)
		}
		// A function that is called, or that a decorator takes within another, is a helper.
		isNested := s.language == python() && strings.Contains(lines[max(0, enclosing(lines, m.Line-1))], "def ")
		isTaken := isNested && m.Line > 1 && strings.HasPrefix(strings.TrimSpace(lines[m.Line-2]), "@")
		uses := regexp.MustCompile(`\b`+regexp.QuoteMeta(m.what)+`\b`).FindAllStringIndex(s.code(), 2)
		return !strings.Contains(blankStrings(line), m.what) || isTaken || len(uses) > 1
	})
}

// selects reports whether something may leave a test to another platform, or to a run of another kind.
func (s source) selects(m mark) bool {
	code := neverSelects().ReplaceAllString(s.code(), "")
	constraint, _, _ := strings.Cut(s.text, "\npackage ")
	return selectors().MatchString(code) || otherOccasion().MatchString(path.Base(s.path)) ||
		s.language == golang() && strings.Contains(neverSelects().ReplaceAllString(constraint, ""), "//go:build") ||
		isInConditionalBlock(strings.Split(s.code(), "\n"), m.Line-1)
}

// isOptionalModule reports whether a Rust file is a module that its parent declares under a condition.
func isOptionalModule(name string, diff Diff) bool {
	module, isRust := strings.CutSuffix(name, ".rs")
	if !isRust {
		return false
	}
	module = strings.TrimSuffix(module, "/mod")
	folder := path.Dir(module)
	declared := anyOf(`#\[cfg\(.*\s*(?:#\[.*\s*)*(?:pub\S* )?mod ` + regexp.QuoteMeta(path.Base(module)) + `;`)
	parents := []string{folder + ".rs", folder + "/mod.rs", folder + "/lib.rs", folder + "/main.rs"}
	return slices.ContainsFunc(parents, func(parent string) bool {
		return declared.Match(neverSelects().ReplaceAll(diff.After(path.Clean(parent)), nil))
	})
}

func isInConditionalBlock(lines []string, i int) bool {
	for ; i >= 0; i = enclosing(lines, i) {
		if isConditional(lines, i+1) {
			return true
		}
	}
	return false
}

var (
	opensScriptTest = sync.OnceValue(func() *regexp.Regexp { return anyOf(`^(?:await )?(?:it|test)\(`) })
	selectors       = sync.OnceValue(func() *regexp.Regexp {
		return anyOf(`\bmark\.`, `\bimportorskip\b`, `@(?:Tag|Category|DisplayName\w*)\b`, `\bgroups\s*=`, `#!?\[cfg\(`,
			`^\s*#\s*if`, `\babstract class\b`, `\binterface \w+`, `\.(?:skipIf|runIf)\b`)
	})
	neverSelects = sync.OnceValue(func() *regexp.Regexp {
		return anyOf(`\bmark\.parametrize`, `#\[cfg\((?:test|any\(\))\)`, `//go:build ignore\s*$`)
	})
	otherOccasion = sync.OnceValue(func() *regexp.Regexp {
		return anyOf(`IT(?:Case)?\.(?:java|kt)$`, `^IT[A-Z]`, `(?i)e2e|integration|browser|bench|\.(?:int|cy)\.`,
			`_(?:windows|darwin|linux|\w*bsd|solaris|plan9|aix|js|wasip1)_test\.go$`,
			`_(?:wasm|arm|arm64|amd64|386|riscv64|s390x)_test\.go$`)
	})
)
