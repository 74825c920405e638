package python

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/verify/verifiers/kit"
)

// A pythonProject is what a folder's manifests say.
type pythonProject struct {
	kit.Folder
	pyproject
	// settings is the text of the files in which tools keep their sections.
	settings string
	// requirements are its requirements files, and others the folders below it that are projects of their own.
	requirements, others []string
}

type pyproject struct {
	Project struct {
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	Groups map[string][]groupEntry `toml:"dependency-groups"`
}

// A groupEntry is a requirement, or a table that names another group.
type groupEntry struct {
	Included    string `toml:"include-group"`
	requirement string
}

func (e *groupEntry) UnmarshalText(text []byte) error {
	e.requirement = string(text)
	return nil
}

func readPythonProject(f kit.Folder) pythonProject {
	p := pythonProject{Folder: f, settings: f.ReadAll("pyproject.toml", "setup.cfg", "tox.ini")}
	_ = toml.Unmarshal([]byte(f.Read("pyproject.toml")), &p.pyproject) // the installer and pytest will say what is wrong
	p.requirements = f.Matching("*requirements*.txt", "requirements/*.txt", "{test,tests}/requirements.txt")
	if !p.hasSection(`tool\.uv\.workspace`) {
		for _, name := range f.Matching("*/**/pyproject.toml", "*/**/setup.py") {
			dir := path.Dir(name)
			if top, _, _ := strings.Cut(dir, "/"); !kit.IsForeign(dir+"/") && !kit.IsAmong("test tests docs", top) &&
				(path.Base(name) != "setup.py" || !f.Has(dir+"/__init__.py")) {
				p.others = kit.Union(p.others, []string{dir})
			}
		}
	}
	return p
}

// hasSection reports whether some settings file has a section, or one below it, that matches a pattern.
func (p pythonProject) hasSection(pattern string) bool {
	return regexp.MustCompile(`(?m)^\[(` + pattern + `)[\].]`).MatchString(p.settings)
}

// declared returns the text of all that may name a dependency.
func (p pythonProject) declared() string {
	return p.settings + p.ReadAll(append([]string{"setup.py"}, p.requirements...)...)
}

// A requirementSet is an extra, a dependency group or a requirements file.
type requirementSet struct {
	// name is what it is for: "test" for requirements-test.txt, and "" for the project's own needs.
	name string
	// One of extra, group and file is set.
	extra, group, file string
	requirements       []string
}

func (p pythonProject) requirementSets() []requirementSet {
	var sets []requirementSet
	for _, name := range slices.Sorted(maps.Keys(p.Groups)) {
		sets = append(sets, requirementSet{name: name, group: name, requirements: p.group(name, map[string]bool{})})
	}
	for _, name := range slices.Sorted(maps.Keys(p.Project.Extras)) {
		sets = append(sets, requirementSet{name: name, extra: name, requirements: p.Project.Extras[name]})
	}
	// Only running setup.py would tell for sure, and pip passes over an extra that does not exist.
	if old := p.ReadAll("setup.py", "setup.cfg"); strings.Contains(old, "extras_require") {
		for _, match := range regexp.MustCompile(`(?m)(?:^|["'])(tests?|testing|dev)["']? *[:=]`).FindAllStringSubmatch(old, -1) {
			sets = append(sets, requirementSet{name: match[1], extra: match[1]})
		}
	}
	for _, file := range p.requirements {
		name := regexp.MustCompile(`[-_./]*requirements[-_./]*|\.?txt$`).ReplaceAllString(file, "")
		sets = append(sets, requirementSet{name: name, file: file, requirements: strings.Split(p.Read(file), "\n")})
	}
	return sets
}

// group returns a dependency group's requirements, which an older pip cannot find by itself.
func (p pythonProject) group(name string, seen map[string]bool) []string {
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
	return slices.ContainsFunc(s.requirements, regexp.MustCompile(`(?i)^`+tool+`($|[^\w-])`).MatchString)
}

// neededSets returns the sets that the code and its tests need and the smallest
// that has each tool, and then the tools that none has.
func (p pythonProject) neededSets(tools []string) (needed []requirementSet, missing []string) {
	sets := p.requirementSets()
	named := func(names string) []requirementSet {
		return slices.DeleteFunc(slices.Clone(sets), func(s requirementSet) bool { return !kit.IsAmong(names, s.name) })
	}
	if needed = named("test tests testing"); len(needed) == 0 {
		needed = named("dev develop development")
	}
	for _, s := range sets {
		if s.file != "" && (s.name == "" || s.name == "base") {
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
