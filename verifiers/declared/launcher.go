package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A launch is a command with its launchers taken off.
type launch struct {
	scope scope
	// argv lacks only the launchers that set variables or a folder, which are now in scope.
	argv, tool []string
	fetch      Packages
	// requirements are files that list more for fetch.
	requirements []string
	// npx is the package that npx would download if the project lacked it.
	npx string
	// rewritten says that argv lacks a launcher which installs or picks tools. The machine's own stand in.
	rewritten bool
}

// unwrap finds the program that a command is for.
func unwrap(s scope, argv []string) launch {
	l := launch{scope: s, argv: argv, tool: slices.Clone(argv)}
	for len(l.tool) > 0 {
		l.tool[0] = usualName(l.tool[0])
		l.spellAsSubcommand()
		if !l.dropPrefix() && !l.dropToolManager() && !l.dropRunner() {
			break
		}
	}
	return l
}

// usualName returns "python" for ".venv/bin/python3.12", and so on. A script of the project's keeps its path.
func usualName(program string) string {
	dir, name := path.Split(program)
	for installed := range strings.FieldsSeq("node_modules/.bin/ vendor/bin/ env/bin/ /usr/bin/ /usr/local/bin/") {
		if strings.HasSuffix(dir, installed) {
			dir = ""
		}
	}
	if isOfTox, _ := path.Match(".[nt]ox/*/bin/", strings.TrimPrefix(dir, "./")); isOfTox {
		dir = ""
	}
	switch stem := strings.TrimRight(name, "0123456789."); {
	case name == "gradlew" || name == "mvnw":
		return strings.TrimSuffix(name, "w")
	case dir == "/bin/" || strings.HasSuffix(dir, "bin/") && isAmong("rake rspec rubocop rails bundle phpunit", name):
		return name
	case strings.HasSuffix(dir, "bin/") && isAmong(goTools, name):
		return name
	case dir != "":
		return program
	case stem == "python" || stem == "pip":
		return stem
	case name == "py.test":
		return "pytest"
	case name == "pre_commit":
		return "pre-commit"
	case name == "gmake":
		return "make"
	}
	return name
}

// operands returns what follows the leading options. Those in valued take the next word as their value.
func operands(args []string, valued string) []string {
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		option := args[0]
		if args = args[1:]; option == "--" {
			break
		}
		if isAmong(valued, option) && len(args) > 0 {
			args = args[1:]
		}
	}
	return args
}

// SplitList returns the items of a value that has commas or spaces between them.
func SplitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// OptionValues returns the values of an option that has any of these names, as in "-e x" and "--env=x".
func OptionValues(args []string, names ...string) []string {
	var values []string
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return values
		case !slices.Contains(names, name):
		case joined:
			values = append(values, value)
		case i+1 < len(args):
			values = append(values, args[i+1])
		}
	}
	return values
}

// dropPrefix takes off a program that only sets the scene, such as env or time.
func (l *launch) dropPrefix() bool {
	rest := l.tool[1:]
	switch l.tool[0] {
	case "env", "cross-env":
		rest = operands(rest, "-u --unset -C --chdir")
		for _, dir := range OptionValues(l.tool[:len(l.tool)-len(rest)], "-C", "--chdir") {
			l.scope = l.scope.in(dir)
		}
		for ; len(rest) > 0 && strings.Contains(rest[0], "="); rest = rest[1:] {
			name, value, _ := strings.Cut(rest[0], "=")
			l.scope = l.scope.withEnv(name, value)
		}
	case "time", "exec", "nice", "retry", "stdbuf", "unbuffer":
		rest = operands(rest, "-n --adjustment")
	case "command":
		if hasAny(rest[:min(1, len(rest))], "-v -V") {
			return false
		}
	case "eval":
		rest = []string{"bash", "-c", strings.Join(rest, " ")}
	case "timeout":
		rest = operands(rest, "-s --signal -k --kill-after")
		rest = rest[min(1, len(rest)):]
	case "pnpm":
		if !hasAny(rest[:min(1, len(rest))], "--use-node-version") {
			return false
		}
		rest = append([]string{"pnpm"}, operands(rest, "--use-node-version")...)
		l.scope.obstacle = cmp.Or(l.scope.obstacle, "it downloads another version of Node.js")
	case "xvfb-run":
		rest = operands(rest, "-s --server-args -n --server-num -e --error-file")
		l.scope.testObstacle = "it needs a display"
	default:
		return false
	}
	l.argv, l.tool = rest, slices.Clone(rest)
	return true
}

