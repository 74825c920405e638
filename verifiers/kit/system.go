package kit

import (
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
)

// MissingPackages returns the system packages that CI installs before a command, and that this machine lacks.
func (f Folder) MissingPackages(c *declared.Check) []string {
	return slices.DeleteFunc(slices.Clone(c.System), func(name string) bool {
		return f.Installed(name) || f.tree.HasPackage != nil && f.tree.HasPackage(name)
	})
}

// MissingLibraries is like MissingPackages, for those that no command would name as its program.
func (f Folder) MissingLibraries(c *declared.Check) []string {
	return slices.DeleteFunc(f.MissingPackages(c), func(name string) bool {
		return !strings.Contains(name, "lib") && !strings.Contains(name, "-dev")
	})
}

// NeedsPackages returns the obstacle of a command that needs some missing packages, or "" if there are none.
func NeedsPackages(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "CI installs " + strings.Join(names, ", ") + " for it, which this machine does not have"
}

// MissingCompiler returns a compiler that these variables choose and this machine lacks, or "".
func (f Folder) MissingCompiler(variables map[string]string) string {
	for _, name := range []string{"CC", "CXX", "FC"} {
		for _, program := range strings.Fields(variables[name]) {
			if !strings.HasPrefix(program, "-") && !f.Installed(program) {
				return program
			}
		}
	}
	return ""
}
