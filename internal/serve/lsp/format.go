package lsp

import (
	"example.com/verify/dsl"
)

// format gives the layout of verify fmt, whatever the editor's options. It leaves
// a file with a syntax error alone, since a diagnostic says what is wrong.
func (s *server) format(params documentParams) []textEdit {
	scope, ok := s.scopeOf(params.TextDocument.URI)
	if !ok {
		return nil
	}
	text, err := dsl.Format(dsl.Source{Text: []byte(scope.doc.text)})
	if err != nil {
		return nil
	}
	return editsBetween(scope.doc, newDocument("", string(text)))
}

// editsBetween replaces only the lines that differ, so that the editor keeps its cursor and its marks.
func editsBetween(before, after *document) []textEdit {
	if len(before.lineStarts) != len(after.lineStarts) {
		return []textEdit{{before.rangeOf(span{0, len(before.text)}), after.text}}
	}
	edits := []textEdit{}
	for i := range before.lineStarts {
		if line, text := before.line(i), after.slice(after.line(i)); before.slice(line) != text {
			edits = append(edits, textEdit{before.rangeOf(line), text})
		}
	}
	return edits
}
