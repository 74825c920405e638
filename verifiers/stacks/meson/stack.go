// Package meson is the stack for Meson projects.
package meson

import (
	"embed"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers/kit"
)

//go:embed *.hcl *.sh
var files embed.FS

// Stack returns the stack.
func Stack() kit.Stack {
	return kit.Stack{
		Name:    "meson",
		Markers: []string{"meson.build"},
		Files:   files,
		Detect:  detect,
		Sandbox: func() toolneeds.Tool {
			return toolneeds.Tool{
				Walkers: []string{"meson"},
				TooOld:  []string{"but project requires"},
				Absent: []string{
					`" not found (tried `, `" not found, tried `, "unknown compiler(s)",
					"' not found or not executable",
				},
			}
		},
	}
}
