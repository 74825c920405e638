package dsl

import (
	"slices"
	"strings"
	"sync"
)

// A Block describes a kind of block, or the top level of a file. The decoder, the language server and
// the tables of the manual all follow these descriptions. They are shared, so callers must not change them.
type Block struct {
	Type string
	// Meaning is a phrase in Markdown, as is that of an attribute.
	Meaning string
	// Named says that the block takes a label. Once says that its parent may hold only one.
	Named, Once bool
	Attributes  []Attribute
	Blocks      []*Block
}

// An Attribute describes one attribute of a block.
type Attribute struct {
	Name    string
	Type    Type
	Meaning string
	// Default says in Markdown what holds when the attribute is absent. It is empty if nothing does.
	Default  string
	Required bool
}

// A Type describes the values that an attribute takes.
type Type struct {
	// Name is the manual's word for it, such as "duration" or "globs".
	Name string
	// Example is a value, in HCL.
	Example string
	// Choices holds the keywords or the strings that it takes, in HCL, if they are a fixed set.
	Choices []string
	// RefersTo is the type of the blocks that its elements or keys name, if they name any.
	RefersTo string
	Merge    Merge
}

// String gives its name or, for a choice among strings, those strings in Markdown.
func (t Type) String() string {
	if t.Name != choiceName {
		return t.Name
	}
	return "`" + strings.Join(t.Choices, "`, `") + "`"
}

// Merge says how a value is combined with the one that its block inherits.
type Merge int

// The ways to combine two values.
const (
	Replace Merge = iota
	Append
	MergeByKey
)

// Attribute finds an attribute by its name.
func (b *Block) Attribute(name string) (Attribute, bool) {
	for i := range b.Attributes {
		if b.Attributes[i].Name == name {
			return b.Attributes[i], true
		}
	}
	return Attribute{}, false
}

// Block returns the description of a block that b may hold, or nil.
func (b *Block) Block(blockType string) *Block {
	for _, inner := range b.Blocks {
		if inner.Type == blockType {
			return inner
		}
	}
	return nil
}

// with returns a copy of b that takes more attributes, of any type.
func (b *Block) with(names ...string) *Block {
	wider := *b
	wider.Attributes = slices.Clone(b.Attributes)
	for _, name := range names {
		wider.Attributes = append(wider.Attributes, Attribute{Name: name})
	}
	return &wider
}

func (b *Block) attributeNames() []string {
	names := make([]string, len(b.Attributes))
	for i, attr := range b.Attributes {
		names[i] = attr.Name
	}
	return names
}

func (b *Block) blockTypes() []string {
	types := make([]string, len(b.Blocks))
	for i, inner := range b.Blocks {
		types[i] = inner.Type
	}
	return types
}

// Form shows how the block is written.
func (b *Block) Form() string {
	if b.Named {
		return b.Type + ` "name" { ... }`
	}
	return b.Type + " { ... }"
}

// ConfigFile describes verify.hcl and each verify.*.hcl.
func ConfigFile() *Block { return configFile() }

// ModuleFile describes the files of a module.
func ModuleFile() *Block { return moduleFile() }

var (
	configFile = sync.OnceValue(func() *Block {
		return fileOf(
			stageBlock(), useBlock(), profileBlock(), catalogBlock(), defaultsBlock(), variableBlock(), localsBlock(),
			budgetBlock(), policyBlock(), secretBlock(), parserBlock(), integrityBlock(), cacheBlock(),
		)
	})
	moduleFile = sync.OnceValue(func() *Block {
		return fileOf(append(sharedBlocks("stage", "use", "defaults", "variable", "locals", "parser"),
			moduleIntegrityBlock())...)
	})
	catalogFile = sync.OnceValue(func() *Block { return fileOf(sharedBlocks("locals", "profile")...) })
)

func fileOf(blocks ...*Block) *Block {
	return &Block{Attributes: []Attribute{versionAttribute()}, Blocks: blocks}
}

// sharedBlocks returns the blocks that another kind of file takes just as verify.hcl does.
func sharedBlocks(types ...string) []*Block {
	blocks := make([]*Block, len(types))
	for i, blockType := range types {
		blocks[i] = configFile().Block(blockType)
	}
	return blocks
}
