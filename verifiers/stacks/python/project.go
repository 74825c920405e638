package python

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"example.com/verify/internal/glob"
	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// A project is what a folder's manifests say.
type project struct {
	kit.Folder
	pyproject
	// settings is the text of the files in which tools keep their sections.
	settings string
	// requirements are its requirements files, and others the folders below it that are projects of their own.
	requirements, others []string
	problems             []result.Problem
	// declared returns the text of all that may name a dependency.
	declared func() string
	// requirementNames returns the packages that it requires anywhere, or has locked.
	requirementNames func() map[string]bool
	sets             func() []requirementSet
}

type pyproject struct {
	Project struct {
		Name                  string
		Dependencies, Dynamic []string
		Extras                map[string][]string `toml:"optional-dependencies"`
		Scripts               map[string]string
		RequiresPython        string `toml:"requires-python"`
	}
	BuildSystem struct {
		Requires []string
		Backend  string `toml:"build-backend"`
	} `toml:"build-system"`
	Groups map[string][]groupEntry `toml:"dependency-groups"`
	Tool   struct {
		Uv struct {
			DevDependencies []string `toml:"dev-dependencies"`
			RequiredVersion string   `toml:"required-version"`
		}
		Pdm struct {
			DevDependencies map[string][]string `toml:"dev-dependencies"`
		}
		Poetry struct {
			Dependencies    poetryTable
			DevDependencies poetryTable `toml:"dev-dependencies"`
			Group           map[string]struct{ Dependencies poetryTable }
			Scripts         poetryTable
		}
	}
}

// A poetryTable gives each package or script a text, or a table of settings.
type poetryTable map[string]any

// A groupEntry is a requirement, or a table that names another group.
type groupEntry struct {
	Included    string `toml:"include-group"`
	requirement string
}

func (e *groupEntry) UnmarshalText(text []byte) error {
	e.requirement = string(text)
	return nil
}

func readProject(f kit.Folder) project {
	p := project{Folder: f, settings: "\n" + f.ReadAll("pyproject.toml", "setup.cfg", "tox.ini")}
	if text := []byte(f.Read("pyproject.toml")); toml.Unmarshal(text, &p.pyproject) != nil {
		// A value of an unexpected type is for the installer to judge.
		if err, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal(text, &struct{}{})); ok {
			at := result.Location{Path: f.Path("pyproject.toml")}
			at.Line, _ = err.Position()
			p.problems = []result.Problem{
				declared.Unreadable(at, "it is not valid TOML: "+strings.TrimPrefix(err.Error(), "toml: ")),
			}
		}
	}
	p.requirements = f.Matching("*requirements*.txt", "requirements/*.txt", "{test,tests}/requirements.txt")
	if !p.hasSection("tool.uv.workspace") {
		for _, name := range f.Matching("*/**/pyproject.toml", "*/**/setup.py") {
			dir := path.Dir(name)
			if top, _, _ := strings.Cut(dir, "/"); !kit.IsForeign(dir+"/") && !kit.IsAmong("test tests docs", top) &&
				(path.Base(name) != "setup.py" || !f.Has(dir+"/__init__.py")) {
				p.others = kit.Union(p.others, []string{dir})
			}
		}
	}
	p.declared = sync.OnceValue(
		func() string { return p.settings + p.ReadAll(append([]string{"setup.py"}, p.requirements...)...) },
	)
	p.sets = sync.OnceValue(p.requirementSets)
	p.requirementNames = sync.OnceValue(p.readRequirementNames)
	return p
}

// hasScript reports whether an install of the project provides a program.
func (p project) hasScript(name string) bool {
	return p.Project.Scripts[name] != "" || p.Tool.Poetry.Scripts[name] != nil ||
		declared.HasEntryPoint(p.ReadAll("setup.py", "setup.cfg"), name)
}

// members returns the packages of a uv workspace.
func (p project) members() []project {
	var members []project
	if p.hasSection("tool.uv.workspace") {
		for _, name := range p.Matching("*/**/pyproject.toml") {
			if !kit.IsForeign(name) {
				members = append(members, readProject(p.Sub(path.Dir(name))))
			}
		}
	}
	return members
}

