package dsl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"example.com/verify/result"
)

const (
	maxProblems = 1000
	// maxQuoted bounds the characters of a problem's detail and source line.
	maxQuoted = 1000
)

// A reporter collects mistakes. It keeps one of a kind for each place, however
// many instances or iterations come upon it.
type reporter struct {
	files    map[string]indexedText
	problems []result.Problem
	seen     map[mistake]bool
	// stackUse is the use block of the stack that is being evaluated. A person cannot
	// open a stack's file, so a mistake that shows there is reported here.
	stackUse hcl.Range
}

type mistake struct {
	at      hcl.Range
	summary string
}

type indexedText struct {
	text string
	// starts holds the offset of each line, and continuations that of each byte that
	// continues a character.
	starts, continuations []int
}

func newReporter() *reporter {
	return &reporter{files: map[string]indexedText{}, seen: map[mistake]bool{}}
}

func wholeFile(name string) hcl.Range { return hcl.Range{Filename: name} }

func (r *reporter) addFile(name string, text []byte) {
	file := indexedText{text: string(text), starts: []int{0}}
	for i, b := range text {
		if b == '\n' {
			file.starts = append(file.starts, i+1)
		} else if !utf8.RuneStart(b) {
			file.continuations = append(file.continuations, i)
		}
	}
	r.files[name] = file
}

// report records a mistake. The zero range is the command line.
func (r *reporter) report(at hcl.Range, summary, format string, args ...any) {
	if r.stackUse.Filename != "" && strings.HasPrefix(at.Filename, builtInPrefix) {
		format, args = format+" (%s:%d)", append(args, at.Filename, at.Start.Line)
		at = r.stackUse
	}
	key := mistake{at, summary}
	if r.seen[key] || len(r.problems) > maxProblems {
		return
	}
	r.seen[key] = at.Filename != ""
	detail := fmt.Sprintf(format, args...)
	if len(r.problems) == maxProblems {
		summary = "Too many mistakes"
		detail = fmt.Sprintf("Only %d are reported. Mend those, and check again.", maxProblems)
	}
	r.problems = append(r.problems, r.newProblem(result.SeverityError, at, summary, detail))
}

func (r *reporter) newProblem(severity result.Severity, at hcl.Range, summary, detail string) result.Problem {
	problem := result.Problem{
		Kind:     result.KindConfigError,
		Category: result.CategoryBuild,
		Severity: severity,
		Location: r.locate(at),
		Message:  summary,
		Detail:   shorten(detail),
	}
	if problem.Line > 0 {
		file := r.files[at.Filename]
		line, _, _ := strings.Cut(file.text[file.starts[problem.Line-1]:], "\n")
		problem.SourceLine = shorten(line)
	}
	return problem
}

func shorten(text string) string {
	return fmt.Sprintf("%.*s", maxQuoted, text)
}

// add records one of HCL's own diagnostics.
func (r *reporter) add(diag *hcl.Diagnostic) {
	var at hcl.Range
	if diag.Subject != nil {
		at = *diag.Subject
	}
	// cty turns a panic, such as that of indent(-1, s), into an error with a stack trace.
	detail, _, panicked := strings.Cut(diag.Detail, "panic in function implementation")
	if panicked {
		detail += "a value is out of range."
	}
	r.report(at, diag.Summary, "%s", detail)
}

func (r *reporter) duplicate(kind string, at, first hcl.Range) {
	r.report(at, "Duplicate "+kind, "The first is at %s. Remove or rename one of them.", fileAndLine(first))
}

func fileAndLine(at hcl.Range) string { return fmt.Sprintf("%s:%d", at.Filename, at.Start.Line) }

func (r *reporter) failed() bool { return len(r.problems) > 0 }

func (r *reporter) clearProblems() {
	r.problems = nil
	clear(r.seen)
}

// locate counts columns in characters, where HCL counts grapheme clusters.
func (r *reporter) locate(at hcl.Range) result.Location {
	loc := result.Location{Path: at.Filename}
	if file, ok := r.files[at.Filename]; ok && at.Start.Line > 0 {
		loc.Line, loc.Column = file.position(at.Start.Byte)
		loc.EndLine, loc.EndColumn = file.position(max(at.Start.Byte, at.End.Byte))
	}
	return loc
}

func (f indexedText) position(offset int) (line, column int) {
	offset = min(offset, len(f.text))
	line, _ = slices.BinarySearch(f.starts, offset+1)
	return line, 1 + f.characters(offset) - f.characters(f.starts[line-1])
}

// characters counts those before an offset.
func (f indexedText) characters(offset int) int {
	continuations, _ := slices.BinarySearch(f.continuations, offset)
	return offset - continuations
}

// err returns an [*Error], or nil if there was no mistake.
func (r *reporter) err() error {
	if !r.failed() {
		return nil
	}
	return &Error{Problems: r.sortedProblems()}
}

func (r *reporter) sortedProblems() []result.Problem {
	slices.SortStableFunc(r.problems, func(a, b result.Problem) int {
		byFile := cmp.Compare(fileOrder(a.Path), fileOrder(b.Path))
		return cmp.Or(byFile, cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return r.problems
}

// fileOrder sorts files as [Read] does, after the command line.
func fileOrder(name string) string {
	if name == MainFile {
		return "\x00"
	}
	return name
}
