package javascript

import (
	"cmp"
	"strings"

	"example.com/verify/parsers/internal/kit"
)

var (
	// avaExcerpt matches a numbered line of the source that AVA quotes.
	avaExcerpt     = kit.LazyRegexp(`^ +\d+:(?: |$)`)
	avaErrorObject = kit.LazyRegexp(`^(?:Error thrown|Rejected promise).*\n+(\w+) \{\n(?:.*\n)*?  message: (.+),\n`)
)

// An avaFault is what AVA says of a failed test, which has a title, or of a file, which has a heading.
type avaFault struct {
	title, heading, file string
	text                 kit.Excerpt
}

func (a *avaFault) finding() kit.Finding {
	var words, stack []string
	var quoted []kit.Place
	for line := range strings.SplitSeq(a.text.String(), "\n") {
		at, isPlace := kit.Position(line)
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(line, "› "):
			if frame := "    at " + line[len("› "):]; strings.Contains(frame, ":") { // AVA 5 marks other lines too
				stack = append(stack, frame)
			}
		case kit.Indented(line) && strings.HasPrefix(trimmed, "at "):
			stack = append(stack, line)
		case isPlace && IsScript(at.Path) && len(quoted) == 0 && !kit.Indented(line):
			quoted = []kit.Place{{Location: at}}
		case avaExcerpt().MatchString(line) && len(words) == 0:
		case trimmed == "" && len(words) == 0, strings.HasPrefix(trimmed, "ℹ "):
		default:
			words = append(words, line)
		}
	}
	said := strings.TrimSpace(strings.Join(words, "\n"))
	f := jsFailure("", "", said+"\n"+strings.Join(stack, "\n"))
	f.Places = append(f.Places, quoted...)
	if thrown := avaThrown(said); thrown != "" {
		f.Message, _, _ = strings.Cut(kit.Squeeze(thrown), " Require stack:")
	}
	if before, _, differs := strings.Cut(f.Message, avaLegend); differs {
		f.Message = cmp.Or(strings.TrimSpace(before), "the values differ")
	}
	if a.heading != "" {
		f.Message = strings.TrimSuffix(strings.TrimSuffix(a.heading, ":")+": "+f.Message, ": ")
	}
	f.Message = cmp.Or(f.Message, "the test failed")
	return f
}

// avaThrown returns the error that a fault tells of, if any. AVA prints it as an object,
// and from version 6 on again as the head of its stack.
func avaThrown(said string) string {
	if strings.Contains(said, avaLegend) || strings.Contains(said, " unexpected exception:") {
		return ""
	}
	if at := jsErrorHead().FindStringIndex(said); at != nil {
		head := strings.TrimSpace(said[at[0]:])
		if first, again, _ := strings.Cut(head, "\n\n"); first == again {
			return first
		}
		return head
	}
	if m := avaErrorObject().FindStringSubmatch(said); m != nil {
		return m[1] + ": " + jsUnquoted(m[2])
	}
	return ""
}
