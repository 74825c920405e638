package declared

import (
	"path"
	"slices"
	"strings"
)

// members returns the packages of a workspace that some filters choose, or all if there is no filter.
// A filter that starts with "!" takes packages away from those that the others choose.
func (r *Reader) members(root *nodePackage, filters []string) []*nodePackage {
	var packages []*nodePackage
	for _, dir := range root.Members(r.tree.Files, root.dir, r.text(path.Join(root.dir, "pnpm-workspace.yaml"))) {
		packages = append(packages, r.nodePackage(path.Join(root.dir, dir)))
	}
	var chosen, excluded []*nodePackage
	takesAll := true
	for _, filter := range filters {
		if filter, isNegated := strings.CutPrefix(filter, "!"); isNegated {
			excluded = append(excluded, filterMembers(root, packages, filter)...)
		} else {
			chosen, takesAll = append(chosen, filterMembers(root, packages, filter)...), false
		}
	}
	return slices.DeleteFunc(packages, func(p *nodePackage) bool {
		return !takesAll && !slices.Contains(chosen, p) || slices.Contains(excluded, p)
	})
}

// filterMembers returns the packages that a filter names. "a..." adds what a depends on, "...a" adds
// what depends on a, and a "^" beside the dots leaves a itself out.
func filterMembers(root *nodePackage, packages []*nodePackage, filter string) []*nodePackage {
	pattern, withDependents := strings.CutPrefix(filter, "...")
	pattern, withDependencies := strings.CutSuffix(pattern, "...")
	var named, found []*nodePackage
	for _, p := range packages {
		if p.matches(root, strings.Trim(pattern, "^{}")) {
			named = append(named, p)
		}
	}
	if !strings.Contains(pattern, "^") {
		found = slices.Clone(named)
	}
	if withDependencies {
		found = append(found, reachable(packages, named, func(from, to *nodePackage) bool { return from.uses(to) })...)
	}
	if withDependents {
		found = append(found, reachable(packages, named, func(from, to *nodePackage) bool { return to.uses(from) })...)
	}
	return found
}

// matches reports whether a glob names the package, with or without its scope, or its folder or the parent of that.
func (p *nodePackage) matches(root *nodePackage, pattern string) bool {
	dir := Relative(root.dir, p.dir)
	return matchesWildcard(pattern, p.Name) || path.Base(p.Name) == pattern ||
		matchesWildcard(path.Clean(pattern), dir) || path.Dir(dir) == path.Clean(pattern)
}

func (p *nodePackage) uses(other *nodePackage) bool {
	return p.DependsOn(other.Name) || p.PeerDependencies[other.Name] != ""
}

// reachable returns the packages to which one step or more leads from some others.
func reachable(packages, starts []*nodePackage, leads func(from, to *nodePackage) bool) (found []*nodePackage) {
	seen := map[*nodePackage]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		for _, p := range packages {
			if !seen[p] && leads(queue[0], p) {
				seen[p], found, queue = true, append(found, p), append(queue, p)
			}
		}
	}
	return found
}

// matchesWildcard is [path.Match] with a * that takes slashes too.
func matchesWildcard(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matched
}
