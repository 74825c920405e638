package javascript

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
)

// tapYAML reads the block below a point of TAP. Its values are scalars or indented text.
type tapYAML struct {
	// depth is the margin of the block, and keyDepth that of its keys, which tape indents further.
	depth, keyDepth int
	// key is the field being read.
	key    string
	fields map[string]*kit.Excerpt
}

// add reports whether a line, with a margin of depth, belongs to the block.
func (y *tapYAML) add(depth int, text string) bool {
	if depth < y.depth && text != "" || y.key == "..." {
		return false
	}
	if y.keyDepth == 0 && text != "" && text[depth:] != "---" {
		y.keyDepth = depth
	}
	value := text[min(depth, y.keyDepth+2):]
	if depth <= y.keyDepth && text != "" {
		y.key, value, _ = strings.Cut(value, ":")
		if value = strings.TrimSpace(value); value == "|-" || value == "|" || value == ">-" {
			return true
		}
	}
	switch y.key {
	case "type", "location", "at", "error", "message", "details", "name", "stack", "expected", "actual", "diff":
		if y.fields == nil {
			y.fields = map[string]*kit.Excerpt{}
		}
		if y.fields[y.key] == nil {
			y.fields[y.key] = &kit.Excerpt{}
		}
		y.fields[y.key].Add(value)
	}
	return true
}

func (y *tapYAML) field(key string) string {
	if y.fields[key] == nil {
		return ""
	}
	return y.fields[key].String()
}
