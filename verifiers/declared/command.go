package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// command makes a Check of one command, with all that it calls. It returns nil for one that only prints.
func (r *Reader) command(s scope, argv []string) *Check {
	if len(argv) == 0 || !r.step(s.source, s.depth) {
		return nil
	}
	l := unwrap(s, argv)
	if s = l.scope; len(l.tool) == 0 || asksForVersion(l.tool) || r.isVerifyRun(s, l.tool) {
		return nil
	}
	c := s.check(l.argv, "")
	for _, word := range l.tool {
		c.Tool = append(c.Tool, s.relative(word))
	}
	if c.Fetch = l.fetch; l.npx != "" && !r.installsNodeProgram(s.dir, l.npx) {
		c.Fetch = Packages{"npm", []string{l.npx}}
	}
	if crate := crateOf(c.Tool); crate.Manager != "" {
		c.Fetch = crate
	}
	if publishes(c.Tool) || s.hint == RolePublish {
		c.Role = RolePublish
		return c
	}
	if r.readsRemoteDocs(s, c) {
		c.Role, c.Obstacle = RoleOther, "Sphinx would download the indexes of other manuals, and fail without them"
		return c
	}
	if r.expand(s, c, l.tool) {
		return settle(c)
	}
	if !classify(s, c) {
		return nil
	}
	if c.Role == RoleTest || c.Role == RoleOther {
		c.Obstacle = cmp.Or(c.Obstacle, s.testObstacle)
	}
	c.unfetched = c.Is("lerna", "bootstrap")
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
		return r.taskfile(s, c, args)
	case "npm", "yarn", "pnpm", "bun", "node":
		return r.packageScript(s, c, program, args)
	case "run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently":
		return r.severalScripts(s, c, program, args)
	case "turbo", "lerna":
		return r.scriptsOfMembers(s, c, args)
	case "composer":
		return r.composerScript(s, c, args)
	case "tox":
		return r.tox(s, c, args)
	case "nox":
		return r.nox(s, c, args)
	case "hatch":
		return r.hatch(s, c, args)
	case "poe":
		return r.pyprojectTask(s, c, args)
	case "pre-commit", "prek":
		return r.preCommit(s, c, args)
	}
	if len(c.Argv) > 2 && isAmong("pdm pipenv", c.Argv[0]) && r.pyprojectTask(s, c, tool) {
		return true
	}
	return r.shellScript(s, c, tool)
}

// shellScript reads "sh -c TEXT", and a script of the project's.
func (r *Reader) shellScript(s scope, c *Check, tool []string) bool {
	isShell, stopsAtError := isAmong("sh bash dash", tool[0]), false
	for isShell && len(tool) > 1 {
		option := tool[1]
		if tool = tool[1:]; !strings.HasPrefix(option, "-") && option != "pipefail" {
			break
		}
		stopsAtError = stopsAtError || strings.Contains(option, "e") && option != "pipefail"
		if strings.HasSuffix(option, "c") && len(tool) > 1 {
			s.depth++
			c.Calls = r.script(s, tool[1], tool[2:]...)
			c.Partial = len(tool) > 2
			return true
		}
	}
	name := s.resolve(tool[0])
	if !isShell && !strings.Contains(tool[0], "/") || !r.has(name) ||
		!isAmong(". .sh .bash", cmp.Or(path.Ext(name), ".")) {
		return false
	}
	text := r.text(name)
	first, _, _ := strings.Cut(text, "\n")
	namesShell := strings.HasPrefix(first, "#!") && strings.Contains(first, "sh")
	if !isShell && !strings.HasSuffix(name, "sh") && !namesShell {
		return false
	}
	if !isShell && !strings.HasPrefix(first, "#!") && len(c.Argv) == len(tool) {
		c.Argv = append([]string{"bash"}, c.Argv...) // CI's bash reads such a file itself.
	}
	inner := s.task(path.Base(name), name, 1)
	calls := r.script(inner, text, append([]string{path.Join(rootMark, name)}, tool[1:]...)...)
	stopsAtError = stopsAtError || strings.Contains(first, " -e") || strings.Contains(text, "set -e") ||
		strings.Contains(text, "set -xe") || strings.Contains(text, "errexit")
	isScript := func(call *Check) bool { return call.Argv == nil }
	if (stopsAtError || len(calls) == 1) && !slices.ContainsFunc(calls, isScript) {
		c.Calls = calls
	} else {
		c.parts = calls
	}
	if calls == nil && inner.hint.IsCheck() {
		c.Role = inner.hint
	}
	return true
}

