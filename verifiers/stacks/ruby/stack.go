// Package ruby is the stack for Ruby projects, with RSpec, Minitest or test-unit.
package ruby

import (
	"embed"

	"example.com/verify/verifiers/kit"
)

//go:embed *.hcl *.sh
var files embed.FS

// Stack returns the stack.
func Stack() kit.Stack {
	return kit.Stack{
		Name:    "ruby",
		Markers: []string{"Gemfile", "Rakefile", ".rspec"},
		Files:   files,
		Detect:  detect,
		Judges:  judgeRules,
		Sandbox: sandboxNeeds,
	}
}
