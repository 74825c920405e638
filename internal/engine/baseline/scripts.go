package baseline

import (
	"context"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/engine"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/judges"
	"example.com/verify/result"
)

// scriptsOfChecks returns globs of the changed files that lie in a folder of scripts, and
// that a command of the base names: a stage's, or one in a task file above that folder.
func (c *comparison) scriptsOfChecks() (globs []string) {
	for _, ch := range c.diff.Changes {
		folder := path.Dir(ch.Path)
		holdsScripts := slices.Contains([]string{"tools", "scripts", "script", "hack", "ci", ".ci"}, path.Base(folder))
		if ch.Kind == result.Added || !holdsScripts {
			continue
		}
		var commands []string
		for _, stage := range c.Base.Graph.Stages {
			commands = append(commands, stage.Argv...)
		}
		taskFiles := []string{"package.json", "composer.json", "Makefile", "justfile", "Taskfile.yml", "tox.ini"}
		for _, name := range taskFiles {
			commands = append(commands, string(c.diff.Before(path.Join(path.Dir(folder), name))))
		}
		named := path.Base(folder) + "/" + path.Base(ch.Path)
		if slices.ContainsFunc(commands, func(text string) bool { return strings.Contains(text, named) }) {
			globs = append(globs, glob.Escape(ch.Path))
		}
	}
	return globs
}

// rerunRetired gives a failed stage that only the base declares its outcome with the base's judges,
// since the change may have renamed its script. A stage that was skipped behind it keeps it failed.
func (c *comparison) rerunRetired(ctx context.Context, changed []judges.Change) error {
	settings := settingsAmong(changed)
	for _, st := range c.Steps {
		waits := func(other *engine.Step) bool { return other.Report.Cause == st.Name }
		failedAlone := st.Report.Status == result.StatusFailed && !slices.ContainsFunc(c.Steps, waits)
		if len(settings) == 0 || !failedAlone || !c.Retired(st.Stage) {
			continue
		}
		v := variant{what: withOldJudges, Side: c.Now}
		v.Sources = rejudging{comparison: c}.restore(settings)
		ended, err := c.outcomesOf(ctx, v, []string{st.Name})
		if err != nil {
			return err
		}
		if there := ended[st.Name]; there.Report.Cause == "" {
			st.Outcome = there
			c.note("only the base has the check " + st.Name + ", so it ran with the base's scripts and settings")
		}
	}
	return nil
}
