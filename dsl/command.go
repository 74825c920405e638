package dsl

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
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

var commandFields = sync.OnceValue(func() fields[Command] {
	timeouts := "stage " + inCode(writeDuration(stageTimeout)) + ", in a preset " +
		inCode(writeDuration(presetTimeout)) + ", profile " + inCode(writeDuration(profileTimeout))
	return fields[Command]{
		bind("dir", folderType(), func(c *Command) *string { return &c.Dir },
			"the working folder, inside the project"),
		bind("command", argvType(), func(c *Command) *[]string { return &c.Argv },
			"the program and its arguments. No shell reads them; write `[\"sh\", \"-c\", \"...\"]` for one").required(),
		bind("env", envType(), func(c *Command) *map[string]string { return &c.Env },
			"environment variables to set"),
		bind("pass_env", appendingType("names", envNameType()), func(c *Command) *[]string { return &c.PassEnv },
			"environment variables to copy from the caller"),
		bind("secrets", secretsType(), func(c *Command) *[]Secret { return &c.Secrets },
			"the secrets that it is given, such as `[secret.npm]`"),
		bind("timeout", durationType(), func(c *Command) *time.Duration { return &c.Timeout },
			"how long it may run").ifAbsent(timeouts),
		bind("writes", globsType(), func(c *Command) *[]string { return &c.Writes },
			"files whose changes are copied to your folder"),
		bind("outputs", globsType(), func(c *Command) *[]string { return &c.Outputs },
			"files that last in the build tree, and never reach your folder"),
		bind("hide", globsType(), func(c *Command) *[]string { return &c.Hide },
			"files that are absent while it runs"),
		bind("reads", pathsType(), func(c *Command) *[]string { return &c.Reads },
			"extra paths that it may read: those outside the project, and ignored or secret files inside"),
		bind("caches", pathsType(), func(c *Command) *[]string { return &c.Caches },
			"folders on this machine that it may write, such as a download cache"),
		bind("sockets", pathsType(), func(c *Command) *[]string { return &c.Sockets },
			"Unix sockets that it may use"),
		bind("network", networkType(), func(c *Command) *Network { return &c.Network },
			"the hosts that it may reach; `true` allows all"),
		bind("loopback", boolType(), func(c *Command) *bool { return &c.Loopback },
			"lets it listen on local ports"),
		bind("staging", boolType(), func(c *Command) *bool { return &c.Staging },
			"`false` runs it in your folder itself, and not in a build tree"),
		bind("parser", parserNameType(), func(c *Command) *string { return &c.Parser },
			"the parser that reads its output"),
		bind("reports", reportsType(), func(c *Command) *[]Report { return &c.Reports },
			"the report files that it writes: a glob, or a list of globs, for each parser's name"),
	}
})

// commandAttributes describes what stages, profiles and the defaults block all take.
var commandAttributes = sync.OnceValue(func() []Attribute { return commandFields().describe(baseCommand()) })

func defaultsBlock() *Block {
	return &Block{
		Type: "defaults", Once: true, Meaning: "what stages and profiles have in common",
		Attributes: commandAttributes(), Blocks: []*Block{limitsBlock()},
	}
}

// baseCommand is what holds where neither a block nor the defaults say otherwise.
func baseCommand() Command {
	return Command{Dir: ".", Staging: true, Parser: "auto", Limits: baseLimits()}
}

// decodeCommand lays a block's attributes over c: a single value replaces, a
// map merges by key, and a list adds. The result shares no list or map with c.
func decodeCommand(b body, c Command) Command {
	if !b.charge(b.header, c.weight()) {
		return c
	}
	c.Argv, c.Network.Hosts = slices.Clone(c.Argv), slices.Clone(c.Network.Hosts)
	commandFields().decode(b, &c)
	limitsFields().decode(b.single("limits"), &c.Limits)
	return c
}

// decodeRunnable is decodeCommand for a block that must end up with a program and a timeout.
func decodeRunnable(b body, defaults Command, timeout time.Duration) Command {
	c := decodeCommand(b, defaults)
	if c.Argv == nil && b.meter.overLimit == "" {
		b.missing("command", `["make", "test"]`)
	}
	c.Timeout = cmp.Or(c.Timeout, timeout)
	return c
}

// weight counts the elements that each command that inherits from c has to copy.
func (c Command) weight() int {
	return len(c.Argv) + len(c.Env) + len(c.PassEnv) + len(c.Secrets) + len(c.Writes) + len(c.Outputs) +
		len(c.Reads) + len(c.Caches) + len(c.Sockets) + len(c.Network.Hosts) + len(c.Hide) + len(c.Reports)
}

func argvType() valueType[[]string] {
	t := textsType()
	t.Example = `["make", "test"]`
	t.merge = func(b body, name string, argv []string) []string {
		if set(b, name, &argv, value.argv) && argv == nil {
			return []string{} // Wrong, but not missing.
		}
		return argv
	}
	return t
}

func (v value) argv() ([]string, bool) {
	if isString(v.Value) {
		return nil, v.invalid("Command written as a string", "No shell reads it, so write a list: %s = %s.",
			v.attribute, listForm(v.AsString()))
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

func envType() valueType[map[string]string] {
	return valueType[map[string]string]{
		Type:  Type{Name: "map", Example: `{ TZ = "UTC" }`, Merge: MergeByKey},
		merge: mergeEnv,
		write: func(env map[string]string) string { return writeMap(env, term) },
	}
}

// mergeEnv merges by name. A null takes away what the defaults set.
func mergeEnv(b body, attribute string, inherited map[string]string) map[string]string {
	env := maps.Clone(inherited)
	var entries []entry
	if set(b, attribute, &entries, value.entries) && env == nil {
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

func reportsType() valueType[[]Report] {
	t := Type{Name: "map", Example: `{ junit = "reports/*.xml" }`, RefersTo: "parser", Merge: MergeByKey}
	return valueType[[]Report]{Type: t, merge: mergeReports, write: func(reports []Report) string {
		globs := map[string][]string{}
		for _, r := range reports {
			globs[r.Parser] = append(globs[r.Parser], r.Glob)
		}
		return writeMap(globs, globsType().write)
	}}
}

// mergeReports merges by parser. Each has a glob, a list of them, or null for none.
func mergeReports(b body, attribute string, inherited []Report) []Report {
	reports := slices.Clone(inherited)
	var entries []entry
	set(b, attribute, &entries, value.entries)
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
