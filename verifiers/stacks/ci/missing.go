package ci

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
)

// missing names a program that a command needs and that neither this machine nor a fetch has, or returns "".
func (p *Plan) missing(c *declared.Check) string { return p.missingAfter(c, p.built[c.Job]) }

// missingAfter is like missing. After a build, a program in the project is taken to be there.
func (p *Plan) missingAfter(c *declared.Check, isBuilt bool) string {
	if manager := c.Fetch.Manager; manager != "" {
		if program := strings.Replace(manager, "pip", "python3", 1); !p.root.Installed(program) {
			return program
		}
		if c.Leaves()[0] == c {
			return ""
		}
	}
	isBuilt = isBuilt || c.Leaves()[0] != c && Builds(c)
	for _, leaf := range append([]*declared.Check{c}, c.Leaves()...) {
		provides := func(h Host) bool { return h.Provides != nil && h.Provides(leaf) }
		if slices.ContainsFunc(p.near(leaf), provides) || leaf.Argv != nil && c.Fetch.Provide(leaf.Argv[0]) {
			continue
		}
		for _, program := range leaf.Programs() {
			isPath := strings.Contains(program, "/") && !path.IsAbs(program)
			if isPath && !isBuilt && !p.root.Sub(leaf.Dir).Has(program) || !isPath && !p.root.Installed(program) {
				return program
			}
		}
	}
	return ""
}

// mayMiss reports whether a script may need a program that this machine lacks.
func (p *Plan) mayMiss(c *declared.Check) bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
		return leaf.MayBeAbsent && len(leaf.Argv) > 0 && !p.root.Installed(leaf.Argv[0])
	})
}

// notePackages remembers the system packages that a command installs for its job, and that this machine lacks.
func (p *Plan) notePackages(install *declared.Check) {
	for _, leaf := range install.Leaves() {
		for _, name := range leaf.SystemPackages() {
			if !p.root.Installed(name) && !p.root.HasPackage(name) {
				p.uninstalled[install.Job] = append(p.uninstalled[install.Job], name)
			}
		}
	}
}

// missingPackage says which of its job's packages a command is likely to need and this machine lacks, or returns "".
// No command names the libraries that it needs, so those count if withLibraries is set.
func (p *Plan) missingPackage(c *declared.Check, withLibraries bool) string {
	for _, name := range p.uninstalled[c.Job] {
		isLibrary := strings.Contains(name, "lib") || strings.Contains(name, "-dev")
		if withLibraries && isLibrary || !isLibrary && p.mayMiss(c) {
			return "CI installs " + name + " for it, which this machine does not have"
		}
	}
	return ""
}
