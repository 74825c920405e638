package lsp

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/verify/dsl"
	"example.com/verify/internal/testenv"
)

// realFiles returns this repository's own HCL.
func realFiles(t *testing.T) []string {
	var texts []string
	for _, pattern := range []string{
		"verify*.hcl", "examples/*/verify*.hcl", "dsl/testdata/*/*.hcl", "internal/catalogs/*.hcl",
		"verifiers/stacks/*/*.hcl",
	} {
		paths, _ := filepath.Glob("../../../" + pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts = append(texts, string(text))
		}
	}
	if len(texts) < 20 {
		t.Fatalf("only %d files were found", len(texts))
	}
	return texts
}

// halfType cuts a text short, or drops or adds a little, and marks the place of the last change.
func halfType(t *rapid.T, text string) string {
	typed := rapid.SampledFrom(append(strings.Fields(
		`{ } [ ] ( ) " ${ %{ <<T /* */ # = . , \ 𐐀 é stage. stage[" var. each. local. file(" use stage limits`),
		"\n", "\r\n", "\r", " ", "\x00", byteOrderMark, `use "./checks/proto" {`, `use "go" {`))
	runes, at := []rune(rapid.SampledFrom(asSaved(text)).Draw(t, "text")), 0
	for range rapid.IntRange(1, 3).Draw(t, "changes") {
		// Small numbers are drawn most often, so they are spread over the text.
		at = int(rapid.Uint32().Draw(t, "place")) * 7919 % (len(runes) + 1)
		before, after := string(runes[:at]), runes[at:]
		switch rapid.IntRange(0, 2).Draw(t, "change") {
		case 0:
			after = nil
		case 1:
			after = after[min(len(after), rapid.IntRange(1, 20).Draw(t, "dropped")):]
		case 2:
			before += typed.Draw(t, "typed")
		}
		runes, at = append([]rune(before), after...), len([]rune(before))
	}
	return string(runes[:at]) + caret + string(runes[at:])
}

func (r textRange) holds(inner textRange) bool {
	inOrder := func(a, b position) bool { return a.Line < b.Line || a.Line == b.Line && a.Character <= b.Character }
	return inOrder(r.Start, inner.Start) && inOrder(inner.Start, inner.End) && inOrder(inner.End, r.End)
}

func checkSymbols(t *rapid.T, within textRange, symbols []documentSymbol) {
	for _, symbol := range symbols {
		if !within.holds(symbol.Range) || !symbol.Range.holds(symbol.SelectionRange) || symbol.Name == "" {
			t.Fatalf("%+v does not fit in %v", symbol, within)
		}
		checkSymbols(t, symbol.Range, symbol.Children)
	}
}

func TestHalfTypedHCLIsAnsweredWithinTheProtocol(t *testing.T) {
	e, texts := newEditor(t, shop), realFiles(t)
	testenv.Check(t, func(t *rapid.T) {
		e.t = t
		name := rapid.SampledFrom([]string{"verify.hcl", "checks/proto/main.hcl"}).Draw(t, "file")
		original := rapid.SampledFrom(texts).Draw(t, "original")
		for range 5 {
			e.askEverything(t, name, e.edit(name, halfType(t, original)))
		}
		e.close(name)
	})
}

func (e *editor) askEverything(t *rapid.T, name string, at positionParams) {
	doc := e.text(name)
	whole := doc.rangeOf(span{0, len(doc.text)})
	for _, item := range ask[[]completionItem](e, "textDocument/completion", at) {
		if r := item.TextEdit.Range; r.Start.Line != r.End.Line || !r.holds(textRange{at.Position, at.Position}) {
			t.Fatalf("%+v is not on the cursor's line at %v", item, at.Position)
		}
	}
	for _, d := range e.shown[name] {
		if !whole.holds(d.Range) {
			t.Fatalf("%+v is outside the text", d)
		}
	}
	ask[*hover](e, "textDocument/hover", at)
	ask[[]location](e, "textDocument/definition", at)
	checkSymbols(t, whole, ask[[]documentSymbol](e, "textDocument/documentSymbol", at))

	formatted := apply(doc.text, ask[[]textEdit](e, "textDocument/formatting", at)...)
	want, err := dsl.Format(dsl.Source{Text: []byte(doc.text)})
	if errors.As(err, new(*dsl.Error)) {
		want = []byte(doc.text)
	}
	equal(t, strings.ReplaceAll(formatted, "\r\n", "\n"), strings.ReplaceAll(string(want), "\r\n", "\n"))
}
