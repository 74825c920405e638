package declared

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A shell follows one script as far as its text decides what runs. A statement that it
// cannot reduce to a command becomes a Check with a Script.
type shell struct {
	*Reader
	scope
	text string
	// firstLine is the line of the file on which the script starts.
	firstLine int
	// vars are those that are not exported, the positional parameters among them.
	vars   map[string]string
	params []string
	checks []*Check
	// exported and outputs hold what the script gives to later steps, through $GITHUB_ENV and $GITHUB_OUTPUT.
	exported, outputs map[string]string
	exited            bool
	// lastWords is lastPlaces of its text, once that has been needed.
	lastWords map[string]int
	// needsOuter says that a statement within another cannot be parted from those that follow the outer one.
	needsOuter bool
	// previous is the folder that "cd -" leads to, and pushed are those of popd.
	previous string
	pushed   []string
}

// script returns the commands of a script that starts at the scope's line. The parameters start with $0.
func (r *Reader) script(s scope, text string, params ...string) []*Check {
	return r.runShell(s, text, params).checks
}

func (r *Reader) runShell(s scope, text string, params []string) *shell {
	sh := &shell{
		Reader: r, scope: s, text: text, firstLine: s.source.Line, params: params,
		vars: map[string]string{}, exported: map[string]string{}, outputs: map[string]string{},
	}
	if installsVerify(text) {
		return sh
	}
	file, err := r.parseScript(text)
	if err != nil {
		c := s.check(nil, strings.TrimSpace(text))
		c.Role, c.Obstacle = cmp.Or(s.hint, RoleOther), "it does not parse as a shell script: "+err.Error()
		c.unread = true
		sh.checks = []*Check{c}
		return sh
	}
	sh.ownShell(file.Stmts)
	return sh
}

// parseScript parses a text once, though the rows of a matrix and the members of a workspace repeat it.
func (r *Reader) parseScript(text string) (file *syntax.File, err error) {
	if file = r.scripts[text]; file == nil {
		if file, err = r.parser.Parse(strings.NewReader(text), ""); err == nil {
			r.scripts[text] = file
		}
	}
	return file, err
}

// statement follows a statement, or reports that it cannot.
func (sh *shell) statement(st *syntax.Stmt) bool {
	sh.source.Line = sh.firstLine + int(st.Pos().Line()) - 1
	if st.Background {
		sh.testObstacle = needsBackground
		return true
	}
	if sh.exportsToJob(st) {
		return true
	}
	if st.Negated || slices.ContainsFunc(st.Redirs, sh.redirectsData) || sh.onlyValidates(st) {
		return false
	}
	switch cmd := st.Cmd.(type) {
	case *syntax.CallExpr:
		return sh.call(cmd)
	case *syntax.DeclClause:
		return !declaresMap(cmd) && sh.assign(cmd.Args, cmd.Variant.Value == "export")
	case *syntax.BinaryCmd:
		return sh.binary(cmd)
	case *syntax.Block:
		sh.statements(cmd.Stmts)
	case *syntax.Subshell:
		outer, vars := sh.scope, maps.Clone(sh.vars)
		sh.ownShell(cmd.Stmts)
		sh.scope, sh.vars, sh.exited = outer, vars, false
	case *syntax.TimeClause:
		return cmd.Stmt == nil || sh.statement(cmd.Stmt)
	case *syntax.IfClause:
		return sh.guard(cmd) || sh.branch(cmd)
	case *syntax.CaseClause:
		return sh.choose(st, cmd)
	case *syntax.ForClause:
		return sh.loop(cmd)
	default:
		return false
	}
	return true
}

