package maven_test

import (
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

type stages = map[string]string

func TestClaims(t *testing.T) {
	single := stacktest.Files{"pom.xml": ""}
	reactor := stacktest.Files{"pom.xml": pomWith("<modules><module>a</module></modules>"), "a/pom.xml": ""}
	bound := func(name, goal string) stacktest.Files {
		return stacktest.Files{
			"pom.xml": pomWith("<build><plugins><plugin><artifactId>" + name + "</artifactId><executions>" +
				"<execution><goals><goal>" + goal + "</goal></goals></execution>" +
				"</executions></plugin></plugins></build>"),
		}
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"Failsafe": {
			Files:  bound("maven-failsafe-plugin", "verify"),
			Stages: stages{"maven-test": " verify"},
		},
		"a check bound to verify": {
			Files:  bound("spotless-maven-plugin", "check"),
			Stages: stages{"maven-test": " verify"},
		},
		"a plugin for releases": {
			Files:  bound("maven-gpg-plugin", "sign"),
			Stages: stages{"maven-test": "--offline test"},
		},
		"a module that unpacks another": {
			Files: reactor.With(
				"a/pom.xml",
				"<goal>unpack-dependencies</goal>",
			),
			Stages: stages{"maven-test": " package"},
		},
		"the subprojects of Maven 4": {
			Files:  reactor.With("pom.xml", pomWith("<modelVersion>4.1.0</modelVersion><packaging>pom</packaging>")),
			Stages: stages{"maven-test": "--fail-at-end test"},
		},
		"flags": {
			Files: single.With(
				"ci.xml",
				"",
			).WithCI(
				"mvn -B -fae -ntp -s ci.xml -Pit clean install jacoco:report sonar:sonar",
			),
			Stages:     stages{"maven-test": "--offline -s ci.xml -Pit clean verify"},
			NotChecked: "its goal sonar:sonar needs the network",
		},
		"a build that the tests cover, and a goal": {
			Files:  single.WithCI("mvn package -DskipTests\nmvn -s /etc/mine.xml verify\nmvn spotless:check"),
			Stages: stages{"maven-test": "--offline clean verify", "maven-lint": "--offline spotless:check"},
		},
		"a build that does what the tests skip": {
			Files: single.WithCI("mvn install -DskipTests\nmvn verify -Dmaven.javadoc.skip"),
			Stages: stages{
				"maven-test": "-Dmaven.javadoc.skip clean verify", "maven-build": "-DskipTests clean verify",
			},
		},
		"a build with a property of its own": {
			Files:  single.WithCI("mvn compile -Dstrict\nmvn verify"),
			Stages: stages{"maven-test": "--offline clean verify", "maven-build": "-Dstrict compile"},
		},
		"a build that skips more": {
			Files:  single.WithCI("mvn -Pa install -DskipTests -Dgpg.skip -Dx.skip\nmvn -Dx.skip verify -Pa"),
			Stages: stages{"maven-test": "-Dx.skip -Pa clean verify"},
		},
		"a module of a reactor that is gone": {
			Files: single.With("old/a/pom.xml",
				"<project><parent><artifactId>old</artifactId><version>1-SNAPSHOT</version></parent></project>"),
			Stages: stages{"maven-test": " test"},
		},
		"tests after an install": {
			Files: reactor.WithCI("mvn install -DskipTests\nmvn test"),
			Stages: stages{
				"maven-test": "-Dmaven.javadoc.skip clean package", "maven-build": "-DskipTests clean verify",
			},
		},
		"Checkstyle that CI does not reach": {
			Files:  bound("maven-checkstyle-plugin", "check").WithCI("mvn test"),
			Stages: stages{"maven-test": " test", "maven-lint?": "checkstyle:check@default"},
		},
		"Checkstyle that it does": {
			Files: bound(
				"maven-checkstyle-plugin",
				"check",
			).WithCI(
				"mvn verify",
			),
			Stages: stages{"maven-test": " verify"},
		},
		"scripts": {
			Files:      single.WithCI("mvn verify -Pit | tee log", "for p in $(ls); do mvn test -P$p; done"),
			Stages:     stages{"maven-test": "-Pit clean verify"},
			NotChecked: "it runs mvn in a way that only a shell can follow",
		},
		"the default goal": {
			Files: single.With(
				"pom.xml",
				pomWith("<build><defaultGoal>clean verify pmd:check</defaultGoal></build>"),
			).WithCI(
				"mvn -B",
			),
			Stages: stages{"maven-test": "clean verify pmd:check"},
		},
		"a goal before the phase, and tests that a later call repeats": {
			Files:      single.WithCI("mvn test\nmvn antlr4:antlr4 verify pmd:check jib:build"),
			Stages:     stages{"maven-test": "clean antlr4:antlr4 verify pmd:check"},
			NotChecked: "its goal jib:build needs the network",
		},
		"a second build system": {
			Files:  single.With("build.gradle", "").WithCI("mvn test"),
			Stages: stages{"maven-test": " test"},
		},
	})
}

func TestFetchRunsReports(t *testing.T) {
	fetch := stacktest.Files{"pom.xml": ""}.WithCI("mvn verify pmd:check checkstyle:checkstyle").
		Command(t, "maven-fetch")
	for option, want := range map[string]bool{
		"-Dpmd.skip": false, "-Dcheckstyle.skip": false, "-Dmaven.javadoc.skip": true,
	} {
		if strings.Contains(fetch, option) != want {
			t.Errorf("has %s: want %v in %s", option, want, fetch)
		}
	}
}

func TestAProjectIsBuiltWithThoseThatItsJobInstalls(t *testing.T) {
	files := stacktest.Files{
		"core/pom.xml": "<project><artifactId>core</artifactId></project>", "app/src/test/java/ATest.java": "",
		"app/pom.xml": "<project><artifactId>app</artifactId>" +
			"<dependency><artifactId>core</artifactId></dependency></project>",
		"other/pom.xml": "<project><artifactId>other</artifactId></project>",
	}
	for job, want := range map[string]bool{
		"mvn -f core install\nmvn -f app test": true, "cd core; mvn install; cd ../app; mvn test": true,
		"mvn -f other install\nmvn -f app test": false, "mvn -f app test\nmvn -f core install": false,
	} {
		got := files.WithCI(job).Command(t, "maven-test:app")
		if strings.HasSuffix(got, "mvn :app . ../core -- mvn --batch-mode --offline clean package") != want {
			t.Errorf("%q: the command is %s", job, got)
		}
	}
}
