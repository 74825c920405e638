package javascript

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	jasmineHeading = kit.LazyRegexp(`^(?:\d+\)|Suite error:) (.+)$`)
	jasmineTotals  = kit.LazyRegexp(`^(\d+) specs?, (\d+) failures?(?:, (\d+) pending specs?)?$`)
	// jasmineCompared matches the message of toBe and toEqual.
	jasmineCompared = kit.LazyRegexp(`^Expected (?:\$\S* = )?(.+?) to (?:be|equal) ([^a-z].*|true|false|null)\.$`)
)

// jasmine reads Jasmine's console reporter. Below each heading, it prints a message and a stack for each failure.
type jasmine struct {
	out      *kit.Collector
	declared func(name string) []kit.Place
	// heading is the last line, if it may open a failure, and open the heading of the one being read.
	heading, open string
	text          kit.Excerpt
	// suiteErrors are among the failures of the totals, and are no specs.
	suiteErrors int
}

func newJasmine(out *kit.Collector) kit.LogParser {
	return &jasmine{out: out, declared: declaredSpecs(out.Project)}
}

func (j *jasmine) Line(text string) bool {
	heading := j.heading
	j.heading = ""
	switch {
	case text == "  Message:" && jasmineHeading().MatchString(heading):
		j.open = heading
		if name, ofSuite := j.name(); ofSuite {
			j.suiteErrors++
		} else {
			j.out.Test(result.TestCase{Name: name, Outcome: result.TestFailed})
		}
	case j.open != "" && text == "  Message:":
		j.endFailure()
	case j.open != "" && (text == "" || kit.Indented(text)):
		if text != "  Stack:" && !strings.HasSuffix(text, " at <Jasmine>") {
			j.text.Add(text)
		}
	default:
		j.End()
		if text != "" && (kit.IsDigit(text[0]) || strings.HasPrefix(text, "Suite error: ")) {
			j.heading = text
			return strings.Contains(text, " spec") && j.total(text)
		}
		return false
	}
	return true
}

func (j *jasmine) total(text string) bool {
	m := jasmineTotals().FindStringSubmatch(text)
	if m != nil {
		failed, pending := max(0, kit.Number(m[2])-j.suiteErrors), kit.Number(m[3])
		passed := max(0, kit.Number(m[1])-failed-pending)
		j.out.Summary(result.TestCounts{Passed: passed, Failed: failed, Skipped: pending})
		j.suiteErrors = 0
	}
	return m != nil
}

func (j *jasmine) name() (name string, ofSuite bool) {
	return jasmineHeading().FindStringSubmatch(j.open)[1], !kit.IsDigit(j.open[0])
}

func (j *jasmine) endFailure() {
	name, ofSuite := j.name()
	f := jsFailure("", name, j.text.String())
	if ofSuite {
		f.TestClass, f.TestName = name, ""
	}
	if m := jasmineCompared().FindStringSubmatch(f.Message); m != nil {
		f.Actual, f.Expected = m[1], m[2]
	}
	if len(f.Places) == 0 {
		if all := declaredByEnd(j.declared, name); len(all) == 1 {
			f.Places = all
		}
	}
	addJSFailure(j.out, f, "", "")
	j.text = kit.Excerpt{}
}

func (j *jasmine) End() {
	if j.open != "" {
		j.endFailure()
		j.open = ""
	}
}
