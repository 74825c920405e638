package dsl

import (
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A memo is the last result of an expression. A module that is used hundreds
// of times gives most of its expressions the same inputs each time.
type memo struct {
	inputs []cty.Value
	value  cty.Value
	known  bool
	// work is what the meter counted for it, and counts again at each reuse.
	work int
}

// valueOf evaluates an expression, unless its inputs are those of last time. It reports whether the value is known.
func (s scope) valueOf(e *expression) (v cty.Value, known bool, diags hcl.Diagnostics) {
	if s.stack != nil && e.isName() && !s.failed() { // A detector's value needs no meter.
		return s.lookUp(e.mentions[0]), !s.neverRuns, nil
	}
	inputs := s.inputs(e)
	if last := e.last; last != nil && reflect.DeepEqual(inputs, last.inputs) {
		s.meter.spend(e.root.Range(), last.work)
		return last.value, last.known, nil
	}
	before := s.meter.work
	v, diags = e.root.Value(s.context(e))
	known = v.IsWhollyKnown()
	// A stage of the project's own files is evaluated only once, unless it has for_each.
	if len(diags) == 0 && (s.folder != "" || s.each != nil) {
		e.last = &memo{inputs: inputs, value: v, known: known, work: s.meter.work - before}
	}
	return v, known, diags
}

// isName reports whether the expression is only a variable or a local.
func (e *expression) isName() bool {
	name, ok := unmetered(e.root).(*hclsyntax.ScopeTraversalExpr)
	return ok && len(name.Traversal) == 2 && len(e.mentions) == 1
}

// inputs returns all that an expression reads.
func (s scope) inputs(e *expression) []cty.Value {
	inputs := make([]cty.Value, 0, len(e.mentions)+len(e.eachFields))
	for _, m := range e.mentions {
		inputs = append(inputs, s.lookUp(m))
	}
	for _, field := range e.eachFields {
		input := *s.each
		if field != "" && hasAttribute(input, "value") && hasAttribute(input.GetAttr("value"), field) {
			input = input.GetAttr("value").GetAttr(field)
		}
		inputs = append(inputs, input)
	}
	return inputs
}

func hasAttribute(v cty.Value, name string) bool {
	return present(v) && v.Type().IsObjectType() && v.Type().HasAttribute(name)
}
