// Package golang is the stack for Go modules and workspaces.
//
// gotestsum runs as go test. golangci-lint runs through go tool if go.mod lists it. Without CI it is
// advisory if its configuration is for version 1, which version 2 refuses.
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
		Language: &kit.Language{
			Name: "Go 1.", Setup: []string{"goenv", "install"}, Tools: "go",
			Program: "go", File: "../VERSION", Pattern: `^go1\.(\d+)`,
		},
	}
}
