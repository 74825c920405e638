package node

import (
	"path"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/testtool"
	"example.com/verify/result"
)

// testTool covers Jest and Vitest, which both take the paths of test files, and Mocha and Bun, which a test can end.
func testTool() testtool.Tool {
	return testtool.Tool{
		Group:      func(t result.TestCase) string { return t.Path },
		Only:       onlyFiles,
		EndedEarly: func(run testtool.Ended) bool { return mochaEndedEarly(run) || bunEndedEarly(run) },
		Files:      []string{"**/*.{test,spec}.{js,jsx,mjs,cjs,ts,tsx,mts}"},
		Startup:    800 * time.Millisecond,
	}
}

func onlyFiles(argv []string, dir string, files []string) []string {
	last := argv[len(argv)-1]
	// These are the last words that listTests adds.
	isJest := strings.HasPrefix(last, "--outputFile=") && slices.Contains(argv, "--json")
	isVitest := strings.HasPrefix(last, "--outputFile.junit=")
	isNamed := slices.ContainsFunc(argv[:min(len(argv), 3)], func(word string) bool {
		return path.Base(word) == "jest" || path.Base(word) == "vitest"
	})
	if !isJest && !isVitest && !isNamed {
		return nil
	}
	argv = slices.Clone(argv)
	for _, file := range files {
		argv = append(argv, pathFilter(strings.TrimPrefix(file, dir+"/")))
	}
	return argv
}

// pathFilter returns the longest end of a path that means the same as a pattern, to Jest, and as text, to Vitest.
func pathFilter(file string) string {
	return strings.TrimLeft(file[strings.LastIndexAny(file, `\^$*+?()[]{}|:`)+1:], "-/")
}

func bunEndedEarly(run testtool.Ended) bool {
	isBunTest := len(run.Argv) > 1 && path.Base(run.Argv[0]) == "bun" && run.Argv[1] == "test"
	return isBunTest && !run.Redirected && strings.Contains(run.Output(), "bun test v") &&
		!strings.Contains(run.Output(), "\nRan ") && !slices.Contains(run.Argv, "--pass-with-no-tests")
}
