package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/parsers"
	"example.com/verify/result"
)

const (
	// tailLines is how much of its output stands for a failure that no parser understood.
	tailLines = 30
	// maxChanges bounds the changes that a result lists, and the problems about them.
	maxChanges = 1000
	maxSummary = 200

	mendThem = "; mend the problems"
)

// conclude judges the command by all that is known of it. err is why it could
// not be seen through, if so.
func (c *command) conclude(err error) Result {
	found := parsers.Merge(c.logs, c.reports)
	if c.job.Mode == Read && c.job.Parser == "auto" {
		found = parsers.Findings{} // it shows files, and an error in a log that it shows is not its own
	}
	if c.exit != nil && c.exit.Code == 0 && c.job.Expect.FailOn == "" {
		found = found.WithoutUnrated()
	}
	w := &c.writes
	res := Result{
		Outcome:    c.outcome(found),
		Problems:   slices.Concat(found.Problems, c.unusable, w.remarks, w.violations[:min(len(w.violations), maxChanges)]),
		TestCases:  c.redactTests(found.Tests),
		Mutated:    len(w.violations) > 0 || len(w.stray) > 0 || w.overBudget != "",
		Conflicted: len(w.conflicts) > 0,
		Wrote:      w.wrote,
		Stray:      w.stray[:min(len(w.stray), maxChanges)],
	}
	if failure := c.failure(err, found); failure == nil {
		res.OK, res.Message = true, cmp.Or(c.job.Answers[c.exit.Code], "it succeeded")
	} else {
		res.Code, res.TimedOut = failure.code, failure.code == result.CodeTimeout
		res.Message = c.redactor.Text(failure.message + c.hint(failure.code))
		res.Problems = append(res.Problems, c.problemsOfFailure(res, found)...)
	}
	if c.calls > 1 {
		res.Message += fmt.Sprintf(" (its %d files did not fit on one command line, so it ran %d times)", len(c.job.Files), c.calls)
	}
	annotate.Quote(res.Problems, c.Repo.Root, func(name string) bool { return slices.Contains(c.hidden, name) })
	annotate.Redact(res.Problems, c.redactor)
	annotate.Sort(res.Problems)
	res.Summary = summarize(res)
	return res
}

func (c *command) outcome(found parsers.Findings) result.Outcome {
	changes := slices.SortedFunc(slices.Values(c.writes.changes), func(a, b result.Change) int { return cmp.Compare(a.Path, b.Path) })
	o := result.Outcome{
		Notice: result.Notice, Tests: found.Counts, OmittedProblems: found.Omitted,
		Changes: changes[:min(len(changes), maxChanges)], OmittedChanges: max(0, len(changes)-maxChanges),
	}
	for i := range o.Changes {
		o.Changes[i].Path = annotate.RedactPath(o.Changes[i].Path, c.redactor)
	}
	if c.exit == nil {
		return o
	}
	stdout, stderr := c.output.stdout, c.output.stderr
	o.StdoutPreview, o.StderrPreview = stdout.preview.String(), stderr.preview.String()
	o.OutputTruncated = stdout.preview.Truncated() || stderr.preview.Truncated() || c.output.overflow() != nil
	o.ArtifactURIs = []string{stdout.uri, stderr.uri}
	o.Sandbox, o.Usage = c.exit.Sandbox, &c.exit.Usage
	if c.exit.Signal == "" && c.stopped == nil {
		o.ExitCode = &c.exit.Code
	}
	return o
}

// failure returns the gravest reason why the command did not succeed, or nil.
func (c *command) failure(err error, found parsers.Findings) *fault {
	w := &c.writes
	switch {
	case err != nil || c.stopped != nil:
		return faultOf(cmp.Or(err, c.stopped))
	case len(w.conflicts) > 0:
		return &fault{result.CodeInputsChanged, "someone else changed " + some(w.conflicts) + " while the command was writing it; their version stands, so run it again when they are done"}
	case len(w.edited) > 0:
		return &fault{result.CodeInputsChanged, EditedMessage(w.edited)}
	case c.exit.Signal != "":
		return &fault{result.CodeExitNonzero, c.program() + " was ended by " + c.exit.Signal + mendThem}
	case c.missingFromShell() != nil:
		return faultOf(c.missingFromShell())
	case c.exit.Code != 0 && c.job.Answers[c.exit.Code] == "":
		return &fault{result.CodeExitNonzero, fmt.Sprintf("%s exited with status %d", c.program(), c.exit.Code) + mendThem}
	case len(w.violations) > 0:
		return &fault{result.CodeWorkspaceMutated, "it changed files outside its writes; look at changes, and stop the write or have a person add the path to writes"}
	case w.overBudget != "":
		return &fault{result.CodeWorkspaceMutated, w.overBudget + "; look at changes"}
	}
	if shortfall := c.shortfall(found); shortfall != "" {
		return &fault{result.CodeProblemsReported, c.program() + " exited with status 0, but " + shortfall}
	}
	return nil
}

