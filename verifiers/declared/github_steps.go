package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func (j *githubJob) runSteps(steps node) []*Check {
	var checks []*Check
	for _, step := range steps.list() {
		s, mayRun := j.values.under(step.get("if"), j.scope)
		if !j.step(step.location(), j.depth) || !mayRun {
			continue
		}
		s = withEnv(s.named(step.get("name").text()), step.get("env"), j.values)
		s.source, s.options = step.location(), shellOptions{errexit: true}
		if secret := secretOf(step.get("env")); secret != "" {
			s.testObstacle = cmp.Or(s.testObstacle, "it is given the secret "+secret)
		}
		var found []*Check
		switch run, uses := step.get("run"), step.get("uses"); {
		case run.exists():
			found = j.runStep(s, step, run)
			for _, c := range found {
				c.Step = j.relative(j.fill(step.get("name")))
			}
		case uses.exists():
			found = j.action(s, step, uses.text())
		case step.get("parallel").isList():
			j.depth++
			checks = append(checks, j.runSteps(step.get("parallel"))...)
			j.depth--
		case !slices.ContainsFunc(step.entries(), func(e entry) bool { return isAmong("wait wait-all cancel", e.key) }):
			j.refuse(step.location(), "a step has neither run nor uses")
		}
		if j.fill(step.get("background")) == "true" && isServer(step, steps, found) {
			found, j.testObstacle = nil, needsBackground
		}
		found = slices.Concat(found, nameHiddenCheck(s, step, found), j.nameOwnPublishing(s, found))
		if j.fill(step.get("continue-on-error")) == "true" && !j.failsLater(step, steps, found) {
			found = withoutChecks(found)
		} else if step.get("id").exists() { // The run that is followed is one that passes.
			j.values = j.values.with(outcomeOf(step), text("success"))
		}
		checks, j.done = append(checks, found...), append(j.done, found...)
	}
	return checks
}

// isServer reports whether a step in the background runs until it is stopped, for all that its job shows.
func isServer(step, steps node, commands []*Check) bool {
	stopsIt := func(later node) bool { return slices.Contains(later.get("cancel").texts(), step.get("id").text()) }
	ends := func(c *Check) bool {
		return c.Role == RoleInstall || c.Role == RolePrepare || isGate(c) && c.Role != RoleOther
	}
	return slices.ContainsFunc(steps.list(), stopsIt) || len(commands) > 0 && !slices.ContainsFunc(commands, ends)
}

// nameHiddenCheck returns an entry for a step that is called a check, and whose commands only download, publish
// or show a file.
func nameHiddenCheck(s scope, step node, found []*Check) []*Check {
	words := append(splitName(step.get("name").text()), "")
	isCalledCheck := isAmong("test check verify validate lint", words[0]) &&
		!hasAny(words, "out setup set dependencies deps requirements version versions")
	if line := lineThatShowsFile(step.get("run").text()); isCalledCheck && len(found) == 0 && line != "" {
		return []*Check{s.leftOut(line, "it shows a file, and fails only if that is missing")}
	}
	isHidden := func(c *Check) bool { return c.Role == RoleInstall || c.Role == RolePublish }
	isSeen := func(c *Check) bool { return c.Role.IsCheck() || c.Role == RoleUnchanged || c.Runs("go", "mod") }
	i := slices.IndexFunc(found, isHidden)
	if !isCalledCheck || i < 0 || slices.ContainsFunc(found, isSeen) {
		return nil
	}
	return []*Check{s.leftOut(found[i].String(), found[i].whyNotWithin())}
}

