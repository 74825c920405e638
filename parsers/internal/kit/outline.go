package kit

// An Outline is the headings that enclose a line of an indented list of tests.
type Outline []string

// MaxOutline bounds the nesting of suites.
const MaxOutline = 64

// Enter makes title the heading at depth, and closes those at or below it.
func (o *Outline) Enter(depth int, title string) {
	if *o = o.Above(depth); len(*o) < MaxOutline {
		*o = append(*o, shorten(title, MaxMessage))
	}
}

// Above returns the headings that enclose a line at depth.
func (o Outline) Above(depth int) Outline { return o[:max(0, min(depth, len(o)))] }
