// Package scripted holds what the stacks of scripting languages have in common. Such a stack
// installs the project's tools, and then runs any number of commands that it sorts by role.
package scripted

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// A Check is one stage.
type Check struct {
	kit.Check
	// Parser reads its output, and ReportParser the file Report, which is given from the build's folder.
	Parser, ReportParser, Report string
	// MinTests is 1 for a command that says how many tests ran.
	MinTests int
	// NeedsBuild says that it waits for the stack's build.
	NeedsBuild bool
}

// Checks are the variables of a stack's stage blocks, of which there is one for each role.
type Checks struct {
	Builds, Lints, Types, Formats, Tests, Others []Check
}

func (all *Checks) block(role declared.Role) *[]Check {
	switch role {
	case declared.RoleBuild:
		return &all.Builds
	case declared.RoleLint:
		return &all.Lints
	case declared.RoleTypes:
		return &all.Types
	case declared.RoleFormat:
		return &all.Formats
	case declared.RoleTest:
		return &all.Tests
	}
	return &all.Others
}

// Add adds a stage. The first of a role in its folder has no variant, and so the plain name, such as node-test.
func (all *Checks) Add(role declared.Role, c Check) {
	block := all.block(role)
	if c.Parser == "" {
		c.Parser = "auto"
	}
	inFolder := func(old Check) bool { return old.Dir == c.Dir }
	if !slices.ContainsFunc(*block, inFolder) {
		c.Variant = ""
	}
	kit.AddCheck(block, c)
}

// Claimable returns the stage for one of the project's commands, if a build in the folder could run it whole.
func Claimable(f kit.Folder, c *declared.Check) (Check, bool) {
	dir, inside := f.Rel(c.Dir)
	ok := inside && c.Argv != nil && c.Role.IsCheck() && c.RunsAsWritten() && c.Fetch.Manager == "" && !c.Edits
	return Check{Check: kit.Check{Dir: dir, Command: c.Argv, Env: c.Env, Advisory: c.Advisory, Source: c.Source}}, ok
}

// Runs reports whether the project's own files run a program in a folder or below it.
func Runs(f kit.Folder, tool ...string) bool {
	return slices.ContainsFunc(f.Commands(), func(leaf *declared.Check) bool {
		return leaf.Is(tool...) && leaf.Role.IsCheck()
	})
}

// RunsTests reports whether they run tests there with any of these programs, which spaces separate.
func RunsTests(f kit.Folder, programs string) bool {
	return slices.ContainsFunc(f.Commands(), func(leaf *declared.Check) bool {
		return leaf.Role == declared.RoleTest && leaf.Tool != nil && kit.IsAmong(programs, leaf.Tool[0])
	})
}

// ReportName returns a name for a stage's report, which no other command in its folder has.
func ReportName(c Check) string {
	sum := sha256.Sum256(fmt.Append(nil, c.Command, c.Env))
	return fmt.Sprintf(".verify-tests-%x", sum[:3])
}

// Marker is the place of a stage that a stack chose because of a file.
func Marker(f kit.Folder, name string) result.Location {
	return result.Location{Path: f.Path(name), Line: 1}
}
