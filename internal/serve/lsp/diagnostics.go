package lsp

import (
	"context"
	"maps"
	"slices"

	"example.com/verify/result"
)

// refresh checks the configurations of the open documents, if anything has changed, and publishes what it finds.
func (s *server) refresh(ctx context.Context) {
	if !s.stale {
		return
	}
	s.stale = false
	s.guard("check the configuration", func() error {
		s.findConfigurations()
		for _, c := range s.configs {
			c.check(ctx)
		}
		s.publish(s.diagnostics())
		return nil
	})
}

// diagnostics returns, by URI, those of every file that has any and of every open document that was checked.
func (s *server) diagnostics() map[string]*diagnosticsParams {
	byURI := map[string]*diagnosticsParams{}
	of := func(doc *document) *diagnosticsParams {
		if byURI[doc.uri] == nil {
			byURI[doc.uri] = &diagnosticsParams{URI: doc.uri, Version: doc.version, Diagnostics: []diagnostic{}}
		}
		return byURI[doc.uri]
	}
	// A problem that has no file, such as a mistake in --var, is shown in the first document that is open.
	firstOpen := map[*configuration]*document{}
	for _, doc := range slices.Backward(s.files.sorted()) {
		if c := s.ownerOf(doc); c != nil {
			firstOpen[c] = doc
			of(doc)
		}
	}
	for _, root := range slices.Sorted(maps.Keys(s.configs)) {
		c := s.configs[root]
		var doc *document
		for _, problem := range c.problems {
			if path := c.path(problem.Path); doc == nil || doc.path != path {
				doc = s.files.read(path)
			}
			if doc == nil {
				doc, problem.Location = firstOpen[c], result.Location{}
			}
			file := of(doc)
			file.Diagnostics = append(file.Diagnostics, newDiagnostic(doc, problem))
		}
	}
	return byURI
}

func newDiagnostic(doc *document, problem result.Problem) diagnostic {
	d := diagnostic{
		Range: doc.rangeOf(doc.spanOf(problem.Location)), Severity: severityWarning,
		Source: "verify", Message: problem.Message + ". " + problem.Detail,
	}
	if problem.Severity == result.SeverityError {
		d.Severity = severityError
	}
	return d
}

// publish clears what no longer holds before it sends the rest, since two URIs may spell the same file.
func (s *server) publish(byURI map[string]*diagnosticsParams) {
	const method = "textDocument/publishDiagnostics"
	for _, uri := range slices.Sorted(maps.Keys(s.published)) {
		if byURI[uri] == nil {
			s.conn.notify(method, diagnosticsParams{URI: uri, Diagnostics: []diagnostic{}})
		}
	}
	s.published = map[string]bool{}
	for _, uri := range slices.Sorted(maps.Keys(byURI)) {
		s.conn.notify(method, byURI[uri])
		s.published[uri] = true
	}
}
