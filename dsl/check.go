package dsl

import (
	"maps"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"example.com/verify/result"
)

// A Check is one command that a detector found. A stage block of a built-in
// module with `checks = var.NAME` makes a stage of each, in which each.value is
// the check, and stage.OTHER[each.key] is another block's stage for the same one.
// A stack may embed it in a struct with fields of its own.
type Check struct {
	// Variant tells it from the other checks of its block and folder: "race" in go-test-race.
	Variant string
	// Dir is where it runs, relative to the folder of the use. It is part of the stage's name.
	Dir string
	// Command is the stage's command, unless the block has one.
	Command []string
	// ArgsAfter goes between the command and any extra_args, as "--" does for a script of npm's.
	ArgsAfter string
	// Env is laid over the block's env.
	Env      map[string]string
	Advisory bool
	// Source is where the project's own files name it, if they do.
	Source result.Location
}

// A checkValue is a [Check] as the loader has read it back from a variable.
type checkValue struct {
	Check
	value cty.Value
}

func (v value) check() (checkValue, bool) {
	c := checkValue{value: v.Value}
	if !isMap(v.Value) {
		return c, v.expected("a check")
	}
	readField(v, "variant", &c.Variant, value.text)
	readField(v, "dir", &c.Dir, value.text)
	readField(v, "command", &c.Command, listOf(value.text))
	readField(v, "args_after", &c.ArgsAfter, value.text)
	readField(v, "advisory", &c.Advisory, value.boolean)
	readField(v, "env", &c.Env, value.textMap)
	readField(v, "source", &c.Source, value.location)
	return c, true
}

// readField reads a field of an object into dst, if the object has it.
func readField[T any](v value, name string, dst *T, read reader[T]) {
	if hasAttribute(v.Value, name) {
		*dst, _ = read(v.part(v.GetAttr(name), v.expr))
	}
}

func (v value) textMap() (map[string]string, bool) {
	texts := map[string]string{}
	entries, ok := v.entries()
	for _, e := range entries {
		texts[e.key.AsString()], _ = e.value.text()
	}
	return texts, ok
}

func (v value) location() (at result.Location, ok bool) {
	readField(v, "path", &at.Path, value.text)
	readField(v, "line", &at.Line, atLeast(0))
	return at, true
}

// key tells the check from the others of its block.
func (c Check) key() string { return c.Variant + ":" + path.Clean(c.Dir) }

// label returns the label of the check's stage, given that of its block.
func (c Check) label(block string) string {
	if c.Variant == "" {
		return block
	}
	return block + "-" + c.Variant
}

// applyToDefaults returns the defaults with what the check sets and its block may replace.
func (c Check) applyToDefaults(defaults Command) Command {
	defaults.Dir = path.Join(defaults.Dir, c.Dir)
	if len(c.Command) > 0 {
		defaults.Argv = c.Command
	}
	return defaults
}

// applyToStage sets in a stage what the check says whatever its block does.
func (c Check) applyToStage(s *Stage) {
	s.Advisory = s.Advisory || c.Advisory
	if s.Env == nil && len(c.Env) > 0 {
		s.Env = map[string]string{}
	}
	maps.Copy(s.Env, c.Env)
}

// withArgs adds extra_args to a command, which is the check's own unless an override replaced it.
func (c Check) withArgs(argv, args []string) []string {
	if len(args) > 0 && c.ArgsAfter != "" && args[0] != c.ArgsAfter && slices.Equal(argv, c.Command) {
		return slices.Concat(argv, []string{c.ArgsAfter}, args)
	}
	return slices.Concat(argv, args)
}

// Base returns the check itself, for code that handles any struct that embeds one.
func (c *Check) Base() *Check { return c }
