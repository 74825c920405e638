package golang

import "example.com/verify/internal/judges"

func judgeRules() judges.Rules {
	return judges.Rules{
		Tests:     []string{"**/*_test.go"},
		Settings:  []string{"**/.golangci.{yml,yaml,toml,json}", "**/{staticcheck.conf,revive.toml}"},
		Manifests: []string{"**/go.{mod,sum,work}"},
	}
}
