package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A toxEnvironment is one environment of a configuration.
type toxEnvironment struct {
	toxConfig
	scope
	name    string
	posargs []string
	// sources is the folder from which the project's packages are imported.
	sources string
}

// setting returns the lines of a setting that apply to the environment, with substitutions made.
func (e toxEnvironment) setting(key string) []sourceLine {
	own := "testenv:" + e.name
	bases := expandBraces(strings.Join(textsOf(e.toxConfig[own]["base"]), ","))
	for _, section := range append([]string{own}, bases...) {
		for _, name := range []string{section, "testenv:" + section} {
			if _, isSet := e.toxConfig[name][key]; isSet {
				return e.lines(name, key, 0)
			}
		}
	}
	return e.lines("testenv", key, 0)
}

func (e toxEnvironment) lines(section, key string, depth int) []sourceLine {
	var lines []sourceLine
	for _, line := range e.toxConfig[section][key] {
		condition, rest, found := strings.Cut(line.text, ": ")
		if found && !strings.ContainsAny(condition, ` ="'[`) {
			if line.text = strings.TrimSpace(rest); !e.matches(condition) {
				continue
			}
		}
		const deepest = 3
		reference, isReference := strings.CutPrefix(line.text, "{[")
		if isReference && strings.HasSuffix(reference, "}") && depth < deepest {
			other, otherKey, _ := strings.Cut(strings.TrimSuffix(reference, "}"), "]")
			lines = append(lines, e.lines(other, strings.ReplaceAll(otherKey, "_", ""), depth+1)...)
		} else if line.text = substitute(withoutToxParents(line.text), e.field); line.text != "" {
			lines = append(lines, line)
		}
		if len(lines) > maxRows {
			break
		}
	}
	return lines
}

// withoutToxParents shortens a path such as {envdir}/../.., since no stage has the folders that tox makes.
func withoutToxParents(line string) string {
	for _, step := range [][2]string{
		{"{envtmpdir} {env_tmp_dir} {envlogdir} {env_log_dir} {envbindir} {env_bin_dir}", "{envdir}"},
		{"{envdir} {env_dir} {temp_dir}", "{toxworkdir}"},
		{"{toxworkdir} {work_dir}", "{toxinidir}"},
	} {
		for folder := range strings.FieldsSeq(step[0]) {
			line = strings.ReplaceAll(line, folder+"/..", step[1])
		}
	}
	return line
}

// matches evaluates a condition on factors, such as "py311,lint-!old".
func (e toxEnvironment) matches(condition string) bool {
	factors := strings.Split(e.name, "-")
	return slices.ContainsFunc(expandBraces(condition), func(alternative string) bool {
		return !slices.ContainsFunc(strings.Split(alternative, "-"), func(factor string) bool {
			factor, negated := strings.CutPrefix(factor, "!")
			return slices.Contains(factors, factor) == negated
		})
	})
}

func (e toxEnvironment) field(name, rest string) string {
	if reference, ok := strings.CutPrefix(name+":"+rest, "["); ok {
		section, key, _ := strings.Cut(strings.TrimSuffix(reference, ":"), "]")
		return strings.Join(textsOf(e.toxConfig[section][strings.ReplaceAll(key, "_", "")]), " ")
	}
	switch strings.ReplaceAll(name, "_", "") {
	case "posargs":
		return cmp.Or(ShellLine(e.posargs), rest)
	case "toxinidir", "toxroot":
		return e.absolute()
	case "envpython", "basepython":
		return "python"
	case "envname":
		return e.name
	case "envtmpdir", "envlogdir", "toxworkdir", "workdir", "tempdir", "envdir":
		return path.Join(e.absolute(), ".tox")
	case "envsitepackagesdir": // The project is installed where its sources are.
		return e.sources
	case "envbindir":
		return "/usr/bin" // so that the program is looked for by its name
	case "env":
		variable, fallback, _ := strings.Cut(rest, ":")
		return cmp.Or(e.env[variable], fallback)
	case "tty":
		_, withoutTerminal, _ := strings.Cut(rest, ":")
		return withoutTerminal
	case "/":
		return "/"
	}
	return unreadMark
}

func textsOf(lines []sourceLine) []string {
	var texts []string
	for _, line := range lines {
		texts = append(texts, line.text)
	}
	return texts
}

func (e toxEnvironment) commands(r *Reader) []*Check {
	texts := func(key string) []string { return textsOf(e.setting(key)) }
	words := func(key string) []string { return expandBraces(strings.Join(texts(key), ",")) }
	isTrue := func(lines []string) bool { return strings.EqualFold(strings.Join(lines, ""), "true") }
	env := pythonEnvironment{
		extras: words("extras"), groups: words("dependencygroups"),
		skipsProject: isTrue(texts("skipinstall")) || hasAny(texts("package"), "skip") ||
			isTrue(textsOf(e.lines("tox", "skipsdist", 0))) && !isTrue(texts("usedevelop")),
		isEditable: isTrue(texts("usedevelop")) || hasAny(texts("package"), "editable editable-legacy"),
	}
	env.usesSdist = !env.skipsProject && !env.isEditable && !hasAny(texts("package"), "wheel external")
	env.isLocked = hasAny(texts("runner"), "uv-venv-lock-runner") && !hasAny(texts("uvsynclocked"), "false False") &&
		!hasAny(words("uvsyncflags"), "--frozen") && e.env["UV_FROZEN"] == ""
	for _, requirement := range texts("deps") {
		env.requirements = append(env.requirements, pipArguments(requirement)...)
	}
	for _, file := range texts("constraints") {
		env.requirements = append(env.requirements, "-c", file)
	}
	s := e.scope
	s.hint = roleOfName(e.name)
	s.job, s.depth = s.job+" tox "+e.name, s.depth+1
	for _, assignment := range texts("setenv") {
		name, value, _ := strings.Cut(assignment, "=")
		s = s.withEnv(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	inner := s.in(strings.Join(texts("changedir"), ""))
	var commands []*Check
	for _, line := range slices.Concat(e.setting("commandspre"), e.setting("commands"), e.setting("commandspost")) {
		inner.source = line.at
		if inverted, found := strings.CutPrefix(line.text, "!"); found {
			line.text = "! " + inverted
		}
		commands = append(commands, r.recipeLine(inner, line.text)...)
	}
	passesCI := slices.ContainsFunc(SplitList(strings.Join(texts("passenv"), " ")), func(pattern string) bool {
		matches, _ := path.Match(strings.ToUpper(pattern), "CI")
		return matches
	})
	for _, c := range commands {
		c.HidesCI = c.Role == RoleTest && !passesCI && s.env["CI"] == e.env["CI"]
	}
	if commands == nil || isTrue(texts("ignoreoutcome")) {
		return nil
	}
	s.source = commands[0].Source
	return env.provide(s, commands)
}
