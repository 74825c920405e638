package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// recent bounds the work for a job of very many commands.
func recent(earlier []*Check) []*Check { return earlier[max(0, len(earlier)-maxRows):] }

// followEarlier notes what a command has from the earlier ones of its job: a service, a program or a build.
func (r *Reader) followEarlier(c *Check, earlier []*Check) {
	isTest := func(before *Check) bool {
		return before.Role == RoleTest && before.Job == c.Job && before.Obstacle == ""
	}
	if readsCoverage(c) && !slices.ContainsFunc(earlier, isTest) {
		c.Obstacle = cmp.Or(c.Obstacle, "it needs the coverage of tests that run elsewhere")
	}
	if c.Role.IsCheck() || c.Role == RolePrepare {
		r.followInstalls(c, recent(earlier))
	}
	if c.Is("mypy") && c.Fetch.Manager == "" && !hasAny(c.Tool, "--install-types") && onlyTools(earlier) != nil {
		// With the project's libraries, it would find more than CI does.
		c.Fetch = Packages{Manager: "pip", Names: onlyTools(earlier)}
	}
	if testsAnImage(c) {
		c.Obstacle = cmp.Or(c.Obstacle, NeedsDocker)
	}
	if c.Role == RoleTypes && !c.InHook {
		r.targetPython(c, pythonOfJob(recent(earlier)))
	}
	r.recognizeOwnPrograms(c, earlier)
	for _, before := range recent(earlier) {
		if r.readsDownload(c, before) {
			c.Role = RoleInstall
		}
		if c.Obstacle == "" {
			c.Obstacle = obstacleAfter(c, before)
		}
		if c.Obstacle == "" && r.addsProgramOf(before, c) {
			c.Obstacle = "its program comes from `" + before.String() + "`, and not from package.json"
		}
	}
	if tool := outdatedAnalyzer(c.Fetch); tool != "" {
		c.Obstacle = cmp.Or(c.Obstacle, tool+" does not work with Go 1.24 or later")
	}
}

// obstacleAfter says what a command needs of an earlier one and would not find here, or returns "".
func obstacleAfter(c, before *Check) string {
	switch {
	case startsService(before.Tool) && (c.Role == RoleTest || c.Role == RoleOther):
		return "it needs the service that `" + before.String() + "` starts"
	case installsBrowser(before) && c.Role == RoleTest && namesBrowser(c):
		return NeedsBrowser
	case !c.Role.IsCheck() || !lacksWorkOf(c, before):
		return ""
	case before.BuildsDistributions():
		return "it needs what `" + before.String() + "` builds, which no stage keeps"
	}
	return Follows(before)
}

// addsProgramOf reports whether an install adds the program of a check to node_modules, where no fetch would.
func (r *Reader) addsProgramOf(install, c *Check) bool {
	if install.Role != RoleInstall || len(install.Tool) < 3 || !install.actsOnNodeModules() ||
		!c.Role.IsCheck() || c.Tool == nil || c.Fetch.Manager != "" {
		return false
	}
	hasProgram := func(name string) bool { return hasNodeProgram(strings.TrimSuffix(name, "-cli"), c.Tool[0]) }
	return slices.ContainsFunc(install.Tool[2:], hasProgram) && !r.installsNodeProgram(c.Dir, c.Tool[0])
}

// followInstalls notes where the programs of a command come from.
func (r *Reader) followInstalls(c *Check, earlier []*Check) {
	fetchesByItself := c.Fetch.Manager != ""
	for _, before := range earlier {
		if before.Role != RoleInstall {
			continue
		}
		for _, install := range before.WithLeaves() { // A script may install a tool only if it is missing.
			followInstall(c, install)
			r.followOwnCrate(c, install)
		}
	}
	if !fetchesByItself {
		r.addFlake8Plugins(c, earlier)
		r.constrain(c, earlier)
	}
	c.callFetchedByName()
}

// followInstall notes where a command's program comes from, if an earlier command installs that.
func followInstall(c, install *Check) {
	followGoInstall(c, install)
	followCargoInstall(c, install)
	switch {
	case c.Fetch.Manager != "" || !c.Role.IsCheck() && !install.Is("go"):
	case c.Tool != nil:
		if c.Fetch = provider(install, path.Base(c.Tool[0])); c.Fetch.Manager != "" {
			c.Tool[0] = path.Base(c.Tool[0])
		}
	case c.Only().Tool != nil: // as when a linter is given a glob, or reads a pipe
		c.Fetch = provider(install, c.Only().ForEachFile().Tool[0])
	}
	if c.Tool != nil || !c.Role.IsCheck() {
		return
	}
	for _, leaf := range c.Leaves() { // Any part of a script may be a crate's program.
		if leaf.Tool != nil && c.Fetch.Manager == "" {
			c.Fetch = installedCrate(install, leaf.Tool[0])
		}
	}
}

