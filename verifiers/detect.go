package verifiers

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/usage"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/ci"
)

// maxBuilds keeps the configuration within what package dsl evaluates.
const maxBuilds = 300

// A Survey holds the builds of a project.
type Survey struct {
	project kit.Project
	root    kit.Folder
	// builds are ordered by stack, and then from the top down.
	builds []*build
	// claims holds the build that covers each of the project's own commands, if one does.
	claims map[*declared.Check]*build
	// rest is what becomes of the commands that no build claims.
	rest *ci.Plan
}

// A build is one project of one stack.
type build struct {
	*kit.Build
	stack  kit.Stack
	folder kit.Folder
	// variables is what Variables returned.
	variables any
}

// Detect finds the builds of a project, and lets them claim the commands that its own files run.
func Detect(p kit.Project) (*Survey, error) {
	s, err := survey(p)
	if err == nil && s.rest.IsOutdated {
		return survey(p)
	}
	return s, err
}

func survey(p kit.Project) (*Survey, error) {
	s := &Survey{project: p, root: p.Root(), claims: map[*declared.Check]*build{}}
	stacks := Stacks()
	marked := markedFolders(stacks, p)
	for _, stack := range stacks {
		found := map[string]*build{}
		for _, f := range candidates(stack, s.root, marked) {
			if isIncluded(f.Dir, found) {
				continue
			}
			if b := stack.Detect(f); b != nil && (b.Problems == nil || !mayBeBroken(f, b.Problems[0].Line)) {
				found[f.Dir] = &build{Build: b, stack: stack, folder: f}
				s.builds = append(s.builds, found[f.Dir])
			}
			if len(s.builds) > maxBuilds {
				return nil, usage.Errorf("there are more than %d projects here, too many for the presets; "+
					"write a verify.hcl, with for_each", maxBuilds)
			}
		}
	}
	s.settle(s.builds)
	s.dropRivals()
	s.rest = ci.NewPlan(s.root, p.Declared.List, s.claimOf, s.hosts, s.choosesFolders)
	return s, s.root.Err()
}

// tagOutsideStrings matches a line that opens a template's tag where it is in no string.
var tagOutsideStrings = kit.LazyRegexp(`^(?:[^"]|"(?:[^"\\]|\\.)*")*(?:<%|\{%|\{\{ *[^"\s])`)

// mayBeBroken reports whether a folder's manifest need not parse: it is data for tests, or a template with a tag
// on the line at which it fails. A tag within a string, as in a script for docker, is not why it fails.
func mayBeBroken(f kit.Folder, line int) bool {
	lines := strings.Split(f.Read(f.Marker), "\n")
	isTemplate := f.Dir != "." && 0 < line && line <= len(lines) && tagOutsideStrings().MatchString(lines[line-1])
	return (kit.IsTestData(f.Dir) || isTemplate) && len(f.Commands()) == 0
}

// settle offers the builds each command that none has claimed, and then asks for their variables.
func (s *Survey) settle(builds []*build) {
	s.offer(s.project.Declared.List, newBuildIndex(builds))
	for _, b := range builds {
		b.variables = b.Variables()
	}
}

// detection describes the build in a folder. A use block may name one that
// Detect passed over, such as an example or a member of a workspace.
func (s *Survey) detection(stack kit.Stack, dir string) (dsl.Detection, error) {
	if stack.Name == ci.Name {
		return dsl.Detection{Variables: s.rest.Variables()}, nil
	}
	f := s.root.Sub(dir)
	if f.Marker = f.First(stack.Markers...); f.Marker == "" {
		return dsl.Detection{}, fmt.Errorf("%w: it has no %s", dsl.ErrNoProject, strings.Join(stack.Markers, " or "))
	}
	found := dsl.Detection{Marker: f.Path(f.Marker)}
	for _, b := range s.builds {
		if b.folder.Dir == dir && b.stack.Name == stack.Name {
			found.Variables = b.variables
			return found, nil
		}
	}
	b := stack.Detect(f)
	if b == nil {
		return found, cmp.Or(f.Err(), fmt.Errorf("%w: it has no code, tests or checks", dsl.ErrNoProject))
	}
	found.Variables = b.Variables()
	return found, f.Err()
}

// markedFolders maps each marker's name to the folders of the project's own that have it.
// An example or the like counts if CI installs its dependencies.
func markedFolders(stacks []kit.Stack, p kit.Project) map[string][]string {
	installed := map[string]bool{}
	for c := range p.Declared.All() {
		installsAsItGoes := c.Tool != nil && kit.IsAmong("go cargo mvn gradle", c.Tool[0]) && c.Role.IsCheck()
		installed[c.Dir] = installed[c.Dir] || c.Role == declared.RoleInstall || installsAsItGoes
	}
	marked := map[string][]string{}
	for _, s := range stacks {
		for _, marker := range s.Markers {
			marked[marker] = nil
		}
	}
	for _, file := range p.Files {
		dir, name := path.Split(file)
		if dirs, isMarker := marked[name]; isMarker && (!kit.IsForeign(dir) || installed[path.Clean(dir)]) {
			marked[name] = append(dirs, path.Clean(dir))
		}
	}
	return marked
}

// candidates returns the folders that have one of the stack's markers, from the top down.
func candidates(s kit.Stack, root kit.Folder, marked map[string][]string) []kit.Folder {
	var folders []kit.Folder
	for _, marker := range s.Markers {
		for _, dir := range marked[marker] {
			f := root.Sub(dir)
			f.Marker = marker
			folders = append(folders, f)
		}
	}
	slices.SortStableFunc(folders, func(a, b kit.Folder) int { return cmp.Compare(a.Prefix(), b.Prefix()) })
	return slices.CompactFunc(folders, func(a, b kit.Folder) bool { return a.Dir == b.Dir })
}

// isIncluded reports whether a build in a folder above dir takes it in.
func isIncluded(dir string, found map[string]*build) bool {
	for above := dir; above != "."; {
		above = path.Dir(above)
		if b := found[above]; b != nil && b.Includes != nil && b.Includes(strings.TrimPrefix(dir, b.folder.Prefix())) {
			return true
		}
	}
	return false
}
