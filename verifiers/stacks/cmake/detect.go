package cmake

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/kit"
)

type cmakeFacts struct {
	// Options turn on the tests that the project leaves off.
	Options []string
	// Scripts are globs of its CMake files, if those download anything.
	Scripts []string
	Tests   bool
	// JUnit means that the project asks for a CMake whose CTest can write that report.
	JUnit bool
}

func detect(f kit.Folder) *kit.Build {
	uncommented := func(text string) string { return regexp.MustCompile(`(?m)^\s*#.*`).ReplaceAllString(text, "") }
	top := uncommented(f.Read("CMakeLists.txt"))
	if !regexp.MustCompile(`(?im)^\s*(project|cmake_minimum_required)\s*\(`).MatchString(top) {
		return nil // a part of some other build
	}
	scripts := slices.DeleteFunc(f.Matching("**/CMakeLists.txt", "**/*.cmake"), func(name string) bool {
		return kit.IsForeign(name[:strings.LastIndex(name, "/")+1]) || strings.HasPrefix(name, "cmake-build-")
	})
	all := uncommented(f.ReadAll(scripts...))
	facts := cmakeFacts{Tests: regexp.MustCompile(`(?i)\b(enable_testing|add_test|\w+_discover_tests)\s*\(`).MatchString(all)}
	for _, option := range regexp.MustCompile(`(?i)\boption\s*\(\s*((?:\w+_)?(?:tests?|testing))\s`).FindAllStringSubmatch(top, -1) {
		// Another word than these makes it a switch for special tests, or against tests.
		if regexp.MustCompile(`(?i)^((\w+_)?(build|enable|with)_(unit_)?|[a-z0-9]+_)?test`).MatchString(option[1]) &&
			!regexp.MustCompile(`(?i)(^|_)(no|skip|disable)_`).MatchString(option[1]) {
			facts.Options = append(facts.Options, "-D"+option[1]+"=ON")
		}
	}
	if regexp.MustCompile(`(?i)\b(FetchContent_Declare|CPMAddPackage|file\s*\(\s*DOWNLOAD)\b`).MatchString(all) {
		for _, name := range scripts {
			facts.Scripts = append(facts.Scripts, glob.Escape(name))
		}
	}
	if version := regexp.MustCompile(`(?i)cmake_minimum_required\s*\(\s*VERSION\s+(\d+)\.(\d+)`).FindStringSubmatch(top); version != nil {
		minor, _ := strconv.Atoi(version[2])
		facts.JUnit = version[1] > "3" || version[1] == "3" && minor >= 21
	}
	return &kit.Build{
		Variables: func() any { return facts },
		Includes:  func(string) bool { return true },
	}
}
