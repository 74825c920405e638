package dsl

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"example.com/verify/result"
)

// An Option is a flag that a request may add. A name that ends in = is joined
// to its value; otherwise the value, if any, is the next argument.
type Option struct {
	// Name is what the program is given.
	Name string
	// Aliases are what a request may write as well. Their value follows = or is the next argument.
	Aliases  []string
	Declared result.Location
	// Value matches the whole value. It is nil for an option that takes none.
	Value *regexp.Regexp
}

func optionBlock() *Block {
	return &Block{
		Type: "option", Named: true, Meaning: "an option that a request may add",
		Attributes: []Attribute{{
			Name: "value", Type: patternType(value.wholePattern).Type, Default: "it takes no value",
			Meaning: "it matches the whole value, which is joined to a name that ends in `=`, " +
				"or else is the next argument",
		}},
	}
}

// decodeOptions reads a profile's option blocks, and their short forms: the
// list flags and the map options, which locals can share among profiles.
func decodeOptions(b body) []Option {
	var options []Option
	set(b, "flags", &options, listOf(value.spellings))

	var entries []entry
	set(b, "options", &entries, value.entries)
	for _, e := range entries {
		o, _ := e.key.spellings()
		o.Value, _ = e.value.wholePattern()
		o.Aliases = append([]string{o.Name}, o.Aliases...)
		if strings.HasPrefix(o.Name, "--") {
			o.Name += "="
		}
		options = append(options, o)
	}

	b.checkUnique(b.blocks["option"])
	for _, block := range b.blocks["option"] {
		options = append(options, decodeOptionBlock(block, b.openBlock(block)))
	}
	return options
}

func decodeOptionBlock(block *hclsyntax.Block, b body) Option {
	o := Option{Name: block.Labels[0], Declared: b.locate(b.header)}
	if o.Name == "" || strings.ContainsFunc(o.Name, isBlank) {
		b.report(block.LabelRanges[0], "Invalid option name", `An option is one word, such as "-v" or "--max-count=".`)
	}
	if !set(b, "value", &o.Value, value.wholePattern) && strings.HasSuffix(o.Name, "=") {
		b.missing("value", `"\\w+"`)
	}
	return o
}

// spellings reads the names of one option, such as "--quiet -q".
func (v value) spellings() (Option, bool) {
	text, ok := v.text()
	if !ok {
		return Option{}, false
	}
	names := strings.Fields(text)
	if len(names) == 0 || strings.Contains(strings.Join(names, " ")+" ", "= ") {
		return Option{}, v.invalid("Invalid option name",
			`Write the names of one option, with no final =, such as "--max-count -n".`)
	}
	return Option{Name: names[0], Aliases: names[1:], Declared: v.locate(v.at())}, true
}
