package cfamily

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const kindCMake result.Kind = "CMAKE_ERROR"

var cmakeHead = kit.LazyRegexp(`^CMake (?:Deprecation )?(Error|Warning)(?: \(dev\))?` +
	`(?: at (.+?):(\d+)(?: \(\w+\))?| in (.+?))?:(?: (.*))?$`)

// cmake reads the errors and warnings of configuring: a head, indented text and perhaps a call stack.
type cmake struct {
	out     *kit.Collector
	pending *kit.Finding
	text    kit.Excerpt
	inStack bool
}

func (c *cmake) Line(text string) bool {
	switch {
	case c.pending == nil:
	case strings.HasPrefix(text, "Call Stack ("):
		c.inStack = true
		return true
	case c.inStack && kit.Indented(text):
		where, _, _ := strings.Cut(strings.TrimSpace(text), " (")
		if at, ok := kit.Position(where); ok && len(c.pending.Places) < kit.MaxFrames {
			c.pending.Places = append(c.pending.Places, kit.Place{Location: at})
		}
		return true
	case !c.inStack && c.pending.Message == "" && (text == "" || kit.Indented(text)):
		c.text.Add(strings.TrimPrefix(text, "  "))
		return true
	default:
		c.End()
	}
	if !strings.HasPrefix(text, "CMake ") {
		return false
	}
	m := cmakeHead().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	at := result.Location{Path: m[2] + m[4], Line: kit.Number(m[3])}
	c.pending = &kit.Finding{Places: []kit.Place{{Location: at}}, Problem: result.Problem{
		Kind: kindCMake, Category: result.CategoryBuild, Severity: kit.SeverityOf(m[1], result.SeverityError),
		Location: at,
		Message:  m[5],
	}}
	return true
}

func (c *cmake) End() {
	if c.pending == nil {
		return
	}
	if c.pending.Message == "" {
		c.pending.Detail = c.text.String()
		c.pending.Message = kit.Clip(kit.Squeeze(c.pending.Detail), kit.MaxMessage/2)
	}
	c.out.Add(*c.pending)
	*c = cmake{out: c.out}
}
