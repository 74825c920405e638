package php

import "example.com/verify/internal/judges"

func judgeRules() judges.Rules {
	return judges.Rules{
		Tests:     []string{"**/*.phpt"},
		Settings:  []string{"**/{phpunit,psalm,phpcs,.phpcs}*.xml*", "**/phpstan*.neon*", "**/.php-cs-fixer*.php"},
		Manifests: []string{"**/composer.{json,lock}"},
	}
}
