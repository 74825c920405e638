package ci

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/declared"
)

// prepare takes in a command that makes files. If it can run, it does so once a check of its job follows.
func (p *Plan) prepare(c *declared.Check, canRun bool) {
	job := p.jobOf(c)
	fills := func(leaf *declared.Check) bool { return leaf.Role == declared.RolePrepare && !leaf.Is("mkdir") }
	if slices.ContainsFunc(c.Leaves(), fills) && !c.IsCleanUp() {
		job.lastChange = c
	}
	if canRun {
		job.waiting = append(job.waiting, c)
	} else if p.changesFiles(c) {
		job.undone = append(job.undone, c)
	}
	isTask := c.Calls != nil && !c.Edits && !c.IsCleanUp()
	packsBuild := c.Packs() && job.isBuilt
	if (c.IsGenerator() || isTask || c.Reformats() || c.Migrates() || packsBuild) && !c.Advisory {
		p.generators = append(p.generators, c)
	}
	job.files.Add(c, canRun)
}

// changesFiles reports whether a command edits a file in the project, moves or removes a source, or gives Rust flags.
func (p *Plan) changesFiles(c *declared.Check) bool {
	givesFlags := strings.Contains(c.Script, ".cargo/config") && strings.Contains(c.Script, "rustflags")
	return givesFlags || slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
		isSource := func(arg string) bool { return leaf.Resolve(arg) != "." && p.root.Exists(leaf.Resolve(arg)) }
		if leaf.Obstacle == declared.EditsForCI || leaf.Role == declared.RolePrepare && leaf.ForEachFile().Is("sed") {
			return !leaf.Is("sed") || !path.IsAbs(leaf.Tool[len(leaf.Tool)-1])
		}
		return (leaf.Is("rm") || leaf.Is("mv")) && slices.ContainsFunc(leaf.Tool[1:], isSource)
	})
}

// nameUndone lists the changes that a check of a job runs without. It may pass here and fail with them.
func (p *Plan) nameUndone(job *progress) {
	for _, c := range job.undone {
		p.left = append(p.left, leftOut{c, "the checks after it run without this change"})
	}
	job.undone = nil
}

// nameSetUps lists what CI gives a test that runs here without it. The test may pass over its parts that need that.
func (p *Plan) nameSetUps(c *declared.Check) {
	if job := p.jobOf(c); c.Role == declared.RoleTest {
		for _, setUp := range job.setUps {
			p.left = append(p.left, leftOut{setUp, "the tests after it run without this"})
		}
		job.setUps = nil
	}
}

// nameRepeat lists a check that its job runs a second time on other files, since equal commands share one stage.
func (p *Plan) nameRepeat(c *declared.Check) {
	job, key := p.jobOf(c), strings.Join(append([]string{Key(c)}, c.Environment()...), "\x00")
	if before, hasRun := job.changeBefore[key]; !hasRun {
		job.changeBefore[key] = job.lastChange
	} else if before != job.lastChange {
		reason := fmt.Sprintf("`%s` runs once here, and not again after `%s`", c, job.lastChange)
		p.left = append(p.left, leftOut{c, reason})
	}
}

// noteOwnCode takes in the generators and the project's programs that an install calls. No stage runs them.
func (p *Plan) noteOwnCode(task *declared.Check) {
	for _, c := range task.Leaves() {
		if task.Role == declared.RoleInstall && c.IsGenerator() && !c.Advisory {
			p.generators = append(p.generators, c)
		}
		if c.Role == declared.RoleInstall && !c.Advisory && !c.IsOnOtherSystem() && p.root.Has(c.OwnProgram()) {
			p.left = append(p.left, leftOut{c, "it is a program of the project's that CI runs to set up"})
		}
	}
}

// nameIdleGenerators lists the steps that make files, that no stage runs, and that a change can break.
func (p *Plan) nameIdleGenerators() {
	runs := map[string]bool{}
	for _, step := range p.Steps {
		runs[Key(step.Check)] = true
	}
	packs := map[string]bool{}
	for _, c := range p.generators {
		var reason string
		switch {
		case runs[Key(c)]:
			continue
		case c.Reformats():
			reason = "it only rewrites files, and fails only on one that does not parse"
		case c.Packs() && !c.IsGenerator():
			step := c.Job + "\x00" + c.Step
			if packs[step] { // One entry stands for all such commands of a step.
				continue
			}
			packs[step], reason = true, "it packs what was built, and fails only if a file is missing"
		case c.Migrates():
			reason = cmp.Or(p.whyNotWhole(c), "it sets up a database that no check here uses")
		default:
			reason = cmp.Or(p.whyNotWhole(c), "it only generates files, and the checks use those that you have")
		}
		p.left = append(p.left, leftOut{c, reason})
	}
}

// canPrepare reports whether a command only adds files to the project.
func (p *Plan) canPrepare(c *declared.Check) bool {
	isUnsafe := func(leaf *declared.Check) bool {
		leaf = leaf.ForEachFile()
		if leaf.Is("go", "generate") { // Another's generator is worth its risk only if what it writes is not committed.
			ignored := p.root.ReadAll(".gitignore", path.Join(leaf.Dir, ".gitignore")) + "\n"
			return !strings.Contains(ignored, ".go\n") && !leaf.HasOwnGenerators()
		}
		return leaf.MayRemoveFiles()
	}
	return c.RunsAsWritten() && !c.Edits && p.missing(c) == "" && p.jobOf(c).unbuilt == nil &&
		p.jobOf(c).files.Obstacle(c) == "" && !leavesProject(c) && !slices.ContainsFunc(c.Leaves(), isUnsafe)
}

// leavesProject reports whether a command may name a path outside the project.
func leavesProject(c *declared.Check) bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
		return slices.ContainsFunc(leaf.Words(), func(word string) bool {
			return strings.ContainsAny(word[:1], "/~") || strings.Contains(word, "$") ||
				strings.Contains(word, "=/") || glob.Within("..", path.Join(leaf.Dir, word))
		})
	})
}