// dropToolManager takes off a program that runs a command among the tools that it has installed.
func (l *launch) dropToolManager() bool {
	after := func(words string) []string {
		if i := slices.IndexFunc(l.tool, func(word string) bool { return isAmong(words, word) }); i > 0 {
			return l.tool[i+1:]
		}
		return nil
	}
	var rest []string
	switch is := func(table string) bool { return matchLength(table, l.tool) > 0 }; {
	case is("mise+exec mise+x devbox+run flox+activate"):
		rest = after("--")
	case is("nix+develop nix+shell"):
		rest = after("-c --command")
	case is("nix-shell") && after("--run --command") != nil:
		rest = append([]string{"bash", "-c"}, OptionValues(l.tool, "--run", "--command")...)
	case is("asdf+exec pyenv+exec rbenv+exec nvm+exec conda+run mamba+run micromamba+run"):
		rest = operands(l.tool[2:], "-n --name -p --prefix")
	case is("python+-m+poetry python+-m+pipenv python+-m+pdm python+-m+uv"): // The project's Python lacks it.
		rest = l.tool[2:]
	case is("corepack+npm corepack+pnpm corepack+yarn"):
		rest = l.tool[1:]
	case is("rustup+run") && len(l.tool) > 3:
		if rest = l.tool[3:]; l.tool[2] != "stable" {
			l.scope = l.scope.withEnv("RUSTUP_TOOLCHAIN", l.tool[2])
		}
	}
	if len(rest) > 0 {
		l.argv, l.tool, l.rewritten = rest, slices.Clone(rest), true
	}
	return len(rest) > 0
}

const uvValued = `--with --extra --group --only-group --no-group --python -p --package --project --directory --from
	--with-requirements --with-editable --env-file --resolution --index --spec`

// dropRunner takes off a program that finds a tool and runs it, such as npx.
func (l *launch) dropRunner() bool {
	is := func(words ...string) bool {
		return len(l.tool) > len(words) && slices.Equal(l.tool[:len(words)], words)
	}
	var rest []string
	switch {
	case is("uvx"), is("uv", "tool", "run"), is("pipx", "run"):
		return l.dropPythonFetcher()
	case is("go", "run"), is("go", "tool"):
		rest = l.toolOfModule()
	case is("uv", "run"), is("poetry", "run"), is("pipenv", "run"), is("pdm", "run"), is("rye", "run"):
		rest = operands(l.tool[2:], uvValued)
		options := l.tool[:len(l.tool)-len(rest)]
		for _, dir := range OptionValues(options, "--directory") {
			l.scope = l.scope.in(dir)
		}
		if slices.Contains(options, "-m") && len(rest) > 0 {
			rest = append([]string{"python", "-m"}, rest...)
		}
	case is("npx"), is("bunx"), is("pnpx"):
		rest = l.fetchedByNode(l.tool[1:], l.tool[0] == "pnpx")
	case is("npm", "exec"), is("bun", "x"), is("pnpm", "dlx"), is("yarn", "dlx"):
		rest = l.fetchedByNode(l.tool[2:], l.tool[1] == "dlx")
	case is("pnpm") && hasAny(l.tool[1:2], "--package") && slices.Contains(l.tool, "dlx"):
		verb := slices.Index(l.tool, "dlx")
		rest = l.fetchedByNode(slices.Concat(l.tool[1:verb], l.tool[verb+1:]), true)
	case is("pnpm", "exec"), is("yarn", "exec"), is("vp", "exec"):
		rest = operands(l.tool[2:], "")
	case is("bundle", "exec"), is("composer", "exec"):
		rest = operands(l.tool[2:], "")
	case is("python"):
		rest = moduleOf(l.tool[1:], "-W -X")
	case is("coverage", "run"):
		const valued = "--source --rcfile --include --omit --context --data-file --concurrency"
		if rest = moduleOf(l.tool[2:], valued); rest == nil && len(operands(l.tool[2:], valued)) > 0 {
			rest = append([]string{"python"}, operands(l.tool[2:], valued)...)
		}
	case (is("nyc") || is("c8")) && slices.Contains(l.tool, "npm") && !hasAny(l.tool, "--check-coverage --100"):
		rest = l.tool[slices.Index(l.tool, "npm"):]
		l.argv = rest
	case is("php") && usualName(l.tool[1]) != l.tool[1]:
		rest = l.tool[1:]
	case is("gotestsum") && slices.Contains(l.tool, "--raw-command"):
		rest = operands(l.tool[1:], "--format -f --junitfile --jsonfile")
	case is("gotestsum") && slices.Contains(l.tool, "--"):
		rest = append([]string{"go", "test"}, l.tool[slices.Index(l.tool, "--")+1:]...)
	}
	if len(rest) > 0 {
		l.tool = slices.Clone(rest)
	}
	return len(rest) > 0
}

