package dsl

import (
	"strings"

	"example.com/verify/result"
)

// Integrity says what a change may not do, compared with the base.
type Integrity struct {
	Protect []string
	// Dependencies are the ignored folders that a copy of the base is given.
	Dependencies []string
	// SuppressionAdded and AssertionRemoved are empty when turned off.
	SuppressionAdded, AssertionRemoved result.Severity
}

var (
	// moduleIntegritySchema has only what adds to the project's rules.
	moduleIntegritySchema = schema{attributes: []string{"protect", "dependencies"}}
	integritySchema       = schema{attributes: []string{"protect", "dependencies", "suppression_added", "assertion_removed"}}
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
