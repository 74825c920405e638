package javascript

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// maxCrashHead is how many lines may stand above the stack of a crash.
const maxCrashHead = 40

// A jestCrash watches for an error that ends Jest itself, which Node prints and
// no reporter. It claims no line, since only the stack shows whose error it was.
type jestCrash struct {
	out     *kit.Collector
	text    kit.Excerpt
	lines   int
	stacked bool
}

func (c *jestCrash) watch(text string) {
	depth, rest := kit.Margin(text)
	if c.stacked && depth == 0 && text != "" && text != "}" || !c.stacked && c.lines > maxCrashHead {
		c.end(text)
	}
	if c.lines > 0 || depth == 0 && opensCrash(text) {
		c.text.Add(text)
		c.lines, c.stacked = c.lines+1, c.stacked || depth > 0 && strings.HasPrefix(rest, "at ")
	}
}

// opensCrash knows Jest's own errors, and the place that Node puts above one that nothing caught.
func opensCrash(text string) bool {
	if at, ok := kit.Position(text); ok && at.Column == 0 && IsScript(at.Path) {
		return kit.IsAbsolute(kit.Slashed(at.Path))
	}
	name, rest, _ := strings.Cut(text, " ")
	return strings.HasSuffix(name, "Error:") && strings.HasPrefix(rest, "Jest: ")
}

// end takes the line below the stack, where Node gives its version if the error was fatal.
func (c *jestCrash) end(next string) {
	text := c.text.String()
	*c = jestCrash{out: c.out}
	switch {
	case strings.Contains(kit.FirstLine(text), "Error: Jest: "), strings.Contains(text, "/jest-config/"),
		strings.Contains(text, `\jest-config\`):
		f := jsLoadFailure("", text)
		f.Kind, f.Category = kindJestConfig, result.CategoryBuild
		c.out.Add(f)
	case strings.HasPrefix(next, "Node.js v") && strings.Contains(text, "jest-circus"):
		c.out.Add(jsLoadFailure("", text))
	}
}
