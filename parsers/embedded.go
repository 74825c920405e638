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

// readUnclaimed looks for a tool's JSON or XML in a line that no parser claimed. It may follow
// a banner on that line, such as "Linting... ", and may go on in the next lines.
func readUnclaimed(text string, lines *kit.Lines, readers []documentReader, log kit.LogParser) (claimed bool) {
	rest := afterBanner(text)
	if rest == "" || readEmbedded(rest, lines, readers) {
		return false
	}
	// Some tools print an object a line, and their parsers read those as they read a log.
	return len(rest) < len(text) && rest[0] == '{' && len(rest) > minDocument && log.Line(rest)
}

// afterBanner returns a line from where a document may start, or "".
func afterBanner(text string) string {
	for rest := text; ; rest = rest[1:] {
		at := strings.IndexAny(rest, "[{<")
		if at < 0 {
			return ""
		}
		// A bracket that ends an indented line opens a part of something else.
		if rest = rest[at:]; startsDocument(rest) && (len(rest) > 1 || !kit.Indented(text)) {
			return rest
		}
	}
}

// readEmbedded reads the document that starts at first, and reports whether it is one
// of these tools'. If not, the lines that follow are left unread.
func readEmbedded(first string, lines *kit.Lines, readers []documentReader) bool {
	if len(readers) == 0 {
		return false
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
		return true
	}
	lines.Unread(ahead)
	return false
}

func startsDocument(text string) bool {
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
