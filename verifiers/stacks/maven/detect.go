package maven

import (
	"cmp"
	"encoding/xml"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/jvm"
)

type mavenFacts struct {
	Mvn     []string
	Wrapper bool
	// Modules is what a glob starts with, to reach into every module.
	Modules string
	// Tested means that there are tests, and so must be reports.
	Tested bool
	// Checkstyle is the goal that lints, if mvn test does not run it anyway.
	Checkstyle string
	// OldProvider is what runs the tests in Surefire 2.12.4, if the project may be using that.
	OldProvider string
	// Outputs are the globs of what the build writes.
	Outputs []string
}

// A pom is the part of a pom.xml that detection needs.
type pom struct {
	Modules        []string `xml:"modules>module"`
	Subprojects    []string `xml:"subprojects>subproject"`
	ProfileModules []string `xml:"profiles>profile>modules>module"`
	Plugins        []struct {
		Name       string `xml:"artifactId"`
		Inherited  string `xml:"inherited"`
		Executions []struct {
			ID    string   `xml:"id"`
			Phase string   `xml:"phase"`
			Goals []string `xml:"goals>goal"`
		} `xml:"executions>execution"`
	} `xml:"build>plugins>plugin"`
}

func detect(f kit.Folder) *kit.Build {
	modules := map[string]bool{}
	addModules(f, ".", true, modules)
	facts := mavenFacts{
		Mvn:        jvm.WrapperOr(f, "mvnw", ".mvn/wrapper/maven-wrapper.properties", "mvn"),
		Checkstyle: checkstyleGoal(f),
	}
	facts.Wrapper = facts.Mvn[0] != "mvn"
	if len(modules) > 1 {
		facts.Modules = "**/"
	}
	facts.Tested = slices.ContainsFunc(slices.Sorted(maps.Keys(modules)), func(dir string) bool {
		return modules[dir] && f.Sub(dir).Holds(jvm.IsTest)
	})
	facts.OldProvider = oldProvider(f, modules)
	facts.Outputs = []string{facts.Modules + "target/**"}
	if strings.Contains(f.Read("pom.xml"), "flatten-maven-plugin") {
		facts.Outputs = append(facts.Outputs, facts.Modules+".flattened-pom.xml")
	}
	return &kit.Build{
		Variables: func() any { return facts },
		Includes:  func(dir string) bool { _, listed := modules[dir]; return listed },
	}
}

// addModules maps dir, and the modules that it lists at any depth, to whether
// they are built with no profile chosen.
func addModules(f kit.Folder, dir string, built bool, modules map[string]bool) {
	if was, seen := modules[dir]; seen && (was || !built) {
		return
	}
	modules[dir] = built
	add := func(names []string, built bool) {
		for _, name := range names {
			name = strings.TrimSpace(strings.ReplaceAll(name, `\`, "/"))
			addModules(f, path.Join(dir, strings.TrimSuffix(name, "pom.xml")), built, modules)
		}
	}
	p := readPOM(f.Sub(dir))
	add(slices.Concat(p.Modules, p.Subprojects), built)
	add(p.ProfileModules, false)
}

// readPOM gives what it could read of a malformed file. Maven itself will say what is wrong.
func readPOM(f kit.Folder) pom {
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(f.Read("pom.xml"), "?")))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	var p pom
	_ = decoder.Decode(&p)
	return p
}

// oldProvider serves a project that leaves Surefire's version to Maven. Up to
// Maven 3.8 that is 2.12.4, which fetches its provider only if it has a test to run.
func oldProvider(f kit.Folder, modules map[string]bool) string {
	if top := f.Read("pom.xml"); strings.Contains(top, "<parent>") || strings.Contains(top, "maven-surefire-plugin") && !strings.Contains(top, ">2.12.4<") {
		return ""
	}
	var poms strings.Builder
	for dir := range modules {
		poms.WriteString(f.Sub(dir).Read("pom.xml"))
	}
	switch text := poms.String(); {
	case strings.Contains(text, ">org.testng<"):
		return "testng"
	case regexp.MustCompile(`>junit</artifactId>\s*<version>3`).MatchString(text), !strings.Contains(text, ">junit<"):
		return "junit3"
	}
	return "junit4"
}

// checkstyleGoal returns the goal that runs Checkstyle as the project has set it up, or "".
func checkstyleGoal(f kit.Folder) string {
	for _, plugin := range readPOM(f).Plugins {
		if plugin.Name != "maven-checkstyle-plugin" || plugin.Inherited == "false" {
			continue
		}
		for _, e := range plugin.Executions {
			if !slices.Contains(e.Goals, "check") {
				continue
			}
			if !kit.IsAmong("prepare-package package verify install", cmp.Or(e.Phase, "verify")) {
				return ""
			}
			return "checkstyle:check@" + cmp.Or(e.ID, "default")
		}
		text := f.Read("pom.xml")
		if strings.Contains(text, "<configLocation>") || strings.Contains(text, "<checkstyleRules>") || strings.Contains(text, "<checkstyle.config.location>") {
			return "checkstyle:check"
		}
	}
	return ""
}
