package declared

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// opaque makes one Check of statements that only a shell can run.
func (sh *shell) opaque(list ...*syntax.Stmt) {
	s := sh.at(sh.firstLine + int(list[0].Pos().Line()) - 1)
	defer func(outer map[string]string) { sh.vars = outer }(sh.vars)
	sh.vars = maps.Clone(sh.vars)
	for _, name := range assignedIn(list) {
		if value, _ := sh.variable(name); value == unknown(name) {
			sh.vars[name] = "" // It only looks like one of CI's.
		}
	}
	var text strings.Builder
	printer := syntax.NewPrinter()
	used := map[string]bool{}
	var parts []*Check
	for _, st := range list {
		_ = printer.Print(&text, st) // a Builder takes all that it is given
		text.WriteString("\n")
		sh.mayExport(st)
		parts = append(parts, sh.commandsWithin(s, st, list, used)...)
	}
	if !slices.ContainsFunc(parts, isGate) {
		parts = append(parts, sh.sourcedChecks(s, list)...)
	}
	if slices.ContainsFunc((&Check{parts: parts}).Leaves(), (*Check).IsPlainCheck) {
		for name := range strings.FieldsSeq(filesOfJob) {
			sh.vars[name] = "/dev/null"
		}
	}
	if sh.isFollowed(list) && endsWithQuestion(list[len(list)-1]) {
		text.WriteString(":") // A "no" to that would otherwise be the status of the script.
	}
	c := s.check(nil, sh.standalone(s, strings.TrimSpace(text.String()), used))
	c.parts, c.Partial = parts, used["0"] || used["@"] || used["1"] || used["BASH_SOURCE"]
	asserts := slices.ContainsFunc(list, func(st *syntax.Stmt) bool { return sh.mayFail(st) })
	isOwn := slices.ContainsFunc(list, sh.runsVerify) || guardsVerify(text.String())
	switch {
	case programOf(list[0]) == "exit":
		return // It passes on how another command ended.
	case isOwn && !slices.ContainsFunc(parts, isGate):
		return
	case !asserts && !slices.ContainsFunc(parts, isGate) && strings.Contains(c.Script, "GITHUB_OUTPUT"):
		return // It only works out values for later steps.
	case strings.Contains(c.Script, "codecov.io"):
		c.Role, c.parts = RolePublish, nil
	case len(list) == 1 && runsInstaller(c, list[0], s.hint):
		c.Role, c.parts = RoleInstall, nil
	case sh.onlyAsksGit(list, parts):
		c.Role, c.parts = RoleUnchanged, nil
		defer sh.nameOtherAssertions(s, list)
	case (asserts || roleAmong(parts, []Role{RoleUnchanged}) != "") &&
		!slices.ContainsFunc(parts, isInstall):
		c.Role = RoleOther
	case !slices.ContainsFunc(parts, doesWork) && slices.ContainsFunc(list[0].Redirs, sh.redirectsData):
		c.Role = RolePrepare
	}
	if s.hint == RolePublish {
		c.Role = RolePublish
	}
	switch {
	case strings.Contains(c.Script, "git ") && strings.Contains(c.Script, "origin/") && c.Role != RoleUnchanged:
		c.Obstacle = cmp.Or(c.Obstacle, looksAtCommits)
	case sh.previous != "" && returnsEarlier(c.Script):
		c.Obstacle, c.unread = cmp.Or(c.Obstacle, "it goes back to a folder that an earlier line has left"), true
	}
	if c.Role == RoleOther || s.testObstacle == needsDistribution {
		c.Obstacle = cmp.Or(c.Obstacle, s.testObstacle)
	}
	sh.add(settle(c))
}

// runsInstaller reports whether the one statement of a script installs golangci-lint, or is like "curl URL | sh"
// in a step that builds. In any other step, what it downloads may be the check.
func runsInstaller(c *Check, st *syntax.Stmt, hint Role) bool {
	pipe, ok := st.Cmd.(*syntax.BinaryCmd)
	return downloadedGolangci(c).Manager != "" || hint == RoleBuild && ok && pipe.Op == syntax.Pipe &&
		isAmong("curl wget", programOf(pipe.X)) && isAmong("sh bash", programOf(pipe.Y))
}

