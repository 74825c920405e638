package maven

import (
	"path"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/testtool"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/jvm"
)

func testTool() testtool.Tool {
	return testtool.Tool{Group: jvm.OuterClass, Only: onlyClasses, Startup: 3 * time.Second}
}

func isMaven(program string) bool { return kit.IsAmong("mvn mvnw", path.Base(program)) }

// onlyClasses narrows Surefire. A module that has none of the classes is only built.
func onlyClasses(argv []string, _ string, classes []string) []string {
	runsTests := slices.ContainsFunc(argv, func(word string) bool { return reaches(word, "test") })
	if !slices.ContainsFunc(argv, isMaven) || !runsTests || slices.ContainsFunc(argv, func(word string) bool {
		return strings.HasPrefix(word, "-Dtest=")
	}) {
		return nil
	}
	return slices.Concat(argv, []string{
		"-Dtest=" + strings.Join(classes, ","), "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false",
		"-DskipITs",
	})
}
