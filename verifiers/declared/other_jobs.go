package declared

import "slices"

const inDeployingJob = "its job goes on to publish or deploy"

// readDeploying follows a job that publishes or deploys, and keeps its commands for nameDeploying.
func (r *Reader) readDeploying(s scope, read func(scope) []*Check) {
	defer func(ranHooks bool) { r.ranHooks = ranHooks }(r.ranHooks)
	s.obstacle = inDeployingJob
	commands := read(s) // This may add to the list too.
	r.beforeDeploying = append(r.beforeDeploying, commands...)
}

// untilItDeploys returns the commands of a job before the first that may publish or deploy,
// and keeps the rest for nameDeploying.
func (r *Reader) untilItDeploys(s scope, job []*Check) []*Check {
	mayDeploy := func(c *Check) bool { return c.Role == RolePublish || c.IsUnknown() }
	end := slices.IndexFunc(job, func(c *Check) bool { return slices.ContainsFunc(c.WithLeaves(), mayDeploy) })
	if end < 0 {
		return job
	}
	r.beforeDeploying = append(r.beforeDeploying, job[end:]...)
	isNoNote := func(c *Check) bool { return !c.IsJobNote }
	return slices.Concat(job[:end], slices.DeleteFunc(slices.Clone(job[end:]), isNoNote), nameDeployingJob(s))
}

// nameDeployingJob returns an entry for such a job of a pull request, which any step of it may fail.
// It returns nil if only some pull requests start the job.
func nameDeployingJob(s scope) []*Check {
	if s.condition != "" {
		return nil
	}
	const reason = "pull requests start it, and verify runs no step that may publish or deploy"
	return []*Check{s.leftOut(DescribeJob(s.job), reason)}
}

// nameDeploying returns an entry for each check that only such jobs run, of those read since the last call.
func (r *Reader) nameDeploying(checks []*Check) []*Check {
	defer func() { r.beforeDeploying = nil }()
	return nameOthers(checks, r.beforeDeploying, inDeployingJob)
}

// nameAfterMerge returns an entry for each check that only a push to the main branch runs.
func (r *Reader) nameAfterMerge(checks []*Check, ofMain []node) []*Check {
	defer func(ranHooks bool) { r.ranHooks, r.beforeDeploying = ranHooks, nil }(r.ranHooks)
	isOther := func(c *Check) bool { return c.Role == RoleBuild || c.Obstacle != "" && !c.IsOnOtherSystem() }
	others := slices.DeleteFunc(r.workflows(ofMain, r.runAfterMerge), isOther)
	return nameOthers(checks, others, "CI runs it only after a merge")
}

// nameOthers returns an entry for each of some commands that is a plain check, and is not among those that run.
func nameOthers(running, others []*Check, reason string) (entries []*Check) {
	if len(others) == 0 {
		return nil
	}
	isRun := map[string]bool{}
	for c := range (Checks{List: running}).All() {
		isRun[c.signature()] = true
	}
	for _, c := range running {
		isRun[c.signature()] = true
	}
	for _, c := range others {
		switch {
		case c.Argv == nil && c.Obstacle == NeedsDocker: // an image that is built and not pushed
			entries = append(entries, c)
		case c.Role.IsCheck() && (c.Role != RoleOther || isNamedAsCheck(c)) && !isRun[c.signature()]:
			entries = append(entries, scope{source: c.Source, job: c.Job}.leftOut(c.String(), reason))
		}
	}
	return entries
}

func isNamedAsCheck(c *Check) bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *Check) bool {
		return leaf.Tool != nil && leaf.Role.IsCheck() && roleOfWords(leaf.Tool, "").IsCheck()
	})
}
