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

var keyword = kit.LazyRegexp(`^\w[\w.+-]*$`)

func testTool() testtool.Tool {
	return testtool.Tool{
		Group: func(t result.TestCase) string {
			if !keyword().MatchString(path.Base(t.Path)) {
				return ""
			}
			return t.Path
		},
		Only:    onlyFiles,
		Files:   []string{"**/test_*.py", "**/*_test.py"},
		Startup: 300 * time.Millisecond,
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
