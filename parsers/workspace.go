package parsers

import (
	"encoding/json"
	"path"
	"strings"
	"sync"

	"example.com/verify/parsers/internal/kit"
)

// maxManifests bounds the files that are read to learn the names of members.
const maxManifests = 5000

// A workspace knows the members of a JavaScript workspace. It reads nothing until it is asked.
type workspace struct {
	// usesNx and hasMembers tell from a few files whether a search for members is worth while.
	usesNx, hasMembers func() bool
	byName             func() map[string]member
}

// A member is a package of a workspace, or a project of Nx's.
type member struct {
	Name    string
	Scripts map[string]json.RawMessage
	dir     string
}

func newWorkspace(project *kit.Locator) workspace {
	source := func(name string) string {
		return project.Source(path.Join(project.Dir, name)) + project.Source(name)
	}
	return workspace{
		usesNx: sync.OnceValue(func() bool { return source("nx.json")+source("lerna.json") != "" }),
		hasMembers: sync.OnceValue(func() bool {
			return strings.Contains(source("package.json"), `"workspaces"`) || source("pnpm-workspace.yaml") != ""
		}),
		byName: sync.OnceValue(func() map[string]member { return readMembers(project) }),
	}
}

// readMembers prefers, of two members with one name, that below the working folder, and then the outer one.
func readMembers(project *kit.Locator) map[string]member {
	isBelow := func(m member) bool { return strings.HasPrefix(m.dir+"/", project.Dir+"/") }
	isBetter := func(m, other member) bool {
		if isBelow(m) != isBelow(other) {
			return isBelow(m)
		}
		return strings.Count(m.dir, "/") < strings.Count(other.dir, "/")
	}
	members := map[string]member{}
	for _, manifest := range []string{"package.json", "project.json"} {
		files := project.ByName()[manifest]
		for _, file := range files[:min(len(files), maxManifests)] {
			m := member{dir: path.Dir(file)}
			if kit.IsDependency(file) || json.Unmarshal([]byte(project.Source(file)), &m) != nil || m.Name == "" {
				continue
			}
			if other, taken := members[m.Name]; !taken || isBetter(m, other) {
				members[m.Name] = m
			}
		}
	}
	return members
}

func (w workspace) has(name string) bool {
	_, ok := w.byName()[name]
	return ok
}

// runs reports whether a member has a script.
func (w workspace) runs(name, script string) bool {
	return w.hasMembers() && w.byName()[name].Scripts[script] != nil
}

// folderRuns is like runs, for a package that is named by its folder.
func folderRuns(project *kit.Locator, printed, script string) bool {
	var m member
	dir, ok := packageFolder(project, printed)
	return ok && json.Unmarshal([]byte(project.Source(path.Join(dir, "package.json"))), &m) == nil &&
		m.Scripts[script] != nil
}

// locator returns the locator for a task that was started where outer stands.
// called is the member's name or its folder, or "" if the runner gives neither.
func (w workspace) locator(outer *kit.Locator, called string) *kit.Locator {
	inner := *outer
	if called == "" {
		return &inner
	}
	inner.Near = path.Base(called)
	if m, ok := w.byName()[called]; ok {
		inner.Dir = m.dir
	} else if dir, ok := packageFolder(outer, called); ok {
		inner.Dir = dir
	}
	return &inner
}

// packageFolder finds a package by the folder that pnpm prints, which puts "..." for the start of a long one.
func packageFolder(project *kit.Locator, printed string) (string, bool) {
	if end, shortened := strings.CutPrefix(printed, ".../"); shortened {
		file, ok := project.EndingIn(end+"/package.json", "")
		return path.Dir(file), ok && !kit.IsDependency(file)
	}
	file := path.Join(project.Dir, printed, "package.json")
	return path.Dir(file), project.Has(file) && !kit.IsDependency(file)
}

// scriptBanner matches "> @shop/api@1.0.0 test", to which pnpm adds the package's folder.
var scriptBanner = kit.LazyRegexp(`^> (?:@[\w.-]+/)?([\w.-]+)@[\w.+-]* \S+(?: (.+))?$`)

func matchBanner(text string) []string {
	if !strings.HasPrefix(text, "> ") || !strings.Contains(text, "@") {
		return nil
	}
	return scriptBanner().FindStringSubmatch(text)
}

// banners notes which package is running its script, for where no runner names the
// member. Tools print paths from there, and several packages may have a src/index.ts.
type banners struct{ project *kit.Locator }

func (b banners) Line(text string) bool {
	if m := matchBanner(text); m != nil {
		if b.project.Near = m[1]; m[2] != "" {
			b.project.Near = path.Base(kit.Slashed(m[2]))
		}
	}
	return false
}

func (banners) End() {}
