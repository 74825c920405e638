package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
)

const needsArtifact = "it needs files from another job"

// needsDistribution is the obstacle of what follows the download of a Python project's own wheel or sdist.
// It does not hold for a plain check, which finds the project installed from its sources.
const needsDistribution = "it needs the distributions that another job builds"

// An artifact is what one job makes and uploads for others.
type artifact struct {
	name string
	// root is the folder to which it must be downloaded for its files to be where they were made.
	root string
	// makers are the commands that make it. There are none if they cannot run here.
	makers                     []*Check
	isCoverage, isDistribution bool
	// hasRows says that the other rows of a matrix upload their like.
	hasRows bool
}

// upload remembers an artifact, and how it can be made here.
func (j *githubJob) upload(s scope, name, paths string) {
	a := artifact{name: name, root: j.inWorkspace(s, artifactRoot(paths)).dir}
	leaves := (&Check{Calls: j.done}).Leaves()
	switch {
	case slices.ContainsFunc(leaves, measuresCoverage) && strings.Contains(paths, "cov"):
		a.isCoverage, a.hasRows = true, len(j.values.matrixValues()) > 0 || unknownIn(name) != ""
		if !slices.ContainsFunc(leaves, func(c *Check) bool { return c.Is("mv") }) { // No stage renames the data.
			a.makers = slices.DeleteFunc(leaves, func(c *Check) bool { return !measuresCoverage(c) })
		}
	case slices.ContainsFunc(leaves, (*Check).BuildsDistributions):
		a.isDistribution = true
	default:
		a.makers = buildsAmong(j.done)
	}
	j.artifacts = append(j.artifacts, a)
}

// restoresFiles reports whether one of a job's steps may bring it the files of another job.
func restoresFiles(steps node) bool {
	return slices.ContainsFunc(steps.list(), func(step node) bool {
		uses := step.get("uses").text()
		return strings.HasPrefix(uses, "./") || hasAny(splitName(uses), "cache artifact artifacts restore download")
	})
}

// buildsAmong returns the commands of a job that make files, if all that it does is to build, in a way that runs here.
func buildsAmong(job []*Check) []*Check {
	var builds []*Check
	for _, c := range job {
		switch {
		case c.Role == RoleInstall || c.Role.ReadsOnlySources():
		case c.Role == RoleTest || !c.RunsAsWritten():
			return nil
		default:
			builds = append(builds, c)
		}
	}
	if roleAmong(builds, []Role{RoleBuild}) == "" {
		return nil
	}
	return builds
}

// artifactRoot returns the deepest folder that holds all of some paths, one on each line.
func artifactRoot(paths string) string {
	var root string
	for line := range strings.Lines(paths) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '!' {
			continue
		}
		dir := path.Clean(line)
		if path.Ext(dir) != "" && !strings.HasPrefix(path.Base(dir), ".") {
			dir = path.Dir(dir)
		}
		for root == "" && !glob.IsLiteral(dir) {
			dir = path.Dir(dir)
		}
		if root == "" {
			root = dir
		}
		for !glob.Within(root, dir) && root != path.Dir(root) {
			root = path.Dir(root)
		}
	}
	return root
}

// download returns the commands that make the artifacts of some name or pattern, as commands of this job.
// If it cannot, the job ends here.
func (j *githubJob) download(s scope, pattern, dir string) []*Check {
	found := slices.DeleteFunc(slices.Clone(j.artifacts), func(a artifact) bool {
		matches, _ := path.Match(pattern, a.name)
		return !matches && pattern != a.name
	})
	first := slices.IndexFunc(found, func(a artifact) bool {
		return a.makers != nil && all(a.makers, (*Check).CanRun) && a.root == j.inWorkspace(s, dir).dir
	})
	switch {
	case j.obstacle != "":
		return nil
	case len(found) > 0 && all(found, func(a artifact) bool { return a.isDistribution }):
		j.testObstacle = cmp.Or(j.testObstacle, needsDistribution)
		return nil
	case first < 0:
	case found[first].isCoverage && (len(found) > 1 || found[first].hasRows):
		j.advisory = true
		return copiesFor(s.job, found[first].makers)
	case found[first].isCoverage || found[first].name == pattern:
		return copiesFor(s.job, found[first].makers)
	}
	j.obstacle = needsArtifact
	return nil
}

// nameAdvisory adds an entry for a job whose checks see the coverage of one run, where CI has that of several.
func nameAdvisory(s scope, job []*Check) []*Check {
	if !slices.ContainsFunc(job, func(c *Check) bool { return c.Advisory && c.Role.IsCheck() }) {
		return job
	}
	const obstacle = "it adds up the coverage of several runs, so with the one here it is only advisory"
	return append(job, s.leftOut(DescribeJob(s.job), obstacle))
}

func copiesFor(job string, checks []*Check) []*Check {
	var copies []*Check
	for _, c := range checks {
		same := *c
		same.Job, same.Tool = job, slices.Clone(c.Tool)
		same.Calls, same.parts = copiesFor(job, c.Calls), copiesFor(job, c.parts)
		copies = append(copies, &same)
	}
	return copies
}
