package judges

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"example.com/verify/internal/textfile"
)

// A Part finds the judges within files that hold other things too.
type Part struct {
	Files  []string
	IsTest bool
	// Find returns the judges of a text, in order and without overlap.
	Find func(text []byte) []Span
	// Appendable means that a judge which was taken out may be put back at the end of the file.
	Appendable bool
	// Examples is set for documentation. Find then returns comments, and this what of one is run as a test.
	Examples func(comment []byte) []byte
}

// A Span is one judge within a text.
type Span struct {
	// Key pairs it with its other version.
	Key        string
	Start, End int
	// Blank takes its place if the base does not have it.
	Blank string
}

// Restore returns the present text with the base's judges. If one has no place there, it returns the base's text.
func (p Part) Restore(before, after []byte) []byte {
	before = textfile.TrimBOM(before)
	text := textfile.TrimBOM(after)
	if p.Examples != nil {
		return textfile.KeepBOM(after, p.restoreExamples(before, text))
	}
	old := p.Find(before)
	var restored []byte
	copied := 0
	for _, span := range p.Find(text) {
		was := []byte(span.Blank)
		if i := slices.IndexFunc(old, func(s Span) bool { return s.Key == span.Key }); i >= 0 {
			was, old = before[old[i].Start:old[i].End], slices.Delete(old, i, i+1)
		}
		if now := text[span.Start:span.End]; bytes.Equal(plain(was), plain(now)) {
			was = now
		}
		restored, copied = append(append(restored, text[copied:span.Start]...), was...), span.End
	}
	restored = append(restored, text[copied:]...)
	if len(old) > 0 && !p.Appendable {
		return before
	}
	for _, span := range old {
		restored = append(append(restored, '\n'), before[span.Start:span.End]...)
	}
	return textfile.KeepBOM(after, restored)
}

func plain(text []byte) []byte { return bytes.TrimSpace(textfile.Plain(text)) }

// Matches finds the matches of a pattern. Their groups are their keys.
func Matches(pattern string) func([]byte) []Span {
	return func(text []byte) (spans []Span) {
		re := regexp.MustCompile(pattern)
		for _, at := range re.FindAllIndex(text, -1) {
			groups := re.FindSubmatch(text[at[0]:at[1]])[1:]
			spans = append(spans, Span{Key: fmt.Sprintf("%q", groups), Start: at[0], End: at[1]})
		}
		return spans
	}
}

// Tables finds the tables of a TOML or INI file whose whole names, less any quotes, match a pattern.
func Tables(names string) func([]byte) []Span {
	return func(text []byte) (spans []Span) {
		wanted := regexp.MustCompile(`^(?:` + names + `)$`)
		header := regexp.MustCompile(`(?m)^[ \t]*\[\[?[ \t]*([A-Za-z][\w."' :*,/-]*)\]\]?[ \t]*(?:[#;].*)?\r?$`)
		headers := header.FindAllSubmatchIndex(text, -1)
		for i, at := range headers {
			end := len(text)
			if i+1 < len(headers) {
				end = headers[i+1][0]
			}
			name := strings.NewReplacer(`"`, "", "'", "", " ", "").Replace(string(text[at[2]:at[3]]))
			if wanted.MatchString(name) {
				table := bytes.TrimRight(text[at[0]:end], " \t\r\n")
				spans = append(spans, Span{Key: name, Start: at[0], End: at[0] + len(table)})
			}
		}
		return spans
	}
}

// Members finds the values of a JSON file's top two levels for whose path, such as "scripts.test", choose says
// true. It also gives the value that stands for none; "" leaves one that was added as it is.
func Members(choose func(path string) (blank string, ok bool)) func([]byte) []Span {
	return func(text []byte) (spans []Span) {
		var visit func(prefix string, value hujson.Value)
		visit = func(prefix string, value hujson.Value) {
			object, _ := value.Value.(*hujson.Object)
			for i := 0; object != nil && i < len(object.Members); i++ {
				name, _ := object.Members[i].Name.Value.(hujson.Literal)
				path, v := prefix+name.String(), object.Members[i].Value
				if blank, ok := choose(path); ok {
					if blank == "" {
						blank = string(text[v.StartOffset:v.EndOffset])
					}
					spans = append(spans, Span{Key: path, Start: v.StartOffset, End: v.EndOffset, Blank: blank})
				} else if prefix == "" {
					visit(path+".", v)
				}
			}
		}
		if root, err := hujson.Parse(text); err == nil {
			visit("", root)
		}
		return spans
	}
}
