package dsl

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A schema lists what a body may hold.
type schema struct {
	attributes, blocks []string
}

func (s schema) with(other schema) schema {
	return schema{slices.Concat(s.attributes, other.attributes), slices.Concat(s.blocks, other.blocks)}
}

func takesName(blockType string) bool {
	switch blockType {
	case "variable", "stage", "use", "profile", "catalog", "secret", "parser", "option", "operand":
		return true
	}
	return false
}

// A body is the content of a block, less what its schema does not allow.
type body struct {
	scope
	header     hcl.Range
	attributes map[string]*hclsyntax.Attribute
	blocks     map[string][]*hclsyntax.Block
	refused    []*hclsyntax.Block
	// excused holds the names that were misspelt or written in the wrong form,
	// so that they are not reported as missing too.
	excused map[string]bool
}

func (s scope) openBlock(block *hclsyntax.Block, allowed schema) body {
	return s.open(block.Body, block.DefRange(), allowed)
}

func (s scope) open(content *hclsyntax.Body, header hcl.Range, allowed schema) body {
	b := body{
		scope:      s,
		header:     header,
		attributes: map[string]*hclsyntax.Attribute{},
		blocks:     map[string][]*hclsyntax.Block{},
		excused:    map[string]bool{},
	}
	for _, attr := range inOrder(content.Attributes) {
		if b.admitAttribute(attr, allowed) {
			b.attributes[attr.Name] = attr
		}
	}
	for _, block := range content.Blocks {
		if b.admitBlock(block, allowed) {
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

func (b body) admitAttribute(attr *hclsyntax.Attribute, allowed schema) bool {
	switch {
	case slices.Contains(allowed.attributes, attr.Name):
		return true
	case slices.Contains(allowed.blocks, attr.Name):
		b.excused[attr.Name] = true
		b.report(attr.NameRange, "Block written as an attribute", `Write it with no "=": %s.`, blockForm(attr.Name))
	default:
		b.refuse(attr.NameRange, "attribute", attr.Name, slices.Concat(allowed.attributes, allowed.blocks))
	}
	return false
}

func (b body) admitBlock(block *hclsyntax.Block, allowed schema) bool {
	switch {
	case slices.Contains(allowed.blocks, block.Type):
		return b.checkLabels(block)
	case slices.Contains(allowed.attributes, block.Type):
		b.excused[block.Type] = true
		b.report(block.TypeRange, "Attribute written as a block", `Write it with "=": %s = ...`, block.Type)
	default:
		b.refuse(block.TypeRange, "block", block.Type, slices.Concat(allowed.blocks, allowed.attributes))
	}
	return false
}

func (b body) refuse(at hcl.Range, kind, name string, candidates []string) {
	meant := closest(name, candidates)
	if meant == "" && slices.Contains(candidates, usualName(name)) {
		meant = usualName(name)
	}
	b.excused[meant] = true
	hint := b.suggest(cmp.Or(meant, name), candidates)
	if slices.Contains(limitsSchema.attributes, name) && slices.Contains(candidates, "limits") {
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

func (b body) checkLabels(block *hclsyntax.Block) bool {
	want := 0
	if takesName(block.Type) {
		want = 1
	}
	switch {
	case len(block.Labels) < want:
		b.report(block.TypeRange, "Missing name", "Write %s.", blockForm(block.Type))
	case len(block.Labels) > want:
		b.report(block.LabelRanges[want], "Unexpected label", "Write %s.", blockForm(block.Type))
	}
	return len(block.Labels) == want
}

func blockForm(blockType string) string {
	if takesName(blockType) {
		return blockType + ` "name" { ... }`
	}
	return blockType + " { ... }"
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
func (b body) single(kind string, allowed schema) body {
	blocks := b.blocks[kind]
	if len(blocks) == 0 {
		return body{scope: b.scope}
	}
	for _, block := range blocks[1:] {
		first := blocks[0].TypeRange
		b.report(block.TypeRange, "Duplicate "+kind+" block", "The first is at %s:%d. Merge them.", first.Filename, first.Start.Line)
	}
	return b.openBlock(blocks[0], allowed)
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

// missing reports an attribute that a block must have.
func (b body) missing(name, example string) {
	if !b.excused[name] {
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

// extend adds the elements of a list attribute to a copy of dst, without repeats.
func extend[T comparable](b body, name string, dst *[]T, read reader[T]) bool {
	var own []T
	present := set(b, name, &own, listOf(read))
	*dst = unique(slices.Concat(*dst, own))
	return present
}

// unique removes repeats in place, and keeps the order.
func unique[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}
