package maven_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/stacktest"
)

func pomWith(body string) string { return "<project>" + body + "</project>" }

func checkstyleWith(body string) string {
	return pomWith(
		"<build><plugins><plugin><artifactId>maven-checkstyle-plugin</artifactId>" + body +
			"</plugin></plugins></build>",
	)
}

func TestStages(t *testing.T) {
	stacktest.WantStages(t, map[string]stacktest.Case{
		"a reactor": {Files: stacktest.Files{
			"pom.xml": "<?xml version='1.0' encoding='ISO-8859-1'?>" + pomWith(
				"<name>\xe9&oslash;</name><modules><module> a/ </module></modules>"+
					"<profiles><profile><modules><module>bench</module></modules></profile></profiles>",
			),
			"a/pom.xml":     pomWith("<modules><module>b/pom.xml</module><module>..</module></modules>"),
			"a/b/pom.xml":   "",
			"bench/pom.xml": "",
			"apart/pom.xml": "",
		}, Want: "maven-fetch maven-fetch:apart maven-test maven-test:apart"},
		"Checkstyle with rules": {
			Files: stacktest.Files{
				"pom.xml": checkstyleWith("<configuration><configLocation>c.xml</configLocation></configuration>"),
			},
			Want: "maven-fetch maven-fetch-2 maven-lint maven-test",
		},
		"Checkstyle with none": {
			Files: stacktest.Files{"pom.xml": checkstyleWith("")},
			Want:  "maven-fetch maven-test",
		},
		"Checkstyle in mvn test": {
			Files: stacktest.Files{
				"pom.xml": checkstyleWith(
					"<executions><execution><phase>validate</phase>" +
						"<goals><goal>check</goal></goals></execution></executions>",
				),
			},
			Want: "maven-fetch maven-test",
		},
	})
}

func TestOldSurefireProvider(t *testing.T) {
	for body, want := range map[string]string{
		"<artifactId>junit</artifactId> <version>4.13.2</version>": "surefire-junit4:2.12.4",
		"<artifactId>junit</artifactId> <version>3.8.1</version>":  "surefire-junit3:2.12.4",
		"<groupId>org.testng</groupId>":                            "surefire-testng:2.12.4",
		"<artifactId>maven-surefire-plugin</artifactId>":           "",
	} {
		fetch := strings.Join(stacktest.Files{"pom.xml": pomWith(body)}.Stages(t)["maven-fetch"].Argv, " ")
		if _, got, _ := strings.Cut(fetch, "-Dartifact=org.apache.maven.surefire:"); got != want {
			t.Errorf("with %s, it fetches %q, want %q", body, got, want)
		}
	}
}

func TestOnlyAJVMThatRunsNoTestsIsTuned(t *testing.T) {
	cases := map[string]string{"": "1", "<forkCount>2</forkCount>": "1", "<forkCount>0</forkCount>": ""}
	for body, want := range cases {
		test := stacktest.Files{"pom.xml": pomWith(body)}.Stages(t)["maven-test"]
		if got := test.Env["VERIFY_MAVEN_QUICK_START"]; got != want {
			t.Errorf("with %q, it is %q, want %q", body, got, want)
		}
	}
}

func TestTheFetchEditsOnlyThePOMsThatChooseTests(t *testing.T) {
	setsTest := func(plugin string) string {
		return "<build><plugins><plugin><artifactId>" + plugin +
			"</artifactId><configuration><test>A</test></configuration></plugin></plugins></build>"
	}
	fetch := stacktest.Files{
		"pom.xml": pomWith("<parent><relativePath>base/pom.xml</relativePath></parent>" +
			"<modules><module>a</module><module>b</module></modules><properties><test>A</test></properties>"),
		"a/pom.xml":    pomWith("<parent></parent>" + setsTest("maven-failsafe-plugin")),
		"b/pom.xml":    pomWith(setsTest("other-plugin")),
		"base/pom.xml": pomWith(setsTest("maven-surefire-plugin")),
	}.Stages(t)["maven-fetch"]
	if got := strings.Join(fetch.Argv[3:], " "); !strings.HasPrefix(got, "mvn a/pom.xml base/pom.xml -- mvn ") {
		t.Errorf("the script is given %q", got)
	}
	if !fetch.OwnCheckout {
		t.Error("other stages would see the edits")
	}
}

