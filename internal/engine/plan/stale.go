package plan

import (
	"maps"
	"slices"

	"example.com/verify/dsl"
)

// Reasons holds the stages that must run, each with why.
type Reasons map[string]string

// Set returns the stages.
func (r Reasons) Set() Set {
	set := Set{}
	for name := range r {
		set[name] = true
	}
	return set
}

// Stale returns the chosen stages that have no result which holds. whyStale is asked about each
// stage whose needs all have one, needs first, and answers "" if its own holds too.
func (g *Graph) Stale(chosen Set, whyStale func(*dsl.Stage) string) Reasons {
	stale := Reasons{}
	for _, stage := range g.NeedsFirst(chosen) {
		var why string
		if i := slices.IndexFunc(stage.Needs, func(need string) bool { return stale[need] != "" }); i >= 0 {
			why = "it needs " + stage.Needs[i] + ", which runs"
		} else {
			why = whyStale(stage)
		}
		if why != "" {
			stale[stage.Name] = why
		}
	}
	return stale
}

// Rebuilds returns the stages whose results hold, but that must run for the sake of those that do:
// their files are not in place, or they build on files that are about to be made again.
func (g *Graph) Rebuilds(running Set, inPlace func(*dsl.Stage) bool) Reasons {
	rebuilds := Reasons{}
	for _, stage := range g.NeedsFirst(g.Closure(slices.Collect(maps.Keys(running))...)) {
		i := slices.IndexFunc(stage.Needs, func(need string) bool { return rebuilds[need] != "" })
		switch {
		case running[stage.Name]:
		case i >= 0:
			rebuilds[stage.Name] = "it needs " + stage.Needs[i] + ", which runs"
		case !inPlace(stage):
			rebuilds[stage.Name] = "a stage that runs needs its outputs or caches, which are not as it left them"
		}
	}
	return rebuilds
}
