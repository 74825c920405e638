package declared

import (
	"iter"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/verify/result"
)

// A Check is one command that the project's own files run.
type Check struct {
	// Argv is the command as written, with its variables filled in. It is nil if the command needs a shell.
	Argv []string
	// Script is a command for bash, such as a pipeline or a loop. It is set only if Argv is nil.
	Script string
	// Tool is Argv less any launcher, and starts with the program's usual name. For
	// "uv run python -m pytest -x" it is "pytest -x", and for "./gradlew check" it is "gradle check".
	Tool []string
	// Dir is where it runs: a clean path from the root, with /.
	Dir string
	// Env holds the variables that the project's files set for it. It never holds a secret.
	Env map[string]string
	// Source is the file and line that hold it.
	Source result.Location
	// Job is the same for commands that run one after another on one machine.
	Job  string
	Role Role
	// Obstacle says why it cannot run here, and is empty if it can.
	Obstacle string
	// Calls are the commands that it runs in turn: the recipe of a make target, say.
	Calls []*Check
}

// A Role says what a command is for.
type Role string

// The roles. Commands that publish or only print have none, since no Check is made of them.
const (
	RoleTest   Role = "test"
	RoleLint   Role = "lint"
	RoleFormat Role = "format"
	RoleTypes  Role = "types"
	RoleBuild  Role = "build"
	// RoleOther is a check of no known sort, such as a script of the project's.
	RoleOther Role = "check"
	// RoleInstall fetches dependencies or tools. It is no check, but tells a stack what to fetch.
	RoleInstall Role = "install"
	// RolePrepare makes files for the commands after it, as mkdir and cp do. It is no check.
	RolePrepare Role = "prepare"
)

// Is reports whether Tool starts with these words.
func (c *Check) Is(words ...string) bool {
	return len(c.Tool) >= len(words) && slices.Equal(c.Tool[:len(words)], words)
}

// String returns the command as a person would type it.
func (c *Check) String() string {
	if c.Argv == nil {
		return c.Script
	}
	return ShellLine(c.Argv)
}

// ShellLine quotes a command for a shell.
func ShellLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = word
		if i > 0 && word != "" && !strings.ContainsFunc(word, needsQuotes) {
			continue
		}
		if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
			words[i] = quoted
		} else {
			words[i] = "''" // It holds a NUL, as no argument can.
		}
	}
	return strings.Join(words, " ")
}

func needsQuotes(r rune) bool {
	isAlphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !isAlphanumeric && !strings.ContainsRune("_-+=:,./@%", r)
}

// Checks are what a project declares.
type Checks struct {
	// List holds the outermost commands, those of CI first, each job's in the order in which they run.
	List []*Check
	// HasCI says that CI checks each change. A linter or formatter that List lacks is then no gate.
	HasCI bool
}

// All yields every command that can run here, each before those that it calls.
func (c Checks) All() iter.Seq[*Check] {
	return func(yield func(*Check) bool) { walk(c.List, yield) }
}

func walk(checks []*Check, yield func(*Check) bool) bool {
	for _, c := range checks {
		if c.Obstacle == "" && !yield(c) || !walk(c.Calls, yield) {
			return false
		}
	}
	return true
}