func TestAFormatterInTheBuildMayEditUnlessCIAsksGit(t *testing.T) {
	files := stacktest.Files{"pom.xml": "<project><build><plugins><plugin><executions><execution><goals>" +
		"<goal>apply</goal></goals></execution></executions></plugin></plugins></build></project>"}
	inherits := stacktest.Files{"pom.xml": "<project><parent><artifactId>house</artifactId></parent></project>"}
	if got := inherits.Stages(t)["maven-test"].DiscardEdits; !slices.Contains(got, "**") {
		t.Errorf("under a parent POM, the test may edit %v", got)
	}
	for ci, want := range map[string]bool{"mvn test": true, "mvn test\ngit diff --exit-code": false} {
		got := files.WithCI(ci).Stages(t)["maven-test"].DiscardEdits
		if slices.Contains(got, "**") != want {
			t.Errorf("with %q, the test may edit %v", ci, got)
		}
	}
}

func TestOldCompilersStartClean(t *testing.T) {
	with := func(body, end string) stacktest.Plan {
		files := stacktest.Files{"pom.xml": pomWith(body), "src/test/java/ATest.java": ""}
		return stacktest.Plan{Files: files, Stages: map[string]string{"maven-test": "--offline " + end}}
	}
	pinned := func(version string) string {
		return "<plugin><artifactId>maven-compiler-plugin</artifactId>\n<version>" + version + "</version></plugin>"
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"Maven's default": with("", "clean test"),
		"an old one":      with(pinned("3.7.0"), "clean test"),
		"by a property":   with("<compiler.plugin.version>3.1</compiler.plugin.version>"+pinned("${x}"), "clean test"),
		"a new one":       with(pinned("3.13.0"), "test"),
		"a parent's":      with("<parent></parent>", "test"),
	})
}

func TestAParentFromElsewhereMayInsistOnTests(t *testing.T) {
	for parent, want := range map[string]bool{"company-root": true, "spring-boot-starter-parent": false} {
		stages := stacktest.Files{
			"pom.xml":                  pomWith("<parent><artifactId>" + parent + "</artifactId></parent>"),
			"src/test/java/ATest.java": "",
		}.Stages(t)
		if got := slices.Contains(stages["maven-fetch-provider"].Argv, "--fail-never"); got != want {
			t.Errorf("with the parent %s, the first fetch may fail: %v, want %v", parent, got, want)
		}
	}
}

func TestTheInvokersBuildsAreNamed(t *testing.T) {
	const plugin = "<plugin><artifactId>maven-invoker-plugin</artifactId>" +
		"<executions><execution><goals><goal>install</goal></goals></execution></executions></plugin>"
	project := stacktest.Files{"pom.xml": pomWith("<build><plugins>" + plugin + "</plugins></build>")}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"verify": {
			Files: project.WithCI("mvn verify"), Stages: map[string]string{"maven-test": "-Dinvoker.skip clean verify"},
			NotChecked: "they install the project, and download as they run",
		},
		"package": {
			Files: project.WithCI("mvn package"), Stages: map[string]string{"maven-test": "--offline clean package"},
		},
	})
}

func TestAnotherVersionOfMavenIsNamed(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{"from the wrapper": {
		Files: stacktest.Files{"pom.xml": pomWith("")}.
			WithCI("mvn a::maven-wrapper-plugin:3:wrapper -Dmaven=4.0.0\nmvn test"),
		Stages:     map[string]string{"maven-test": "test"},
		NotChecked: "the calls after it run here with the project's own version of Maven",
	}})
}

func TestTheWrapperGetsItsJarFirst(t *testing.T) {
	const jar = ".mvn/wrapper/maven-wrapper.jar"
	files := stacktest.Files{"pom.xml": pomWith(""), "mvnw": "java -cp " + jar}.
		With(".mvn/wrapper/maven-wrapper.properties", "")
	stages := files.Stages(t)
	needs, outputs := stages["maven-test"].Needs, glob.Set(stages["maven-wrapper"].Outputs)
	if !slices.Contains(needs, "maven-wrapper") || !outputs.Match(jar) {
		t.Errorf("the tests need %v, and the wrapper leaves %v", needs, outputs)
	}
	others := map[string]stacktest.Files{"committed": files.With(jar, ""), "not used": files.With("mvnw", "")}
	for name, files := range others {
		if _, found := files.Stages(t)["maven-wrapper"]; found {
			t.Errorf("a jar that is %s has a stage", name)
		}
	}
}

func TestAPOMThatGathersTheProjectAboveIsLeftAlone(t *testing.T) {
	files := stacktest.Files{
		"pom.xml": pomWith(""), "src/test/java/ATest.java": "",
		"aggregate/pom.xml": pomWith("<modules><module>..</module></modules>"),
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"by CI too": {Files: files.WithCI("mvn test"), Stages: map[string]string{"maven-test": "test"}},
	})
}