func (sh *shell) call(cmd *syntax.CallExpr) bool {
	if len(cmd.Args) == 0 {
		return sh.assign(cmd.Assigns, false)
	}
	defer sh.followCopy(cmd)
	argv, ok := sh.fields(sh.withGoPath(withoutToxPackage(cmd.Args)))
	if !ok || len(argv) == 0 {
		return ok || isAmong("echo printf eval", cmd.Args[0].Lit())
	}
	switch argv[0] {
	case "cd", "pushd", "popd":
		return sh.changeFolder(argv)
	case "exit":
		sh.exit(argv)
		return true
	case "false", "/bin/false":
		if sh.condition != "" && sh.options.errexit {
			sh.exit([]string{"exit", "1"})
			return true
		}
	case "source", ".":
		return len(argv) == 1 || sh.sourceFile(argv[1])
	case "set":
		if slices.Contains(argv, "+e") {
			return false
		}
		sh.options = sh.options.with(argv[1:]...)
		return true
	case "shopt":
		for _, name := range operands(argv[1:], "") {
			sh.options = sh.options.withShopt(name, slices.Contains(argv, "-s"))
		}
		return true
	case "unset":
		sh.env = maps.Clone(sh.env)
		for _, name := range operands(argv[1:], "") {
			delete(sh.env, name)
			delete(sh.vars, name)
		}
		return true
	case "shift", "read", "mapfile", "readarray", "trap":
		return false
	}
	if toolchain := chosenToolchain(argv); toolchain != "" {
		sh.scope, sh.exported["RUSTUP_TOOLCHAIN"] = sh.withEnv("RUSTUP_TOOLCHAIN", toolchain), toolchain
		sh.checks = append(sh.checks, nameUnknownRelease(sh.scope, toolchain)...)
	}
	for name, value := range goSettings(argv) {
		sh.scope, sh.exported[name] = sh.withEnv(name, value), value
	}
	outer := sh.scope
	defer func() { sh.scope = outer }()
	if !sh.assign(cmd.Assigns, true) {
		return false
	}
	if checks, isFunction := sh.callFunction(sh.scope, argv); isFunction {
		sh.checks = append(sh.checks, checks...)
	} else {
		sh.add(cmp.Or(sh.command(sh.scope, argv), nameCoverageReport(sh.scope, argv)))
	}
	return true
}

// changeFolder follows cd, pushd and popd, and reports whether it could.
func (sh *shell) changeFolder(argv []string) bool {
	from, target := sh.dir, cmp.Or(append(argv, "~")[1], ".")
	switch last := len(sh.pushed) - 1; {
	case argv[0] == "popd" && last >= 0 && len(argv) == 1:
		sh.dir, sh.pushed = sh.pushed[last], sh.pushed[:last]
	case argv[0] == "cd" && target == "-" && sh.previous != "":
		sh.dir = sh.previous
	case argv[0] == "popd", strings.HasPrefix(target, "-"), argv[0] == "pushd" && len(argv) != 2:
		return false
	default:
		sh.scope = sh.in(target)
	}
	if sh.previous = from; argv[0] == "pushd" {
		sh.pushed = append(sh.pushed, from)
	}
	return true
}

// exit follows the command of that name. One that fails is a check, unless it only sums up other jobs.
func (sh *shell) exit(argv []string) {
	if len(argv) == 1 || argv[1] == "0" {
		sh.exited = true
		return
	}
	c := sh.check(nil, strings.Join(argv, " "))
	if c.Role = RoleOther; sh.condition != "" {
		c.Obstacle = "whether CI gets there depends on " + sh.condition
	}
	if !sumsUpJobs(sh.condition) && sh.hint != RolePublish {
		sh.add(c)
	}
	sh.exited = c.Obstacle == ""
}

// sumsUpJobs reports whether a text reads what became of other jobs.
func sumsUpJobs(text string) bool {
	return strings.Contains(text, "needs.") && strings.Contains(text, ".result") ||
		strings.Contains(text, "(needs)") || strings.Contains(text, "<needs>")
}

// follow goes into the statements that a condition has chosen, and reports whether it could. If they fail on
// purpose, only a shell may decide; and no one here, if the condition reads a variable that CI's machine may set.
func (sh *shell) follow(condition *syntax.Stmt, chosen []*syntax.Stmt) bool {
	if slices.ContainsFunc(chosen, sh.fails) {
		if !readsVariable(condition) {
			return false
		}
		outer := sh.condition
		defer func() { sh.condition = outer }()
		sh.condition = sh.relative(strings.TrimSuffix(sh.textOf(condition), ";"))
	}
	sh.statements(chosen)
	return true
}

