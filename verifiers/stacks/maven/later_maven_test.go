package maven_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestALaterMavenIsFetchedOnlyWhereItIsNeeded(t *testing.T) {
	const (
		old, later = "boot/plexus-classworlds", "boot/plexus-classworlds $MAVEN_ARGS"
		jupiter    = "<groupId>org.junit.jupiter</groupId>"
		pinned     = "<artifactId>maven-surefire-plugin</artifactId><version>3.5.0</version>"
	)
	plans := map[string]stacktest.Plan{}
	for name, c := range map[string]struct {
		pom, script string
		fetches     bool
	}{
		"JUnit 5":                  {jupiter, old, true},
		"the compiler's release":   {"<maven.compiler.release>17</maven.compiler.release>", old, true},
		"a rule of Enforcer":       {"<requireMavenVersion><version>[3.9,)</version></requireMavenVersion>", old, true},
		"a version of Surefire":    {jupiter + pinned, old, false},
		"a machine that has it":    {jupiter, later, false},
		"a version manager's shim": {jupiter, "exec mise", false},
	} {
		stages := map[string]string{"maven-test": "test"}
		if c.fetches {
			stages["maven-manager"] = "3.9.16"
		}
		files := stacktest.Files{"pom.xml": "<project>" + c.pom + "</project>", "src/test/java/ATest.java": ""}
		plans[name] = stacktest.Plan{Files: files, Release: c.script, Stages: stages}
	}
	stacktest.WantPlans(t, plans)
}
