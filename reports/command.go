package reports

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// listedChanges is how many of a command's changes are named.
const listedChanges = 20

// commandFindings are the findings of a run made by runOfCommand, less what the
// reader has beside them: the profile's name, and the end of its output.
func commandFindings(run *result.Run) []finding {
	command := run.Stages[0]
	var kept []finding
	for _, f := range findings(run) {
		if f.Kind == result.Kind(command.Code) && f.Path == "" && command.StdoutPreview+command.StderrPreview != "" {
			continue
		}
		f.Stage = ""
		kept = append(kept, f)
	}
	return kept
}

// commandConclusion says how a command ended, and what to do next.
func commandConclusion(c *result.Command) string {
	if c.OK {
		return joinPresent(": ", "OK", c.Message)
	}
	return joinPresent(": ", cmp.Or(string(c.Code), "FAILED"), c.Message)
}

// changeWords lists what a command did to the project's files, one to a line.
func changeWords(o *result.Outcome) string {
	listed := o.Changes[:min(len(o.Changes), listedChanges)]
	var lines []string
	for _, c := range listed {
		lines = append(lines, fmt.Sprintf("%s %s%s", c.Kind, show.Line(c.Path), when(!c.Kept, " (not kept)")))
	}
	if rest := len(o.Changes) - len(listed) + o.OmittedChanges; rest > 0 {
		lines = append(lines, "and "+show.Count(rest, "more change"))
	}
	return strings.Join(lines, "\n")
}

// Question shows a person what they are asked to approve, in text that is safe for a terminal.
func Question(a *result.Approval) string { return show.Block(approvalWords(a)) }

// approvalWords shows what a person is asked to agree to.
func approvalWords(a *result.Approval) string {
	return joinPresent("\n", show.Line(a.Question),
		"command: "+show.Argv(a.ArgvPreview),
		"risk: "+string(a.Risk)+when(a.WorkspaceMutation, "; it changes the project's files"),
		when(len(a.Network) > 0, "network: "+strings.Join(a.Network, ", ")),
		when(len(a.EnvKeys) > 0, "environment: "+strings.Join(a.EnvKeys, ", ")))
}

func approvalAdvice(a *result.Approval) string {
	return fmt.Sprintf("A person answers with `verify approve %s` or `verify deny %[1]s`. "+
		"Once it is approved, send the same request again.", a.ID)
}
