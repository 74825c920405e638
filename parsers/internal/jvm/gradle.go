package jvm

import (
	"cmp"
	"path"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	gradleTotals   = kit.LazyRegexp(`^(\d+) tests? completed(?:, (\d+) failed)?(?:, (\d+) skipped)?$`)
	gradleWhere    = kit.LazyRegexp(`^[A-Z][\w ]+ '(.+)'(?: line: (\d+))?$`)
	gradleColumn   = kit.LazyRegexp(`@ line \d+, column (\d+)`)
	gradleArtifact = kit.LazyRegexp(`Could not (?:resolve|find) ([\w.-]+:[\w.-]+):`)
	gradleCatalog  = kit.LazyRegexp(`In version catalog (\w+), (?s:.*?In file '(.+?)' at line (\d+), column (\d+))?`)
	gradleExited   = kit.LazyRegexp(`exited before the last test was over, at or after (?:(\S+) > (.*);)?`)
	gradleWorker   = kit.LazyRegexp(`^(?:Gradle Test (?:Run|Executor) [^>]*> )+`)
)

// gradle reads a build's console: compilers and Checkstyle, test events, and the closing account of each failure.
type gradle struct {
	out        *kit.Collector
	compiler   javac
	checkstyle checkstyle
	// module is the folder of the project whose task is running.
	module string
	// inEvent holds in the indented lines below a test's event, which may be its own output.
	inEvent bool
	failed  *failedTest
	// heading is that of the part of a failure's account that is being printed.
	heading string
	where   result.Location
	words   kit.Excerpt
	// violations is the list within that account, while it is being printed.
	violations *spotless
}

func newGradle(out *kit.Collector) kit.LogParser {
	return &gradle{out: out, compiler: javac{out: out}, checkstyle: checkstyle{out: out}}
}

func (g *gradle) Line(text string) bool {
	if g.inEvent {
		if text == "" || kit.Indented(text) {
			g.belowEvent(text)
			return true
		}
		g.endEvent()
	}
	if g.account(text) {
		return true
	}
	if task, ok := strings.CutPrefix(text, "> Task :"); ok {
		g.compiler.End()
		task, _, _ = strings.Cut(task, " ")
		g.module = gradleModule(task)
		return true
	}
	if kit.HasAnyPrefix(text, "e: ", "w: ") &&
		g.compiler.relayed(text[len("e: "):], kit.SeverityOf(text[:1], result.SeverityError)) {
		return true
	}
	return g.compiler.Line(text) || g.event(text) || g.totals(text) ||
		strings.HasPrefix(text, "[ant:") && g.checkstyle.Line(text)
}

// gradleModule returns the folder of the project that has a task, such as "services:api:test".
func gradleModule(task string) string {
	return strings.ReplaceAll(task[:max(strings.LastIndexByte(task, ':'), 0)], ":", "/")
}

// event reads "CartTest > OnSale > halves() FAILED".
func (g *gradle) event(text string) bool {
	space := strings.LastIndexByte(text, ' ')
	var outcome result.TestOutcome
	switch text[space+1:] {
	case "FAILED":
		outcome = result.TestFailed
	case "PASSED":
		outcome = result.TestPassed
	case "SKIPPED":
		outcome = result.TestSkipped
	case "STARTED", "STANDARD_OUT", "STANDARD_ERROR":
	default:
		return false
	}
	class, name, named := strings.Cut(gradleWorker().ReplaceAllString(text[:max(space, 0)], ""), " > ")
	if kit.Indented(text) || strings.Contains(class, "::") || !named && !strings.Contains(text, " STANDARD_") {
		return false
	}
	g.inEvent = true
	if outcome == "" {
		return true
	}
	file := g.out.Project.ClassFile(class, g.module)
	g.out.Test(result.TestCase{Class: class, Name: name, Outcome: outcome, Path: file})
	if outcome == result.TestFailed {
		g.failed = &failedTest{class: class, name: name}
	}
	return true
}

func (g *gradle) belowEvent(text string) {
	if g.failed == nil || text == "" {
		return
	}
	text = strings.TrimPrefix(text, "    ")
	// The short format has no stack: "java.lang.AssertionError at CartTest.java:14".
	if thrown, where, ok := strings.Cut(text, " at "); ok && strings.Contains(thrown, ".") {
		if at, ok := kit.Position(where); ok && len(g.failed.thrown.frames) < kit.MaxFrames {
			at.Path = g.testSource(at.Path)
			g.failed.thrown.frames, text = append(g.failed.thrown.frames, kit.Place{Location: at}), thrown
		}
	}
	g.failed.thrown.Add(text)
}

// testSource settles a bare name where packages share it, by which file declares the failed test.
func (g *gradle) testSource(name string) string {
	project := g.out.Project
	if files := project.ByName()[name]; len(files) > 1 {
		for _, file := range files {
			if strings.HasPrefix(file, g.module) && DeclaredTest(project, file, g.failed.name).Line > 0 {
				return file
			}
		}
	}
	return name
}

