package verifiers

import "slices"

// dropRivals leaves out the builds of a second build system that the project does not use.
func (s *Survey) dropRivals() {
	used := map[*build]bool{}
	for _, b := range s.claims {
		used[b] = true
	}
	all := slices.Clone(s.builds)
	s.builds = slices.DeleteFunc(s.builds, func(b *build) bool {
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
