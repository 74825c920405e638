package declared

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
)

const gitlabFile = ".gitlab-ci.yml"

const gitlabKeywords = "default include stages variables workflow image services cache before_script after_script spec"

// A gitlabPipeline is .gitlab-ci.yml with the files that it includes.
type gitlabPipeline struct {
	*Reader
	// top holds the entries of every file. A later one is merged over an earlier one of the same name.
	top    []entry
	checks []*Check
	seen   map[string]bool
	// hasArtifacts says that some job keeps files, which those of later stages then get.
	hasArtifacts bool
}

// gitlab returns the checks of the jobs that run for a merge request or a branch.
func (r *Reader) gitlab() []*Check {
	p := &gitlabPipeline{Reader: r, seen: map[string]bool{}}
	p.load(gitlabFile, 0)
	p.hasArtifacts = slices.ContainsFunc(p.top, func(e entry) bool { return e.get("artifacts", "paths").exists() })
	done := map[string]bool{}
	for _, e := range p.top {
		if !done[e.key] && !strings.HasPrefix(e.key, ".") && !isAmong(gitlabKeywords+" pages", e.key) {
			done[e.key] = true
			p.checks = append(p.checks, p.job(e)...)
		}
	}
	return append(p.checks, r.nameDeploying(p.checks)...)
}

func (p *gitlabPipeline) load(name string, depth int) {
	if p.seen[name] {
		return
	}
	p.seen[name] = true
	file := p.yaml(name)
	if file.exists() && !file.isMapping() {
		p.refuse(file.location(), "it is not a mapping of jobs")
	}
	for _, item := range file.get("include").list() {
		local := cmp.Or(item.get("local").text(), item.text())
		switch {
		case !p.step(item.location(), depth+1):
		case local == "" || strings.Contains(local, "://"):
			other := cmp.Or(local, item.get("template").text(), item.get("project").text(),
				item.get("remote").text(), item.get("component").text())
			s := scope{source: item.location()}
			p.checks = append(p.checks, s.leftOut("include "+other, "its jobs are defined outside this repository"))
		default:
			p.loadMatching(item, strings.TrimPrefix(strings.TrimPrefix(local, "./"), "/"), depth+1)
		}
	}
	p.top = append(p.top, file.entries()...)
}

func (p *gitlabPipeline) loadMatching(item node, pattern string, depth int) {
	if glob.IsLiteral(pattern) && !p.has(pattern) && !strings.Contains(pattern, "$") {
		p.refuse(item.location(), "it includes %s, which does not exist", pattern)
	}
	patterns := glob.Set{strings.ReplaceAll(pattern, "**.", "**/*.")}
	for _, name := range p.tree.Files {
		if patterns.Match(name) {
			p.load(name, depth)
		}
	}
}

// A gitlabJob is the mappings that make up a job. Each is merged over those before it.
type gitlabJob []node

func (p *gitlabPipeline) definition(name string, depth int) gitlabJob {
	var own, job gitlabJob
	for _, e := range p.top {
		if e.key == name && p.step(e.location(), depth) {
			own = append(own, e.node)
		}
	}
	for _, parent := range own.get("extends").texts() {
		job = append(job, p.definition(parent, depth+1)...)
	}
	return append(job, own...)
}

func (j gitlabJob) get(keys ...string) node {
	for _, layer := range slices.Backward(j) {
		if n := layer.get(keys...); n.Node != nil {
			return n
		}
	}
	return node{}
}

// setting returns a keyword of a job, or else its default.
func (p *gitlabPipeline) setting(job gitlabJob, key string) node {
	for _, n := range []node{job.get(key), p.definition("default", 0).get(key)} {
		if n.Node != nil {
			return n
		}
	}
	return find(p.top, key)
}

func (p *gitlabPipeline) job(e entry) []*Check {
	job := p.definition(e.key, 0)
	if job.get("allow_failure").text() == "true" {
		return nil
	}
	s := scope{dir: ".", job: e.file + "#" + e.key, source: e.location()}.named(e.key)
	if s.hint == RoleInstall || s.hint == RolePublish {
		s.hint = ""
	}
	for _, variables := range p.definition("variables", 0) {
		s = withVariables(s, variables.entries())
	}
	for _, layer := range job {
		s = withVariables(s, layer.get("variables").entries())
	}
	if !p.runsForChange(job, s) {
		return nil
	}
	deploys := onlyPublishes(e.key) || roleOfName(job.get("stage").text()) == RolePublish ||
		job.get("environment").exists() || job.get("release").exists()
	if deploys {
		p.readDeploying(s, func(s scope) []*Check { return p.run(s, e.key, job) })
		return nil
	}
	return p.run(s, e.key, job)
}

