package lsp

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"example.com/verify/dsl"
	"example.com/verify/internal/textfile"
)

// files holds the documents that the editor has open, by their paths or else their URIs. Their text takes the
// place of what is on disk.
type files map[string]*document

func keyOf(uri string) string { return cmp.Or(pathOf(uri), uri) }

func (f files) open(params documentParams) {
	opened := params.TextDocument
	doc := newDocument(opened.URI, opened.Text)
	doc.version = &opened.Version
	f[keyOf(opened.URI)] = doc
}

func (f files) change(params changeParams) {
	key := keyOf(params.TextDocument.URI)
	doc := f[key]
	if doc == nil {
		return
	}
	for _, change := range params.Changes {
		text := change.Text
		if at := change.Range; at != nil {
			start := doc.offset(at.Start)
			text = doc.text[:start] + text + doc.text[max(start, doc.offset(at.End)):]
		}
		doc = newDocument(doc.uri, text)
	}
	doc.version = &params.TextDocument.Version
	f[key] = doc
}

func (f files) close(params documentParams) { delete(f, keyOf(params.TextDocument.URI)) }

// sorted returns the open documents.
func (f files) sorted() []*document {
	return slices.SortedFunc(maps.Values(f), func(a, b *document) int { return cmp.Compare(a.uri, b.uri) })
}

func (f files) exists(path string) bool {
	info, err := os.Stat(path)
	return f[path] != nil || err == nil && info.Mode().IsRegular()
}

// read returns an open document, or else the file as an editor would show it, or nil.
func (f files) read(path string) *document {
	if doc := f[path]; doc != nil {
		return doc
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	var text []byte
	if info.Size() <= dsl.MaxFileSize {
		text, _ = os.ReadFile(path) // The check of its configuration reports a failure.
	}
	return newDocument(uriOf(path), string(textfile.TrimBOM(text)))
}

// readFolder returns the files of a folder whose names match.
func (f files) readFolder(dir string, match func(name string) bool) []*document {
	entries, _ := f.below(dir).ReadDir(".") // A folder that is not there has none.
	var docs []*document
	for _, entry := range entries {
		if !match(entry.Name()) {
			continue
		}
		if doc := f.read(filepath.Join(dir, entry.Name())); doc != nil {
			docs = append(docs, doc)
		}
	}
	return docs
}

// An overlay is a folder on disk, with the text of the open documents laid over it.
type overlay struct {
	disk    fs.FS
	unsaved fstest.MapFS
}

func (f files) below(dir string) overlay {
	o := overlay{disk: os.DirFS(dir), unsaved: fstest.MapFS{}}
	for _, doc := range f {
		if name, ok := relative(dir, doc.path); ok {
			o.unsaved[name] = &fstest.MapFile{Data: []byte(doc.text)}
		}
	}
	return o
}

// relative returns the name, with slashes, of a path within a folder.
func relative(dir, path string) (string, bool) {
	name, err := filepath.Rel(dir, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

func (o overlay) layerOf(name string) fs.FS {
	if o.unsaved[name] != nil {
		return o.unsaved
	}
	return o.disk
}

func (o overlay) Open(name string) (fs.File, error) { return o.layerOf(name).Open(name) }

func (o overlay) Stat(name string) (fs.FileInfo, error) { return fs.Stat(o.layerOf(name), name) }

// ReadDir includes the documents that have never been saved.
func (o overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	saved, err := fs.ReadDir(o.disk, name)
	unsaved, _ := o.unsaved.ReadDir(name)
	if len(unsaved) == 0 {
		return saved, err
	}
	byName := func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }
	entries := slices.Concat(unsaved, saved)
	slices.SortStableFunc(entries, byName)
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return byName(a, b) == 0 }), nil
}
