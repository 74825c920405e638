package golang

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	goModuleLine = kit.LazyRegexp(`(?m)^\s*module\s+"?([^\s"]+)`)
	goTestFunc   = kit.LazyRegexp(`\nfunc ((?:Test|Example|Fuzz|Benchmark)[\pL\pN_]*)\(`)
	goLogCall    = kit.LazyRegexp(`\.Logf?\(|^(?:\w+\.)*(?:[lL]ogf?|Info\w*|Debug\w*|Warn\w*|Print\w*)\(`)
	goTestFrame  = kit.LazyRegexp(`(?m)^(?:created by )?[^\s(]+?\.((?:Test|Example|Fuzz|Benchmark)[\pL\pN_]*)[(. ]`)
)

// A goReporter turns the run of a package into tests and findings.
type goReporter struct {
	out *kit.Collector
	// modules maps the path of each module of the project to its folder.
	modules  func() map[string]string
	declared func(name string) []kit.Place
	source   func(p kit.Place, near string) string
}

func newGoReporter(out *kit.Collector) *goReporter {
	return &goReporter{
		out: out, declared: kit.DeclaredTests(out.Project, goTestFunc, "_test.go"),
		source: kit.SourceLines(out.Project),
		modules: sync.OnceValue(func() map[string]string {
			modules := map[string]string{}
			for _, file := range out.Project.ByName()["go.mod"] {
				m := goModuleLine().FindStringSubmatch(out.Project.Source(file))
				if m != nil && (modules[m[1]] == "" || path.Dir(file) == out.Project.Dir) {
					modules[m[1]] = path.Dir(file)
				}
			}
			return modules
		}),
	}
}

// folder returns where a package's files are, or "" if no module of the project holds it.
func (r *goReporter) folder(pkg string) string {
	for module := pkg; module != "." && module != "/" && len(module) < kit.MaxMessage; module = path.Dir(module) {
		if dir, ok := r.modules()[module]; ok {
			return path.Join(dir, strings.TrimPrefix(pkg, module))
		}
	}
	return ""
}

// frames returns the places of a stack. Under -trimpath a file is named by its
// import path, and the library's "testing/testing.go" must not pass for the project's.
func (r *goReporter) frames(stack string) []kit.Place {
	all := kit.FramesIn(stack)
	var own []kit.Place
	for _, p := range all {
		if kit.IsAbsolute(p.Path) {
			return all
		}
		if folder := r.folder(path.Dir(p.Path)); folder != "" {
			p.Path = path.Join(folder, path.Base(p.Path))
			own = append(own, p)
		}
	}
	if len(own) == 0 {
		return all
	}
	return own
}

func (r *goReporter) report(p *goPackage) {
	crashed := p.crashed()
	for _, t := range p.tests {
		if parent := p.parent(t.name); t.running && parent != nil {
			parent.culprit = t
		}
	}
	if !p.verbose && !p.events && p.lastFailed != nil {
		r.out.Summary(result.TestCounts{OnlyOnFailure: true})
	}
	r.out.CountUnlisted(p.unlisted)
	explained := false
	for _, t := range p.tests {
		if t.running && !crashed[t] && strings.HasPrefix(t.name, "Benchmark") {
			continue // a benchmark that passes is given no result
		}
		if t.running || crashed[t] {
			t.outcome = result.TestFailed
		}
		r.out.Test(result.TestCase{Class: p.name, Name: t.name, Outcome: t.outcome, Took: t.took})
		if t.outcome != result.TestFailed {
			continue
		}
		if f, ok := r.failure(p, t, crashed); ok {
			r.out.Add(f)
			explained = true
		}
	}
	if p.failed && (!explained || p.crash != nil && len(crashed) == 0) {
		r.out.Add(r.packageFailure(p))
	}
}

// crashed returns the tests that a panic, a timeout or a fatal error is laid to.
func (p *goPackage) crashed() map[*goTest]bool {
	if p.crash == nil || !p.failed && p.name != "" {
		return nil
	}
	text := p.crash.String()
	suspects := map[*goTest]bool{}
	if _, list, ok := strings.Cut(text, "\trunning tests:\n"); ok {
		list, _, _ = strings.Cut(list, "\n\n")
		for line := range strings.Lines(list) {
			name, _, _ := strings.Cut(strings.TrimSpace(line), " ")
			t := p.test(name)
			t.running, suspects[t] = true, true
		}
		return p.innermost(suspects)
	}
	top := ""
	if m := goTestFrame().FindStringSubmatch(text); m != nil && m[1] != "TestMain" {
		top = m[1]
	}
	if t := p.lastFailed; t != nil && strings.Contains(text, " [recovered") {
		if own := p.byName[top]; own != nil && strings.Contains(text, "."+top+"(") {
			return map[*goTest]bool{own: true} // in its own body, not in a subtest's
		}
		for t.culprit != nil {
			t = t.culprit
		}
		return map[*goTest]bool{t: true}
	}
	for _, t := range p.tests {
		if t.running && (top == "" || t.name == top || strings.HasPrefix(t.name, top+"/")) {
			suspects[t] = true
		}
	}
	if len(suspects) == 0 && top != "" {
		suspects[p.test(top)] = true
	}
	return p.innermost(suspects)
}

// innermost drops the tests that only wait for another of them.
func (p *goPackage) innermost(tests map[*goTest]bool) map[*goTest]bool {
	for _, t := range p.tests {
		if tests[t] {
			delete(tests, p.parent(t.name))
		}
	}
	return tests
}

