package dsl

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

func variableBlock() *Block {
	return &Block{
		Type: "variable", Named: true, Meaning: "a value that `--var` or a `use` block can set, as `var.name`",
		Attributes: []Attribute{
			{Name: "default", Type: anyType(), Meaning: "its value unless one is given", Default: "one must be given"},
			{Name: "description", Type: textType().Type, Meaning: "what it is for"},
		},
	}
}

func (m *module) decodeVariables() {
	variables := m.names["var"]
	for _, block := range m.named("variable") {
		m.checkName(block)
		variables.values[block.Labels[0]] = decodeVariableBlock(block, m.openBlock(block))
	}
	for _, name := range sortedKeys(m.opts.Vars) {
		if !variables.has(name) && !m.partial && !m.inRefusedBlocks[name] {
			m.report(hcl.Range{}, "Unknown variable", "--var sets %q, which no variable block declares.%s", name,
				m.suggest(name, variables.order))
		}
	}
}

// dirVariable is the folder to which a module is applied, from the root. Every module has it.
const dirVariable = "dir"

// variableNames returns the variables that a use block may set.
func (m *module) variableNames() []string {
	return slices.DeleteFunc(slices.Clone(m.names["var"].order), func(name string) bool { return name == dirVariable })
}

// bindVariables gives a module's variables their values for one use.
func (m *module) bindVariables(given map[string]cty.Value) {
	values := m.names["var"].values
	for _, block := range m.named("variable") {
		name := block.Labels[0]
		m.checkName(block)
		if _, reserved := m.schema.Block("use").Attribute(name); reserved {
			m.report(block.LabelRanges[0], "Reserved variable name",
				"%q is an attribute of every use block. Choose another name.", name)
		}
		if v, ok := given[name]; ok && m.stack != nil {
			values[name] = v
			continue
		}
		values[name] = m.moduleVariable(name, m.openBlock(block), given)
	}
	values[dirVariable] = cty.StringVal(m.use.dir)
}

func (m *module) moduleVariable(name string, b body, given map[string]cty.Value) cty.Value {
	if !b.checkConstants() {
		return cty.DynamicVal
	}
	set(b, "description", new(string), value.text)
	fallback, _ := b.get("default")
	switch v, isGiven := given[name]; {
	case isGiven:
		return v
	case b.attributes["default"] != nil:
		return fallback.Value
	case !b.miswritten["default"]:
		m.report(m.use.header, "Missing "+name, "The module %s needs a value for this variable, which has no default.",
			m.folder)
	}
	return cty.DynamicVal
}

// ofSameKindAs returns the value for a stack's variable, which must be of the same sort as the one detected.
func (v value) ofSameKindAs(detected cty.Value) cty.Value {
	if detected.Type() != cty.NilType && v.IsKnown() && describe(detected) != describe(v.Value) {
		v.expected(describe(detected))
		return cty.DynamicVal
	}
	return v.Value
}

func decodeVariableBlock(block *hclsyntax.Block, b body) cty.Value {
	name, at := block.Labels[0], block.LabelRanges[0]
	if !b.checkConstants() {
		return cty.DynamicVal
	}
	set(b, "description", new(string), value.text)
	fallback, _ := b.get("default")
	given, isGiven := b.opts.Vars[name]
	switch {
	case b.miswritten["default"]:
		return cty.DynamicVal
	case b.attributes["default"] != nil && !isGiven:
		return fallback.Value
	case !isGiven:
		b.report(at, "Variable has no value", "Give it a default, or pass --var %s=VALUE.", name)
		return cty.DynamicVal
	case b.attributes["default"] == nil || fallback.IsNull():
		return cty.StringVal(given)
	case !fallback.IsKnown():
		return cty.DynamicVal
	}
	v, ok := b.parseAsTypeOf(fallback.Value, given)
	if !ok {
		b.report(at, "Invalid value for a variable",
			"--var sets %q to %q, but its default is %s. Write the value as HCL, like the default.",
			name, given, describe(fallback.Value))
		return cty.DynamicVal
	}
	return v
}

// checkConstants refuses other names in a variable, which is evaluated before all of them.
func (b body) checkConstants() bool {
	for _, attr := range b.attributes {
		if b.prepared[attr] != nil {
			continue // It passed for an earlier use of the module.
		}
		for _, traversal := range attr.Expr.Variables() {
			if b.names[traversal.RootName()] != nil {
				b.report(traversal.SourceRange(), "Reference in a variable",
					"A variable cannot refer to anything else. Use a local for that.")
				return false
			}
		}
	}
	return true
}

// parseAsTypeOf reads the text of a --var as a value of the same sort as the default.
func (m *module) parseAsTypeOf(fallback cty.Value, text string) (cty.Value, bool) {
	if fallback.Type().IsPrimitiveType() {
		v, err := convert.Convert(cty.StringVal(text), fallback.Type())
		return v, err == nil
	}
	if _, deep := tooDeep([]byte("("+text), "", hcl.InitialPos); deep || len(text) > MaxFileSize {
		return cty.NilVal, false
	}
	expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() || !isData(expr) {
		return cty.NilVal, false
	}
	v, diags := m.prepare(&hclsyntax.Attribute{Expr: expr}).root.Value(nil)
	return v, !diags.HasErrors() && v.IsWhollyKnown() && describe(v) == describe(fallback)
}

// isData reports whether an expression has neither a reference nor a call.
func isData(expr hclsyntax.Expression) bool {
	calls := false
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		_, isCall := node.(*hclsyntax.FunctionCallExpr)
		calls = calls || isCall
		return nil
	})
	return !calls && len(expr.Variables()) == 0
}
