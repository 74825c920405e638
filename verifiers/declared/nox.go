package declared

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A noxSession is a function of a noxfile.
type noxSession struct {
	name, body string
	// options is the text of its decorators.
	options   string
	line      int
	isDefault bool
}

// nox follows the sessions that a nox command runs, as far as their calls have plain strings for arguments.
func (r *Reader) nox(s scope, c *Check, args []string) bool {
	file := r.nearest(s.dir, "noxfile.py")
	text := r.text(file)
	asked := append(listAfter(args, "-s -e --session --sessions"), strings.Fields(s.env["NOXSESSION"])...)
	tags := listAfter(args, "-t --tags")
	listed := regexp.MustCompile(`options\.sessions\s*=\s*[\[(]([^\])]*)`).FindStringSubmatch(text)
	if asked == nil && tags == nil && listed != nil {
		asked = pythonStrings(listed[1], text)
	}
	s.dir = path.Dir(file)
	var tested *noxSession
	for _, session := range chooseSessions(noxSessions(text), asked, tags) {
		inner := s.task(session.name, file, session.line)
		inner.job += " nox " + session.name
		if tested != nil && inner.hint == RoleTest && !slices.Equal(session.groups(), tested.groups()) {
			inner.obstacle = cmp.Or(inner.obstacle, "it needs other dependencies than the session "+tested.name)
		}
		calls := r.noxSession(inner, session, text)
		if tested == nil && roleAmong(calls, []Role{RoleTest}) != "" {
			tested = &session
		}
		c.Calls = append(c.Calls, calls...)
	}
	if unknownIn(strings.Join(OptionValues(args, "-p", "--python", "--force-python"), "")) != "" {
		c.Obstacle = s.obstacle // Its commands use this machine's Python anyway.
	}
	if c.Calls == nil {
		c.Role, c.Obstacle = cmp.Or(s.hint, RoleOther), cmp.Or(c.Obstacle, "verify cannot work out its commands")
	}
	return true
}

// listAfter returns the values of an option that takes several.
func listAfter(args []string, names string) (values []string) {
	inList := false
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return values
		case !strings.HasPrefix(arg, "-"):
			value = arg
		default:
			inList = isAmong(names, name)
		}
		if inList && value != "" {
			values = append(values, value)
		}
	}
	return values
}

// chooseSessions returns the sessions with some names or tags, or else the default ones, and all that those start.
func chooseSessions(sessions []noxSession, names, tags []string) []noxSession {
	var chosen []noxSession
	isAsked := func(n noxSession) bool {
		startsIt := func(other noxSession) bool { return slices.ContainsFunc(other.starts(), n.isCalled) }
		return slices.ContainsFunc(names, n.isCalled) || hasAny(n.option("tags"), strings.Join(tags, " ")) ||
			names == nil && tags == nil && n.isDefault || slices.ContainsFunc(chosen, startsIt)
	}
	for count := -1; count < len(chosen); {
		count = len(chosen)
		chosen = slices.DeleteFunc(slices.Clone(sessions), func(n noxSession) bool { return !isAsked(n) })
	}
	return chosen
}

// isCalled reports whether a name is the session's, with any version or parameters.
func (n noxSession) isCalled(name string) bool {
	version, found := strings.CutPrefix(name, n.name)
	return found && (version == "" || version[0] == '(' || strings.Trim(version, "-0123456789.") == "")
}

// starts returns the names of the sessions that it requires or notifies.
func (n noxSession) starts() []string {
	names := n.option("requires")
	for _, call := range regexp.MustCompile(`session\.notify\(["']([^"']+)`).FindAllStringSubmatch(n.body, -1) {
		names = append(names, call[1])
	}
	return names
}