// run follows a job that runs for a change.
func (p *gitlabPipeline) run(s scope, name string, job gitlabJob) []*Check {
	if job.get("trigger").exists() {
		return []*Check{s.leftOut("trigger "+name, "it starts another pipeline")}
	}
	if job.get("rules").exists() || job.get("only").exists() {
		s.condition = "the rules of " + name
	}
	s.mayInherit = p.setting(job, "cache").exists() || p.hasArtifacts
	if services := p.setting(job, "services").list(); len(services) > 0 {
		s.testObstacle = "it needs the service " + cmp.Or(services[0].text(), services[0].get("name").text())
	}
	system := systemOf(strings.Join(p.setting(job, "tags").texts(), " "))
	s.obstacle = cmp.Or(s.obstacle, p.systemObstacle(system))
	lines := slices.Concat(p.flatten(p.setting(job, "before_script"), 0), p.flatten(job.get("script"), 0))
	for _, step := range job.get("run").list() {
		lines = append(lines, p.flatten(step.get("script"), 0)...)
	}
	setting := p.setting(job, "image")
	var rows []jobRun
	for _, row := range gitlabRows(job.get("parallel", "matrix")) {
		s, run := withVariables(s, row), jobRun{}
		for _, e := range row {
			run.values = append(run.values, e.key+"="+e.text())
		}
		container := image(s.expandVariables(cmp.Or(setting.text(), setting.get("name").text())))
		run.checks = p.finishJobIn(s, container, p.runLines(container.enter(s), lines))
		rows = append(rows, run)
	}
	return oneRow(s, DescribeJob(s.job), rows)
}

// gitlabRows returns the variables of each job of a parallel matrix.
func gitlabRows(matrix node) [][]entry {
	var rows [][]entry
	for _, group := range matrix.list() {
		product := [][]entry{nil}
		for _, axis := range group.entries() {
			var longer [][]entry
			for _, row := range product[:min(len(product), maxRows)] {
				for _, item := range axis.list() {
					longer = append(longer, append(slices.Clone(row), entry{axis.key, item}))
				}
			}
			product = longer
		}
		rows = append(rows, product...)
	}
	if rows == nil {
		return [][]entry{nil}
	}
	return rows[:min(len(rows), maxRows)]
}

func withVariables(s scope, variables []entry) scope {
	for _, e := range variables {
		s = s.withEnv(e.key, s.expandVariables(cmp.Or(e.text(), e.get("value").text())))
	}
	return s
}

func (s scope) expandVariables(text string) string {
	return os.Expand(text, func(name string) string {
		value, _ := (&shell{scope: s}).variable(name)
		return value[:min(len(value), maxValueBytes)]
	})
}

// flatten returns the items of nested lists, and follows !reference tags.
func (p *gitlabPipeline) flatten(n node, depth int) []node {
	switch {
	case !n.exists() || !p.step(n.location(), depth):
		return nil
	case !n.isList():
		return []node{n}
	case n.Tag == "!reference" && len(n.Content) > 1:
		keys := n.texts()
		return p.flatten(p.definition(keys[0], depth).get(keys[1:]...), depth+1)
	}
	var items []node
	for _, item := range n.list() {
		items = append(items, p.flatten(item, depth+1)...)
	}
	return items
}

// runLines reads the lines of a job as the one script that they are, and gives each command the place of its line.
func (p *gitlabPipeline) runLines(s scope, lines []node) []*Check {
	var script strings.Builder
	var starts []int
	count := 1
	for _, line := range lines {
		if script.Len() > maxFileBytes {
			p.refuse(line.location(), "a script is larger than the limit of %d MiB", maxFileBytes>>20)
			return nil
		}
		starts = append(starts, count)
		count += strings.Count(line.text(), "\n") + 1
		script.WriteString(line.text() + "\n")
	}
	s.source.Path, s.source.Line = gitlabFile, 1
	s.options = shellOptions{errexit: true, pipefail: true}
	checks := p.script(s, script.String())
	var place func([]*Check)
	place = func(checks []*Check) {
		for _, c := range checks {
			if c.Source.Path == gitlabFile {
				i, _ := slices.BinarySearch(starts, c.Source.Line+1)
				offset := c.Source.Line - starts[i-1]
				c.Source = lines[i-1].textStart()
				c.Source.Line += offset
			}
			place(c.Calls)
		}
	}
	place(checks)
	return checks
}
