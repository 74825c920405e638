package capture

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// minSecret is the length below which a value is too common in any log to hide.
const minSecret = 4

// formsOf returns the distinct spellings of the secrets.
func formsOf(secrets []string) []string {
	var forms []string
	for _, secret := range secrets {
		forms = append(forms, spellings(secret)...)
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func exactRules(forms []string) []rule {
	var rules []rule
	for _, form := range forms {
		if isHideable(form) {
			rules = append(rules, exactRule(form, secretMarker))
		}
	}
	return rules
}

func isHideable(form string) bool { return len(form) >= minSecret && !strings.Contains(form, "\n") }

// isWord reports whether a value is one that ordinary text may have by chance: short, or a word or two.
func isWord(value string) bool {
	return len(value) < 6 || len(value) < 20 && all([]byte(value), func(b byte) bool { return isLetter(b) || b == ' ' })
}

func exactRule(form, marker string) rule {
	return rule{literal: form, exact: true, word: isWord(form), match: func(text []byte, at int) span {
		if !hasPrefix(text[at:], form) {
			return span{}
		}
		return withWholeEscapes(text, span{at, at + len(form), marker})
	}}
}

// markupEscape is what JSON or XML writes in place of one character.
var markupEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\(u[[:xdigit:]]{4}|["\\/bfnrt])|&#?\w{1,7};`)
})

// withWholeEscapes widens s to take in an escape that it cuts in two, since
// the half that stayed behind would break the JSON or XML around it.
func withWholeEscapes(text []byte, s span) span {
	const margin = 32
	from := max(0, s.start-margin)
	for _, at := range markupEscape().FindAllIndex(text[from:min(len(text), s.end+margin)], -1) {
		if start, end := from+at[0], from+at[1]; start < s.end && end > s.start {
			s.start, s.end = min(s.start, start), max(s.end, end)
		}
	}
	return s
}

// spellings lists the ways in which programs print a value.
func spellings(secret string) []string {
	trimmed := strings.TrimSpace(secret)
	if len(trimmed) < minSecret {
		return nil
	}
	forms := slices.Concat(base64Forms(secret), base64Forms(trimmed), escapedForms(trimmed))
	for line := range strings.Lines(cleaned(secret)) {
		if line = strings.TrimSpace(line); len(line) >= minSecret {
			forms = append(forms, escapedForms(line)...)
			forms = append(forms, strings.Join(strings.Fields(line), " ")) // as a parser puts it in a message
		}
	}
	return forms
}

// cleaned returns what the cleaner, which comes first, leaves of s.
func cleaned(s string) string {
	var out strings.Builder
	c := cleaner{emit: func(text []byte) { out.Write(text) }}
	c.write([]byte(s))
	out.Write(c.close())
	return out.String()
}

func base64Forms(s string) []string {
	var forms []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		whole := encoding.EncodeToString([]byte(s))
		forms = append(forms, whole, strings.TrimRight(whole, "="), percentEncode(whole, "", "%%%02X"))
	}
	return append(forms, base64Cores(s)...)
}

// base64Cores returns how a value appears within a longer text in base64, at each of its three
// alignments. The characters at each end are left out, since they also hold bits of the neighbours.
func base64Cores(s string) []string {
	if len(s) < minSecret {
		return nil
	}
	var cores []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		for before := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, before), s...))
			cores = append(cores, encoded[(before*8+5)/6:(before+len(s))*8/6])
		}
	}
	return cores
}

func escapedForms(s string) []string {
	quoted, _ := json.Marshal(s) // A string always encodes.
	goJSON := string(quoted[1 : len(quoted)-1])
	plainJSON := strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(goJSON)
	xmlText := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s)
	xmlAttribute := strings.ReplaceAll(xmlText, `"`, "&quot;")
	doubled := strings.ReplaceAll(s, `\`, `\\`)
	apostrophes := strings.ReplaceAll(doubled, "'", `\'`)
	forms := []string{
		s, goJSON, plainJSON, asciiJSON(plainJSON), strings.ReplaceAll(asciiJSON(plainJSON), "/", `\/`),
		doubled, apostrophes, // as Python and JavaScript print it
		asciiPython(s), asciiPython(doubled), asciiPython(apostrophes), percentEncode(apostrophes, printable, `\x%02x`),
		strings.ReplaceAll(doubled, "#", `\#`), // as TAP does
		html.EscapeString(s), xmlText, xmlAttribute, strings.ReplaceAll(xmlAttribute, "'", "&apos;"),
	}
	// Libraries differ in what they leave as it is: RFC 3986, Python, JavaScript, Java, and Go's paths and passwords.
	for _, spared := range []string{"~", "~/", "~!*'()", "*", "~$&+=:@", "~$&+,;="} {
		for _, format := range []string{"%%%02X", "%%%02x"} {
			encoded := percentEncode(s, spared, format)
			forms = append(forms, encoded, strings.ReplaceAll(encoded, "%20", "+"))
		}
	}
	return forms
}

func percentEncode(s, spared, format string) string {
	var out []byte
	for _, b := range []byte(s) {
		if isDotted(b) || oneOf(b, spared) {
			out = append(out, b)
		} else {
			out = fmt.Appendf(out, format, b)
		}
	}
	return string(out)
}

const printable = " !\"#$%&'()*+,/:;<=>?@[\\]^`{|}~"

// asciiPython escapes all but ASCII, as Python's ascii and pytest's ids do.
func asciiPython(s string) string {
	var out []byte
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			out = append(out, byte(r))
		case r <= 0xff:
			out = fmt.Appendf(out, `\x%02x`, r)
		case r <= 0xffff:
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = fmt.Appendf(out, `\U%08x`, r)
		}
	}
	return string(out)
}

// asciiJSON escapes all but ASCII, as Python's JSON does.
func asciiJSON(s string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}
