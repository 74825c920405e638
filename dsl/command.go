package dsl

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Command is what stages and profiles have in common. Globs are relative to the root.
type Command struct {
	Argv []string
	// Dir is clean, uses / and stays inside the root.
	Dir     string
	Env     map[string]string
	PassEnv []string
	Secrets []Secret
	Timeout time.Duration
	// Writes are copied from the build tree to the project.
	Writes []string
	// Outputs stay in the tree. Stored approvals are found by a command's JSON, so a new field leaves that as it was.
	Outputs []string `json:",omitempty"`
	// Reads, Caches and Sockets are paths: absolute, from ~, or from the root.
	Reads, Caches, Sockets []string
	Network                Network
	Loopback               bool
	// Staging is false for a command that must write to the project directly.
	Staging bool
	Hide    []string
	// Parser names a built-in parser, or one of [Config.Parsers].
	Parser string
	// Reports are sorted by parser.
	Reports []Report
	Limits  Limits
}

// A Report is a glob of files that a command writes, and their parser.
type Report struct {
	Parser, Glob string
}

var commandSchema = schema{
	attributes: []string{
		"command", "dir", "env", "pass_env", "secrets", "timeout", "writes", "outputs", "reads", "caches",
		"network", "loopback", "sockets", "staging", "hide", "parser", "reports",
	},
	blocks: []string{"limits"},
}

// baseCommand is what holds where neither a block nor the defaults say otherwise.
func baseCommand() Command {
	return Command{Dir: ".", Staging: true, Parser: "auto", Limits: baseLimits()}
}

// decodeCommand lays a block's attributes over c: a single value replaces, a
// map merges by key, and a list adds. The result shares no list or map with c.
func decodeCommand(b body, c Command) Command {
	if !b.afford(b.header, c.weight()) {
		return c
	}
	c.Argv, c.Network.Hosts = slices.Clone(c.Argv), slices.Clone(c.Network.Hosts)
	if set(b, "command", &c.Argv, value.argv) && c.Argv == nil {
		c.Argv = []string{} // Wrong, but not missing.
	}
	set(b, "dir", &c.Dir, value.folder)
	set(b, "timeout", &c.Timeout, value.duration)
	set(b, "network", &c.Network, value.network)
	set(b, "loopback", &c.Loopback, value.boolean)
	set(b, "staging", &c.Staging, value.boolean)
	set(b, "parser", &c.Parser, value.parserName)

	extend(b, "pass_env", &c.PassEnv, value.envName)
	extend(b, "secrets", &c.Secrets, value.secret)
	extend(b, "writes", &c.Writes, value.glob)
	extend(b, "outputs", &c.Outputs, value.glob)
	extend(b, "hide", &c.Hide, value.glob)
	extend(b, "reads", &c.Reads, value.hostPath)
	extend(b, "caches", &c.Caches, value.hostPath)
	extend(b, "sockets", &c.Sockets, value.hostPath)

	c.Env = decodeEnv(b, c.Env)
	c.Reports = decodeReports(b, c.Reports)
	c.Limits = decodeLimitsBlock(b.single("limits", limitsSchema), c.Limits)
	return c
}

// decodeRunnable is decodeCommand for a block that must end up with a program and a timeout.
func decodeRunnable(b body, defaults Command, timeout time.Duration) Command {
	c := decodeCommand(b, defaults)
	if c.Argv == nil && b.meter.excess == "" {
		b.missing("command", `["make", "test"]`)
	}
	c.Timeout = cmp.Or(c.Timeout, timeout)
	return c
}

// weight counts the elements that each heir of c has to copy.
func (c Command) weight() int {
	return len(c.Argv) + len(c.Env) + len(c.PassEnv) + len(c.Secrets) + len(c.Writes) + len(c.Outputs) +
		len(c.Reads) + len(c.Caches) + len(c.Sockets) + len(c.Network.Hosts) + len(c.Hide) + len(c.Reports)
}

func (v value) argv() ([]string, bool) {
	if isString(v.Value) {
		return nil, v.invalid("Command written as a string", "No shell reads it, so write a list: %s = %s.", v.attribute, listForm(v.AsString()))
	}
	argv, ok := listOf(value.text)(v)
	if ok && (len(argv) == 0 || strings.TrimSpace(argv[0]) == "") {
		return nil, v.invalid("Empty command", `The list must start with a program, as in ["make", "test"].`)
	}
	return argv, ok
}

// listForm writes a command line as a list. One that needs a shell is given one.
func listForm(line string) string {
	words := strings.Fields(line)
	switch {
	case len(words) == 0:
		words = []string{"make", "test"}
	case strings.ContainsAny(strings.TrimSpace(line), "|&;<>()$`\\\"'*?~\n") || strings.Contains(words[0], "="):
		words = []string{"sh", "-c", line}
	}
	list := make([]cty.Value, len(words))
	for i, word := range words {
		list[i] = cty.StringVal(word)
	}
	return string(hclwrite.TokensForValue(cty.ListVal(list)).Bytes())
}

// decodeEnv merges by name. A null takes away what the defaults set.
func decodeEnv(b body, inherited map[string]string) map[string]string {
	env := maps.Clone(inherited)
	var entries []entry
	if set(b, "env", &entries, value.entries) && env == nil {
		env = map[string]string{}
	}
	for _, e := range entries {
		name, _ := e.key.envName()
		if e.value.IsNull() {
			delete(env, name)
		} else {
			env[name], _ = e.value.text()
		}
	}
	return env
}

// decodeReports merges by parser. Each has a glob, a list of them, or null for none.
func decodeReports(b body, inherited []Report) []Report {
	reports := slices.Clone(inherited)
	var entries []entry
	set(b, "reports", &entries, value.entries)
	for _, e := range entries {
		parser, _ := e.key.parserName()
		reports = slices.DeleteFunc(reports, func(r Report) bool { return r.Parser == parser })
		globs := []value{e.value}
		if isList(e.value.Value) {
			globs, _ = e.value.elements()
		}
		for _, v := range globs {
			if !v.IsNull() {
				pattern, _ := v.glob()
				reports = append(reports, Report{Parser: parser, Glob: pattern})
			}
		}
	}
	slices.SortStableFunc(reports, func(a, b Report) int { return cmp.Compare(a.Parser, b.Parser) })
	return unique(reports)
}
