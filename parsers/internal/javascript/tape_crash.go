package javascript

import (
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
)

// tapeCrash reads an error that a test of tape's has thrown. Tape does not catch it, so Node prints it and exits.
type tapeCrash struct{ last kit.LastLines }

func (c *tapeCrash) line(out *kit.Collector, text string) bool {
	if !strings.HasPrefix(text, "Node.js v") {
		c.last.Add(text)
		return false
	}
	lines := c.last.Lines
	c.last = kit.LastLines{}
	for i, line := range slices.Backward(lines) {
		if kit.Indented(line) || !jsErrorHead().MatchString(line) {
			continue
		}
		stack := strings.Join(lines[i:], "\n")
		isTapes := strings.Contains(kit.Slashed(stack), "/node_modules/tape/lib/test.js:")
		if isTapes {
			addJSFailure(out, jsFailure("", "", stack), "", "")
		}
		return isTapes
	}
	return false
}
