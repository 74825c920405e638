package declared

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// evaluate decides a test of strings or of the project's files.
func (sh *shell) evaluate(st *syntax.Stmt) (holds, known bool) {
	switch cmd := st.Cmd.(type) {
	case *syntax.CallExpr:
		args, static := sh.fields(cmd.Args)
		if !static || len(args) == 0 || !isAmong("[ test", args[0]) {
			return false, false
		}
		if args = args[1:]; len(args) > 0 && args[len(args)-1] == "]" {
			args = args[:len(args)-1]
		}
		holds, known = sh.test(args)
	case *syntax.TestClause:
		holds, known = sh.testExpression(cmd.X)
	case *syntax.BinaryCmd:
		if holds, known = sh.evaluate(cmd.X); known && holds == (cmd.Op == syntax.AndStmt) {
			return sh.evaluate(cmd.Y)
		}
		return holds, known && (cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt)
	}
	return holds != st.Negated, known
}

// testExpression decides what stands within [[ ]].
func (sh *shell) testExpression(expr syntax.TestExpr) (holds, known bool) {
	switch expr := expr.(type) {
	case *syntax.ParenTest:
		return sh.testExpression(expr.X)
	case *syntax.Word:
		value, ok := sh.knownText(expr)
		return value != "", ok
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			holds, known = sh.testExpression(expr.X)
			return !holds, known
		}
		if value, ok := sh.knownText(expr.X); ok {
			return sh.test([]string{expr.Op.String(), value})
		}
	case *syntax.BinaryTest:
		return sh.testBinary(expr)
	}
	return false, false
}

func (sh *shell) testBinary(expr *syntax.BinaryTest) (holds, known bool) {
	switch expr.Op {
	case syntax.AndTest, syntax.OrTest:
		if holds, known = sh.testExpression(expr.X); known && holds == (expr.Op == syntax.AndTest) {
			return sh.testExpression(expr.Y)
		}
		return holds, known
	case syntax.TsMatch, syntax.TsMatchShort, syntax.TsNoMatch:
		value, ok := sh.knownText(expr.X)
		if word, isWord := expr.Y.(*syntax.Word); ok && isWord {
			holds, known = sh.matches(value, word)
			return holds != (expr.Op == syntax.TsNoMatch), known
		}
	default:
	}
	return false, false
}

// knownText expands a word, unless it takes a shell or a value that only CI has.
func (sh *shell) knownText(expr syntax.TestExpr) (string, bool) {
	word, isWord := expr.(*syntax.Word)
	if !isWord {
		return "", false
	}
	value, ok := sh.literal(word)
	return value, ok && !strings.ContainsAny(value, unknownMark+unreadMark)
}

// matches decides whether a text fits a pattern, as case and [[ == ]] do.
func (sh *shell) matches(text string, word *syntax.Word) (holds, known bool) {
	if _, ok := sh.knownText(word); !ok {
		return false, false
	}
	glob, err := expand.Pattern(sh.expansion(), word)
	if err != nil {
		return false, false
	}
	source, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil {
		return false, false
	}
	holds, err = regexp.MatchString(source, text)
	return holds, err == nil
}

// choose follows the branch of a case statement that its word selects, and reports whether it could.
func (sh *shell) choose(st *syntax.Stmt, clause *syntax.CaseClause) bool {
	value, ok := sh.knownText(clause.Word)
	if !ok || slices.ContainsFunc(clause.Items, func(item *syntax.CaseItem) bool { return item.Op != syntax.Break }) {
		return false
	}
	for _, item := range clause.Items {
		for _, word := range item.Patterns {
			if holds, known := sh.matches(value, word); holds || !known {
				return known && sh.follow(st, item.Stmts)
			}
		}
	}
	return true
}

// test decides the arguments of the command of that name.
func (sh *shell) test(args []string) (holds, known bool) {
	switch {
	case strings.ContainsAny(strings.Join(args, ""), unknownMark+unreadMark):
	case len(args) > 1 && args[0] == "!":
		holds, known = sh.test(args[1:])
		return !holds, known
	case len(args) == 3 && isAmong("= == !=", args[1]):
		return (args[0] == args[2]) == (args[1] != "!="), true
	case len(args) == 1:
		return args[0] != "", true
	case len(args) == 2 && isAmong("-z -n", args[0]):
		return (args[1] == "") == (args[0] == "-z"), true
	case len(args) == 2 && isAmong("-f -e -d", args[0]):
		name := sh.resolve(args[1])
		exists := args[0] != "-d" && sh.has(name) || args[0] != "-f" && len(sh.below(name)) > 0
		// An earlier command may have made any other file.
		return exists, exists || strings.HasSuffix(name, ".txt") || strings.HasSuffix(name, "venv")
	}
	return false, false
}

// guard follows an if statement that fails unless a program is there, and reports whether it is one.
func (sh *shell) guard(clause *syntax.IfClause) bool {
	present, absent := clause.Then, []*syntax.Stmt(nil)
	if clause.Else != nil {
		absent = clause.Else.Then
	}
	if len(clause.Cond) != 1 || clause.Else != nil && clause.Else.Cond != nil {
		return false
	}
	if clause.Cond[0].Negated {
		present, absent = absent, present
	}
	if !slices.ContainsFunc(absent, sh.fails) || !sh.require(clause.Cond[0]) {
		return false
	}
	sh.statements(present)
	return true
}

// require takes in a statement that asks whether a program is there, in a script that fails if it is not.
// It reports whether the statement is one. A well-known program is left to the commands that run it.
func (sh *shell) require(question *syntax.Stmt) bool {
	call, ok := question.Cmd.(*syntax.CallExpr)
	if !ok {
		return false
	}
	var program string
	switch argv, _ := sh.fields(call.Args); {
	case len(argv) > 1 && isAmong("command which type hash", argv[0]):
		program = argv[len(argv)-1]
	case len(argv) == 2 && asksForVersion(argv):
		program = argv[0]
	default:
		return false
	}
	if _, _, isKnown := lookUp([]string{program}); !isKnown && !sh.mayProvide(program) {
		sh.add(sh.requirement(program))
	}
	return true
}
