package reports

import (
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// agentCommand gives a command's output as the answer. Its problems come first
// and take at most half the room.
func agentCommand(p *page, c *result.Command) error {
	run := runOfCommand(c)
	groups := fold(commandFindings(run))
	counts := show.Line(tally(run))
	// A refusal's message lists the forms that are accepted, so it may be long.
	head := show.Clip(show.Block(commandConclusion(c)), agentLimit/2) + when(counts != "", " ("+counts+")")
	stdout, stderr := show.Block(c.StdoutPreview), show.Block(c.StderrPreview)
	var request, advice string
	if c.Approval != nil {
		request = show.Block(approvalWords(c.Approval))
		advice = show.Clip(show.Line("Do not approve it yourself. "+approvalAdvice(c.Approval)), agentLimit/16)
	}
	var logs []string
	for _, command := range showCommands(&c.Outcome) {
		logs = append(logs, "`"+show.Line(command)+"`")
	}

	p.WriteString(fit(agentLimit, func(room int) string {
		entries, shown, cut := listGroups(groups, room/2)
		rest := -shown
		for _, g := range groups {
			rest += len(g)
		}
		changes := show.Clip(show.Block(changeWords(&c.Outcome)), room/8)
		left := room - len(entries) - len(changes)
		errText := show.ClipMiddle(stderr, max(left/2, left-len(stdout)))
		outText := show.ClipMiddle(stdout, left-len(errText))
		cut = cut || c.OutputTruncated || outText != stdout || errText != stderr

		body := joinPresent("\n", section("request", show.Clip(request, room/2)), section("problems", entries),
			section("stdout", outText), section("stderr", errText), section("changes", changes))
		leftOut := joinPresent(" and ", some(rest, "problem"), when(cut, "part of the output"))
		return joinPresent("\n", head, when(body != "", show.FenceNotice), body, advice,
			when(leftOut != "", "Left out: "+leftOut+"."+
				when(len(logs) > 0, " Full output: "+show.Clip(strings.Join(logs, ", "), agentLimit/8)))) + "\n"
	}))
	return nil
}

func section(title, text string) string {
	return when(text != "", title+":\n"+show.Fenced(text))
}
