package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// textFindings is how many problems of a run are printed.
	textFindings = 200
	// textAsides is how many of those may be ones that do not fail it, and textAsidesOfFailure that if others do.
	textAsides          = 20
	textAsidesOfFailure = 5
	// textIncidental is how many problems of passed and advisory stages get a line each, if none fails the run.
	textIncidental    = 5
	textEvidenceBytes = 4000
	// textFullBytes is how much is printed before each further problem gets one line, but for its stage's first.
	textFullBytes = 16 << 10
)

// textRun ends with the verdict, which is where a terminal leaves the reader.
func textRun(p *page, run *result.Run) error {
	all := mergeStages(findings(run))
	shown, incidental, hidden := textSelection(all)
	inFull := textGroups(p, byCause(shown))
	for _, f := range incidental {
		textBrief(p, group{f})
	}
	if len(hidden) > 0 {
		p.linef("%s", p.faint(show.Line(hiddenWords(hidden))))
	}
	if len(incidental)+len(hidden) > 0 {
		p.linef("")
	}
	textStages(p, run.Stages, inFull)
	for _, line := range notCheckedLines(run.NotChecked) {
		p.linef("%s", line)
	}
	for _, note := range run.Notes {
		p.linef("note: %s", show.Line(note))
	}
	p.optional(p.faint(show.Line(sandboxWords(run.Stages))))
	p.optional(howToReview(run))
	p.optional(attemptWords(run.Progress))
	p.optional(show.Line(tally(run)))
	p.linef("%s %s", p.verdict(passed(run), show.Line(conclusion(run))), p.faint("("+duration(run.DurationMs)+")"))
	return nil
}

// textSelection divides findings into those to print, those that get one line, and those that are only counted.
func textSelection(all []finding) (shown, incidental, hidden []finding) {
	room, incidentalRoom := textAsides, textIncidental
	if blocking := countBlocking(all); blocking > 0 {
		room, incidentalRoom = min(blocking+textAsidesOfFailure, textFindings), 0
	}
	for _, f := range all {
		switch {
		case !f.incidental && len(shown) < room:
			shown = append(shown, f)
		case f.incidental && len(incidental) < incidentalRoom:
			incidental = append(incidental, f)
		default:
			hidden = append(hidden, f)
		}
	}
	return shown, incidental, hidden
}

// hiddenWords counts the findings that are not printed, and says whose they are.
func hiddenWords(hidden []finding) string {
	const mostNames = 4
	var stages []string
	for _, f := range hidden {
		stages = append(stages, f.Stage)
	}
	if stages = distinct(stages); len(stages) > mostNames {
		stages = append(stages[:mostNames], show.Ellipsis)
	}
	names := joinPresent(", ", stages...)
	return show.Count(len(hidden), "more problem") + " not shown" + when(names != "", " ("+names+")") +
		"; --format json lists them."
}

// textGroups returns the findings that it printed in full.
func textGroups(p *page, groups []group) (inFull []finding) {
	var brief []group
	isShown := map[string]bool{}
	for _, g := range groups {
		if p.Len() > textFullBytes && isShown[g[0].Stage] {
			brief = append(brief, g)
			continue
		}
		textGroup(p, g)
		isShown[g[0].Stage], inFull = true, append(inFull, g[0])
	}
	if brief == nil {
		return inFull
	}
	for _, g := range brief {
		textBrief(p, g)
	}
	p.linef("%s\n", p.faint("--format json has these in full."))
	return inFull
}

// textBrief gives a group one line.
func textBrief(p *page, g group) {
	const headlineBytes = 200
	first, _, _ := strings.Cut(show.Block(show.Clip(g[0].headline(), headlineBytes)), "\n")
	textHeadline(p, g[0], first+when(len(g) > 1, fmt.Sprintf(" (and %d more like it)", len(g)-1)))
}

// textGroup prints the first of some failures in full, and names the others.
func textGroup(p *page, g group) {
	textFinding(p, g[0])
	if len(g) == 1 {
		return
	}
	p.linef("    %s in the same way:", show.Count(len(g)-1, "more test")+" failed")
	for _, f := range g[1:] {
		p.linef("      %s", show.Line(joinPresent(" ", position(f.Location), f.test())))
	}
	p.linef("")
}

func textProblems(p *page, problems []result.Problem) error {
	for i := range problems {
		textFinding(p, finding{Problem: &problems[i]})
	}
	p.optional(problemCounts(problems))
	return nil
}

