package dsl

import (
	"bytes"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"example.com/verify/internal/textfile"
)

// parse returns what could be read of a file, which may be nil, and whether
// that is all of it. The cache may be nil.
func (r *reporter) parse(src Source, cache *ParseCache) (parsed *hclsyntax.Body, whole bool) {
	if !r.checkSize(src) {
		return nil, false
	}
	text := textfile.Plain(src.Text)
	if !r.checkEncoding(src.Name, text) || !r.checkLineEnds(src.Name, text) {
		return nil, false
	}
	r.addFile(src.Name, text)
	file := syntaxReader{src.Name, text, cache}.parseFile()
	return file.body, r.checkSyntax(file.diags)
}

func (r *reporter) checkEncoding(name string, text []byte) bool {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return true
	}
	r.report(wholeFile(name), "File is not UTF-8",
		"It may be UTF-16, as Windows PowerShell writes it, or Latin-1. Save it as UTF-8.")
	return false
}

// checkLineEnds refuses a lone CR. An editor shows it as the end of a line, but
// HCL does not, so a comment would swallow the rest of the file.
func (r *reporter) checkLineEnds(name string, text []byte) bool {
	before, _, found := bytes.Cut(text, []byte("\r"))
	if found {
		r.report(wholeFile(name), "Carriage return without a line feed",
			"Line %d has a lone CR, which HCL does not take for the end of a line. "+
				"Save the file with LF or CRLF line ends.", 1+bytes.Count(before, []byte("\n")))
	}
	return !found
}

// checkSyntax reports up to the first error that loses the parser its place,
// since those that follow are mostly echoes of it.
func (r *reporter) checkSyntax(diags hcl.Diagnostics) bool {
	for _, diag := range diags {
		r.add(diag)
		if diag.Summary != "Attribute redefined" && diag.Summary != "Invalid escape sequence" {
			return false
		}
	}
	return true
}

// Format returns a file in the canonical layout, with the byte order mark and
// the line ends that it had. A file with a syntax error is an [*Error].
func Format(src Source) ([]byte, error) {
	r := newReporter()
	r.parse(src, nil)
	if err := r.err(); err != nil {
		return nil, err
	}
	text := hclwrite.Format(textfile.Plain(src.Text))
	if first, _, _ := bytes.Cut(src.Text, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return textfile.KeepBOM(src.Text, text), nil
}
