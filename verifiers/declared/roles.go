package declared

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// NeedsNetwork is the obstacle of a check that downloads. A stack may download for it beforehand.
const NeedsNetwork = "it needs the network"

// NeedsBrowser is the obstacle of tests that drive one.
const NeedsBrowser = "it needs a browser"

// InstallsBuild is the obstacle of a command for which [Check.InstallsBuild] holds.
const InstallsBuild = "it installs what was built"

// EditsForCI is the obstacle of a step that changes files for those after it.
const EditsForCI = "it edits files for CI's sake"

// UnknownPackages is what is said of an install that no fetch can repeat.
const UnknownPackages = "verify cannot tell which packages it installs, so its job's checks may lack some"

// NeedsDocker is the obstacle of a command that builds or starts a container.
const NeedsDocker = "it needs Docker"

const (
	downloadsTool   = "it downloads a tool as it goes, and checks have no network"
	looksAtCommits  = "it looks at commits, and not at your edits"
	needsBackground = "it needs a program that CI starts in the background"
)

const versionOptions = "--version -version -V version"

// asksForVersion leaves out --help, with which CI sees that the project's own program starts.
// It does so with a program that it names by its path, too.
func asksForVersion(tool []string) bool {
	return len(tool) == 2 && isAmong(versionOptions, tool[1]) && !strings.Contains(tool[0], "/") ||
		isAmong("cargo rustc", tool[0]) && hasAny(tool[1:min(3, len(tool))], "--version -V -vV") ||
		len(tool) == 4 && tool[0] == "cargo" && tool[1] != "run" && tool[2] == "--" && tool[3] == "--version" ||
		len(tool) == 2 && tool[1] == "-v" && isAmong("node npm yarn pnpm ruby php gcc mvn make", tool[0])
}

// describesPython reports whether a command is like python -c "import sys; print(sys.version)".
func describesPython(tool []string) bool {
	if len(tool) != 3 || tool[0] != "python" {
		return false
	}
	imports, rest, _ := strings.Cut(tool[2], ";")
	return (imports == "import sys" || imports == "import platform") &&
		strings.HasPrefix(strings.TrimSpace(rest), "print(") && !strings.ContainsAny(rest, ";\n")
}

// publishes reports whether a command is known to send something out, or has a task whose name says so.
func publishes(tool []string) bool {
	if matchLength(publishers, tool) > 0 || tool[0] == "docker" && hasAny(tool, "--push") {
		return true
	}
	return namesPublishing(tool) && matchLength(printers+" "+assertions+" "+preparers+" "+installers, tool) == 0
}

// rehearsesRelease reports whether a tool that publishes is told only to see that it could.
func rehearsesRelease(tool []string) bool {
	isRehearsal := hasAny(tool, "--dry-run --snapshot --check --syntax-check --skip-publish") ||
		slices.Contains(SplitList(strings.Join(OptionValues(tool, "--skip"), ",")), "publish")
	return isRehearsal && publishes(tool) ||
		matchLength("goreleaser+check goreleaser+build kubectl+kustomize wrangler+types", tool) > 0
}

func namesPublishing(tool []string) bool {
	names := []string{path.Base(tool[0])}
	rest := operands(tool[1:], "")
	switch {
	case isAmong("mvn gradle rake", tool[0]):
		names = slices.DeleteFunc(slices.Clone(rest), func(arg string) bool {
			return strings.HasPrefix(arg, "-") || strings.HasSuffix(arg, "MavenLocal") // That sends nothing out.
		})
	case isInterpreter(tool[0]) && len(rest) > 0:
		names = []string{rest[0], rest[min(1, len(rest)-1)]}
	case len(tool) > 1 && isAmong("deploy publish release upload push", tool[1]):
		return len(tool) > 2 || tool[0] != "make" // The recipe of one goal says more.
	}
	return slices.ContainsFunc(names, func(name string) bool { return roleOfName(name) == RolePublish })
}

func isInterpreter(program string) bool {
	return isAmong("sh bash python node tsx ts-node bun deno ruby php perl", program)
}