// standalone returns a part of the script, after lines that give it the functions and the variables which it uses.
func (sh *shell) standalone(s scope, part string, used map[string]bool) string {
	prelude := s.sourcesFor(part)
	for _, name := range slices.Sorted(maps.Keys(used)) {
		_, inherited := s.env[name]
		value, _ := sh.variable(name)
		if value != "" && isIdentifier(name) && name != "PWD" && (!inherited || unknownIn(value) != "") {
			prelude += name + "=" + quotedValue(value) + "\n"
		}
	}
	if !strings.Contains(prelude+part, rootMark) || !hasAny(splitName(part), "cd pushd") {
		return prelude + part
	}
	// A relative path to the project would lead elsewhere after a change of folder.
	return "project_root=$(cd " + s.relative(rootMark) + " && pwd)\n" +
		strings.ReplaceAll(prelude, rootMark, `'"$project_root"'`) +
		strings.ReplaceAll(part, rootMark, "${project_root}")
}

// isFollowed reports whether the script has more after some statements, so that their status is not its own.
func (sh *shell) isFollowed(list []*syntax.Stmt) bool {
	rest := strings.Fields(strings.ReplaceAll(sh.text[list[len(list)-1].End().Offset():], ";", " "))
	return sh.options.errexit && !all(rest, func(word string) bool { return isAmong("fi done esac }", word) })
}

// endsWithQuestion reports whether the last thing that a statement does may be like "[ -f a ] && lint".
func endsWithQuestion(st *syntax.Stmt) bool {
	return holds(st, func(node syntax.Node) bool {
		chain, ok := node.(*syntax.BinaryCmd)
		return ok && chain.Op == syntax.AndStmt && startsWithProbe(chain.X)
	})
}

// returnsEarlier reports whether a part of the script may go back to a folder from before it.
func returnsEarlier(part string) bool {
	return strings.Count(part, "popd") > strings.Count(part, "pushd") ||
		strings.Contains(part+"\n", "cd -\n") && strings.Count(part, "cd ") == 1
}

func doesWork(c *Check) bool { return c.Role != RoleRequire }

// commandsWithin returns the commands in a statement, as far as their words are known, and notes the variables used.
func (sh *shell) commandsWithin(s scope, st *syntax.Stmt, script []*syntax.Stmt, used map[string]bool) []*Check {
	var parts []*Check
	var substitutionEnd syntax.Pos // A command before it only gives text to another.
	syntax.Walk(st, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			if node.End().After(substitutionEnd) {
				substitutionEnd = node.End()
			}
		case *syntax.ParamExp:
			if node.Param != nil {
				used[node.Param.Value] = true
			}
		case *syntax.CallExpr:
			parts = append(parts, sh.partsOf(s, node, script, substitutionEnd.After(node.Pos()))...)
		}
		return true
	})
	return parts
}

// partsOf returns the commands that one call in a script stands for. If it givesText, it does so to another.
func (sh *shell) partsOf(s scope, call *syntax.CallExpr, script []*syntax.Stmt, givesText bool) []*Check {
	argv := sh.wordsOf(call)
	if len(argv) == 0 || isAmong("test [ grep false", argv[0]) || defines(script, argv[0]) {
		return nil
	}
	if checks, isFunction := sh.callFunction(s, argv); isFunction {
		return checks
	}
	part := sh.command(s, argv)
	if part == nil {
		return nil
	}
	if part.IsUnknown() && givesText {
		part.Role, part.Obstacle = RoleRequire, ""
	}
	if program := strings.Trim(part.Tool[0], `"`); isInHome(program) && part.Role != RoleInstall {
		part.Obstacle = "it needs " + program + ", which is not made here"
	}
	part.MayBeAbsent = sh.doesWithout(argv[0], sh.isComputed(call.Args[0], script))
	if !isGate(part) {
		return []*Check{part}
	}
	return append([]*Check{part}, sh.programsGivenTo(s, call)...)
}

