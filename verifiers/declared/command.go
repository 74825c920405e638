package declared

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// command makes a Check of one command, with all that it calls. It returns nil for one that only prints.
func (r *Reader) command(s scope, argv []string) *Check {
	if len(argv) == 0 || !r.step(s.source, s.depth) {
		return nil
	}
	if len(argv) == 3 && argv[0] == "mv" && r.has(s.resolve(argv[1])) && !r.has(s.resolve(argv[2])) {
		argv = []string{"cp", argv[1], argv[2]} // as with .env.example; no stage may remove a source
	}
	plain := r.withoutNi(s, argv)
	if plain != nil {
		argv = plain
	}
	l := unwrap(s, argv)
	if s = l.scope; len(l.tool) == 0 || r.describesMachine(s, l.tool) || r.isVerifyRun(s, l.tool) {
		return nil
	}
	r.installAsBuild(&l)
	if c := r.checkUnderSudo(s, l.tool); c != nil {
		return c
	}
	all := forEveryMember(l.tool)
	if all != nil {
		l.argv, l.tool = slices.Concat(l.argv[:len(l.argv)-len(l.tool)+1], all[1:]), all
	}
	c := s.check(l.argv, "")
	s.options = shellOptions{}
	c.rewritten = all != nil || l.rewritten || plain != nil && !strings.HasSuffix(s.source.Path, "package.json")
	for _, word := range l.tool {
		c.Tool = append(c.Tool, s.relative(word))
	}
	r.findPackages(s, c, l)
	if publishes(c.Tool) || s.hint == RolePublish && !isPlainCheck(c.Tool) && !r.hasLeastCoverage(c) {
		return asPublishing(c)
	}
	if r.readsOtherManuals(s, c) {
		c.Role, c.Obstacle = RoleOther, "it would download the indexes of other manuals, and fail without them"
		return c
	}
	if r.gatesCoverage(c) {
		return asCoverageGate(c)
	}
	if c.Configures() {
		s.hint = cmp.Or(s.hint, RoleBuild) // Whatever autogen.sh calls is part of the build.
	}
	if !strings.Contains(s.dir, unreadMark) && r.expand(s, c, l.tool) {
		// A package manager only goes through the members, while a task runner may have steps of its own.
		c.Inseparable = c.Partial && !isAmong("npm yarn pnpm bun vp", c.Tool[0])
		return settle(c)
	}
	return r.innermost(s, c)
}

// innermost completes a command that calls no other. It returns nil for one that only prints.
func (r *Reader) innermost(s scope, c *Check) *Check {
	if r.asksGitInCode(c) {
		c.Argv, c.Tool, c.Script, c.Role = nil, nil, `test -z "$(git status --porcelain)"`, RoleUnchanged
		return c
	}
	if r.editsForCI(c) {
		c.Role, c.Obstacle = RolePrepare, EditsForCI
		return c
	}
	if !classify(s, c) {
		return nil
	}
	r.classifyVendoring(c)
	s.applyTestObstacle(c)
	if name := r.readsValueOfCI(s, c); name != "" {
		c.obstruct("it uses " + name + ", which only CI knows")
	}
	c.unfetched = c.Is("lerna", "bootstrap")
	c.unread = c.unread || s.obstacle == "" && r.editsOwnOutput(c)
	return c
}

// findPackages says what must be fetched for a command, where the project does not install its program.
func (r *Reader) findPackages(s scope, c *Check, l launch) {
	if c.Fetch = l.fetch; l.npx != "" && !r.installsNodeProgram(s.dir, l.npx) {
		c.Fetch = Packages{Manager: "npm", Names: []string{l.npx}}
	}
	if words := commandOfEach(c.Tool); words != nil {
		each := unwrap(s, words)
		if each.fetch.Manager != "" || each.npx != "" && !r.installsNodeProgram(s.dir, each.npx) {
			c.obstruct(downloadsTool)
		}
	}
	for _, file := range l.requirements {
		c.Fetch.Names = append(c.Fetch.Names, r.requirements(s.dir, []string{"-r", file}, map[string]bool{})...)
	}
	r.describeGo(c)
	if crate := crateOf(c.Tool); crate.Manager != "" {
		c.Fetch = crate
	}
}

// readsValueOfCI names a value that only CI has, such as a pull request's title, if a command runs a program of the
// project's whose text has the variable which holds that. Tests and builds mostly do without.
func (r *Reader) readsValueOfCI(s scope, c *Check) string {
	if c.Role == RoleTest || c.Role == RoleBuild || !c.Role.IsCheck() || !r.has(c.OwnProgram()) {
		return ""
	}
	for _, variable := range slices.Sorted(maps.Keys(s.env)) {
		name := unknownIn(s.env[variable])
		isSecret := hasAny(splitName(name), "secrets token")
		if name != "" && !isSecret && strings.Contains(r.text(c.OwnProgram()), variable) {
			return name
		}
	}
	return ""
}

