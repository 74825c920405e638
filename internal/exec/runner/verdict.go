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

// A verdict judges a command by all that is known of it.
type verdict struct {
	*command
	// err is why the command could not be run to its end, or nil.
	err error
	// exit is nil if it never ran.
	exit  *sandbox.Exit
	found parsers.Findings
	// machine is nil unless the output blames the machine.
	machine *machineFault
	// machinePart is a sentence for a command in which the machine has caused only some of the failures.
	machinePart string
	// resultRedactor redacts all that goes into the result.
	resultRedactor annotate.Redactor
}

func (c *command) verdict(err error) *verdict {
	v := &verdict{command: c, err: err, resultRedactor: annotate.Redactor{Redactor: c.redactor, InProject: c.isSource}}
	if c.process == nil || c.process.exit == nil {
		return v
	}
	v.exit = c.process.exit
	v.resultRedactor.Logged = c.redactor.With(c.output.stdout.writer).With(c.output.stderr.writer)
	// A command that reads shows files, and an error in a log that it shows is not its own.
	if c.job.Mode != Read || c.job.Parser != "auto" {
		v.found = c.output.findings()
	}
	if v.exit.Code == 0 && c.job.Expect.FailOn == "" {
		v.found = v.found.WithoutUnrated()
	}
	v.machine, v.machinePart = v.findMachineFault()
	return v
}

func (v *verdict) result() Result {
	w := v.writes
	res := Result{
		Outcome:    v.outcome(),
		Problems:   v.found.Problems,
		TestCases:  v.found.Tests,
		Mutated:    len(w.violations) > 0 || w.overBudget != "",
		Conflicted: len(w.conflicts) > 0,
		Exported:   w.exported, Usage: v.usage, InTree: w.run,
	}
	if v.exit != nil {
		violations := w.violations[:min(len(w.violations), maxChanges)]
		res.Problems = slices.Concat(res.Problems, v.output.unusable, w.otherProblems, violations)
	}
	if failure := v.failure(); failure == nil {
		res.OK, res.Message = true, cmp.Or(v.job.Answers[v.exit.Code], "it succeeded")
		res.Problems = append(res.Problems, v.uncheckedParts()...)
		if v.job.CachesOnly { // Its result outlasts the sources of which they speak.
			isLocated := func(p result.Problem) bool { return p.Line > 0 }
			res.Problems = slices.DeleteFunc(slices.Clone(res.Problems), isLocated)
		}
	} else {
		res.Code, res.TimedOut = failure.code, failure.code == result.CodeTimeout
		res.Message = failure.message + v.hint(failure)
		res.Problems = append(res.Problems, v.problemsOfFailure(res)...)
		if v.machine != nil && failure == &v.machine.fault {
			res.Problems = v.machine.fold(res.Problems)
		}
	}
	if v.exit != nil && v.process.calls > 1 {
		res.Message += fmt.Sprintf(" (its %d files did not fit on one command line, so it ran %d times)",
			len(v.job.Files), v.process.calls)
	}
	annotate.Quote(res.Problems, v.place.root(), v.isHidden)
	annotate.Sort(res.Problems)
	v.resultRedactor.Problems(v.job.Record.Stage, res.Problems)
	v.resultRedactor.Tests(res.TestCases)
	res.Message = v.resultRedactor.Name(res.Message)
	res.Summary = summarize(res)
	return res
}

func (v *verdict) outcome() result.Outcome {
	byPath := func(a, b result.Change) int { return cmp.Compare(a.Path, b.Path) }
	changes := slices.SortedFunc(slices.Values(v.writes.changes), byPath)
	o := result.Outcome{
		Notice: result.Notice, Tests: v.found.Counts, OmittedProblems: v.found.Omitted,
		Changes: changes[:min(len(changes), maxChanges)], OmittedChanges: max(0, len(changes)-maxChanges),
	}
	for i := range o.Changes {
		o.Changes[i].Path = v.resultRedactor.Path(o.Changes[i].Path)
	}
	if v.exit == nil {
		return o
	}
	stdout, stderr := v.output.stdout, v.output.stderr
	o.StdoutPreview, o.StderrPreview = stdout.preview.String(), stderr.preview.String()
	o.OutputTruncated = stdout.preview.Truncated() || stderr.preview.Truncated() || v.output.overflow() != nil
	o.ArtifactURIs = []string{stdout.uri, stderr.uri}
	o.Sandbox, o.Usage = v.exit.Sandbox, &v.exit.Usage
	if v.exit.Signal == "" && v.process.stopped == nil {
		o.ExitCode = &v.exit.Code
	}
	return o
}

// failure returns the gravest reason why the command did not succeed, or nil.
func (v *verdict) failure() *fault {
	if v.err != nil {
		return faultOf(v.err)
	}
	w := v.writes
	switch original := v.checkProjectUnused(); {
	case v.process.stopped != nil || original != nil:
		return faultOf(cmp.Or(v.process.stopped, original))
	case len(w.conflicts) > 0:
		return &fault{result.CodeInputsChanged, "someone else changed " + firstAndCount(w.conflicts) +
			" while the command was writing it; their version stands, so run it again when they are done"}
	case v.exit.Signal != "":
		return &fault{result.CodeExitNonzero, v.program() + " was ended by " + v.exit.Signal + mendThem}
	case v.machine != nil:
		return &v.machine.fault
	case v.missingFromShell() != nil:
		return faultOf(v.missingFromShell())
	case v.exit.Code != 0 && v.job.Answers[v.exit.Code] == "":
		message := fmt.Sprintf("%s exited with status %d", v.program(), v.exit.Code)
		return &fault{result.CodeExitNonzero, message + mendThem}
	case len(w.violations) > 0 && v.job.BuiltIn:
		return &fault{result.CodeWorkspaceMutated, "it changed the project's files; " +
			"if they are generated, run the command yourself and keep the result, or else stop the write"}
	case len(w.violations) > 0:
		return &fault{result.CodeWorkspaceMutated, "it changed files outside its writes; " +
			"look at changes, and stop the write or have a person add the path to writes"}
	case w.overBudget != "":
		return &fault{result.CodeWorkspaceMutated, w.overBudget + "; look at changes"}
	}
	if shortfall := v.reasonNotPassed(); shortfall != "" {
		return &fault{result.CodeProblemsReported, v.program() + " exited with status 0, but " + shortfall}
	}
	return nil
}

