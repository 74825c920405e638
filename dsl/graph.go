package dsl

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// An edge leads to the node that another depends on, and says where that is written.
type edge struct {
	to int
	at hcl.Range
}

// A graph holds the dependencies among locals, or among stages.
type graph struct {
	kind  string
	names []string
	edges [][]edge
}

// order returns the nodes, each after those that it depends on, and reports the cycles.
func (g graph) order(r *reporter) []int {
	w := walk{graph: g, reporter: r, marks: make([]mark, len(g.names))}
	for node := range g.names {
		w.visit(node)
	}
	return w.finished
}

type walk struct {
	graph
	*reporter
	marks           []mark
	stack, finished []int
}

type mark struct {
	visited, inCycle bool
	// depth is the node's place on the stack, from 1, while it is there.
	depth int
}

func (w *walk) visit(node int) {
	if w.marks[node].visited {
		return
	}
	w.stack = append(w.stack, node)
	w.marks[node] = mark{visited: true, depth: len(w.stack)}
	for _, e := range w.edges[node] {
		if target := w.marks[e.to]; target.depth == 0 {
			w.visit(e.to)
		} else if !target.inCycle && !w.marks[node].inCycle {
			w.reportCycle(w.stack[target.depth-1:], e.at)
		}
	}
	w.marks[node].depth = 0
	w.stack = w.stack[:len(w.stack)-1]
	w.finished = append(w.finished, node)
}

func (w *walk) reportCycle(cycle []int, at hcl.Range) {
	const shown = 20
	var steps []string
	for i, node := range cycle {
		w.marks[node].inCycle = true
		if i < shown || i == len(cycle)-1 {
			steps = append(steps, w.names[node])
		} else if i == shown {
			steps = append(steps, "...")
		}
	}
	chain := strings.Join(append(steps, steps[0]), " -> ")
	w.report(at, "Dependency cycle", "A %s cannot depend on itself: %s.", w.kind, chain)
}
