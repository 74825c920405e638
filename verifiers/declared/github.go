package declared

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// Forgejo and Gitea take GitHub's syntax.
	workflowFolders = ".forgejo/workflows .gitea/workflows .github/workflows"
	// branchOfChange is the name that a workflow's expressions see.
	branchOfChange = "topic"
)

// github returns the checks of the workflows that judge a pull request. If
// there are none, those that judge a push to the main branch stand in.
func (r *Reader) github() []*Check {
	var ofPullRequest, ofMain []node
	var names []string
	for folder := range strings.FieldsSeq(workflowFolders) {
		names = append(names, r.below(folder)...)
	}
	for _, name := range names {
		if !IsCIFile(name) || !isAmong(".yml .yaml", path.Ext(name)) {
			continue
		}
		workflow := r.yaml(name)
		if workflow.exists() && !workflow.get("jobs").isMapping() {
			r.refuse(workflow.location(), "it has no mapping of jobs")
		}
		switch push, onPush := trigger(workflow, "push"); {
		case eventOf(workflow) != "push":
			ofPullRequest = append(ofPullRequest, workflow)
		case !onPush || roleOfName(path.Base(name)) == RolePublish:
		case !push.get("branches").exists() && push.get("tags").exists():
		case !push.get("branches").exists() || hasAny(push.get("branches").texts(), "* **"):
			ofPullRequest = append(ofPullRequest, workflow)
		default:
			ofMain = append(ofMain, workflow)
		}
	}
	checks := r.workflows(ofPullRequest)
	if !slices.ContainsFunc(checks, isGate) {
		checks = append(checks, r.workflows(ofMain)...)
	}
	return append(checks, r.nameBeforeDeploying(checks)...)
}

// trigger returns the settings of an event, and whether it starts the workflow.
func trigger(workflow node, event string) (node, bool) {
	on := workflow.get("on")
	isEvent := func(e entry) bool { return e.key == event }
	return on.get(event), slices.Contains(on.texts(), event) || slices.ContainsFunc(on.entries(), isEvent)
}

// eventOf returns the event for which a workflow is read.
func eventOf(workflow node) string {
	settings, found := trigger(workflow, "pull_request")
	if types := settings.get("types"); found && (!types.exists() || hasAny(types.texts(), "synchronize")) {
		return "pull_request"
	}
	if _, found := trigger(workflow, "merge_group"); found {
		return "merge_group"
	}
	return "push"
}

func (r *Reader) workflows(workflows []node) []*Check {
	const ref = "refs/heads/" + branchOfChange
	var checks []*Check
	for _, workflow := range workflows {
		values := contexts{
			"github.event_name": text(eventOf(workflow)), "github.workspace": text(rootMark),
			"github.ref": text(ref), "github.ref_type": text("branch"), "github.ref_name": text(branchOfChange),
			"github.actor": text("someone"), "github.event.pull_request.user.login": text("someone"),
			"runner.os": text("Linux"), "runner.arch": text("X64"),
		}
		r.artifacts = nil
		checks = append(checks, r.workflow(scope{dir: "."}, workflow, values)...)
	}
	return checks
}

func (r *Reader) workflow(s scope, workflow node, values contexts) []*Check {
	s = withEnv(s, workflow.get("env"), values)
	var checks []*Check
	for _, e := range workflow.get("jobs").entries() {
		deploys := onlyPublishes(e.key) || e.get("environment").exists() && !roleOfName(e.key).IsCheck()
		if !e.isMapping() {
			r.refuse(e.location(), "the job %s is not a mapping", e.key)
		}
		s, mayRun := values.under(e.get("if"), s)
		s.job, s.source = workflow.file+"#"+e.key, e.location()
		switch {
		case !e.isMapping() || !mayRun:
		case !deploys:
			checks = append(checks, oneRow(s, DescribeJob(s.job), r.runRows(s, e.node, workflow, values))...)
		case s.condition == "" && eventOf(workflow) == "pull_request":
			ranHooks := r.ranHooks
			s.obstacle = inDeployingJob
			r.beforeDeploying = append(r.beforeDeploying, r.runRows(s, e.node, workflow, values)[0].checks...)
			r.ranHooks = ranHooks
		}
	}
	return checks
}

