package maven_test

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacktest"
)

func TestJavaIsOpenedOnlyWhereCIHasNoNewerOne(t *testing.T) {
	for releases, want := range map[string]bool{"1.8": true, "8, 11": true, "8, 17": false, "ea": false} {
		options := withJavaInCI(releases).Stages(t)["maven-test"].Env["JDK_JAVA_OPTIONS"]
		if got := strings.Contains(options, "java.base/java.lang="); got != want {
			t.Errorf("with Java %s in CI, the options are %q", releases, options)
		}
	}
}

// withJDKs returns a project on a machine that has Java 17 on its PATH, and 11 and 25 beside it.
func withJDKs(files stacktest.Files) kit.Project {
	installed := map[string]string{"java": "17", "/usr/lib/jvm/a/bin/javac": "11", "/usr/lib/jvm/b/bin/javac": "25"}
	project := files.Project()
	project.ReadInstalled = func(program, _ string) string { return `JAVA_VERSION="` + installed[program] + `.0"` }
	project.Glob = func(pattern string) []string {
		return slices.DeleteFunc(slices.Collect(maps.Keys(installed)), func(program string) bool {
			matches, _ := path.Match(pattern, program)
			return !matches
		})
	}
	return project
}

func TestEachJobGetsItsOwnJDK(t *testing.T) {
	project := withJDKs(withJavaInCI("17").With(".github/workflows/nulls.yml", `on: push
jobs:
  nulls:
    steps:
      - {uses: actions/setup-java@v5, with: {java-version: 25}}
      - run: mvn compile -P nulls
`))
	stages := stacktest.Stages(t, project)
	const newer = "/usr/lib/jvm/b/bin/javac"
	for name, want := range map[string]string{"maven-test": "", "maven-fetch-2": newer, "maven-build": newer} {
		if got := stages[name].Env["VERIFY_JAVAC"]; got != want {
			t.Errorf("%s has the compiler %q, want %q", name, got, want)
		}
	}
	if entries := stacktest.Load(t, project).NotChecked; len(entries) > 0 {
		t.Errorf("not checked: %v", entries)
	}
}

func TestEachReleaseThatThisMachineLacksIsNamed(t *testing.T) {
	const job = "    steps: [{uses: actions/setup-java@v5, with: {java-version: N}}, run: mvn test]\n"
	workflow := "on: push\njobs:\n"
	for i, release := range []string{"8", "21", "8"} {
		workflow += "  job" + strconv.Itoa(i) + ":\n" + strings.Replace(job, "N", release, 1)
	}
	entries := stacktest.Load(t, withJDKs(withJavaInCI("17").With(".github/workflows/more.yml", workflow))).NotChecked
	if len(entries) != 2 || entries[1].Command != "the job job1 with Java 21" {
		t.Errorf("not checked: %v", entries)
	}
}

func TestAnInstalledJDKOfCIsReleaseIsChosen(t *testing.T) {
	for releases, want := range map[string]struct{ javac, note string }{
		"25":         {"/usr/lib/jvm/b/bin/javac", ""},
		"21, 25, 11": {"/usr/lib/jvm/b/bin/javac", "its commands run once here"},
		"11, 17":     {"", "its commands run once here"},
		"21":         {"", "it runs with this machine's Java 17"},
	} {
		project := withJDKs(withJavaInCI(releases))
		for name, stage := range stacktest.Stages(t, project) {
			if got := stage.Env["VERIFY_JAVAC"]; got != want.javac {
				t.Errorf("with Java %s in CI, %s has the compiler %q, want %q", releases, name, got, want.javac)
			}
		}
		note := ""
		for _, entry := range stacktest.Load(t, project).NotChecked {
			note, _, _ = strings.Cut(entry.Reason, ",")
		}
		if note != want.note {
			t.Errorf("with Java %s in CI, the note is %q, want %q", releases, note, want.note)
		}
	}
}

func withJavaInCI(releases string) stacktest.Files {
	return stacktest.Files{
		"pom.xml": "<project></project>", "src/test/java/ATest.java": "",
		".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n" +
			"    strategy: {matrix: {java: [" + releases + "]}}\n" +
			"    steps: [{uses: actions/setup-java@v4, with: {java-version: '${{ matrix.java }}'}},\n" +
			"      {run: mvn test}]",
	}
}
