package show

import (
	"fmt"
	"strconv"
	"strings"
)

// Count puts a number before a noun whose plural ends in s: "1 test", "2 tests".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Argv writes an argv so that its words can be told apart. A policy's patterns
// are matched against this form.
func Argv(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = strconv.Quote(arg)
		if arg != "" && !strings.Contains(arg, " ") && words[i] == `"`+arg+`"` {
			words[i] = arg
		}
	}
	return strings.Join(words, " ")
}

// List joins names with commas, and leaves out those past the twentieth.
func List(names []string) string {
	const most = 20
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
