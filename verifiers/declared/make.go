package declared

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/result"
)

// A makefile is what one run of make knows, once it has read its files.
type makefile struct {
	*Reader
	scope
	variables map[string]makeVariable
	// overridden names the variables that the command line sets.
	overridden, exported map[string]bool
	rules                map[string]*makeRule
	defaultGoal          string
	// patterns are the targets of the rules for tasks that have a %, in their order.
	patterns []string
	// goals are the targets that it is asked for, and regenerated those of them that are files of the project's.
	goals, regenerated []string
	// partial says that it includes a file that is not in the project.
	partial bool
	done    map[string]bool
	// alone returns the same call of make for one other goal. It is nil below a target that has variables of its own.
	alone func(target string) *Check
	// read counts the lines and the references to variables.
	read int
}

// A makeVariable is expanded at each use, unless it was set with :=.
type makeVariable struct {
	text     string
	expanded bool
}

type makeRule struct {
	prerequisites []string
	// assignments are those that hold for this target alone.
	assignments []string
	recipe      []sourceLine
	// undecided are the lines that are left out of the recipe on a guess at what $(shell) prints,
	// and mayNeed those that would give it a check for a prerequisite.
	undecided, mayNeed []sourceLine
	// stem is what the % of a pattern stands for in its target.
	stem string
}

type sourceLine struct {
	text string
	at   result.Location
}

// make follows the goals of a make command through their prerequisites and recipes.
func (r *Reader) make(s scope, c *Check, args []string) bool {
	if hasAny(args, "-n --dry-run --just-print") {
		return true
	}
	outer, given := s, args
	for _, dir := range OptionValues(args, "-C", "--directory") {
		s = s.in(dir)
	}
	m := &makefile{
		Reader: r, scope: s, variables: map[string]makeVariable{}, rules: map[string]*makeRule{},
		overridden: map[string]bool{}, exported: map[string]bool{}, done: map[string]bool{},
	}
	var goals []string
	const valued = "-C -f --file --makefile --directory -I"
	for args = operands(args, valued); len(args) > 0; args = operands(args[1:], valued) {
		if name, value, assigns := strings.Cut(args[0], "="); assigns {
			m.variables[name], m.overridden[name], m.exported[name] = makeVariable{text: value}, true, true
		} else if strings.Trim(args[0], "0123456789") != "" { // not the count after -j
			goals = append(goals, args[0])
		}
	}
	settings := slices.DeleteFunc(slices.Clone(given), func(arg string) bool { return slices.Contains(goals, arg) })
	m.alone = func(target string) *Check {
		outer.depth = s.depth + 1
		return r.command(outer, slices.Concat([]string{"make"}, settings, []string{target}))
	}
	if len(goals) == 1 && roleOfName(goals[0]) == RolePublish {
		defer settleRelease(c)
	}
	named := OptionValues(c.Tool, "-f", "--file", "--makefile")
	name := r.first(s.dir, append(named, "GNUmakefile", "makefile", "Makefile")...)
	installs := slices.Equal(goals, []string{"install"})
	if name == "" { // An earlier command writes it.
		role := roleOfName(strings.Replace(strings.Join(goals, " "), "check", "test", 1))
		c.Role, c.Partial = cmp.Or(role, RoleBuild), true
		return true
	}
	m.parse(name, s.depth+1)
	if goals == nil {
		goals = []string{cmp.Or(m.expand("$(.DEFAULT_GOAL)", 0), m.defaultGoal)}
	}
	m.goals = goals
	// Whether make would write a tracked file again depends on the times in a checkout, so its recipe runs alone.
	m.regenerated = slices.DeleteFunc(slices.Clone(goals), func(goal string) bool {
		return !m.isSource(s, goal) || m.rules[goal] == nil
	})
	c.replaced = len(m.regenerated) > 0
	if len(goals) == 1 {
		c.Calls = m.target(s, goals[0])
	} else {
		c.Calls = m.targets(s, goals)
	}
	if installs { // What it builds is no check, but a stack may want what it fetches.
		c.Role = RoleInstall
		c.Calls = slices.DeleteFunc(c.Calls, func(call *Check) bool { return call.Role != RoleInstall })
		return true
	}
	if c.Partial, c.HasHiddenSteps = m.partial, m.partial; c.Partial {
		c.Role = cmp.Or(roleOfName(goals[0]), RoleBuild)
	}
	if slices.ContainsFunc(c.Leaves(), compiles) { // Its other commands are then steps of the build, such as strip.
		for _, call := range slices.Concat(c.Calls, c.Leaves()) {
			call.unread = call.unread || call.IsUnknown()
		}
	}
	return true
}

