package dsl

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Weight is counted in elements. A string weighs one more for each bytesPerElement.
const (
	bytesPerElement = 64
	maxWeight       = 250_000
	maxWork         = 5_000_000
	maxValueDepth   = 32
	// stepWork is what any step costs, beyond the weight of its result.
	stepWork = 4
	// maxDigits bounds a number's length as text. All below 2^maxExponent are within it.
	maxDigits   = 77
	maxExponent = 255
	// longTuple is the length from which cty's conversions, which compare the
	// type of each element with that of every other, begin to cost.
	longTuple = 100
)

// A meter bounds the time and memory of evaluation, by weighing the result of
// every step. Once it is past a limit, all that is left evaluates to unknown.
type meter struct {
	work int
	// overLimit says which limit was passed, and at says where.
	overLimit string
	at        hcl.Range
}

func (m *meter) stop(at hcl.Range, format string, args ...any) {
	if m.overLimit == "" {
		m.overLimit, m.at = fmt.Sprintf(format, args...), at
	}
}

// spend reports whether evaluation may go on.
func (m *meter) spend(at hcl.Range, work int) bool {
	m.work += work
	if m.work > maxWork {
		m.stop(at, "A configuration may handle %d elements in all, and passes that here. Look for nested loops, "+
			"or a large value that is used many times.", maxWork)
	}
	return m.overLimit == ""
}

// charge is spend for work outside an expression, and reports a limit that is passed.
func (l *loader) charge(at hcl.Range, work int) bool {
	ok := l.meter.spend(at, work)
	if !ok {
		l.reportOverLimit()
	}
	return ok
}

func (l *loader) reportOverLimit() {
	l.report(l.meter.at, "Too much to evaluate", "%s", l.meter.overLimit)
}

type metered struct {
	hclsyntax.Expression
	meter *meter
	// joined marks the loop of a template, whose value HCL requires to be a tuple.
	joined bool
}

func unmetered(expr hclsyntax.Expression) hclsyntax.Expression {
	if m, ok := expr.(*metered); ok {
		return m.Expression
	}
	return expr
}

func (e *metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if e.meter.overLimit != "" {
		return cty.DynamicVal, nil
	}
	original, diags := e.Expression.Value(ctx)
	v := longTupleAsList(original)
	weight := weigh(v, maxValueDepth)
	if weight > maxWeight {
		e.meter.stop(e.Range(),
			"This value is too large. One may hold %d elements or %s of text, nested %d deep, "+
				"and numbers of up to %d digits.",
			maxWeight, humanize.Bytes(maxWeight*bytesPerElement), maxValueDepth, maxDigits)
	}
	// A diagnostic holds on to the context of its iteration.
	if !e.meter.spend(e.Range(), stepWork+weight+10*len(diags)) {
		return cty.DynamicVal, nil
	}
	if e.joined {
		v = original
	}
	return v, firstAtEachPlace(diags)
}

// firstAtEachPlace drops the repeats that a loop makes of one mistake.
func firstAtEachPlace(diags hcl.Diagnostics) hcl.Diagnostics {
	return slices.CompactFunc(diags, func(a, b *hcl.Diagnostic) bool {
		return a.Subject != nil && b.Subject != nil && *a.Subject == *b.Subject
	})
}

func longTupleAsList(v cty.Value) cty.Value {
	if !present(v) || !v.Type().IsTupleType() || v.LengthInt() < longTuple {
		return v
	}
	types := v.Type().TupleElementTypes()
	if types[0].HasDynamicTypes() || slices.ContainsFunc(types, func(t cty.Type) bool { return !t.Equals(types[0]) }) {
		return v
	}
	return cty.ListVal(v.AsValueSlice())
}

// weigh gives up as soon as the weight is known to be above maxWeight.
func weigh(v cty.Value, depth int) int {
	switch {
	case !present(v):
		return 1
	case v.Type() == cty.String:
		return 1 + len(v.AsString())/bytesPerElement
	case v.Type() == cty.Number && !isWithinDigitLimit(v):
		return maxWeight + 1
	case !v.CanIterateElements():
		return 1
	case depth == 0:
		return maxWeight + 1
	}
	weight := 1
	if n := v.LengthInt(); v.Type().IsTupleType() {
		weight += n / longTuple * n
	}
	for key, element := range v.Elements() {
		if weight > maxWeight {
			break
		}
		weight += weigh(element, depth-1)
		if isMap(v) {
			weight += len(key.AsString()) / bytesPerElement
		}
	}
	return weight
}

func isWithinDigitLimit(number cty.Value) bool {
	f := number.AsBigFloat()
	exponent := f.MantExp(nil)
	if exponent == maxExponent+1 {
		return len(f.Abs(f).Text('f', 0)) <= maxDigits
	}
	return -maxExponent <= exponent && exponent <= maxExponent
}
