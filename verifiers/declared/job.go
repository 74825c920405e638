package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Sequence returns one script that runs some commands of a job in turn, from the root.
func Sequence(checks []*Check) *Check {
	var lines []string
	for _, c := range checks {
		words := c.Argv
		if words == nil {
			words = []string{"bash", "-ec", c.Script}
		}
		if c.Env != nil {
			words = slices.Concat([]string{"env"}, c.Environment(), words)
		}
		line := ShellLine(words)
		if c.Dir != "." {
			line = "(" + ShellLine([]string{"cd", "./" + c.Dir}) + " && " + line + ")"
		}
		lines = append(lines, line)
	}
	last := checks[len(checks)-1]
	whole := &Check{Script: strings.Join(lines, "\n"), Dir: ".", Source: last.Source, Job: last.Job, parts: checks}
	whole.Role = cmp.Or(roleAmong(checks, []Role{RoleTest, RoleBuild}), RoleOther)
	return whole
}

// JobName returns the name that its file gives to a [Check.Job].
func JobName(job string) string { return job[strings.LastIndex(job, "#")+1:] }

// DescribeJob returns the words for a [Check.Job] in a report.
func DescribeJob(job string) string { return "the job " + JobName(job) }

// Follows returns the obstacle of a command that needs the work of one which is left out.
func Follows(before *Check) string { return "it follows `" + before.String() + "`, which cannot run" }

// finishJob applies what the commands of one job mean for each other.
func (r *Reader) finishJob(job []*Check) []*Check {
	var earlier []*Check
	var system []string
	var visit func(checks []*Check)
	visit = func(checks []*Check) {
		for _, c := range checks {
			c.System = slices.Clip(system)
			r.followChmod(c, earlier)
			if c.Calls != nil {
				visit(c.Calls)
				continue
			}
			if c.Role == RoleUnchanged {
				gateEdits(c, earlier)
			}
			r.followEarlier(c, earlier)
			earlier = append(earlier, c)
			for _, leaf := range c.Leaves() {
				system = append(system, leaf.systemPackages()...)
			}
		}
	}
	visit(job)
	settleAll(job)
	return job
}

func settleAll(checks []*Check) {
	for _, c := range checks {
		if c.Calls != nil {
			settleAll(c.Calls)
			settle(c)
		}
	}
}

// gateEdits makes checks of the formatters and generators whose work a "git diff --exit-code" looks at.
func gateEdits(diff *Check, earlier []*Check) {
	for i, c := range earlier {
		switch isLast := i == len(earlier)-1; {
		case c.Role == RolePrepare && c.Edits:
			c.Role = RoleFormat
		case isLast && (c.Role == RolePrepare || c.Role == RoleBuild):
			c.Role, c.Edits = RoleOther, true
		case isLast && c.isUnknown():
			c.Obstacle, c.Edits = c.otherObstacle, true
		case c.Is("go", "mod", "tidy"):
			c.Tool = append(c.Tool[:len(c.Tool):len(c.Tool)], "-diff")
		case isLast && c.Role == RoleInstall:
			diff.Obstacle = "it looks at what `" + c.String() + "` changes, which needs the network"
		}
	}
}

// followChmod gives a script to its interpreter if CI first makes it executable, since no stage may change a mode.
func (r *Reader) followChmod(c *Check, earlier []*Check) {
	if len(c.Argv) == 0 || !strings.Contains(c.Argv[0], "/") {
		return
	}
	script := c.Resolve(c.Argv[0])
	makesExecutable := func(before *Check) bool {
		return slices.ContainsFunc(before.Leaves(), func(leaf *Check) bool {
			return leaf.Is("chmod") && slices.ContainsFunc(leaf.Tool[1:], func(arg string) bool {
				matches, _ := path.Match(leaf.Resolve(arg), script)
				return matches || leaf.Resolve(arg) == path.Dir(script)
			})
		})
	}
	isWrapper := len(c.Tool) > 0 && isAmong("gradle mvn", c.Tool[0]) // Its stack starts it.
	if !r.has(script) || isWrapper || !slices.ContainsFunc(recent(earlier), makesExecutable) {
		return
	}
	first, _, _ := strings.Cut(r.text(script), "\n")
	if line, found := strings.CutPrefix(first, "#!"); found {
		c.Argv = append(strings.Fields(line), c.Argv...)
	}
}

