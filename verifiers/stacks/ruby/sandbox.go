package ruby

import "example.com/verify/internal/toolneeds"

func sandboxNeeds() toolneeds.Tool {
	return toolneeds.Tool{
		Programs:   []string{"ruby", "bundle", "bundler", "gem"},
		Toolchains: []string{".rbenv", ".rvm", ".rubies", ".gem/ruby", ".local/share/gem"},
		Variables: toolneeds.Variables{
			Toolchains: []string{"RBENV_ROOT", "GEM_HOME"},
			Always:     []string{"RBENV_VERSION", "GEM_PATH"},
		},
		Settings:    []toolneeds.Settings{{Path: ".bundle/config", Online: true}, {Path: ".gemrc", Online: true}},
		Unreachable: []string{"could not fetch specs from", "could not reach host"},
		TooOld:      []string{"your ruby version is", "requires ruby version", "current ruby version is"},
	}
}
