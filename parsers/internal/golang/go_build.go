package golang

import (
	"path"
	"strconv"
	"strings"

	"example.com/verify/parsers/internal/cfamily"
	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindGoCompile result.Kind = "GO_COMPILE_ERROR"
	kindGoVet     result.Kind = "GO_VET_ERROR"
	kindGoBuild   result.Kind = "GO_BUILD_ERROR"

	// maxGuesses bounds the diagnostics that wait to be told from a test's printing.
	maxGuesses = 100
)

var (
	goHeading    = kit.LazyRegexp(`^# (?:[\w.~/-]+(?: \[\S+\])?|\[.+\])$`)
	goDiagnostic = kit.LazyRegexp(`^(vet(?:\.exe)?: |go: )?((?:[A-Za-z]:)?[^\s:][^:]*\.(?:go|mod|work|` +
		`sum)):(\d+)(?::(\d+))?: (.*)$`)

	// The go command prints faults of these three sorts alike, so their words must tell.
	goDependencyWords = kit.LazyRegexp(`^(?:no required module|missing go\.sum|cannot find (?:module|package)|` +
		`package \S+ is not in |pattern |ambiguous import|use of internal package|module |found packages )|` +
		`^\S+@\S+: |` +
		`import cycle not allowed`)
	goCompilerWords = kit.LazyRegexp(`^(?:syntax error|expected |missing (?:[',]|return|condition|import)|` +
		`undefined: |declared and not used|cannot use |illegal |(?:\w+ )+not terminated)|imported and not used`)
	goVetWords = kit.LazyRegexp(`format %|call (?:has|needs) |arg list ends with|non-constant format|` +
		`(?:passes|copies) lock|^struct field |^unreachable code|^self-assignment|unkeyed fields|cancel\w* function|` +
		`^result of \S+ call not used|^(?:redundant|suspect) (?:or|and)|^loop variable|should have signature|` +
		`before checking for errors|^possible misuse|refers to unknown`)

	// goRemark is what -gcflags=-m and cgo's C compiler say of a build that may well pass.
	goRemark = kit.LazyRegexp(`^(?:can inline |cannot inline |inlining call |leaking param|moved to heap|` +
		`devirtualizing |note: )|(?:escapes to heap|does not escape):?$`)

	goImportLink = kit.LazyRegexp(`^imports (\S+) from (\S+\.go)`)

	goCommandFault = kit.LazyRegexp(`requires|missing|cannot|invalid|unknown|not found|no such|does not|is not|` +
		`error|failed|malformed|inconsistent|needed|disabled|ambiguous|reading|unrecognized|no matching|mismatch|` +
		`not available|conflict|imports$`)
	goBareFault = kit.LazyRegexp(`^(?:pattern \S+: |found packages \w+ \(|no Go files in |` +
		`no required module provides |package \S+(?: is not in (?:std|GOROOT)|: build constraints)|` +
		`stat .*: directory not found$|verifying \S+: checksum mismatch|runtime\.main_main·f: |` +
		`\S+: relocation target )`)
)

// goBuild reads what the go command, the compiler and vet say of the sources.
type goBuild struct {
	out *kit.Collector
	// folder returns where a package's files are.
	folder func(pkg string) string
	// heading is the "# package" line above this one, if any.
	heading string
	// importer is the "package x" line that may open a chain of imports.
	importer string
	// imported is the package that the chain has reached.
	imported string
	// c reads the C compiler, while cgo is relaying it.
	c *cfamily.Compiler
	// posn is the place that the next message of go vet -json belongs to.
	posn    string
	pending *kit.Finding
	detail  kit.Excerpt
	// guesses have no heading: vet printed them, or else a test did.
	guesses []kit.Finding
	// doubted means that a test may still be running, which makes a guess of everything.
	doubted bool
	spoke   bool
}

func goFault(at result.Location, message string) kit.Finding {
	return kit.Finding{Problem: result.Problem{
		Kind: kindGoBuild, Category: result.CategoryBuild, Location: at, Message: message,
	}}
}

func (b *goBuild) Line(text string) bool {
	if strings.HasPrefix(text, "\t") {
		return b.continuation(text[1:])
	}
	b.settle()
	b.importer, b.imported, b.posn = "", "", ""
	switch {
	case b.cgo(text):
		return true
	case strings.HasPrefix(text, "# ") && goHeading().MatchString(text):
		b.heading = text
		return strings.Contains(text, "/")
	case b.diagnostic(text), b.commandFault(text):
		return true
	case strings.HasPrefix(text, "package "):
		b.importer = text
	case kit.HasAnyPrefix(text, "make", "go test"):
		b.End()
	}
	b.heading = ""
	return false
}

// cgo reads what the C compiler says below a package's heading. It runs in the package's folder.
func (b *goBuild) cgo(text string) bool {
	if b.heading == "" {
		return false
	}
	file, _, _ := strings.Cut(strings.TrimPrefix(text, "In file included from "), ":")
	if !cfamily.IsSource(file) && (b.c == nil || !kit.Indented(text)) {
		b.endCgo()
		return false
	}
	if b.c == nil {
		pkg, _, _ := strings.Cut(strings.TrimPrefix(b.heading, "# "), " ")
		b.c = cfamily.NewCompiler(b.out, b.folder(pkg))
	}
	if !b.c.Line(text) && !kit.Indented(text) && !strings.HasSuffix(text, ":") { // nor a quote, nor "In function 'f':"
		b.endCgo()
		return false
	}
	b.spoke = b.spoke || b.c.InError()
	return true
}

