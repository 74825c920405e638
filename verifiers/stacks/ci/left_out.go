package ci

import (
	"slices"
	"strconv"
	"strings"

	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// manyOfOneJob is how many commands of a job are listed each by itself, if one reason keeps them all from running.
const manyOfOneJob = 5

// A leftOut is a command that no stage runs as CI does.
type leftOut struct {
	*declared.Check
	reason string
}

// entry words it for a report. jobRuns says that some stage runs other commands of its job.
func (c leftOut) entry(jobRuns bool) result.NotChecked {
	entry := result.NotChecked{Command: c.String(), Source: kit.Place(c.Source), Reason: c.reason}
	if c.Step != "" && strings.Count(c.Script, "\n") > 2 { // Its start would say little.
		entry.Command = "the step " + strconv.Quote(c.Step)
	}
	if c.IsOnOtherSystem() && jobRuns {
		entry.Reason = strings.Replace(entry.Reason, "CI runs", "CI also runs", 1)
	}
	return entry
}

// nameLeftOut lists each command once. Those that run for another job, as when CI
// repeats them on another system, are listed together under the name of their job.
func (p *Plan) nameLeftOut() {
	hasStage, runsHere, listed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, step := range p.Steps {
		hasStage[Key(step.Check)] = true
		runsHere[step.CIJob()] = runsHere[step.CIJob()] || p.claimOf(step.Check) != Skipped
	}
	for _, c := range p.inWholeJobs {
		hasStage[Key(c)] = true
	}
	lacksStage := func(c *declared.Check) bool {
		return !hasStage[Key(c)] && (c.Role.IsCheck() || c.Role == declared.RoleUnchanged || c.IsGenerator())
	}
	counts, entryOfLine, alike := map[string]int{}, map[string]int{}, map[int]int{}
	for _, c := range p.left {
		counts[c.Job]++
		counts[c.Job+"\x00"+c.reason]++
	}
	for _, c := range p.left {
		if c.IsJobNote && !runsHere[c.CIJob()] {
			continue // Each of the job's commands is named.
		}
		entry := c.entry(runsHere[c.CIJob()])
		// Each row of a matrix spells one line in its own way.
		line := entry.Source + "\x00" + string(c.Role) + strings.Join(c.Tool[:min(2, len(c.Tool))], " ")
		key := Key(c.Check)
		isWholeJob := c.IsOnOtherSystem() && counts[c.Job] > 2 ||
			!runsHere[c.CIJob()] && counts[c.Job] > manyOfOneJob && counts[c.Job+"\x00"+c.reason] == counts[c.Job]
		switch {
		case hasStage[key] || isWholeJob ||
			c.Calls != nil && c.Role.IsCheck() && !c.HasHiddenSteps && !slices.ContainsFunc(c.Leaves(), lacksStage):
			entry.Command, key = declared.DescribeJob(c.Job), c.Job+"\x00"+c.reason
		case c.Argv == nil && (c.Role == declared.RoleOther || c.Inner() == nil):
			key, line = key+c.reason, line+c.reason // The same words may stand for several things.
		}
		switch i, isOfLine := entryOfLine[line]; {
		case listed[key]:
		case !isOfLine:
			listed[key], entryOfLine[line] = true, len(p.NotChecked)
			p.NotChecked = append(p.NotChecked, entry)
		case entry.Reason == p.NotChecked[i].Reason && entry.Command != p.NotChecked[i].Command:
			listed[key] = true
			alike[i]++
		}
	}
	for i, count := range alike {
		p.NotChecked[i].Reason += " (and " + strconv.Itoa(count) + " more from that line)"
	}
}