// moduleOf returns what follows -m among an interpreter's options, or nil.
func moduleOf(args []string, valued string) []string {
	if name, isJoined := strings.CutPrefix(append(args, "")[0], "-m"); isJoined && name != "" {
		return append([]string{name}, args[1:]...)
	}
	rest := operands(args, valued)
	isModule := func(option string) bool { return isAmong("-m -Im -um -Bm --module", option) }
	if slices.ContainsFunc(args[:len(args)-len(rest)], isModule) {
		return rest
	}
	return nil
}

func (l *launch) dropPythonFetcher() bool {
	args := l.tool[1:]
	if l.tool[0] != "uvx" {
		args = l.tool[slices.Index(l.tool, "run")+1:]
	}
	rest := operands(args, uvValued)
	if len(rest) == 0 {
		return false
	}
	options := args[:len(args)-len(rest)]
	names := OptionValues(options, "--from", "--spec")
	if names == nil {
		names = []string{strings.Replace(strings.TrimSuffix(rest[0], "@latest"), "@", "==", 1)}
	}
	names = append(names, OptionValues(options, "--with", "--with-editable")...)
	l.tool = append([]string{RequirementName(rest[0])}, rest[1:]...)
	if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") }) {
		l.fetch, l.requirements = Packages{Manager: "pip", Names: names}, OptionValues(options, "--with-requirements")
		return true
	}
	// It asks for the project too, so it runs in the project's environment.
	l.argv, l.rewritten = []string{"uv", "run"}, true
	for _, name := range names {
		l.argv = append(l.argv, "--with", name)
	}
	l.argv = append(l.argv, l.tool...)
	return true
}

// fetchedByNode returns the command that npx runs. Its package is fetched apart from the project if it has
// a version, or the launcher always downloads.
func (l *launch) fetchedByNode(args []string, downloads bool) []string {
	rest := slices.Clone(operands(args, "-p --package"))
	if len(rest) == 0 {
		return nil
	}
	options := args[:len(args)-len(rest)]
	packages, at := OptionValues(options, "-p", "--package"), strings.LastIndex(rest[0], "@")
	switch {
	case packages != nil && (downloads || strings.LastIndex(packages[0], "@") > 0):
		l.fetch = Packages{Manager: "npm", Names: packages}
	case packages != nil:
		l.npx = packages[0]
	case at > 0 || downloads:
		l.fetch = Packages{Manager: "npm", Names: []string{rest[0]}}
	case !hasAny(options, "--no --no-install"):
		l.npx = rest[0]
	}
	if at > 0 {
		rest[0] = rest[0][:at]
	}
	rest[0] = nodeProgram(rest[0])
	return rest
}

