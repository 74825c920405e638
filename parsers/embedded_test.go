package parsers

import "testing"

func TestFindingsAfterABannerOnTheSameLine(t *testing.T) {
	const (
		eslint = `{"filePath":"a.py","messages":[{"ruleId":"no-undef","severity":2,"message":"no","line":3}]}`
		mypy   = `{"file": "a.py", "line": 3, "column": 0, "message": "no", "code": "misc", "severity": "error"}`
	)
	for _, c := range []struct{ parser, log string }{
		{"eslint", "Linting... [" + eslint + "]\n"},
		{"eslint", "[lint] {1/2} [" + eslint + "] done\n"},
		{"eslint", "result: [\n  " + eslint + "\n]\n"},
		{"eslint", "ok\n  [" + eslint + "]\n"},
		{"mypy", "Checking... " + mypy + "\n"},
	} {
		for _, parser := range []string{c.parser, auto} {
			t.Run(parser+" "+c.log[:5], func(t *testing.T) {
				wantProblems(t, mustParse(t, parser, c.log, project("a.py")), "error a.py:3 no")
			})
		}
	}
}
