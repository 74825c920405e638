package declared

import (
	"io"
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// processors stands for $(nproc). It is what a hosted runner has, and keeps stages the same on every machine.
const processors = "4"

// variable returns the value that a variable has in CI, unless only the running shell knows it.
func (sh *shell) variable(name string) (value string, known bool) {
	if value, ok := sh.vars[name]; ok {
		return value, true
	}
	if value, ok := sh.env[name]; ok {
		return value, true
	}
	if n, err := strconv.Atoi(name); err == nil && n < len(sh.params) {
		return sh.params[n], true
	}
	switch name {
	case "PWD":
		return sh.absolute(), true
	case "BASH_SOURCE":
		return sh.variable("0")
	case "GITHUB_WORKSPACE", "CI_PROJECT_DIR":
		return rootMark, true
	case "CI", "GITHUB_ACTIONS":
		return "true", true
	case "RUNNER_OS":
		return "Linux", true
	case "#":
		return strconv.Itoa(max(0, len(sh.params)-1)), true
	}
	first, _, _ := strings.Cut(name, "_")
	isSecret := strings.Contains(name, "TOKEN") || strings.Contains(name, "SECRET") ||
		strings.Contains(name, "PASSWORD") || strings.HasSuffix(name, "_KEY")
	if isSecret || isAmong("GITHUB RUNNER CI", first) || sh.setsAnyVariable && len(name) > 1 && name != "IFS" {
		return unknown(name), true
	}
	return "", !isAmong("HOME PATH TMPDIR USER SHELL OSTYPE RANDOM BASH_VERSION BASH_VERSINFO UID EUID ? $ !", name)
}

// Get and Each let package expand read the shell's variables.
func (sh *shell) Get(name string) expand.Variable {
	if name == "@" || name == "*" {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: sh.params[min(1, len(sh.params)):]}
	}
	if value, _ := sh.variable(name); isArray(value) {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: elementsOf(value)}
	} else if value != "" {
		return expand.Variable{Set: true, Kind: expand.String, Str: value}
	}
	return expand.Variable{}
}

func (sh *shell) Each(func(string, expand.Variable) bool) {}

func (sh *shell) expansion() *expand.Config {
	return &expand.Config{Env: sh, CmdSubst: func(w io.Writer, subst *syntax.CmdSubst) error {
		output, _ := sh.output(subst)
		_, err := io.WriteString(w, output)
		return err
	}}
}

// output returns what a command substitution prints, for the few that are the same everywhere.
func (sh *shell) output(subst *syntax.CmdSubst) (text string, known bool) {
	if len(subst.Stmts) != 1 {
		return "", false
	}
	if pipe, ok := subst.Stmts[0].Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		return translated(sh.argvOf(pipe.X), sh.argvOf(pipe.Y))
	}
	call, ok := subst.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok {
		return "", false
	}
	switch argv, _ := sh.fields(call.Args); strings.Join(argv, " ") {
	case "nproc", "nproc --all", "getconf _NPROCESSORS_ONLN":
		return processors, true
	case "pwd":
		return sh.absolute(), true
	case "git rev-parse --show-toplevel":
		return rootMark, true
	case "go list ./...":
		return "./...", true
	case "go env GOPATH":
		return "GOPATH", true
	default:
		if len(argv) == 2 && argv[0] == "dirname" {
			return path.Dir(argv[1]), true
		}
		if len(argv) == 2 && argv[0] == "cat" && strings.Contains(argv[1], "version") && sh.has(sh.resolve(argv[1])) {
			return sh.Reader.text(sh.resolve(argv[1])), true
		}
	}
	return "", false
}

// argvOf returns the words of a simple command, or nil if only a shell knows them.
func (sh *shell) argvOf(st *syntax.Stmt) (argv []string) {
	if call, ok := st.Cmd.(*syntax.CallExpr); ok {
		argv, _ = sh.fields(call.Args)
	}
	return argv
}

// translated returns what "echo 3.12 | tr -d ." prints, with which CI names an environment after a version.
func translated(echo, tr []string) (text string, known bool) {
	if len(echo) != 2 || echo[0] != "echo" || len(tr) != 3 || tr[0] != "tr" || tr[1] != "-d" || len(tr[2]) != 1 {
		return "", false
	}
	return strings.ReplaceAll(echo[1], tr[2], ""), true
}

// isStatic reports whether the text alone decides what a word expands to, globs aside.
func (sh *shell) isStatic(word *syntax.Word) bool {
	static := !strings.HasPrefix(sh.textOf(word), "~")
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ParamExp:
			if node.Param == nil {
				static = false
			} else if _, known := sh.variable(node.Param.Value); !known {
				static = false
			}
		case *syntax.CmdSubst:
			_, known := sh.output(node)
			static = static && known
			return false
		case *syntax.ProcSubst, *syntax.ExtGlob:
			static = false
		}
		return static
	})
	return static
}

// fields expands the words of a command, or reports that only a shell can.
func (sh *shell) fields(words []*syntax.Word) ([]string, bool) {
	var plain []string
	for _, word := range words {
		if text := word.Lit(); text != "" && !strings.ContainsFunc(text, needsQuotes) {
			plain = append(plain, text)
		} else if !sh.isStatic(word) || isGlob(word) {
			return nil, false
		}
	}
	if len(plain) == len(words) {
		return plain, true
	}
	argv, err := expand.Fields(sh.expansion(), words...)
	return argv, err == nil && len(strings.Join(argv, "")) <= maxValueBytes
}

// maxValueBytes bounds a variable or a command, which could otherwise double with each line.
const maxValueBytes = 64 << 10

func isGlob(word *syntax.Word) bool {
	for _, part := range word.Parts {
		lit, ok := part.(*syntax.Lit)
		// Neither an option nor a name such as build:* matches a file.
		mayMatch := !strings.HasPrefix(word.Lit(), "-") && !strings.Contains(word.Lit(), ":")
		if ok && (strings.ContainsAny(lit.Value, "*?") && mayMatch || strings.Contains(lit.Value, "{")) {
			return true
		}
	}
	return false
}

// literal expands the value of an assignment, or reports that only a shell can.
func (sh *shell) literal(word *syntax.Word) (string, bool) {
	if word == nil || !sh.isStatic(word) {
		return "", word == nil
	}
	value, err := expand.Literal(sh.expansion(), word)
	return value, err == nil && len(value) <= maxValueBytes
}

// quoteAfter returns the quotation mark that is open after a part of a script, given the one before it. 0 is none.
func quoteAfter(text string, quote byte) byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		}
	}
	return quote
}
