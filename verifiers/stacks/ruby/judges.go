package ruby

import "example.com/verify/internal/judges"

func judgeRules() judges.Rules {
	return judges.Rules{
		Tests:     []string{"**/spec/**/*.rb", "**/spec/{fixtures,cassettes}/**", "**/*_{spec,test}.rb"},
		Settings:  []string{"**/.rspec", "**/.rubocop*.yml", "**/.standard*.yml"},
		Manifests: []string{"**/{Gemfile,Gemfile.lock,*.gemspec}"},
	}
}
