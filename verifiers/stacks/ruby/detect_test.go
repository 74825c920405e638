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

func TestMachineGemsServeOnlyWhereAnOldOneWillDo(t *testing.T) {
	for gemfile, want := range map[string]string{
		"gem 'rake'\ngem 'rspec', require: false\n": "or-machine",
		"gem 'rbs', '~> 3.4'\n":                     "or-machine",
		"gem 'rake'\n  gem \"rbs\"\n":               "only",
		"gem('rbs', require: false)\n":              "only",
	} {
		fetch := stacktest.Files{"Gemfile": gemfile, "spec/a_spec.rb": ""}.Stages(t)["ruby-fetch"]
		if got := fetch.Argv[len(fetch.Argv)-1]; got != want {
			t.Errorf("for %q the install ends with %s, want %s", gemfile, got, want)
		}
	}
}

func TestAProjectAmongTheTestsThatCILeavesAlone(t *testing.T) {
	files := stacktest.Files{"test/acceptance/Gemfile": "gem 'rspec'", "test/acceptance/spec/a_spec.rb": ""}
	if got := files.WithCI("bats t").Names(t); got != "ci-test-bats" {
		t.Errorf("the stages are %s", got)
	}
}