func compiles(c *Check) bool {
	return len(c.Tool) > 0 && isAmong("cc gcc g++ c++ clang clang++", c.Tool[0])
}

// hasBuiltInRule reports whether make can compile or link a file with no recipe.
func hasBuiltInRule(name string) bool {
	return isAmong(".c .cc .cpp .o", path.Ext(strings.TrimRight(name, `'")`)))
}

// target returns the commands that bring a target up to date.
func (m *makefile) target(s scope, name string) []*Check {
	rule := m.ruleFor(name)
	if m.done[name] || m.isSource(s, name) && !slices.Contains(m.regenerated, name) || !m.step(s.source, s.depth) {
		return nil
	}
	if m.done[name] = true; rule == nil {
		m.partial = m.partial || !m.namesSources(s, name) // A rule for files of its sort may make it.
		return nil
	}
	m.partial = m.partial || rule.recipe == nil && slices.ContainsFunc(rule.prerequisites, hasBuiltInRule)
	s = s.namedAfter(name)
	s.depth++
	if rule.assignments != nil {
		outer, alone := maps.Clone(m.variables), m.alone
		defer func() { m.variables, m.alone = outer, alone }()
		m.alone = nil
		for _, assignment := range rule.assignments {
			m.assign(assignment)
		}
	}
	checks := m.targets(s, rule.prerequisites)
	m.variables["@"], m.variables["*"] = makeVariable{name, true}, makeVariable{rule.stem, true}
	m.variables["@D"], m.variables["@F"] = makeVariable{path.Dir(name), true}, makeVariable{path.Base(name), true}
	m.variables["^"] = makeVariable{strings.Join(rule.prerequisites, " "), true}
	m.variables["<"] = makeVariable{append(rule.prerequisites, "")[0], true}
	own := slices.Concat(m.recipe(s, rule.recipe), m.undecided(s, rule))
	ignored := m.prerequisites(".IGNORE")
	if m.rules[".IGNORE"] != nil && len(ignored) == 0 || slices.Contains(ignored, name) {
		own = withoutChecks(own)
	}
	return append(checks, own...)
}

// targets returns the commands of some targets. A check that only make can work out stays a call of make,
// so that it can run though another of them cannot.
func (m *makefile) targets(s scope, names []string) (checks []*Check) {
	for _, name := range names {
		wasPartial := m.partial
		m.partial = false
		found := m.target(s, name)
		isUnread := m.partial || slices.ContainsFunc(found, func(c *Check) bool { return c.unread })
		role := cmp.Or(roleOfName(name), roleAmong(found, checkRoles()))
		task := &Check{Calls: found}
		isOnlyCheck := role.ReadsOnlySources() || role == RoleOther && !slices.ContainsFunc(task.Leaves(), compiles)
		mayRun := task.RunsAsWritten()
		if isUnread && m.alone != nil && isOnlyCheck && mayRun {
			if whole := m.alone(name); whole != nil && whole.RunsAsWritten() {
				found, m.partial = []*Check{whole}, false
			}
		}
		checks, m.partial = append(checks, found...), m.partial || wasPartial
	}
	return checks
}

// undecided returns an entry for each line of a rule that may check something, if a guess of ours is wrong.
func (m *makefile) undecided(s scope, rule *makeRule) (entries []*Check) {
	for _, line := range slices.Concat(rule.mayNeed, rule.undecided) {
		s.source = line.at
		if slices.Contains(rule.mayNeed, line) || strings.Contains(line.text, "$(error") ||
			slices.ContainsFunc(m.recipe(s, []sourceLine{line}), isGate) {
			entries = append(entries, s.unreadLine(line.text, "make decides whether it runs"))
		}
	}
	return entries
}

// unreadLine makes a Check of a line that only its task runner can work out.
func (s scope) unreadLine(line, obstacle string) *Check {
	c := s.leftOut(strings.Join(strings.Fields(strings.TrimLeft(line, "@+-")), " "), obstacle)
	if c.unread = true; s.hint.IsCheck() {
		c.Role = s.hint
	}
	return c
}

