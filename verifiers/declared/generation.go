package declared

import (
	"cmp"
	"slices"
)

// joinGenerators makes one command of generators and the formatters that follow them, where CI compares only
// their joint result with the sources. Installs stay apart, and each formatter also stays a check by itself.
func joinGenerators(checks []*Check) []*Check {
	if !slices.ContainsFunc(checks, func(c *Check) bool { return c.ComparedFiles != nil }) {
		return checks
	}
	var joined []*Check
	for len(checks) > 0 {
		count := countToFormatter(checks)
		if count == 0 {
			checks[0].Calls = joinGenerators(checks[0].Calls)
			joined, checks = append(joined, checks[0]), checks[1:]
			continue
		}
		row := checks[:count]
		joined = append(append(joined, outermost(row, isInstall)...), generation(row))
		joined, checks = append(joined, outermost(row, (*Check).IsFormatter)...), checks[count:]
	}
	return joined
}

// countToFormatter returns how many commands lead from a generator, which the first must hold, to the last formatter
// that finishes its work. It returns 0 if there is none.
func countToFormatter(checks []*Check) (count int) {
	hasGenerated := false
	for i, c := range checks {
		steps := stepsOf(c)
		if !all(steps, onlyWritesFiles) {
			break
		}
		for _, step := range steps {
			if hasGenerated && isComparedFormatter(step) {
				count = i + 1
			}
			hasGenerated = hasGenerated || isComparedGenerator(step)
		}
		if !hasGenerated {
			break
		}
	}
	return count
}

// stepsOf returns the smallest commands within one that work apart from it.
func stepsOf(c *Check) (steps []*Check) {
	if c.Calls == nil || c.Partial {
		return []*Check{c}
	}
	for _, call := range c.Calls {
		steps = append(steps, stepsOf(call)...)
	}
	return steps
}

// IsFormatter reports whether all that a command does is to rewrite sources, which CI then compares.
func (c *Check) IsFormatter() bool { return all(stepsOf(c), isComparedFormatter) }

func isComparedFormatter(c *Check) bool {
	return c.Edits && c.Role.ReadsOnlySources() && c.ComparedFiles != nil
}

// isComparedGenerator holds for a build too, unless a compiler does that, which writes no source.
func isComparedGenerator(c *Check) bool {
	compiles := func(leaf *Check) bool { return matchLength(builders, leaf.Tool) > 0 }
	return c.ComparedFiles != nil && (c.Role == RoleOther && c.Edits ||
		c.Role == RolePrepare && !c.removes() && !c.Is("mkdir") && !c.IsCleanUp() ||
		c.Role == RoleBuild && !slices.ContainsFunc(c.Leaves(), compiles))
}

func onlyWritesFiles(c *Check) bool {
	return isComparedGenerator(c) || isComparedFormatter(c) || c.Role == RolePrepare || isInstall(c)
}

// outermost returns those of some commands that are wanted, and of any other, those that work apart from it.
func outermost(checks []*Check, isWanted func(*Check) bool) (found []*Check) {
	for _, c := range checks {
		if isWanted(c) {
			found = append(found, c)
		} else if !c.Partial {
			found = append(found, outermost(c.Calls, isWanted)...)
		}
	}
	return found
}

func isInstall(c *Check) bool { return c.Role == RoleInstall }

// generation returns the command that runs some others in turn. If it cannot run whole, its generators are left out.
func generation(checks []*Check) *Check {
	steps := runnableSteps(checks)
	whole := sequence(steps, commonFolder(steps))
	whole.Argv, whole.Tool, whole.Script = whole.Command(), whole.Command(), ""
	whole.Calls, whole.parts, whole.Partial, whole.Inseparable = steps, nil, true, true
	whole.Source, whole.Step, whole.MayInherit = steps[0].Source, steps[0].Step, steps[0].MayInherit
	for _, step := range steps {
		whole.rewritten, step.rewritten = whole.rewritten || step.rewritten, false
		// A Python tool of its own would keep the generators from the project's packages.
		if manager := step.Fetch.Manager; manager != "pip" && manager == cmp.Or(whole.Fetch.Manager, manager) {
			step.Fetch.Names = slices.Compact(append(whole.Fetch.Names, step.Fetch.Names...))
			whole.Fetch, step.Fetch = step.Fetch, Packages{}
		}
	}
	settle(whole)
	whole.Role, whole.Generates, whole.JoinsCalls = RoleOther, true, true
	return whole
}

// runnableSteps returns copies of some commands, with a task that cannot run as written taken apart, and no install.
func runnableSteps(checks []*Check) (steps []*Check) {
	for _, c := range checks {
		switch step := *c; {
		case isInstall(c):
		case c.Calls != nil && !c.Partial && !c.RunsAsWritten():
			steps = append(steps, runnableSteps(c.Calls)...)
		default:
			if c.Fetch.Manager != "" && c.Argv != nil {
				step.Argv = c.Tool
			}
			steps = append(steps, &step)
		}
	}
	return steps
}

// commonFolder returns the folder in which all of some commands run, or else the root.
func commonFolder(checks []*Check) string {
	if all(checks, func(c *Check) bool { return c.Dir == checks[0].Dir }) {
		return checks[0].Dir
	}
	return "."
}
