package kit

// A chain lets several parsers share a log. The one that claimed the previous
// line is asked first, so it always sees the line that ends its block.
type chain struct {
	parsers []LogParser
	last    LogParser
}

// NewChain returns a parser that offers each line to the parsers in turn.
func NewChain(parsers ...LogParser) LogParser { return &chain{parsers: parsers} }

func (c *chain) Line(text string) bool {
	asked := c.last
	if asked != nil && asked.Line(text) {
		return true
	}
	c.last = nil
	for _, p := range c.parsers {
		if p != asked && p.Line(text) {
			c.last = p
			return true
		}
	}
	return false
}

func (c *chain) End() {
	for _, p := range c.parsers {
		p.End()
	}
}
