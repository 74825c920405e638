package declared

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A pythonEnvironment is what tox, nox or Hatch would install before it runs commands.
type pythonEnvironment struct {
	// requirements are arguments of pip install.
	requirements, extras, groups []string
	skipsProject                 bool
	// isEditable and usesSdist say how it installs the project. With neither, it builds a wheel from the sources.
	isEditable, usesSdist bool
	// isLocked is [Check.IsLocked].
	isLocked bool
}

// provide returns the commands, after one that installs what they need. Where that is
// only tools, each command fetches them itself and so stays apart from the project's packages.
func (e pythonEnvironment) provide(s scope, commands []*Check) []*Check {
	isPlain := !slices.ContainsFunc(e.requirements, func(arg string) bool {
		return strings.ContainsAny(arg[:min(1, len(arg))], "-.")
	})
	runsTests := slices.ContainsFunc(commands, func(c *Check) bool { return c.Role == RoleTest })
	installsMore := slices.ContainsFunc(commands, func(c *Check) bool { return c.Is("pip", "install") })
	argv := append([]string{"pip", "install"}, e.requirements...)
	if e.isEditable && (e.extras != nil || !e.skipsProject) {
		argv = append(argv, "-e")
	}
	switch {
	case e.skipsProject && isPlain && e.groups == nil && e.requirements != nil && !runsTests && !installsMore:
		for _, c := range commands {
			if c.Fetch.Manager == "" {
				c.Fetch = Packages{Manager: "pip", Names: e.requirements}
			}
		}
	case e.extras != nil:
		argv = append(argv, ".["+strings.Join(e.extras, ",")+"]")
	case !e.skipsProject:
		argv = append(argv, ".")
	}
	for _, group := range e.groups {
		argv = append(argv, "--group", group)
	}
	install := s.check(argv, "")
	install.Tool, install.Role, install.Isolates = install.Argv, RoleInstall, runsTests
	install.InstallsSdist, install.IsLocked = e.usesSdist, e.isLocked
	return append([]*Check{install}, commands...)
}

// hatch follows "hatch run [ENV:]SCRIPT" and "hatch test".
func (r *Reader) hatch(s scope, c *Check, args []string) bool {
	file := r.nearest(s.dir, "hatch.toml", "pyproject.toml")
	root := r.toml(file)
	envs := root.get("envs")
	if envs.value == nil {
		envs = root.get("tool", "hatch", "envs")
	}
	name := cmp.Or(append(OptionValues(args, "-e", "--env"), s.env["HATCH_ENV"], "default")...)
	var call []string
	if args = operands(args, "-e --env"); len(args) > 0 && args[0] == "env" { // as in "hatch env run"
		args = args[1:]
	}
	switch {
	case len(args) > 1 && args[0] == "run":
		if call = slices.Clone(operands(args[1:], "-e --env -i --include -x --exclude")); len(call) == 0 {
			return false
		}
		if env, script, found := strings.Cut(call[0], ":"); found {
			name, call[0] = env, script
		}
	case len(args) > 0 && args[0] == "test":
		name, call = "hatch-test", []string{"pytest"}
	default:
		return false
	}
	name, _, _ = strings.Cut(name, ".") // a row of the environment's matrix
	setting := func(keys ...string) table {
		own := envs.get(name)
		if value := own.get(keys...); value.value != nil || name == "hatch-test" || own.get("detached").value == true {
			return value
		}
		return envs.get(cmp.Or(own.get("template").text(), "default")).get(keys...)
	}
	s.job += " hatch " + name
	for _, variable := range setting("env-vars").keys() {
		s = s.withEnv(variable, s.fillHatchFields(file, setting("env-vars", variable).text(), ""))
	}
	env := pythonEnvironment{
		requirements: append(setting("dependencies").texts(), setting("extra-dependencies").texts()...),
		extras:       setting("features").texts(), groups: setting("dependency-groups").texts(),
		skipsProject: setting("detached").value == true || setting("skip-install").value == true,
		isEditable:   setting("dev-mode").value != false,
	}
	for i, requirement := range env.requirements {
		env.requirements[i] = s.asLocalPath(s.fillHatchFields(file, requirement, ""))
	}
	if name == "hatch-test" {
		env.requirements = append(env.requirements, "pytest", "pytest-mock")
	}
	if setting("type").text() == "pip-compile" {
		lock := "requirements/requirements-" + name + ".txt"
		if name == "default" {
			lock = "requirements.txt"
		}
		lock = strings.ReplaceAll(cmp.Or(setting("lock-filename").text(), lock), "{env_name}", name)
		if pins := pinsIn(r.text(path.Join(path.Dir(file), lock))); pins != nil {
			env.requirements = pins
		}
	}
	scripts := func(name string) []string { return setting("scripts", name).texts() }
	c.Calls = env.provide(s, r.hatchScript(s, file, scripts, ShellLine(call), nil))
	return true
}

// pinsIn returns the exact versions that a file of requirements asks for.
func pinsIn(requirements string) []string {
	return regexp.MustCompile(`(?m)^[\w.\[\],-]+==[^\s;]+(?: *;[^\\#\n]*[^\\#\s])?`).FindAllString(requirements, -1)
}

