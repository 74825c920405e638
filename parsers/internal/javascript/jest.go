package javascript

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindJestConfig result.Kind = "JEST_CONFIG_ERROR"

	jestSeparator  = " › "
	jestLoadFailed = "Test suite failed to run"
)

var (
	jestFileHead = kit.LazyRegexp(`^ ?(PASS|FAIL) +(.+?)(?: \([\d.]+ ?(?:m?s|MB heap size)[^()]*\))?$`)
	jestListed   = kit.LazyRegexp(`^(✓|√|✕|×|○ skipped|✎ todo) (.*?)(?: \(\d+ ?m?s\))?$`)
)

// jest reads the default reporter: a head for each file, with --verbose a list
// of its tests, and a "●" block for each failure. A test's class is its file.
// A long run repeats its failures at the end, and those fall together with the first.
type jest struct {
	out   *kit.Collector
	tests kit.TestList
	file  string
	// failing says that the file failed, listing that its list may go on, and reported that any file has had its head.
	failing, listing bool
	reported         bool
	suites           kit.Outline
	block            *jestBlock
	crash            jestCrash
}

// A jestBlock is indented text below a title. Without one it is a test's own output.
type jestBlock struct {
	title  string
	config bool
	// loose is the severity of a fault that belongs to no file's report. The title is its first line.
	loose result.Severity
	text  kit.Excerpt
}

func newJest(out *kit.Collector) kit.LogParser { return &jest{out: out, crash: jestCrash{out: out}} }

func (j *jest) Line(text string) bool {
	depth, rest := kit.Margin(text)
	if j.block != nil {
		if rest == "" || depth >= 4 || j.block.config && depth >= 2 {
			j.block.text.Add(text)
			return true
		}
		j.endBlock()
	}
	j.crash.watch(text)
	switch {
	case rest == "":
		j.listing = false
		return j.file != ""
	case depth < 2:
		return j.topLine(text, rest)
	case depth == 2 && strings.HasPrefix(rest, "●  process.exit called with "):
		j.block = &jestBlock{title: rest[len("●  "):], loose: result.SeverityError}
	// in a worker, this does not fail the run
	case depth == 2 && strings.HasPrefix(rest, "●  Cannot log after tests are done."):
		j.block = &jestBlock{title: rest[len("●  "):], loose: result.SeverityWarning}
	case depth == 2 && strings.HasPrefix(rest, "● ") && j.file != "":
		j.block, j.listing = &jestBlock{}, false
		if title := rest[len("● "):]; j.failing && title != "Console" && !kit.Indented(title) {
			j.block.title = title
		}
	case j.listing:
		j.listed(depth/2-1, rest)
	case depth == 2 && strings.HasPrefix(rest, "console.") && !strings.ContainsAny(rest, "( "):
		j.block = &jestBlock{}
	default:
		return false
	}
	return true
}

func (j *jest) topLine(text, rest string) bool {
	j.listing = false
	switch {
	case kit.HasAnyPrefix(rest, "PASS ", "FAIL "):
		m := jestFileHead().FindStringSubmatch(text)
		if m == nil || !IsScript(m[2]) || strings.Contains(m[2], " > ") {
			return false
		}
		j.reported = true
		j.file, j.failing, j.listing, j.suites = withoutProjectLabel(j.out.Project, m[2]), m[1] == "FAIL", true, nil
	case strings.HasPrefix(text, "Tests:  ") && strings.HasSuffix(text, " total"):
		j.out.Summary(kit.TotalsIn(text))
		j.tests.HandTo(j.out)
		j.file = ""
	case strings.HasPrefix(text, "No tests found, exiting"):
		j.out.Summary(result.TestCounts{})
	case kit.HasAnyPrefix(text, "Jest: Coverage ", "Jest: Uncovered count "), strings.HasPrefix(text, `Jest: "`) &&
		strings.Contains(text, " coverage threshold for "):
		j.out.Add(kit.LowCoverage(text[len("Jest: "):]))
	case kit.HasAnyPrefix(text, "● Validation Error", "● Unrecognized CLI Parameter", "● Multiple configs found",
		"● Invalid "):
		j.block = &jestBlock{title: text[len("● "):], config: true}
	case kit.IsJSONObjectWith(text, `"numFailedTestSuites":`) && opensJest(text):
		// With --json and both streams in one log, the failures were read above.
		return j.reported || j.out.ReadLine(text, readJest)
	default:
		return false
	}
	return true
}

func (j *jest) listed(depth int, text string) {
	m := jestListed().FindStringSubmatch(text)
	if m == nil {
		j.suites.Enter(depth, text)
		return
	}
	j.suites = j.suites.Above(depth)
	outcome := result.TestSkipped
	switch m[1] {
	case "✓", "√":
		outcome = result.TestPassed
	case "✕", "×":
		outcome = result.TestFailed
	}
	j.tests.List(jestCase(j.out, j.file, strings.Join(append(j.suites, m[2]), jestSeparator), outcome))
}

func (j *jest) endBlock() {
	block := j.block
	j.block = nil
	switch {
	case block == nil || block.title == "":
	case block.config:
		text, _, _ := strings.Cut(block.text.String(), "Configuration Documentation:")
		j.out.Add(kit.Finding{Problem: result.Problem{
			Kind: kindJestConfig, Category: result.CategoryBuild, Message: kit.Squeeze(block.title + " " + text),
		}})
	case block.loose != "":
		f := jsFailure("", "", block.title+"\n"+block.text.String())
		f.Severity = block.loose
		j.out.Add(f)
	case block.title == jestLoadFailed:
		addJSFailure(j.out, jsLoadFailure(kit.FromRoot(j.out.Project, j.file), block.text.String()), j.file, "")
	default:
		t := jestCase(j.out, j.file, block.title, result.TestFailed)
		j.tests.Settle(t)
		f := jsFailure(t.Class, t.Name, block.text.String())
		addJSFailure(j.out, f, j.file, kit.LastPart(t.Name, jestSeparator))
	}
}

func (j *jest) End() {
	j.endBlock()
	j.crash.end("")
	j.tests.HandTo(j.out)
}

// jestCase names a test the same whether its file was printed relative, as in a log, or absolute, as in a report.
func jestCase(out *kit.Collector, file, name string, outcome result.TestOutcome) result.TestCase {
	return result.TestCase{Class: kit.FromRoot(out.Project, file), Name: name, Outcome: outcome, Path: file}
}