// programsGivenTo returns a requirement for each program whose path a check is given, as in -vettool=$(which a).
// Without that program, the check may do less and pass.
func (sh *shell) programsGivenTo(s scope, call *syntax.CallExpr) (required []*Check) {
	syntax.Walk(call, func(node syntax.Node) bool {
		substitution, ok := node.(*syntax.CmdSubst)
		if !ok || len(substitution.Stmts) != 1 || !isAmong("which command", programOf(substitution.Stmts[0])) {
			return true
		}
		argv := sh.wordsOf(substitution.Stmts[0].Cmd.(*syntax.CallExpr))
		if len(argv) == 2 && argv[0] == "which" || len(argv) == 3 && argv[1] == "-v" {
			required = append(required, s.requirement(argv[len(argv)-1]))
		}
		return true
	})
	return required
}

func isInHome(name string) bool {
	first, _, found := strings.Cut(name, "/")
	return found && isAmong(`~ $HOME ${HOME} $HOME"`, first)
}

// doesWithout reports whether the script may run though the machine lacks a program: it asks
// whether that is there, or it may have a variable, a function or a folder of its own to supply it.
func (sh *shell) doesWithout(program string, isComputed bool) bool {
	_, _, isKnown := lookUp([]string{program})
	return sh.mentions("command -v "+program, "which "+program, "type "+program, "type -p "+program, "hash "+program) ||
		!isKnown && (isComputed || sh.mayProvide(program))
}

// isComputed reports whether a word may be another when the script runs than it is to this reader.
func (sh *shell) isComputed(word *syntax.Word, script []*syntax.Stmt) bool {
	return word.Lit() == "" && (!sh.isStatic(word) || holds(word, func(node syntax.Node) bool {
		param, ok := node.(*syntax.ParamExp)
		return ok && (sh.env[param.Param.Value] == "" || slices.Contains(assignedIn(script), param.Param.Value))
	}))
}

// mayProvide reports whether the script may have a function or a folder of its own that supplies a program.
func (sh *shell) mayProvide(program string) bool {
	mayBeFunction := strings.Contains(program, "_") && sh.mentions("source ", ". ")
	mayBeOnPath := !strings.Contains(program, "/") && (sh.mentions("PATH=") || sh.env["PATH"] != "")
	return mayBeFunction || mayBeOnPath || sh.namesFileThatDefines(program)
}

func (sh *shell) mentions(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(sh.text, text) })
}

// wordsOf expands the words of a command that can be, and keeps the others as they are written.
func (sh *shell) wordsOf(call *syntax.CallExpr) []string {
	var argv []string
	for _, word := range call.Args {
		fields, ok := sh.fields([]*syntax.Word{word})
		if !ok {
			fields = []string{sh.textOf(word)}
		}
		argv = append(argv, fields...)
	}
	return argv
}

// onlyAsksGit reports whether a script is there to see that no file has changed.
func (sh *shell) onlyAsksGit(list []*syntax.Stmt, parts []*Check) bool {
	text := sh.text[list[0].Pos().Offset():list[len(list)-1].End().Offset()]
	doesMore := func(part *Check) bool { return doesWork(part) && part.Role != RoleUnchanged }
	return !slices.ContainsFunc(parts, doesMore) && asksGit(text)
}

// mayFail reports whether a statement is written to fail when something is not so.
func (sh *shell) mayFail(st *syntax.Stmt) bool {
	last := st
	for chain, ok := last.Cmd.(*syntax.BinaryCmd); ok; chain, ok = last.Cmd.(*syntax.BinaryCmd) {
		last = chain.Y
	}
	_, isTest := last.Cmd.(*syntax.TestClause)
	_, isArithmetic := last.Cmd.(*syntax.ArithmCmd)
	return st.Negated || isTest || isArithmetic || isAmong("test [ grep", programOf(last)) ||
		holds(st, func(node syntax.Node) bool {
			inner, ok := node.(*syntax.Stmt)
			return ok && (sh.fails(inner) || sh.onlyValidates(inner))
		})
}

