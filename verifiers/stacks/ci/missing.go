package ci

import (
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// missing names a program that a command needs and that neither this machine nor a fetch has, or returns "".
func (p *Plan) missing(c *declared.Check) string { return p.missingAfter(c, p.jobOf(c).isBuilt) }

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
	for _, leaf := range c.WithLeaves() {
		provides := func(h Host) bool { return h.Provides != nil && h.Provides(leaf.ForEachFile()) }
		if slices.ContainsFunc(p.near(leaf), provides) || p.needsPip(leaf) && p.root.Installed("python3") {
			continue
		}
		for _, program := range leaf.Programs() {
			isPath := strings.Contains(program, "/") && !path.IsAbs(program)
			isThere := !isPath && p.root.Installed(program) || isPath && (isBuilt || p.root.Sub(leaf.Dir).Has(program))
			if !isThere && !c.Fetch.Provide(program) {
				return program
			}
		}
	}
	if absent, areAll := p.absentCheckers(c); areAll {
		return absent[0]
	}
	return p.missingCompiler(c)
}

// missingCompiler returns the compiler that a build's variables choose, if this machine lacks it.
// So it does for a goal of an unread Makefile that is named after a package of CI's, as "make cppcheck" is.
func (p *Plan) missingCompiler(c *declared.Check) string {
	if c.Role != declared.RoleBuild || !c.Runs("./configure") && !c.Runs("make") {
		return ""
	}
	variables := map[string]string{}
	maps.Copy(variables, c.Env)
	for _, arg := range c.Tool {
		if name, value, assigns := strings.Cut(arg, "="); assigns {
			variables[name] = value
		} else if c.Calls == nil && slices.Contains(p.root.MissingPackages(c), arg) {
			return arg
		}
	}
	return p.root.MissingCompiler(variables)
}

// lacking returns the reason for a program that is missing.
func lacking(program string) string {
	if strings.Contains(program, "/") && !path.IsAbs(program) {
		return program + " is not in the project"
	}
	return program + " is not installed"
}

// absentCheckers returns the programs that a script checks with if it finds them, and that this machine lacks.
// It also reports whether the script has no other check.
func (p *Plan) absentCheckers(c *declared.Check) (programs []string, areAll bool) {
	areAll = true
	for _, leaf := range c.Leaves() {
		provides := func(h Host) bool { return h.Provides != nil && h.Provides(leaf) }
		switch {
		case leaf.MayBeAbsent && leaf.IsPlainCheck() && !p.root.Installed(leaf.Argv[0]) &&
			!c.Fetch.Provide(leaf.Argv[0]) && !slices.ContainsFunc(p.near(leaf), provides):
			programs = kit.Union(programs, leaf.Argv[:1])
		case leaf.Role.IsCheck():
			areAll = false
		}
	}
	return programs, areAll && programs != nil
}

// missingPackages returns the obstacle of a script that has a program of unknown origin, if its
// job installs packages that this machine lacks.
func (p *Plan) missingPackages(c *declared.Check) string {
	isAbsent := func(leaf *declared.Check) bool {
		return leaf.MayBeAbsent && len(leaf.Argv) > 0 && !p.root.Installed(leaf.Argv[0])
	}
	if c.System == nil || !slices.ContainsFunc(c.Leaves(), isAbsent) {
		return ""
	}
	return kit.NeedsPackages(p.root.MissingPackages(c))
}

// nameMissingPackages names what CI has for a check that runs here without it. The check may pass over
// its parts that need it, and say nothing.
func (p *Plan) nameMissingPackages(c *declared.Check) {
	if p.claimOf(c) == Skipped {
		return
	}
	if programs, _ := p.absentCheckers(c); programs != nil {
		reason := "it runs without " + strings.Join(programs, ", ") + ", which is not installed"
		p.left = append(p.left, leftOut{c, reason})
	}
	if names := p.root.MissingPackages(c); c.Role == declared.RoleTest && len(names) > 0 {
		reason := "its tests run without " + strings.Join(names, ", ") + ", which CI installs"
		p.left = append(p.left, leftOut{c, reason})
	}
}