func startsService(tool []string) bool {
	if len(tool) > 0 && tool[0] == "sudo" {
		tool = operands(tool[1:], "-u")
	}
	const starters = needDocker + " service systemctl tmux pm2 pg_ctl pg_ctlcluster redis-server brew+services"
	return len(tool) > 0 && (matchLength(starters, tool) > 0 || path.Dir(tool[0]) == "/etc/init.d") &&
		hasAny(tool, "up start restart -d --detach --daemonize")
}

func isDjango(tool []string) bool {
	return slices.ContainsFunc(tool[:min(2, len(tool))], func(word string) bool {
		return isAmong("manage.py django django-admin", path.Base(word))
	})
}

// migrates reports whether a command sets up a database.
func migrates(tool []string) bool {
	return isDjango(tool) && hasAny(tool, "migrate createcachetable loaddata") && !hasAny(tool, "--check") ||
		matchLength("alembic+upgrade flask+db+upgrade", tool) > 0
}

// classify gives its role to a command that calls no other, and reports whether it does more than print.
func classify(s scope, c *Check) bool {
	tool := slices.DeleteFunc(slices.Clone(c.Tool), func(word string) bool { return strings.HasPrefix(word, "+") })
	if len(tool) == 0 {
		return false
	}
	if isAmong("npm pnpm yarn cargo go git poetry uv composer bundle", tool[0]) {
		tool = append(tool[:1:1], operands(tool[1:], "-C --prefix --cwd --dir --filter --directory --color")...)
	}
	role, obstacle, known := lookUp(tool)
	switch {
	case known:
	case len(tool) == 1 && isAmong("yarn bundle", tool[0]):
		role = RoleInstall
	case len(tool) == 1 && tool[0] == "rake":
		role = RoleTest
	default:
		role, obstacle = guessRole(tool, s.hint)
	}
	if tool[0] == "tsc" && s.hint == RoleTypes {
		role = RoleTypes // Its settings say noEmit.
	}
	if tool[0] == "python" && hasAny(tool, "-c") && strings.Contains(tool[len(tool)-1], "open(") {
		obstacle = "it may read what an earlier command leaves"
	}
	if role == RoleFormat && rewrites(tool) {
		role, c.Edits = RolePrepare, true // By itself it fails nothing.
	}
	c.Edits = c.Edits || role == RoleLint && hasAny(tool, "--fix --write --apply --autocorrect")
	c.Role = role
	c.obstruct(cmp.Or(obstacle, obstacleInArguments(c, tool)))
	c.Generates = c.Generates || c.Is("api-extractor") // It writes what api-documenter reads.
	return role != ""
}

// obstacleInArguments returns why a command of a known role cannot run with these words, or "".
func obstacleInArguments(c *Check, tool []string) string {
	namesRemote := func(arg string) bool { return strings.Contains(arg, "origin/") }
	runsCode := c.Role.IsCheck() && !c.Role.ReadsOnlySources()
	switch mount := slices.IndexFunc(tool, isMountOfCI); {
	case mount >= 0 && c.Role.IsCheck():
		return "it needs " + tool[mount] + ", a folder of CI's machine"
	case c.Role == RoleLint && slices.ContainsFunc(tool, isRemoteURL):
		return "it reads from the network, and checks have none"
	case c.Role == RoleOther && slices.ContainsFunc(tool, namesRemote):
		return looksAtCommits
	case runsCode && hasAny(append(OptionValues(tool, "-b", "--builder"), tool[1:]...), "linkcheck"):
		return "it follows links, and checks have no network"
	case runsCode && hasAny(tool[1:], "bench -bench") && !hasAny(tool, "--no-run") &&
		(!c.Is("go", "test") || hasAny(tool, "-run")):
		return "it is a benchmark"
	}
	return ""
}

func isLocalURL(word string) bool {
	return strings.Contains(word, "localhost:") || strings.Contains(word, "127.0.0.1:")
}

func isRemoteURL(word string) bool { return strings.HasPrefix(word, "https://") && !isLocalURL(word) }

func isMountOfCI(word string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(word, "/"), "/")
	return path.IsAbs(word) && isAmong("mnt media srv", first)
}

// failingExit matches an awk program that may end with a status other than 0.
var failingExit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bexit *[(!1-9a-zA-Z]`) })

// inPlaceOption matches the option with which sed edits a file, alone or after others.
var inPlaceOption = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(-[Ernsuz]*i|--in-place)`) })

