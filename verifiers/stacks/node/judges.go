package node

import (
	"regexp"

	"example.com/verify/internal/judges"
	"example.com/verify/verifiers/kit"
)

func judgeRules() judges.Rules {
	return judges.Rules{
		Tests: []string{
			"**/{*.test,*.spec,*_test,*-test,test-*,test}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}",
			"**/__mocks__/**",
		},
		Settings: []string{
			"**/{jest,vitest,eslint,prettier,playwright,ava}.{config,setup,workspace}.*",
			"**/tsconfig*.json",
			"**/biome.json*",
			"**/.{mocharc,eslintrc,eslintignore,prettierrc,prettierignore,nycrc,c8rc,taprc,oxlintrc}*",
			"**/bunfig.toml",
			"lint.{js,mjs,cjs}",
		},
		Parts: []judges.Part{{Files: []string{"**/package.json"}, Find: judges.Members(judgeOfManifest)}},
		Manifests: []string{
			"**/{package.json,package-lock.json,npm-shrinkwrap.json,yarn.lock,pnpm-lock.yaml,bun.lock,bun.lockb}",
			"**/patches/**",
		},
	}
}

// judgeOfManifest picks the scripts that check the code, and the tools' settings, from package.json.
func judgeOfManifest(path string) (blank string, ok bool) {
	const checks = `(test|lint|check|type-?check|types|format|unit|coverage)\b`
	switch {
	case regexp.MustCompile(`^scripts\.(pre|post)` + checks).MatchString(path):
		return `""`, true
	case kit.IsAmong("jest mocha ava tap c8 nyc eslintConfig prettier xo standard", path):
		return "{}", true
	case path == "eslintIgnore":
		return "[]", true
	}
	return "", regexp.MustCompile(`^scripts\.` + checks).MatchString(path)
}
