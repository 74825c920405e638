package dsl

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// bounded guards a function whose result can be far larger than its arguments,
// so that the meter would see it too late. estimate gives the result's weight.
func bounded(f function.Function, estimate func(args []cty.Value) float64) function.Function {
	return function.New(&function.Spec{
		Params:   f.Params(),
		VarParam: f.VarParam(),
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if estimate(args) > maxWeight {
				return cty.NilVal, errors.New("its result would be too large")
			}
			return f.Call(args)
		},
	})
}

// lengthOf counts the bytes of a string or the elements of a list. Anything else is one.
func lengthOf(v cty.Value) float64 {
	switch {
	case isString(v):
		return float64(len(v.AsString()))
	case isList(v):
		return float64(v.LengthInt())
	}
	return 1
}

func productWeight(lists []cty.Value) float64 {
	rows, rowWeight := 1.0, 0.0
	for _, list := range lists {
		rows *= max(1, lengthOf(list))
		rowWeight += float64(weigh(list, maxValueDepth)) / max(1, lengthOf(list))
	}
	return rows * rowWeight
}

func joinWeight(args []cty.Value) float64 {
	elements := 0.0
	for _, list := range args[1:] {
		elements += lengthOf(list)
	}
	return elements * lengthOf(args[0]) / bytesPerElement
}

func replaceWeight(args []cty.Value) float64 {
	return (lengthOf(args[0]) + 1) * lengthOf(args[2]) / bytesPerElement
}

func splitWeight(args []cty.Value) float64 { return lengthOf(args[1]) / 4 }

func indentWeight(args []cty.Value) float64 {
	spaces, _ := args[0].AsBigFloat().Float64()
	return math.Abs(spaces) * lengthOf(args[1]) / bytesPerElement
}

// formatWeight supposes that each verb prints the largest argument, and that
// every number between a % and its letter is a width.
func formatWeight(args []cty.Value) float64 {
	if !isString(args[0]) {
		return 0
	}
	largest := 0
	for _, arg := range args[1:] {
		largest = max(largest, weigh(arg, maxValueDepth))
	}
	verbs := strings.Split(args[0].AsString(), "%")[1:]
	return float64(len(verbs)*largest) + padding(verbs)
}

func formatListWeight(args []cty.Value) float64 {
	if !isString(args[0]) {
		return 0
	}
	rows, largest := 1.0, 0.0
	for _, arg := range args[1:] {
		weight := float64(weigh(arg, maxValueDepth))
		if isList(arg) {
			rows, weight = max(rows, lengthOf(arg)), weight/max(1, lengthOf(arg))
		}
		largest = max(largest, weight)
	}
	verbs := strings.Split(args[0].AsString(), "%")[1:]
	return rows * (lengthOf(args[0])/bytesPerElement + float64(len(verbs))*largest + padding(verbs))
}

func padding(verbs []string) float64 {
	total := 0.0
	for _, verb := range verbs {
		flags := verb[:len(verb)-len(strings.TrimLeft(verb, "0123456789.+-# []"))]
		for _, digits := range strings.FieldsFunc(flags, func(r rune) bool { return !unicode.IsDigit(r) }) {
			width, _ := strconv.ParseFloat(digits, 64) // Too many digits give infinity.
			total += width
		}
	}
	return total / bytesPerElement
}
