// Package node is the stack for packages and workspaces of npm, Yarn, pnpm and Bun.
package node

import (
	"embed"

	"example.com/verify/verifiers/kit"
)

//go:embed *.hcl
var files embed.FS

// Stack returns the stack.
func Stack() kit.Stack {
	return kit.Stack{
		Name:    "node",
		Markers: []string{"package.json"},
		Files:   files,
		Detect:  detect,
		Judges:  judgeRules,
		Tests:   testTool,
		Sandbox: sandboxNeeds,
	}
}
