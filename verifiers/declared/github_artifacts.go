package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
)

// An artifact is what one job builds and uploads for others.
type artifact struct {
	// root is the folder to which it must be downloaded for its files to be where they were built.
	root   string
	builds []*Check
}

// upload remembers an artifact, if all that its job has done so far is to build, in a way that runs here.
func (j *githubJob) upload(s scope, name, paths string) {
	a := artifact{root: j.inWorkspace(s, artifactRoot(paths)).dir}
	for _, c := range j.done {
		switch {
		case c.Role == RoleInstall || c.Role == RoleLint || c.Role == RoleFormat || c.Role == RoleTypes:
		case c.Role == RoleTest || !c.RunsAsWritten():
			return
		default:
			a.builds = append(a.builds, c)
		}
	}
	if roleAmong(a.builds, []Role{RoleBuild}) != "" && j.artifacts[name].builds == nil {
		j.artifacts[name] = a
	}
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

// download returns the commands that build an artifact, as commands of this job. If it cannot, the job ends here.
func (j *githubJob) download(s scope, name, dir string) []*Check {
	a := j.artifacts[name]
	if j.obstacle == "" && a.builds != nil && a.root == j.inWorkspace(s, dir).dir {
		return copiesFor(s.job, a.builds)
	}
	j.obstacle = cmp.Or(j.obstacle, "it needs files from another job")
	return nil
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
