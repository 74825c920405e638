// Package golang is the stack for Go modules and workspaces.
package golang

import (
	"embed"

	"example.com/verify/verifiers/kit"
)

//go:embed *.hcl
var files embed.FS

// Stack returns the stack.
func Stack() kit.Stack {
	return kit.Stack{
		Name:    "go",
		Markers: []string{"go.work", "go.mod"},
		Files:   files,
		Detect:  detect,
		Judges:  judgeRules,
		Tests:   testTool,
		Sandbox: sandboxNeeds,
	}
}
