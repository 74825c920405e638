package gradle

import "example.com/verify/internal/judges"

func judgeRules() judges.Rules {
	return judges.Rules{
		Tests:    []string{"**/src/*{Test,TestFixtures}/**"},
		Settings: []string{"**/gradlew", "**/config/{checkstyle,detekt,pmd,spotbugs}/**", "**/detekt*.yml"},
		Parts: []judges.Part{
			{Files: []string{"**/*.gradle{,.kts}"}, Appendable: true, Find: judges.Matches(checkBlocks)},
		},
	}
}

// checkBlocks matches the top-level blocks that configure tests and linters.
const checkBlocks = `(?m)^((?:(?:tasks\.)?(?:test|check|checkstyle\w*|pmd\w*|spotbugs\w*|` +
	`spotless|detekt|ktlint|jacocoTestCoverage\w*)\b|` +
	`tasks\.\w+[<(]["']?(?:[Tt]est|Checkstyle)\b)[^{\n]*)\{(?:.*\}\r?$|(?s:.*?)^\})`