func noxSessions(text string) []noxSession {
	var sessions []noxSession
	pattern := regexp.MustCompile(`(?m)^@[\w.]*(?i:session)\b((?s:.*?))^def (\w+)\(\s*(\w*).*\n((?:[ \t)].*\n?|\n)*)`)
	renamed := regexp.MustCompile(`name=["']([^"']+)`)
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		options := text[at[2]:at[3]]
		session := noxSession{
			name: text[at[4]:at[5]], body: text[at[8]:at[9]], line: 1 + strings.Count(text[:at[8]], "\n"),
			options: options, isDefault: !strings.Contains(options, "default=False"),
		}
		if parameter := text[at[6]:at[7]]; parameter != "session" && parameter != "" {
			uses := regexp.MustCompile(`([\s(])` + parameter + `([.,)])`)
			session.body = uses.ReplaceAllString(session.body, "${1}session$2")
		}
		if match := renamed.FindStringSubmatch(options); match != nil {
			session.name = match[1]
		}
		sessions = append(sessions, session)
	}
	return sessions
}

// groups returns the dependency groups that nox-uv installs for a session.
func (n noxSession) groups() []string { return n.option("uv_groups") }

// option returns the strings of a list that its decorator is given.
func (n noxSession) option(name string) []string {
	_, rest, _ := strings.Cut(n.options, name+"=")
	if rest == "" || !strings.ContainsAny(rest[:1], "[(") {
		return nil
	}
	return pythonStrings(rest[1:1+max(0, indexOutside(rest[1:], "])"))], "")
}

// nameHelpers returns an entry for each function of the module that is handed the session, and runs commands with it.
func nameHelpers(s scope, body, module string) (entries []*Check) {
	for _, call := range regexp.MustCompile(`(?m)^\s+(\w+)\(\s*session\b`).FindAllStringSubmatch(body, -1) {
		definition := regexp.MustCompile(`(?m)^def ` + call[1] + `\(.*\n(?:[ \t)].*\n?|\n)*`).FindString(module)
		if strings.Contains(definition, ".run(") && !hasAny(splitName(call[1]), "install setup") {
			entries = append(entries, s.leftOut(call[1]+"(session)", "verify cannot work out its commands"))
		}
	}
	return entries
}

// withPythonEnv adds the variables that a call has as plain strings: in a dictionary that it is given, by itself or by
// name, or through an assignment to that or to session.env. Before is the code that runs before the call.
func withPythonEnv(s scope, arguments, before string) scope {
	const dictionary, quoted = `(?:\{([^}]*)|dict\(([^)]*))`, `["']([^"']*)["']`
	names, given := `session\.env`, ""
	if match := regexp.MustCompile(`\benv=(?:` + dictionary + `|(\w+))`).FindStringSubmatch(arguments); match != nil {
		if given = match[1] + match[2]; match[3] != "" {
			names += "|" + match[3]
		}
	}
	// What is indented further is under a condition.
	setting := regexp.MustCompile(`(?m)^ {0,4}(?:` + names + `)(?:(?: = |\.update\()` + dictionary + `|(\[.*))`)
	settings := strings.Join(setting.FindAllString(before, -1), "\n") + "\n" + given
	pair := regexp.MustCompile(`(\w+)(?:["']: *|["']\] = |=)` + quoted)
	for _, match := range pair.FindAllStringSubmatch(settings, -1) {
		s = s.withEnv(match[1], match[2])
	}
	return s
}