// applyTestObstacle gives a command the obstacle that holds for tests and their like, if it is one.
func (s scope) applyTestObstacle(c *Check) {
	needsOnlySources := s.testObstacle == needsDistribution && isPlainCheck(c.Tool) &&
		!strings.Contains(c.String(), "dist")
	if (c.Role == RoleTest || c.Role == RoleOther || migrates(c.Tool)) && !needsOnlySources {
		c.obstruct(s.testObstacle)
		c.otherObstacle = s.testObstacle
	}
}

// asPublishing marks a command that never runs. A dry run of one is a check, and so is named, as is one
// that is given a check as another of its tasks.
func asPublishing(c *Check) *Check {
	if packs := asCargoPackage(c.Tool); packs != nil {
		c.Role, c.Argv, c.Tool, c.rewritten = RoleBuild, packs, packs, true
		return c
	}
	if c.Role = RolePublish; rehearsesRelease(c.Tool) {
		c.Role, c.Obstacle = RoleOther, "it rehearses a release, and verify starts no tool that publishes"
	} else if isAmong("mvn gradle rake", c.Tool[0]) && hasAny(c.Tool, "test check verify build spec") {
		c.Role, c.Obstacle = RoleOther, "it also publishes or deploys"
	}
	return c
}

// editsForCI reports whether a step of a workflow has git or find change the sources. A script mostly does so
// elsewhere.
func (r *Reader) editsForCI(c *Check) bool {
	patches := matchLength("git+apply git+am git+rm git+revert git+cherry-pick", c.Tool) > 0 &&
		!hasAny(c.Tool, "--check")
	restores := matchLength("git+checkout git+restore", c.Tool) > 0 && r.namesSource(c)
	deletes := c.Is("find") && hasAny(c.Tool, "-delete") && !isOutside(c.Resolve(c.Tool[1]))
	return c.isInSettings() && (patches || restores || deletes)
}

// InstallsForUse reports whether a command installs a folder of the project as a program of the machine's,
// in a way that no stack makes a build of.
func (c *Check) InstallsForUse() bool {
	isFolder := func(arg string) bool { return strings.HasPrefix(arg, ".") && !strings.HasSuffix(arg, ".tgz") }
	if c.linksPackage() {
		return !c.isLinked
	}
	isGlobal := matchLength("pipx+install uv+tool+install brew+install", c.Tool) > 0 ||
		matchLength("npm+install npm+i pnpm+add pnpm+install", c.Tool) > 0 && hasAny(c.Tool, "-g --global")
	isUnread := c.Obstacle != "" && matchLength("cargo+install go+install", c.Tool) > 0
	return (isGlobal || isUnread) && slices.ContainsFunc(c.Tool, isFolder) || c.installsOwnCommit
}

// UpdatesDependencies reports whether a command moves all of a project's dependencies to later versions.
func (c *Check) UpdatesDependencies() bool {
	return c.Is("go", "get") && hasAny(c.Tool, "-u") && hasAny(c.Tool, "./... all") ||
		matchLength("npm+update pnpm+update yarn+upgrade", c.Tool) == len(c.Tool) && c.Tool != nil
}

// editsOwnOutput reports whether a command is a step of a script or a task, and edits a file that is no source.
func (r *Reader) editsOwnOutput(c *Check) bool {
	return c.Is("sed") && !c.isInSettings() && !r.namesSource(c)
}

// isInSettings reports whether a command stands in a YAML or TOML file, as a workflow's does, and not in a script.
func (c *Check) isInSettings() bool { return strings.HasSuffix(c.Source.Path, "ml") }

// checkUnderSudo returns the check that sudo runs, or nil, since all else sets up the machine.
// One that it runs as root can only be named.
func (r *Reader) checkUnderSudo(s scope, tool []string) *Check {
	if tool[0] != "sudo" {
		return nil
	}
	inner := operands(tool[1:], "-u")
	asRoot := !slices.Contains(tool[:len(tool)-len(inner)], "-u")
	if s.depth, s.hint = s.depth+1, ""; asRoot {
		s.obstacle = cmp.Or(s.obstacle, "CI runs it as root")
	}
	c := r.command(s, append([]string{"env"}, inner...))
	switch {
	case c != nil && c.Role == RoleBuild && !c.InstallsBuild() && asRoot && r.namesSource(c):
		return s.leftOut(c.String(), s.obstacle) // As a build, it would keep the rest of its job from running.
	case c != nil && c.Is("sed") && r.namesSource(c):
		return c
	case c == nil || !c.Role.IsCheck() || c.Role == RoleBuild:
		return nil
	case c.Role == RoleOther && !roleOfWords(c.Tool, "").IsCheck():
		return nil
	}
	c.rewritten = !asRoot
	return c
}