func (b *goBuild) endCgo() {
	if b.c != nil {
		b.c.End()
		b.c = nil
	}
}

func (b *goBuild) continuation(text string) bool {
	if b.importer != "" && strings.HasPrefix(text, "imports ") {
		f := goFault(result.Location{}, b.importer)
		b.pending, b.imported, b.importer = &f, strings.TrimPrefix(b.importer, "package "), ""
	}
	if b.pending == nil {
		return b.vetJSON(strings.TrimLeft(text, "\t"))
	}
	if b.pending.Kind == kindGoBuild {
		b.pending.Message = kit.Clip(b.pending.Message+" "+strings.TrimSpace(text), kit.MaxMessage)
		b.importLink(text)
	} else {
		b.detail.Add(text)
	}
	return true
}

// importLink places a chain of imports at its last link, which closes a cycle, or at a test's import if it has one.
func (b *goBuild) importLink(text string) {
	m := goImportLink().FindStringSubmatch(text)
	if m == nil || b.imported == "" || strings.HasSuffix(b.pending.Path, "_test.go") {
		return
	}
	if folder := b.folder(b.imported); folder != "" && b.out.Project.Has(path.Join(folder, m[2])) {
		b.pending.Location = kit.SpelledAt(b.out.Project, path.Join(folder, m[2]), strconv.Quote(m[1]))
	}
	b.imported = m[1]
}

// vetJSON reads the two fields that matter from the indented lines of go vet -json.
func (b *goBuild) vetJSON(text string) bool {
	if !kit.HasAnyPrefix(text, `"posn": "`, `"message": "`) {
		return false
	}
	key, quoted, _ := strings.Cut(text, ": ")
	value, _ := strconv.Unquote(strings.TrimSuffix(quoted, ","))
	if key == `"posn"` {
		b.posn = value
		return true
	}
	at, ok := kit.Position(b.posn)
	if b.posn = ""; ok {
		b.out.Add(kit.Finding{Problem: result.Problem{
			Kind: kindGoVet, Category: result.CategoryLint, Location: at, Message: value,
		}})
	}
	return ok
}

func (b *goBuild) diagnostic(text string) bool {
	if !strings.Contains(text, ".go:") && !strings.Contains(text, "go.mod:") && !strings.Contains(text, "go.work:") {
		return false
	}
	m := goDiagnostic().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	prefix, message := m[1], m[5]
	f := goFault(result.Location{Path: m[2], Line: kit.Number(m[3]), Column: kit.Number(m[4])}, message)
	source := strings.HasSuffix(f.Path, ".go")
	if source && b.heading == "" && (f.Column == 0 || golangciSigned(message)) {
		return false // the log package prints no column
	}
	switch {
	case message == "too many errors", goRemark().MatchString(message):
		return true
	case !source, goDependencyWords().MatchString(message):
	case prefix != "":
		f.Kind, f.Category, b.heading = kindGoCompile, result.CategoryCompile, ""
	case goCompilerWords().MatchString(message), b.heading != "" && !strings.HasPrefix(b.heading, "# [") &&
		!goVetWords().MatchString(message):
		f.Kind, f.Category = kindGoCompile, result.CategoryCompile
	default:
		f.Kind, f.Category = kindGoVet, result.CategoryLint
	}
	if rest, ok := strings.CutPrefix(message, "warning: "); ok {
		f.Severity, f.Message = result.SeverityWarning, rest
	}
	b.pending = &f
	return true
}

// commandFault reads a fault that has no line, most often of a module.
func (b *goBuild) commandFault(text string) bool {
	message, fromGo := strings.CutPrefix(text, "go: ")
	switch {
	case !fromGo:
		if b.heading == "" && !kit.HasAnyPrefix(text, "pattern ", "found packages ", "no ", "package ", "stat ",
			"verifying ") || !goBareFault().MatchString(text) {
			return false
		}
	case kit.HasAnyPrefix(message, "downloading ", "finding ", "found ", "added ", "upgraded ", "downgraded ",
		"removed ", "warning: ", "writing ", "errors parsing "),
		strings.Contains(message, "; switching to "), !goCommandFault().MatchString(message):
		return true
	}
	f := goFault(result.Location{}, message)
	if strings.Contains(message, "go.mod") && !strings.Contains(message, "not found") {
		f.Places = []kit.Place{{Location: result.Location{Path: "go.mod"}}}
	}
	b.pending = &f
	return true
}

// settle ends the pending diagnostic.
func (b *goBuild) settle() {
	if b.pending == nil {
		return
	}
	f := *b.pending
	f.Detail, b.pending, b.detail = b.detail.String(), nil, kit.Excerpt{}
	b.guesses = append(b.guesses, f)
	if !b.doubted && (b.heading != "" || f.Kind == kindGoBuild) || len(b.guesses) == maxGuesses {
		b.flush()
	}
}

// forgetGuesses drops what turned out to be the printing of tests that passed.
func (b *goBuild) forgetGuesses() {
	b.settle()
	b.guesses = nil
}

func (b *goBuild) flush() {
	for _, f := range b.guesses {
		b.out.Add(f)
		b.spoke = true
	}
	b.guesses = nil
}

func (b *goBuild) End() {
	b.endCgo()
	b.settle()
	b.flush()
	b.heading, b.doubted = "", false
}
