package formats

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/verify/parsers/internal/golang"
	"example.com/verify/parsers/internal/javascript"
	"example.com/verify/parsers/internal/jvm"
	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

type junitCase struct {
	Name     string       `xml:"name,attr"`
	Class    string       `xml:"classname,attr"`
	File     string       `xml:"file,attr"`
	Line     string       `xml:"line,attr"`
	Time     string       `xml:"time,attr"`
	Status   string       `xml:"status,attr"`
	Failures []junitFault `xml:"failure"`
	Errors   []junitFault `xml:"error"`
	Skipped  *junitFault  `xml:"skipped"`
	// Surefire lists the failed runs of a test that passed in the end.
	FlakyFailures []junitFault `xml:"flakyFailure"`
	FlakyErrors   []junitFault `xml:"flakyError"`
	Stdout        string       `xml:"system-out"`
	Stderr        string       `xml:"system-err"`
}

type junitFault struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	File    string `xml:"file,attr"`
	Line    string `xml:"line,attr"`
	Text    string `xml:",chardata"`
	// Stack is where Surefire puts the text of a failed run that it repeated.
	Stack string `xml:"stackTrace"`
}

// junit reads the JUnit XML that test runners of every language write.
type junit struct {
	out     *kit.Collector
	d       *xml.Decoder
	goTests golang.Failures
	// node holds the results of "node --test", if the report is its own, and suites the names of all suites.
	node   javascript.NodeResults
	suites []string
	// accounted counts the cases that explain a suite's claim of failures.
	accounted int
}

func opensJUnit(head string) bool { return isSuite(kit.XMLRoot(head)) }

func isSuite(element string) bool { return element == "testsuite" || element == "testsuites" }

func readJUnit(r io.Reader, out *kit.Collector) error {
	out.Summary(result.TestCounts{})
	goTests := golang.NewFailures(out)
	return kit.ReadXML(r, func(d *xml.Decoder, root xml.StartElement) error {
		if !isSuite(root.Name.Local) {
			return fmt.Errorf("its root is <%s>, not <testsuites> or <testsuite>", root.Name.Local)
		}
		j := &junit{out: out, d: d, goTests: goTests}
		err := j.suite(root, nil)
		j.addUnfinished()
		return err
	})
}

// addUnfinished fails the tests that a report of Node's lacks because their process exited.
func (j *junit) addUnfinished() {
	if j.node.IsEmpty() {
		return
	}
	for _, name := range j.suites {
		j.node.Add(j.out.Project, name, result.TestSkipped)
	}
	j.node.FailUnfinished(j.out, false)
}

// suite reads a suite, which lies within the named ones.
func (j *junit) suite(start xml.StartElement, within []string) error {
	name, before := kit.XMLAttribute(start, "name"), j.accounted
	if start.Name.Local == "testsuite" && name != "" {
		within = append(slices.Clip(within), kit.Clip(name, kit.MaxMessage))
		if len(j.suites) < kit.MaxTests {
			j.suites = append(j.suites, within[len(within)-1])
		}
	}
	cases := reruns{out: j.out, pytest: name == "pytest"}
	defer cases.flush()
	err := kit.XMLChildren(j.d, func(e xml.StartElement) error {
		c := junitCase{File: kit.XMLAttribute(start, "file")}
		var err error
		switch e.Name.Local {
		case "testcase":
			err = j.d.DecodeElement(&c, &e)
		case "error", "failure": // the suite itself broke
			c.Errors = make([]junitFault, 1)
			err = j.d.DecodeElement(&c.Errors[0], &e)
		case "properties", "system-out", "system-err":
			return j.d.Skip()
		default: // a suite, or a wrapper of some tool's own that may hold cases
			cases.flush()
			return j.suite(e, within)
		}
		if c.Class == "test" {
			j.node.Add(j.out.Project, c.Name, c.outcome())
		}
		if c.Class == "" || c.Class == "test" { // Node calls every class "test"
			c.Class = cmp.Or(strings.Join(within, " > "), c.Class)
		}
		cases.add(j.attempt(c, name))
		return err
	})
	declared := kit.Number(kit.XMLAttribute(start, "failures")) + kit.Number(kit.XMLAttribute(start, "errors"))
	if declared > 0 && j.accounted == before {
		cases.add(j.attempt(junitCase{Class: name, Errors: []junitFault{{
			Message: fmt.Sprintf("the suite counts %d failed tests but lists none", declared),
		}}}, name))
	}
	return err
}

// attempt makes sense of a case of the named suite.
func (j *junit) attempt(c junitCase, suite string) attempt {
	if c.Name == c.Class && len(c.Errors) > 0 && strings.Contains(c.Errors[0].Text, "\tat ") {
		c.Name = "" // Surefire 2 names a failed set-up after its class, and 3 not at all
	}
	if c.Name == "" && c.Class == "" && c.outcome() == result.TestPassed {
		// So pytest writes a test during which the session ended.
		c.Errors = []junitFault{{Message: "a test began and never ended"}}
	}
	a := attempt{test: result.TestCase{Class: c.Class, Name: c.Name, Outcome: c.outcome(), Path: j.fileOf(c)}}
	a.line = c.Line
	a.test.Took, _ = time.ParseDuration(c.Time + "s") // it is zero if there is none
	faults := slices.Concat(c.Failures, c.Errors, c.FlakyFailures, c.FlakyErrors)
	if a.test.Outcome == result.TestFailed || len(faults) > 0 {
		j.accounted++
		if a.test.Outcome != result.TestSkipped {
			a.failure, a.isGo = j.failure(c, append(faults, junitFault{})[0], suite, a.test.Path)
		}
	}
	return a
}