// lookUpGit knows the commands of git that are checks, or that ask what has changed.
func lookUpGit(tool []string) (role Role, obstacle string, known bool) {
	compares := hasAny(tool, "diff diff-index diff-files diff-tree status")
	switch {
	case compares && hasAny(tool, "--no-index"):
		return RoleOther, "", true
	case compares && hasAny(tool, "--exit-code --quiet --porcelain -s --short") && !hasAny(tool, "diff-tree"):
		return RoleUnchanged, "", true
	case compares && hasAny(tool, "--check"), hasAny(tool, "rebase") && hasAny(tool, "-x --exec"):
		return RoleOther, looksAtCommits, true
	case configuresGit(tool):
		return RoleRequire, "", true
	case len(tool) > 1 && isAmong(gitExtensions, tool[1]):
		return "", "", false
	case matchLength("git+submodule", tool) > 0 && hasAny(tool, "foreach") &&
		hasAny(splitName(strings.Join(tool, " ")), "test check lint make"):
		return RoleOther, "it runs in each submodule", true
	}
	return lookUpInTables(tool)
}

// isCheckByOption reports whether a program that mostly prints is asked to fail if something is not so.
func isCheckByOption(tool []string) bool {
	// It fails if a package is missing, or of a version that another does not allow.
	listsPackages := matchLength("npm+ls npm+list", tool) > 0 && len(operands(tool[2:], "--depth")) == 0 &&
		!hasAny(tool, "-g --global")
	return listsPackages || tool[0] == "jq" && hasAny(tool, "-e --exit-status empty") ||
		tool[0] == "sort" && hasAny(tool, "-c -C --check") ||
		tool[0] == "awk" && slices.ContainsFunc(tool, failingExit().MatchString)
}

// lookUp returns what is known of a command, by its options or else by its first words.
func lookUp(tool []string) (role Role, obstacle string, known bool) {
	switch {
	case tool[0] == "git":
		return lookUpGit(tool)
	case isAmong(needDocker, tool[0]) && hasAny(tool, "--exit-code-from --abort-on-container-exit"):
		return RoleTest, NeedsDocker, true
	case isAmong(needDocker, tool[0]) && hasAny(tool, "up") && hasAny(tool, "--build"):
		return RoleOther, NeedsDocker, true
	case strings.Contains(tool[0], "$") && hasAny(splitName(tool[0]), needDocker): // It picks one of them.
		return RoleBuild, NeedsDocker, true
	case isCheckByOption(tool):
		return RoleOther, "", true
	case matchLength("cargo+metadata cargo+tree", tool) > 0 && hasAny(tool, "--locked"):
		return RoleInstall, "", true // It fails if the lock file is out of date.
	case matchLength("pip+check uv+pip+check", tool) > 0:
		return RoleOther, "it looks at the packages that CI installs", true
	case matchLength("cargo+bench", tool) > 0 && hasAny(tool, "--no-run"):
		return RoleBuild, "", true
	case tool[0] == "node" && hasAny(tool, "--test"):
		return RoleTest, "", true
	case isAmong("curl wget", tool[0]) && slices.ContainsFunc(tool, isLocalURL):
		return RoleOther, "it needs a server that CI starts", true
	case tool[0] == "tsc" && !hasAny(tool, "--noEmit"):
		return RoleBuild, "", true
	case tool[0] == "sed" && slices.ContainsFunc(tool, inPlaceOption().MatchString):
		return RolePrepare, EditsForCI, true
	case isAmong("mvn gradle", tool[0]) && hasAny(tool, "test verify check build package install"):
		return RoleTest, "", true
	case migrates(tool), isDjango(tool) && hasAny(tool, "collectstatic compilemessages"):
		return RolePrepare, "", true
	case commandOfEach(tool) != nil:
		return lookUp(commandOfEach(tool))
	}
	return lookUpInTables(tool)
}

// A purpose is what a table says of its commands.
type purpose struct {
	role     Role
	obstacle string
}

