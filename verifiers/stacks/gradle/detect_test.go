package gradle_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestStages(t *testing.T) {
	stacktest.WantStages(t, map[string]stacktest.Case{
		"an included build after settings for plugins on one line": {Files: stacktest.Files{
			"settings.gradle":     "pluginManagement { repositories { mavenCentral() } }\nincludeBuild 'lib'",
			"lib/settings.gradle": "",
		}, Want: "gradle-fetch gradle-fetch:lib gradle-test gradle-test:lib"},
		"a Gradle build of several": {Files: stacktest.Files{
			"settings.gradle.kts": "pluginManagement {\n  includeBuild(\"logic\")\n}\n" +
				"include(\"a\")\nincludeBuild(\"lib\")",
			"a/build.gradle.kts":       "plugins {\n  checkstyle\n}",
			"buildSrc/settings.gradle": "",
			"logic/settings.gradle":    "",
			"lib/settings.gradle":      "",
		}, Want: "gradle-fetch gradle-fetch:lib gradle-lint gradle-test gradle-test:lib"},
	})
}
