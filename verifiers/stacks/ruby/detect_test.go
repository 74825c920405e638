package ruby_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestPlans(t *testing.T) {
	specs := stacktest.Files{"Gemfile": "gem 'rubocop'", ".rubocop.yml": "", "spec/a_spec.rb": ""}
	const report = " --format progress --format json --out .verify-tests.json"
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"only a site": {Files: stacktest.Files{"Gemfile": "gem 'jekyll'"}},
		"RSpec": {Files: specs, Stages: map[string]string{
			"ruby-test": "bundle exec rspec" + report, "ruby-lint": "bundle exec rubocop",
		}},
		"CI's flags, and its gates": {Files: specs.WithCI("bundle exec rspec --tag fast"), Stages: map[string]string{
			"ruby-test": "rspec --tag fast" + report, "ruby-lint?": "rubocop",
		}},
		"Minitest through Rake": {
			Files:  stacktest.Files{"Rakefile": "Minitest::TestTask.create", "test/test_a.rb": ""},
			Stages: map[string]string{"ruby-test": "rake test"},
		},
		"Rails": {
			Files:  stacktest.Files{"Gemfile": "", "bin/rails": "", "test/models/a_test.rb": ""},
			Stages: map[string]string{"ruby-test": "bundle exec rails test"},
		},
	})
}
