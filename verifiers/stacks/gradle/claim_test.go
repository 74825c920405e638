package gradle_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

type stages = map[string]string

func TestClaims(t *testing.T) {
	build := stacktest.Files{"build.gradle": "plugins { id 'checkstyle' }"}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"no CI": {Files: build, Stages: stages{
			"gradle-test": "check --exclude-task=checkstyleMain --exclude-task=checkstyleTest",
			"gradle-lint": "checkstyleTest",
		}},
		"flags, and a second build system": {
			Files: build.With(
				"pom.xml",
				"",
			).WithCI(
				"./gradlew clean build -Pslow=true -x javadoc --scan --info sonar",
			),
			Stages:     stages{"gradle-test": "--no-build-cache build -Pslow=true -x javadoc"},
			NotChecked: "its task sonar needs the network or a device",
		},
		"a task that an earlier one has run": {
			Files: build.WithCI("gradle build --warning-mode all\ngradle check\ngradle test -Pslow"),
			Stages: stages{
				"gradle-fetch": "verifyFetch build check test",
				"gradle-test":  "mode all", "gradle-test-2": "test -Pslow",
			},
		},
		"a project with settings of its own": {
			Files:  stacktest.Files{"settings.gradle": "include 'a'", "a/settings.gradle": "", "a/build.gradle": ""},
			Stages: stages{"gradle-test": " check"},
		},
		"CI that skips the tests": {
			Files: build.WithCI("gradle assemble\ngradle spotlessCheck"),
			Stages: stages{
				"gradle-build":   " assemble",
				"gradle-lint":    " spotlessCheck",
				"gradle-lint-2?": "checkstyleTest",
				"gradle-test":    " test",
			},
		},
	})
}