func (sh *shell) add(c *Check) {
	if c != nil && (c.Role != RoleOther || c.Calls != nil || !sumsUpJobs(c.String())) {
		sh.checks = append(sh.checks, c)
	}
}

func (sh *shell) assign(assigns []*syntax.Assign, export bool) bool {
	for _, a := range assigns {
		if a.Name == nil {
			continue
		}
		if a.Name.Value == "PATH" {
			sh.followPath(a.Value)
			continue
		}
		name := a.Name.Value
		old, _ := sh.variable(name)
		if a.Array != nil || a.Index != nil || isArray(old) {
			if export || !sh.assignArray(a, old) {
				return false
			}
			continue
		}
		value, ok := sh.literal(a.Value)
		if !ok {
			return false
		}
		if a.Naked || a.Append {
			value = old + value
		}
		if _, exported := sh.env[name]; export || exported || sh.options.allexport {
			sh.scope = sh.withEnv(name, value)
			delete(sh.vars, name)
		} else {
			sh.vars[name] = value
		}
	}
	return true
}

// onlyLogs reports whether a statement lays out test results, or is a tee
// to a file that the rest of the script does not name. It also returns that file.
func (sh *shell) onlyLogs(st *syntax.Stmt) (file string, ok bool) {
	call, ok := st.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return "", false
	}
	const formatters = "tparse gotestfmt go-junit-report go-test-report cargo2junit cs2pr"
	if argv, _ := sh.fields(call.Args); matchLength(formatters, unwrap(sh.scope, argv).tool) > 0 {
		return "", true
	}
	if programOf(st) != "tee" {
		return "", false
	}
	if file = call.Args[len(call.Args)-1].Lit(); file == "" || len(call.Args) == 1 {
		return "", true
	}
	rest := &Check{Script: sh.text[st.End().Offset():]}
	return file, !slices.Contains(rest.Words(), path.Clean(file))
}

// pipe follows a pipeline whose last command only logs, and reports whether it is one.
func (sh *shell) pipe(cmd *syntax.BinaryCmd) bool {
	log, ok := sh.onlyLogs(cmd.Y)
	if !ok {
		return false
	}
	start := len(sh.checks)
	if !sh.statement(cmd.X) {
		sh.opaque(cmd.X)
	}
	for _, c := range sh.checks[start:] {
		for _, inner := range c.WithLeaves() {
			inner.log = log
		}
	}
	return true
}

func (sh *shell) binary(cmd *syntax.BinaryCmd) bool {
	isOr := cmd.Op == syntax.OrStmt
	if cmd.Op != syntax.AndStmt && !isOr {
		return sh.pipe(cmd)
	}
	switch holds, known := sh.evaluate(cmd.X); {
	case isOr && sh.fails(cmd.Y):
		sh.require(cmd.X)
		sh.statements([]*syntax.Stmt{cmd.X})
	case known && holds != isOr:
		return sh.follow(cmd.X, []*syntax.Stmt{cmd.Y})
	case known:
	case !isOr && sh.fails(cmd.Y) && onlySays(cmd.X):
		sh.statements([]*syntax.Stmt{cmd.Y})
	case !isOr && sh.fails(cmd.Y):
		sh.opaque(asIf(cmd))
	case isOr && sh.failsIf(cmd.X) && isAmong("true : echo exit", programOf(cmd.Y)):
		sh.statements([]*syntax.Stmt{cmd.X})
	case startsWithProbe(cmd.X):
		return false
	case !isOr:
		if changesShell(cmd.X) {
			return sh.both(cmd)
		}
		sh.statements([]*syntax.Stmt{cmd.X, cmd.Y})
	case isAmong("true : echo exit", programOf(cmd.Y)):
		sh.ignoreFailure(cmd)
	default:
		return false
	}
	return true
}

