// Package maven is the stack for Maven reactors.
//
// Without CI, the tests run the phase verify if the POMs have Failsafe or a check bound after test, package
// if a module needs another's archive, and otherwise test. A call starts with clean only if it reaches package,
// or the compiler's plugin is too old to build incrementally.
// -s is kept if it names a file of the project. A module with tests in src/test must write reports.
package maven

import (
	"embed"

	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/jvm"
)

//go:embed *.hcl *.sh
var module embed.FS

// Stack returns the stack.
func Stack() kit.Stack {
	return kit.Stack{
		Name:    "maven",
		Markers: []string{"pom.xml"},
		Files:   module,
		Detect:  detect,
		Judges:  judgeRules,
		Tests:   testTool,
		Sandbox: sandboxNeeds,

		Language: jvm.Language(),
	}
}
