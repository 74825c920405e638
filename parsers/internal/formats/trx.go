package formats

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// trx reads the results file of Visual Studio and "dotnet test".
type trx struct {
	out *kit.Collector
	d   *xml.Decoder
	// results wait for classes, which the test definitions give by a test's id, and may give later.
	results []trxResult
	classes map[string]string
	summary trxSummary
}

type trxResult struct {
	ID      string `xml:"testId,attr"`
	Name    string `xml:"testName,attr"`
	Outcome string `xml:"outcome,attr"`
	Message string `xml:"Output>ErrorInfo>Message"`
	Stack   string `xml:"Output>ErrorInfo>StackTrace"`
	// Inner are the rows of a test that is driven by data.
	Inner []trxResult `xml:"InnerResults>UnitTestResult"`
}

type trxDefinition struct {
	ID     string `xml:"id,attr"`
	Method struct {
		Class string `xml:"className,attr"`
	} `xml:"TestMethod"`
}

type trxSummary struct {
	Outcome  string `xml:"outcome,attr"`
	Counters struct {
		Failed string `xml:"failed,attr"`
	}
	Notes []struct {
		Outcome string `xml:"outcome,attr"`
		Text    string
	} `xml:"RunInfos>RunInfo"`
}

func opensTRX(head string) bool { return kit.XMLRoot(head) == "TestRun" }

func readTRX(r io.Reader, out *kit.Collector) error {
	out.Summary(result.TestCounts{})
	return kit.ReadXML(r, func(d *xml.Decoder, root xml.StartElement) error {
		if root.Name.Local != "TestRun" {
			return fmt.Errorf("its root is <%s>, not <TestRun>", root.Name.Local)
		}
		t := &trx{out: out, d: d, classes: map[string]string{}}
		if err := kit.XMLChildren(d, t.element); err != nil {
			return err
		}
		if len(t.results) == 0 && t.summary.Outcome == "" {
			return errors.New("it has neither results nor a summary")
		}
		t.report()
		return nil
	})
}

func (t *trx) element(e xml.StartElement) error {
	switch name := e.Name.Local; {
	case name == "Results", name == "TestDefinitions":
		return kit.XMLChildren(t.d, t.element)
	case name == "ResultSummary":
		return t.d.DecodeElement(&t.summary, &e)
	case name == "UnitTest":
		var test trxDefinition
		err := t.d.DecodeElement(&test, &e)
		t.classes[test.ID], _, _ = strings.Cut(test.Method.Class, ",") // an assembly's name may follow
		return err
	case strings.HasSuffix(name, "Result"), name == "TestResultAggregation":
		var r trxResult
		err := t.d.DecodeElement(&r, &e)
		t.results = append(t.results, r.leaves()...)
		return err
	}
	return t.d.Skip()
}

// leaves returns the rows of a result, and the result itself unless they account for it.
func (r trxResult) leaves() (all []trxResult) {
	rowFailed := false
	for _, inner := range r.Inner {
		all = append(all, inner.leaves()...)
		rowFailed = rowFailed || trxOutcome(inner.Outcome) == result.TestFailed
	}
	if len(all) == 0 || trxOutcome(r.Outcome) == result.TestFailed && !rowFailed {
		r.Inner = nil
		all = append(all, r)
	}
	return all
}

// trxOutcome takes any word that it does not know for a failure.
func trxOutcome(word string) result.TestOutcome {
	switch word {
	case "Passed", "PassedButRunAborted", "Completed", "Warning":
		return result.TestPassed
	case "NotExecuted", "Inconclusive":
		return result.TestSkipped
	}
	return result.TestFailed
}

func (t *trx) report() {
	explained := false
	for _, r := range t.results {
		class := t.classes[r.ID]
		name := strings.TrimPrefix(r.Name, class+".")
		test := result.TestCase{Class: class, Name: name, Outcome: trxOutcome(r.Outcome)}
		if t.out.Test(test); test.Outcome != result.TestFailed {
			continue
		}
		f, message := kit.TestFailure(test.Class, test.Name), kit.Uncoloured(r.Message)
		f.Message = cmp.Or(kit.Squeeze(message), "its outcome is "+cmp.Or(r.Outcome, "missing"))
		f.Detail, f.Places, f.Distinct = strings.TrimSpace(message+"\n"+r.Stack), kit.FramesIn(r.Stack), true
		f.Expected, f.Actual = kit.Compared(message)
		t.out.Add(f)
		explained = true
	}
	s := t.summary
	runFailed := s.Outcome != "" && trxOutcome(s.Outcome) == result.TestFailed
	if explained || kit.Number(s.Counters.Failed) == 0 && !runFailed {
		return
	}
	f := kit.TestFailure("", "")
	f.Message = "the run did not pass, and lists no failed test"
	for _, note := range s.Notes {
		if note.Outcome == "Error" {
			f.Message, f.Detail = kit.FirstLine(note.Text), note.Text
		}
	}
	t.out.Add(f)
}