func (c *command) program() string {
	return filepath.Base(c.job.Argv[0])
}

// EditedMessage says that files were edited under a command.
func EditedMessage(names []string) string {
	return some(names) + " changed while it ran, so its result says nothing of the tree; run it again when the edits are done"
}

func faultOf(err error) *fault {
	var known *fault
	var deadline Deadline
	switch {
	case errors.As(err, &known):
		return known
	case errors.As(err, &deadline):
		return &fault{result.CodeTimeout, string(deadline)}
	case errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return &fault{result.CodeCancelled, "it was cancelled"}
	case errors.Is(err, sandbox.ErrUnavailable):
		return &fault{result.CodeSandboxUnavailable, err.Error()}
	case errors.Is(err, sandbox.ErrNotExecutable):
		return &fault{result.CodeExecutableNotFound, err.Error()}
	}
	return &fault{result.CodeInternalError, err.Error()}
}

// hint names what the sandbox may have had to do with a failure.
func (c *command) hint(code result.Code) string {
	if code != result.CodeExitNonzero && code != result.CodeTimeout || c.exit == nil {
		return ""
	}
	output := c.output.stdout.preview.String() + "\n" + c.output.stderr.preview.String()
	if hint := c.Sandbox.Explain(c.specAt(c.Repo.Root), *c.exit, output); hint != "" {
		return ". " + hint
	}
	return ""
}

// problemsOfFailure makes sure that a failure is a problem, even if no parser
// understood it.
func (c *command) problemsOfFailure(res Result, found parsers.Findings) []result.Problem {
	var problems []result.Problem
	if c.exit != nil {
		problems = c.refusedHosts()
	}
	for _, name := range c.writes.conflicts {
		problems = append(problems, commandProblem(result.KindWriteConflict, name, "someone changed this file while the command ran, so the command's version was dropped"))
	}
	explained := false
	switch res.Code {
	case result.CodeCancelled:
		explained = true
	case result.CodeExitNonzero:
		explained = c.exit.Signal == "" && slices.ContainsFunc(slices.Concat(found.Problems, c.writes.remarks), isError)
	case result.CodeWorkspaceMutated:
		explained = c.writes.overBudget == ""
	case result.CodeProblemsReported:
		explained = c.unmetExpectation(found) == "" && slices.ContainsFunc(res.Problems, isError)
	}
	if explained {
		return problems
	}
	p := commandProblem(result.Kind(res.Code), "", strings.Replace(res.Message, mendThem, "", 1))
	if c.exit != nil && res.Code != result.CodeWorkspaceMutated && res.Code != result.CodeInputsChanged {
		p.Detail = strings.TrimSpace(c.output.stdout.preview.Tail(tailLines) + "\n" + c.output.stderr.preview.Tail(tailLines))
	}
	return append(problems, p)
}

func (c *command) refusedHosts() []result.Problem {
	var problems []result.Problem
	for _, d := range c.exit.Connections {
		if !d.Allowed {
			problems = append(problems, commandProblem(result.KindHostRefused, "",
				fmt.Sprintf("%s:%d was refused: %s; to allow it, a person can add %q to this command's network list", d.Host, d.Port, d.Reason, d.Entry())))
		}
	}
	return problems
}

func (c *command) redactTests(tests []result.TestCase) []result.TestCase {
	for i := range tests {
		tests[i].Class, tests[i].Name = c.redactor.Text(tests[i].Class), c.redactor.Text(tests[i].Name)
	}
	return tests
}

func commandProblem(kind result.Kind, path, message string) result.Problem {
	return result.Problem{
		Kind: kind, Category: result.CategoryCommand, Severity: result.SeverityError,
		Location: result.Location{Path: path}, Message: message,
	}
}

func isError(p result.Problem) bool { return p.Severity == result.SeverityError }

func some(names []string) string {
	if len(names) == 1 {
		return strconv.Quote(names[0])
	}
	return fmt.Sprintf("%q and %d more", names[0], len(names)-1)
}

// summarize gives one line on the first problem of a failure.
func summarize(res Result) string {
	if res.OK || len(res.Problems) == 0 {
		return res.Message
	}
	first := res.Problems[0]
	line, _, _ := strings.Cut(first.Message, "\n")
	if first.Kind == result.Kind(result.CodeExitNonzero) && first.Detail != "" {
		line += ": " + first.Detail[strings.LastIndexByte(first.Detail, '\n')+1:]
	}
	if first.TestName != "" {
		line = first.TestName + " failed: " + line
	}
	if first.Line > 0 {
		line = fmt.Sprintf("%s:%d: %s", first.Path, first.Line, line)
	} else if first.Path != "" {
		line = first.Path + ": " + line
	}
	line = fmt.Sprintf("%.*s", maxSummary, line)
	if more := len(res.Problems) - 1; more > 0 {
		line += fmt.Sprintf(" (and %d more)", more)
	}
	return line
}
