// Package stacktest detects and loads made-up projects, for the tests of stacks.
package stacktest

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/verify/dsl"
	"example.com/verify/internal/catalogs"
	"example.com/verify/parsers"
	"example.com/verify/verifiers"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// Files maps the paths of a project to their content.
type Files map[string]string

// Project returns the files as detection sees them.
func (files Files) Project() kit.Project {
	p := kit.Project{
		Files: slices.Sorted(maps.Keys(files)),
		Read:  func(name string) ([]byte, error) { return []byte(files[name]), nil },
	}
	p.Declared = declared.Read(declared.Tree{Files: p.Files, Read: p.Read})
	return p
}

// Stages returns the stages of the presets, by name.
func (files Files) Stages(t testing.TB) map[string]dsl.Stage {
	t.Helper()
	return Stages(t, files.Project())
}

// Names returns the names of the stages, sorted, with spaces between them.
func (files Files) Names(t testing.TB) string {
	t.Helper()
	return strings.Join(slices.Sorted(maps.Keys(files.Stages(t))), " ")
}

// Command returns the words of a stage's command, with spaces between them.
func (files Files) Command(t testing.TB, stage string) string {
	t.Helper()
	return commandLine(files.Stages(t)[stage])
}

// WantNeeds checks what some stages need. Each value holds their names, with spaces between them.
func (files Files) WantNeeds(t testing.TB, want map[string]string) {
	t.Helper()
	stages := files.Stages(t)
	for name, needs := range want {
		if stage, ok := stages[name]; !ok {
			t.Errorf("there is no stage %s", name)
		} else if got := strings.Join(stage.Needs, " "); got != needs {
			t.Errorf("%s needs %q, want %q", name, got, needs)
		}
	}
}

// commandLine joins a stage's words, and takes the hash out of the name of its report.
func commandLine(stage dsl.Stage) string {
	return regexp.MustCompile(`(verify-tests)-[0-9a-f]+`).ReplaceAllString(strings.Join(stage.Argv, " "), "$1")
}

// A Case is a project, and the names of its stages as [Files.Names] gives them.
type Case struct {
	Files Files
	Want  string
}

// WantStages runs a subtest for each case.
func WantStages(t *testing.T, cases map[string]Case) {
	t.Helper()
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if got := tc.Files.Names(t); got != tc.Want {
				t.Errorf("the stages are %q, want %q", got, tc.Want)
			}
		})
	}
}

// Stages returns the stages of a project's presets, by name.
func Stages(t testing.TB, p kit.Project) map[string]dsl.Stage {
	t.Helper()
	stages := map[string]dsl.Stage{}
	for _, stage := range Load(t, p).Stages {
		stages[stage.Name] = stage
		if !slices.Contains(p.Files, stage.Declared.Path) {
			t.Errorf("%s is declared in %q, which is no file", stage.Name, stage.Declared.Path)
		}
	}
	return stages
}

// Load returns the configuration of a project's presets, which must be valid.
func Load(t testing.TB, p kit.Project) *dsl.Config {
	t.Helper()
	return LoadHCL(t, p, "")
}

// LoadHCL is like Load, with a verify.hcl in place of the presets unless that is "".
func LoadHCL(t testing.TB, p kit.Project, hcl string) *dsl.Config {
	t.Helper()
	survey, err := verifiers.Detect(p)
	if err != nil {
		t.Fatal(err)
	}
	sources := survey.Presets()
	if hcl != "" {
		sources = []dsl.Source{{Name: "verify.hcl", Text: []byte(hcl)}}
	}
	config, _, err := verifiers.Load(sources, func() (*verifiers.Survey, error) { return survey, nil }, Options(nil))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

// Options returns what verify gives package dsl, for a project that has been surveyed.
func Options(survey *verifiers.Survey) dsl.Options {
	return dsl.Options{
		Parsers: parsers.Names(), Catalogs: catalogs.FS(),
		Stacks: verifiers.Modules(func() (*verifiers.Survey, error) { return survey, nil }),
	}
}