const inDeployingJob = "its job goes on to publish or deploy"

// nameBeforeDeploying returns an entry for each check that only a job which deploys a pull request runs.
func (r *Reader) nameBeforeDeploying(others []*Check) (entries []*Check) {
	if r.beforeDeploying == nil {
		return nil
	}
	isRun := map[string]bool{}
	for _, c := range others {
		isRun[c.signature()] = true
	}
	for _, c := range r.beforeDeploying {
		if c.Role.IsCheck() && c.Role != RoleOther && !isRun[c.signature()] {
			entries = append(entries, scope{source: c.Source, job: c.Job}.leftOut(c.String(), inDeployingJob))
		}
	}
	return entries
}

// runRows follows a job for each row of its matrix. Once that has taken long, the
// further rows count as repeats of the first, and so are named as left out.
func (r *Reader) runRows(s scope, job, workflow node, values contexts) (rows []jobRun) {
	const maxStepsOfRows = maxSteps / 40
	start := r.steps
	for _, row := range r.matrixRows(job, values, s) {
		j, run := githubJob{Reader: r, scope: s, values: row, settings: []node{job, workflow}}, jobRun{}
		if run.values = row.matrixValues(); rows != nil && r.steps-start > maxStepsOfRows {
			run.checks = rows[0].checks
		} else {
			run.checks = j.run(job)
		}
		rows = append(rows, run)
	}
	if rows == nil {
		return []jobRun{{checks: []*Check{s.leftOut(DescribeJob(s.job), "verify finds no row in its matrix")}}}
	}
	return rows
}

// withEnv adds the variables of an env mapping.
func withEnv(s scope, env node, values contexts) scope {
	for _, e := range env.entries() {
		s = s.withEnv(e.key, values.fill(e.text(), s))
	}
	return s
}

// A githubJob follows the steps of one job, for one row of its matrix.
type githubJob struct {
	*Reader
	scope
	values contexts
	// settings are the job and its workflow, which may have defaults. A composite action has none.
	settings []node
	// checkout is the folder of the runner's workspace that holds the project.
	checkout     string
	isCheckedOut bool
	// done are the commands of its steps so far.
	done []*Check
}

func (j *githubJob) fill(n node) string { return j.values.fill(n.text(), j.scope) }

func (j *githubJob) run(job node) []*Check {
	if j.fill(job.get("continue-on-error")) == "true" {
		return nil
	}
	if uses := job.get("uses"); uses.exists() {
		return j.callWorkflow(job, uses)
	}
	if system := j.values.system(job, j.scope); system != "Linux" {
		j.values = j.values.with("runner.os", text(system))
		j.obstacle = cmp.Or(j.obstacle, j.systemObstacle(system))
	}
	if services := job.get("services").entries(); services != nil {
		j.testObstacle = "it needs the service " + services[0].key
	}
	j.scope = withEnv(j.scope, job.get("env"), j.values)
	image := cmp.Or(j.fill(job.get("container")), j.fill(job.get("container", "image")))
	checks := j.finishJob(j.runSteps(job.get("steps")))
	return nameContainer(j.scope, image, nameAdvisory(j.scope, checks))
}

func (j *githubJob) callWorkflow(job, uses node) []*Check {
	j.source = uses.location()
	name, isLocal := strings.CutPrefix(uses.text(), "./")
	if !isLocal {
		return j.foreign(j.scope, uses.text(), "it is a workflow of another repository")
	}
	if !j.has(name) {
		j.refuse(j.source, "it calls %s, which does not exist", name)
	}
	called := j.yaml(name)
	if !j.step(j.source, j.depth+1) {
		return nil
	}
	inputs := j.inputs(called.get("on", "workflow_call", "inputs"), job.get("with"))
	return j.workflow(scope{dir: ".", depth: j.depth + 1, obstacle: j.obstacle}, called, inputs)
}

