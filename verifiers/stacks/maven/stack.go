// Package maven is the stack for Maven reactors.
package maven

import (
	"embed"

	"example.com/verify/verifiers/kit"
)

//go:embed *.hcl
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
	}
}
