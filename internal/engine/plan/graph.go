// Package plan says which stages a run covers, and which of those must run. Start at
// [NewGraph] and [Graph.Stale]. It reads no file: what is known of a stage is passed in.
package plan

import (
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/show"
	"example.com/verify/internal/usage"
)

// A Graph is a configuration's stages, in the order of their declaration. Package
// dsl has seen to it that every need exists and that there is no cycle.
type Graph struct {
	Stages []*dsl.Stage
	byName map[string]*dsl.Stage
	needed Set
}

// A Set holds the names of stages.
type Set map[string]bool

// NewGraph returns the graph of the stages.
func NewGraph(stages []dsl.Stage) *Graph {
	g := &Graph{byName: map[string]*dsl.Stage{}, needed: Set{}}
	for i := range stages {
		stage := &stages[i]
		g.Stages, g.byName[stage.Name] = append(g.Stages, stage), stage
		for _, need := range stage.Needs {
			g.needed[need] = true
		}
	}
	return g
}

// Stage returns the stage of that name, or nil.
func (g *Graph) Stage(name string) *dsl.Stage { return g.byName[name] }

// IsNeeded reports whether any stage needs this one.
func (g *Graph) IsNeeded(name string) bool { return g.needed[name] }

// All returns the set of every stage.
func (g *Graph) All() Set { return g.Closure(Names(g.Stages)...) }

// Names returns the names of stages.
func Names(stages []*dsl.Stage) []string {
	names := make([]string, len(stages))
	for i, stage := range stages {
		names[i] = stage.Name
	}
	return names
}

// Closure returns the named stages and all that they need.
func (g *Graph) Closure(names ...string) Set {
	set := Set{}
	for todo := slices.Clone(names); len(todo) > 0; {
		name := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if stage := g.byName[name]; stage != nil && !set[name] {
			set[name] = true
			todo = append(todo, stage.Needs...)
		}
	}
	return set
}

// InOrder returns a set's stages in the order of their declaration.
func (g *Graph) InOrder(set Set) []*dsl.Stage {
	return slices.DeleteFunc(slices.Clone(g.Stages), func(stage *dsl.Stage) bool { return !set[stage.Name] })
}

// NeedsFirst returns a set's stages and all that they need, each after its own needs.
func (g *Graph) NeedsFirst(set Set) []*dsl.Stage {
	var ordered []*dsl.Stage
	seen := Set{}
	var visit func(*dsl.Stage)
	visit = func(stage *dsl.Stage) {
		if seen[stage.Name] {
			return
		}
		seen[stage.Name] = true
		for _, need := range stage.Needs {
			visit(g.byName[need])
		}
		ordered = append(ordered, stage)
	}
	for _, stage := range g.InOrder(set) {
		visit(stage)
	}
	return ordered
}

// Choose returns the stages that the arguments name, and what those need. An
// argument is an instance, or a block for all of its instances.
func (g *Graph) Choose(args []string) (Set, error) {
	var names []string
	for _, arg := range args {
		before := len(names)
		for _, stage := range g.Stages {
			if stage.Name == arg || stage.Block == arg {
				names = append(names, stage.Name)
			}
		}
		if len(names) == before {
			return nil, usage.Errorf("no enabled stage is named %q; the stages are %s", arg, show.List(Names(g.Stages)))
		}
	}
	return g.Closure(names...), nil
}
