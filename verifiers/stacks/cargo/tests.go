package cargo

import (
	"path"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/testtool"
	"example.com/verify/result"
)

func testTool() testtool.Tool {
	return testtool.Tool{Group: moduleOf, Only: onlyTests, Startup: 500 * time.Millisecond}
}

// moduleOf returns the start of the names of the tests in a test's module. One at the top of a crate stands alone.
func moduleOf(t result.TestCase) string {
	if strings.ContainsAny(t.Name, " -") { // a test in the documentation
		return ""
	}
	if end := strings.LastIndex(t.Name, "::"); end > 0 {
		return t.Name[:end+len("::")]
	}
	return t.Name
}

// onlyTests gives filters to the test programs, which changes nothing of what is built.
func onlyTests(argv []string, _ string, filters []string) []string {
	if len(argv) < 2 || path.Base(argv[0]) != "cargo" || argv[1] != "test" || slices.Contains(argv, "--") {
		return nil
	}
	return slices.Concat(argv, []string{"--"}, filters)
}
