package dsl

import (
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A ParseCache lets one version of a configuration after another be read and loaded, with only
// the blocks that changed parsed again. The zero value is ready. It is not safe for concurrent use.
type ParseCache struct {
	// files holds, for the last version of each file, those of its sections that have no syntax error.
	files map[string]sectionsByText
}

type sectionsByText map[string][]*cachedSection

// A cachedSection is a syntax tree that can be moved up or down in its file.
type cachedSection struct {
	body  *hclsyntax.Body
	start hcl.Pos
	// positions and steps are all the places in the tree that hold a position.
	positions []*hcl.Pos
	steps     []*hcl.Traverser
}

// parse is [syntaxReader.parseEach], for the sections that the file did not have before.
func (c *ParseCache) parse(r syntaxReader, sections []section) []parsedText {
	old, kept := c.files[r.name], make(sectionsByText, len(sections))
	parts := make([]parsedText, len(sections))
	var missing []section
	for i, s := range sections {
		text := string(r.textOf(s))
		if alike := old[text]; len(alike) > len(kept[text]) {
			cached := alike[len(kept[text])]
			cached.moveTo(s.start)
			parts[i].body, kept[text] = cached.body, append(kept[text], cached)
		} else {
			missing = append(missing, s)
		}
	}
	fresh := r.parseEach(missing)
	for i, s := range sections {
		if parts[i].body != nil {
			continue
		}
		if parts[i], fresh = fresh[0], fresh[1:]; !parts[i].isBroken() {
			text := string(r.textOf(s))
			kept[text] = append(kept[text], newCachedSection(parts[i].body, s.start))
		}
	}
	if c.files == nil {
		c.files = map[string]sectionsByText{}
	}
	c.files[r.name] = kept
	return parts
}

func newCachedSection(body *hclsyntax.Body, start hcl.Pos) *cachedSection {
	s := &cachedSection{body: body, start: start}
	s.findPositions(reflect.ValueOf(body), map[*hclsyntax.AnonSymbolExpr]bool{})
	return s
}

// findPositions uses reflection so that it misses no field of any kind of node.
func (s *cachedSection) findPositions(v reflect.Value, seen map[*hclsyntax.AnonSymbolExpr]bool) {
	if !v.IsValid() || !v.CanInterface() {
		return
	}
	switch {
	case v.Type() == reflect.TypeFor[hcl.Pos]():
		pos, _ := reflect.TypeAssert[*hcl.Pos](v.Addr())
		s.positions = append(s.positions, pos)
	case v.Type() == reflect.TypeFor[hcl.Traverser]():
		step, _ := reflect.TypeAssert[*hcl.Traverser](v.Addr())
		s.steps = append(s.steps, step)
	case v.Kind() == reflect.Pointer, v.Kind() == reflect.Interface:
		// The item of a splat is the one node that a tree holds twice.
		if item, ok := reflect.TypeAssert[*hclsyntax.AnonSymbolExpr](v); ok && v.Kind() == reflect.Pointer {
			if seen[item] {
				return
			}
			seen[item] = true
		}
		s.findPositions(v.Elem(), seen)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			s.findPositions(v.Field(i), seen)
		}
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Map:
		for _, element := range v.Seq2() {
			s.findPositions(element, seen)
		}
	}
}

// moveTo changes no column, since a section is whole lines.
func (s *cachedSection) moveTo(start hcl.Pos) {
	if start == s.start {
		return
	}
	by := shift{lines: start.Line - s.start.Line, bytes: start.Byte - s.start.Byte}
	s.start = start
	for _, pos := range s.positions {
		*pos = by.pos(*pos)
	}
	for _, step := range s.steps {
		*step = by.step(*step)
	}
}

type shift struct{ lines, bytes int }

func (by shift) pos(p hcl.Pos) hcl.Pos {
	if p == (hcl.Pos{}) {
		return p
	}
	return hcl.Pos{Line: p.Line + by.lines, Column: p.Column, Byte: p.Byte + by.bytes}
}

func (by shift) step(step hcl.Traverser) hcl.Traverser {
	at := step.SourceRange()
	at.Start, at.End = by.pos(at.Start), by.pos(at.End)
	switch s := step.(type) {
	case hcl.TraverseRoot:
		return hcl.TraverseRoot{Name: s.Name, SrcRange: at}
	case hcl.TraverseAttr:
		return hcl.TraverseAttr{Name: s.Name, SrcRange: at}
	case hcl.TraverseIndex:
		return hcl.TraverseIndex{Key: s.Key, SrcRange: at}
	}
	return step // The parser makes no other kind.
}
