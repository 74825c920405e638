package kit

import (
	"slices"
	"strings"
)

// Args are the arguments of a command that a stack claims, in their order.
type Args struct {
	list []argument
	// Rest is what follows "--".
	Rest []string
}

// An argument is an option with any value, or an operand, whose name is empty.
type argument struct {
	name, value string
	words       []string
}

// ParseArgs tells options from operands. valued lists the options that take a
// value, with spaces between them. One of a single letter may have its value joined to it.
func ParseArgs(words []string, valued string) Args {
	var args Args
	for i := 0; i < len(words); i++ {
		word := words[i]
		a := argument{words: []string{word}}
		name, value, joined := strings.Cut(word, "=")
		switch {
		case word == "--":
			args.Rest = words[i+1:]
			return args
		case len(word) < 2 || word[0] != '-':
			a.value = word
		case IsAmong(valued, word) && i+1 < len(words):
			i++
			a.name, a.value, a.words = word, words[i], []string{word, words[i]}
		case joined && IsAmong(valued, name):
			a.name, a.value = name, value
		case IsAmong(valued, word[:2]):
			a.name, a.value = word[:2], word[2:]
		default:
			a.name, a.value = name, value
		}
		args.list = append(args.list, a)
	}
	return args
}

// Has reports whether any of these options is given.
func (a Args) Has(names string) bool { return len(a.Values(names)) > 0 }

// Values returns the values of these options.
func (a Args) Values(names string) []string {
	var values []string
	for _, arg := range a.Only(names).list {
		values = append(values, arg.value)
	}
	return values
}

// Value returns the last value of these options, or "".
func (a Args) Value(names string) string {
	if values := a.Values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Operands returns the words that are no option.
func (a Args) Operands() []string {
	var operands []string
	for _, arg := range a.list {
		if arg.name == "" {
			operands = append(operands, arg.value)
		}
	}
	return operands
}

// Drop returns the arguments less those that unwanted picks. An operand's name is empty.
func (a Args) Drop(unwanted func(name, value string) bool) Args {
	a.list = slices.DeleteFunc(slices.Clone(a.list), func(arg argument) bool { return unwanted(arg.name, arg.value) })
	return a
}

// Without returns the arguments less these options.
func (a Args) Without(names string) Args {
	return a.Drop(func(name, _ string) bool { return IsAmong(names, name) })
}

// Only returns these options alone.
func (a Args) Only(names string) Args {
	a.Rest = nil
	return a.Drop(func(name, _ string) bool { return !IsAmong(names, name) })
}

// Options returns the arguments less the operands.
func (a Args) Options() Args {
	return a.Drop(func(name, _ string) bool { return name == "" })
}

// Words returns the arguments as they were written.
func (a Args) Words() []string {
	var words []string
	for _, arg := range a.list {
		words = append(words, arg.words...)
	}
	if len(a.Rest) > 0 {
		words = append(append(words, "--"), a.Rest...)
	}
	return words
}

// ArgsSeparator returns "--" for a command that takes further options for its own unless that comes first.
func ArgsSeparator(command []string) string {
	if len(command) > 0 && IsAmong("npm composer", command[0]) && !slices.Contains(command, "--") {
		return "--"
	}
	return ""
}