// recent bounds the work for a job of very many commands.
func recent(earlier []*Check) []*Check { return earlier[max(0, len(earlier)-maxRows):] }

// followEarlier notes what a command has from the earlier ones of its job: a service, a program or files.
func (r *Reader) followEarlier(c *Check, earlier []*Check) {
	isTest := func(before *Check) bool {
		return before.Role == RoleTest && before.Job == c.Job && before.Obstacle == ""
	}
	if c.Is("coverage") && !slices.ContainsFunc(earlier, isTest) {
		c.Obstacle = cmp.Or(c.Obstacle, "it needs the coverage of tests that run elsewhere")
	}
	for _, before := range recent(earlier) {
		if before.Role == RoleInstall && (c.Role.IsCheck() || c.Role == RolePrepare) {
			followInstall(c, before)
		}
	}
	if c.Is("mypy") && c.Fetch.Manager == "" && !hasAny(c.Tool, "--install-types") && onlyTools(earlier) != nil {
		c.Fetch = Packages{"pip", onlyTools(earlier)} // With the project's libraries, it would find more than CI does.
	}
	if c.isUnknown() && r.runsOwnProgram(c, earlier) {
		c.Obstacle = c.otherObstacle
	}
	for _, before := range recent(earlier) {
		if r.readsDownload(c, before) {
			c.Role = RoleInstall
		}
		if startsService(before.Tool) && (c.Role == RoleTest || c.Role == RoleOther) {
			c.Obstacle = cmp.Or(c.Obstacle, "it needs the service that `"+before.String()+"` starts")
		}
		if installsBrowser(before) && c.Role == RoleTest && namesBrowser(c) {
			c.Obstacle = cmp.Or(c.Obstacle, NeedsBrowser)
		}
		if c.Role.IsCheck() && (lacksWorkOf(c, before) || r.lacksFileOf(c, before)) {
			c.Obstacle = cmp.Or(c.Obstacle, Follows(before))
		}
	}
	if tool := outdatedAnalyzer(c.Fetch); tool != "" {
		c.Obstacle = cmp.Or(c.Obstacle, tool+" does not work with Go 1.24 or later")
	}
}

// followInstall notes where a command's program comes from, if an earlier command installs that.
func followInstall(c, install *Check) {
	followGoInstall(c, install)
	followCargoInstall(c, install)
	if c.Fetch.Manager == "" && c.Tool != nil && (c.Role.IsCheck() || install.Is("go")) {
		if c.Fetch = provider(install, path.Base(c.Tool[0])); c.Fetch.Manager != "" {
			c.Tool[0] = path.Base(c.Tool[0])
		}
	}
}