// targetPython has a type checker check for the version of Python that CI would run it on, unless it is told another.
func (r *Reader) targetPython(c *Check, version string) {
	option, setting, files := "--python-version", "\npython_version", "pyproject.toml setup.cfg mypy.ini .mypy.ini"
	if c.Is("pyright") {
		option, setting, files = "--pythonversion", "pythonVersion", "pyproject.toml pyrightconfig.json"
	}
	sets := func(name string) bool { return strings.Contains(r.text(r.first(".", name)), setting) }
	if !c.Is("mypy") && !c.Is("pyright") || strings.Count(version, ".") != 1 || hasAny(c.Tool, option) ||
		slices.ContainsFunc(strings.Fields(files), sets) {
		return
	}
	given := []string{option + "=" + version}
	c.Argv, c.Tool = slices.Concat(c.Argv, given), slices.Concat(c.Tool, given)
}

// pythonOfJob returns the version of Python that a job has set up, or "". An old one does not count, since
// the libraries that are installed for this machine's may have syntax that it lacks.
func pythonOfJob(job []*Check) (version string) {
	for _, c := range job {
		if c.Is("pyenv", "install") && len(c.Tool) == 3 && semver.Compare("v"+c.Tool[2], "v3.12") >= 0 {
			version = semver.MajorMinor("v" + c.Tool[2])[1:]
		}
	}
	return version
}

// onlyTools returns what a job installs, if that is mypy and its stubs with other linters, and nothing of the project.
func onlyTools(job []*Check) []string {
	var names []string
	for _, c := range job {
		switch {
		case c.Role != RoleInstall || c.choosesVersion():
		case !c.Is("pip", "install"):
			return nil
		default:
			names = append(names, slices.DeleteFunc(slices.Clone(c.Tool[2:]), func(arg string) bool {
				return isAmong("-U --upgrade pip", arg)
			})...)
		}
	}
	isMypy := func(name string) bool { return RequirementName(name) == "mypy" }
	isOther := func(name string) bool {
		return !isMypy(name) && !strings.HasPrefix(name, "types-") && !isAmong(standaloneLinters, RequirementName(name))
	}
	if !slices.ContainsFunc(names, isMypy) || slices.ContainsFunc(names, isOther) {
		return nil
	}
	return names
}

// testsAnImage reports whether both a command that runs tests and its job are named after Docker.
func testsAnImage(c *Check) bool {
	return c.Role == RoleTest && hasAny(splitName(JobName(c.Job)), "docker") && hasAny(splitName(c.String()), "docker")
}

func installsBrowser(c *Check) bool {
	return c.Role == RoleInstall && c.Tool != nil && isAmong("playwright cypress puppeteer", c.Tool[0])
}

// namesBrowser reports whether a command or its job has a word that marks tests in a browser.
func namesBrowser(c *Check) bool {
	return hasAny(splitName(c.String()+" "+JobName(c.Job)), "e2e browser browsers playwright chromium storybook")
}

// recognizeOwnPrograms makes a check of a command or a script, if all that is unknown in it is the project's program.
func (r *Reader) recognizeOwnPrograms(c *Check, earlier []*Check) {
	isKnown := func(leaf *Check) bool {
		return !leaf.IsUnknown() || r.runsOwnProgram(leaf, earlier) && (leaf == c || leaf.otherObstacle == "")
	}
	if !c.IsUnknown() || !slices.ContainsFunc(c.Leaves(), (*Check).IsUnknown) || !all(c.Leaves(), isKnown) {
		return
	}
	c.markKnown()
}

// markKnown makes checks of all that is unknown in a command.
func (c *Check) markKnown() {
	for _, inner := range c.Inner() {
		inner.markKnown()
	}
	if c.IsUnknown() {
		c.Obstacle = c.otherObstacle
	}
	if c.parts != nil {
		settle(c) // Another part may have an obstacle.
	}
}

// runsOwnProgram reports whether a command starts what the project builds, which CI does to see that it works.
func (r *Reader) runsOwnProgram(c *Check, earlier []*Check) bool {
	if strings.Contains(strings.ToLower(c.String()), "bench") || slices.ContainsFunc(c.Tool, isRemoteURL) {
		return false
	}
	isBuilt := c.OwnProgram() != "" && !r.exists(c.OwnProgram()) && slices.ContainsFunc(recent(earlier), isBuild)
	isInstalled := c.Tool != nil && slices.ContainsFunc(recent(earlier), (*Check).installsFolder) &&
		r.buildsProgram(c.Dir, c.Tool[0])
	return isBuilt || isInstalled || c.RunsLinkedProgram() ||
		r.isProgramOfPackage(c.OwnProgram()) || r.importsOwnPackage(c) ||
		c.Is("cargo", "run") || c.Is("go", "run") && c.Fetch.Manager == "" ||
		matchLength("go+tool", c.Argv) > 0 && roleOfName(JobName(c.CIJob())) == RoleLint
}

