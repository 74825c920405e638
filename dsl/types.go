package dsl

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A valueType is a [Type], with the means to read and write its values.
type valueType[T any] struct {
	Type
	read reader[T]
	// merge takes the place of read where the new value depends on the inherited one.
	merge func(b body, name string, inherited T) T
	// write gives HCL, or "" for no value. It is nil for a type that is never written.
	write func(T) string
}

// decode lays an attribute over dst.
func (t *valueType[T]) decode(b body, name string, dst *T) {
	if t.merge != nil {
		*dst = t.merge(b, name, *dst)
	} else {
		set(b, name, dst, t.read)
	}
}

// listType is a list that replaces the inherited one.
func listType[T any](name string, element valueType[T]) valueType[[]T] {
	list := valueType[[]T]{Type: element.Type, read: listOf(element.read)}
	list.Name, list.Example = name, "["+element.Example+"]"
	if element.write != nil {
		list.write = func(elements []T) string { return writeList(elements, element.write) }
	}
	return list
}

// appendingType is a list that adds to a copy of the inherited one, without repeats.
func appendingType[T comparable](name string, element valueType[T]) valueType[[]T] {
	list := listType(name, element)
	list.Merge = Append
	list.merge = func(b body, name string, inherited []T) []T {
		var own []T
		set(b, name, &own, list.read)
		return union(inherited, own)
	}
	return list
}

func boolType() valueType[bool] {
	t := Type{Name: "boolean", Example: "true", Choices: []string{"true", "false"}}
	return valueType[bool]{Type: t, read: value.boolean, write: strconv.FormatBool}
}

func numberType(read reader[int]) valueType[int] {
	return valueType[int]{Type: Type{Name: "number", Example: "2"}, read: read, write: strconv.Itoa}
}

// boundType is a count that is nil for no bound.
func boundType() valueType[*int] {
	return valueType[*int]{Type: Type{Name: "number", Example: "2"}, read: value.bound, write: func(n *int) string {
		if n == nil {
			return ""
		}
		return strconv.Itoa(*n)
	}}
}

// stringType is a string that read checks.
func stringType(name, example string, read reader[string]) valueType[string] {
	return valueType[string]{Type: Type{Name: name, Example: `"` + example + `"`}, read: read, write: writeString}
}

func textType() valueType[string] { return stringType("string", "text", value.text) }

// textsType is a list of arguments, any of which may be empty.
func textsType() valueType[[]string] {
	argument := textType()
	argument.write = term
	return listType("strings", argument)
}

const choiceName = "choice"

func choiceType[T ~string](choices ...T) valueType[T] {
	quoted := make([]string, len(choices))
	for i, choice := range choices {
		quoted[i] = `"` + string(choice) + `"`
	}
	return valueType[T]{
		Type:  Type{Name: choiceName, Example: quoted[0], Choices: quoted},
		read:  oneOf(choices...),
		write: func(choice T) string { return writeString(string(choice)) },
	}
}

func durationType() valueType[time.Duration] {
	t := Type{Name: "duration", Example: `"90s"`}
	return valueType[time.Duration]{Type: t, read: value.duration, write: writeDuration}
}

func sizeType() valueType[int64] {
	return valueType[int64]{Type: Type{Name: "size", Example: `"512MiB"`}, read: value.size, write: writeSize}
}

func folderType() valueType[string] {
	t := stringType("folder", "api", value.folder)
	t.write = writePath
	return t
}

// globType is a glob that read checks.
func globType(read reader[string]) valueType[string] {
	t := stringType("glob", "src/**", read)
	t.write = writePath
	return t
}

func globsType() valueType[[]string] { return appendingType("globs", globType(value.glob)) }

func pathsType() valueType[[]string] {
	return appendingType("paths", stringType("path", "~/.m2", value.hostPath))
}

func envNameType() valueType[string] { return stringType("name", "JAVA_HOME", value.envName) }

func patternType(read reader[*regexp.Regexp]) valueType[*regexp.Regexp] {
	return valueType[*regexp.Regexp]{
		Type: Type{Name: "pattern", Example: `"\\w+"`}, read: read,
		write: func(re *regexp.Regexp) string { return Quote(re.String()) },
	}
}

func anyType() Type { return Type{Name: "any"} }

func writeString(text string) string {
	if text == "" {
		return ""
	}
	return Quote(text)
}

// writeDuration gives "10m" and "1h", where Go gives "10m0s" and "1h0m0s".
func writeDuration(d time.Duration) string {
	text := d.String()
	switch {
	case d == 0:
		return ""
	case d%time.Hour == 0:
		text = strings.TrimSuffix(text, "0m0s")
	case d%time.Minute == 0:
		text = strings.TrimSuffix(text, "0s")
	}
	return Quote(text)
}

// writeSize uses the largest unit that loses nothing.
func writeSize(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	unit := "B"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if bytes%1024 == 0 {
			bytes, unit = bytes/1024, larger
		}
	}
	return Quote(strconv.FormatInt(bytes, 10) + unit)
}
