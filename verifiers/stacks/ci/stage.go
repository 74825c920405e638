package ci

import (
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

type facts struct {
	Fetches                                                []kit.Check
	Prepares, Builds, Lints, Types, Formats, Tests, Others []stage
}

type stage struct {
	kit.Check
	// Edits says that it fails if it rewrites a source, and MayEdit that CI takes no notice of that.
	Edits, MayEdit                bool
	PassFiles, OwnCheckout        bool
	Files, Reads, Caches, Outputs []string
}

func (f *facts) block(role declared.Role) *[]stage {
	return map[declared.Role]*[]stage{
		declared.RolePrepare: &f.Prepares, declared.RoleBuild: &f.Builds, declared.RoleLint: &f.Lints,
		declared.RoleTypes: &f.Types, declared.RoleFormat: &f.Formats, declared.RoleTest: &f.Tests,
		declared.RoleOther: &f.Others,
	}[role]
}

// stageFor makes the stage that runs a command as it is written.
func (p *Plan) stageFor(c *declared.Check) Step {
	step := Step{Check: c}
	s := stage{Check: kit.CheckOf(c, c.Dir, forSharedTree(c))}
	s.PassFiles, s.Files, s.Edits = c.Files != nil, c.Files, c.Edits
	s.Variant, s.Env = variantOf(c), map[string]string{}
	if c.Edits && c.Role == declared.RoleLint && !c.InHook && p.root.AllowsEdits() { // as with eslint --fix
		s.Edits, s.MayEdit = false, true
	}
	var folders []string
	if c.Fetch.Manager != "" {
		var bin string
		step.Fetch, bin = p.fetch(c, c.Fetch)
		s.Command, folders = c.Tool, []string{bin}
	} else if packages := p.pipPackages(c); packages.Names != nil {
		var bin string
		step.Fetch, bin = p.fetch(c, packages)
		folders = []string{bin}
	}
	// A Python tool of its own must not see the project's packages.
	if c.Fetch.Manager != "pip" && !p.root.RunsWithoutPackages(c) {
		step.Hosts = p.hostsOf(c)
	}
	for _, h := range step.Hosts {
		maps.Copy(s.Env, h.Env)
		s.Reads, s.Caches = kit.Union(s.Reads, h.Reads), kit.Union(s.Caches, h.Caches)
		if !c.Edits {
			s.Outputs = kit.Union(s.Outputs, kit.Globs(h.Folder.Dir, h.Outputs...))
		}
		programs := h.Path
		if h.PathFor != nil {
			programs = h.PathFor(c)
		}
		for _, folder := range programs {
			if !strings.HasPrefix(folder, "~/") {
				folder = h.Folder.Path(folder)
			}
			folders = append(folders, folder)
		}
	}
	maps.Copy(s.Env, c.Env)
	if c.Argv == nil {
		s.Command = showingFindings(c).Command()
	}
	// Once its job has made files, it may be there to check those.
	if job := p.jobOf(c); c.Fetch.Manager == "pip" || !job.isBuilt && job.lastChange == nil {
		s.Command = kit.SourcesOnly(c, s.Command)
	}
	if c.Is("ruff") {
		s.Env["RUFF_NO_CACHE"] = "true" // It would read the cache of another stage.
	}
	s.ArgsAfter = kit.ArgsSeparator(s.Command)
	s.Command = kit.WithPath(c.Dir, folders, s.Command)
	step.Label = string(c.Role) + "-" + p.addStage(c.Role, s)
	return step
}

// forSharedTree returns the words of a command, with any option that it needs among the files of other jobs.
func forSharedTree(c *declared.Check) []string {
	args := slices.Clone(c.Argv)
	switch {
	case args == nil:
	case c.Is("mkdir") && !slices.Contains(args, "-p"): // A stack may have made the folder.
		return slices.Insert(args, 1, "-p")
	case c.Is("coverage", "combine"): // It would remove the data that another job combines too.
		args = slices.DeleteFunc(args, func(arg string) bool { return kit.IsAmong("--keep --quiet -q", arg) })
		return slices.Insert(args, slices.Index(args, "combine")+1, "--keep")
	}
	return args
}

// emptyOutput matches the question whether a plain command prints nothing, as in test -z "$(gofmt -l .)".
var emptyOutput = kit.LazyRegexp(`((?:test|\[) -[zn] "?\$\((?:[^()#;&\\"'\n]|'[^'\n]*')+)\)`)

// showingFindings returns a linter's or a formatter's script, which now also prints the output that it asks about.
// Otherwise it would fail without a word.
func showingFindings(c *declared.Check) *declared.Check {
	shown := *c
	if c.Role.ReadsOnlySources() {
		shown.Script = emptyOutput().ReplaceAllString(c.Script, "$1 | tee -a /dev/stderr)")
	}
	return &shown
}

// addStage returns the variant that the stage has, or that an equal one had before.
func (p *Plan) addStage(role declared.Role, s stage) string {
	// Two hooks may differ in their files alone.
	whole, known, block := s.Check, p.known[role], p.facts.block(role)
	whole.Command = slices.Concat(s.Command, s.Files)
	kit.AddCheck(&known, whole)
	p.known[role] = known
	i := slices.IndexFunc(known, func(old kit.Check) bool {
		return old.Dir == s.Dir && slices.Equal(old.Command, whole.Command) && maps.Equal(old.Env, s.Env)
	})
	if i == len(*block) {
		*block = append(*block, s)
	}
	(*block)[i].Variant, (*block)[i].Advisory = known[i].Variant, known[i].Advisory
	return known[i].Variant
}

// hostsOf returns the builds whose tools a command uses. One that is not understood may use any.
func (p *Plan) hostsOf(c *declared.Check) []Host {
	var hosts []Host
	for _, leaf := range c.WithLeaves() {
		leaf = leaf.ForEachFile()
		for _, h := range p.near(leaf) {
			isSame := func(old Host) bool { return old.Stack == h.Stack && old.Folder.Dir == h.Folder.Dir }
			uses := h.Provides != nil && h.Provides(leaf) || slices.ContainsFunc(h.Tools, func(tool string) bool {
				return leaf.Is(tool)
			})
			isUnknown := leaf.Partial || leaf.Calls == nil && leaf.Tool != nil && !leaf.Is("sh") && !leaf.Is("bash") &&
				(strings.Contains(leaf.Tool[0], "/") || leaf.Role != declared.RolePrepare && !p.isProvided(leaf))
			if (uses || isUnknown || h.isNamedBy(leaf)) && !slices.ContainsFunc(hosts, isSame) {
				hosts = append(hosts, h)
			}
		}
	}
	return hosts
}

// isNamedBy reports whether a command names a file that the host's fetch installs, as one in node_modules.
func (h Host) isNamedBy(c *declared.Check) bool {
	return slices.ContainsFunc(h.Path, func(folder string) bool {
		top, _, _ := strings.Cut(folder, "/")
		return top != "~" && top != ".." && strings.Contains(c.String(), top+"/")
	})
}

// near returns the builds around a command's folder, and around the paths that it is given.
func (p *Plan) near(c *declared.Check) []Host {
	hosts := p.hosts(c.Dir)
	for _, arg := range c.Tool[min(1, len(c.Tool)):min(4, len(c.Tool))] {
		if !strings.HasPrefix(arg, "-") {
			hosts = append(hosts, p.hosts(path.Join(c.Dir, arg))...)
		}
	}
	return hosts
}

// isProvided reports whether some build knows the program of a command as its own.
func (p *Plan) isProvided(c *declared.Check) bool {
	needsNoBuild := kit.IsAmong("grep test [ diff cmp shellcheck", c.Tool[0])
	return needsNoBuild || slices.ContainsFunc(p.near(c), func(h Host) bool {
		return slices.Contains(h.Tools, c.Tool[0]) || h.Provides != nil && h.Provides(c)
	})
}

// needsPip reports whether a command that calls no other uses what its job has had pip install,
// where no Python project has an environment for that.
func (p *Plan) needsPip(c *declared.Check) bool {
	return c.ForEachFile().UsesPipPackages() &&
		!slices.ContainsFunc(p.near(c), func(h Host) bool { return h.Pythons != nil })
}

// pipPackages returns the packages for the last command within c for which needsPip holds.
func (p *Plan) pipPackages(c *declared.Check) (packages declared.Packages) {
	for _, leaf := range c.Leaves() {
		if p.needsPip(leaf) {
			packages = declared.Packages{Manager: "pip", Names: leaf.PipPackages}
		}
	}
	return packages
}

// fetch returns the label of the stage that installs packages for a command, and the folder of their programs.
func (p *Plan) fetch(c *declared.Check, packages declared.Packages) (label, bin string) {
	var pythons []string
	for _, h := range p.hosts(c.Dir) {
		if h.Pythons != nil {
			pythons = h.Pythons(c)
		}
	}
	command, bin := kit.FetchTool(packages, pythons...)
	name := path.Base(declared.RequirementName(strings.TrimPrefix(append(packages.Names, "tool")[0], "@")))
	fetch := kit.Check{Variant: name, Dir: ".", Command: command, Advisory: c.Advisory, Source: c.Source}
	kit.AddCheck(&p.facts.Fetches, fetch)
	i := slices.IndexFunc(p.facts.Fetches, func(old kit.Check) bool { return slices.Equal(old.Command, command) })
	return "fetch-" + p.facts.Fetches[i].Variant, bin
}

// variantOf names a stage after its hook or its program, or after the script or task that the program is given.
func variantOf(c *declared.Check) string {
	if c.JoinsCalls {
		return variantOf(c.Calls[0])
	}
	if c.Name != "" {
		return strings.TrimSuffix(c.Name, "-"+string(c.Role))
	}
	tool := c.Tool
	if tool == nil {
		tool = append(c.Leaves()[0].Tool, "script")[:1]
	}
	words := slices.DeleteFunc(slices.Clone(tool), func(word string) bool {
		return strings.HasPrefix(word, "-") || word == "run" || tool[0] == "make" && strings.Contains(word, "=")
	})
	words = append(words, "", "")
	name := strings.TrimSuffix(path.Base(words[0]), path.Ext(words[0]))
	switch {
	case kit.IsAmong("sh bash python node ruby php perl", name) && words[1] != "" && !strings.Contains(words[1], " "):
		name = strings.TrimSuffix(path.Base(words[1]), path.Ext(words[1]))
	case kit.IsAmong("make just task npm yarn pnpm bun cargo go composer rake", name):
		name += " " + words[1]
	}
	name = strings.TrimPrefix(name, string(c.Role)+"-")
	if !strings.ContainsAny(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789") {
		return "script"
	}
	return name
}
