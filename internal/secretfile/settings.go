package secretfile

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Setting is a name and its value in a file of dotenv, INI, properties, TOML, YAML, JSON, XML or netrc.
type Setting struct {
	Name, Value string
	// Commented says that it stands in a comment. An old password there is still a secret.
	Commented bool
}

var (
	// assignment matches NAME=value and "name": value. A quoted value may have several lines.
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([\w.-]+)(?:["']?[ \t]*=|["'][ \t]*:|[ \t]*:[ \t])[ \t]*` +
			`("(?:[^"\\]|\\.)*"|'[^']*'|[^\s{\[<"'].*)`)
	})
	// element matches <name>value</name>, and netrc's "password value".
	element = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<([\w.-]+)>\s*(?:<!\[CDATA\[(.*?)\]\]>|([^<]*?))\s*</|` +
			`(?:^|\s)(password)\s+([^\s=:]\S*)`)
	})
	// property matches a pair of elements, as in the HTTP headers of Maven's settings.
	property = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<name>\s*([^<]*?)\s*</name>\s*<value>\s*([^<]*?)\s*</value>`)
	})
)

// Settings returns the settings in a file's text. It reads every format alike, and
// so may give a value in two spellings, such as with and without its escapes.
func Settings(text string) []Setting {
	var found []Setting
	add := func(at int, name string, values ...string) {
		for i, value := range values {
			if value != "" && (i == 0 || value != values[0]) {
				found = append(found, Setting{name, value, inComment(text[:at])})
			}
		}
	}
	for _, m := range assignment().FindAllStringSubmatchIndex(text, -1) {
		add(m[0], text[m[2]:m[3]], spellings(strings.TrimSpace(text[m[4]:m[5]]))...)
	}
	for _, at := range element().FindAllStringIndex(text, -1) {
		m := element().FindStringSubmatch(text[at[0]:at[1]])
		add(at[0], m[1]+m[4], m[2]+html.UnescapeString(m[3])+m[5], m[3])
	}
	for _, m := range property().FindAllStringSubmatchIndex(text, -1) {
		add(m[0], text[m[2]:m[3]], html.UnescapeString(text[m[4]:m[5]]), text[m[4]:m[5]])
	}
	return found
}

// spellings returns what a program may take a written value for, the likeliest first.
func spellings(written string) []string {
	if written[0] == '"' || written[0] == '\'' {
		inner := written[1 : len(written)-1]
		if unquoted, err := strconv.Unquote(written); err == nil {
			return []string{unquoted, inner}
		}
		return []string{inner}
	}
	bare, _, _ := strings.Cut(written, " #")
	return []string{strings.TrimSpace(bare), written}
}

// inComment reports whether a comment is open at the end of before.
func inComment(before string) bool {
	line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") ||
		strings.LastIndex(before, "<!--") > strings.LastIndex(before, "-->")
}