// failure describes the fault of a test that is declared in file, and says whether the test is in Go.
func (j *junit) failure(c junitCase, fault junitFault, suite, file string) (*kit.Finding, bool) {
	fault.Text = kit.Uncoloured(fault.Text + fault.Stack)
	f, isGo := j.goTests.Describe(suite, c.Name, fault.Text)
	if !isGo {
		f = kit.TestFailure(c.Class, c.Name)
		c.describe(fault, &f)
		if f.Location = (result.Location{Path: file, Line: kit.Number(c.Line)}); f.Line == 0 {
			f.Location = jvm.DeclaredTest(j.out.Project, file, c.Name)
		}
	}
	if at := (result.Location{Path: cmp.Or(fault.File, file), Line: kit.Number(fault.Line)}); at.Line > 0 {
		f.Places = slices.Insert(f.Places, 0, kit.Place{Location: at})
		f.Location = at
	} else if f.Path == "" {
		f.Path = fault.File
	}
	f.TestClass, f.Distinct = c.Class, true
	return &f, isGo
}

func (c junitCase) outcome() result.TestOutcome {
	switch status := strings.ToLower(c.Status); {
	case c.Skipped != nil && c.Skipped.Type == "todo": // Node lets these fail
		return result.TestSkipped
	case len(c.Failures)+len(c.Errors) > 0, kit.HasAnyPrefix(status, "fail", "error"), c.unstartable():
		return result.TestFailed
	case c.Skipped != nil, kit.HasAnyPrefix(status, "skip", "disabled", "notrun", "ignored"):
		return result.TestSkipped
	}
	return result.TestPassed
}

// unstartable reports whether CTest could not start the test. It fails the run for that, yet writes the test
// as skipped.
func (c junitCase) unstartable() bool {
	return c.Status == "notrun" && c.Skipped != nil && kit.HasAnyPrefix(c.Skipped.Message, "Unable to find executable",
		"Required Files Missing", "Fixture dependency failed", "Missing Configuration", "Insufficient resources",
		"Failed to ")
}

// fileOf finds a test's source, which a report gives as a path, a JVM class or a Python module.
func (j *junit) fileOf(c junitCase) string {
	if c.File != "" {
		return c.File
	}
	project := j.out.Project
	if file, ok := project.Find(kit.Place{Location: result.Location{Path: c.Class}}, ""); ok {
		return file
	}
	if file := project.ClassFile(c.Class, ""); file != "" {
		return file
	}
	module := strings.ReplaceAll(c.Class, ".", "/")
	for _, module := range []string{module, path.Dir(module), strings.ReplaceAll(c.Name, ".", "/")} {
		if file, ok := project.EndingIn(module+".py", ""); ok {
			return file
		}
	}
	return ""
}

// describe gives f the words and places of a fault of the case.
func (c junitCase) describe(fault junitFault, f *kit.Finding) {
	message, text := strings.TrimSpace(kit.Uncoloured(fault.Message)), fault.Text
	if strings.TrimSpace(text) == "" { // CTest and nextest leave it all to the output
		text = kit.Uncoloured(c.Stderr + c.Stdout)
	} else if frames := kit.FramesIn(text); len(frames) > 0 && frames[0].Class != "" {
		var thrown jvm.Throwable
		for line := range strings.SplitSeq(text, "\n") {
			thrown.Add(line)
		}
		if thrown.Describe(f); f.Message != "" {
			return
		}
	}
	f.Detail, f.Places = kit.BriefPytestFrames(text), append(kit.FramesIn(text), kit.FramesIn(message)...)
	if f.Expected, f.Actual = kit.Compared(text); f.Expected == "" {
		f.Expected, f.Actual = kit.Compared(message)
	}
	f.Message = cmp.Or(kit.Squeeze(message), gist(text), fault.Type)
	if vague(message) && gist(text) != "" {
		f.Message = message + ": " + gist(text)
	}
}

// vague reports whether a message says only that the test failed.
func vague(message string) bool {
	return slices.Contains([]string{"failed", "failure", "error", "build error", "collection failure", "test failed"},
		strings.ToLower(message))
}

// gist returns the telling lines of a failure's text: those that pytest marks, or else what comes before the stack.
func gist(text string) string {
	var marked, opening kit.Excerpt
	if _, test, ok := strings.Cut(text, "[ RUN      ] "); ok { // GoogleTest's whole output
		test, _, _ = strings.Cut(test, "[  FAILED  ]")
		_, text, _ = strings.Cut(test, "\n")
	}
	inStack := false
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, "E  "); ok {
			marked.Add(rest)
		}
		inStack = inStack || kit.HasAnyPrefix(strings.TrimSpace(line), "at ", "❯ ", "goroutine ", "stack backtrace:")
		if !inStack && !kit.HasAnyPrefix(line, "=== RUN", "--- FAIL") {
			opening.Add(line)
		}
	}
	return kit.Squeeze(cmp.Or(marked.String(), opening.String()))
}
