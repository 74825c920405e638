package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A toxConfig holds the lines of each setting, by section and then by key. Keys have no underscores.
type toxConfig map[string]map[string][]sourceLine

// tox follows the environments that a tox command runs. It never runs tox, which would need the network.
func (r *Reader) tox(s scope, c *Check, args []string) bool {
	config, dir := r.toxConfig(s, args)
	if config == nil {
		c.Role, c.Obstacle = RoleTest, cmp.Or(c.Obstacle, "verify cannot find its settings")
		return true
	}
	if hasAny(args, "--notest") || len(args) > 0 && isAmong("list l config c exec e", args[0]) {
		c.Role = RoleInstall
		return true
	}
	var posargs []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, posargs = args[:i], args[i+1:]
	}
	asked := append(OptionValues(args, "-e"), s.env["TOXENV"])
	for _, arg := range args {
		if joined, ok := strings.CutPrefix(arg, "-e"); ok && !strings.HasPrefix(joined, "=") {
			asked = append(asked, joined)
		}
	}
	asksUnknown := unknownIn(strings.Join(slices.Concat(asked, OptionValues(args, "-f")), "")) != ""
	asked = append(config.completed(asked), config.selected(args)...)
	s.dir = dir
	sources := s.absolute()
	if r.exists(s.resolve("src")) {
		sources += "/src"
	}
	var rows []jobRun
	for _, name := range config.environments(strings.Join(asked, ",")) {
		env := toxEnvironment{toxConfig: config, name: name, posargs: posargs, scope: s, sources: sources}
		rows = append(rows, jobRun{[]string{name}, env.commands(r)})
	}
	if c.Calls = oneRow(s, "tox", rows); c.Calls == nil {
		c.Role, c.Obstacle = RoleTest, cmp.Or(c.Obstacle, "verify cannot work out its commands")
	} else if asksUnknown {
		c.Obstacle = s.obstacle
	}
	return true
}

// withoutToxPackage drops the option that gives tox a wheel to test, whose name only a shell can find.
// The project is installed from its sources.
func withoutToxPackage(words []*syntax.Word) []*syntax.Word {
	i := slices.IndexFunc(words, func(word *syntax.Word) bool { return word.Lit() == "--installpkg" })
	isTox := func(word *syntax.Word) bool { return path.Base(word.Lit()) == "tox" }
	if i < 0 || i+1 == len(words) || !slices.ContainsFunc(words[:i], isTox) {
		return words
	}
	return slices.Concat(words[:i], words[i+2:])
}

func (r *Reader) toxConfig(s scope, args []string) (config toxConfig, dir string) {
	given := OptionValues(args, "-c", "--conf")
	for _, name := range append(given, "tox.ini", "setup.cfg", "pyproject.toml", "tox.toml") {
		file := r.nearest(s.dir, name)
		switch path.Ext(file) {
		case "":
			continue
		case ".toml":
			config = r.toxFromTOML(file)
		default:
			config = parseINI(file, r.text(file), 0)
		}
		if config["testenv"] != nil || config["tox"] != nil || strings.HasPrefix(name, "tox.") && len(config) > 0 {
			return config, path.Dir(file)
		}
	}
	return nil, ""
}

func parseINI(file, text string, offset int) toxConfig {
	config := toxConfig{}
	var section, key string
	for _, line := range logicalLines(file, text) {
		line.at.Line += offset
		content, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(line.text, "\\\n", " ")), " #")
		switch {
		case content == "" || content[0] == '#' || content[0] == ';':
			continue
		case line.text[0] == '[':
			section = strings.TrimPrefix(strings.Trim(content, "[]"), "tox:")
			continue
		case line.text[0] != ' ' && line.text[0] != '\t':
			end := strings.IndexAny(content+"=", "=:")
			key, content = content[:end], content[min(end+1, len(content)):]
		}
		config.add(section, key, sourceLine{strings.TrimSpace(content), line.at})
	}
	return config
}

// add gives a line to a setting of each section that a name such as testenv:{lint,docs} stands for.
func (c toxConfig) add(sections, key string, line sourceLine) {
	key = strings.ReplaceAll(strings.TrimSpace(key), "_", "")
	for _, section := range expandBraces(sections) {
		if c[section] == nil {
			c[section] = map[string][]sourceLine{}
		}
		c[section][key] = append(c[section][key], line)
	}
}

// toxFromTOML reads tox's TOML settings as the lines that tox.ini would have.
func (r *Reader) toxFromTOML(file string) toxConfig {
	root, text := r.toml(file), r.text(file)
	if path.Base(file) == "pyproject.toml" {
		root = root.get("tool", "tox")
	}
	if legacy := root.get("legacy_tox_ini").text(); legacy != "" {
		return parseINI(file, legacy, lineOf(text, "legacy_tox_ini"))
	}
	config := toxConfig{}
	add := func(section, header string, settings table) {
		line := sourceLine{}
		line.at.Path, line.at.Line = file, lineOf(text, header+"]")
		for _, key := range settings.keys() {
			for _, line.text = range toxLines(key, settings.get(key)) {
				config.add(section, key, line)
			}
		}
	}
	add("tox", "tox", root)
	for _, version := range root.get("gh", "python").keys() {
		config.add("gh", "python", sourceLine{text: strings.Join(root.get("gh", "python", version).texts(), ",")})
	}
	add("testenv", "env_run_base", root.get("env_run_base"))
	for _, name := range root.get("env").keys() {
		add("testenv:"+name, "env."+name, root.get("env", name))
	}
	return config
}

