package ruby

import (
	_ "embed"

	"example.com/verify/internal/toolneeds"
)

// exitCheck is Ruby, since RSpec reads its options as a template.
//
//go:embed exit.rspec
var exitCheck string

func sandboxNeeds() toolneeds.Tool {
	return toolneeds.Tool{
		Programs:   []string{"ruby", "bundle", "bundler", "gem"},
		Toolchains: []string{".rbenv", ".rvm", ".rubies", ".gem/ruby", ".local/share/gem"},
		Variables: toolneeds.Variables{
			Toolchains: []string{"RBENV_ROOT", "GEM_HOME"},
			Always:     []string{"RBENV_VERSION", "GEM_PATH"},
		},
		Settings:    []toolneeds.Settings{{Path: ".bundle/config", Online: true}, {Path: ".gemrc", Online: true}},
		Files:       map[string]string{".rspec": exitCheck},
		Unreachable: []string{"could not fetch specs from", "could not reach host"},
		TooOld:      []string{"your ruby version is", "requires ruby version", "current ruby version is"},
	}
}
