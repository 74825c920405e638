package dsl

import (
	"cmp"
	"slices"
	"strings"
	"sync"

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

func defaultIntegrity() Integrity {
	return Integrity{SuppressionAdded: result.SeverityWarning, AssertionRemoved: result.SeverityWarning}
}

// moduleIntegrityFields has only what adds to the project's rules.
var moduleIntegrityFields = sync.OnceValue(func() fields[Integrity] {
	judges, folders := globType(value.inputGlob), globType(value.dependency)
	folders.Example = `"third_party"`
	return fields[Integrity]{
		bind("protect", globsType(), func(in *Integrity) *[]string { return &in.Protect },
			"files that may not change. The HCL itself is always protected"),
		bind("judges", appendingType("globs", judges), func(in *Integrity) *[]string { return &in.Judges },
			"more tests and settings whose base version must pass too. A glob that starts with `!` takes files away"),
		bind("dependencies", appendingType("globs", folders), func(in *Integrity) *[]string { return &in.Dependencies },
			"further ignored folders of installed packages, to copy into build trees"),
	}
})

func integrityFields() fields[Integrity] {
	return slices.Concat(moduleIntegrityFields(), fields[Integrity]{
		bind("suppression_added", severityOrOffType(),
			func(in *Integrity) *result.Severity { return &in.SuppressionAdded },
			"how to report a new comment that silences a check"),
		bind("assertion_removed", severityOrOffType(),
			func(in *Integrity) *result.Severity { return &in.AssertionRemoved },
			"how to report a test that has lost an assertion"),
	})
}

func integrityBlock() *Block {
	return &Block{
		Type: "integrity", Once: true, Meaning: "what a change may not do",
		Attributes: integrityFields().describe(defaultIntegrity()),
	}
}

func moduleIntegrityBlock() *Block {
	block := integrityBlock()
	block.Attributes = moduleIntegrityFields().describe(defaultIntegrity())
	return block
}

func decodeIntegrityBlock(b body) Integrity {
	in := defaultIntegrity()
	integrityFields().decode(b, &in)
	return in
}

// dependency reads the glob of a folder, which may be written as "dir", "dir/" or "dir/**".
func (v value) dependency() (string, bool) {
	pattern, ok := v.glob()
	if pattern == "**" {
		return "", v.invalid("Invalid glob", `This is the whole project. Name the folders, such as "node_modules".`)
	}
	return strings.TrimSuffix(pattern, "/**"), ok
}

// severityOrOffType is a severity, which is empty for "off".
func severityOrOffType() valueType[result.Severity] {
	const off = "off"
	t := choiceType(result.SeverityError, result.SeverityWarning, off)
	read := t.read
	t.read = func(v value) (result.Severity, bool) {
		severity, ok := read(v)
		if severity == off {
			return "", ok
		}
		return severity, ok
	}
	t.write = func(severity result.Severity) string { return Quote(cmp.Or(string(severity), off)) }
	return t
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
