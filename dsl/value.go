package dsl

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// A value is the result of an attribute, or a part of one, with the narrowest
// expression that gave it.
type value struct {
	cty.Value
	*module
	attribute string
	expr      hclsyntax.Expression
}

// A reader turns a value into a T. It returns false once it has reported what
// is wrong, and for an unknown value, whose cause was reported before.
type reader[T any] func(value) (T, bool)

func (v value) at() hcl.Range { return v.expr.Range() }

// invalid reports a mistake in the value. It returns false, for a reader to pass on.
func (v value) invalid(summary, format string, args ...any) bool {
	if v.IsKnown() {
		v.report(v.at(), summary, format, args...)
	}
	return false
}

func (v value) expected(want string) bool {
	return v.invalid("Wrong type", "Expected %s in %q, but found %s.", want, v.attribute, describe(v.Value))
}

func describe(v cty.Value) string {
	switch {
	case v.IsNull():
		return "null"
	case isList(v):
		return "a list"
	case isMap(v):
		return "a map"
	}
	return "a " + v.Type().FriendlyName()
}

func present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func isList(v cty.Value) bool {
	return present(v) && (v.Type().IsTupleType() || v.Type().IsListType() || v.Type().IsSetType())
}

func isMap(v cty.Value) bool {
	return present(v) && (v.Type().IsObjectType() || v.Type().IsMapType())
}

func isString(v cty.Value) bool { return present(v) && v.Type() == cty.String }

func (v value) as(t cty.Type) (cty.Value, bool) {
	if present(v.Value) && v.Type() == t {
		return v.Value, true
	}
	converted, err := convert.Convert(v.Value, t)
	return converted, err == nil && present(converted)
}

func (v value) part(part cty.Value, expr hclsyntax.Expression) value {
	v.Value, v.expr = part, expr
	return v
}

func (v value) text() (string, bool) {
	s, ok := v.as(cty.String)
	if !ok {
		return "", v.expected("a string")
	}
	if strings.ContainsRune(s.AsString(), 0) {
		return "", v.invalid("NUL in a string", "No argument, variable or path can hold a NUL character. Remove it.")
	}
	return s.AsString(), true
}

func (v value) boolean() (bool, bool) {
	b, ok := v.as(cty.Bool)
	if !ok {
		return false, v.expected("true or false")
	}
	return b.True(), true
}

func wholeNumber(v cty.Value) (int64, bool) {
	n, accuracy := v.AsBigFloat().Int64()
	if accuracy != big.Exact {
		return 0, false
	}
	return n, true
}

func between(low, high int) reader[int] {
	return func(v value) (int, bool) {
		number, ok := v.as(cty.Number)
		if !ok {
			return 0, v.expected("a number")
		}
		n, ok := wholeNumber(number)
		switch {
		case !ok || n < int64(low):
			return 0, v.invalid("Invalid number", "%q must be a whole number, %d or more.", v.attribute, low)
		case n > int64(high):
			return 0, v.invalid("Invalid number", "%q must be %d or less.", v.attribute, high)
		}
		return int(n), true
	}
}

func atLeast(low int) reader[int] { return between(low, math.MaxInt32) }

// bound reads a count for which zero is a bound like any other.
func (v value) bound() (*int, bool) {
	n, ok := atLeast(0)(v)
	return &n, ok
}

func oneOf[T ~string](choices ...T) reader[T] {
	return func(v value) (T, bool) {
		s, ok := v.text()
		if !ok || slices.Contains(choices, T(s)) {
			return T(s), ok
		}
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
		}
		return "", v.invalid("Invalid value", "%q cannot be %q.%s", v.attribute, s, v.suggest(s, names))
	}
}

func (v value) elements() ([]value, bool) {
	if isString(v.Value) {
		return nil, v.invalid("Wrong type", "Expected a list in %q, but found a string. Write [%q].",
			v.attribute, v.AsString())
	}
	if !isList(v.Value) {
		return nil, v.expected("a list")
	}
	written, _ := unmetered(v.expr).(*hclsyntax.TupleConsExpr)
	elements := make([]value, v.LengthInt())
	for i, element := range v.AsValueSlice() {
		elements[i] = v.part(element, v.expr)
		if written != nil && len(written.Exprs) == len(elements) {
			elements[i].expr = written.Exprs[i]
		}
	}
	return elements, true
}

// listOf reads a list. The result is not nil, even if the list is empty.
func listOf[T any](read reader[T]) reader[[]T] {
	return func(v value) ([]T, bool) {
		elements, all := v.elements()
		list := make([]T, 0, len(elements))
		for _, element := range elements {
			item, ok := read(element)
			list, all = append(list, item), all && ok
		}
		return list, all
	}
}

type entry struct {
	key, value value
}

// entries returns the pairs of a map, by key.
func (v value) entries() ([]entry, bool) {
	if !isMap(v.Value) {
		return nil, v.expected("a map, such as { name = \"value\" },")
	}
	written := map[string]hclsyntax.ObjectConsItem{}
	if object, ok := unmetered(v.expr).(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if key, ok := literalKey(item.KeyExpr); ok {
				written[key] = item
			}
		}
	}
	var entries []entry
	for key, element := range v.Elements() {
		e := entry{v.part(key, v.expr), v.part(element, v.expr)}
		if item, ok := written[key.AsString()]; ok {
			e.key.expr, e.value.expr = item.KeyExpr, item.ValueExpr
		}
		entries = append(entries, e)
	}
	return entries, true
}

// literalKey returns the key of an object's item if it is a bare word or a plain string.
func literalKey(expr hclsyntax.Expression) (string, bool) {
	key, ok := expr.(*hclsyntax.ObjectConsKeyExpr)
	if !ok || key.ForceNonLiteral {
		return "", false
	}
	if template, ok := key.Wrapped.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		if v, _ := template.Value(nil); isString(v) {
			return v.AsString(), true
		}
	}
	word := hcl.ExprAsKeyword(key.Wrapped)
	return word, word != ""
}
