package reports

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// junitProblems is how many problems become test cases.
	junitProblems = 10_000
	// junitAsides is how many problems that do not fail the run are listed in a suite's output.
	junitAsides    = 100
	junitTextBytes = 4000
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	junitTotals
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// junitRun writes a suite for each stage and one for the run as a whole. It has
// a failure or an error if, and only if, the run did not pass.
func junitRun(p *page, run *result.Run) error {
	all := withVerdict(run, findings(run))
	listed := all[:min(len(all), junitProblems)]
	stages := stagesByName(run)
	byStage := map[*result.Stage][]finding{}
	for _, f := range listed {
		byStage[stages[f.Stage]] = append(byStage[stages[f.Stage]], f)
	}
	report := junitReport{junitTotals: junitTotals{Name: "verify", Time: seconds(run.DurationMs)}}
	for i := range run.Stages {
		stage := &run.Stages[i]
		report.add(junitStage(stage, byStage[stage], passed(run)))
	}
	if len(run.NotChecked) > 0 {
		report.add(junitNotChecked(run.NotChecked))
	}
	whole := junitSuite{junitTotals: junitTotals{Name: "verify", Time: seconds(0)}}
	whole.Output = joinPresent("\n", strings.Join(overview(run), "\n"),
		when(len(all) > len(listed), show.Count(len(all)-len(listed), "problem")+" left out of this report"))
	whole.addFindings(byStage[nil], run.Verdict != result.VerdictFailed && run.Verdict != result.VerdictReview)
	report.add(whole)

	encoded, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	// The same text to an XML reader, but no command to a CI system: see [show.Defuse].
	p.linef("%s%s", xml.Header, strings.NewReplacer("##[", "##&#91;", "##vso[", "##vso&#91;").Replace(string(encoded)))
	return nil
}

func (r *junitReport) add(suite junitSuite) {
	r.Suites = append(r.Suites, suite)
	r.Tests += suite.Tests
	r.Failures += suite.Failures
	r.Errors += suite.Errors
	r.Skipped += suite.Skipped
}

func (s *junitSuite) add(c junitCase) {
	c.Class, c.Name, c.File = show.Printable(c.Class), show.Printable(c.Name), show.Printable(c.File)
	s.Cases = append(s.Cases, c)
	s.Tests++
	s.Failures += oneIf(c.Failure != nil)
	s.Errors += oneIf(c.Error != nil)
	s.Skipped += oneIf(c.Skipped != nil)
}

// junitStage has the stage's problems and tests, and a case for the stage itself
// where those would not tell how it ended.
func junitStage(stage *result.Stage, found []finding, runPassed bool) junitSuite {
	suite := junitSuite{junitTotals: junitTotals{Name: show.Printable(stage.Name), Time: seconds(stage.DurationMs)}}
	ending := show.Printable(joinPresent(": ", string(stage.Status), stageFacts(stage)))
	suite.Output = ending
	suite.addFindings(found, stage.Code.Unverified())
	fails := failsRun(stage) && !runPassed
	suite.addTests(stage.TestCases, found, fails)

	own := junitCase{Class: "verify", Name: stage.Name}
	switch {
	case suite.Failures+suite.Errors > 0, stage.Status == result.StatusPassed && suite.Tests > 0:
		return suite
	case fails:
		own.Failure = &junitOutcome{Message: show.Printable(cmp.Or(stage.Message, ending)), Type: string(stage.Code)}
	case stage.Status != result.StatusPassed:
		own.Skipped = &junitOutcome{Message: ending}
	}
	suite.add(own)
	return suite
}

// addFindings makes a case of each finding that fails the run, and lists the others in the suite's output.
func (s *junitSuite) addFindings(found []finding, unverified bool) {
	asides := 0
	for _, f := range found {
		if !f.blocking {
			if asides++; asides <= junitAsides {
				line := joinPresent(": ", position(f.Location), string(f.Severity), f.headline())
				s.Output += "\n" + show.Clip(show.Line(line), junitTextBytes)
			}
			continue
		}
		c := junitCase{Class: cmp.Or(f.TestClass, s.Name), Name: f.TestName, File: f.Path, Line: max(f.Line, 0)}
		if !isTest(f) {
			c.Class, c.Name = s.Name, joinPresent(" ", cmp.Or(f.Rule, string(f.Kind)), position(f.Location), f.test())
		}
		message := show.Printable(show.Clip(f.Message, junitTextBytes))
		outcome := &junitOutcome{
			Message: message, Type: show.Printable(string(f.Kind)),
			// Many readers show only the text.
			Text: joinPresent("\n", message,
				show.Printable(joinPresent("\n", f.body(junitTextBytes), position(f.Location)))),
		}
		if unverified {
			c.Error = outcome
		} else {
			c.Failure = outcome
		}
		s.add(c)
	}
	s.Output += when(asides > junitAsides, "\nand "+show.Count(asides-junitAsides, "more problem"))
}

// addTests adds the tests that addFindings has not.
func (s *junitSuite) addTests(tests []result.TestCase, found []finding, stageFails bool) {
	added := map[[2]string]bool{}
	for _, f := range found {
		if f.blocking && isTest(f) {
			added[[2]string{f.TestClass, f.TestName}] = true
		}
	}
	for _, t := range tests {
		c := junitCase{Class: cmp.Or(t.Class, s.Name), Name: t.Name, File: t.Path}
		switch {
		case t.Outcome == result.TestSkipped:
			c.Skipped = &junitOutcome{}
		case t.Outcome == result.TestPassed:
		case added[[2]string{t.Class, t.Name}]:
			continue
		case stageFails:
			c.Failure = &junitOutcome{Message: "failed", Type: string(result.KindTestFailure)}
		default:
			c.Skipped = &junitOutcome{Message: "failed, but does not fail the run"}
		}
		s.add(c)
	}
}

func isTest(f finding) bool { return f.Category == result.CategoryTest && f.TestName != "" }

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