// onlyTools returns what a job installs, if that is mypy and its stubs with other linters, and nothing of the project.
func onlyTools(job []*Check) []string {
	var names []string
	for _, c := range job {
		switch {
		case c.Role != RoleInstall || c.Is("pyenv"):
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

func installsBrowser(c *Check) bool {
	return c.Role == RoleInstall && c.Tool != nil && isAmong("playwright cypress puppeteer", c.Tool[0])
}

// namesBrowser reports whether a command or its job has a word that marks tests in a browser.
func namesBrowser(c *Check) bool {
	return hasAny(splitName(c.String()+" "+JobName(c.Job)), "e2e browser browsers playwright chromium storybook")
}

// runsOwnProgram reports whether a command starts what the project builds, which CI does to see that it works.
func (r *Reader) runsOwnProgram(c *Check, earlier []*Check) bool {
	if strings.Contains(strings.ToLower(c.String()), "bench") {
		return false
	}
	isBuild := func(before *Check) bool { return before.Role == RoleBuild }
	isBuilt := r.absentProgram(c) != "" && slices.ContainsFunc(recent(earlier), isBuild)
	return isBuilt || r.importsOwnPackage(c) || c.Is("cargo", "run") || c.Is("go", "run") && c.Fetch.Manager == ""
}

// importsOwnPackage reports whether a command is like python -c "import shop".
func (r *Reader) importsOwnPackage(c *Check) bool {
	if !c.Is("python", "-c") || len(c.Tool) != 3 {
		return false
	}
	words := strings.FieldsFunc(c.Tool[2], func(r rune) bool { return strings.ContainsRune(" ;.,", r) })
	return len(words) > 1 && isAmong("import from", words[0]) &&
		r.first(c.Dir, words[1]+".py", words[1]+"/__init__.py", "src/"+words[1]+"/__init__.py") != ""
}

// absentProgram returns the path of the program or script that a command runs, if that is to
// be in the project and is no source.
func (r *Reader) absentProgram(c *Check) string {
	words := c.Tool
	if len(words) > 1 && isInterpreter(words[0]) {
		words = words[1:]
	}
	if len(words) == 0 || !strings.Contains(words[0], "/") || strings.ContainsFunc(words[0], needsQuotes) {
		return ""
	}
	if name := c.Resolve(words[0]); !isOutside(name) && !r.has(name) && len(r.below(name)) == 0 {
		return name
	}
	return ""
}

// lacksFileOf reports whether a command runs a file that an earlier one names, and that no stage makes.
func (r *Reader) lacksFileOf(c, before *Check) bool {
	name := r.absentProgram(c)
	isMade := before.Role != RoleInstall && before.Obstacle == ""
	return name != "" && !isMade && slices.ContainsFunc(before.Leaves(), func(leaf *Check) bool {
		return slices.ContainsFunc(leaf.Tool, func(arg string) bool { return leaf.Resolve(arg) == name })
	})
}

// readsDownload reports whether a command only looks at a file that an earlier one downloads, as sha256sum does.
func (r *Reader) readsDownload(c, before *Check) bool {
	if c.Role != RoleOther || !before.Runs("curl") && !before.Runs("wget") {
		return false
	}
	return slices.ContainsFunc(c.Leaves(), func(leaf *Check) bool {
		return matchLength("sha256sum sha512sum shasum md5sum cosign minisign", leaf.Tool) > 0 &&
			!slices.ContainsFunc(leaf.Tool[1:], func(arg string) bool { return r.has(leaf.Resolve(arg)) })
	})
}

// lacksWorkOf reports whether a command is likely to need what an earlier one would make, which no stage runs.
func lacksWorkOf(c, before *Check) bool {
	usesLibraries := c.Fetch.Manager == "" && (c.Role == RoleTest || c.Role == RoleTypes || c.Role == RoleOther)
	cannotRun := before.Obstacle != "" && !before.unread && before.Job == c.Job
	switch {
	case before.unfetched, before.Is("sed") && cannotRun:
		return usesLibraries
	case before.Is("docker", "build") && hasAny(splitName(JobName(c.Job)), "docker image container"):
		return usesLibraries
	case before.Is("sudo") && before.InstallsBuild():
		return c.Role == RoleOther || c.Tool != nil && isAmong("pkg-config cc gcc g++ c++ clang clang++", c.Tool[0])
	case before.Role == RolePublish, rehearsesRelease(before.Tool): // It may look at what was released or deployed.
		return matchLength(publishers, before.Tool) > 0 && !isAmong("git gh glab", before.Tool[0]) &&
			(c.Role == RoleOther || c.Role == RoleBuild)
	case before.Role == RoleInstall:
		isBelow := func(arg string) bool { return strings.HasPrefix(path.Join(c.Dir, arg), before.Dir+"/") }
		return c.Is("node") && before.Dir != c.Dir && slices.ContainsFunc(c.Tool[1:], isBelow)
	}
	builds := before.Role == RoleBuild || slices.Contains(before.Tool, "build")
	usesBuild := c.Role == RoleOther && !c.Is("coverage") || strings.Contains(c.Dir+"/"+c.String(), "dist/")
	return builds && cannotRun && usesBuild
}

// InstallsBuild reports whether a command copies what was built to where programs and libraries are kept.
func (c *Check) InstallsBuild() bool {
	tool := c.Tool
	if c.Is("sudo") {
		tool = operands(tool[1:], "")
	}
	return len(tool) > 1 && isAmong("make cmake meson ninja", tool[0]) && hasAny(tool, "install --install")
}

// systemPackages returns the packages that a command installs with the system's package manager.
func (c *Check) systemPackages() (names []string) {
	manager := slices.IndexFunc(c.Tool, func(word string) bool { return isAmong("apt apt-get apk dnf yum", word) })
	verb := slices.IndexFunc(c.Tool, func(word string) bool { return word == "install" || word == "add" })
	if manager < 0 || verb < manager {
		return nil
	}
	for _, word := range c.Tool[verb+1:] {
		if name, _, _ := strings.Cut(word, "="); !strings.HasPrefix(name, "-") {
			names = append(names, name)
		}
	}
	return names
}
