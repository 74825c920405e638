package integrity

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	quoted = sync.OnceValue(func() *regexp.Regexp { return anyOf(doubleQuoted, singleQuoted) })
	// ownCondition matches up to where the condition of a skip starts.
	ownCondition = sync.OnceValue(func() *regexp.Regexp {
		return anyOf(`\bif\b`, `(?:skip|run)(?:[iI]f|Unless)\(`, `\bassume\w*\s*\(`, `cfg_attr\(`, `xfail\(`,
			`\b(?:skip|todo)\s*:`)
	})
	// hiddenCondition matches a skip whose condition is not spelt as an expression.
	hiddenCondition = sync.OnceValue(func() *regexp.Regexp {
		return anyOf(`importorskip`, `@(?:Dis|En)abled(?:On|If|For|In)`, `&&|\?`)
	})
	blockCondition = sync.OnceValue(func() *regexp.Regexp { return anyOf(`\b(?:if|elif|case)\b`) })
	otherBranch    = sync.OnceValue(func() *regexp.Regexp { return anyOf(`\b(?:else|default|except|catch)\b`) })
	identifier     = sync.OnceValue(func() *regexp.Regexp { return anyOf(`\b[A-Za-z_]\w*`) })
	// decided matches an operand that settles a whole condition.
	decided = sync.OnceValue(func() *regexp.Regexp {
		const or, truth = `\s*(?:\bor\b|\|\|)\s*`, `\b(?:[tT]rue|1)`
		return regexp.MustCompile(`^[\s(]*` + truth + or + `|` + or + truth + `[\s)]*$`)
	})
)

// isConditional reports whether the skip on a line of some code, counted from 1, depends
// on anything: by a condition of its own, or that of its block. A constant is no condition.
func isConditional(lines []string, number int) bool {
	const mostLines = 8
	dependsFrom := func(i int, start *regexp.Regexp) (depends, found bool) {
		text := strings.Join(lines[i:min(i+mostLines, len(lines))], "\n")
		at := start.FindStringIndex(blankStrings(lines[i]))
		return at != nil && varies(conditionIn(text[at[1]:], text[at[0]:at[1]]), lines), at != nil
	}
	skip := number - 1
	depends, found := dependsFrom(skip, ownCondition())
	if depends || !found && hiddenCondition().MatchString(blankStrings(lines[skip])) {
		return true
	}
	block := enclosing(lines, skip)
	if block < 0 {
		return false
	}
	depends, _ = dependsFrom(block, blockCondition())
	return depends || otherBranch().MatchString(blankStrings(lines[block]))
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// enclosing returns the index of the line that opens the block of another, or -1.
func enclosing(lines []string, i int) int {
	for above, line := range slices.Backward(lines[:i]) {
		if strings.TrimSpace(line) != "" && indentOf(line) < indentOf(lines[i]) {
			return above
		}
	}
	return -1
}

// blankStrings empties the strings of a text, and keeps its length.
func blankStrings(text string) string {
	return quoted().ReplaceAllStringFunc(text, func(s string) string {
		return `"` + strings.Repeat(" ", len(s)-2) + `"`
	})
}

// conditionIn returns the expression that starts a text, which follows a keyword.
func conditionIn(text, keyword string) string {
	blank, depth := blankStrings(text), 0
	ends := ",{}"
	if !strings.HasSuffix(keyword, "(") && !strings.HasSuffix(keyword, ":") {
		ends = "{\n" // of an if, which in Go may start with a statement
	}
	end := strings.IndexFunc(blank, func(c rune) bool {
		switch c {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		return depth < 0 || depth == 0 && strings.ContainsRune(ends, c)
	})
	if end >= 0 {
		text = text[:end]
	}
	text = strings.TrimPrefix(strings.TrimSpace(text), "condition=")
	switch isString := text != "" && quoted().FindString(text) == text; {
	case isString && keyword == "skipif(": // pytest evaluates it
		return text[1 : len(text)-1]
	case keyword == "xfail(" && regexp.MustCompile(`^\w+\s*=[^=]`).MatchString(text): // another argument
		return ""
	case strings.HasPrefix(text, "("): // of an if, whose statement may follow on the line
		if inner := conditionIn(text[1:], "("); !strings.ContainsAny(text[min(len(inner)+2, len(text)):], "|&=<>:") {
			return inner
		}
	}
	return strings.TrimSuffix(text, ":")
}

// varies reports whether a condition names anything but literals, and variables that the file sets once to one.
func varies(condition string, lines []string) bool {
	literals := []string{"true", "false", "none", "null", "nil", "not", "and", "or", "is", "all", "any", "bool"}
	condition = blankStrings(condition)
	return !decided().MatchString(condition) &&
		slices.ContainsFunc(identifier().FindAllString(condition, -1), func(name string) bool {
			return !slices.Contains(literals, strings.ToLower(name)) && !isConstant(name, lines)
		})
}

func isConstant(name string, lines []string) bool {
	assignment := regexp.MustCompile(`\b` + name + `\b(?:\s*:?\s*bool\w*)?\s*:?=([^=].*)`)
	var values []string
	for _, line := range lines {
		if m := assignment.FindStringSubmatch(line); m != nil {
			values = append(values, strings.ToLower(strings.Trim(m[1], " \t\r;")))
		}
	}
	return len(values) == 1 && slices.Contains([]string{"true", "false", "0", "1"}, values[0])
}
