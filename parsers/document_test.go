package parsers

import (
	"bytes"
	"strings"
	"testing"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

func TestUnusableReportsAreErrors(t *testing.T) {
	for _, c := range []struct{ parser, input, want string }{
		{"junit", " \n", "empty"},
		{"checkstyle-xml", `<?xml version="1.0"?>`, "empty"},
		{"sarif", "", "empty"},
		{"junit", "<html></html>", "<html>"},
		{"checkstyle-xml", "Picked up JAVA_TOOL_OPTIONS\n<checkstyle/>", "Picked up"},
		{"junit", strings.Repeat("<testsuite>", 2*kit.MaxDepth), "nest"},
		{"junit", "<testsuite><testcase>" + strings.Repeat("<a>", 2*kit.MaxDepth), "nest"},
		{"checkstyle-xml", "<checkstyle>" + strings.Repeat("<a>", 2*kit.MaxDepth), "nest"},
		{"sarif", "{}", `"runs"`},
		{"sarif", `{"version": "1.0.0", "runs": []}`, "2.1.0"},
		{"sarif", `{"runs": [{"results": null}]}`, "did not finish"},
		{auto, `<testsuite><testcase name="a">`, "EOF"},
	} {
		if _, err := Parse(c.parser, strings.NewReader(c.input), Options{}); err == nil ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("%s of %.30q: got %v, want %q", c.parser, c.input, err, c.want)
		}
	}
}

func TestAReportCutAnywhereIsAnError(t *testing.T) {
	for _, r := range recordings(t) {
		if r.parser != "junit" && r.parser != "checkstyle-xml" && r.parser != "sarif" {
			continue
		}
		for end := len(bytes.TrimSpace(r.output)) - 1; end >= 0; end -= 97 {
			if _, err := Parse(r.parser, bytes.NewReader(r.output[:end]), r.opts); err == nil {
				t.Errorf("%s cut at byte %d was accepted", r.folder, end)
			}
		}
	}
}

func TestJUnitShapes(t *testing.T) {
	failed, skipped := result.TestCounts{Failed: 1}, result.TestCounts{Skipped: 1}
	for name, c := range map[string]struct {
		report, message string
		counts          result.TestCounts
	}{
		"no tests": {`<testsuites/>`, "", result.TestCounts{}},
		"unlisted failures": {`<testsuites errors="2"><testsuite errors="2"/></testsuites>`,
			"the suite counts 2 failed tests but lists none", failed},
		"broken suite": {
			`<testsuite errors="1"><error message="no database"/></testsuite>`, "no database", failed,
		},
		"nested, bare text": {
			`<testsuite><testsuite><testcase name="a"><error>boom</error></testcase></testsuite></testsuite>`, "boom",
			failed,
		},
		"failed by status": {
			`<testsuite><testcase name="a" status="fail"/></testsuite>`, "failed with no message", failed,
		},
		"failing todo": {
			`<testsuite failures="1"><testcase name="a"><skipped type="todo"/><failure/></testcase></testsuite>`, "",
			skipped,
		},
		"forbidden bytes": {
			"<testsuite><testcase><failure>\x1b[31mred&#27;[0m \x00&#x0;\xff</failure></testcase></testsuite>",
			"red \uFFFD\uFFFD\uFFFD", failed,
		},
		"Latin-1": {
			"<?xml version='1.0' encoding='ISO-8859-1'?><testsuite><testcase><failure message='caf\xe9'/></testcase>" +
				"</testsuite>", "café", failed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			found := mustParse(t, "junit", c.report, Options{})
			wantCounts(t, found, c.counts)
			if c.message == "" {
				wantProblems(t, found)
			} else {
				wantProblems(t, found, "error :0 "+c.message)
			}
		})
	}
}

func TestSARIFFollowsItsReferences(t *testing.T) {
	const log = `{"version": "2.1.0", "runs": [{
		"tool": {"driver": {"rules": [{"id": "R1", "defaultConfiguration": {"level": "error"},
			"messageStrings": {"m": {"text": "{0} is {{odd}}"}}}]}},
		"originalUriBaseIds": {"ROOT": {"uri": "file:///C:/shop/"}, "SRC": {"uri": "src/", "uriBaseId": "ROOT"}},
		"artifacts": [{"location": {"uri": "my%20cart.cs", "uriBaseId": "SRC"}}],
		"results": [
			{"ruleIndex": 0, "message": {"id": "m", "arguments": ["x"]},
				"locations": [{"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 4}}}]},
			{"message": {"text": "suppressed"}, "suppressions": [{"kind": "inSource"}]},
			{"message": {"text": "disputed"}, "suppressions": [{"status": "rejected"}]},
			{"message": {"text": "fine"}, "kind": "pass"}
		]}]}
		{"runs": [{"tool": {"driver": {"name": "scan"}}, "invocations": [{"executionSuccessful": false}],
			"results": []}]}
		2 problems found`
	wantProblems(t, mustParse(t, auto, log, Options{LogRoot: `c:\shop`}),
		"error src/my cart.cs:4 x is {odd}", "warning :0 disputed", "error :0 scan did not run successfully")
}
