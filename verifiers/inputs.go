package verifiers

import (
	"path"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/glob"
)

const withoutProse = "!**/*.{md,markdown,rst,adoc,png,jpg,jpeg,gif,svg,webp}"

// maxNested is how many projects below its own a stage's inputs may leave out. Each costs time for every file.
const maxNested = 32

// narrowInputs gives each built-in stage that names no inputs the folder of its project, less the
// projects below that, prose and pictures. Whatever else it opens counts all the same.
func (s *Survey) narrowInputs(stages []dsl.Stage) {
	nested := map[string][]string{".": nil}
	for _, b := range s.builds {
		nested[b.folder.Dir] = nil
	}
	projectOf := func(dir string) string {
		for _, ok := nested[dir]; !ok && dir != path.Dir(dir); _, ok = nested[dir] {
			dir = path.Dir(dir)
		}
		return dir
	}
	for _, b := range s.builds {
		dir := b.folder.Dir
		above, negated := projectOf(path.Dir(dir)), "!"+everythingIn(dir)
		if dir != "." && len(nested[above]) < maxNested && !slices.Contains(nested[above], negated) {
			nested[above] = append(nested[above], negated)
		}
	}
	for i, stage := range stages {
		if stage.BuiltIn && stage.Inputs == nil && !stage.Fixes && !stage.PassFiles && !stage.CachesOnly {
			dir := projectOf(stage.Dir)
			stages[i].Inputs = slices.Concat([]string{everythingIn(dir)}, nested[dir], []string{withoutProse})
		}
	}
}

func everythingIn(dir string) string { return path.Join(glob.Escape(dir), "**") }
