package dsl

import (
	"strings"

	"example.com/verify/result"
)

// Integrity says what a change may not do, compared with the base.
type Integrity struct {
	Protect []string
	// Judges adds to the files of which a stage must also pass the base's version. A negated glob takes some away.
	Judges []string
	// Dependencies are the ignored folders that a build tree is given, besides those of [DefaultDependencies].
	Dependencies []string
	// SuppressionAdded and AssertionRemoved are empty when turned off.
	SuppressionAdded, AssertionRemoved result.Severity
}

var (
	// moduleIntegritySchema has only what adds to the project's rules.
	moduleIntegritySchema = schema{attributes: []string{"protect", "judges", "dependencies"}}
	integritySchema       = schema{attributes: []string{"protect", "judges", "dependencies", "suppression_added", "assertion_removed"}}
)

func decodeIntegrityBlock(b body) Integrity {
	in := Integrity{SuppressionAdded: result.SeverityWarning, AssertionRemoved: result.SeverityWarning}
	in.extend(b)
	set(b, "suppression_added", &in.SuppressionAdded, value.severityOrOff)
	set(b, "assertion_removed", &in.AssertionRemoved, value.severityOrOff)
	return in
}

func (in *Integrity) extend(b body) {
	extend(b, "protect", &in.Protect, value.glob)
	extend(b, "judges", &in.Judges, value.inputGlob)
	extend(b, "dependencies", &in.Dependencies, value.dependency)
}

// dependency reads the glob of a folder, which may be written as "dir", "dir/" or "dir/**".
func (v value) dependency() (string, bool) {
	pattern, ok := v.glob()
	if pattern == "**" {
		return "", v.invalid("Invalid glob", `This is the whole project. Name the folders, such as "node_modules".`)
	}
	return strings.TrimSuffix(pattern, "/**"), ok
}

func (v value) severityOrOff() (result.Severity, bool) {
	severity, ok := oneOf(result.SeverityError, result.SeverityWarning, "off")(v)
	if severity == "off" {
		return "", ok
	}
	return severity, ok
}

// DefaultDependencies are the globs of the ignored paths that hold installed packages in any project.
func DefaultDependencies() []string {
	return []string{"**/node_modules", "**/vendor", "**/.venv", "**/venv", "**/.yarn", "**/.pnp.*"}
}

// DependencyMarkers are the files by which an ignored folder of any name is known to hold installed packages.
func DependencyMarkers() []string { return []string{"pyvenv.cfg", "conda-meta"} }

// ToolCaches are the folders, at any depth, that their tools check against the sources by
// themselves. Every stage may write and read them, and they are never copied.
func ToolCaches() []string {
	return []string{"**/__pycache__", "**/node_modules/.cache", "**/node_modules/.vite", "**/node_modules/.vite-temp"}
}
