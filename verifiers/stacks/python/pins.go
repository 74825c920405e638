package python

import (
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
)

// unsharedPins returns the requirements with which a command holds back a dependency of the project, if a type
// checker of another job shares the environment. That would find errors in the old release, and CI would not.
func (b *build) unsharedPins(c *declared.Check) []string {
	var jobs []string
	for _, other := range b.commands {
		if other.Role == declared.RoleTypes && !other.Advisory {
			jobs = append(jobs, other.Job)
		}
	}
	if b.isOnlyForTests || jobs == nil || slices.Contains(jobs, c.Job) || !b.maySeparateTests() {
		return nil
	}
	var r request
	b.follow(&r, b.manager(), c)
	return slices.DeleteFunc(slices.Concat(r.pip...), func(arg string) bool {
		isSame := func(own string) bool { return declared.RequirementName(own) == declared.RequirementName(arg) }
		return !strings.ContainsAny(arg, "=<") || !slices.ContainsFunc(b.Project.Dependencies, isSame)
	})
}

// nameUnsharedPins names the checks that do without those. Tests have them if they have their own environment.
func (b *build) nameUnsharedPins() {
	for _, c := range slices.Concat(b.installs, b.commands) {
		isAffected := func(check *declared.Check) bool {
			return check.Job == c.Job && !b.hasTestEnvironment(check)
		}
		if pins := b.unsharedPins(c); len(pins) > 0 && slices.ContainsFunc(b.commands, isAffected) {
			b.result.Note(c, "here its job has the versions of the type check, and not %s", strings.Join(pins, ", "))
		}
	}
}
