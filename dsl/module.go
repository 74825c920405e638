package dsl

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// A module is a set of files that share their names: the project's own, a
// folder that a use block names, a stack or a catalog.
type module struct {
	*loader
	// schema describes the top level of its files.
	schema *Block
	// name and folder are set for a module that a use block names, and stack if it is built in.
	name, folder string
	stack        *Stack
	// use is the one that is being evaluated, or nil. applied is set once one has been.
	use       *use
	applied   bool
	functions map[string]function.Function

	// blocks holds the top-level blocks by type, in the order of declaration.
	blocks map[string][]*hclsyntax.Block
	// stagesAndUses holds the blocks of those two types, in the order of declaration.
	stagesAndUses []*hclsyntax.Block
	versions      []*hclsyntax.Attribute
	// names holds what an expression may refer to, by the root of the reference.
	names map[string]*namespace
	// prepared holds each attribute that has been through [module.prepare].
	prepared map[*hclsyntax.Attribute]*expression
	// openStages holds what [module.openStage] has opened, and facts what a detector gave the last use.
	openStages map[*hclsyntax.Block]body
	facts      map[string]fact

	// partial is set when a file could not be read, so that any name may be
	// declared there. inRefusedBlocks holds the names in blocks that were refused.
	partial         bool
	inRefusedBlocks map[string]bool
}

// A namespace holds the variables, the locals, the stages or the secrets.
type namespace struct {
	kind   string
	order  []string
	values map[string]cty.Value
}

// declare adds a name, whose value is unknown until it is evaluated.
func (n *namespace) declare(name string) {
	if !n.has(name) {
		n.order = append(n.order, name)
		n.values[name] = cty.DynamicVal
	}
}

func (n *namespace) has(name string) bool {
	_, ok := n.values[name]
	return ok
}

func (l *loader) newModule(sources []Source, schema *Block) *module {
	m := &module{
		loader:          l,
		schema:          schema,
		blocks:          map[string][]*hclsyntax.Block{},
		names:           map[string]*namespace{},
		prepared:        map[*hclsyntax.Attribute]*expression{},
		openStages:      map[*hclsyntax.Block]body{},
		facts:           map[string]fact{},
		inRefusedBlocks: map[string]bool{},
	}
	m.functions = m.newFunctions()
	size := 0
	for _, src := range sources {
		size += min(len(src.Text), MaxFileSize)
		if size > maxTotalSize {
			m.report(wholeFile(src.Name), "Configuration too large",
				"The HCL files may hold %d MiB together, and pass that with this one. "+
					"Use for_each for stages that are alike.", maxTotalSize>>20)
			m.partial = true
			break
		}
		m.addSource(src)
	}
	kinds := map[string]string{"var": "variable", "local": "local", "stage": "stage", "secret": "secret"}
	for root, kind := range kinds {
		m.names[root] = &namespace{kind: kind, values: map[string]cty.Value{}}
		for _, block := range m.blocks[kind] {
			m.names[root].declare(block.Labels[0])
		}
	}
	if schema == moduleFile() {
		m.names["var"].declare(dirVariable)
	}
	return m
}

func (m *module) addSource(src Source) {
	parsed, whole := m.parse(src, m.opts.ParseCache)
	if parsed != nil && parsed.Attributes["version"] != nil {
		m.versions = append(m.versions, parsed.Attributes["version"])
	}
	if !whole {
		m.partial = true
		return
	}
	top := scope{module: m}.open(parsed, hcl.Range{}, m.schema)
	for kind, blocks := range top.blocks {
		m.blocks[kind] = append(m.blocks[kind], blocks...)
	}
	m.stagesAndUses = append(m.stagesAndUses, slices.SortedFunc(
		slices.Values(slices.Concat(top.blocks["stage"], top.blocks["use"])),
		func(a, b *hclsyntax.Block) int { return cmp.Compare(a.TypeRange.Start.Byte, b.TypeRange.Start.Byte) },
	)...)
	for _, block := range top.refused {
		for _, name := range slices.Concat(block.Labels, sortedKeys(block.Body.Attributes)) {
			m.inRefusedBlocks[name] = true
		}
	}
	m.partial = m.partial || top.miswritten["locals"] && parsed.Attributes["locals"] != nil
}

// undeclared reports a name that no block declares, unless an earlier mistake may be why.
func (m *module) undeclared(at hcl.Range, kind, name string, candidates []string) {
	if !m.partial && !m.inRefusedBlocks[name] {
		m.unknown(at, kind, name, candidates)
	}
}

// named returns the top-level blocks of a type that takes a name.
func (m *module) named(kind string) []*hclsyntax.Block {
	m.checkUnique(m.blocks[kind])
	return m.blocks[kind]
}

// single returns the body of a top-level block that may appear once, or an empty one.
func (m *module) single(kind string) body { return m.topLevel().single(kind) }

func (m *module) openBlock(block *hclsyntax.Block) body { return m.topLevel().openBlock(block) }

// topLevel returns the blocks of all its files as one body.
func (m *module) topLevel() body {
	return body{scope: scope{module: m}, schema: m.schema, blocks: m.blocks}
}

func isName(name string) bool {
	unsafe := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("_-.:", r)
	}
	return name != "" && len(name) <= maxNameLength && !strings.ContainsFunc(name, unsafe) &&
		!strings.ContainsAny(name[:1], "-.:")
}

// dir returns the folder from which the module's paths are read.
func (m *module) dir() string {
	if m.use == nil {
		return "."
	}
	return m.use.dir
}

// checkName reports a label that would need quotes, or be read as an option, on a command line.
func (m *module) checkName(block *hclsyntax.Block) {
	if !isName(block.Labels[0]) {
		m.report(block.LabelRanges[0], "Invalid "+block.Type+" name",
			`A name starts with a letter, a digit or "_", may go on with "-", "." and ":" too, `+
				`and has at most %d bytes.`, maxNameLength)
	}
}
