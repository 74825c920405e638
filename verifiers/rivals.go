package verifiers

import (
	"slices"

	"example.com/verify/verifiers/declared"
)

// dropRivals leaves out the builds that the project does not use, such as those of a second build system.
func (s *Survey) dropRivals() {
	used := map[*build]bool{}
	for _, b := range s.claims {
		used[b] = true
	}
	all := slices.Clone(s.builds)
	s.builds = slices.DeleteFunc(s.builds, func(b *build) bool {
		if !used[b] && b.Optional && b.folder.Dir != "." && s.root.HasCI() && !b.lendsItsTools() {
			return true
		}
		return !used[b] && slices.ContainsFunc(all, func(other *build) bool {
			if other == b || other.folder.Dir != b.folder.Dir {
				return false
			}
			isRival := slices.Contains(b.Rivals, other.stack.Name) || b.Fallback && b.Rivals == nil
			// Of two fallbacks, the one whose stack is listed first stays.
			givesWay := b.Fallback && (!other.Fallback || slices.Index(all, other) < slices.Index(all, b))
			return isRival && (used[other] || givesWay)
		})
	})
}

// lendsItsTools reports whether a check in the build's folder needs what the build fetches.
func (b *build) lendsItsTools() bool {
	return slices.ContainsFunc(b.folder.Commands(), func(c *declared.Check) bool {
		return c.Dir == b.folder.Dir && c.Role.IsCheck() && c.Tool != nil && slices.Contains(b.Shared.Tools, c.Tool[0])
	})
}
