package jvm

import (
	"cmp"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// KindCheckstyle is the kind of Checkstyle's problems, in its text and in its XML.
const KindCheckstyle result.Kind = "CHECKSTYLE_ERROR"

var (
	// [WARN] /shop/Cart.java:8:24: '15' is a magic number. [MagicNumber]
	checkstyleAudit = kit.LazyRegexp(`^\[(ERROR|WARN|WARNING|INFO)\] (\S.*?):(\d+)(?::(\d+))?: (.*) \[([\w.-]+)\]$`)
	// [WARNING] src/Cart.java:[8,24] (coding) MagicNumber: '15' is a magic number.
	checkstylePlugin = kit.LazyRegexp(`^\[(ERROR|WARNING|` +
		`INFO)\] (\S.*?):?\[(\d+)(?:[,:](\d+))?\] \(\w+\) ([\w.-]+): (.*)$`)
	checkstyleCrash  = kit.LazyRegexp(`CheckstyleException: (?:Exception was thrown while processing (.*)|.*)`)
	checkstyleSyntax = kit.LazyRegexp(`^Caused by: [\w.]+: (?:.*:)?(\d+):(\d+): `)
)

// checkstyle reads Checkstyle's plain output: its own, Ant's and Gradle's, and the Maven plugin's.
type checkstyle struct {
	out *kit.Collector
	// module is the folder that the Maven plugin's paths start from.
	module string
	// crash is the exception that stopped an audit, while its causes are being printed.
	crash *kit.Finding
}

func newCheckstyle(out *kit.Collector) kit.LogParser { return &checkstyle{out: out} }

func (c *checkstyle) Line(text string) bool {
	if c.crash != nil {
		if kit.Indented(text) {
			return true
		} else if cause, ok := strings.CutPrefix(text, "Caused by: "); ok {
			c.causedBy(cause, text)
			return true
		}
		c.End()
	}
	if kit.HasAnyPrefix(text, "com.puppycrawl.", `Exception in thread "main" com.puppycrawl.`) {
		if m := checkstyleCrash().FindStringSubmatch(text); m != nil {
			c.crash = &kit.Finding{Problem: result.Problem{
				Kind: KindCheckstyle, Category: result.CategoryBuild, Location: result.Location{Path: m[1]},
				Message: m[0],
			}}
			return true
		}
	}
	return c.violation(strings.TrimPrefix(strings.TrimPrefix(text, "[ant:checkstyle] "), "[checkstyle] "))
}

func (c *checkstyle) violation(text string) bool {
	if !strings.HasPrefix(text, "[") {
		return false
	}
	p := result.Problem{Kind: KindCheckstyle, Category: result.CategoryLint}
	var m []string
	if strings.HasSuffix(text, "]") && strings.Contains(text, ": ") {
		if m = checkstyleAudit().FindStringSubmatch(text); m != nil {
			p.Message, p.Rule = m[5], m[6]
		}
	}
	if m == nil && strings.Contains(text, "] (") {
		if m = checkstylePlugin().FindStringSubmatch(text); m != nil {
			p.Rule, p.Message = m[5], m[6]
		}
	}
	if m == nil {
		return false
	}
	p.Severity = kit.SeverityOf(m[1], result.SeverityError)
	p.Location = result.Location{Path: m[2], Line: kit.Number(m[3]), Column: kit.Number(m[4])}
	c.out.Add(kit.Finding{Problem: p, Near: c.module})
	return true
}

func (c *checkstyle) causedBy(cause, text string) {
	if m := checkstyleSyntax().FindStringSubmatch(text); m != nil && c.crash.Path != "" {
		c.crash.Line, c.crash.Category = cmp.Or(c.crash.Line, kit.Number(m[1])), result.CategoryLint
	}
	if len(c.crash.Message) < kit.MaxMessage {
		c.crash.Message += "; caused by " + cause
	}
}

func (c *checkstyle) End() {
	if c.crash != nil {
		c.out.Add(*c.crash)
		c.crash = nil
	}
}

var checkstyleClean = kit.LazyRegexp(`^Audit done\.$`)
