package gradle

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/jvm"
)

var checkstylePlugin = kit.LazyRegexp(
	`(?m)^\s*(plugins\s*\{.*)?((id|apply)\b.*["']checkstyle["']|\bcheckstyle\s*(\}\s*)?$)`)

var includedBuilds = kit.LazyRegexp(`(?m)(includeBuild|rootProject\.name|//).*$`)

// facts are the variables of stack.hcl.
type facts struct {
	Gradle []string
	// Projects is what a glob starts with, to reach into every project of the build.
	Projects string
	// Properties are the project properties of every call, which may choose what there is to fetch.
	Properties []string
	// Tasks are those that the fetch rehearses.
	Tasks []string
	// Jdk holds the variables of [jvm.JDKLikeCI].
	Jdk map[string]string

	// The Command of each of these lacks the program and the options that stack.hcl gives.
	Tests         []test
	Builds, Lints []kit.Check
}

type test struct {
	kit.Check
	// Reports means that it runs tests which exist, and so must write reports.
	Reports bool
}

// A project is a build, with buildSrc and the builds of its plugins.
type project struct {
	kit.Build
	facts
	folder   kit.Folder
	settings string
	// hasTests and checkstyle say what its projects have. tested and checked say that its own files run test and check.
	hasTests, checkstyle, tested, checked bool
}

func detect(f kit.Folder) *kit.Build {
	p := &project{folder: f, settings: f.Read(f.First("settings.gradle.kts", "settings.gradle"))}
	p.Gradle = jvm.WrapperOr(f, "gradlew", "gradle/wrapper/gradle-wrapper.properties", "gradle")
	p.Jdk = jvm.JDKLikeCI(f)
	if strings.Contains(p.settings, "include") || f.Has("buildSrc/build.gradle.kts", "buildSrc/build.gradle") {
		p.Projects = "**/"
	}
	for name := range f.Files() {
		if kit.IsAmong("build.gradle build.gradle.kts", path.Base(name)) && isProject(path.Dir(name), p.settings) {
			p.hasTests = p.hasTests || f.Sub(path.Dir(name)).Holds(jvm.IsTest)
			p.checkstyle = p.checkstyle || appliesCheckstyle(f.Read(name))
		}
	}
	p.Build = kit.Build{
		Includes:  p.includes,
		Claim:     p.ClaimingScripts(f, "gradle", p.claim),
		Variables: p.variables,
		Rivals:    []string{"maven"},
		Optional:  !p.hasTests,
		Shared: kit.Shared{
			Tools:   []string{"gradle", "java"},
			Needs:   []string{"test"},
			Env:     p.Jdk,
			Outputs: []string{p.Projects + "build/**"},
		},
	}
	return &p.Build
}

func appliesCheckstyle(script string) bool {
	return strings.Contains(script, "checkstyle") && checkstylePlugin().MatchString(script)
}

// includes takes in the projects that the settings name, and any folder below them
// that has no settings of its own, since Gradle refuses to run there.
func (p *project) includes(dir string) bool {
	hasSettings := func(f kit.Folder) bool { return f.Has("settings.gradle.kts", "settings.gradle") }
	return path.Base(dir) == "buildSrc" || hasSettings(p.folder) && !hasSettings(p.folder.Sub(dir)) ||
		isBuildLogic(dir, p.settings) || isProject(dir, includedBuilds().ReplaceAllString(p.settings, ""))
}

// variables adds the checks that the project's own files did not name.
func (p *project) variables() any {
	lints := p.checkstyle && !p.checked && !slices.ContainsFunc(p.Lints, func(c kit.Check) bool {
		return strings.Contains(strings.Join(c.Command, " "), "checkstyle")
	})
	if !p.tested {
		tasks := []string{"check"}
		if p.folder.HasCI() {
			tasks = []string{"test"} // The rest of check is no gate.
		} else if lints {
			tasks = append(tasks, "--exclude-task=checkstyleMain", "--exclude-task=checkstyleTest")
		}
		kit.AddCheck(&p.Tests, test{Check: kit.Check{Command: tasks}, Reports: p.hasTests})
		p.Tasks = kit.Union(p.Tasks, tasks[:1])
	}
	if lints {
		tasks := []string{"checkstyleMain", "checkstyleTest"}
		kit.AddCheck(&p.Lints, kit.Check{Command: tasks, Advisory: p.folder.HasCI()})
	}
	return p.facts
}

// isProject reports whether a folder is the root of a build, or is named in its settings.
func isProject(dir, settings string) bool {
	name := path.Base(dir)
	return dir == "." || !kit.IsForeign(dir+"/") && !isBuildLogic(dir, settings) &&
		(strings.Contains(settings, name+`"`) || strings.Contains(settings, name+"'"))
}

// isBuildLogic reports whether a folder is an included build that gives the main one its plugins.
// Any other included build has tests of its own, which the main one does not run.
func isBuildLogic(dir, settings string) bool {
	top, _, _ := strings.Cut(dir, "/")
	plugins := blockOf(settings, "pluginManagement")
	return strings.Contains(plugins, `"`+top) || strings.Contains(plugins, "'"+top)
}

// blockOf returns the text from a name in a script to the brace that closes its block, or "".
func blockOf(script, name string) string {
	_, rest, _ := strings.Cut(script, name)
	depth := 0
	for i, r := range rest {
		switch r {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return rest[:i]
			}
		}
	}
	return ""
}
