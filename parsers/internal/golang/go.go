package golang

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	goPackageLine = kit.LazyRegexp(`^(ok|FAIL|\?)\s+(\S+)\s+(?:[\d.]+s|\(cached\)|\[(build failed|setup failed|` +
		`no test files)\])`)
	goResultLine = kit.LazyRegexp(`--- (PASS|FAIL|SKIP|BENCH): (\S+)(?: \([\d.]+ ?s(?:econds)?\))?$`)
	goTurnLine   = kit.LazyRegexp(`=== (RUN|PAUSE|CONT|NAME)(?: +(\S+))?$`)
)

// goTool reads the go command. It follows the text and the events of go test,
// and leaves the words of the compiler and vet to goBuild.
type goTool struct {
	out      *kit.Collector
	build    goBuild
	reporter *goReporter
	// text gathers lines until one names their package.
	text *goPackage
	// ended is held back, since a test may have printed the line that seemed to end it.
	ended *goPackage
	// streams are the packages of -json, whose events interleave.
	streams map[string]*goPackage
	// unbuilt is the first package whose tests could not be built.
	unbuilt string
}

func newGo(out *kit.Collector) kit.LogParser {
	reporter := newGoReporter(out)
	return &goTool{out: out, build: goBuild{out: out, folder: reporter.folder}, reporter: reporter, text: &goPackage{},
		streams: map[string]*goPackage{}}
}

func (g *goTool) Line(text string) bool {
	if isGoEvent(text) && g.event(text) {
		return true
	}
	if g.packageLine(text) || g.turn(text) || g.result(text) {
		return true
	}
	if text == "PASS" && len(g.text.tests) == 0 {
		g.build.forgetGuesses()
	}
	if (len(g.text.tests) == 0 || g.text.over) && g.build.Line(text) {
		return true
	}
	return g.text.textLine(text)
}

// packageLine reads "ok  example.com/shop 0.01s" and its like.
func (g *goTool) packageLine(text string) bool {
	if !kit.HasAnyPrefix(text, "ok  ", "FAIL\t", "FAIL  ", "?   ") {
		return false
	}
	m := goPackageLine().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	g.release()
	g.build.End()
	if strings.HasSuffix(m[3], " failed") {
		g.notBuilt(m[2])
		return true
	}
	g.text.name, g.text.failed = m[2], m[1] == "FAIL"
	g.ended, g.text = g.text, &goPackage{}
	g.build.doubted = g.ended.current != nil && g.ended.current.running
	return true
}

// turn reads the "=== RUN" and its like, by which -v says whose output follows.
func (g *goTool) turn(text string) bool {
	if !strings.Contains(text, "=== ") {
		return false
	}
	m := goTurnLine().FindStringSubmatch(text)
	switch {
	case m == nil:
		return false
	case m[1] == "RUN" && kit.HasAnyPrefix(m[2], "Test", "Example", "Fuzz", "Benchmark"):
		g.release()
		g.build.End()
		g.text.verbose, g.text.current = true, g.text.start(m[2])
	case g.text.verbose:
		g.text.current = g.text.byName[m[2]]
	}
	return g.text.verbose
}

// result reads "--- FAIL: TestTotal (0.00s)", which may follow output that has no line end.
func (g *goTool) result(text string) bool {
	if !strings.Contains(text, "--- ") {
		return false
	}
	m := goResultLine().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	if g.ended != nil && g.ended.verbose && g.ended.byName[m[2]] != nil {
		g.text, g.ended = g.ended, nil
		g.text.name, g.text.failed = "", false
		g.build.forgetGuesses()
	}
	if !g.text.textResult(m[2], goOutcome(m[1]), kit.IndentOf(text)) {
		return false
	}
	g.release()
	g.build.End()
	return true
}

func goOutcome(word string) result.TestOutcome {
	switch strings.ToLower(word) {
	case "fail":
		return result.TestFailed
	case "skip":
		return result.TestSkipped
	}
	return result.TestPassed
}

// A goEvent is a line of go test -json or go build -json.
type goEvent struct {
	Action, Package, Test, Output, FailedBuild string
	// Elapsed is in seconds.
	Elapsed float64
}

// isGoEvent asks more of a line whose keys are not in Go's order, since a program's own log may have an Action too.
func isGoEvent(text string) bool {
	return strings.HasPrefix(text, `{"`) && (kit.HasAnyPrefix(text, `{"Time":"`, `{"Action":"`, `{"ImportPath":"`) ||
		kit.IsJSONObjectWith(text, `"Action":`, `"Package":`) || kit.IsJSONObjectWith(text, `"Action":`, `"Test":`) ||
		kit.IsJSONObjectWith(text, `"Action":`, `"ImportPath":`))
}

func (g *goTool) event(text string) bool {
	var e goEvent
	if err := json.Unmarshal([]byte(text), &e); err != nil || e.Action == "" {
		return false
	}
	if strings.HasPrefix(e.Action, "build-") {
		for line := range strings.Lines(e.Output) {
			g.build.Line(strings.TrimRight(line, "\r\n"))
		}
		return true
	}
	p := g.streams[e.Package]
	if p == nil {
		if len(g.streams) == kit.MaxTests {
			return true
		}
		p = &goPackage{name: e.Package, events: true}
		g.streams[e.Package] = p
	}
	switch e.Action {
	case "run":
		p.start(e.Test)
	case "output":
		p.eventOutput(e.Test, e.Output)
	case "pass", "fail", "skip", "bench":
		if e.Test != "" && !p.over { // if a test exits the process, the package's event bears its name
			t := p.test(e.Test)
			if p.finish(t, goOutcome(e.Action)); !strings.Contains(e.Test, "/") { // a subtest's time is in its parent's
				t.took = max(time.Duration(e.Elapsed*float64(time.Second)), time.Millisecond)
			}
			break
		}
		delete(g.streams, e.Package)
		g.build.End()
		g.out.Summary(result.TestCounts{}) // events name every test, so none is a count too
		if p.failed = e.Action == "fail"; p.unbuilt || e.FailedBuild != "" {
			g.notBuilt(p.name)
		} else {
			g.reporter.report(p)
		}
	}
	return true
}

func (g *goTool) notBuilt(name string) {
	if g.unbuilt == "" {
		g.unbuilt = name
	}
}

func (g *goTool) release() {
	if g.ended != nil {
		g.reporter.report(g.ended)
		g.ended = nil
	}
}

func (g *goTool) End() {
	g.release()
	g.build.End()
	if len(g.text.tests) > 0 {
		g.reporter.report(g.text)
	}
	for _, name := range slices.Sorted(maps.Keys(g.streams)) {
		g.streams[name].failed = true // it began and never ended
		g.reporter.report(g.streams[name])
	}
	if g.unbuilt != "" && !g.build.spoke {
		g.out.Add(goFault(result.Location{}, "the tests of "+g.unbuilt+" could not be built"))
	}
}
