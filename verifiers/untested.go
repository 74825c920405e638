package verifiers

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/show"
	"example.com/verify/result"
	"example.com/verify/verifiers/kit"
)

// A language says which stacks run the tests that are written in it, and by which words another tool would.
type language struct{ name, stacks, words string }

func (l language) isMentioned(text string) bool {
	text = strings.ToLower(text)
	isInText := func(word string) bool { return strings.Contains(text, word) }
	return slices.ContainsFunc(strings.Fields(l.words), isInText) || l.stacks == "" && isInText(l.name)
}

const runnersWithNoStack = `dotnet swift mix rebar dart flutter busted luajit lein clojure crystal zig dune nimble
	cabal stack bats prove perl julia rscript`

// languageOfTest returns the language of a file that its name marks as a test, or the zero language.
func languageOfTest(file string) language {
	dir, name := path.Split(file)
	extension := path.Ext(name)
	stem := name[:len(name)-len(extension)]
	endsWith := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(stem, suffix) })
	}
	inTests := func() bool { return strings.Contains(strings.ToLower("/"+dir), "test") }
	snake := strings.HasPrefix(stem, "test_") || endsWith("_test")
	other := language{name: extension, words: runnersWithNoStack}
	var is bool
	var l language
	switch extension {
	case ".go":
		l, is = language{"Go", "go", "go"}, endsWith("_test")
	case ".py":
		l, is = language{"Python", "python", "python pytest tox .py"}, snake
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx":
		l = language{"JavaScript", "node", "node npm yarn bun deno tap jest mocha vitest .js .ts"}
		is = endsWith(".test", ".spec", "_test") || strings.HasSuffix("/"+dir, "/test/")
	case ".rb":
		l = language{"Ruby", "ruby", "ruby rake rspec .rb"}
		is = (snake || endsWith("_spec")) && stem != "test_helper"
	case ".php":
		l, is = language{"PHP", "php", "php pest composer"}, endsWith("Test")
	case ".java", ".kt", ".scala", ".groovy":
		l = language{"JVM", "maven gradle", "java mvn gradle sbt mill bazel"}
		is = endsWith("Test", "Tests", "Spec", "Suite") && inTests()
	case ".rs":
		l, is = language{"Rust", "cargo", "cargo"}, strings.HasSuffix("/"+dir, "/tests/")
	case ".c", ".cc", ".cpp":
		l, is = language{name: "C or C++", stacks: "cargo python node go ci make cmake meson"}, snake
	case ".cs", ".fs", ".swift":
		l, is = other, endsWith("Test", "Tests") && inTests()
	case ".exs", ".erl", ".dart", ".lua", ".clj", ".cr", ".zig", ".ml", ".nim":
		l, is = other, snake || endsWith("_spec", "_tests", "_SUITE")
	case ".hs":
		l, is = other, endsWith("Spec", "Test")
	case ".bats":
		l, is = other, true
	case ".t", ".jl", ".R":
		l, is = other, dir == "t/" || stem == "runtests" || strings.HasSuffix(dir, "testthat/")
	}
	// Detection passes over src/test as a place for projects, but it is where the tests of one lie.
	if !is || kit.IsForeign(strings.ReplaceAll(strings.ReplaceAll(dir, "src/test/", ""), "__tests__/", "")) {
		return language{}
	}
	return l
}

// A testGroup is the test files of one language that get the same answer.
type testGroup struct {
	language
	answer
}

// nameTestsNotRun names the tests that no stage runs. They keep a run from passing, unless the project's
// CI leaves them out too and some other tests do run: the project has then chosen which tests count.
func (s *Survey) nameTestsNotRun(config *dsl.Config) {
	tested := s.testRuns(config)
	var groups []testGroup
	files := map[testGroup][]string{}
	for _, file := range s.project.Files {
		g := testGroup{language: languageOfTest(file)}
		if g.name == "" {
			continue
		}
		if g.answer = tested.answerFor(s.root, file, g.language); g.answer == runs || s.onlyNamedAsTest(file) {
			continue
		}
		if files[g] == nil {
			groups = append(groups, g)
		}
		files[g] = append(files[g], file)
	}
	mustRun := !s.project.Declared.HasCI || len(tested) == 0 || s.rest.LacksTestRunner
	for _, g := range groups {
		what, first := show.Count(len(files[g]), g.name+" test file"), files[g][0]
		entry := result.NotChecked{Command: what, Source: first, Reason: "no stage runs them"}
		switch {
		case g.answer == mayRun:
			entry.Reason = "no stage is known to run them"
		case mustRun && s.rest.TestsLeftOut != nil:
			i := max(0, slices.IndexFunc(s.rest.TestsLeftOut, g.isMentioned))
			cause := "no stage runs " + what + ": " + s.rest.TestsLeftOut[i]
			config.Problems = append(config.Problems, testsNotRun(first, cause))
		case mustRun:
			config.Problems = append(config.Problems, testsNotRun(first, "no stage runs "+what))
		}
		config.NotChecked = append(config.NotChecked, entry)
	}
	if groups != nil || len(tested) > 0 {
		return
	}
	if s.rest.TestsLeftOut != nil {
		config.Problems = append(config.Problems, testsNotRun("", s.rest.TestsLeftOut[0]+" and no other tests do"))
	} else if i := slices.IndexFunc(s.project.Files, isProgramAmongTests); i >= 0 && !mayTestUnseen(config) {
		file := s.project.Files[i]
		config.Problems = append(config.Problems, testsNotRun(file, "no stage runs the tests in "+path.Dir(file)))
	}
}

// onlyNamedAsTest reports whether a file is a module of a Python package that is about tests, and has none.
func (s *Survey) onlyNamedAsTest(file string) bool {
	dir := path.Dir(file)
	if path.Ext(file) != ".py" || strings.Contains(dir, "test") || !s.root.Has(dir+"/__init__.py") {
		return false
	}
	text := s.root.Read(file)
	return text != "" && !strings.Contains(text, "def test") && !strings.Contains(text, "class Test")
}

// isProgramAmongTests reports whether only its folder marks a file as a test.
func isProgramAmongTests(file string) bool {
	return kit.IsAmong("test tests", strings.ToLower(path.Dir(file))) &&
		kit.IsAmong(".sh .test .t .c .cc .cpp", path.Ext(file))
}

// mayTestUnseen reports whether some stage runs commands of the project's own, which may be tests by another name.
func mayTestUnseen(config *dsl.Config) bool {
	return slices.ContainsFunc(slices.Concat(config.Stages, config.Disabled), func(stage dsl.Stage) bool {
		stack, label, _ := strings.Cut(stage.Name, "-")
		isGeneral := strings.HasPrefix(label, "check") || stack == "ci" && strings.HasPrefix(label, "build")
		return isGeneral || stack == "make" || slices.Contains(stage.Argv, "--target")
	})
}

func testsNotRun(file, cause string) result.Problem {
	return result.Problem{
		Kind:     result.Kind(result.CodeTestsNotRun),
		Category: result.CategoryCommand,
		Severity: result.SeverityError,
		Location: result.Location{Path: file},
		Message: fmt.Sprintf(
			"%s, so this is no pass; install what they need, or run `verify init` and add a stage for them",
			cause,
		),
	}
}