// program names what ran. A preset's shell script goes by its $0, and one of CI's by its place.
func (v *verdict) program() string {
	argv, name := v.job.Argv, filepath.Base(v.job.Argv[0])
	if v.job.BuiltIn && len(argv) > 3 && argv[0] == "sh" && strings.HasSuffix(argv[1], "c") {
		name = argv[3]
	}
	if at := v.job.Declared; v.job.BuiltIn && name == "bash" && at.Line > 0 {
		return fmt.Sprintf("the script at %s:%d", at.Path, at.Line)
	}
	return name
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

// hint names what the build tree or the sandbox may have had to do with a failure.
func (v *verdict) hint(f *fault) string {
	var hints []string
	printed := f.message
	ranAndFailed := v.exit != nil && (f.code == result.CodeExitNonzero || f.code == result.CodeTimeout)
	if ranAndFailed {
		printed = v.output.previews()
		exit := *v.exit
		// A linter that has found fault with the code has done so whatever else it tried.
		exit.TriedNetwork = exit.TriedNetwork && !slices.ContainsFunc(v.found.Problems, func(p result.Problem) bool {
			return isError(p) && judgesCode(p) && !isTestError(p)
		})
		hints = append(hints, v.machinePart, v.Sandbox.Explain(v.process.spec, exit, printed))
	}
	mayLackFile := ranAndFailed || f.code == result.CodeExecutableNotFound || f.code == result.CodeWorkdirRejected ||
		f.code == result.CodeProblemsReported
	if v.job.Tree != nil && mayLackFile {
		hints = append(hints, leftOutHint(v.job.Tree, v.usage, &v.job, printed))
	}
	if v.writes.droppedFix {
		hints = append(hints, "None of its edits were kept.")
	}
	if text := strings.Join(slices.DeleteFunc(hints, func(hint string) bool { return hint == "" }), " "); text != "" {
		return ". " + text
	}
	return ""
}

// problemsOfFailure makes sure that a failure is a problem, even if no parser
// understood it.
func (v *verdict) problemsOfFailure(res Result) []result.Problem {
	var problems []result.Problem
	if v.exit != nil {
		problems = v.refusedHosts()
	}
	for _, name := range v.writes.conflicts {
		const message = "someone changed this file while the command ran, so the command's version was dropped"
		problems = append(problems, commandProblem(result.KindWriteConflict, name, message))
	}
	explained := false
	switch res.Code {
	case result.CodeCancelled:
		explained = true
	case result.CodeExitNonzero:
		reported := slices.Concat(v.found.Problems, v.writes.otherProblems)
		explained = v.exit.Signal == "" && slices.ContainsFunc(reported, isError)
	case result.CodeWorkspaceMutated:
		explained = v.writes.overBudget == ""
	case result.CodeProblemsReported:
		explained = v.unmetExpectation() == "" && slices.ContainsFunc(res.Problems, isError)
	}
	if explained {
		return problems
	}
	p := commandProblem(result.Kind(res.Code), "", strings.Replace(res.Message, mendThem, "", 1))
	// A fault of the machine quotes its cause, and what the parsers found shows the rest better than the log's end.
	isQuoted := v.machine != nil && slices.ContainsFunc(v.found.Problems, isError)
	if v.exit != nil && res.Code != result.CodeWorkspaceMutated && res.Code != result.CodeInputsChanged && !isQuoted {
		// What is shown was redacted before it was cut.
		stdout, stderr := v.output.stdout, v.output.stderr
		p.Detail = tail(stdout.plain, stderr.plain)
		p.Fingerprint, p.Detail = v.resultRedactor.Identity(v.job.Record.Stage, p), tail(stdout.preview, stderr.preview)
		p.Detail = earlierFailures(p.Detail, stdout.preview, stderr.preview) + p.Detail
	}
	return append(problems, p)
}

func (v *verdict) refusedHosts() []result.Problem {
	var problems []result.Problem
	for _, d := range v.exit.Connections {
		if !d.Allowed {
			const format = "%s:%d was refused: %s; to allow it, a person can add %q to this command's network list"
			message := fmt.Sprintf(format, d.Host, d.Port, d.Reason, d.Entry())
			problems = append(problems, commandProblem(result.KindHostRefused, "", message))
		}
	}
	return problems
}

func commandProblem(kind result.Kind, path, message string) result.Problem {
	return result.Problem{
		Kind: kind, Category: result.CategoryCommand, Severity: result.SeverityError,
		Location: result.Location{Path: path}, Message: message,
	}
}

func isError(p result.Problem) bool { return p.Severity == result.SeverityError }

func firstAndCount(names []string) string {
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
