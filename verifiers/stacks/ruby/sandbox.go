package ruby

import (
	_ "embed"
	"path/filepath"
	"strings"

	"example.com/verify/internal/toolneeds"
)

// rspecExitCheck is Ruby, since RSpec reads its options as a template.
//
//go:embed exit.rspec
var rspecExitCheck string

//go:embed exit.rb
var testUnitExitCheck string

func sandboxNeeds() toolneeds.Tool {
	return toolneeds.Tool{
		Programs:   []string{"ruby", "bundle", "bundler", "gem"},
		Toolchains: []string{".rbenv", ".rvm", ".rubies", ".gem/ruby", ".local/share/gem"},
		Variables: toolneeds.Variables{
			Toolchains: []string{"RBENV_ROOT", "GEM_HOME"},
			Always:     []string{"RBENV_VERSION", "GEM_PATH"},
			Options:    []string{"RUBYOPT"},
		},
		Settings:    []toolneeds.Settings{{Path: ".bundle/config", Online: true}, {Path: ".gemrc", Online: true}},
		Files:       map[string]string{".rspec": rspecExitCheck},
		Adapt:       withExitCheck,
		Unreachable: []string{"could not fetch specs from", "could not reach host"},
		TooOld:      []string{"your ruby version is", "requires ruby version", "current ruby version is"},
	}
}

// withExitCheck has Ruby itself load the check for test-unit. The runner's own
// settings file would not do, since it brings YAML into the tests' process.
func withExitCheck(s toolneeds.Sandbox) []toolneeds.Variable {
	file := s.Install("verify-exit.rb", testUnitExitCheck)
	switch {
	case file == "":
		return nil
	case !strings.ContainsAny(file, " \t\r\n"):
		return []toolneeds.Variable{{Name: "RUBYOPT", Value: "-r" + file}}
	case s.IsConfigured("RUBYLIB"):
		return nil
	}
	// RUBYOPT has no quotes.
	return []toolneeds.Variable{
		{Name: "RUBYLIB", Value: filepath.Dir(file)}, {Name: "RUBYOPT", Value: "-r" + filepath.Base(file)},
	}
}