// ignoreFailure follows "X || true". That is no check, but later commands may need the files that it makes.
func (sh *shell) ignoreFailure(cmd *syntax.BinaryCmd) {
	start := len(sh.checks)
	sh.mayExport(cmd.Y)
	sh.statements([]*syntax.Stmt{cmd.X})
	ignored, whole := sh.checks[start:], &Check{Script: sh.textOf(cmd.X)}
	makesFiles := roleAmong(ignored, []Role{RoleBuild}) != "" ||
		slices.ContainsFunc(ignored, isGate) && writtenAmong(whole.Words()) != nil
	sh.checks = append(sh.checks[:start], withoutChecks(ignored)...)
	if start = len(sh.checks); makesFiles {
		sh.opaque(&syntax.Stmt{Position: cmd.Pos(), Cmd: cmd})
		for _, c := range sh.checks[start:] {
			if c.Role.IsCheck() {
				c.Role = RolePrepare
			}
		}
	}
}

// failsIf reports whether a statement is like "X && exit 1".
func (sh *shell) failsIf(st *syntax.Stmt) bool {
	cmd, ok := st.Cmd.(*syntax.BinaryCmd)
	return ok && cmd.Op == syntax.AndStmt && sh.fails(cmd.Y)
}

// onlySays reports whether a statement prints a message, and so succeeds. One that overwrites a file may not.
func onlySays(st *syntax.Stmt) bool {
	overwrites := func(r *syntax.Redirect) bool { return r.Op != syntax.DplOut && r.Op != syntax.AppOut }
	return isAmong("echo printf", programOf(st)) && !st.Negated && !slices.ContainsFunc(st.Redirs, overwrites)
}

// asIf turns "X && Y" into "if X; then Y; fi", which does not fail for X's sake when it is a script of its own.
func asIf(cmd *syntax.BinaryCmd) *syntax.Stmt {
	end := cmd.End()
	return &syntax.Stmt{Position: cmd.Pos(), Cmd: &syntax.IfClause{
		Position: cmd.Pos(), Cond: []*syntax.Stmt{cmd.X}, ThenPos: cmd.OpPos, Then: []*syntax.Stmt{cmd.Y},
		FiPos: syntax.NewPos(end.Offset()-uint(len("fi")), end.Line(), end.Col()),
	}}
}

// both follows "X && Y" where X may change the shell, so that Y cannot be had without it.
func (sh *shell) both(cmd *syntax.BinaryCmd) bool {
	start, outer := len(sh.checks), sh.scope
	if !sh.statement(cmd.X) {
		sh.checks, sh.scope = sh.checks[:start], outer
		return false
	}
	sh.statements([]*syntax.Stmt{cmd.Y})
	return true
}

// withoutChecks is for commands whose failure the project ignores.
func withoutChecks(checks []*Check) []*Check {
	return slices.DeleteFunc(checks, func(c *Check) bool { return c.Role != RoleInstall && c.Role != RolePublish })
}

func (sh *shell) branch(clause *syntax.IfClause) bool {
	var last *syntax.Stmt
	for ; clause != nil; clause = clause.Else {
		holds, known := last != nil, len(clause.Cond) == 0 && last != nil // as for an else
		if len(clause.Cond) == 1 {
			last = clause.Cond[0]
			holds, known = sh.evaluate(last)
		}
		if holds || !known {
			return known && sh.follow(last, clause.Then)
		}
	}
	return true
}

func (sh *shell) loop(clause *syntax.ForClause) bool {
	over, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		return false
	}
	items, ok := sh.fields(over.Items)
	if !ok || !over.InPos.IsValid() || callsAny(clause, "break continue") {
		return false
	}
	for _, item := range items {
		sh.vars[over.Name.Value] = item
		sh.statements(clause.Do)
	}
	return true
}

// redirectsData reports whether a redirection does more than move or hide a log.
func (sh *shell) redirectsData(r *syntax.Redirect) bool {
	target, _ := sh.literal(r.Word)
	return r.Op != syntax.DplOut && target != "/dev/null" && !strings.HasPrefix(unknownIn(target), "GITHUB_")
}

func (sh *shell) textOf(node syntax.Node) string {
	return sh.text[node.Pos().Offset():node.End().Offset()]
}