func lineThatShowsFile(script string) string {
	for line := range strings.Lines(script) {
		if argv := strings.Fields(line); matchLength("ls cat stat", argv) > 0 && len(operands(argv[1:], "")) > 0 {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// nameOwnPublishing returns an entry for each program of the project's that a pull request runs in a step which is
// only called one that publishes. A change may break that program.
func (j *githubJob) nameOwnPublishing(s scope, found []*Check) (entries []*Check) {
	if s.hint != RolePublish || j.hint == RolePublish || !j.values["github.event.pull_request"].truthy {
		return nil
	}
	for _, c := range found {
		if c.Role == RolePublish && j.has(c.OwnProgram()) {
			entries = append(entries, s.leftOut(c.String(), "its step may publish, by its name"))
		}
	}
	return entries
}

func outcomeOf(step node) string {
	return strings.ToLower("steps." + step.get("id").text() + ".outcome")
}

// failsLater reports whether another step fails the job because this one has failed, or checks the same again.
func (j *githubJob) failsLater(step, steps node, commands []*Check) bool {
	role := roleAmong(commands, []Role{RoleTest, RoleTypes, RoleLint, RoleFormat})
	repeatsFailure := func(c *Check) bool {
		return strings.HasPrefix(c.Script, "exit ") || role != "" && (c.Role == role || c.Role == RoleOther)
	}
	failsAfter := func(later node) bool {
		trial := *j
		trial.values = j.values.with(outcomeOf(step), text("failure"))
		s, mayRun := trial.values.under(later.get("if"), j.scope)
		if run := later.get("run"); mayRun && run.exists() {
			s = withEnv(s, later.get("env"), trial.values)
			return slices.ContainsFunc(trial.runStep(s, later, run), repeatsFailure)
		}
		return mayRun && strings.Contains(later.get("with", "script").text(), "setFailed")
	}
	return step.get("id").exists() && slices.ContainsFunc(steps.list(), func(later node) bool {
		texts := later.get("if").text() + later.get("run").text()
		for _, e := range later.get("env").entries() {
			texts += e.text()
		}
		return strings.Contains(strings.ToLower(texts), outcomeOf(step)) &&
			j.fill(later.get("continue-on-error")) != "true" && failsAfter(later)
	})
}

// secretOf names a secret among a step's variables, other than those that only serve to report.
func secretOf(env node) string {
	for _, e := range env.entries() {
		isForReport := strings.Contains(e.text(), "GITHUB_TOKEN") || strings.Contains(e.key, "COV") ||
			strings.Contains(e.key, "TURBO") || strings.Contains(e.key, "SONAR")
		if strings.Contains(e.text(), "secrets.") && !isForReport {
			return e.key
		}
	}
	return ""
}

func (j *githubJob) runStep(s scope, step, run node) []*Check {
	setting := func(key string) string {
		value := step.get(key)
		for _, outer := range j.settings {
			if !value.exists() {
				value = outer.get("defaults", "run", key)
			}
		}
		return j.values.fill(value.text(), s)
	}
	s = j.inWorkspace(s, setting("working-directory"))
	s.source = run.textStart()
	script := j.values.fill(run.text(), s)
	shell := strings.Fields(cmp.Or(strings.TrimSpace(setting("shell")), "bash"))
	isShell := func(word string) bool { return isAmong("bash sh", path.Base(strings.Trim(word, `"'`))) }
	if !slices.ContainsFunc(shell, isShell) {
		if strings.HasPrefix(script, "echo ") && !strings.ContainsAny(strings.TrimSpace(script), "\n&|;") {
			return nil
		}
		c := s.check(nil, strings.TrimSpace(script))
		c.Role, c.Obstacle = cmp.Or(s.hint, RoleOther), cmp.Or(c.Obstacle, "it is a script for "+shell[0])
		return []*Check{c}
	}
	switch line := strings.TrimSpace(setting("shell")); line {
	case "", "sh":
		s.options = shellOptions{errexit: true}
	case "bash": // GitHub adds pipefail only for a step that names it.
		s.options = shellOptions{errexit: true, pipefail: true}
	default:
		s.options = shellOptions{}.with(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(line))...)
	}
	sh := j.runShell(s, script, nil)
	if sh.testObstacle != s.testObstacle {
		j.testObstacle = sh.testObstacle
	}
	j.setsAnyVariable = sh.setsAnyVariable
	for name, value := range sh.exported {
		j.export(name, value)
	}
	for name, value := range sh.outputs {
		j.values = j.values.with(strings.ToLower("steps."+step.get("id").text()+".outputs."+name), text(value))
	}
	return sh.checks
}

// export gives a variable to the later steps of the job.
func (j *githubJob) export(name, value string) {
	j.scope, j.exported = j.withEnv(name, value), withEntry(j.exported, name, value)
}

// inWorkspace moves to a folder that is given from the runner's workspace.
func (j *githubJob) inWorkspace(s scope, dir string) scope {
	s = s.in(dir)
	if rest, inside := strings.CutPrefix(s.dir+"/", j.checkout+"/"); inside && j.checkout != "" {
		s.dir = path.Clean(rest)
	}
	return s
}
