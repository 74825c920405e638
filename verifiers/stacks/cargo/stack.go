// Package cargo is the stack for Rust crates and workspaces.
package cargo

import (
	"embed"

	"example.com/verify/verifiers/kit"
)

//go:embed *.hcl
var files embed.FS

// Stack returns the stack.
func Stack() kit.Stack {
	return kit.Stack{
		Name:    "cargo",
		Markers: []string{"Cargo.toml"},
		Files:   files,
		Detect:  detect,
		Judges:  judgeRules,
		Tests:   testTool,
		Sandbox: sandboxNeeds,
	}
}
