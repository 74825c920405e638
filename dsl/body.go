package dsl

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A body is the content of a block, less what its schema does not allow.
type body struct {
	scope
	schema     *Block
	header     hcl.Range
	attributes map[string]*hclsyntax.Attribute
	blocks     map[string][]*hclsyntax.Block
	refused    []*hclsyntax.Block
	// miswritten holds the names that were misspelt or written in the wrong form,
	// so that they are not reported as missing too.
	miswritten map[string]bool
}

// openBlock opens one of the blocks that b holds.
func (b body) openBlock(block *hclsyntax.Block) body {
	return b.openAs(block, b.schema.Block(block.Type))
}

func (s scope) openAs(block *hclsyntax.Block, schema *Block) body {
	return s.open(block.Body, block.DefRange(), schema)
}

func (s scope) open(content *hclsyntax.Body, header hcl.Range, schema *Block) body {
	b := body{
		scope:      s,
		schema:     schema,
		header:     header,
		attributes: map[string]*hclsyntax.Attribute{},
		blocks:     map[string][]*hclsyntax.Block{},
		miswritten: map[string]bool{},
	}
	for _, attr := range inOrder(content.Attributes) {
		if b.acceptAttribute(attr) {
			b.attributes[attr.Name] = attr
		}
	}
	for _, block := range content.Blocks {
		if b.acceptBlock(block) {
			b.blocks[block.Type] = append(b.blocks[block.Type], block)
		} else {
			b.refused = append(b.refused, block)
		}
	}
	return b
}

func inOrder(attributes hclsyntax.Attributes) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hclsyntax.Attribute) int {
		return cmp.Compare(a.NameRange.Start.Byte, b.NameRange.Start.Byte)
	})
}

func (b body) acceptAttribute(attr *hclsyntax.Attribute) bool {
	if _, ok := b.schema.Attribute(attr.Name); ok {
		return true
	}
	if block := b.schema.Block(attr.Name); block != nil {
		b.miswritten[attr.Name] = true
		b.report(attr.NameRange, "Block written as an attribute", `Write it with no "=": %s.`, block.Form())
		return false
	}
	b.refuse(attr.NameRange, "attribute", attr.Name, slices.Concat(b.schema.attributeNames(), b.schema.blockTypes()))
	return false
}

func (b body) acceptBlock(block *hclsyntax.Block) bool {
	if schema := b.schema.Block(block.Type); schema != nil {
		return b.checkLabels(block, schema)
	}
	if _, ok := b.schema.Attribute(block.Type); ok {
		b.miswritten[block.Type] = true
		b.report(block.TypeRange, "Attribute written as a block", `Write it with "=": %s = ...`, block.Type)
		return false
	}
	b.refuse(block.TypeRange, "block", block.Type, slices.Concat(b.schema.blockTypes(), b.schema.attributeNames()))
	return false
}

func (b body) refuse(at hcl.Range, kind, name string, candidates []string) {
	meant := closest(name, candidates)
	if meant == "" && slices.Contains(candidates, usualName(name)) {
		meant = usualName(name)
	}
	b.miswritten[meant] = true
	hint := b.suggest(cmp.Or(meant, name), candidates)
	if limits := b.schema.Block("limits"); limits != nil && slices.Contains(limits.attributeNames(), name) {
		hint = " It belongs in a limits block."
	}
	b.report(at, "Unknown "+kind, "No %s named %q is expected here.%s", kind, name, hint)
}

// usualName returns our word for one that other tools use.
func usualName(name string) string {
	switch name {
	case "depends_on", "deps", "dependencies", "after", "requires":
		return "needs"
	case "cmd", "run", "script", "argv":
		return "command"
	case "cwd", "workdir", "working_directory":
		return "dir"
	case "environment":
		return "env"
	case "module", "stack", "include", "import":
		return "use"
	case "args":
		return "extra_args"
	case "task", "job", "step":
		return "stage"
	}
	return ""
}

func (b body) checkLabels(block *hclsyntax.Block, schema *Block) bool {
	want := 0
	if schema.Named {
		want = 1
	}
	switch {
	case len(block.Labels) < want:
		b.report(block.TypeRange, "Missing name", "Write %s.", schema.Form())
	case len(block.Labels) > want:
		b.report(block.LabelRanges[want], "Unexpected label", "Write %s.", schema.Form())
	}
	return len(block.Labels) == want
}

// checkUnique reports each block that has the name of an earlier one.
func (r *reporter) checkUnique(blocks []*hclsyntax.Block) {
	first := map[string]hcl.Range{}
	for _, block := range blocks {
		if at, ok := first[block.Labels[0]]; ok {
			r.duplicate(block.Type, block.LabelRanges[0], at)
		} else {
			first[block.Labels[0]] = block.LabelRanges[0]
		}
	}
}

// single returns the body of a block that may appear once, or an empty one.
func (b body) single(kind string) body {
	blocks := b.blocks[kind]
	if len(blocks) == 0 {
		return body{scope: b.scope}
	}
	first := blocks[0].TypeRange
	for _, block := range blocks[1:] {
		b.report(block.TypeRange, "Duplicate "+kind+" block", "The first is at %s. Merge them.", fileAndLine(first))
	}
	return b.openBlock(blocks[0])
}

// get evaluates an attribute. One that is null counts as absent.
func (b body) get(name string) (value, bool) {
	attr, ok := b.attributes[name]
	if !ok {
		return value{}, false
	}
	v := b.evaluate(attr)
	return v, !v.IsNull()
}

func (b body) has(name string) bool {
	_, ok := b.get(name)
	return ok
}

// missing reports an attribute that a block must have.
func (b body) missing(name, example string) {
	if !b.miswritten[name] {
		b.report(b.header, "Missing "+name, "This block needs one, such as %s = %s.", name, example)
	}
}

// set reads an attribute into dst, and reports whether the body has it, right or wrong.
func set[T any](b body, name string, dst *T, read reader[T]) bool {
	v, present := b.get(name)
	if present {
		if got, ok := read(v); ok {
			*dst = got
		}
	}
	return present
}

// union returns a new list of the elements of both, without repeats.
func union[T comparable](a, b []T) []T { return unique(slices.Concat(a, b)) }

// unique removes repeats in place, and keeps the order.
func unique[T comparable](list []T) []T {
	if len(list) < 2 {
		return list
	}
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}