// expand fills in what a task runner or a script runs, and reports whether the command is one that it can read.
func (r *Reader) expand(s scope, c *Check, tool []string) bool {
	switch program, args := tool[0], tool[1:]; program {
	case "make":
		return r.make(s, c, args)
	case "just":
		return r.just(s, c, args)
	case "task":
		return r.pyprojectTask(s, c, args) || r.taskfile(s, c, args)
	case "npm", "yarn", "pnpm", "bun", "node":
		return r.packageScript(s, c, program, args)
	case "vp": // Its other commands are tools of its own.
		return c.Is("vp", "run") && r.packageScript(s, c, program, args)
	case "run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently":
		return r.severalScripts(s, c, program, args)
	case "turbo", "lerna", "nx":
		return r.tasksOfMembers(s, c, program, args)
	case "mise":
		return r.mise(s, c, args)
	case "composer":
		return r.composerScript(s, c, args)
	case "tox":
		return r.tox(s, c, args)
	case "nox":
		return r.nox(s, c, args)
	case "hatch":
		return r.hatch(s, c, args)
	case "poe", "pdm": // A script of PDM's may go without "run".
		return r.pyprojectTask(s, c, args)
	case "./configure", "../configure": // It is mostly generated, huge, and tries programs that may be absent.
		return false
	case "pre-commit", "prek":
		return r.preCommit(s, c, args)
	}
	if len(c.Argv) > 2 && isAmong("pdm pipenv", c.Argv[0]) && r.pyprojectTask(s, c, tool) {
		return true
	}
	onlyChecksSyntax := matchLength("sh+-n bash+-n", tool) > 0
	return !onlyChecksSyntax && r.shellScript(s, c, tool)
}

// settle gives a command the role of those that it runs. It returns nil if that is none.
func settle(c *Check) *Check {
	inner := c.Inner()
	role := roleAmong(inner, append(checkRoles(), RolePublish, RoleInstall, RoleUnchanged, RolePrepare))
	if role != "" && (role.IsCheck() || !c.Role.IsCheck()) {
		c.Role = role
	}
	for _, call := range inner {
		c.Edits, c.Inseparable = c.Edits || call.Edits, c.Inseparable || call.unread
		c.WatchedFiles = eitherGlobs(c.WatchedFiles, call.WatchedFiles)
		c.ComparedFiles = eitherGlobs(c.ComparedFiles, call.ComparedFiles)
		c.Partial = c.Partial || call.Partial || call.unread
	}
	shareFetch(c)
	if c.parts != nil && c.Role.IsCheck() {
		fetchForScript(c)
	}
	if h := c.hindrance(); h != nil && c.parts != nil && c.Role.IsCheck() && c.Obstacle == "" {
		c.Obstacle = h.whyNotWithin()
	}
	if c.Role == "" {
		return nil
	}
	return c
}

// shareFetch has a tool fetched for a whole script, if that calls it by its name and needs no other.
func shareFetch(script *Check) {
	needsNone := func(part *Check) bool { return part.Fetch.Manager == "" }
	fetching := slices.DeleteFunc(slices.Clone(script.parts), needsNone)
	isPlain := func(part *Check) bool {
		return slices.Equal(part.Fetch.Names, fetching[0].Fetch.Names) && slices.Equal(part.Argv, part.Tool)
	}
	if len(fetching) > 0 && script.Argv == nil && all(fetching, isPlain) {
		script.Fetch = fetching[0].Fetch
		for _, part := range fetching {
			part.Fetch = Packages{}
		}
	}
}

// roleAmong returns the first of some roles that any of the commands has, or "".
func roleAmong(checks []*Check, roles []Role) Role {
	for _, role := range roles {
		if slices.ContainsFunc(checks, func(c *Check) bool { return c.Role == role }) {
			return role
		}
	}
	return ""
}

// whyNotWithin says why a script that holds this command cannot run.
func (c *Check) whyNotWithin() string {
	switch c.Role {
	case RolePublish:
		return "it also publishes or deploys"
	case RoleInstall:
		return "it installs or downloads as it goes, and checks have no network"
	case RoleUnchanged:
		return "it asks git what has changed, and verify cannot tell by which command"
	}
	if c.rewritten || c.replaced {
		return cmp.Or(c.Obstacle, "its `"+c.String()+"` cannot run as it is written there")
	}
	return cmp.Or(c.Obstacle, downloadsTool)
}
