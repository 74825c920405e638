package gradle

import (
	"path"
	"regexp"
	"strings"

	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/jvm"
)

type gradleFacts struct {
	Gradle []string
	// Projects is what a glob starts with, to reach into every project of the build.
	Projects string
	// Tested means that there are tests, and so must be reports.
	Tested     bool
	Checkstyle bool
}

func detect(f kit.Folder) *kit.Build {
	settings := f.Read(f.First("settings.gradle.kts", "settings.gradle"))
	facts := gradleFacts{Gradle: jvm.WrapperOr(f, "gradlew", "gradle/wrapper/gradle-wrapper.properties", "gradle")}
	if strings.Contains(settings, "include") || f.Has("buildSrc/build.gradle.kts", "buildSrc/build.gradle") {
		facts.Projects = "**/"
	}
	appliesCheckstyle := regexp.MustCompile(`(?m)^\s*(plugins\s*\{.*)?((id|apply)\b.*["']checkstyle["']|\bcheckstyle\s*(\}\s*)?$)`)
	for name := range f.Files() {
		if kit.IsAmong("build.gradle build.gradle.kts", path.Base(name)) && isGradleProject(path.Dir(name), settings) {
			facts.Tested = facts.Tested || f.Sub(path.Dir(name)).Holds(jvm.IsTest)
			facts.Checkstyle = facts.Checkstyle || appliesCheckstyle.MatchString(f.Read(name))
		}
	}
	return &kit.Build{
		Variables: func() any { return facts },
		// Gradle refuses to run in a folder below settings that has none of its own.
		Includes: func(dir string) bool {
			apart := f.Sub(dir).Has("settings.gradle.kts", "settings.gradle")
			return path.Base(dir) == "buildSrc" || f.Has("settings.gradle.kts", "settings.gradle") && !apart || isBuildLogic(dir, settings)
		},
	}
}

// isGradleProject reports whether a folder is the root of a build, or is named in its settings.
func isGradleProject(dir, settings string) bool {
	name := path.Base(dir)
	return dir == "." || !kit.IsForeign(dir+"/") && !isBuildLogic(dir, settings) &&
		(strings.Contains(settings, name+`"`) || strings.Contains(settings, name+"'"))
}

// isBuildLogic reports whether a folder is an included build that gives the main one its plugins.
// Any other included build has tests of its own, which the main one does not run.
func isBuildLogic(dir, settings string) bool {
	top, _, _ := strings.Cut(dir, "/")
	_, plugins, _ := strings.Cut(settings, "pluginManagement")
	plugins, _, _ = strings.Cut(plugins, "\n}")
	return strings.Contains(plugins, `"`+top) || strings.Contains(plugins, "'"+top)
}
