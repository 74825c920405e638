package cmake

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/kit"
)

// presets are what CMakePresets.json and the files that it includes say.
type presets struct {
	Include                                                      []string
	ConfigurePresets, BuildPresets, TestPresets, WorkflowPresets []preset
}

// A preset has the fields that detection needs of each sort of preset.
type preset struct {
	Name     string
	Inherits stringOrList

	BinaryDir, ToolchainFile string
	CacheVariables           map[string]cacheValue

	ConfigurePreset string
	Targets         stringOrList
	Filter          struct{ Include, Exclude struct{ Name, Label string } }
	Steps           []struct{ Type, Name string }
}

type stringOrList []string

func (s *stringOrList) UnmarshalJSON(text []byte) error {
	var one string
	if json.Unmarshal(text, &one) == nil {
		*s = []string{one}
		return nil
	}
	return json.Unmarshal(text, (*[]string)(s))
}

// A cacheValue is written as a string, or as an object with a value. Any other is empty.
type cacheValue struct{ Value string }

func (v *cacheValue) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &v.Value) != nil {
		_ = json.Unmarshal(text, (*struct{ Value string })(v))
	}
	return nil
}

// readPresets gives what it could read of malformed files. CMake itself will say what is wrong.
func readPresets(f kit.Folder) presets {
	var all presets
	for files, i := []string{"CMakePresets.json"}, 0; i < len(files); i++ {
		var own presets
		_ = json.Unmarshal([]byte(f.Read(files[i])), &own)
		for _, name := range own.Include {
			files = kit.Union(files, []string{path.Join(path.Dir(files[i]), name)})
		}
		all.ConfigurePresets = append(all.ConfigurePresets, own.ConfigurePresets...)
		all.BuildPresets = append(all.BuildPresets, own.BuildPresets...)
		all.TestPresets = append(all.TestPresets, own.TestPresets...)
		all.WorkflowPresets = append(all.WorkflowPresets, own.WorkflowPresets...)
	}
	return all
}

func (all presets) configure(name string) preset { return resolve(all.ConfigurePresets, name) }

// resolve returns a preset with all that it inherits. An earlier parent wins over a later one.
func resolve(list []preset, name string) preset {
	whole := preset{Name: name, CacheVariables: map[string]cacheValue{}}
	seen := map[string]bool{}
	for todo := []string{name}; len(todo) > 0; {
		i := slices.IndexFunc(list, func(p preset) bool { return p.Name == todo[0] })
		if todo = todo[1:]; i >= 0 && !seen[list[i].Name] {
			seen[list[i].Name] = true
			whole.inherit(list[i])
			todo = slices.Concat([]string(list[i].Inherits), todo)
		}
	}
	return whole
}

func (p *preset) inherit(parent preset) {
	p.BinaryDir = cmp.Or(p.BinaryDir, parent.BinaryDir)
	p.ToolchainFile = cmp.Or(p.ToolchainFile, parent.ToolchainFile)
	p.ConfigurePreset = cmp.Or(p.ConfigurePreset, parent.ConfigurePreset)
	p.Filter = cmp.Or(p.Filter, parent.Filter)
	if p.Targets == nil {
		p.Targets = parent.Targets
	}
	p.Steps = append(p.Steps, parent.Steps...)
	for name, value := range parent.CacheVariables {
		if _, own := p.CacheVariables[name]; !own {
			p.CacheVariables[name] = value
		}
	}
}

func (p preset) expand(text string) string {
	return strings.NewReplacer("${sourceDir}", ".", "${sourceParentDir}", "..", "${presetName}", p.Name).Replace(text)
}

// folder returns the build folder of a configure preset.
// One with a macro that only CMake knows lies outside the project.
func (p preset) folder() string {
	folder := p.expand(p.BinaryDir)
	if strings.Contains(folder, "$") {
		return "/" + folder
	}
	return folder
}

// definitions returns the cache variables of a configure preset, as NAME=VALUE.
func (p preset) definitions() []string {
	definitions := []string{"CMAKE_TOOLCHAIN_FILE=" + p.expand(p.ToolchainFile)}
	for _, name := range slices.Sorted(maps.Keys(p.CacheVariables)) {
		definitions = append(definitions, name+"="+p.expand(p.CacheVariables[name].Value))
	}
	return definitions
}

// testOptions returns the filter of a test preset as options of CTest.
func (p preset) testOptions() []string {
	var options []string
	for _, pair := range [][2]string{
		{"-R", p.Filter.Include.Name}, {"-L", p.Filter.Include.Label},
		{"-E", p.Filter.Exclude.Name}, {"-LE", p.Filter.Exclude.Label},
	} {
		if pair[1] != "" {
			options = append(options, pair[:]...)
		}
	}
	return options
}
