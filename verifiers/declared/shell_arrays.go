package declared

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// arrayMark starts the value of a variable that is an array, and follows each of its elements.
const arrayMark = "\ue003"

func isArray(value string) bool { return strings.HasPrefix(value, arrayMark) }

func elementsOf(array string) []string {
	parts := strings.Split(array, arrayMark)
	return parts[1 : len(parts)-1]
}

// assignArray follows "a=(x y)" and "a+=(z)", given the variable's value so far. It reports whether it could.
func (sh *shell) assignArray(a *syntax.Assign, old string) bool {
	if _, isExported := sh.env[a.Name.Value]; isExported || a.Array == nil || a.Append && !isArray(old) {
		return false
	}
	value := arrayMark
	if a.Append {
		value = old
	}
	for _, element := range a.Array.Elems {
		if element.Index != nil {
			return false
		}
		fields, ok := sh.fields([]*syntax.Word{element.Value})
		if value += strings.Join(append(fields, ""), arrayMark); !ok || len(value) > maxValueBytes {
			return false
		}
	}
	sh.vars[a.Name.Value] = value
	return true
}

// declaresMap reports whether a statement makes an array with names for indexes, which only a shell follows.
func declaresMap(cmd *syntax.DeclClause) bool {
	return slices.ContainsFunc(cmd.Args, func(a *syntax.Assign) bool {
		return a.Name == nil && a.Value != nil && strings.Contains(a.Value.Lit(), "A")
	})
}

// quotedValue returns what follows the = of an assignment that gives a variable this value.
func quotedValue(value string) string {
	if !isArray(value) {
		return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	elements := elementsOf(value)
	for i, element := range elements {
		elements[i] = quotedValue(element)
	}
	return "(" + strings.Join(elements, " ") + ")"
}
