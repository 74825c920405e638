package ci

import (
	"cmp"

	"example.com/verify/verifiers/declared"
)

// A progress is what has become of the commands of one job so far.
type progress struct {
	// files were followed by package declared too, which did not know the commands that this machine cannot run.
	files *declared.JobFiles
	// waiting prepare for a check that is still to come. undone would change files for one, and do not run.
	waiting, undone []*declared.Check
	// setUps would give its tests data or settings, and do not run.
	setUps []*declared.Check
	// lastChange is the last command that makes or changes files.
	lastChange *declared.Check
	// changeBefore holds what lastChange was when each check first ran.
	changeBefore map[string]*declared.Check
	// isBuilt says that a build has run, and unbuilt is the first that is left out.
	isBuilt bool
	unbuilt *declared.Check
	// justLeftOut is the last command that is left out, until a check follows it.
	justLeftOut *declared.Check
}

func (p *Plan) jobOf(c *declared.Check) *progress {
	if p.jobs[c.Job] == nil {
		files := declared.NewJobFiles(p.root.Exists)
		p.jobs[c.Job] = &progress{files: files, changeBefore: map[string]*declared.Check{}}
	}
	return p.jobs[c.Job]
}

// addCheck takes in a check that has a stage, or that its stack has named.
func (job *progress) addCheck(c *declared.Check, runs bool) {
	job.justLeftOut = nil
	job.files.Add(c, runs)
	if !runs {
		job.noteUnbuilt(c)
	} else if Builds(c) {
		job.isBuilt = true
	}
}

// leave takes in a command that is left out.
func (job *progress) leave(c *declared.Check) {
	job.files.Add(c, false)
	job.noteUnbuilt(c)
	if !c.Compares() {
		job.justLeftOut = c
	}
	if c.Edits && c.Is("sed") { // It would finish what a generator began.
		job.waiting = nil
	}
}

// noteUnbuilt remembers a command that is left out, if it is the first build of its job or sets up another.
// After a build that runs, one that does not is mostly for another target, or makes an image.
func (job *progress) noteUnbuilt(c *declared.Check) {
	if c.Role == declared.RoleBuild && (!job.isBuilt || c.Configures()) && !c.Is("docker") && !c.BuildsManual() {
		job.unbuilt = cmp.Or(job.unbuilt, c)
	}
}

// obstacle says what a command needs of one that has been left out, or returns "".
func (job *progress) obstacle(c *declared.Check) string {
	switch obstacle := job.files.Obstacle(c); {
	case job.unbuilt != nil && !c.Role.ReadsOnlySources():
		return declared.Follows(job.unbuilt)
	case obstacle != "":
		return obstacle
	case job.justLeftOut != nil && c.Compares():
		return declared.Follows(job.justLeftOut)
	}
	return ""
}