func (r *Reader) noxSession(s scope, session noxSession, module string) []*Check {
	body, env := session.body, pythonEnvironment{groups: session.groups(), skipsProject: session.groups() == nil}
	env.isLocked = strings.Contains(module, "nox_uv") && !strings.Contains(session.options, "uv_sync_locked=False")
	var commands []*Check
	dictionary := regexp.MustCompile(`(?m)^\w+ = (?:\{[^}]*\}|dict\([^)]*\))\n`)
	globals := strings.Join(dictionary.FindAllString(module, -1), "")
	sessionCall := regexp.MustCompile(`(?m)^([ \t]+)session\.(install|run|run_install|run_always)\(`)
	for _, at := range sessionCall.FindAllStringSubmatchIndex(body, -1) {
		rest := body[at[1]:]
		rest = rest[:max(0, indexOutside(rest, ")"))]
		args := pythonStrings(rest, body+module)
		inner := withPythonEnv(s, rest, globals+body[:at[0]]).at(s.source.Line + strings.Count(body[:at[0]], "\n"))
		switch isNested := at[3]-at[2] > len("    "); {
		case body[at[4]:at[5]] == "install":
			// What is computed is mostly the project, or a wheel of it.
			isPackage := strings.Contains(r.text(r.first(s.dir, "pyproject.toml")), "[build-system]")
			isComputed := slices.Contains(args, unreadMark)
			env.skipsProject = env.skipsProject && (!isPackage || !isComputed)
			env.requirements = append(env.requirements, slices.DeleteFunc(args, func(arg string) bool {
				return arg == unreadMark
			})...)
			groups := regexp.MustCompile(`dependency_groups\([^,]*,([^)]*)`)
			for _, call := range groups.FindAllStringSubmatch(body, -1) {
				env.groups = pythonStrings(call[1], "")
			}
			if isComputed && strings.Contains(rest, "*") && env.groups == nil {
				commands = append(commands, inner.jobNote("session.install("+rest+")", UnknownPackages))
			}
			continue
		case strings.Contains(rest, "success_codes=[0, 1"):
			continue
		case isNested:
			inner.obstacle = cmp.Or(inner.obstacle, "noxfile.py runs it under a condition that verify cannot work out")
		}
		if c := r.command(inner, args); c != nil {
			commands = append(commands, c)
		}
	}
	commands = append(commands, nameHelpers(s, body, module)...)
	if commands == nil && s.hint.IsCheck() && !strings.Contains(body, "session.notify(") {
		return []*Check{s.leftOut("nox -s "+session.name, "verify cannot work out its commands")}
	}
	if commands == nil {
		return nil
	}
	if regexp.MustCompile(`python=(\[[^\]]*,[^\]]*["']|\w*(?i:versions|pythons))`).MatchString(session.options) {
		const obstacle = "its commands run once here, and not with each of its versions of Python"
		commands = append(commands, s.leftOut("more runs of the session "+session.name, obstacle))
	}
	return env.provide(s, commands)
}

// pythonStrings returns the positional arguments of a call. It knows string literals, and names
// that the source gives a string or a list of them.
func pythonStrings(arguments, source string) []string {
	var values []string
	argument := regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\([^)]*\)|\[[^\]]*\]|\{[^}]*\}|[^,])+`)
	uncommented := regexp.MustCompile(`(?m)(^|\s)#.*`).ReplaceAllString(arguments, "")
	for _, arg := range argument.FindAllString(uncommented, -1) {
		arg = strings.TrimSpace(arg)
		name := strings.TrimPrefix(arg, "*")
		keyword, _, _ := strings.Cut(arg, "=")
		switch inner := strings.Trim(arg, `"'`); {
		case arg == "", name == "session.posargs", keyword != arg && isIdentifier(keyword):
		case strings.HasPrefix(arg, `f"--cov-report`), strings.HasPrefix(arg, `f"--junit`): // It only places a report.
		case len(inner) == len(arg)-2:
			values = append(values, inner)
		case isIdentifier(name):
			const listOrString = `(?:session\.posargs or )?(?:[\[(]([^\])]*)|(["'].*)|(\w+)$)`
			definition := regexp.MustCompile(`(?m)^\s*` + name + `(?:: [^=\n]+| ?)= ?` + listOrString)
			isChosen := regexp.MustCompile(`(?m)^ {8,}` + name + ` = `).MatchString(source) // as within an if
			if match := definition.FindStringSubmatch(source); match != nil && !isChosen {
				rest := strings.Replace(source, match[0], "", 1) // A name may be given its own value.
				values = append(values, pythonStrings(match[1]+match[2]+match[3], rest)...)
			} else {
				values = append(values, unreadMark)
			}
		default:
			values = append(values, unreadMark)
		}
	}
	return values
}
