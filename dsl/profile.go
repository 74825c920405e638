package dsl

import (
	"slices"
	"sync"
	"time"

	"example.com/verify/result"
)

// A Profile is one command that a model may request.
type Profile struct {
	Name, Description string
	// Catalog is empty for a profile of the project's own.
	Catalog  string
	Declared result.Location
	Command
	// Risk is empty when it is to be inferred from the command.
	Risk             result.Risk
	Line             []string
	Options          []Option
	Operands         []Operand
	Accepts, Rejects []Example
	// OperandsFirst puts the operands before the options, as find wants them.
	OperandsFirst bool
	// Answers holds the exit statuses besides zero that are no failure, with their meanings.
	Answers map[int]string
}

// An Example is a list of arguments that a profile must accept, or reject.
type Example struct {
	Args     []string
	Declared result.Location
}

const profileTimeout = time.Minute

var profileFields = sync.OnceValue(func() fields[Profile] {
	example := valueType[Example]{Type: Type{Example: `["-v", "src"]`}, read: value.example}
	examples := listType("lists of strings", example)
	answers := valueType[map[int]string]{Type: Type{Name: "map", Example: `{ 1 = "no match" }`}, read: value.answers}
	return fields[Profile]{
		bind("description", textType(), func(p *Profile) *string { return &p.Description },
			"what a model reads when it chooses"),
		bind("risk", riskType(), func(p *Profile) *result.Risk { return &p.Risk },
			"the risk by which the policy decides").ifAbsent("inferred from the command"),
		bind("line", argvType(), func(p *Profile) *[]string { return &p.Line },
			"a command line that starts with these words goes to this profile. The longest match wins"),
		unbound[Profile]("flags", Type{Name: "strings", Example: `["--quiet -q", "-v"]`},
			"options that take no value. Each entry holds the names of one, as in `\"--quiet -q\"`; "+
				"the program gets the first"),
		unbound[Profile]("options", Type{Name: "map", Example: `{ "--max-count -n" = "\\d+" }`},
			"options that take a value, as in `{ \"--max-count -n\" = \"\\\\d+\" }`. A request may put it after `=` "+
				"or in the next argument; the program gets `--max-count=5`, or `-n 5` if the first name has one dash"),
		bind("operands_first", boolType(), func(p *Profile) *bool { return &p.OperandsFirst },
			"the operands come before the options, as `find` wants them"),
		bind("answers", answers, func(p *Profile) *map[int]string { return &p.Answers },
			"exit statuses that are no failure, with their messages, as in `{ 1 = \"nothing matched\" }`"),
		bind("accepts", examples, func(p *Profile) *[]Example { return &p.Accepts },
			"arguments that it must accept, which `verify check` tries"),
		bind("rejects", examples, func(p *Profile) *[]Example { return &p.Rejects },
			"arguments that it must refuse, which `verify check` tries"),
	}
})

func profileBlock() *Block {
	return &Block{
		Type: "profile", Named: true, Meaning: "a command that a model may request",
		Attributes: slices.Concat(commandAttributes(), profileFields().describe(Profile{})),
		Blocks:     []*Block{optionBlock(), operandBlock(), limitsBlock()},
	}
}

func (m *module) decodeProfiles(defaults Command) []Profile {
	var profiles []Profile
	for _, block := range m.named("profile") {
		m.checkName(block)
		profiles = append(profiles, decodeProfileBlock(block.Labels[0], m.openBlock(block), defaults))
	}
	return profiles
}

func decodeProfileBlock(name string, b body, defaults Command) Profile {
	p := Profile{Name: name, Declared: b.locate(b.header), Command: decodeRunnable(b, defaults, profileTimeout)}
	profileFields().decode(b, &p)
	p.Options = decodeOptions(b)
	p.Operands = decodeOperands(b, p.Options)
	return p
}

func (v value) answers() (map[int]string, bool) {
	entries, ok := v.entries()
	answers := map[int]string{}
	for _, e := range entries {
		status, _ := between(1, 255)(e.key)
		answers[status], _ = e.value.text()
	}
	return answers, ok
}

func (v value) example() (Example, bool) {
	args, ok := listOf(value.text)(v)
	return Example{Args: args, Declared: v.locate(v.at())}, ok
}
