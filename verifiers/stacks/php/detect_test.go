package php_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestPlans(t *testing.T) {
	const report = " --log-junit .verify-tests.xml"
	library := stacktest.Files{
		"composer.json": `{"require-dev": {"phpstan/phpstan": "2"},
			"scripts": {"test": "phpunit --coverage-clover a.xml --testsuite unit"}}`,
		"phpunit.xml.dist": "",
		"phpstan.neon":     "",
		"tests/ATest.php":  "",
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"nothing to check": {Files: stacktest.Files{"composer.json": "{}"}},
		"Composer": {Files: library, Stages: map[string]string{
			"php-fetch": "--no-progress", "php-test": "phpunit" + report, "php-types": "--error-format=raw",
		}},
		"CI's script": {Files: library.WithCI("composer test"), Stages: map[string]string{
			"php-test": "phpunit --testsuite unit" + report, "php-types?": "--error-format=raw",
		}},
	})
}
