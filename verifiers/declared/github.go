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
	// These are the names that a workflow's expressions see.
	branchOfChange   = "topic"
	refOfPullRequest = "refs/pull/1/merge"
)

// github returns the checks of the workflows that judge a pull request. If
// there are none, those that judge a push to the main branch stand in.
func (r *Reader) github() []*Check {
	var ofPullRequest, ofMain, ofRelease []node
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
		push, onPush := trigger(workflow, "push")
		onAnyBranch := !push.get("branches").exists() || hasAny(push.get("branches").texts(), "* **")
		publishes := roleOfName(strings.ReplaceAll(path.Base(name), "push", "")) == RolePublish
		switch {
		case eventOf(workflow) != "push":
			ofPullRequest = append(ofPullRequest, workflow)
		case !onPush || !push.get("branches").exists() && push.get("tags").exists():
		case onAnyBranch && publishes:
			ofRelease = append(ofRelease, workflow)
		case onAnyBranch:
			ofPullRequest = append(ofPullRequest, workflow)
		case !publishes:
			ofMain = append(ofMain, workflow)
		}
	}
	checks := r.workflows(ofPullRequest, runOfChange)
	if !slices.ContainsFunc(checks, isGate) {
		checks, ofMain = append(checks, r.workflows(ofMain, runOfChange)...), nil
	}
	r.readDeploying(scope{}, func(scope) []*Check { return r.workflows(ofRelease, runOfChange) })
	ofMain = append(ofMain, slices.DeleteFunc(ofPullRequest, doesNoMoreAfterMerge)...)
	return slices.Concat(checks, r.nameDeploying(checks), r.nameAfterMerge(checks, ofMain))
}

// doesNoMoreAfterMerge reports whether no condition in a workflow can tell a push to the main branch from a change.
func doesNoMoreAfterMerge(workflow node) bool {
	asksForEvent := func(n node) bool {
		condition := n.get("if").text()
		return strings.Contains(condition, "github.ref") || strings.Contains(condition, "github.event_name")
	}
	_, onPush := trigger(workflow, "push")
	return !onPush || !slices.ContainsFunc(workflow.get("jobs").entries(), func(job entry) bool {
		return asksForEvent(job.node) || slices.ContainsFunc(job.get("steps").list(), asksForEvent)
	})
}

// A workflowRun is what has started a workflow.
type workflowRun struct{ event, branch string }

func runOfChange(workflow node) workflowRun { return workflowRun{eventOf(workflow), branchOfChange} }

// runAfterMerge returns the push to the main branch, by the name that a workflow has for that.
func (r *Reader) runAfterMerge(workflow node) workflowRun {
	if strings.Contains(r.text(workflow.file), "master'") {
		return workflowRun{"push", "master"}
	}
	return workflowRun{"push", "main"}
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
	if found && isForCommits(settings) {
		return "pull_request"
	}
	settings, found = trigger(workflow, "pull_request_target")
	if found && isForCommits(settings) && checksOutChange(workflow) {
		return "pull_request_target"
	}
	if _, found := trigger(workflow, "merge_group"); found {
		return "merge_group"
	}
	return "push"
}

// isForCommits reports whether the settings of a pull request's event take in one that is new or has new commits.
func isForCommits(settings node) bool {
	types := settings.get("types").texts()
	return types == nil || slices.Contains(types, "synchronize") ||
		slices.Contains(types, "opened") && !slices.Contains(types, "edited") // With that, it looks at the title.
}

// checksOutChange reports whether a job asks for a pull request's code, which pull_request_target does not give it.
func checksOutChange(workflow node) bool {
	return slices.ContainsFunc(workflow.get("jobs").entries(), func(job entry) bool {
		return slices.ContainsFunc(job.get("steps").list(), func(step node) bool {
			ref := step.get("with", "ref").text()
			return strings.HasPrefix(step.get("uses").text(), "actions/checkout") &&
				hasAny(splitName(ref), "head merge")
		})
	})
}

