package maven

import (
	_ "embed" // for the script
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

//go:embed with-installed.sh
var withInstalledScript string

// installedBefore returns the folders of the other projects that a job has installed by the time of a call,
// if this project uses any of them.
func (p *project) installedBefore(call *declared.Check) (folders []string) {
	others := reactor{}
	for _, c := range (&declared.Check{Calls: p.folder.Outermost()}).Leaves() {
		if c == call {
			break
		}
		if c.Job != call.Job || !c.Is("mvn") || !slices.Contains(c.Tool, "install") {
			continue
		}
		dir := declared.Relative(p.folder.Dir, path.Join(c.Dir, folderOf(parseArgs(c.Tool[1:]))))
		if _, isOwn := p.modules[dir]; !isOwn && p.folder.Has(path.Join(dir, "pom.xml")) {
			folders = kit.Union(folders, []string{dir})
			others.add(p.folder, dir, true)
		}
	}
	if !others.has(func(m pom) bool { return m.Name != "" && p.modules.mentions("<artifactId>"+m.Name+"<") }) {
		return nil
	}
	return folders
}

// withInstalled has a call build the projects that CI installs before it, since no stage may write to the
// person's repository. In one reactor, Maven finds them all the same.
func (p *project) withInstalled(r run) run {
	onlyReadsSources := r.Phase == "" && !slices.ContainsFunc(r.goals, needsClasses)
	if r.installed == nil || onlyReadsSources {
		return r
	}
	var own []string
	for _, dir := range slices.Sorted(maps.Keys(p.modules)) {
		if p.modules[dir].built {
			own = append(own, ":"+p.modules[dir].Name)
		}
	}
	r.Start = []string{"sh", "-ec", withInstalledScript, "mvn", strings.Join(own, ","), "."}
	r.Start = slices.Concat(r.Start, r.installed, []string{"--"})
	if !r.runsTests() {
		r.options = parseArgs(kit.Union(r.options.Words(), []string{"-DskipTests"}))
	}
	if !reaches(r.Phase, "package") {
		r.Phase = "package"
	}
	return r
}
