// Package testtool is the form in which a stack says how to run only some of its tool's tests.
// The engine uses it to run first what is likely to fail, and to reuse the results of parts that
// have not changed, without knowing any tool by name. Start at [Tool].
package testtool

import (
	"io"
	"time"

	"example.com/verify/result"
)

// A Tool is a test runner.
type Tool struct {
	// Group names the set of tests, such as a file or a class, that runs if this one is asked for.
	// It returns "" for a test that cannot be asked for.
	Group func(result.TestCase) string
	// Only returns the command that runs just these groups, or nil if the command is not this tool's or
	// cannot be narrowed. dir is the command's folder, from the root. It may be nil, with Group.
	Only func(argv []string, dir string, groups []string) []string
	// Files are globs of its test files, for a command that does not name the tests that pass.
	Files []string
	// Startup is what it usually takes before its first test.
	Startup time.Duration
	// EndedEarly reports whether a program is the tool, and its process exited before the last test.
	// It is asked where the status was zero and no report file counts the tests. It may be nil.
	EndedEarly func(Ended) bool
	// Split returns nil unless the command's result is that of its parts together. It may be nil.
	Split func(argv []string) *Split
	// Overlooked returns nil unless the tool's own build cache would miss an edit to some of these sources.
	// It may be nil.
	Overlooked func(Sources) *Overlooked
}

// Ended is a program that has run: a command, or one that it started.
type Ended struct {
	Argv []string
	// Output returns all that the command printed. Redirected means that the program's part may be missing there.
	Output     func() string
	Redirected bool
	// Read returns a file of the project, from the program's folder, or nothing if it cannot be read.
	Read func(name string) []byte
}

// Overlooked says how to make a tool build anew when files change that its build cache does not look at.
type Overlooked struct {
	Files []string
	// Program is the name of the tool's. The files count as read by each command that starts it.
	Program string
	// Options returns what to add to the variable, given a digest of the files.
	Variable string
	Options  func(digest string) string
}

// Sources are the project's files.
type Sources struct {
	// Paths start from the root.
	Paths func() []string
	// Read returns nothing for a file that cannot be read.
	Read func(name string) []byte
}

// Find returns the tool that can narrow a command, or nil.
func Find(tools []Tool, argv []string) *Tool {
	for i, tool := range tools {
		if tool.Only != nil && tool.Only(argv, ".", []string{"any"}) != nil {
			return &tools[i]
		}
	}
	return nil
}

// A Split divides a command into parts. Each is the Class of its tests, and has a program that is built for it.
type Split struct {
	// List is a command that changes nothing, and Parts reads what it printed.
	List  []string
	Parts func(stdout io.Reader) ([]Part, error)
	// Only returns the command that tests just these parts.
	Only func(parts []string) []string
	// Programs matches the names of the programs. Each starts with its part's Dir as PWD.
	Programs string
	// Sources is the end of the name of each file that counts only for the parts whose Files have it.
	Sources string
	// Passed reads what the command printed, and names the parts that passed.
	Passed func(stdout io.Reader) []string
}

// A Part is what one test program is built from. Its paths are absolute.
type Part struct {
	Name, Dir string
	// Files are the project's, and ID stands for all else. A part with no ID is never reused.
	Files []string
	ID    string
}
