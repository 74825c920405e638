// Package gradle is the stack for Gradle builds.
package gradle

import (
	"embed"

	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/jvm"
)

//go:embed *.hcl *.gradle *.sh
var files embed.FS

// Stack returns the stack.
func Stack() kit.Stack {
	return kit.Stack{
		Name:    "gradle",
		Markers: []string{"settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle"},
		Files:   files,
		Detect:  detect,
		Judges:  judgeRules,
		Tests:   testTool,
		Sandbox: sandboxNeeds,

		Language: jvm.Language(),
	}
}
