package capture

import (
	"bytes"
	"slices"
)

// A valueSyntax says where a value ends. The line may be JSON or XML, so a value
// takes an escape or an entity whole or not at all, and no quote or tag.
type valueSyntax struct {
	// quote opened the value, and is empty for a bare one.
	quote string
	// listed values may have others after them, as in a query or a connection string.
	listed bool
}

// quoteAt returns the quotation mark at i, however it is escaped.
func quoteAt(text []byte, i int) string {
	if oneOf(byteAt(text, i), `"'\&`) {
		for _, quote := range []string{`"`, `'`, `\"`, "&quot;", "&apos;", "&#34;", "&#39;"} {
			if hasPrefix(text[i:], quote) {
				return quote
			}
		}
	}
	return ""
}

func (v valueSyntax) end(text []byte, i int) int {
	for i < len(text) {
		n := v.unit(text[i:])
		if n == 0 {
			break
		}
		i += n
	}
	return i
}

// unit returns the length of the character, escape or entity that starts rest, or 0 if the value is over.
func (v valueSyntax) unit(rest []byte) int {
	bare := v.quote == ""
	switch b := rest[0]; {
	case isAlnum(b):
		return 1
	case b == '\n', b == '"', hasPrefix(rest, unsafeMark), hasPrefix(rest, "]]>"), b == '<' && isTag(rest):
		return 0
	case !bare && hasPrefix(rest, v.quote):
		return 0
	case bare && (isSpace(b) || b == '`' || quoteAt(rest, 0) != "" || v.listed && oneOf(b, "&;,)]}>")):
		return 0
	case bare && v.listed && hasPrefix(rest, `\u0026`):
		return 0
	case b == '\\':
		return escapeUnit(rest)
	case b == '&' && (hasPrefix(rest, "&#10;") || hasPrefix(rest, "&#xA;")):
		return 0
	}
	return 1
}

// escapeUnit ends a value at \" too, since in XML that quote closes the attribute.
func escapeUnit(rest []byte) int {
	switch next := byteAt(rest, 1); {
	case oneOf(next, "nrt\"\n"):
		return 0
	case oneOf(next, `\/bfu`):
		return 2
	}
	return 1
}

// unescape undoes what JSON and XML do to markup, whose digits would pass for a secret's.
func unescape(value []byte) []byte {
	if bytes.ContainsAny(value, `\&`) {
		for _, pair := range [][2]string{
			{`\u003c`, "<"}, {`\u003e`, ">"}, {`\u0026`, "&"}, {"&lt;", "<"}, {"&gt;", ">"},
		} {
			value = bytes.ReplaceAll(value, []byte(pair[0]), []byte(pair[1]))
		}
	}
	return value
}

func isTag(rest []byte) bool {
	line, _, _ := bytes.Cut(upTo(rest, 0, glance), []byte("\n"))
	return oneOf(byteAt(rest, 1), "/!") || bytes.ContainsAny(line, ">\"")
}

// isPlaceholder reports whether value stands in for a secret, or says that there is none.
func isPlaceholder(value []byte) bool {
	if len(value) == 0 || all(value, func(b byte) bool { return oneOf(b, "*xX.-_#?") }) {
		return true
	}
	if value[0] == '$' && all(value[1:], func(b byte) bool { return isLetter(b) || b == '_' }) {
		return true
	}
	lower := bytes.ToLower(value)
	for _, prefix := range []string{"${", "$(", "{{", "#{", "%(", "<", "[redacted", "[masked", "[filtered", "[hidden"} {
		if hasPrefix(lower, prefix) {
			return true
		}
	}
	return value[0] == '{' && !has(value, isDigit) || slices.Contains([]string{
		"true", "false", "null", "none", "undefined", "unset", "empty", "missing", "required", "optional",
		"enabled", "disabled", "redacted", "hidden", "string", "include", "same-origin", "omit",
	}, string(lower))
}

// isPath reports whether value names a file. A key in base64 may start with a slash too.
func isPath(value []byte) bool {
	isRelative := hasPrefix(value, "./") || hasPrefix(value, "../") || hasPrefix(value, "~/")
	if isRelative || len(value) > 3 && hasPrefix(value[1:], `:\`) {
		return true
	}
	first := skip(value, 1, isLower)
	return value[0] == '/' && first > 2 && byteAt(value, first) == '/' || hasPrefix(value, "/Users/")
}

func isCount(value []byte) bool { return len(value) < 6 && all(value, isDigit) }

// looksChosen reports whether value is like a password that someone made up to satisfy a form.
func looksChosen(value []byte) bool {
	return len(value) >= 7 && has(value, isLetter) && has(value, isDigit) && !has(value, isSpace)
}
