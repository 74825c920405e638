package reports

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// The phrases here are shared, so that every format says a thing the same way.
// They are raw text, which each format escapes in its own way.

// verdictWord is the first word of a report's conclusion.
func verdictWord(run *result.Run) string {
	switch {
	case passed(run):
		return "PASSED"
	case run.Verdict == result.VerdictReview:
		return "NEEDS REVIEW"
	case run.Verdict == result.VerdictError:
		return "COULD NOT VERIFY"
	case run.Verdict == result.VerdictCancelled:
		return "CANCELLED"
	}
	return "FAILED"
}

// conclusion is the verdict and the run's own summary.
func conclusion(run *result.Run) string {
	return joinPresent(": ", verdictWord(run), run.Summary)
}

// tally counts all that a verdict alone would hide.
func tally(run *result.Run) string {
	var tests result.TestCounts
	var cached, flaky, idle, advisory, omitted int
	for _, s := range run.Stages {
		if s.Tests != nil {
			tests.Passed += s.Tests.Passed
			tests.Failed += s.Tests.Failed
			tests.Skipped += s.Tests.Skipped
		}
		cached += oneIf(s.Cached)
		flaky += oneIf(s.Flaky)
		idle += oneIf(s.Status == result.StatusSkipped && s.Cause == "")
		advisory += oneIf(s.Advisory && s.Status == result.StatusFailed)
		omitted += s.OmittedProblems
	}
	stages := stagesByName(run)
	counted := slices.DeleteFunc(slices.Clone(run.Problems), func(p result.Problem) bool {
		return isError(p) && isIncidental(p, stages[p.Stage])
	})
	return joinPresent("; ",
		when(tests != result.TestCounts{}, testWords(&tests)),
		problemCounts(counted), some(len(run.Problems)-len(counted), "non-blocking error"),
		when(omitted > 0, omittedWords(omitted)),
		some(advisory, "failed advisory stage"), some(flaky, "flaky stage"), some(cached, "cached stage"),
		when(idle > 0, show.Count(idle, "stage")+" with nothing to do"),
		when(len(run.Allowed) > 0, "allowed: "+joinPresent(", ", run.Allowed...)),
	)
}

// qualified reports whether a run checked less than its verdict suggests.
func qualified(run *result.Run) bool {
	return len(run.Allowed)+len(run.NotChecked) > 0 || slices.ContainsFunc(run.Stages, func(s result.Stage) bool {
		return s.Flaky || s.OmittedProblems > 0 || s.Tests != nil && s.Tests.Skipped > 0
	})
}

