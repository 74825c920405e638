package plan

import (
	"cmp"
	"maps"
	"slices"
)

// Split deals out the stages that nothing needs, the one with the most needs
// first, each to the group that is smallest once it has it. With too few
// stages it returns fewer than count groups.
func (g *Graph) Split(chosen Set, count int) []Set {
	needed := Set{}
	for name := range chosen {
		for _, need := range g.byName[name].Needs {
			needed[need] = true
		}
	}
	var units []Set
	for _, stage := range g.InOrder(chosen) {
		if !needed[stage.Name] {
			units = append(units, g.Closure(stage.Name))
		}
	}
	slices.SortStableFunc(units, func(a, b Set) int { return len(b) - len(a) })
	groups := make([]Set, min(count, len(units)))
	for i, unit := range units {
		if i < len(groups) {
			groups[i] = unit
			continue
		}
		smallest := slices.MinFunc(groups, func(a, b Set) int { return cmp.Compare(sizeWith(a, unit), sizeWith(b, unit)) })
		maps.Copy(smallest, unit)
	}
	return groups
}

func sizeWith(group, unit Set) int {
	size := len(group)
	for name := range unit {
		if !group[name] {
			size++
		}
	}
	return size
}
