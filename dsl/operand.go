package dsl

import (
	"regexp"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"example.com/verify/result"
)

// An Operand is a positional argument that a request may add. It is of one
// kind: a Pattern, a Path, a Revision or an Option.
type Operand struct {
	Name     string
	Declared result.Location
	// Pattern matches the whole argument.
	Pattern *regexp.Regexp
	// Path is a path in the project, which exists.
	Path bool
	// Revision is a revision or a range of git's, or REVISION:PATH.
	Revision bool
	// Option names the option whose value it is. It is not looked for if that option is given.
	Option             string
	Repeated, Required bool
	// Default stands in when the request gives none.
	Default []string

	// Pathspec is a Path as git takes it: it follows --, and need not exist.
	Pathspec bool
	// Searched means that the program reads the files in a folder that it is given.
	// Exclude is then put before the name of each file that it must pass over.
	Searched bool
	Exclude  string
}

// operandFields starts with the four attributes that give an operand its kind.
var operandFields = sync.OnceValue(func() fields[Operand] {
	return fields[Operand]{
		unbound[Operand]("pattern", patternType(value.wholePattern).Type, "it matches the whole argument"),
		unbound[Operand]("path", boolType().Type,
			"it is a file or folder of the project that exists, and is neither in `.git` nor secret"),
		unbound[Operand]("revision", boolType().Type, "it is a git revision or range, or `REVISION:PATH`"),
		unbound[Operand]("option", stringType("string", "-e", value.text).Type,
			"it stands for the value of this option, as grep's pattern does for `-e`. It is left out if the "+
				"option is given"),
		bind("required", boolType(), func(o *Operand) *bool { return &o.Required },
			"it must be given"),
		bind("repeated", boolType(), func(o *Operand) *bool { return &o.Repeated },
			"it may be given several times"),
		bind("default", textsType(), func(o *Operand) *[]string { return &o.Default },
			"the arguments that stand in when none is given"),
		bind("pathspec", boolType(), func(o *Operand) *bool { return &o.Pathspec },
			"the path follows `--`, which is always passed, and need not exist"),
		bind("searched", boolType(), func(o *Operand) *bool { return &o.Searched },
			"the program reads the files in a folder, so a folder that holds a hidden file is refused"),
		bind("exclude", textType(), func(o *Operand) *string { return &o.Exclude },
			"a prefix such as `\"--exclude=\"`, passed with the name of each hidden file, "+
				"so that no folder is refused"),
	}
})

func operandBlock() *Block {
	return &Block{
		Type: "operand", Named: true,
		Meaning:    "a positional argument that a request may add, in the order of the blocks",
		Attributes: operandFields().describe(Operand{}),
	}
}

func decodeOperands(b body, options []Option) []Operand {
	var operands []Operand
	b.checkUnique(b.blocks["operand"])
	for _, block := range b.blocks["operand"] {
		operands = append(operands, decodeOperandBlock(block, b.openBlock(block), options))
	}
	return operands
}

func decodeOperandBlock(block *hclsyntax.Block, b body, options []Option) Operand {
	b.checkName(block)
	o := Operand{Name: block.Labels[0], Declared: b.locate(b.header)}
	operandFields().decode(b, &o)
	o.Searched = o.Searched || o.Exclude != ""

	var kinds []string
	if set(b, "pattern", &o.Pattern, value.wholePattern) {
		kinds = append(kinds, "pattern")
	}
	if o.Path = b.isOn("path"); o.Path {
		kinds = append(kinds, "path")
	}
	if o.Revision = b.isOn("revision"); o.Revision {
		kinds = append(kinds, "revision")
	}
	if set(b, "option", &o.Option, optionWithValue(options)) {
		kinds = append(kinds, "option")
	}
	switch {
	case len(kinds) > 1 && b.attributes[kinds[1]] != nil:
		b.report(b.attributes[kinds[1]].NameRange, "Conflicting attributes",
			"An operand is either a %s or a %s. Remove one of them.", kinds[0], kinds[1])
	case len(kinds) == 0:
		b.missing("pattern", `"\\w+", or else path = true`)
	case !o.Path && (o.Pathspec || o.Searched):
		b.report(b.header, "Not a path", "Only an operand with path = true takes pathspec, searched or exclude.")
	}
	return o
}

// isOn reads a switch. One that is wrong counts as on, so that its mistake is the only one reported.
func (b body) isOn(name string) bool {
	v, ok := b.get(name)
	if !ok {
		return b.miswritten[name]
	}
	on, ok := v.boolean()
	return on || !ok
}

// optionWithValue reads any name of such an option, and gives its Name.
func optionWithValue(options []Option) reader[string] {
	return func(v value) (string, bool) {
		name, ok := v.text()
		for _, o := range options {
			if o.Value != nil && (o.Name == name || slices.Contains(o.Aliases, name)) {
				return o.Name, true
			}
		}
		return "", ok && v.invalid("Unknown option", "The profile has no option %q that takes a value.", name)
	}
}