// RequirementName returns "ruff" for "Ruff==0.8.4", and for any other way to ask pip for it.
func RequirementName(requirement string) string {
	if end := strings.IndexAny(requirement, "=<>~![;@ #"); end >= 0 {
		requirement = requirement[:end]
	}
	return strings.ReplaceAll(strings.ToLower(requirement), "_", "-")
}

// goProgram returns the name of the program that a Go package builds.
func goProgram(pkg string) string {
	pkg, _, _ = strings.Cut(pkg, "@")
	if name := path.Base(pkg); strings.TrimRight(name, "0123456789") != "v" {
		return name
	}
	return path.Base(path.Dir(pkg))
}

// nodeProgram returns the program of a package, which is given with no version.
func nodeProgram(pkg string) string {
	switch scope, name, isScoped := strings.Cut(pkg, "/"); {
	case pkg == "@arethetypeswrong/cli":
		return "attw"
	case pkg == "renovate":
		return "renovate-config-validator"
	case !isScoped && pkg != "del-cli":
		return strings.TrimSuffix(pkg, "-cli")
	case !strings.HasPrefix(scope, "@"):
		return pkg
	case name == "cli":
		return scope[1:]
	default:
		return name
	}
}

// hasNodeProgram reports whether a package such as markdownlint-cli@0.45 is named after a program.
func hasNodeProgram(pkg, program string) bool {
	if at := strings.LastIndex(pkg, "@"); at > 0 {
		pkg = pkg[:at]
	}
	return nodeProgram(pkg) == program || pkg == program
}

// standaloneLinters are the Python tools that need none of the project's dependencies.
const standaloneLinters = `ruff black isort flake8 pyflakes pycodestyle pydocstyle codespell yamllint bandit
	cpplint clang-format typos zizmor check-jsonschema gersemi rumdl`

// provider returns the packages of an install command, if they are what provides a linter.
func provider(install *Check, program string) Packages {
	if install.Tool == nil && program == "golangci-lint" {
		return downloadedGolangci(install)
	}
	if install.Is("sudo") {
		install = &Check{Tool: operands(install.Tool[1:], "")}
	}
	if prebuilt := prebuiltInstall(install, program); prebuilt != nil {
		install = &Check{Tool: prebuilt}
	} else if crate := installedCrate(install, program); crate.Names != nil {
		return crate
	}
	isOption := func(arg string) bool { return strings.HasPrefix(arg, "-") }
	isGlobal := slices.Contains(install.Tool, "-g") || slices.Contains(install.Tool, "--global")
	verb := slices.IndexFunc(install.Tool, func(word string) bool { return word == "install" || word == "i" })
	names := install.Tool[verb+1:]
	var p Packages
	for _, name := range slices.DeleteFunc(slices.Clone(names), isOption) {
		switch {
		case install.Is("go", "install") && strings.Contains(name, "@") && goProgram(name) == program:
			return Packages{Manager: "go", Names: []string{name}, TrimsPaths: hasAny(names, "-trimpath")}
		case install.Is("npm") && isGlobal && hasNodeProgram(name, program) && program != "bun":
			isOther := func(other string) bool { return other == name || !strings.Contains(other, program) }
			plugins := slices.DeleteFunc(slices.Clone(names), isOther) // as remark-preset-lint is of remark
			return Packages{Manager: "npm", Names: append([]string{name}, plugins...)}
		case install.Is("pip") || install.Is("pipx") || install.Is("uv"):
			// Plugins have names like flake8-bugbear.
			isPart := strings.Contains(name, program) && !strings.Contains(name, ".txt")
			if isPart && isAmong(standaloneLinters, program) {
				p = Packages{Manager: "pip", Names: append(p.Names, name)}
			}
		}
	}
	if !slices.ContainsFunc(p.Names, func(name string) bool { return RequirementName(name) == program }) {
		return Packages{}
	}
	return p
}