func (r *Reader) workflows(workflows []node, runOf func(workflow node) workflowRun) []*Check {
	var checks []*Check
	for _, workflow := range workflows {
		run := runOf(workflow)
		event, ref := run.event, "refs/heads/"+run.branch
		if event == "pull_request" {
			ref = refOfPullRequest
		}
		values := contexts{
			"github.event_name": text(event), "github.workspace": text(rootMark),
			"github.ref": text(ref), "github.ref_type": text("branch"), "github.ref_name": text(run.branch),
			"github.actor": text("someone"), "github.event.pull_request.user.login": text("someone"),
			"runner.os": text("Linux"), "runner.arch": text("X64"),
		}
		values["github.event.pull_request"] = boolean(strings.HasPrefix(event, "pull_request"))
		r.artifacts = nil
		found := r.workflow(scope{dir: "."}, workflow, values)
		types := workflow.get("on", event, "types").texts()
		mayBeBot := event == "pull_request_target" || types != nil && !slices.Contains(types, "synchronize")
		if !mayBeBot || slices.ContainsFunc(found, isGate) {
			checks = append(checks, found...)
		}
	}
	return checks
}

func (r *Reader) workflow(s scope, workflow node, values contexts) []*Check {
	s = withEnv(s, workflow.get("env"), values)
	var checks []*Check
	for _, e := range workflow.get("jobs").entries() {
		isNamedSo, isPullRequest := onlyPublishes(e.key), values["github.event.pull_request"].truthy
		deploys := isNamedSo && !isPullRequest || e.get("environment").exists() && !roleOfName(e.key).IsCheck()
		if !e.isMapping() {
			r.refuse(e.location(), "the job %s is not a mapping", e.key)
		}
		s, mayRun := values.under(e.get("if"), s)
		s.job, s.source = workflow.file+"#"+e.key, e.location()
		s.mayInherit = s.mayInherit || e.get("needs").exists() && restoresFiles(e.get("steps"))
		switch {
		case !e.isMapping() || !mayRun:
		case deploys:
			r.readDeploying(s, func(s scope) []*Check { return r.runRows(s, e.node, workflow, values)[0].checks })
			if isPullRequest {
				checks = append(checks, nameDeployingJob(s)...)
			}
		default:
			job := oneRow(s, DescribeJob(s.job), r.runRows(s, e.node, workflow, values))
			if isNamedSo {
				job = r.untilItDeploys(s, job)
			}
			checks = append(checks, job...)
		}
	}
	return checks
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
	// exported holds the variables that its steps have set, which outlast a composite action.
	exported map[string]string
}

func (j *githubJob) fill(n node) string { return j.values.fill(n.text(), j.scope) }

func (j *githubJob) run(job node) []*Check {
	switch mayFail := job.get("continue-on-error"); {
	case j.fill(mayFail) != "true":
		return j.follow(job)
	case mayFail.text() == "true" && j.hasGate(job): // and not only in some rows
		return []*Check{j.leftOut(DescribeJob(j.job), "its workflow passes without it, though it shows as failed")}
	}
	return nil
}

// hasGate reports whether a job checks anything. What it runs or uploads counts for nothing else.
func (j *githubJob) hasGate(job node) bool {
	ranHooks, artifacts := j.ranHooks, slices.Clip(j.artifacts)
	defer func() { j.ranHooks, j.artifacts = ranHooks, artifacts }()
	return slices.ContainsFunc(j.follow(job), isGate)
}

func (j *githubJob) follow(job node) []*Check {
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
	j.scope = withEnv(withEnv(j.scope, job.get("container", "env"), j.values), job.get("env"), j.values)
	container := image(cmp.Or(j.fill(job.get("container")), j.fill(job.get("container", "image"))))
	j.scope = container.enter(j.scope)
	steps := j.runSteps(job.get("steps"))
	checks := nameAdvisory(j.scope, j.finishJobIn(j.scope, container, steps))
	return nameArmRunner(j.scope, job.get("runs-on").texts(), checks)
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
	s := scope{dir: ".", depth: j.depth + 1, obstacle: j.obstacle, mayInherit: job.get("needs").exists()}
	return j.workflow(s, called, inputs)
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
