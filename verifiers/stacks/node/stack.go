// Package node is the stack for packages and workspaces of npm, Yarn, pnpm and Bun.
//
// Each member of a workspace has its own stages, but for what the root's cover. Other stages wait for a
// build script that runs tsc or makes the package's entry point. A package with nothing to check is no
// project, and neither is a package.json below a package that has no name, scripts or dependencies.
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
		Language: &kit.Language{
			Name: "Node.js ", Setup: []string{"nvm", "install"}, Tools: "node npm npx yarn pnpm",
			Program: "node", File: "../include/node/node_version.h", Pattern: `NODE_MAJOR_VERSION (\d+)`,
		},
	}
}