// purposes holds the commands of all the tables. Of two that list one, the first wins.
var purposes = sync.OnceValue(func() map[string]purpose {
	byCommand := map[string]purpose{}
	for _, row := range slices.Backward([]struct {
		table    string
		role     Role
		obstacle string
	}{
		{needCommits, RoleOther, looksAtCommits}, {needNetwork, RoleOther, NeedsNetwork},
		{needBrowser, RoleTest, NeedsBrowser},
		{needDocker, RoleBuild, NeedsDocker}, {installers, RoleInstall, ""}, {preparers, RolePrepare, ""},
		{testers, RoleTest, ""}, {typeCheckers, RoleTypes, ""}, {formatters, RoleFormat, ""}, {linters, RoleLint, ""},
		{builders, RoleBuild, ""}, {assertions, RoleOther, ""},
		{"lcov genhtml gcovr", RoleRequire, ""}, {printers, "", ""},
	}) {
		for command := range strings.FieldsSeq(row.table) {
			byCommand[command] = purpose{row.role, row.obstacle}
		}
	}
	return byCommand
})

// lookUpInTables finds a command by its first words. The longest match wins.
func lookUpInTables(tool []string) (role Role, obstacle string, known bool) {
	for n := min(longestEntry, len(tool)); n > 0; n-- {
		if found, ok := purposes()[strings.Join(tool[:n], "+")]; ok {
			return found.role, found.obstacle, true
		}
	}
	return "", "", false
}

// MayRemoveFiles reports whether a command that calls no other may remove, replace or change files that it is given.
func (c *Check) MayRemoveFiles() bool {
	return matchLength(fileRemovers, c.Tool) > 0 || hasAny(c.Tool[:min(2, len(c.Tool))], "clean install")
}

// BuildsDistributions reports whether a command builds the wheel or the sdist of a Python project.
func (c *Check) BuildsDistributions() bool { return matchLength(pythonPackagers, c.Tool) > 0 }

// Configures reports whether a command is one of those that write a Makefile with Autotools.
func (c *Check) Configures() bool { return matchLength(autotools, c.Tool) > 0 }

// MayTest reports whether a command that calls no other may run tests, for all that is known of its program.
func (c *Check) MayTest() bool {
	if c.Tool == nil {
		return false // Its script only asks questions or prints.
	}
	role, _, known := lookUp(c.Tool)
	return !known || role == RoleTest || isAmong("cmake make ninja meson mvn gradle docker docker-compose", c.Tool[0])
}

// ForEachFile returns the command that xargs or find runs, if this is one of those, and otherwise the command itself.
func (c *Check) ForEachFile() *Check {
	if c.Tool == nil {
		return c
	}
	words := commandOfEach(c.Tool)
	if words == nil {
		return c
	}
	inner := *c
	inner.Argv, inner.Tool = words, words
	return &inner
}

// commandOfEach returns the command that xargs or find runs for each file, or nil.
func commandOfEach(tool []string) []string {
	exec := slices.IndexFunc(tool, func(arg string) bool { return arg == "-exec" || arg == "-execdir" })
	if tool[0] == "xargs" || tool[0] == "find" && exec >= 0 {
		if inner := operands(tool[max(0, exec)+1:], "-n -P -I -L"); len(inner) > 0 {
			return inner
		}
	}
	return nil
}

// rewrites reports whether a formatter edits files, as against listing those that it would.
func rewrites(tool []string) bool {
	if hasAny(tool, "--check --check-only --diff --dry-run --test --list-different check -c") {
		return false
	}
	onlyWhenAsked := "prettier biome gofmt gofumpt goimports clang-format shfmt yapf"
	return hasAny(tool, "-w --write -i --in-place") ||
		!isAmong(onlyWhenAsked, tool[0]) && matchLength(formatters, tool) > 0
}

// isPlainCheck reports whether a command is known to check and do nothing else, whatever its step is called.
func isPlainCheck(tool []string) bool {
	return matchLength(testers+" "+typeCheckers+" "+linters+" go+test cargo+test cmake meson", tool) > 0
}

// IsPlainCheck reports whether the command's program is known to check and do nothing else.
func (c *Check) IsPlainCheck() bool {
	return isPlainCheck(c.Tool) || matchLength(formatters, c.Tool) > 0
}
