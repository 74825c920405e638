package declared

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// filesOfJob are the variables that name the files through which a step talks to GitHub.
const filesOfJob = "GITHUB_ENV GITHUB_OUTPUT GITHUB_STEP_SUMMARY"

// exportsToJob follows a statement that only prints to one of those files, and reports whether it is one.
func (sh *shell) exportsToJob(st *syntax.Stmt) bool {
	printer, file := sh.writerOfJobFile(st)
	if file == "" {
		return false
	}
	lines, known := sh.printedBy(printer)
	if !known {
		sh.setsAnyVariable = sh.setsAnyVariable || file == "GITHUB_ENV"
	}
	values := map[string]map[string]string{"GITHUB_ENV": sh.exported, "GITHUB_OUTPUT": sh.outputs}[file]
	for _, line := range lines {
		if file == "GITHUB_PATH" && !strings.Contains(line, "=") {
			sh.addToPath(line, true)
		}
		if name, value, assigns := strings.Cut(line, "="); assigns && values != nil {
			values[name] = value
		}
	}
	return known || isAmong("echo printf cat", programOf(printer))
}

// writerOfJobFile returns the part of a statement whose output goes to one of those files, and which file, or "".
func (sh *shell) writerOfJobFile(st *syntax.Stmt) (printer *syntax.Stmt, file string) {
	var target *syntax.Word
	if pipe, ok := st.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe && programOf(pipe.Y) == "tee" {
		args := pipe.Y.Cmd.(*syntax.CallExpr).Args
		printer, target = pipe.X, args[len(args)-1]
	}
	for _, r := range st.Redirs {
		if r.Hdoc == nil && r.Op != syntax.DplOut {
			printer, target = st, r.Word
		}
	}
	name, _ := sh.literal(target)
	if file = unknownIn(name); !strings.HasPrefix(file, "GITHUB_") {
		return nil, ""
	}
	return printer, file
}

// printedBy returns the lines of a statement that does nothing but print, and reports whether it is one.
// A value that only a shell can work out is unknown.
func (sh *shell) printedBy(st *syntax.Stmt) (lines []string, known bool) {
	switch cmd := st.Cmd.(type) {
	case *syntax.Block:
		for _, inner := range cmd.Stmts {
			more, ok := sh.printedBy(inner)
			if lines = append(lines, more...); !ok {
				return lines, false
			}
		}
		return lines, true
	case *syntax.CallExpr:
		for _, r := range st.Redirs {
			if r.Hdoc != nil && programOf(st) == "cat" {
				text, isStatic := sh.literal(r.Hdoc)
				return strings.Split(text, "\n"), isStatic
			}
		}
		if len(cmd.Args) < 2 {
			return nil, programOf(st) == "echo"
		}
		last := cmd.Args[len(cmd.Args)-1]
		text, isStatic := sh.literal(last)
		switch program := programOf(st); {
		case program == "cat":
			return strings.Split(sh.Reader.text(sh.resolve(text)), "\n"), isStatic && sh.has(sh.resolve(text))
		case program == "printf" && len(cmd.Args) > 2, program == "echo" && !isStatic:
			name, _, _ := strings.Cut(strings.Trim(sh.textOf(cmd.Args[1]), `"'`), "=")
			return []string{name + "=" + unknown(name)}, true
		case program == "echo" || program == "printf":
			return strings.Split(strings.ReplaceAll(text, `\n`, "\n"), "\n"), true
		}
	}
	return nil, false
}

// mayExport takes in a statement that may or may not run. What it would give to later steps is then unknown.
func (sh *shell) mayExport(st *syntax.Stmt) {
	trial := *sh
	trial.exported, trial.outputs = map[string]string{}, map[string]string{}
	syntax.Walk(st, func(node syntax.Node) bool {
		if inner, ok := node.(*syntax.Stmt); ok {
			trial.exportsToJob(inner)
		}
		return true
	})
	for name := range trial.exported {
		if isIdentifier(name) {
			sh.exported[name] = unknown(name)
		}
	}
	for name := range trial.outputs {
		delete(sh.outputs, name)
	}
}