// otherAt returns the project of its own that holds a path, or "".
func (p project) otherAt(name string) string {
	for _, dir := range p.others {
		if glob.Within(dir, name) {
			return dir
		}
	}
	return ""
}

// hasSection reports whether some settings file has one of these sections, or one below it.
func (p project) hasSection(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(p.settings, "\n["+name+"]") || strings.Contains(p.settings, "\n["+name+".")
	})
}

func (p project) readRequirementNames() map[string]bool {
	all := slices.Concat(p.Project.Dependencies, p.Tool.Uv.DevDependencies, p.poetryRequirements())
	for _, group := range p.Tool.Pdm.DevDependencies {
		all = append(all, group...)
	}
	for _, s := range p.sets() {
		all = append(all, s.requirements...)
	}
	for line := range strings.Lines(p.ReadAll("uv.lock", "poetry.lock", "pdm.lock")) {
		if name, ok := strings.CutPrefix(line, `name = "`); ok {
			all = append(all, strings.TrimRight(name, "\"\n"))
		}
	}
	for i, quoted := range strings.Split(strings.ReplaceAll(p.Read("setup.py"), "'", `"`), `"`) {
		if i%2 == 1 && !strings.ContainsAny(strings.TrimSpace(quoted), " /") {
			all = append(all, quoted) // Only running it would tell which of its strings are requirements.
		}
	}
	all = append(all, strings.Split(p.Read("Pipfile"), "\n")...)
	names := map[string]bool{}
	for _, requirement := range all {
		for _, name := range declared.ProgramsOf(declared.RequirementName(strings.TrimSpace(requirement))) {
			names[name] = true
		}
	}
	return names
}

// requirementsIn returns the text of a requirements file and of those that it includes, or "" for any other file.
func (p project) requirementsIn(name string) string {
	var text string
	for queue, i := []string{name}, 0; i < len(queue); i++ {
		if !kit.IsAmong(".txt .in .pip", path.Ext(queue[i])) {
			continue
		}
		for line := range strings.Lines(p.Read(queue[i])) {
			if included, ok := strings.CutPrefix(line, "-r"); ok {
				queue = kit.Union(queue, []string{path.Join(path.Dir(queue[i]), strings.TrimSpace(included))})
			}
			text += line + "\n"
		}
	}
	return text
}

// needsToken reports whether a requirements file names a private package, whose address holds a variable.
func (p project) needsToken(name string) bool {
	return strings.Contains(p.requirementsIn(name), "://${")
}

// poetryRequirements names the packages in Poetry's own tables, which pip does not read.
func (p project) poetryRequirements() []string {
	poetry := p.Tool.Poetry
	tables := []poetryTable{poetry.Dependencies, poetry.DevDependencies}
	for group := range strings.FieldsSeq("dev test tests") {
		tables = append(tables, poetry.Group[group].Dependencies)
	}
	var names []string
	for _, table := range tables {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			// A table may name a path or a repository, or hold only for some platforms.
			if _, isVersion := table[name].(string); isVersion && name != "python" {
				names = append(names, name)
			}
		}
	}
	return names
}

// A requirementSet is an extra, a dependency group, a requirements file, or what tox or Hatch would install.
type requirementSet struct {
	// name is what it is for: "test" for requirements-test.txt, and "" for the project's own needs.
	name string
	// At most one of extra, group and file is set.
	extra, group, file string
	requirements       []string
}

func (p project) requirementSets() []requirementSet {
	var sets []requirementSet
	for _, name := range slices.Sorted(maps.Keys(p.Groups)) {
		sets = append(sets, requirementSet{name: name, group: name, requirements: p.group(name, map[string]bool{})})
	}
	for _, name := range slices.Sorted(maps.Keys(p.Project.Extras)) {
		sets = append(sets, requirementSet{name: name, extra: name, requirements: p.Project.Extras[name]})
	}
	// Only running setup.py would tell for sure, and pip passes over an extra that does not exist.
	if old := p.ReadAll("setup.py", "setup.cfg"); strings.Contains(old, "extras_require") {
		extra := regexp.MustCompile(`(?m)(?:^|["'])(tests?|testing|dev)["']? *[:=]`)
		for _, match := range extra.FindAllStringSubmatch(old, -1) {
			sets = append(sets, requirementSet{name: match[1], extra: match[1]})
		}
	}
	for _, file := range p.requirements {
		name := strings.Trim(strings.ReplaceAll(strings.TrimSuffix(file, ".txt"), "requirements", ""), "-_./")
		sets = append(sets, requirementSet{name: name, file: file, requirements: strings.Split(p.Read(file), "\n")})
	}
	return append(sets, p.runnerSets()...)
}

