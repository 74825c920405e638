// Package ruby is the stack for Ruby projects, with RSpec, Minitest or test-unit.
//
// Gems are installed into vendor/bundle, unless the machine has the locked ones. The machine's gems also
// serve if the install fails, unless a gem other than a test runner has no version.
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
