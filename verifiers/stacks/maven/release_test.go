package maven_test

import (
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestJavaIsOpenedOnlyWhereCIHasNoNewerOne(t *testing.T) {
	for releases, want := range map[string]bool{"1.8": true, "8, 11": true, "8, 17": false, "ea": false} {
		files := stacktest.Files{
			"pom.xml": "<project></project>", "src/test/java/ATest.java": "",
			".github/workflows/ci.yml": "on: pull_request\njobs:\n  a:\n" +
				"    strategy: {matrix: {java: [" + releases + "]}}\n" +
				"    steps: [{uses: actions/setup-java@v4, with: {java-version: '${{ matrix.java }}'}},\n" +
				"      {run: mvn test}]",
		}
		options := files.Stages(t)["maven-test"].Env["JDK_JAVA_OPTIONS"]
		if got := strings.Contains(options, "java.base/java.lang="); got != want {
			t.Errorf("with Java %s in CI, the options are %q", releases, options)
		}
	}
}
