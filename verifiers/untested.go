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

// A language says which stacks run the tests that are written in it.
type language struct{ name, stacks string }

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
	var is bool
	var l language
	switch extension {
	case ".go":
		l, is = language{"Go", "go"}, endsWith("_test")
	case ".py":
		l, is = language{"Python", "python"}, snake
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx":
		l, is = language{"JavaScript", "node"}, endsWith(".test", ".spec", "_test") || strings.HasSuffix("/"+dir, "/test/")
	case ".rb":
		l, is = language{"Ruby", "ruby"}, (snake || endsWith("_spec")) && stem != "test_helper"
	case ".php":
		l, is = language{"PHP", "php"}, endsWith("Test")
	case ".java", ".kt", ".scala", ".groovy":
		l, is = language{"JVM", "maven gradle"}, endsWith("Test", "Tests", "Spec", "Suite") && inTests()
	case ".rs":
		l, is = language{"Rust", "cargo"}, strings.HasSuffix("/"+dir, "/tests/")
	case ".c", ".cc", ".cpp":
		l, is = language{"C or C++", "cargo python node go"}, snake
	case ".cs", ".fs", ".swift":
		l, is = language{name: extension}, endsWith("Test", "Tests") && inTests()
	case ".exs", ".erl", ".dart", ".lua", ".clj", ".cr", ".zig", ".ml", ".nim":
		l, is = language{name: extension}, snake || endsWith("_spec", "_tests", "_SUITE")
	case ".hs":
		l, is = language{name: extension}, endsWith("Spec", "Test")
	case ".bats":
		l, is = language{name: extension}, true
	case ".t", ".jl", ".R":
		l, is = language{name: extension}, dir == "t/" || stem == "runtests" || strings.HasSuffix(dir, "testthat/")
	}
	// Detection passes over src/test as a place for projects, but it is where the tests of one lie.
	if !is || kit.IsForeign(strings.ReplaceAll(strings.ReplaceAll(dir, "src/test/", ""), "__tests__/", "")) {
		return language{}
	}
	return l
}

// nameTestsNotRun finds the tests that no stage runs. They keep a run from passing, unless
// the project's CI leaves them out too and some other tests do run.
func (s *Survey) nameTestsNotRun(config *dsl.Config) {
	if slices.ContainsFunc(config.Stages, func(stage dsl.Stage) bool { return !stage.BuiltIn }) {
		return // A person's stage may run any of them.
	}
	tested := s.testedFolders(config)
	var languages []language
	files := map[language][]string{}
	for _, file := range s.project.Files {
		if l := languageOfTest(file); l.name != "" && !isTested(tested, path.Dir(file), l) {
			if files[l] = append(files[l], file); len(files[l]) == 1 {
				languages = append(languages, l)
			}
		}
	}
	mustRun := !s.project.Declared.HasCI || len(tested) == 0 || s.rest.LacksTestRunner
	for _, l := range languages {
		what := show.Count(len(files[l]), l.name+" test file")
		config.NotChecked = append(
			config.NotChecked,
			result.NotChecked{Command: what, Source: files[l][0], Reason: "no stage runs them"},
		)
		if mustRun {
			config.Problems = append(config.Problems, testsNotRun(files[l][0], "no stage runs "+what))
		}
	}
	if languages == nil && len(tested) == 0 && s.rest.LacksTestRunner {
		config.Problems = append(
			config.Problems,
			testsNotRun("", "the program that runs the project's tests is not installed"),
		)
	}
}

// testedFolders maps each folder in which tests run to the stacks that run them.
// A stack that a person told not to run its tests still counts.
func (s *Survey) testedFolders(config *dsl.Config) map[string][]string {
	tested := map[string][]string{}
	for _, stage := range slices.Concat(config.Stages, config.Disabled) {
		stack, label, _ := strings.Cut(stage.Name, "-")
		if strings.HasPrefix(label, "test") {
			tested[stage.Dir] = append(tested[stage.Dir], stack)
		}
	}
	return tested
}

func isTested(tested map[string][]string, dir string, l language) bool {
	const ofAnyLanguage = "ci make cmake meson"
	for ; ; dir = path.Dir(dir) {
		if slices.ContainsFunc(tested[dir], func(stack string) bool {
			return kit.IsAmong(l.stacks+" "+ofAnyLanguage, stack)
		}) {
			return true
		}
		if dir == "." {
			return false
		}
	}
}

func testsNotRun(file, cause string) result.Problem {
	return result.Problem{
		Kind:     result.Kind(result.CodeTestsNotRun),
		Category: result.CategoryCommand,
		Severity: result.SeverityError,
		Location: result.Location{Path: file},
		Message: fmt.Sprintf(
			"%s, so this is no pass; install their runner, or run `verify init` and add a stage for them",
			cause,
		),
	}
}
