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
	// dormant is set in a stage that will not run. Variables and locals are
	// unknown there, so only what is wrong whatever they hold is reported.
	dormant bool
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
	got, diags := e.root.Value(s.context(e))
	if s.meter.excess != "" {
		s.reportExcess()
		return v
	}
	for _, diag := range diags {
		s.add(diag)
	}
	known := got.IsWhollyKnown()
	if !known && !s.dormant && !s.failed() {
		s.report(v.at(), "Expression has no value", "A function here was given null, and cannot use it.")
	}
	if !known || !diags.HasErrors() {
		v.Value = got
	}
	return v
}

// context holds only the names that e uses, so that its cost does not grow with the file.
func (s scope) context(e *expression) *hcl.EvalContext {
	if len(e.mentions) == 0 && e.each == nil {
		return &hcl.EvalContext{Functions: s.functions}
	}
	used := map[string]map[string]cty.Value{"var": {}, "local": {}}
	for _, u := range e.mentions {
		used[u.root][u.name] = s.names[u.root].values[u.name]
		if s.dormant {
			used[u.root][u.name] = cty.DynamicVal
		}
	}
	variables := map[string]cty.Value{"var": cty.ObjectVal(used["var"]), "local": cty.ObjectVal(used["local"])}
	if s.each != nil {
		variables["each"] = *s.each
	}
	return &hcl.EvalContext{Variables: variables, Functions: s.functions}
}
