package parsers

import (
	"cmp"
	"regexp"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// patternParser follows a parser block: each line that one of its patterns matches is a problem.
type patternParser struct {
	out   *kit.Collector
	block dsl.Parser
}

func patternTool(block dsl.Parser) kit.Tool {
	return kit.Tool{Name: block.Name, Custom: true,
		Log: func(out *kit.Collector) kit.LogParser { return &patternParser{out: out, block: block} }}
}

func (p *patternParser) Line(text string) bool {
	for _, re := range p.block.Patterns {
		if m := re.FindStringSubmatch(text); m != nil {
			p.report(re, m, text)
			return true
		}
	}
	return false
}

func (p *patternParser) End() {}

func (p *patternParser) report(re *regexp.Regexp, match []string, text string) {
	group := func(name string) string {
		for i, has := range re.SubexpNames() { // alternatives may use one name twice
			if has == name && match[i] != "" {
				return strings.TrimSpace(match[i])
			}
		}
		return ""
	}
	problem := result.Problem{
		Category: cmp.Or(p.block.Category, result.CategoryLint),
		Severity: kit.SeverityOf(group("severity"), p.block.Severity),
		Location: result.Location{
			Path: group("path"), Line: kit.Number(group("line")), Column: kit.Number(group("column")),
		},
		Message:  cmp.Or(group("message"), text),
		Rule:     group("rule"),
		TestName: group("test"),
	}
	problem.Kind = result.Kind(strings.ToUpper(string(problem.Category)) + "_ERROR")
	if problem.Category == result.CategoryTest {
		problem.Kind = result.KindTestFailure
	}
	p.out.Add(kit.Finding{Problem: problem})
}
