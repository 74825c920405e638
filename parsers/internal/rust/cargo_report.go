package rust

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	rustTestFunc = kit.LazyRegexp(`#\[(?:\w+::)?\w*test\b[^\]]*\]\s*(?:#\[.*\]\s*)*(?:pub )?(?:async )?fn (\w+)`)
	rustOldPanic = kit.LazyRegexp(`(?s)^'(.*)', \S+:\d+:\d+`)
	// rustRuntimeFrame matches a frame of a backtrace that is in the standard library or in libc.
	rustRuntimeFrame = kit.LazyRegexp(`(?m)^ +\d+: .*\n +at (?:/rustc/.*|\./(?:nptl|misc)/.*)\n?`)
	rustFrameLine    = kit.LazyRegexp(`^ +(?:\d+: |at )`)
	rustOwnFrame     = kit.LazyRegexp(`\d+: <?(\w+)::.*\n\s+at \./`)
)

// A rustTest is a test of libtest or nextest.
type rustTest struct {
	name       string
	outcome    result.TestOutcome
	unfinished bool
	// doc is where a documentation test starts.
	doc result.Location
	// before is what it printed up to its first panic, and after is the rest.
	before kit.LastLines
	after  kit.Excerpt
	// errorTrace is the backtrace of an error that it returned or printed before that.
	errorTrace kit.Excerpt
}

func (t *rustTest) failed() bool { return t.outcome == result.TestFailed }

func (t *rustTest) print(text string) {
	switch {
	case !t.after.Empty() || strings.HasPrefix(text, "thread '"):
		t.after.Add(text)
	case text == "Stack backtrace:" || !t.errorTrace.Empty() && rustFrameLine().MatchString(text):
		t.errorTrace.Add(text)
	default:
		t.before.Add(text)
	}
}

// A rustReporter turns a test into an outcome and, if it failed, a finding.
type rustReporter struct {
	out      *kit.Collector
	declared func(name string) []kit.Place
	source   func(p kit.Place, near string) string
}

func newRustReporter(out *kit.Collector) *rustReporter {
	return &rustReporter{out: out, declared: kit.DeclaredTests(out.Project, rustTestFunc, ".rs"),
		source: kit.SourceLines(out.Project)}
}

func (r *rustReporter) report(binary string, t *rustTest) {
	r.out.Test(result.TestCase{Class: binary, Name: t.name, Outcome: t.outcome, Path: t.doc.Path})
	if !t.failed() {
		return
	}
	before, after := t.before.String(), t.after.String()
	f := kit.TestFailure(binary, t.name)
	stack := cmp.Or(after, t.errorTrace.String())
	f.Detail, f.Location = before+"\n"+rustRuntimeFrame().ReplaceAllString(stack, ""), t.doc
	f.Message, f.Places = kit.Squeeze(rustPanics(after)), kit.FramesIn(stack)
	f.Expected, f.Actual = kit.Compared(after)
	f.Near, _, _ = strings.Cut(binary, "::")
	if m := rustOwnFrame().FindStringSubmatch(stack); m != nil {
		f.Near = m[1] // a backtrace is relative to the crate, not the workspace
	}
	if f.Message == "" {
		explainRustFailure(&f, t)
		if t.doc.Path != "" && len(f.Places) > 0 {
			f.Places[0] = r.quoted(f.Places[0], f.Detail)
		}
	} else if t.doc.Path != "" && len(f.Places) > 0 && r.inExample(f.Places[0], t.doc) {
		f.Places = nil
	}
	if r.out.Project.Locate(kit.Finding{Places: f.Places, Near: f.Near}).Path == "" && t.doc.Path == "" {
		f.Places = r.declaration(t.name, f.Near)
		if first := kit.FramesIn(after); len(first) > 0 && !kit.IsAbsolute(first[0].Path) {
			f.Location = first[0].Location
		}
	}
	r.out.Add(f)
}

// inExample reports whether a panic is in a documentation test's own code.
// Its line is then that of the program that rustdoc made, not of the file.
func (r *rustReporter) inExample(p kit.Place, doc result.Location) bool {
	if p.Path != doc.Path {
		return false
	}
	line := r.source(p, "")
	return p.Column == 1 || len(line) < len("a[0]") || strings.HasPrefix(line, "//")
}

// quoted corrects the place of a compile error in a documentation test, which
// rustdoc may give one line too low, by the source that the error quotes.
func (r *rustReporter) quoted(p kit.Place, detail string) kit.Place {
	_, quote, ok := strings.Cut(detail, strconv.Itoa(p.Line)+" | ")
	above := p
	above.Line--
	if quote = kit.FirstLine(quote); ok && !strings.HasSuffix(r.source(p, ""), quote) &&
		strings.HasSuffix(r.source(above, ""), quote) {
		return above
	}
	return p
}

// declaration finds a test's function, if its name or its crate leaves no doubt.
func (r *rustReporter) declaration(name, crate string) []kit.Place {
	all := r.declared(name[strings.LastIndexByte(name, ':')+1:])
	if len(all) < 2 {
		return all
	}
	module, _, _ := strings.Cut(name, "::")
	for _, p := range all {
		file := "/" + strings.ReplaceAll(strings.TrimSuffix(p.Path, path.Ext(p.Path)), "-", "_") + "/"
		if strings.Contains(file, "/"+crate+"/") || module != "tests" && strings.Contains(file, "/"+module+"/") {
			return []kit.Place{p}
		}
	}
	return nil
}

// explainRustFailure words a failure that is not a panic.
func explainRustFailure(f *kit.Finding, t *rustTest) {
	for line := range strings.Lines(f.Detail) {
		line = strings.TrimSpace(line)
		if note, ok := strings.CutPrefix(line, "note: test did not panic as expected"); ok {
			f.Message = "test did not panic as expected"
			line = "--> " + strings.TrimPrefix(note, " at ")
		}
		if where, ok := strings.CutPrefix(line, "--> "); ok {
			if at, ok := kit.Position(where); ok {
				f.Places = append(f.Places, kit.Place{Location: at})
			}
		}
		if kit.HasAnyPrefix(line, "Error: ", "fatal runtime error: ") ||
			f.Message == "" && t.doc.Path != "" && strings.HasPrefix(line, "error") {
			f.Message = line
		}
	}
	if f.Message == "" && t.unfinished {
		f.Message = "the test did not finish"
	}
	f.Message = cmp.Or(f.Message, t.before.Last())
}

// rustPanics returns the messages of the panics in text, without their backtraces.
func rustPanics(text string) string {
	var said []string
	inPanic := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		_, rest, starts := strings.Cut(line, " panicked at ")
		switch {
		case starts:
			inPanic = true
			if strings.HasPrefix(rest, "'") {
				said = append(said, rest)
			}
		case kit.HasAnyPrefix(line, "note: run with", "stack backtrace:", "thread '"):
			inPanic = false
		case inPanic, kit.HasAnyPrefix(line, "note: panic did not contain"):
			inPanic, said = true, append(said, line)
		}
	}
	message := strings.Join(said, "\n")
	if m := rustOldPanic().FindStringSubmatch(message); m != nil {
		return m[1]
	}
	return message
}
