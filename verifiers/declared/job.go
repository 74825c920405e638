package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Sequence returns one script that runs some commands of a job in turn, from the root.
func Sequence(checks []*Check) *Check { return sequence(checks, ".") }

func sequence(checks []*Check, dir string) *Check {
	var lines []string
	for _, c := range checks {
		words := c.Command()
		if c.Env != nil {
			words = slices.Concat([]string{"env"}, c.Environment(), words)
		}
		line := ShellLine(words)
		if c.Dir != dir {
			line = "(" + ShellLine([]string{"cd", "./" + Relative(dir, c.Dir)}) + " && " + line + ")"
		}
		lines = append(lines, line)
	}
	last := checks[len(checks)-1]
	whole := &Check{Script: strings.Join(lines, "\n"), Dir: dir, Source: last.Source, Job: last.Job, parts: checks}
	whole.System, whole.options.errexit = last.System, true
	whole.WatchedFiles, whole.ComparedFiles = last.WatchedFiles, last.ComparedFiles
	whole.Role = cmp.Or(roleAmong(checks, []Role{RoleTest, RoleBuild}), RoleOther)
	return whole
}

// JobName returns the name that its file gives to a [Check.Job].
func JobName(job string) string { return job[strings.LastIndex(job, "#")+1:] }

// CIJob returns the job of CI's that a command belongs to. Within tox and its like, [Check.Job] says more.
func (c *Check) CIJob() string {
	job, _, _ := strings.Cut(c.Job, " ")
	return job
}

// DescribeJob returns the words for a [Check.Job] in a report.
func DescribeJob(job string) string { return "the job " + JobName(job) }

// Follows returns the obstacle of a command that needs the work of one which is left out.
func Follows(before *Check) string { return "it follows `" + before.String() + "`, which cannot run" }

// finishJob applies what the commands of one job mean for each other.
func (r *Reader) finishJob(job []*Check) []*Check {
	var earlier, homeFiles []*Check
	var system, pip []string
	var linked map[string]string
	files := NewJobFiles(r.exists)
	mayInherit := false
	var visit func(checks []*Check, areCalled bool)
	visit = func(checks []*Check, areCalled bool) {
		for _, c := range checks {
			c.System, c.MayInherit = slices.Clip(system), c.MayInherit || mayInherit
			for _, inner := range c.WithLeaves() {
				inner.PipPackages, inner.LinkedPrograms = slices.Clip(pip), linked
			}
			if r.fillsHome(c) {
				homeFiles = append(homeFiles, c)
			} else if !c.Role.ReadsOnlySources() {
				c.homeFiles = slices.Clip(recent(homeFiles))
			}
			r.followChmod(c, earlier)
			if obstacle := files.Obstacle(c); obstacle != "" && (c.Obstacle == "" || c.IsUnknown()) {
				c.Obstacle = ""
				c.block(obstacle)
			}
			if c.Calls != nil {
				visit(c.Calls, true)
				continue
			}
			r.followComparison(c, earlier)
			r.followEarlier(c, earlier)
			earlier = append(earlier, c)
			mayRun := c.RunsAsWritten() || areCalled && c.unread   // Its caller may run whole.
			files.Add(c, mayRun && !c.Is("tar") && !c.Is("unzip")) // No stage unpacks an archive.
			system, pip = append(system, systemPackagesOf(c)...), append(pip, r.pipPackagesOf(c)...)
			linked = r.withLinks(linked, c)
			mayInherit = mayInherit || c.installsInOwnWay()
		}
	}
	job, _ = joinTemporary(job)
	visit(job, false)
	settleAll(job)
	markCleaned(job)
	return joinGenerators(job)
}

// installsInOwnWay reports whether a command counts as an install only by its name, and so may build too.
func (c *Check) installsInOwnWay() bool {
	return c.Role == RoleInstall && slices.ContainsFunc(c.Leaves(), func(leaf *Check) bool {
		return leaf.unfetched || len(leaf.Tool) != 1 && matchLength(installers, leaf.Tool) == 0
	})
}

// Cleans reports whether a command removes what make has built.
func (c *Check) Cleans() bool { return c.Is("make") && hasAny(c.Tool, "clean distclean") }

// removes reports whether a command is one that does nothing but remove files.
func (c *Check) removes() bool { return c.Is("rm") || c.Is("git", "clean") }

// markCleaned sets [Check.FollowsClean].
func markCleaned(job []*Check) {
	isBuilt, isCleaned := false, false
	for _, c := range job {
		c.FollowsClean = isCleaned
		isCleaned = isCleaned || isBuilt && (c.Cleans() || c.removes())
		isBuilt = isBuilt || c.Role == RoleBuild || c.Role == RoleTest
	}
}

func settleAll(checks []*Check) {
	for _, c := range checks {
		if c.Calls != nil {
			settleAll(c.Calls)
			settle(c)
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

// InstallsBuild reports whether a command copies what was built to where programs and libraries are kept.
func (c *Check) InstallsBuild() bool {
	tool := c.Tool
	if c.Is("sudo") {
		tool = operands(tool[1:], "")
	}
	return len(tool) > 1 && isAmong("make cmake meson ninja", tool[0]) &&
		hasAny(tool, "install install-strip --install")
}

func usesApt(c *Check) bool { return hasAny(c.Tool, "apt apt-get") }

// systemPackagesOf returns the system packages that a command or a script installs.
func systemPackagesOf(c *Check) (names []string) {
	leaves := c.Leaves()
	if slices.ContainsFunc(leaves, usesApt) { // Its other branches name the same packages for other systems.
		leaves = slices.DeleteFunc(leaves, func(leaf *Check) bool { return !usesApt(leaf) })
	}
	for _, leaf := range leaves {
		names = append(names, leaf.systemPackages()...)
	}
	return names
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
			name, _, _ = strings.Cut(strings.TrimSuffix(path.Base(name), ".deb"), "_") // as in ./pandoc_3.6_amd64.deb
			names = append(names, name)
		}
	}
	return names
}
