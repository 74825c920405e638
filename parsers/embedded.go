package parsers

import (
	"io"
	"strings"

	"example.com/verify/parsers/internal/kit"
)

// minDocument is less than the length of any document that has something to tell.
const minDocument = 20

// A documentReader is a tool that has a document form, with its collector.
type documentReader struct {
	kit.Tool
	out *kit.Collector
}

// readEmbedded reads the document that starts at first, a line of a log that no parser
// claimed, as a report does that follows the banner of "npm run". If first starts no
// document of these tools, the lines that follow are left unread.
func readEmbedded(first string, lines *kit.Lines, readers []documentReader) {
	if len(readers) == 0 || !startsDocument(first) {
		return
	}
	b := &block{lines: lines, xml: first[0] == '<', over: isWholeJSON(first)}
	b.followXML(first)
	head, ahead := []byte(first), []string(nil)
	for len(head) < kit.HeadBytes {
		text, ok := b.next()
		if !ok {
			break
		}
		head, ahead = append(append(head, '\n'), text...), append(ahead, text)
		if b.xml && b.root != "" || strings.HasPrefix(text, "<?xml") {
			break // the root tells whose XML it is
		}
	}
	opening := string(head)
	for _, r := range readers {
		if len(opening) < minDocument || !r.Opens(opening) {
			continue
		}
		b.line = opening + "\n"
		if err := r.Document(kit.Bounded(b), r.out); err != nil {
			r.out.Add(kit.UnusableLine(r.Name, err))
		}
		r.out.Documented = true
		return
	}
	lines.Unread(ahead)
}

func startsDocument(text string) bool {
	if text == "" {
		return false
	}
	switch text[0] {
	case '[', '{':
		return len(text) == 1 || kit.HasAnyPrefix(text, `[{`, `[ {`, `{"`, `{ "`)
	case '<':
		return kit.HasAnyPrefix(text, "<?xml ", "<testsuite", "<checkstyle", "<TestRun")
	}
	return false
}

func isWholeJSON(text string) bool { return text[0] != '<' && kit.HasAnySuffix(text, "]", "}") }

// A block gives the lines of one document, and leaves the rest of the log unread.
// JSON ends at its first line that is not indented, and XML with its root.
type block struct {
	lines *kit.Lines
	// line is what is left of the text that is being read.
	line string
	xml  bool
	root string
	over bool
}

func (b *block) next() (string, bool) {
	if b.over {
		return "", false
	}
	text, ok := b.lines.Next()
	if ok && !b.xml && text != "" && !kit.Indented(text) && !kit.HasAnyPrefix(text, "]", "}") {
		b.lines.Unread([]string{text})
		ok = false
	}
	b.over = !ok || !b.xml && (text == "]" || text == "}" || text == "}]" || text == "} ]")
	b.followXML(text)
	return text, ok
}

// followXML notes the root of a document that is XML, and where that ends.
func (b *block) followXML(text string) {
	if !b.xml {
		return
	}
	opens := b.root == ""
	if opens {
		b.root = kit.XMLRoot(text)
	}
	empty := opens && b.root != "" && strings.HasSuffix(text, "/>") && strings.Count(text, "<") <= 2
	b.over = b.over || empty || (opens || !kit.Indented(text)) && strings.HasSuffix(text, "</"+b.root+">")
}

func (b *block) Read(p []byte) (int, error) {
	if b.line == "" {
		text, ok := b.next()
		if !ok {
			return 0, io.EOF
		}
		b.line = text + "\n"
	}
	n := copy(p, b.line)
	b.line = b.line[n:]
	return n, nil
}
