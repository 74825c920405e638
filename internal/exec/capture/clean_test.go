package capture

import (
	"strings"
	"testing"
)

func TestCleaning(t *testing.T) {
	r := NewRedactor(nil)
	for name, c := range map[string]struct{ in, want string }{
		"plain":                {"a\tb\n\nc", "a\tb\n\nc"},
		"accents":              {"café 日本 🎉\n", "café 日本 🎉\n"},
		"colour":               {"[\x1b[1;31mERROR\x1b[m] x\x1b[K\n", "[ERROR] x\n"},
		"private modes":        {"\x1b[?25la\x1b[38:2::1:2:3mb\x1b[2 q", "ab"},
		"hyperlink":            {"\x1b]8;;https://a.example\x1b\\text\x1b]8;;\a\n", "text\n"},
		"charset":              {"a\x1b(B\x0f\x1b7b\x1b=", "ab"},
		"unterminated title":   {"\x1b]error: one\nerror: two\a\n", "error: one\nerror: two\n"},
		"title past the bound": {"\x1b]" + strings.Repeat("x", maxEscape) + "\a", strings.Repeat("x", maxEscape)},
		"unterminated colour":  {"\x1b[1\nFAIL\n", "1\nFAIL\n"},
		"escape at the end":    {"a\x1b", "a"},
		"CRLF":                 {"a\r\nb\r\r\nc\r\x1b[K\n", "a\nb\nc\n"},
		"progress":             {"one\n10%\r50%\rdone\ntwo", "one\ndone\ntwo"},
		"progress at the end":  {"10%\r99%\r", "99%"},
		"error under progress": {"10%\ra.c:3: error: x\r90%\rdone\n", "a.c:3: error: x\ndone\n"},
		"spinner":              {"⠙\x1b[1G\x1b[0Kadded\n", "added\n"},
		"backspace":            {"a\n\bé\bb\bb\n", "a\nb\n"},
		"byte order mark":      {"\ufeffa\ufeff", "a\ufeff"},
		"invalid":              {"a\xffb\xe2\x82", "a\ufffdb\ufffd\ufffd"},
		"controls":             {"a\x00b\x7fc\u009bd\fe", "a\ufffdb\ufffdc\ufffdd e"},
		"hidden text":          {"a\u202eb\u2066c\U000e0041", "a\ufffdb\ufffdc\ufffd"},
	} {
		if got := r.Text(c.in); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPlainPrefixStopsAtEveryOtherByte(t *testing.T) {
	for b := range 256 {
		for at := range 17 {
			text := []byte("~ \t\n~ \t\n~ \t\n~ \t\n~")
			text[at] = byte(b)
			want := at
			if b == '\t' || b == '\n' || ' ' <= b && b <= '~' {
				want = len(text)
			}
			if got := plainPrefix(text); got != want {
				t.Fatalf("plainPrefix(%q) = %d, want %d", text, got, want)
			}
		}
	}
}
