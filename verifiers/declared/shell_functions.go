package declared

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A function is one that a script has from a file which it sources.
type function struct {
	file, body string
	line       int
	// changesShell says that the statements after a call may depend on it.
	changesShell bool
}

// sourceFile follows the command "source", and reports whether it could.
// It can for a file of the project's that only defines functions. Any file from elsewhere sets up CI's tools.
func (sh *shell) sourceFile(name string) bool {
	if name = sh.resolve(name); !sh.has(name) {
		return true
	}
	text := sh.Reader.text(name)
	file, err := sh.parseScript(text)
	if err != nil {
		return false
	}
	functions := map[string]function{}
	maps.Copy(functions, sh.functions)
	for _, st := range file.Stmts {
		decl, ok := st.Cmd.(*syntax.FuncDecl)
		if !ok || decl.Name == nil || callsAny(decl, "return") {
			return false
		}
		start, end := decl.Body.Pos(), decl.Body.End()
		_, isApart := decl.Body.Cmd.(*syntax.Subshell)
		functions[decl.Name.Value] = function{
			file: name, body: text[start.Offset():end.Offset()], line: int(start.Line()),
			changesShell: !isApart && (callsAny(decl, "cd") || holds(decl, isExport)),
		}
	}
	sh.functions = functions
	return true
}

// sourcedChecks returns the commands of each of the project's files that some statements source, if it has a check.
func (sh *shell) sourcedChecks(s scope, list []*syntax.Stmt) (checks []*Check) {
	for _, st := range list {
		if !isAmong("source .", programOf(st)) {
			continue
		}
		argv := sh.wordsOf(st.Cmd.(*syntax.CallExpr))
		name := s.resolve(argv[min(1, len(argv)-1)])
		if !sh.has(name) || slices.Contains(s.openScripts, name) {
			continue
		}
		if calls := sh.script(s.inScript(name), sh.Reader.text(name), argv[1:]...); slices.ContainsFunc(calls, isGate) {
			checks = append(checks, calls...)
		}
	}
	return checks
}

// namesFileThatDefines reports whether the script names another beside it, which has a function of some name.
func (sh *shell) namesFileThatDefines(name string) bool {
	for word := range strings.FieldsSeq(sh.text) {
		if word = strings.Trim(word, `"';`); path.Ext(word) != ".sh" && path.Ext(word) != ".bash" {
			continue
		}
		file := sh.first(path.Dir(sh.source.Path), path.Base(word), "lib/"+path.Base(word))
		if parsed, err := sh.parseScript(sh.Reader.text(file)); err == nil && defines(parsed.Stmts, name) {
			return true
		}
	}
	return false
}

func isExport(node syntax.Node) bool {
	clause, ok := node.(*syntax.DeclClause)
	return ok && clause.Variant.Value == "export"
}

// callsChange reports whether a statement calls a function on which the statements after it may depend.
func (s scope) callsChange(st *syntax.Stmt) bool {
	return s.functions != nil && holds(st, func(node syntax.Node) bool {
		inner, ok := node.(*syntax.Stmt)
		return ok && s.functions[programOf(inner)].changesShell
	})
}

// callFunction returns the commands of the function that a command calls, and whether it calls one.
func (sh *shell) callFunction(s scope, argv []string) ([]*Check, bool) {
	f, found := s.functions[argv[0]]
	if !found || !sh.step(s.source, s.depth+1) {
		return nil, found
	}
	return sh.script(s.task(argv[0], f.file, f.line), f.body, argv...), true
}

// sourcesFor returns the lines that give a script the functions which it names.
func (s scope) sourcesFor(script string) (lines string) {
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		line := "source " + ShellLine([]string{s.relative(path.Join(rootMark, s.functions[name].file))}) + "\n"
		if strings.Contains(script, name) && !strings.Contains(lines, line) {
			lines += line
		}
	}
	return lines
}
