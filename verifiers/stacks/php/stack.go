// Package php is the stack for PHP projects, with Composer and PHPUnit.
package php

import (
	"embed"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers/kit"
)

//go:embed *.hcl
var files embed.FS

// Stack returns the stack.
func Stack() kit.Stack {
	return kit.Stack{
		Name:    "php",
		Markers: []string{"composer.json", "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"},
		Files:   files,
		Detect:  detect,
		Judges:  judgeRules,
		Sandbox: sandboxNeeds,
		Tests:   testTool,
	}
}

func sandboxNeeds() toolneeds.Tool {
	return toolneeds.Tool{
		Programs:   []string{"composer"},
		Toolchains: []string{".phpenv", ".phpbrew"},
		Settings: []toolneeds.Settings{
			{Path: ".config/composer/config.json", Scrub: toolneeds.OnlyIfPublic, Online: true},
			{Path: ".config/composer/auth.json", Online: true},
		},
		Unreachable: []string{"curl error 6 ", "curl error 7 ", "curl error 28 "},
		TooOld:      []string{"your php version (", "require a php version"},
	}
}
