// Package kit is what every stack is built from. Start at [Stack].
//
// A stack is a folder below verifiers/stacks. Its detector examines a [Folder] and
// returns a [Build], whose variables its stack.hcl turns into stages. Finding the
// folders and loading the HCL are left to packages verifiers and dsl.
package kit

import (
	"io/fs"

	"example.com/verify/internal/judges"
	"example.com/verify/internal/testtool"
	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
)

// A Stack is all that we know of one build tool.
type Stack struct {
	// Name is what a use block calls it, and starts the name of each of its stages.
	Name string
	// Markers are the names of the files that may make a folder a project, the most telling first.
	Markers []string
	// Files holds stack.hcl, the scripts that it names, and profiles.hcl if there is a catalog.
	Files fs.FS
	// Detect examines a folder that has a marker, and returns nil if that is no
	// project of its own. Folders come before those below them.
	Detect func(Folder) *Build
	// Sandbox returns what its tools need of the machine: toolchains, settings and caches. It may be nil.
	Sandbox func() toolneeds.Tool
	// Judges returns what its tests and the settings of its checks are. It may be nil.
	Judges func() judges.Rules
	// Tests returns how to run only some of its tests. It may be nil.
	Tests func() testtool.Tool
	// Language is set if its stages use this machine's release of a language, whichever CI uses.
	Language *Language
}

// A Build is one project of one stack. Only Variables is required.
type Build struct {
	// Includes reports whether it also builds a folder below its own, which is given relative to that.
	Includes func(dir string) bool
	// Claim is offered each command that the project's own files run, the builds of
	// deeper folders first. It reports whether this build's stages now cover the
	// command, with its flags and its variables.
	Claim func(*declared.Check) bool
	// ChoosesFolders has Claim offered the commands that work in a scratch folder of CI's machine too.
	ChoosesFolders bool
	// BuildsApart says that each of its configurations has a build folder of its own, so that none waits for
	// another, whatever their order in a job.
	BuildsApart bool
	// DefersScripts says that its tools can run as written, within a job that has a checkout of its own.
	DefersScripts bool
	// DownloadsAhead has Claim offered the commands whose obstacle is [declared.NeedsNetwork] too.
	DownloadsAhead bool
	// DependsOn are the folders, from its own, of the other builds of its stack that it installs as dependencies.
	DependsOn []string
	// Variables is called after the claims. It returns a struct, whose field
	// FooBar is var.foo_bar in stack.hcl.
	Variables func() any
	// Optional says that it has no tests, or needs another project built first. Below the root,
	// it is then left out if the project has CI and that does not build it. Variables may set it.
	Optional bool
	// Rivals name the stacks that may build the same code. The build is left out if it
	// claims nothing, and a rival in its folder claims something.
	Rivals []string
	// Fallback leaves it out, unless it claims something, wherever its folder has a rival.
	// If it names none, every stack is one.
	Fallback bool
	Shared   Shared
	// NotChecked is what the stack knows that it leaves out. Claim and Variables may add to it.
	NotChecked []result.NotChecked
	// Problems name its manifests that do not parse.
	Problems []result.Problem

	skipped, deferred []*declared.Check
}

// Shared is what a command that no build claims needs, to run offline in a build's folder.
type Shared struct {
	// Tools are the programs that this holds for.
	Tools []string
	// Provides reports whether the build's fetch installs the program of a command, which is then in a
	// folder of Path. Those are given from the build's folder, or from ~.
	Provides func(*declared.Check) bool
	Path     []string
	// PathFor stands in for Path, if it is set.
	PathFor func(*declared.Check) []string
	// Pythons returns the versions on which a command's Python tool should run, for [FetchTool].
	Pythons func(*declared.Check) []string
	// Needs are labels of the module's stages.
	Needs []string
	Env   map[string]string
	// Reads and Caches are paths from ~. Outputs are globs from the build's folder.
	Reads, Caches, Outputs []string
}
