package makefile

import "example.com/verify/internal/judges"

// checkRules matches a rule that is named as a check, with its recipe.
const checkRules = `(?m)^((?:test|check|lint|verify|vet|unit|typecheck)[\w./-]*)[ \t]*::?(?:[^=\n].*)?(?:\n[ \t].*)*`

func judgeRules() judges.Rules {
	return judges.Rules{
		Parts: []judges.Part{
			{Files: []string{"**/{Makefile,GNUmakefile,justfile}"}, Appendable: true, Find: judges.Matches(checkRules)},
		},
	}
}
