package node

import (
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
)

const downloadsFonts = "it downloads web fonts, and checks have no network"

// needsFonts reports whether a command builds an application that fetches its fonts as it is built.
func (w *workspace) needsFonts(c *declared.Check) bool {
	return slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
		dir, _ := w.root.Rel(leaf.Dir)
		f := w.root.Sub(dir)
		switch {
		case leaf.Is("next", "build"):
			sources := f.Matching("**/{layout,_app,_document,font,fonts}.{js,jsx,ts,tsx}")
			return strings.Contains(f.ReadAll(sources...), "next/font/google")
		case leaf.Is("vite", "build"), leaf.Is("vite-ssg", "build"):
			return strings.Contains(f.ReadAll(f.Matching("{uno,unocss}.config.*")...), "presetWebFonts(")
		}
		return false
	})
}
