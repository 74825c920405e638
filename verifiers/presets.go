// Package verifiers knows what the system checks. [Detect] finds a project's
// builds, [Survey.Presets] gives the HCL that uses them, and [Modules] lets package
// dsl load that. It runs nothing: package pipeline does.
//
// A stack is a folder below stacks/ and a line in stacks.go. See package kit.
package verifiers

import (
	"fmt"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/ci"
)

const (
	stagesHeader   = "# What the system checks. A model can ask for all of it, and cannot choose among it.\n"
	profilesHeader = "# What a model may run to explore. `verify profiles` lists it.\n\n"
	ciHint         = "# The other checks of the project's CI and pre-commit hooks.\n"
	useHint        = `# ` + "`verify plan`" + ` lists the stages. To change one, name it within its use block:
#   use "go" {
#     stage "test" { timeout = "30m" }
#     stage "lint" { enabled = false }
#   }
`
)

// Presets returns verify.hcl and verify.profiles.hcl for the builds, or nothing if there is none.
func (s *Survey) Presets() []dsl.Source {
	if len(s.builds)+len(s.rest.Steps)+len(s.project.Declared.Problems) == 0 && !s.project.Declared.HasCI {
		return nil
	}
	var uses, profiles strings.Builder
	catalogs := []string{"git", "search", "files"}
	for _, b := range s.builds {
		switch dir := b.folder.Dir; {
		case dir == ".":
			fmt.Fprintf(&uses, "use %q {}\n", b.stack.Name)
		case strings.HasPrefix(dir, "~"): // It is not the home folder.
			fmt.Fprintf(&uses, "use %q { dir = %s }\n", b.stack.Name, dsl.Quote("./"+dir))
		default:
			fmt.Fprintf(&uses, "use %q { dir = %s }\n", b.stack.Name, dsl.Quote(dir))
		}
		if (dsl.Stack{Files: b.stack.Files}).HasProfiles() {
			catalogs = kit.Union(catalogs, []string{b.stack.Name})
		}
	}
	fmt.Fprintf(&uses, "\n%suse %q {}\n", ciHint, ci.Name)
	for _, name := range catalogs {
		fmt.Fprintf(&profiles, "catalog %q {}\n", name)
	}
	return []dsl.Source{
		{Name: "verify.hcl", Text: []byte(stagesHeader + useHint + "\n" + uses.String())},
		{Name: "verify.profiles.hcl", Text: []byte(profilesHeader + profiles.String())},
	}
}

// Expanded returns a verify.hcl that spells out the stages of a configuration of presets.
func Expanded(config *dsl.Config) []byte {
	return append([]byte(stagesHeader), dsl.Expand(config)...)
}

// Modules returns the stacks as package dsl loads them. It calls survey only for a stack that is used.
func Modules(survey func() (*Survey, error)) []dsl.Stack {
	var modules []dsl.Stack
	for _, stack := range Stacks() {
		detect := func(dir string) (dsl.Detection, error) {
			s, err := survey()
			if err != nil {
				return dsl.Detection{}, err
			}
			return s.detection(stack, dir)
		}
		modules = append(modules, dsl.Stack{Name: stack.Name, Files: stack.Files, Detect: detect})
	}
	return modules
}