// isSource reports whether a target is one of the project's files, and one that make may take to be up to date.
func (m *makefile) isSource(s scope, name string) bool {
	isAlwaysMade := func() bool {
		return slices.Contains(m.prerequisites(".PHONY"), name) || slices.Contains(m.prerequisites(name), "FORCE")
	}
	return m.has(s.resolve(name)) && (m.rules[name] == nil || !isAlwaysMade())
}

// namedAfter takes a hint from a target. One that is a file, such as obj/Release/a.o, is built whatever its name.
func (s scope) namedAfter(target string) scope {
	if strings.Contains(target, "/") && roleOfName(target) == RolePublish {
		return s
	}
	return s.named(target)
}

func (m *makefile) prerequisites(target string) []string {
	if rule := m.rules[target]; rule != nil {
		return rule.prerequisites
	}
	return nil
}

func (m *makefile) recipe(s scope, lines []sourceLine) []*Check {
	for name := range m.variables {
		if m.exported[name] || m.rules[".EXPORT_ALL_VARIABLES"] != nil {
			s = s.withEnv(name, m.expand("$("+name+")", 0))
		}
	}
	s.options = shellOptions{errexit: m.rules[".POSIX"] != nil}
	s.options = s.options.with(strings.Fields(m.expand("$(SHELL) $(.SHELLFLAGS)", 0))...)
	var scripts []sourceLine
	written := map[result.Location]string{}
	for _, line := range lines {
		written[line.at], line.text = line.text, m.expand(line.text, 0)
		if m.rules[".ONESHELL"] != nil && scripts != nil {
			scripts[0].text += "\n" + strings.TrimLeft(line.text, "@+- \t")
		} else {
			scripts = append(scripts, line)
		}
	}
	var checks []*Check
	for _, line := range scripts {
		s.source = line.at
		script := strings.ReplaceAll(strings.ReplaceAll(line.text, "\n\t", "\n"), "\n@", "\n")
		if strings.Trim(script, "@+ \t") == unreadMark {
			checks = append(checks, s.unreadLine(written[line.at], "only make can work it out"))
		} else {
			checks = append(checks, m.recipeLine(s, script)...)
		}
	}
	return checks
}

// recipeLine reads a line of make or just, in which a leading @ hides the command and a leading - ignores its failure.
func (r *Reader) recipeLine(s scope, line string, params ...string) []*Check {
	script := strings.TrimLeft(line, "@+- \t")
	checks := r.script(s, markQuotedCommands(script), params...)
	if strings.Contains(line[:len(line)-len(script)], "-") {
		return withoutChecks(checks)
	}
	return checks
}

// markQuotedCommands marks each $(command) within single quotes as unread. We leave
// a runner's own commands for the shell to run, and there a shell would not.
func markQuotedCommands(script string) string {
	parts, quote := strings.Split(script, "$("), byte(0)
	for i, part := range parts[:len(parts)-1] {
		if quote = quoteAfter(part, quote); quote == '\'' {
			parts[i] += unreadMark
		}
	}
	return strings.Join(parts, "$(")
}

// settleRelease decides on a call whose goal is named as one that publishes. It runs only if it is seen to
// do nothing but check, and is named if it may be no more than a build, as "make release" often is.
func settleRelease(c *Check) {
	leaves := c.Leaves()
	isCheck := func(leaf *Check) bool { return leaf.Role.IsCheck() && !leaf.IsUnknown() }
	if c.Calls != nil && !c.Partial && all(leaves, isCheck) {
		return
	}
	builds := func(leaf *Check) bool { return leaf != c && matchLength(builders, leaf.Tool) > 0 }
	sendsOut := func(leaf *Check) bool { return matchLength(publishers, leaf.Tool) > 0 }
	c.Role, c.Calls, c.Partial, c.HasHiddenSteps, c.replaced = RolePublish, nil, false, false, false
	if slices.ContainsFunc(leaves, builds) && !slices.ContainsFunc(leaves, sendsOut) {
		c.Role, c.Obstacle = RoleBuild, cmp.Or(c.Obstacle, "by its name it may publish, so verify does not run it")
	}
}