// failure describes a failed test, unless another test's failure accounts for it.
func (r *goReporter) failure(p *goPackage, t *goTest, crashed map[*goTest]bool) (kit.Finding, bool) {
	f := kit.TestFailure(p.name, t.name)
	f.Near = path.Base(p.name)
	top, _, _ := strings.Cut(t.name, "/")
	faults, sure := r.faults(p.name, t.messages)
	printed := t.printed.String()
	switch {
	case crashed[t]:
		f.Message, f.Detail = goCrashMessage(p.crash.String()), goStackOf(p.crash.String(), top)
		f.Places = r.frames(f.Detail)
	case t.culprit != nil && !sure, t.running && len(crashed) > 0 && !sure:
		return f, false
	case t.race != "":
		f.Message, f.Detail, f.Places = "race detected during execution of test", t.race, r.frames(t.race)
	case t.running && !sure:
		f.Message, f.Detail = strings.TrimSuffix("the test did not finish: "+t.printed.Last(), ": "), printed
	case r.describeScript(&f, t.messages):
	case len(faults) > 0:
		r.describe(&f, faults)
		f.Detail = goTranscript(t.messages) + printed
	case strings.HasPrefix(t.name, "Example") && strings.Contains(printed, "\nwant"):
		got, want, _ := strings.Cut(printed, "\nwant")
		_, f.Expected, _ = strings.Cut(want, "\n")
		f.Message, f.Actual = kit.Squeeze(printed), strings.TrimSpace(strings.TrimPrefix(got, "got:"))
	default:
		f.Detail = printed
	}
	r.orDeclaration(&f, top)
	return f, true
}

// packageFailure describes a binary that failed outside its tests, as in init or TestMain.
func (r *goReporter) packageFailure(p *goPackage) kit.Finding {
	f := kit.TestFailure(p.name, "")
	switch {
	case p.crash != nil:
		f.Message, f.Detail = goCrashMessage(p.crash.String()), p.crash.String()
	case p.race != nil:
		f.Message, f.Detail = "race detected outside any test", p.race.String()
	default:
		f.Message, f.Detail = strings.TrimSuffix("the test binary failed: "+p.loose.Last(), ": "), p.loose.String()
	}
	f.Places = r.frames(f.Detail)
	r.orDeclaration(&f, "TestMain")
	return f
}

// orDeclaration falls back on the test's function when no place is the project's.
func (r *goReporter) orDeclaration(f *kit.Finding, function string) {
	if r.out.Project.Locate(kit.Finding{Places: f.Places, Near: f.Near}).Path != "" {
		return
	}
	folder := r.folder(f.TestClass)
	for _, p := range r.declared(function) {
		if path.Dir(p.Path) == folder {
			f.Places = []kit.Place{p}
		}
	}
}

// faults picks the messages that failed a test. The output does not tell
// t.Error from t.Log, so it asks the source, and is sure only if that answers.
func (r *goReporter) faults(pkg string, messages []goMessage) (faults []goMessage, sure bool) {
	var unknown []goMessage
	for _, m := range messages {
		if line := r.source(r.place(pkg, m.at), path.Base(pkg)); line == "" {
			unknown = append(unknown, m)
		} else if !goLogCall().MatchString(line) {
			faults = append(faults, m)
		}
	}
	if len(faults) > 0 || len(messages) == 0 {
		return faults, len(faults) > 0
	}
	if faults = unknown; len(unknown) == 0 {
		faults = messages
	}
	telling := slices.IndexFunc(faults, func(m goMessage) bool {
		return strings.Contains(m.text, "want") || strings.Contains(m.text, "xpected") ||
			strings.Contains(m.text, "Error")
	})
	if telling < 0 {
		telling = len(faults) - 1
	}
	return faults[telling:], false
}

// place puts a bare file name in its package's folder.
func (r *goReporter) place(pkg string, at result.Location) kit.Place {
	if file := path.Join(r.folder(pkg), at.Path); r.out.Project.Has(file) {
		at.Path = file
	}
	return kit.Place{Location: at}
}

func (r *goReporter) describe(f *kit.Finding, faults []goMessage) {
	var said []string
	for _, m := range faults {
		text, _, _ := strings.Cut(withoutTestifyLabels(m.text), "\ngoroutine ")
		said = append(said, kit.Clip(kit.Squeeze(text), kit.MaxMessage/2))
		f.Places = append(append(f.Places, r.place(f.TestClass, m.at)), r.frames(m.text)...)
		if len(said) == 1 {
			f.Expected, f.Actual = goCompared(text)
		}
	}
	f.Location, f.Message = f.Places[0].Location, strings.Join(slices.Compact(said), "; ")
}

func goTranscript(messages []goMessage) string {
	var all kit.Excerpt
	for _, m := range messages {
		all.Add(m.at.Path + ":" + strconv.Itoa(m.at.Line) + ": " + m.text)
	}
	return all.String() + "\n"
}

func goCrashMessage(crash string) string {
	message, _, _ := strings.Cut(kit.FirstLine(crash), " [recovered")
	return message
}

// goStackOf cuts a dump of every goroutine down to the innermost one of a test.
func goStackOf(crash, function string) string {
	head, stacks, _ := strings.Cut(crash, "\n\n")
	own := ""
	for stack := range strings.SplitSeq(stacks, "\n\n") {
		if !strings.Contains(stack, "."+function+"(") && !strings.Contains(stack, "."+function+".") {
			continue
		}
		if own = cmp.Or(own, stack); !strings.Contains(stack, "\ntesting.(*T).Run(") {
			return head + "\n\n" + stack
		}
	}
	return head + "\n\n" + cmp.Or(own, stacks)
}
