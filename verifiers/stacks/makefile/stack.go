// Package makefile is the stack for projects that a Makefile builds, which a configure script may write.
//
// Of several CI jobs that build it, the first gives its stages. Below the root, a Makefile counts only if it both
// compiles and tests.
package makefile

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
		Name:    "make",
		Markers: []string{"GNUmakefile", "makefile", "Makefile", "configure", "configure.ac"},
		Files:   files,
		Detect:  detect,
		Judges:  judgeRules,
		Sandbox: func() toolneeds.Tool {
			return toolneeds.Tool{
				Absent: []string{
					"is a m4 file missing?", "configure: error: package requirements (",
					"bits/libc-header-start.h: no such file", // Only a build for 32 bits lacks it.
				},
			}
		},
	}
}
