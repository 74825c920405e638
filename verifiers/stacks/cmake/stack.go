// Package cmake is the stack for CMake projects.
package cmake

import (
	"embed"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers/kit"
)

//go:embed *.hcl *.cmake *.sh
var files embed.FS

// Stack returns the stack.
func Stack() kit.Stack {
	return kit.Stack{
		Name:    "cmake",
		Markers: []string{"CMakeLists.txt"},
		Files:   files,
		Detect:  detect,
		Judges:  judgeRules,
		Sandbox: func() toolneeds.Tool {
			return toolneeds.Tool{
				TooOld: []string{
					"or higher is required.  you are running version", "requires the language dialect",
					// GCC 12 lacks these standard headers.
					"error: format: no such file", "error: print: no such file", "error: generator: no such file",
					"unrecognized command-line option '-std=", "unrecognized command-line option ‘-std=",
				},
				Absent: []string{
					"(missing: ", "could not find a package configuration file", "a required package was not found",
					"is not a full path and was not found in the path", // of a compiler
				},
			}
		},
	}
}
