package dsl

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A scope is where an expression is evaluated.
type scope struct {
	*module
	// each is the instance's key and value, or nil outside a stage with for_each.
	each *cty.Value
	// neverRuns is set in a stage that will not run. Variables and locals are
	// unknown there, so only what is wrong whatever they hold is reported.
	neverRuns bool
}

// evaluate returns an attribute's value, which is unknown where it has a mistake.
func (s scope) evaluate(attr *hclsyntax.Attribute) value {
	e := s.prepare(attr)
	v := value{Value: cty.DynamicVal, module: s.module, attribute: attr.Name, expr: e.root}
	if e.each != nil && s.each == nil {
		s.report(*e.each, "No each here",
			`"each" can be used only in a block that has for_each, and not in for_each itself.`)
		return v
	}
	got, known, diags := s.valueOf(e)
	if s.meter.overLimit != "" {
		s.reportOverLimit()
		return v
	}
	for _, diag := range diags {
		s.add(diag)
	}
	if !known && !s.neverRuns && !s.failed() {
		s.report(v.at(), "Expression has no value", "A function here was given null, and cannot use it.")
	}
	if !known || !diags.HasErrors() {
		v.Value = got
	}
	return v
}

// lookUp returns the value of a variable or a local.
func (s scope) lookUp(m mention) cty.Value {
	if s.neverRuns {
		return cty.DynamicVal
	}
	return s.names[m.root].values[m.name]
}

// context holds only the names that e uses, so that its cost does not grow with the file.
func (s scope) context(e *expression) *hcl.EvalContext {
	variables := map[string]cty.Value{}
	for _, root := range []string{"var", "local"} {
		used := map[string]cty.Value{}
		for _, m := range e.mentions {
			if m.root == root {
				used[m.name] = s.lookUp(m)
			}
		}
		if len(used) > 0 {
			variables[root] = cty.ObjectVal(used)
		}
	}
	if s.each != nil {
		variables["each"] = *s.each
	}
	return &hcl.EvalContext{Variables: variables, Functions: s.functions}
}
