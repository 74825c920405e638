package python

import (
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// A request is all that is wanted of the installer.
type request struct {
	extras, groups []string
	// options are for the manager.
	options []string
	// pip holds the arguments of each "pip install", in order.
	pip [][]string
	// project says that CI installs the project itself, and wheel that it does not make it editable.
	project, wheel bool
}

// installLines returns the lines of install.sh that fill the environment.
func (b *build) installLines(manager string, sets []requirementSet, missing []string) []string {
	var r request
	var own, apart []string
	for _, s := range sets {
		switch {
		case s.extra != "" && (manager != "" || b.isPackage() && (s.requirements == nil || !b.ciPreparesTests())):
			r.extras = kit.Union(r.extras, []string{s.extra})
		case s.group != "":
			r.groups = kit.Union(r.groups, []string{s.group})
		case s.file != "" && manager == "" && (strings.Contains(b.Read(s.file), "--hash=") || b.pinsItself(s.file)):
			apart = append(apart, "-r", s.file) // Beside these, pip refuses what has no hash, or the project.
		case s.file != "" && manager == "":
			own = append(own, "-r", s.file)
		case s.file == "":
			own = append(own, s.requirements...)
		}
	}
	r.pip = [][]string{own}
	for _, c := range slices.Concat(b.installs, b.commands) {
		start, pins := len(r.pip), b.unsharedPins(c)
		b.follow(&r, manager, c)
		for i := start; i < len(r.pip); i++ {
			r.pip[i] = slices.DeleteFunc(r.pip[i], func(arg string) bool { return slices.Contains(pins, arg) })
		}
	}
	r.pip = append(r.pip, missing)
	r.project = r.project || b.isPackage() && slices.ContainsFunc(slices.Concat(r.pip...), b.listsItself)
	if b.isPackage() && slices.ContainsFunc(slices.Concat(r.pip...), b.pinsItself) {
		// The checks are for this code, and not for a release of it.
		r.pip = append(r.pip, []string{"--no-deps", "-e", "."})
	}
	lines := b.managerLines(manager, r)
	if manager == "" {
		r.pip[0] = append(r.pip[0], b.pipArguments(r)...)
	}
	for _, args := range append([][]string{apart}, r.pip...) {
		if len(args) > 0 {
			lines = append(lines, declared.ShellLine(append([]string{"install"}, args...)))
		}
	}
	return lines
}

// managerLines returns the lines that have a manager install the project's dependencies.
func (b *build) managerLines(manager string, r request) []string {
	switch manager {
	case "uv":
		if b.refusesStaleUVLock() {
			r.options = kit.Union(r.options, []string{"--locked"})
		}
		if b.listsTestPackages() {
			r.options = append(r.options, "--no-default-groups")
		}
		return []string{"uv sync --inexact --all-packages " + r.selection("--extra", "--group")}
	case "poetry":
		if b.listsTestPackages() && r.groups == nil {
			r.options = append(r.options, "--only=main")
		}
		return []string{"poetry install --no-interaction " + r.selection("--extras", "--with")}
	case "pdm":
		if !b.pdmChoosesGroups() {
			// Unless it is given a development group, it installs them all.
			r.groups = slices.DeleteFunc(slices.Clone(r.groups), b.isDevelopmentGroup)
		}
		return []string{"pdm install --frozen-lockfile " + r.selection("--group", "--group")}
	case "pipenv":
		return b.pipenvLines()
	}
	return nil
}

// pdmChoosesGroups reports whether CI installs with PDM, and names a development group each time.
func (b *build) pdmChoosesGroups() bool {
	installs := slices.DeleteFunc(slices.Clone(b.installs), func(c *declared.Check) bool {
		return !c.Is("pdm", "install") && !c.Is("pdm", "sync")
	})
	namesNone := func(c *declared.Check) bool {
		names := strings.Join(declared.OptionValues(c.Tool, "--group", "-G", "-dG"), ",")
		return !slices.ContainsFunc(declared.SplitList(names), b.isDevelopmentGroup)
	}
	return len(installs) > 0 && !slices.ContainsFunc(installs, namesNone)
}

func (b *build) isDevelopmentGroup(group string) bool {
	return b.Project.Extras[group] == nil && group != ":all"
}

// pipenvLines refuse a stale lock file, unless CI installs with Pipenv and does not.
func (b *build) pipenvLines() []string {
	uses := func(c *declared.Check) bool { return c.Is("pipenv") }
	isStrict := func(c *declared.Check) bool {
		return c.Is("pipenv", "verify") || c.Is("pipenv") && slices.Contains(c.Tool, "--deploy") ||
			c.Is("pipenv") && c.MustNotEdit(b.Path("Pipfile.lock"))
	}
	switch {
	case !b.Has("Pipfile.lock"):
		return []string{"pipenv install --dev --skip-lock"}
	case slices.ContainsFunc(b.installs, uses) && !slices.ContainsFunc(b.Commands(), isStrict):
		return []string{"pipenv sync --dev"}
	}
	return []string{"pipenv verify", "pipenv sync --dev"}
}

// refusesStaleUVLock reports whether a job of CI's fails on such a file. One that first brings it up to date does not.
func (b *build) refusesStaleUVLock() bool {
	isUpdated := map[string]bool{}
	for _, c := range b.Declared() {
		isUv := c.Argv != nil && c.Argv[0] == "uv"
		isLocked := isUv && (slices.Contains(c.Argv, "--locked") || c.Env["UV_LOCKED"] != "") || c.IsLocked
		updates := isUv && rewritesUVLock(c)
		if isLocked && !isUpdated[c.CIJob()] || updates && c.MustNotEdit(b.Path("uv.lock")) && b.Has("uv.lock") {
			return true
		}
		if updates && c.Argv[1] == "sync" && !slices.Contains(c.Argv, "--check") {
			isUpdated[c.CIJob()] = true
		}
	}
	return false
}

// rewritesUVLock reports whether a command of uv's brings the lock file up to date.
func rewritesUVLock(c *declared.Check) bool {
	return len(c.Argv) > 1 && kit.IsAmong("sync run lock", c.Argv[1]) && c.Env["UV_FROZEN"] == "" &&
		!slices.Contains(c.Argv, "--frozen") && !slices.Contains(c.Argv, "--no-sync")
}

// isItself reports whether a requirement names the project. pip would take that from the index if it were not there.
func (b *build) isItself(requirement string) bool {
	return b.Project.Name != "" && declared.RequirementName(requirement) == declared.RequirementName(b.Project.Name)
}

// ownRequirement returns the line of a file of requirements that names the project, or "".
func (b *build) ownRequirement(file string) string {
	if b.Project.Name == "" || !strings.HasSuffix(file, ".txt") {
		return ""
	}
	for line := range strings.Lines(b.Read(file)) {
		if line = strings.TrimSpace(line); b.isItself(line) {
			return line
		}
	}
	return ""
}

func (b *build) listsItself(file string) bool { return b.ownRequirement(file) != "" }

// pinsItself reports whether a file of requirements asks for a release of the project, as one for its manual may.
func (b *build) pinsItself(file string) bool { return strings.Contains(b.ownRequirement(file), "==") }

// selection returns the options that ask a manager for the extras and groups.
func (r request) selection(extra, group string) string {
	words := slices.Clone(r.options)
	if slices.Contains(words, "--locked") {
		words = slices.DeleteFunc(words, func(word string) bool { return word == "--frozen" })
	}
	for _, name := range r.extras {
		if !slices.Contains(words, "--all-extras") {
			words = append(words, extra, name)
		}
	}
	for _, name := range r.groups {
		if !slices.Contains(words, "--all-groups") {
			words = append(words, group, name)
		}
	}
	return declared.ShellLine(words)
}

// pipArguments asks pip for the project, and for what it cannot find by itself.
func (b *build) pipArguments(r request) []string {
	var args []string
	for _, name := range r.groups {
		args = append(args, b.group(name, map[string]bool{})...)
	}
	// The install is editable, so that it need not be repeated after each edit.
	switch {
	case b.ciPreparesTests() && !r.project && r.extras == nil: // It may be no package that pip can build.
	case !b.isPackage() && !r.project:
		args = append(args, b.Project.Dependencies...)
	case r.extras != nil:
		args = append(args, "-e", ".["+strings.Join(r.extras, ",")+"]")
	default:
		args = append(args, "-e", ".")
	}
	return append(args, b.poetryRequirements()...)
}

// follow adds to a request what one of CI's commands asks for.
func (b *build) follow(r *request, manager string, c *declared.Check) {
	if c.Is("pip", "install") || c.Is("uv", "pip", "install") || c.Is("uv", "pip", "sync") {
		b.followPip(r, c)
		return
	}
	if c.Is("pip-sync") {
		b.followPip(r, &declared.Check{Tool: append([]string{"pip"}, c.Tool...), Dir: c.Dir})
	}
	r.project = r.project || c.Is("python", "setup.py") && c.Role == declared.RoleInstall
	if c.Is("mypy") && slices.Contains(c.Tool, "--install-types") {
		r.pip = append(r.pip, b.stubs())
	}
	if c.Argv[0] != manager && c.Argv[0] != "uv" {
		return
	}
	options := c.Argv
	if c.Role != declared.RoleInstall {
		options = c.Argv[:len(c.Argv)-len(c.Tool)]
	}
	list := func(names ...string) []string {
		return declared.SplitList(strings.Join(declared.OptionValues(options, names...), ","))
	}
	r.extras = kit.Union(r.extras, list("--extra", "--extras", "-E"))
	r.groups = kit.Union(r.groups, list("--group", "--only-group", "-G", "-dG"))
	if c.Argv[0] != "uv" {
		r.groups = kit.Union(r.groups, slices.DeleteFunc(list("--with", "--only"), func(group string) bool {
			return group == "main"
		}))
	} else {
		with := []string{"pip", "install"}
		for _, file := range declared.OptionValues(options, "--with-requirements") {
			with = append(with, "-r", file)
		}
		with = append(with, declared.OptionValues(options, "--with", "--with-editable")...)
		b.followPip(r, &declared.Check{Tool: with, Dir: c.Dir})
	}
	for _, option := range options {
		const passedOn = "--locked --frozen --all-extras --all-groups --no-root --no-self"
		if c.Argv[0] == manager && kit.IsAmong(passedOn, option) {
			r.options = kit.Union(r.options, []string{option})
		}
	}
}

// stubs returns the packages that "mypy --install-types" would download for the most common dependencies.
func (b *build) stubs() []string {
	const untyped = `requests pyyaml python-dateutil pytz setuptools six toml tabulate docutils markdown pygments
		protobuf psutil colorama cachetools jsonschema simplejson mock tqdm paramiko python-slugify`
	var stubs []string
	for name := range strings.FieldsSeq(untyped) {
		if b.requires(name) {
			stubs = append(stubs, "types-"+name)
		}
	}
	return stubs
}

// ciTools serve CI, and no check.
const ciTools = `pip tox tox-gh-actions tox-gh tox-uv nox hatch poetry pipenv pdm uv pre-commit coveralls codecov twine
	virtualenv`

// pipOptionsOfMachine take a value, and say where CI installs from or to.
const pipOptionsOfMachine = `--target -t --python --prefix -f --find-links -i --index-url --extra-index-url
	-p --resolution --only-binary --no-binary --upgrade-strategy`

func (b *build) followPip(r *request, c *declared.Check) {
	dir, _ := b.Rel(c.Dir)
	var args []string
	rest := c.Tool[2:]
	if c.Is("uv") {
		rest = c.Tool[3:]
	}
	rest = splitOptions(rest)
	isFolder := func(place string) bool { return !strings.Contains(place, "://") }
	if b.isPackage() && slices.ContainsFunc(declared.OptionValues(rest, "-f", "--find-links"), isFolder) {
		r.project, r.wheel = true, true // CI has built it there.
	}
	editables := declared.OptionValues(rest, "-e", "--editable", "-ve", "-Ue", "-qe")
	for ; len(rest) > 0; rest = rest[1:] {
		arg, value := rest[0], rest[min(1, len(rest)-1)]
		place, extras, _ := strings.Cut(arg, "[")
		extras, _, _ = strings.Cut(extras, "]")
		switch {
		case arg == "-r" && path.Join(dir, value) == "pyproject.toml": // Only uv reads requirements there.
			args, rest = append(args, b.Project.Dependencies...), rest[1:]
		case arg == "--extra":
			args, rest = append(args, b.Project.Extras[value]...), rest[min(1, len(rest)-1):]
		case arg == "--all-extras":
			for _, name := range slices.Sorted(maps.Keys(b.Project.Extras)) {
				args = append(args, b.Project.Extras[name]...)
			}
		case kit.IsAmong("-r --requirement -c --constraint", arg):
			rest = rest[min(1, len(rest)-1):]
			if file := path.Join(dir, value); b.Has(file) && !b.needsToken(file) {
				args = append(args, arg, file)
			}
		case arg == "--group":
			group := strings.TrimPrefix(value, "pyproject.toml:")
			r.groups, rest = kit.Union(r.groups, []string{group}), rest[min(1, len(rest)-1):]
		case kit.IsAmong(pipOptionsOfMachine, arg):
			rest = rest[min(1, len(rest)-1):]
		case strings.HasPrefix(arg, "-"),
			kit.IsAmong(ciTools, declared.RequirementName(arg)):
		case namesBuild(arg):
			r.project, r.wheel = true, true
		case isComputed(arg):
		case strings.HasSuffix(arg, ".txt"):
			args = append(args, "-r", path.Join(dir, arg))
		case path.Join(dir, place) == ".", b.isPackage() && b.isItself(arg):
			r.project, r.wheel = true, !slices.Contains(editables, arg)
			r.extras = kit.Union(r.extras, declared.SplitList(extras))
		case b.Sub(path.Join(dir, place)).Has("pyproject.toml", "setup.py"):
			args = append(args, "-e", "./"+path.Join(dir, arg))
		default:
			args = append(args, arg)
		}
	}
	r.pip = append(r.pip, args)
}

// splitOptions puts the value of each option of pip in a word of its own.
func splitOptions(args []string) []string {
	var words []string
	for _, arg := range args {
		switch name, value, isJoined := strings.Cut(arg, "="); {
		case isJoined && kit.IsAmong("--requirement --constraint --group --extra --editable", name):
			words = append(words, name, value)
		case len(arg) > 2 && kit.IsAmong("-r -c -e", arg[:2]):
			words = append(words, arg[:2], arg[2:])
		case arg == "-Ur":
			words = append(words, "-r")
		default:
			words = append(words, arg)
		}
	}
	return words
}

// ciPreparesTests reports whether CI runs the tests after an install that says what they need.
func (b *build) ciPreparesTests() bool {
	return slices.ContainsFunc(b.commands, func(test *declared.Check) bool {
		prepares := func(c *declared.Check) bool {
			isNeeded := func(arg string) bool {
				return !strings.HasPrefix(arg, "-") && !kit.IsAmong(ciTools+" install setuptools wheel", arg)
			}
			isPip := c.Is("pip") && slices.ContainsFunc(c.Tool[1:], isNeeded)
			return c.Job == test.Job && (isPip || kit.IsAmong(managers, c.Tool[0]))
		}
		return test.Role == declared.RoleTest && (test.Argv[0] == "uv" || slices.ContainsFunc(b.installs, prepares))
	})
}

// namesBuild reports whether an argument of pip's is a distribution that CI has built, or a search for one.
func namesBuild(arg string) bool {
	return strings.HasSuffix(arg, ".whl") || isSdist(arg) || strings.HasPrefix(arg, "dist/") ||
		isComputed(arg) && (strings.Contains(arg, ".whl") || strings.Contains(arg, " dist"))
}

// isComputed reports whether only a shell can tell what an argument is.
func isComputed(arg string) bool { return strings.ContainsAny(arg, "$`") }

// nameUnknownPackages names the installs that the fetch cannot repeat. A linter may then lack a plugin, and pass.
func (b *build) nameUnknownPackages() {
	isUnknown := func(arg string) bool { return isComputed(arg) && !namesBuild(arg) }
	for _, c := range b.installs {
		isConda := kit.IsAmong("conda mamba micromamba", c.Tool[0]) &&
			slices.ContainsFunc(c.Tool, func(word string) bool { return kit.IsAmong("install create update", word) })
		usesPip := c.Is("pip", "install") || c.Is("uv", "pip", "install")
		if isConda || !c.Is("pip") && c.ForEachFile().Is("pip") || usesPip && slices.ContainsFunc(c.Tool, isUnknown) {
			b.result.Note(c, declared.UnknownPackages)
		}
	}
}
