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
	var asked []string
	namesSessions := func(arg string) bool { return isAmong("-s -e --session --sessions", arg) }
	if i := slices.IndexFunc(args, namesSessions); i >= 0 {
		for _, arg := range args[i+1:] {
			if strings.HasPrefix(arg, "-") {
				break
			}
			asked = append(asked, arg)
		}
	}
	asked = append(asked, strings.Fields(s.env["NOXSESSION"])...)
	listed := regexp.MustCompile(`options\.sessions\s*=\s*[\[(]([^\])]*)`).FindStringSubmatch(text)
	if asked == nil && listed != nil {
		asked = pythonStrings(listed[1], text)
	}
	s.dir = path.Dir(file)
	var tested *noxSession
	for _, session := range noxSessions(text) {
		isAsked := func(name string) bool {
			version, found := strings.CutPrefix(name, session.name)
			return found && (version == "" || version[0] == '(' || strings.Trim(version, "-0123456789.") == "")
		}
		if asked == nil && session.isDefault || slices.ContainsFunc(asked, isAsked) {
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
	}
	if unknownIn(strings.Join(OptionValues(args, "-p", "--python", "--force-python"), "")) != "" {
		c.Obstacle = s.obstacle // Its commands use this machine's Python anyway.
	}
	if c.Calls == nil {
		c.Role, c.Obstacle = cmp.Or(s.hint, RoleOther), cmp.Or(c.Obstacle, "verify cannot work out its commands")
	}
	return true
}

func noxSessions(text string) []noxSession {
	var sessions []noxSession
	pattern := regexp.MustCompile(`(?m)^@[\w.]*(?i:session)\b((?s:.*?))^def (\w+)\(.*\n((?:[ \t)].*\n?|\n)*)`)
	renamed := regexp.MustCompile(`name=["']([^"']+)`)
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		options := text[at[2]:at[3]]
		session := noxSession{
			name: text[at[4]:at[5]], body: text[at[6]:at[7]], line: 1 + strings.Count(text[:at[6]], "\n"),
			options: options, isDefault: !strings.Contains(options, "default=False"),
		}
		if match := renamed.FindStringSubmatch(options); match != nil {
			session.name = match[1]
		}
		sessions = append(sessions, session)
	}
	return sessions
}

// groups returns the dependency groups that nox-uv installs for a session.
func (n noxSession) groups() []string {
	if match := regexp.MustCompile(`uv_groups=[\[(]([^\])]*)`).FindStringSubmatch(n.options); match != nil {
		return pythonStrings(match[1], "")
	}
	return nil
}

func (r *Reader) noxSession(s scope, session noxSession, module string) []*Check {
	body, env := session.body, pythonEnvironment{groups: session.groups(), skipsProject: session.groups() == nil}
	var commands []*Check
	sessionCall := regexp.MustCompile(`(?m)^([ \t]+)session\.(install|run|run_install|run_always)\(`)
	for _, at := range sessionCall.FindAllStringSubmatchIndex(body, -1) {
		rest := body[at[1]:]
		args := pythonStrings(rest[:max(0, indexOutside(rest, ")"))], body+module)
		inner := s.at(s.source.Line + strings.Count(body[:at[0]], "\n"))
		switch isNested := at[3]-at[2] > len("    "); {
		case body[at[4]:at[5]] == "install":
			// What is computed is mostly the project, or a wheel of it.
			isPackage := strings.Contains(r.text(r.first(s.dir, "pyproject.toml")), "[build-system]")
			env.skipsProject = env.skipsProject && (!isPackage || !slices.Contains(args, unreadMark))
			env.requirements = append(env.requirements, slices.DeleteFunc(args, func(arg string) bool {
				return arg == unreadMark
			})...)
			groups := regexp.MustCompile(`dependency_groups\([^,]*,([^)]*)`)
			for _, call := range groups.FindAllStringSubmatch(body, -1) {
				env.groups = pythonStrings(call[1], "")
			}
			continue
		case isNested:
			inner.obstacle = cmp.Or(inner.obstacle, "noxfile.py runs it under a condition that verify cannot work out")
		}
		if c := r.command(inner, args); c != nil {
			commands = append(commands, c)
		}
	}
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
			definition := regexp.MustCompile(`(?m)^\s*` + name + ` = ` + listOrString)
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