// readsDownload reports whether a command only looks at a file that an earlier one downloads, as sha256sum does.
func (r *Reader) readsDownload(c, before *Check) bool {
	if c.Role != RoleOther || !before.Runs("curl") && !before.Runs("wget") {
		return false
	}
	return slices.ContainsFunc(c.Leaves(), func(leaf *Check) bool {
		return matchLength("sha256sum sha512sum shasum md5sum cosign minisign", leaf.Tool) > 0 &&
			!r.namesSource(leaf)
	})
}

// namesSource reports whether an argument of a command is one of the project's files.
func (r *Reader) namesSource(c *Check) bool {
	return slices.ContainsFunc(c.Tool[1:], func(arg string) bool { return r.has(c.Resolve(arg)) })
}

// lacksWorkOf reports whether a command is likely to need what an earlier one would make, which no stage runs.
func lacksWorkOf(c, before *Check) bool {
	usesLibraries := c.Fetch.Manager == "" &&
		(c.Role == RoleTest || c.Role == RoleTypes || c.Role == RoleOther || c.OwnProgram() != "")
	cannotRun := before.Obstacle != "" && !before.unread && before.Job == c.Job
	switch {
	case before.installsTarball():
		return true
	case before.namesGoReleaser() && before.Role != RoleInstall &&
		slices.ContainsFunc(append(c.Words(), c.Environment()...), namesDist):
		return true
	case before.unfetched, before.Is("sed") && cannotRun:
		return usesLibraries
	case before.Is("docker", "build") && hasAny(splitName(JobName(c.Job)), "docker image container"):
		return usesLibraries
	case before.InstallsBuild() && c.Is("cmake") && strings.Contains(c.String(), "CMAKE_PREFIX_PATH"):
		return true
	case before.InstallsBuild() && c.usesInstallOf(before):
		return true
	case before.Is("sudo") && before.InstallsBuild():
		return c.Role == RoleOther || c.Tool != nil && isAmong("pkg-config cc gcc g++ c++ clang clang++", c.Tool[0])
	case c.Role == RoleBuild && rehearsesRelease(before.Tool):
		return false
	case before.Role == RolePublish, rehearsesRelease(before.Tool): // It may look at what was released or deployed.
		return matchLength(publishers, before.Tool) > 0 && !isAmong("git gh glab", before.Tool[0]) &&
			(c.Role == RoleOther || c.Role == RoleBuild)
	case before.Role == RoleInstall:
		isBelow := func(arg string) bool { return strings.HasPrefix(path.Join(c.Dir, arg), before.Dir+"/") }
		return c.Is("node") && before.Dir != c.Dir && slices.ContainsFunc(c.Tool[1:], isBelow)
	}
	builds := before.Role == RoleBuild || slices.Contains(before.Tool, "build")
	return builds && cannotRun &&
		(c.Role == RoleOther && !readsCoverage(c) || slices.ContainsFunc(append(c.Words(), c.Dir), namesDist))
}

// usesInstallOf reports whether a command names a file below the folder to which another installs a build.
func (c *Check) usesInstallOf(install *Check) bool {
	options := OptionValues(install.Tool, "DESTDIR", "PREFIX", "prefix", "--prefix", "--destdir")
	return slices.ContainsFunc(append(options, install.Env["DESTDIR"]), func(folder string) bool {
		isBelow := func(word string) bool { return strings.HasPrefix(c.Resolve(word), install.Resolve(folder)+"/") }
		return folder != "" && slices.ContainsFunc(c.Words(), isBelow)
	})
}

// installsTarball reports whether a command installs into node_modules a package that its job has packed.
func (c *Check) installsTarball() bool {
	isTarball := func(word string) bool { return strings.HasSuffix(word, ".tgz") && !strings.Contains(word, "://") }
	return c.Role == RoleInstall && slices.ContainsFunc(c.Leaves(), func(leaf *Check) bool {
		return leaf.actsOnNodeModules() && slices.ContainsFunc(leaf.Tool, isTarball)
	})
}

// actsOnNodeModules reports whether a command is one of a Node.js package manager's, and not a global one.
func (c *Check) actsOnNodeModules() bool {
	return c.Tool != nil && isAmong("npm yarn pnpm bun", c.Tool[0]) && !hasAny(c.Tool, "-g --global global")
}

// namesGoReleaser reports whether a command, a script or an action has that tool's name in it.
func (c *Check) namesGoReleaser() bool {
	names := func(text string) bool { return strings.Contains(text, "goreleaser") }
	return names(c.Script) || slices.ContainsFunc(c.Argv, names)
}

// namesDist reports whether a path or an option has the folder dist in it.
func namesDist(word string) bool {
	return slices.Contains(strings.FieldsFunc(word, func(r rune) bool { return r == '/' || r == '=' }), "dist")
}
