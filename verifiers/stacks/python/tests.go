package python

import (
	"path"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/testtool"
	"example.com/verify/result"
	"example.com/verify/verifiers/kit"
)

var (
	keyword = kit.LazyRegexp(`^\w[\w.+-]*$`)
	// onlyProgress matches what a quiet pytest prints before it ends the line of its last test.
	onlyProgress = kit.LazyRegexp(`^([.sxXFE]+ *\[ +\d+%\]\n)*[.sxXFE]*$`)
	// pytestEnd matches that line, or the totals. Under -s the line has no percentage.
	pytestEnd = kit.LazyRegexp(`(?m)\[100%\]|\[ *\d+/\d+\]|^[.sxX]+\n|\d+ (?:passed|skipped)|no tests ran`)
	// runsNoTests matches the options with which a runner runs no test, or does not report in its usual way.
	runsNoTests = kit.LazyRegexp(`^(?:-h|--help|-VV?|--version|--co|--collect-?only|--fixtures.*|--markers|` +
		`--cache-show.*|--setup-(?:only|plan)|(?:-p)?no:terminal)$`)
	quiet      = kit.LazyRegexp(`^(?:-[a-z]*q[a-z]*|--quiet)$`)
	uncaptured = kit.LazyRegexp(`^(?:-[qvx]*s[qvx]*|--capture.*)$`)
)

func testTool() testtool.Tool {
	return testtool.Tool{
		Group: func(t result.TestCase) string {
			if !keyword().MatchString(path.Base(t.Path)) {
				return ""
			}
			return t.Path
		},
		Only:       onlyFiles,
		EndedEarly: endedEarly,
		Files:      []string{"**/test_*.py", "**/*_test.py"},
		Startup:    300 * time.Millisecond,
	}
}

// onlyFiles uses -k, which unlike a path can only take tests away from those that the command chooses.
func onlyFiles(argv []string, _ string, files []string) []string {
	at := slices.IndexFunc(argv, func(word string) bool { return path.Base(word) == "pytest" })
	if at < 0 || slices.ContainsFunc(argv[at:], func(word string) bool {
		return word == "--" || strings.HasPrefix(word, "-k")
	}) {
		return nil
	}
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = path.Base(file)
	}
	return slices.Concat(argv, []string{"-k", strings.Join(names, " or ")})
}

// endedEarly is for the quiet runs, whose output has nothing by which a parser would know the tool.
func endedEarly(run testtool.Ended) bool {
	program, args := path.Base(run.Argv[0]), run.Argv[1:]
	// The module is Python's own, or that of a wrapper such as coverage.
	if at := slices.Index(args, "-m"); at >= 0 && at+1 < len(args) && kit.IsAmong("pytest unittest", args[at+1]) &&
		(strings.HasPrefix(program, "python") || program == "coverage") {
		program, args = args[at+1], args[at+2:]
	}
	if !kit.IsAmong("pytest py.test unittest", program) || slices.ContainsFunc(args, runsNoTests().MatchString) {
		return false
	}
	switch output := run.Output(); {
	case run.Redirected:
		return program != "unittest" && output != "" && onlyProgress().MatchString(output)
	case program == "unittest":
		return !strings.Contains(output, "\nRan ")
	case onlyProgress().MatchString(output):
		return true
	}
	// Uncaptured, what the tests print stands among the marks.
	isQuiet := slices.ContainsFunc(args, quiet().MatchString) && !slices.ContainsFunc(args, uncaptured().MatchString)
	return isQuiet && !pytestEnd().MatchString(run.Output())
}
