package maven

import (
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/judges"
)

func judgeRules() judges.Rules {
	return judges.Rules{
		Tests: []string{"**/src/it/**"},
		Settings: []string{
			"**/junit-platform.properties", "**/checkstyle*.xml", "**/checkstyle/*.xml",
			"**/{pmd,spotbugs,findbugs}*.xml",
			"**/mvnw", "**/.mvn/*.{config,xml}",
		},
		Parts: []judges.Part{{Files: []string{"**/pom.xml"}, Find: judgesOfPOM}},
	}
}

// judgesOfPOM finds the plugins that check the code, and the properties that configure them.
func judgesOfPOM(text []byte) []judges.Span {
	const checkers = `surefire|failsafe|checkstyle|pmd|cpd|spotbugs|jacoco|spotless|enforcer|rat`
	const pattern = `(?s)<plugin>.*?<artifactId>\s*([^<\s]*).*?</plugin>|` +
		`<((?:` + checkers + `|maven\.test)\.[\w.]+|` +
		`skipTests|skipITs|test|groups|excludedGroups|argLine)>[^<]*</[\w.]+>`
	checks := regexp.MustCompile(`^\["" |\b(` + checkers + `)\b`)
	return slices.DeleteFunc(judges.Matches(pattern)(text), func(s judges.Span) bool {
		// The plugin that a version belongs to may be a dependency too, or be declared in another file.
		return !checks.MatchString(s.Key) || strings.Contains(s.Key, ".version")
	})
}