// runnerSets returns what tox or Hatch would install for the tests.
func (p project) runnerSets() []requirementSet {
	var command []string
	switch {
	case p.hasSection("testenv", "tool.tox"):
		command = []string{"tox", "-e", "py"}
	case p.hasSection("tool.hatch.envs.hatch-test"):
		command = []string{"hatch", "test"}
	case p.hasSection("tool.hatch.envs.test"):
		command = []string{"hatch", "run", "test:pytest"}
	case p.hasSection("tool.hatch.envs.default"):
		command = []string{"hatch", "run", "pytest"}
	default:
		return nil
	}
	c := p.Reader().Command(p.Dir, result.Location{}, command...)
	if c == nil || len(c.Calls) == 0 || !c.Calls[0].Is("pip", "install") {
		return nil
	}
	set := requirementSet{name: "runner"}
	for args := c.Calls[0].Tool[2:]; len(args) > 0 && args[0] != "--group"; args = args[1:] {
		if !strings.HasPrefix(args[0], ".") ||
			len(set.requirements) > 0 && strings.HasPrefix(set.requirements[len(set.requirements)-1], "-") {
			set.requirements = append(set.requirements, args[0])
		}
	}
	return []requirementSet{set}
}

// group returns a dependency group's requirements, which an older pip cannot find by itself.
func (p project) group(name string, seen map[string]bool) []string {
	if seen[name] {
		return nil
	}
	seen[name] = true
	var requirements []string
	for _, entry := range p.Groups[name] {
		if entry.Included != "" {
			requirements = append(requirements, p.group(entry.Included, seen)...)
		} else if entry.requirement != "" {
			requirements = append(requirements, entry.requirement)
		}
	}
	return requirements
}

func (s requirementSet) provides(tool string) bool {
	return slices.ContainsFunc(s.requirements, func(line string) bool {
		return slices.Contains(declared.ProgramsOf(declared.RequirementName(line)), packageOf(tool))
	})
}

// neededSets returns the sets that the code and its tests need and the smallest
// that has each tool, and then the tools that none has.
func (b *build) neededSets(tools []string) (needed []requirementSet, missing []string) {
	sets := slices.Clone(b.sets())
	ciTests := b.ciPreparesTests()
	for _, names := range []string{"test tests testing runner", "dev develop development"} {
		if len(needed) == 0 && !ciTests {
			isOther := func(s requirementSet) bool { return !kit.IsAmong(names, s.name) }
			needed = slices.DeleteFunc(slices.Clone(sets), isOther)
		}
	}
	isExact := ciTests && b.isPackage() && slices.ContainsFunc(b.installs, isolates) // tox lists all that it installs.
	for _, s := range sets {
		isInstalled := func(c *declared.Check) bool {
			return c.Dir == b.Dir && slices.Contains(c.Tool, s.file) && !b.needsToken(s.file)
		}
		isUsual := (s.name == "" || s.name == "base") && !isExact
		if s.file != "" && (isUsual || slices.ContainsFunc(b.installs, isInstalled)) {
			needed = append(needed, s)
		}
	}
	slices.SortStableFunc(sets, func(a, b requirementSet) int { return len(a.requirements) - len(b.requirements) })
	for _, tool := range tools {
		has := func(s requirementSet) bool { return s.provides(tool) }
		switch i := slices.IndexFunc(sets, has); {
		case slices.ContainsFunc(needed, has):
		case i >= 0:
			needed = append(needed, sets[i])
		default:
			missing = append(missing, tool)
		}
	}
	return needed, missing
}