// settle gives a command the role of those that it runs. It returns nil if that is none.
func settle(c *Check) *Check {
	inner := slices.Concat(c.Calls, c.parts)
	has := func(role Role) bool {
		return slices.ContainsFunc(inner, func(call *Check) bool { return call.Role == role })
	}
	roles := append(checkRoles(), RolePublish, RoleInstall, RoleUnchanged, RolePrepare)
	if i := slices.IndexFunc(roles, has); i >= 0 && (roles[i].IsCheck() || !c.Role.IsCheck()) {
		c.Role = roles[i]
	}
	for _, call := range inner {
		c.Edits, c.Partial = c.Edits || call.Edits, c.Partial || call.Partial || call.unread
	}
	if h := c.hindrance(); h != nil && c.parts != nil && c.Role.IsCheck() && c.Obstacle == "" {
		c.Obstacle = h.whyNotWithin()
	}
	if c.Role == "" {
		return nil
	}
	return c
}

// whyNotWithin says why a script that holds this command cannot run.
func (c *Check) whyNotWithin() string {
	switch c.Role {
	case RolePublish:
		return "it also publishes or deploys"
	case RoleInstall:
		return "it installs or downloads as it goes, and checks have no network"
	case RoleUnchanged:
		return "it compares files with the last commit, so any uncommitted change would fail it"
	}
	return cmp.Or(c.Obstacle, "it downloads a tool as it goes, and checks have no network")
}

// finishJob applies what the commands of one job mean for each other.
func finishJob(job []*Check) []*Check {
	var earlier []*Check
	var visit func(checks []*Check)
	visit = func(checks []*Check) {
		for _, c := range checks {
			if c.Calls != nil {
				visit(c.Calls)
				continue
			}
			if c.Role == RoleUnchanged {
				gateEdits(c, earlier)
			}
			followEarlier(c, earlier)
			earlier = append(earlier, c)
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
		case c.Is("go", "mod", "tidy"):
			c.Tool = append(c.Tool[:len(c.Tool):len(c.Tool)], "-diff")
		case isLast && c.Role == RoleInstall:
			diff.Obstacle = "it looks at what `" + c.String() + "` changes, which needs the network"
		}
	}
}

// followEarlier notes a service that an earlier command started, or a linter that one installed.
func followEarlier(c *Check, earlier []*Check) {
	isTest := func(before *Check) bool {
		return before.Role == RoleTest && before.Job == c.Job && before.Obstacle == ""
	}
	if c.Is("coverage") && !slices.ContainsFunc(earlier, isTest) {
		c.Obstacle = cmp.Or(c.Obstacle, "it needs the coverage of tests that run elsewhere")
	}
	for _, before := range earlier[max(0, len(earlier)-maxRows):] {
		if startsService(before.Tool) && (c.Role == RoleTest || c.Role == RoleOther) {
			c.Obstacle = cmp.Or(c.Obstacle, "it needs the service that `"+before.String()+"` starts")
		}
		if c.Role.IsCheck() && lacksWorkOf(c, before) {
			c.Obstacle = cmp.Or(c.Obstacle, "it follows `"+before.String()+"`, which cannot run")
		}
		if before.Role == RoleInstall && (c.Role.IsCheck() || c.Role == RolePrepare) {
			followInstall(c, before)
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

// lacksWorkOf reports whether a command is likely to need what an earlier one would make, which no stage runs.
func lacksWorkOf(c, before *Check) bool {
	usesLibraries := c.Fetch.Manager == "" && (c.Role == RoleTest || c.Role == RoleTypes || c.Role == RoleOther)
	cannotRun := before.Obstacle != "" && !before.unread && before.Job == c.Job
	switch {
	case before.unfetched, before.Is("sed") && cannotRun:
		return usesLibraries
	case installsOnMachine(before):
		return c.Role == RoleOther || c.Tool != nil && isAmong("pkg-config cc gcc g++ c++ clang clang++", c.Tool[0])
	case before.Role == RoleInstall:
		isBelow := func(arg string) bool { return strings.HasPrefix(path.Join(c.Dir, arg), before.Dir+"/") }
		return c.Is("node") && before.Dir != c.Dir && slices.ContainsFunc(c.Tool[1:], isBelow)
	}
	builds := before.Role == RoleBuild || slices.Contains(before.Tool, "build")
	return builds && cannotRun && c.Role == RoleOther
}

// installsOnMachine reports whether a command puts what was built into the system's folders.
func installsOnMachine(c *Check) bool {
	return c.Is("sudo") && len(c.Tool) > 2 && isAmong("make cmake meson ninja", c.Tool[1]) &&
		hasAny(c.Tool, "install --install")
}