// onlyValidates reports whether a statement, whose program only prints, is there to fail on a bad file: jq with a
// source to lay out or with its output thrown away, or ls with the names of files in a step that is named as a check.
func (sh *shell) onlyValidates(st *syntax.Stmt) bool {
	call, ok := st.Cmd.(*syntax.CallExpr)
	if !ok || !isAmong("jq ls find xargs", programOf(st)) {
		return false
	}
	c := &Check{Tool: sh.wordsOf(call), Dir: sh.dir}
	if c.Is("ls") {
		names := operands(c.Tool[1:], "")
		isFile := func(name string) bool {
			return len(path.Ext(name)) > 1 && !strings.ContainsFunc(name, needsQuotes) && !isOutside(c.Resolve(name))
		}
		return sh.hint == RoleOther && len(names) > 0 && all(names, isFile)
	}
	inner := c.ForEachFile()
	if len(st.Redirs) == 0 {
		return inner.Is("jq", ".") && (inner != c || sh.namesSource(c))
	}
	return st.Redirs[0].N == nil && st.Redirs[0].Word.Lit() == "/dev/null" && inner.Is("jq") && len(c.Tool) > 1 &&
		!asksForVersion(c.Tool)
}

// fails reports whether a statement ends in failure on purpose.
func (sh *shell) fails(st *syntax.Stmt) bool {
	switch cmd := st.Cmd.(type) {
	case *syntax.Block:
		return slices.ContainsFunc(cmd.Stmts, sh.fails)
	case *syntax.Subshell:
		return slices.ContainsFunc(cmd.Stmts, sh.fails)
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.AndStmt && sh.fails(cmd.Y)
	case *syntax.CallExpr:
		return programOf(st) == "false" || programOf(st) == "exit" && (len(cmd.Args) == 1 || cmd.Args[1].Lit() != "0")
	}
	return false
}

// programOf returns the first word of a simple command, or "".
func programOf(st *syntax.Stmt) string {
	if call, ok := st.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

// isProbe reports whether a statement asks a question, whose answer is no failure.
func isProbe(st *syntax.Stmt) bool {
	_, isTest := st.Cmd.(*syntax.TestClause)
	return isTest || st.Negated || isAmong("[ test command which type hash grep", programOf(st))
}

func startsWithProbe(st *syntax.Stmt) bool {
	chain, isChain := st.Cmd.(*syntax.BinaryCmd)
	return isProbe(st) || isChain && chain.Op != syntax.Pipe && startsWithProbe(chain.X)
}

// holds reports whether some node of a syntax tree is one that is wanted.
func holds(root syntax.Node, wanted func(syntax.Node) bool) bool {
	found := false
	syntax.Walk(root, func(node syntax.Node) bool {
		found = found || node != nil && wanted(node)
		return !found
	})
	return found
}

func callsAny(root syntax.Node, programs string) bool {
	return holds(root, func(node syntax.Node) bool {
		st, ok := node.(*syntax.Stmt)
		return ok && isAmong(programs, programOf(st))
	})
}

func readsVariable(st *syntax.Stmt) bool {
	return holds(st, func(node syntax.Node) bool {
		_, isVariable := node.(*syntax.ParamExp)
		return isVariable
	})
}

func defines(script []*syntax.Stmt, function string) bool {
	return slices.ContainsFunc(script, func(st *syntax.Stmt) bool {
		decl, ok := st.Cmd.(*syntax.FuncDecl)
		return ok && decl.Name != nil && decl.Name.Value == function
	})
}

// splitWords splits a line as a shell would, with no variable set. It returns nil if that takes a shell.
func splitWords(line string) []string {
	sh := &shell{text: line}
	var words []*syntax.Word
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return nil
		}
		words = append(words, word)
	}
	argv, _ := sh.fields(words)
	return argv
}
