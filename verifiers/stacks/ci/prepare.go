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
	fills := func(leaf *declared.Check) bool { return leaf.Role == declared.RolePrepare && !leaf.Is("mkdir") }
	if slices.ContainsFunc(c.Leaves(), fills) && !c.IsCleanUp() {
		p.lastChange[c.Job] = change{c, len(p.Steps)}
	}
	if canRun {
		p.waiting[c.Job] = append(p.waiting[c.Job], c)
	} else if p.changesFiles(c) {
		p.undone[c.Job] = append(p.undone[c.Job], c)
	}
	isTask := c.Calls != nil && !c.Edits && !c.IsCleanUp()
	packsBuild := c.Packs() && p.built[c.Job]
	if (c.IsGenerator() || isTask || c.Reformats() || c.Migrates() || packsBuild) && !c.Advisory {
		p.generators = append(p.generators, c)
	}
	p.filesOf(c).Add(c, canRun)
}

// changesFiles reports whether a command edits a file in the project, or moves or removes a source.
func (p *Plan) changesFiles(c *declared.Check) bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
		isSource := func(arg string) bool { return leaf.Resolve(arg) != "." && p.root.Exists(leaf.Resolve(arg)) }
		if leaf.Obstacle == declared.EditsForCI || leaf.Role == declared.RolePrepare && leaf.ForEachFile().Is("sed") {
			return !leaf.Is("sed") || !path.IsAbs(leaf.Tool[len(leaf.Tool)-1])
		}
		return (leaf.Is("rm") || leaf.Is("mv")) && slices.ContainsFunc(leaf.Tool[1:], isSource)
	})
}

// nameUndone lists the changes that a check of a job runs without. It may pass here and fail with them.
func (p *Plan) nameUndone(job string) {
	for _, c := range p.undone[job] {
		p.left = append(p.left, leftOut{c, "the checks after it run without this change"})
	}
	delete(p.undone, job)
}

// A change is a command that makes or changes files, and the number of steps that were planned before it.
type change struct {
	*declared.Check
	stepsBefore int
}

// nameRepeat lists a check that its job runs a second time on other files, since equal commands share one stage.
func (p *Plan) nameRepeat(c *declared.Check) {
	key := strings.Join(append([]string{c.Job, Key(c)}, c.Environment()...), "\x00")
	first, hasRun := p.firstRuns[key]
	if !hasRun {
		p.firstRuns[key] = len(p.Steps)
	} else if last := p.lastChange[c.Job]; first < last.stepsBefore {
		reason := fmt.Sprintf("`%s` runs once here, and not again after `%s`", c, last.Check)
		p.left = append(p.left, leftOut{c, reason})
	}
}

// noteGenerators takes in those that a task calls beside its install. No stage runs them.
func (p *Plan) noteGenerators(task *declared.Check) {
	for _, c := range task.Leaves() {
		if task.Role == declared.RoleInstall && c.IsGenerator() && !c.Advisory {
			p.generators = append(p.generators, c)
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
			if packs[c.Job] { // One entry stands for all such steps of a job.
				continue
			}
			packs[c.Job], reason = true, "it packs what was built, and fails only if a file is missing"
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
		if leaf.Is("go", "generate") { // It is needed only if what it writes is not committed.
			return !strings.Contains(p.root.ReadAll(".gitignore", path.Join(leaf.Dir, ".gitignore"))+"\n", ".go\n")
		}
		return leaf.MayRemoveFiles()
	}
	return c.RunsAsWritten() && !c.Edits && p.missing(c) == "" && p.unbuilt[c.Job] == nil &&
		p.filesOf(c).Obstacle(c) == "" && !leavesProject(c) && !slices.ContainsFunc(c.Leaves(), isUnsafe)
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
