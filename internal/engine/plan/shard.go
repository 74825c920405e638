package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Split gives a group, from 0, to each of the chosen stages that nothing needs, in the order of declaration.
// A group also holds all that its stages need. No group is empty, so there may be fewer than were asked for.
type Split []int

// String returns the groups from 1, as in "1.2.1".
func (s Split) String() string {
	numbers := make([]string, len(s))
	for i, group := range s {
		numbers[i] = strconv.Itoa(group + 1)
	}
	return strings.Join(numbers, ".")
}

// ParseSplit is the reverse of [Split.String]. It reports false unless
// the text puts just the chosen stages into just count groups.
func (g *Graph) ParseSplit(text string, chosen Set, count int) (Split, bool) {
	var split Split
	used := map[int]bool{}
	for field := range strings.SplitSeq(text, ".") {
		number, err := strconv.Atoi(field)
		if err != nil || number < 1 || number > count {
			return nil, false
		}
		split, used[number] = append(split, number-1), true
	}
	return split, len(used) == count && len(split) == len(g.units(chosen))
}

// Groups returns the stages of each group.
func (g *Graph) Groups(chosen Set, split Split) []Set {
	var groups []Set
	for i, unit := range g.units(chosen) {
		for len(groups) <= split[i] {
			groups = append(groups, Set{})
		}
		maps.Copy(groups[split[i]], unit)
	}
	return groups
}

// units returns each chosen stage that nothing needs, with all that it needs.
func (g *Graph) units(chosen Set) []Set {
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
	return units
}

// Split balances the groups by their numbers of stages, which every machine finds alike.
func (g *Graph) Split(chosen Set, count int) Split {
	return g.deal(chosen, count, func(string) time.Duration { return 1 })
}

// A gain that is smaller than both of these may be noise.
const (
	minGain      = 400 * time.Millisecond
	minGainShare = 20 // one part in so many
)

// SplitByTime balances the groups by how long their stages take. A stage with no duration counts as
// the average. It reports false if the slowest group would end no sooner than with [Graph.Split].
func (g *Graph) SplitByTime(chosen Set, count int, durations map[string]time.Duration) (Split, bool) {
	var total, known time.Duration
	for name, duration := range durations {
		if chosen[name] {
			total, known = total+duration, known+1
		}
	}
	if known == 0 {
		return nil, false
	}
	duration := func(name string) time.Duration { return cmp.Or(durations[name], total/known) }
	slowest := func(split Split) (longest time.Duration) {
		for _, group := range g.Groups(chosen, split) {
			longest = max(longest, costOf(duration, group, nil))
		}
		return longest
	}
	split, plain := g.deal(chosen, count, duration), slowest(g.Split(chosen, count))
	return split, plain-slowest(split) >= max(minGain, plain/minGainShare)
}

type cost func(stage string) time.Duration

// deal gives out the units, the dearest first, each to the group that is cheapest once it has it.
func (g *Graph) deal(chosen Set, count int, stageCost cost) Split {
	units := g.units(chosen)
	order, costs := make([]int, len(units)), make([]time.Duration, len(units))
	for i, unit := range units {
		order[i], costs[i] = i, costOf(stageCost, unit, nil)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b], costs[a]) })
	split := make(Split, len(units))
	var groups []Set
	for _, i := range order {
		if len(groups) < count {
			split[i], groups = len(groups), append(groups, units[i])
			continue
		}
		totals := make([]time.Duration, len(groups))
		for n, group := range groups {
			totals[n] = costOf(stageCost, group, units[i])
		}
		split[i] = slices.Index(totals, slices.Min(totals))
		maps.Copy(groups[split[i]], units[i])
	}
	return split
}

// costOf returns the cost of a group with a unit added. A stage that is in both counts once.
func costOf(stageCost cost, group, unit Set) (total time.Duration) {
	for name := range group {
		total += stageCost(name)
	}
	for name := range unit {
		if !group[name] {
			total += stageCost(name)
		}
	}
	return total
}