// hatchScript reads a line whose first word may be another script. Those in open are being read already.
func (r *Reader) hatchScript(s scope, file string, scripts func(string) []string, line string, open []string) []*Check {
	name, args := cutWord(line)
	if scripts(name) == nil || slices.Contains(open, name) {
		return r.recipeLine(s, line)
	}
	var checks []*Check
	s = s.task(name, file, lineOf(r.text(file), "\n"+name+" =")+1)
	for _, inner := range scripts(name) {
		if inner = s.fillHatchFields(file, inner, args); r.step(s.source, s.depth) {
			checks = append(checks, r.hatchScript(s, file, scripts, inner, append(open, name))...)
		}
	}
	return checks
}

// fillHatchFields replaces the fields in a setting of a file. The arguments are those of its script, if it is one.
func (s scope) fillHatchFields(file, text, args string) string {
	return substitute(text, func(field, rest string) string {
		root := path.Join(rootMark, path.Dir(file))
		switch name, fallback, hasFallback := strings.Cut(rest, ":"); {
		case field == "args":
			return cmp.Or(args, rest)
		case field == "root" && rest == "uri":
			return "file://" + root
		case field == "root" && (rest == "" || rest == "real"):
			return root
		case field == "/":
			return "/"
		case field == "env" && (hasFallback || s.env[name] != ""):
			return cmp.Or(s.env[name], fallback)
		}
		return unreadMark
	})
}

// asLocalPath turns a requirement such as "core[cli] @ file:///project/core" into "./core[cli]".
func (s scope) asLocalPath(requirement string) string {
	name, place, _ := strings.Cut(requirement, "@")
	dir, isLocal := strings.CutPrefix(strings.TrimSpace(place), "file://"+rootMark)
	if !isLocal {
		return requirement
	}
	if _, extras, found := strings.Cut(name, "["); found {
		dir += "[" + strings.TrimSpace(extras)
	}
	return s.relative(rootMark + dir)
}

// substitute replaces each {field:default} of tox and Hatch, the innermost first.
func substitute(text string, value func(field, rest string) string) string {
	for range 100 {
		end := strings.Index(text, "}")
		start := strings.LastIndex(text[:max(0, end)], "{")
		if start < 0 || len(text) > maxValueBytes {
			break
		}
		field, rest, _ := strings.Cut(text[start+1:end], ":")
		text = text[:start] + value(field, rest) + text[end+1:]
	}
	return text
}

// pyprojectTask follows a task of Poe the Poet or Taskipy, or a script of PDM or Pipenv.
func (r *Reader) pyprojectTask(s scope, c *Check, call []string) bool {
	manifest, keys, runner := "pyproject.toml", []string{"tool", "pdm", "scripts"}, "pdm run "
	switch {
	case c.Tool[0] == "poe":
		keys, runner = []string{"tool", "poe", "tasks"}, "poe "
	case c.Tool[0] == "task":
		keys, runner = []string{"tool", "taskipy", "tasks"}, "task "
	case c.Argv[0] == "pipenv":
		manifest, keys = "Pipfile", []string{"scripts"}
	}
	file := r.nearest(s.dir, manifest)
	tasks := r.toml(file).get(keys...)
	if call = operands(call, ""); len(call) == 0 || tasks.get(call[0]).value == nil {
		return false
	}
	task := tasks.get(call[0])
	s = s.task(call[0], file, lineOfTask(r.text(file), keys[len(keys)-1], call[0]))
	s = withTableEnv(s, task.get("env")).in(cmp.Or(task.get("cwd").text(), task.get("working_dir").text()))
	var steps []table
	for key := range strings.FieldsSeq("deps sequence parallel composite ref") {
		steps = append(steps, task.get(key).list()...)
	}
	if _, isList := task.value.([]any); isList {
		steps = task.list()
	}
	itemType := cmp.Or(task.get("default_item_type").text(), "ref")
	callsPython := func(step table) bool { return cmp.Or(step.get("script").text(), step.get("call").text()) != "" }
	for _, arg := range task.get("args").list() {
		s = s.withEnv(arg.get("name").text(), arg.get("default").text())
	}
	parsesArguments := task.get("args").value != nil && len(call) > 1
	if itemType == "script" || parsesArguments || callsPython(task) || slices.ContainsFunc(steps, callsPython) {
		return false
	}
	for _, step := range steps {
		other := runner + cmp.Or(step.text(), step.get("ref").text())
		if itemType != "ref" && step.text() != "" {
			other = step.text()
		}
		line := cmp.Or(step.get("cmd").text(), step.get("shell").text(), other)
		c.Calls = append(c.Calls, r.script(s, line)...)
	}
	if line := cmp.Or(task.text(), strings.Join(task.get("cmd").texts(), " "), task.get("shell").text()); line != "" {
		c.Calls = append(c.Calls, r.script(s, strings.TrimSpace(line)+" "+ShellLine(call[1:]))...)
	}
	return c.Calls != nil
}
