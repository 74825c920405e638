package dsl

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// A reference is the value of stage.NAME or secret.NAME. It is resolved late,
// so a local may hold one, and a stage may name one that is declared after it.
type reference struct {
	root, name string
	at         hcl.Range
	// module holds the reference. from is the use of it that gave this value, once it is known.
	module *module
	from   *use
	// key picks one instance of a stage, and is nil for all of them.
	key   *string
	keyAt hcl.Range
}

var referenceType = cty.Capsule("reference", reflect.TypeFor[reference]())

func (r reference) value() cty.Value { return cty.CapsuleVal(referenceType, &r) }

func asReference(v cty.Value, root string) (reference, bool) {
	if !present(v) || !v.Type().Equals(referenceType) {
		return reference{}, false
	}
	ref, _ := v.EncapsulatedValue().(*reference)
	return *ref, ref.root == root
}

// referenceTo reads a reference to a stage or a secret.
func referenceTo(root string) reader[reference] {
	return func(v value) (reference, bool) {
		if isString(v.Value) {
			meant := Reference(root, v.AsString())
			return reference{}, v.invalid("Wrong type", "Refer to a %s with no quotes: %s.", root, meant)
		}
		ref, ok := asReference(v.Value, root)
		return ref, ok || v.expected("a reference such as "+root+".name")
	}
}

// Reference returns a reference as it is written: stage.test, or stage["test:unit"].
func Reference(root, name string) string {
	if hclsyntax.ValidIdentifier(name) {
		return root + "." + name
	}
	return fmt.Sprintf("%s[%q]", root, name)
}

// reference checks a name. One that is wrong becomes an unknown value.
func (p preparer) reference(n *hclsyntax.ScopeTraversalExpr) hclsyntax.Expression {
	root := n.Traversal.RootName()
	names, declared := p.names[root]
	name, at, named := step(n.Traversal, 1)
	switch {
	case slices.Contains(p.bound, root):
		return n
	case root == "each" && (!named || name == "key" || name == "value"):
		p.into.each = cmp.Or(p.into.each, &n.SrcRange)
		field, _, _ := step(n.Traversal, 2)
		if name != "value" {
			field = ""
		}
		p.into.eachFields = append(p.into.eachFields, field)
		return n
	case root == "each":
		p.unknown(at, "attribute of each", name, []string{"key", "value"})
	case !declared:
		p.unknownRoot(n)
	case !named:
		p.report(n.SrcRange, "Incomplete reference", "Name the %s, as in %s.name.", names.kind, root)
	case !names.has(name) && (root != "stage" || len(p.blocks["use"]) == 0): // A module may give the stage.
		p.undeclared(at, names.kind, name, names.order)
	case root == "var" || root == "local":
		p.into.mentions = append(p.into.mentions, mention{root, name, at})
		return n
	default:
		return constant(p.blockReference(n.Traversal, reference{root: root, name: name, at: at, module: p.module}), n)
	}
	return constant(cty.DynamicVal, n)
}

func (p preparer) blockReference(t hcl.Traversal, ref reference) cty.Value {
	rest := t[2:]
	if key, at, ok := step(t, 2); ok && ref.root == "stage" {
		ref.key, ref.keyAt, rest = &key, at, t[3:]
	}
	if len(rest) > 0 {
		p.report(rest.SourceRange(), "Invalid reference", "A %s has no attributes to read.", ref.root)
		return cty.DynamicVal
	}
	return ref.value()
}

func (p preparer) unknownRoot(n *hclsyntax.ScopeTraversalExpr) {
	word := n.Traversal.RootName()
	roots := append(sortedKeys(p.names), "each")
	hint := " A string needs quotes."
	if meant := closest(word, slices.Concat(p.bound, roots)); meant != "" {
		hint = fmt.Sprintf(" Did you mean %q?", meant)
	}
	for _, root := range sortedKeys(p.names) {
		if p.names[root].has(word) {
			hint = fmt.Sprintf(" Did you mean %s?", Reference(root, word))
		}
	}
	if name, _, ok := step(n.Traversal, 1); ok && word == "parser" {
		hint = fmt.Sprintf(" Name a parser with a string: %q.", name)
	}
	p.report(n.Traversal[0].SourceRange(), "Unknown name", "Nothing is named %q here.%s", word, hint)
}

// step returns the name at one step of a traversal, written as .name or ["name"].
func step(t hcl.Traversal, i int) (name string, at hcl.Range, ok bool) {
	if i >= len(t) {
		return "", at, false
	}
	switch s := t[i].(type) {
	case hcl.TraverseAttr:
		at = s.SrcRange
		at.Start.Byte = at.End.Byte - len(s.Name) // Leave out the dot.
		return s.Name, at, true
	case hcl.TraverseIndex:
		name, ok = keyText(s.Key)
		return name, s.SrcRange, ok
	}
	return "", at, false
}

func keyText(key cty.Value) (string, bool) {
	if !present(key) || key.Type() == cty.Number && !isWithinDigitLimit(key) {
		return "", false
	}
	text, err := convert.Convert(key, cty.String)
	if err != nil {
		return "", false
	}
	return text.AsString(), true
}

// An instanceExpr is stage.NAME[KEY], where the key has to be evaluated.
type instanceExpr struct {
	*hclsyntax.IndexExpr
	stage reference
}

func (e *instanceExpr) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := e.Key.Value(ctx)
	if diags.HasErrors() || !v.IsKnown() {
		return cty.DynamicVal, diags
	}
	key, ok := keyText(v)
	if !ok {
		return cty.DynamicVal, hcl.Diagnostics{{
			Severity: hcl.DiagError,
			Summary:  "Wrong type",
			Detail:   fmt.Sprintf("The key of an instance is a string, but this is %s.", describe(v)),
			Subject:  e.Key.Range().Ptr(),
		}}
	}
	ref := e.stage
	ref.key, ref.keyAt = &key, e.Key.Range()
	return ref.value(), nil
}