// inputs returns the contexts of a workflow or an action that this job calls.
func (j *githubJob) inputs(declared, given node) contexts {
	values := maps.Clone(j.values)
	maps.DeleteFunc(values, func(name string, _ value) bool { return strings.HasPrefix(name, "inputs.") })
	for _, e := range declared.entries() {
		values["inputs."+strings.ToLower(e.key)] = j.values.scalar(e.get("default"), j.scope)
	}
	for _, e := range given.entries() {
		values["inputs."+strings.ToLower(e.key)] = j.values.scalar(e.node, j.scope)
	}
	return values
}

func (j *githubJob) runSteps(steps node) []*Check {
	var checks []*Check
	for _, step := range steps.list() {
		s, mayRun := j.values.under(step.get("if"), j.scope)
		if !j.step(step.location(), j.depth) || !mayRun {
			continue
		}
		s = withEnv(s.named(step.get("name").text()), step.get("env"), j.values)
		s.source = step.location()
		if secret := secretOf(step.get("env")); secret != "" {
			s.testObstacle = cmp.Or(s.testObstacle, "it is given the secret "+secret)
		}
		var found []*Check
		switch run, uses := step.get("run"), step.get("uses"); {
		case run.exists():
			found = j.runStep(s, step, run)
		case uses.exists():
			found = j.action(s, step, uses.text())
		default:
			j.refuse(step.location(), "a step has neither run nor uses")
		}
		found = append(found, nameHiddenCheck(s, step.get("name").text(), found)...)
		if j.fill(step.get("continue-on-error")) == "true" && !j.failsLater(step, steps) {
			found = withoutChecks(found)
		}
		checks, j.done = append(checks, found...), append(j.done, found...)
	}
	return checks
}

// nameHiddenCheck returns an entry for a step that is called a check, and whose commands only download or publish.
func nameHiddenCheck(s scope, name string, found []*Check) []*Check {
	words := append(splitName(name), "")
	isCalledCheck := isAmong("test check verify validate lint", words[0]) &&
		!hasAny(words, "out setup set dependencies deps requirements version versions")
	isHidden := func(c *Check) bool { return c.Role == RoleInstall || c.Role == RolePublish }
	isSeen := func(c *Check) bool { return c.Role.IsCheck() || c.Role == RoleUnchanged || c.Runs("go", "mod") }
	i := slices.IndexFunc(found, isHidden)
	if !isCalledCheck || i < 0 || slices.ContainsFunc(found, isSeen) {
		return nil
	}
	return []*Check{s.leftOut(found[i].String(), found[i].whyNotWithin())}
}

// failsLater reports whether another step fails the job if this one has failed. If so, that step is passed over.
func (j *githubJob) failsLater(step, steps node) bool {
	outcome := "steps." + step.get("id").text() + ".outcome"
	found := slices.ContainsFunc(steps.list(), func(later node) bool {
		return strings.Contains(later.get("if").text(), outcome) && strings.Contains(later.get("run").text(), "exit 1")
	})
	if found {
		j.values = j.values.with(strings.ToLower(outcome), text("success"))
	}
	return found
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
	sh := j.runShell(s, script, nil)
	if sh.testObstacle != s.testObstacle {
		j.testObstacle = sh.testObstacle
	}
	j.setsAnyVariable = sh.setsAnyVariable
	for name, value := range sh.exported {
		j.scope = j.withEnv(name, value)
	}
	for name, value := range sh.outputs {
		j.values = j.values.with(strings.ToLower("steps."+step.get("id").text()+".outputs."+name), text(value))
	}
	return sh.checks
}

// inWorkspace moves to a folder that is given from the runner's workspace.
func (j *githubJob) inWorkspace(s scope, dir string) scope {
	s = s.in(dir)
	if rest, inside := strings.CutPrefix(s.dir+"/", j.checkout+"/"); inside && j.checkout != "" {
		s.dir = path.Clean(rest)
	}
	return s
}
