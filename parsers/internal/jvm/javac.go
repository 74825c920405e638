package jvm

import (
	"path"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindJavaCompile   result.Kind = "JAVA_COMPILE_ERROR"
	kindKotlinCompile result.Kind = "KOTLIN_COMPILE_ERROR"
	kindJVMBuild      result.Kind = "BUILD_ERROR"
)

var (
	// What follows the file's name: ":7: error: ", or kotlinc's ":7:9: error: ".
	javacHead = kit.LazyRegexp(`^:(\d+):(?:(\d+):)? (error|warning): `)
	// What a build tool makes of it: ":[7,9] ", ": (7, 9) " or ":7:9 ".
	relayedHead = kit.LazyRegexp(`^:(?:\[(\d+)(?:,(-?\d+))?\]| \((\d+), (\d+)\):?|(\d+):(\d+):?) `)
	javacRule   = kit.LazyRegexp(`^\[([\w-]+)\] `)
)

const werror = "warnings found and -Werror specified"

// javac reads the diagnostics of the JVM's compilers: a head, then perhaps the
// source line and a caret, then indented notes.
type javac struct {
	out     *kit.Collector
	pending *kit.Finding
	// quotes means that the next line is the source.
	quotes bool
	notes  kit.Excerpt
}

func newJavac(out *kit.Collector) kit.LogParser { return &javac{out: out} }

func (j *javac) Line(text string) bool {
	return j.head(text) || j.unlocated(text) || j.continues(text)
}

// cutJVMSource splits text after the name of the source file that it opens with.
func cutJVMSource(text string) (file, rest string, ok bool) {
	if len(text) < len("A.kt:") || kit.Indented(text) {
		return "", "", false
	}
	start := len("file:///C:")
	if !strings.HasPrefix(text, "file:") {
		start = len("/C:")
	}
	start = min(start, len(text))
	colon := start + strings.IndexByte(text[start:], ':')
	if colon < start {
		return "", "", false
	}
	switch path.Ext(text[:colon]) {
	case ".java", ".kt", ".kts", ".groovy":
		return text[:colon], text[colon:], true
	}
	return "", "", false
}

func (j *javac) head(text string) bool {
	file, rest, ok := cutJVMSource(text)
	if !ok {
		return false
	}
	m := javacHead().FindStringSubmatch(rest)
	if m != nil {
		j.begin(result.Location{Path: file, Line: kit.Number(m[1]), Column: kit.Number(m[2])},
			kit.SeverityOf(m[3], result.SeverityError), rest[len(m[0]):])
		j.quotes = true
	}
	return m != nil
}

// relayed reads a head whose severity the build tool printed before text.
func (j *javac) relayed(text string, severity result.Severity) bool {
	file, rest, ok := cutJVMSource(text)
	if !ok {
		return false
	}
	if rest == ": "+werror {
		j.begin(result.Location{Path: file}, severity, werror)
		return true
	}
	m := relayedHead().FindStringSubmatch(rest)
	if m != nil {
		message := strings.TrimPrefix(rest[len(m[0]):], string(severity)+": ") // a forked javac says it again
		line, column := kit.Number(m[1]+m[3]+m[5]), kit.Number(m[2]+m[4]+m[6])
		j.begin(result.Location{Path: file, Line: line, Column: column}, severity, message)
	}
	return m != nil
}

// unlocated reads the diagnostics that have no file. Other tools print "error:" too, so they are known by their words.
func (j *javac) unlocated(text string) bool {
	message, ok := strings.CutPrefix(text, "error: ")
	switch {
	case kit.HasAnyPrefix(text, "warning: [options] ", "warning: [path] "):
		j.begin(result.Location{}, result.SeverityWarning, text[len("warning: "):])
	case ok && kit.HasAnyPrefix(message, werror, "cannot access ", "module not found: "):
		j.begin(result.Location{}, result.SeverityError, message)
	case ok && kit.HasAnyPrefix(message, "invalid flag: ", "file not found: ", "release version ",
		"invalid source release", "invalid target release",
		"Source option ", "Target option ", "no source files", "Class names, ", "error reading ",
		"Annotation processor "):
		j.begin(result.Location{}, result.SeverityError, message)
		j.pending.Kind, j.pending.Category = kindJVMBuild, result.CategoryBuild
	default:
		return false
	}
	return true
}

func (j *javac) begin(at result.Location, severity result.Severity, message string) {
	j.End()
	p := result.Problem{
		Kind: kindJavaCompile, Category: result.CategoryCompile, Severity: severity, Location: at,
		Message: strings.TrimSpace(message),
	}
	if m := javacRule().FindStringSubmatch(p.Message); m != nil {
		p.Rule, p.Message = m[1], p.Message[len(m[0]):]
	}
	if strings.HasSuffix(at.Path, ".gradle.kts") {
		p.Kind, p.Category = kindJVMBuild, result.CategoryBuild
	} else if strings.HasSuffix(at.Path, ".kt") || strings.HasSuffix(at.Path, ".kts") {
		p.Kind = kindKotlinCompile
	}
	j.pending = &kit.Finding{Problem: p}
}

// continues reads a line below a head. Any other line ends the diagnostic.
func (j *javac) continues(text string) bool {
	if j.pending == nil {
		return false
	}
	switch note := strings.TrimSpace(text); {
	case j.quotes:
		j.quotes = false
	case note != "" && strings.Trim(note, "^") == "":
		if j.pending.Column == 0 && kit.Indented(text) { // Maven trims the margin off a caret
			j.pending.Column = strings.IndexByte(text, '^') + 1
		}
	case kit.Indented(text):
		if symbol, ok := strings.CutPrefix(note, "symbol:"); ok && len(j.pending.Message) < kit.MaxMessage {
			j.pending.Message += ": " + strings.TrimSpace(symbol)
		}
		j.notes.Add(note)
	default:
		j.End()
		return false
	}
	return true
}

func (j *javac) End() {
	if j.pending != nil {
		j.pending.Detail = j.notes.String()
		j.out.Add(*j.pending)
		*j = javac{out: j.out}
	}
}