// textCommand prints a command's output as the answer, and adds words only where there is more to know.
func textCommand(p *page, c *result.Command) error {
	p.optional(show.Block(c.StdoutPreview))
	p.optional(show.Block(c.StderrPreview))
	if p.Len() > 0 && (!c.OK || len(c.Problems) > 0) {
		p.linef("")
	}
	run := runOfCommand(c)
	all := commandFindings(run)
	for _, f := range all[:min(len(all), textFindings)] {
		textFinding(p, f)
	}
	p.optional(show.Block(changeWords(&c.Outcome)))
	if c.OutputTruncated {
		logs := strings.Join(showCommands(&c.Outcome), "; ")
		p.linef("%s", p.faint(show.Line(joinPresent(": ", "The output was cut", logs))))
	}
	if len(c.Sandbox.Unenforced) > 0 || !c.OK {
		p.optional(p.faint(show.Line(sandboxWords(run.Stages))))
	}
	p.optional(show.Line(tally(run)))
	if !c.OK {
		p.linef("%s", p.verdict(false, show.Block(commandConclusion(c))))
	}
	if c.Approval != nil {
		p.linef("%s\n%s", indent("  ", show.Block(approvalWords(c.Approval))), show.Line(approvalAdvice(c.Approval)))
	}
	return nil
}

// optional adds a line unless it is empty.
func (p *page) optional(line string) {
	if line != "" {
		p.linef("%s", line)
	}
}

func countBlocking(all []finding) int {
	n := 0
	for _, f := range all {
		n += oneIf(f.blocking)
	}
	return n
}

// textHeadline starts as a compiler's line does, so that editors and terminals make a link of it.
func textHeadline(p *page, f finding, words string) {
	labels := show.Line(f.labels())
	place, severity := p.bold(show.Line(position(f.Location))), p.severity(f.Severity, show.Line(string(f.Severity)))
	p.linef("%s%s", joinPresent(": ", place, severity, words), when(labels != "", " "+p.faint("["+labels+"]")))
}

func textFinding(p *page, f finding) {
	first, rest, _ := strings.Cut(show.Block(show.Clip(f.headline(), textEvidenceBytes)), "\n")
	textHeadline(p, f, first)
	if rest != "" {
		p.linef("%s", indent("    ", rest))
	}
	evidence := f.clipEvidence(f.evidence(), textEvidenceBytes)
	isQuoted := strings.Contains(evidence, fmt.Sprintf("%d | %s\n", f.Line, f.SourceLine)) // as by a compiler
	if source, underline := excerpt(f.Problem); source != "" && !isQuoted {
		number := when(f.Line > 0, fmt.Sprint(f.Line))
		p.linef("%s %s", p.faint(fmt.Sprintf("%6s |", number)), source)
		if underline != "" {
			p.linef("%s %s", p.faint(fmt.Sprintf("%*s |", max(6, len(number)), "")), p.severity(f.Severity, underline))
		}
	}
	comparison := show.Clip(f.comparison(), textEvidenceBytes)
	for _, text := range []string{comparison, evidence} {
		if text = show.Block(text); text != "" {
			p.linef("%s", indent("    ", text))
		}
	}
	p.linef("")
}

// textStages lists the stages, and says why each broke unless a printed finding has said it in the same words.
func textStages(p *page, stages []result.Stage, printed []finding) {
	width := 0
	for _, s := range stages {
		width = max(width, ansi.StringWidth(show.Line(s.Name)))
	}
	for _, s := range stages {
		p.linef("%s", stageLine(p.palette, &s, width))
		if !broke(&s) {
			continue
		}
		says := func(f finding) bool { return f.Stage == s.Name && f.Message == s.Message }
		isSaid := slices.ContainsFunc(printed, says)
		for _, text := range append([]string{when(!isSaid, s.Message)}, showCommands(&s.Outcome)...) {
			if text != "" {
				p.linef("%s", indent(strings.Repeat(" ", statusWidth+1), show.Block(text)))
			}
		}
	}
	if len(stages) > 0 {
		p.linef("")
	}
}

const statusWidth = len(result.StatusCancelled)

// stageLine shows how a stage ended, with its name padded to nameWidth cells.
func stageLine(p palette, s *result.Stage, nameWidth int) string {
	name, facts := show.Line(s.Name), show.Line(stageFacts(s))
	gap := strings.Repeat(" ", 2+max(0, nameWidth-ansi.StringWidth(name)))
	status := p.status(s, fmt.Sprintf("%-*s", statusWidth, show.Line(string(s.Status))))
	return status + " " + name + when(facts != "", gap+p.faint(facts))
}