func (g *gradle) endEvent() {
	if g.failed != nil {
		f := kit.TestFailure(g.failed.class, g.failed.name)
		g.failed.thrown.Describe(&f)
		file := g.out.Project.ClassFile(f.TestClass, g.module)
		f.Near, f.Location = g.module, DeclaredTest(g.out.Project, file, f.TestName)
		g.out.Add(f)
	}
	g.inEvent, g.failed = false, nil
}

func (g *gradle) totals(text string) bool {
	if text == "" || !kit.IsDigit(text[0]) || !strings.HasSuffix(text, "ed") {
		return false
	}
	m := gradleTotals().FindStringSubmatch(text)
	if m != nil {
		failed, skipped := kit.Number(m[2]), kit.Number(m[3])
		passed := max(kit.Number(m[1])-failed-skipped, 0)
		g.out.Summary(result.TestCounts{Passed: passed, Failed: failed, Skipped: skipped, OnlyOnFailure: true})
	}
	return m != nil
}

// account reads the "* Where:" and "* What went wrong:" of a failure.
func (g *gradle) account(text string) bool {
	if g.violations != nil && g.violations.line(text) {
		return true
	}
	g.violations = nil
	switch {
	case text == "* Where:" || text == "* What went wrong:" || text == "* Exception is:":
		g.endAccount()
		g.heading = text
	case g.heading == "":
		return false
	case kit.HasAnyPrefix(text, "* Try:", "* Get more help", "BUILD FAILED", "=========="):
		g.endAccount()
	case g.heading == "* Where:":
		if m := gradleWhere().FindStringSubmatch(text); m != nil {
			g.where = result.Location{Path: m[1], Line: kit.Number(m[2])}
		}
	case g.heading == "* What went wrong:" && !g.compiler.Line(strings.TrimPrefix(text, "  ")):
		g.words.Add(strings.TrimPrefix(strings.TrimSpace(text), "> "))
		if margin := strings.Index(text, spotlessHeading); margin >= 0 {
			g.violations = &spotless{out: g.out, module: g.failedModule(g.words.String()), margin: margin}
		}
	}
	return true
}

// failedModule returns the folder of the task that an account is of. Under --continue, that is not the last to run.
func (g *gradle) failedModule(words string) string {
	if task, ok := strings.CutPrefix(kit.FirstLine(words), "Execution failed for task ':"); ok {
		return gradleModule(task)
	}
	return g.module
}

func (g *gradle) endAccount() {
	g.compiler.End()
	words := g.words.String()
	g.heading, g.words = "", kit.Excerpt{}
	if words == "" {
		return
	}
	p := result.Problem{Location: g.where, Message: kit.Squeeze(words)}
	p.Kind, p.Category = gradleFault(words)
	if m := gradleColumn().FindStringSubmatch(words); m != nil {
		p.Column = kit.Number(m[1])
	}
	g.module = g.failedModule(words)
	if m := gradleCatalog().FindStringSubmatch(words); m != nil {
		if file, ok := g.out.Project.Find(kit.Place{Location: result.Location{Path: cmp.Or(m[2],
			"gradle/"+m[1]+".versions.toml")}}, ""); ok {
			p.Location = result.Location{Path: file, Line: kit.Number(m[3]), Column: kit.Number(m[4])}
		}
	}
	// This comes of our own init script, whose place is of no use.
	if m := gradleExited().FindStringSubmatch(words); m != nil {
		p.Location = DeclaredTest(g.out.Project, g.out.Project.ClassFile(m[1], g.module), m[2])
	}
	if m := gradleArtifact().FindStringSubmatch(words); m != nil && p.Path == "" {
		p.Location = g.declaration(m[1])
	}
	g.where = result.Location{}
	g.out.Add(kit.Finding{Problem: p})
}

// declaration finds where the build names a dependency.
func (g *gradle) declaration(artifact string) result.Location {
	project := g.out.Project
	for _, name := range []string{path.Join(g.module, "build.gradle"), path.Join(g.module, "build.gradle.kts"),
		"gradle/libs.versions.toml"} {
		file := path.Join(project.Dir, name)
		if line := kit.LineOf(project.Source(file), artifact); line > 0 {
			return result.Location{Path: name, Line: line}
		}
	}
	return result.Location{}
}

func gradleFault(words string) (result.Kind, result.Category) {
	has := func(phrase string) bool { return strings.Contains(words, phrase) }
	switch {
	case has("There were failing tests"):
		return kit.KindStepFailed, result.CategoryTest
	case has("Compilation failed; see the compiler"), has("Compilation error. See log"),
		has("Javadoc generation failed"):
		return kit.KindStepFailed, result.CategoryCompile
	case has("Checkstyle rule violations were found"):
		return kit.KindStepFailed, result.CategoryLint
	case has(spotlessHeading):
		return kit.KindStepFailed, result.CategoryFormat
	case has("Script compilation error"):
		return kit.KindStepFailed, result.CategoryBuild
	case has("'Gradle Test Executor "):
		return result.KindTestFailure, result.CategoryTest
	case has("Could not resolve "):
		return kindDependency, result.CategoryBuild
	}
	return kindJVMBuild, result.CategoryBuild
}

func (g *gradle) End() {
	g.endEvent()
	if g.violations != nil {
		g.violations.end()
	}
	g.endAccount()
}