// overview is all that there is to say of the run as a whole, a fact to a line.
func overview(run *result.Run) []string {
	lines := []string{conclusion(run), tally(run), attemptWords(run.Progress), sandboxWords(run.Stages)}
	lines = slices.Concat(lines, run.Notes, notCheckedLines(run.NotChecked))
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func problemCounts(problems []result.Problem) string {
	var errs, reviews, warnings, notes, existing int
	for _, p := range problems {
		errs += oneIf(isError(p) && !p.Review)
		reviews += oneIf(isError(p) && p.Review)
		warnings += oneIf(p.Severity == result.SeverityWarning)
		notes += oneIf(p.Severity == result.SeverityNote)
		existing += oneIf(p.Baseline == result.BaselineExisting)
	}
	forReview := when(reviews > 0, show.Count(reviews, "finding")+" for review")
	return joinPresent(", ", some(errs, "error"), forReview, some(warnings, "warning"), some(notes, "note")) +
		when(existing > 0, fmt.Sprintf(" (%d existing)", existing))
}

// baseToName returns what to give --base to compare as the run did, or "" in a repair loop, which has its own base.
// A saved report may hold anything, and the reader is to paste this into a shell.
func baseToName(run *result.Run) string {
	const shortCommit = 12
	inLoop := run.Progress != nil && run.Progress.MaxAttempts > 0
	if isCommit, _ := regexp.MatchString(`^[0-9a-f]+$`, run.Git.Base); !isCommit || inLoop {
		return ""
	}
	return run.Git.Base[:min(len(run.Git.Base), shortCommit)]
}

// howToReview is for a person. A brief for a model leaves it out.
func howToReview(run *result.Run) string {
	base := baseToName(run)
	waits := run.Git.Base != "" && slices.ContainsFunc(run.Problems, result.Problem.IsAcceptable)
	command := "verify review" + when(base != "", " --base "+base)
	return when(waits, "A person can see what waits, and how to accept it, with `"+command+"`.")
}

func omittedWords(n int) string { return show.Count(n, "more problem") + " not listed" }

func testWords(t *result.TestCounts) string {
	if t == nil {
		return ""
	}
	return joinPresent(", ", show.Count(t.Passed, "test")+" passed",
		when(t.Failed > 0, fmt.Sprint(t.Failed, " failed")), when(t.Skipped > 0, fmt.Sprint(t.Skipped, " skipped")))
}

// stageFacts is what there is to say of a stage beside its name and status.
func stageFacts(s *result.Stage) string {
	if s.Status == result.StatusSkipped {
		return skipReason(s)
	}
	return joinPresent(", ",
		when(s.Cached, "cached"), when(s.SignedBy != "", "signed by "+show.Line(s.SignedBy)),
		when(!s.Cached, duration(s.DurationMs)),
		when(s.Advisory && s.Status != result.StatusPassed, "advisory"),
		when(s.Flaky, "flaky"), when(s.Attempts > 1, show.Count(s.Attempts, "attempt")),
		testWords(s.Tests), when(s.ReusedTests > 0, fmt.Sprint(s.ReusedTests, " of them cached")),
		when(s.OmittedProblems > 0, omittedWords(s.OmittedProblems)))
}

func skipReason(s *result.Stage) string {
	if s.Cause != "" {
		return s.Cause + " failed"
	}
	return s.Message
}

// broke reports whether a stage began and did not pass.
func broke(s *result.Stage) bool {
	return s.Status != result.StatusPassed && s.Status != result.StatusSkipped
}

// sandboxWords names the levels that the stages ran at, and every control that did not hold.
func sandboxWords(stages []result.Stage) string {
	var levels []result.Level
	var unenforced []string
	for _, s := range stages {
		levels = append(levels, s.Sandbox.Level)
		unenforced = append(unenforced, s.Sandbox.Unenforced...)
	}
	level := joinPresent(", ", distinct(levels)...)
	return joinPresent("; ", when(level != "", "sandbox: "+level),
		when(len(unenforced) > 0, "not enforced: "+strings.Join(distinct(unenforced), ", ")))
}

// attemptWords compares a repeated attempt with the one before it.
func attemptWords(p *result.Progress) string {
	if p == nil || p.Attempt <= 1 {
		return ""
	}
	return fmt.Sprintf("Attempt %d: %d fixed, %d new, %d remaining.", p.Attempt, p.Fixed, p.New, p.Remaining) +
		when(p.Stalled, " Stalled: the same errors three attempts in a row.")
}

// showCommands are the commands that print an outcome's logs. A log that is known to be empty is left out.
func showCommands(o *result.Outcome) []string {
	var commands []string
	for _, uri := range o.ArtifactURIs {
		empty := strings.HasSuffix(uri, "/stdout.log") && o.StdoutPreview == "" && o.StderrPreview != "" ||
			strings.HasSuffix(uri, "/stderr.log") && o.StderrPreview == "" && o.StdoutPreview != ""
		if !empty {
			commands = append(commands, "verify show "+uri)
		}
	}
	return commands
}

func duration(ms int64) string {
	d := time.Duration(ms) * time.Millisecond
	switch {
	case d < time.Second:
		return fmt.Sprint(ms, "ms")
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// some is count, but says nothing of none.
func some(n int, noun string) string { return when(n > 0, show.Count(n, noun)) }

func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// joinPresent joins the parts that are not empty.
func joinPresent[S ~string](separator string, parts ...S) string {
	var present []string
	for _, part := range parts {
		if part != "" {
			present = append(present, string(part))
		}
	}
	return strings.Join(present, separator)
}

func distinct[S ~string](items []S) []S {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// indent puts prefix before every line.
func indent(prefix, s string) string {
	return prefix + strings.ReplaceAll(s, "\n", "\n"+prefix)
}
