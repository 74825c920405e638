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
	onlyProgress = kit.LazyRegexp(`^([.sxXFE]+ *\[ +\d+%\]\n)*[.sxXFE]*\n$`)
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
func endedEarly(argv []string, output string) bool {
	program := path.Base(argv[0])
	if strings.HasPrefix(program, "python") && len(argv) > 2 && argv[1] == "-m" {
		program = argv[2]
	}
	switch has := func(text string) bool { return strings.Contains(output, text) }; program {
	case "unittest":
		return !has("\nRan ") && !has("usage: ")
	case "pytest":
		return onlyProgress().MatchString(output) && !strings.Contains(strings.Join(argv, " "), "no:terminal")
	}
	return false
}