func toxLines(key string, value table) []string {
	var lines []string
	switch {
	case value.value == true:
		return []string{"true"}
	case value.value == false:
		return []string{"false"}
	case key == "set_env":
		for _, name := range value.keys() {
			setting := value.get(name) // A table reads a variable, which CI is taken not to set.
			lines = append(lines, name+"="+cmp.Or(setting.text(), setting.get("default").text(), unreadMark))
		}
	case strings.HasPrefix(key, "commands"):
		for _, command := range value.list() {
			var words []string
			for _, word := range command.list() {
				switch text := word.text(); {
				case word.get("replace").text() == "posargs":
					words = append(words, "{posargs:"+strings.Join(word.get("default").texts(), " ")+"}")
				case toxReference(word) != "":
					words = append(words, toxReference(word))
				case strings.Contains(text, "{") && !strings.ContainsAny(text, `("'`) || text == "":
					words = append(words, cmp.Or(text, unreadMark))
				default:
					words = append(words, ShellLine([]string{text}))
				}
			}
			lines = append(lines, strings.Join(words, " "))
		}
	default:
		lines = value.texts()
		for _, item := range value.list() {
			lines = append(lines, strings.Fields(toxReference(item))...)
		}
	}
	return lines
}

// toxReference spells as in tox.ini a table that stands for another setting. For any other value it returns "".
func toxReference(value table) string {
	if value.get("replace").text() != "ref" {
		return ""
	}
	section, key := "testenv:"+value.get("env").text(), value.get("key").text()
	if of := value.get("of").texts(); len(of) > 1 {
		section, key = "testenv:"+of[len(of)-2], of[len(of)-1]
	}
	return "{[" + strings.TrimSuffix(section, ":env_run_base") + "]" + key + "}"
}

// expandBraces returns the names in "py{311,312}-a, lint".
func expandBraces(list string) []string {
	var names []string
	for queue := splitArguments(list); len(queue) > 0 && len(names)+len(queue) < 4*maxRows; queue = queue[1:] {
		before, rest, found := strings.Cut(queue[0], "{")
		if !found {
			names = append(names, strings.Fields(before)...)
			continue
		}
		choices, after, _ := strings.Cut(rest, "}")
		var expanded []string
		for choice := range strings.SplitSeq(choices, ",") {
			expanded = append(expanded, before+strings.TrimSpace(choice)+after)
		}
		queue = slices.Insert(queue, 1, expanded...)
	}
	return names
}

// selected returns the environments that have the factors given with -f, or a label given with -m.
func (c toxConfig) selected(args []string) []string {
	var names []string
	for _, factors := range OptionValues(args, "-f") {
		names = append(names, c.withFactors(factors)...)
	}
	for _, label := range OptionValues(args, "-m") {
		for _, line := range c["tox"]["labels"] {
			if name, list, _ := strings.Cut(line.text, "="); strings.TrimSpace(name) == label {
				names = append(names, list)
			}
		}
	}
	return names
}

// withFactors returns the listed environments that have some factors, less any that only CI knows.
func (c toxConfig) withFactors(factors string) []string {
	known := knownFactors(factors)
	return slices.DeleteFunc(expandBraces(strings.Join(textsOf(c["tox"]["envlist"]), ",")), func(name string) bool {
		return known == "" || !(toxEnvironment{name: name}).matches(known)
	})
}

// completed replaces a name such as <python>-mypy, whose version only CI knows, with the listed ones that it may be.
func (c toxConfig) completed(asked []string) (names []string) {
	for _, name := range asked {
		listed := slices.DeleteFunc(c.withFactors(name), func(name string) bool { return !c.isVersion(name) })
		if unknownIn(name) == "" || len(listed) == 0 {
			listed = []string{name}
		}
		names = append(names, listed...)
	}
	return names
}

func knownFactors(name string) string {
	name = strings.Replace(name, unknownIn(name), "", 1) // The value's name may have dashes too.
	isUnknown := func(factor string) bool { return strings.Contains(factor, unknownMark) }
	return strings.Join(slices.DeleteFunc(strings.Split(name, "-"), isUnknown), "-")
}

// environments returns those that were asked for, or else the list's, with one for all versions of Python.
func (c toxConfig) environments(asked string) []string {
	names := expandBraces(asked)
	if names == nil || unknownIn(asked) != "" {
		var mapped string
		for _, line := range slices.Concat(c["gh-actions"]["python"], c["gh"]["python"]) {
			mapped += " " + strings.NewReplacer(",", " ", ":", " ", "=", " ").Replace(line.text)
		}
		names = nil
		for _, line := range c["tox"]["envlist"] {
			names = append(names, expandBraces(line.text)...)
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			return mapped != "" && !isAmong(mapped, name) && !hasAny(strings.Split(name, "-"), mapped)
		})
		for name := range strings.FieldsSeq(mapped) { // tox-gh also runs those that the list lacks.
			if c["gh"] != nil && c["testenv:"+name] != nil && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if names == nil {
		return []string{"py"}
	}
	var others []string
	return slices.DeleteFunc(names, func(name string) bool {
		_, factors, _ := strings.Cut(name, "-")
		isRepeat := slices.Contains(others, factors)
		if c.isVersion(name) {
			others = append(others, factors)
		}
		return c.isVersion(name) && isRepeat
	})
}

// isVersion reports whether an environment is the usual one, for some version of Python.
func (c toxConfig) isVersion(name string) bool {
	return strings.Trim(strings.Split(name, "-")[0], "py0123456789.t") == "" && c["testenv:"+name] == nil
}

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
