package gradle

import (
	"path"
	"slices"
	"time"

	"example.com/verify/internal/testtool"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/jvm"
)

func testTool() testtool.Tool {
	return testtool.Tool{Group: jvm.OuterClass, Only: onlyClasses, Startup: 5 * time.Second}
}

// onlyClasses puts the task test, with filters, in the place of the last task that runs it.
func onlyClasses(argv []string, _ string, classes []string) []string {
	namesGradle := func(word string) bool { return kit.IsAmong("gradle gradlew", path.Base(word)) }
	isGradle := slices.ContainsFunc(argv, namesGradle)
	if !isGradle || slices.Contains(argv, "--tests") {
		return nil
	}
	task := []string{"test"}
	for _, class := range classes {
		task = append(task, "--tests", class)
	}
	for i := len(argv) - 1; i > 0; i-- {
		if kit.IsAmong("test check build", argv[i]) && !kit.IsAmong("-x --exclude-task", argv[i-1]) {
			return slices.Concat(argv[:i], task, argv[i+1:])
		}
	}
	return nil
}
