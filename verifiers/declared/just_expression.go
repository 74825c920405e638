package declared

import (
	"cmp"
	"path"
	"strings"
)

// justValue evaluates an expression of just's: strings, variables, conditions, "+", "/" and a few functions.
// Any other gives unreadMark. The variables hold those of the environment too, each with "$" before its name.
func justValue(source string, variables map[string]string) string {
	const longest = 4096 // bounds the depth of the parser
	if len(source) > longest {
		return unreadMark
	}
	e := &justExpression{rest: source, variables: variables}
	value := e.value()
	if rest := strings.TrimSpace(e.rest); e.failed || rest != "" && rest[0] != '#' || len(value) > maxValueBytes {
		return unreadMark
	}
	return value
}

// A justExpression parses and evaluates in one pass.
type justExpression struct {
	rest      string
	variables map[string]string
	failed    bool
}

// take consumes a token if it is next.
func (e *justExpression) take(token string) (found bool) {
	e.rest, found = strings.CutPrefix(strings.TrimSpace(e.rest), token)
	return found
}

func (e *justExpression) expect(token string) { e.failed = !e.take(token) || e.failed }

func (e *justExpression) value() string {
	value := e.operand()
	for !e.failed && len(value) <= maxValueBytes {
		switch {
		case e.take("+"):
			value += e.operand()
		case e.take("/"):
			value += "/" + e.operand()
		default:
			return value
		}
	}
	return value
}

func (e *justExpression) operand() string {
	for _, quote := range []string{`"`, "'", "`"} {
		if !e.take(quote) {
			continue
		}
		text, rest, closed := strings.Cut(e.rest, quote)
		e.rest, e.failed = rest, e.failed || !closed
		if quote == "`" {
			return "$(" + text + ")"
		}
		return text
	}
	if e.take("(") {
		defer e.expect(")")
		return e.value()
	}
	name := e.name()
	switch value, isVariable := e.variables[name]; {
	case name == "if":
		return e.condition()
	case e.take("("):
		return e.call(name)
	case isVariable:
		return value
	}
	e.failed = true
	return ""
}

func (e *justExpression) name() string {
	end := strings.IndexFunc(e.rest+" ", func(r rune) bool { return r != '-' && !isIdentifier("_"+string(r)) })
	name := e.rest[:end]
	e.rest = e.rest[end:]
	return name
}

// condition evaluates what follows the word "if".
func (e *justExpression) condition() string {
	left, wantsEqual := e.value(), true
	if !e.take("==") {
		e.expect("!=")
		wantsEqual = false
	}
	right := e.value()
	e.expect("{")
	then := e.value()
	e.expect("}")
	e.expect("else")
	var otherwise string
	if e.take("{") {
		otherwise = e.value()
		e.expect("}")
	} else if !e.failed {
		otherwise = e.operand() // "else if"
	}
	switch {
	case strings.ContainsAny(left+right, unreadMark+unknownMark) || strings.Contains(left+right, "$("):
		return unreadMark
	case (left == right) == wantsEqual:
		return then
	}
	return otherwise
}

// call evaluates a function, after its opening parenthesis.
func (e *justExpression) call(function string) string {
	var args []string
	for !e.failed && !e.take(")") {
		args = append(args, e.value())
		e.take(",")
	}
	switch {
	case isAmong("justfile_directory justfile_dir", function):
		return rootMark
	case function == "just_executable":
		return "just"
	case function == "os":
		return "linux"
	case function == "os_family":
		return "unix"
	case function == "join":
		return path.Join(args...)
	case isAmong("env env_var_or_default", function) && len(args) == 2:
		return cmp.Or(e.variables["$"+args[0]], args[1])
	}
	return unreadMark
}
