package verifiers

import (
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/verifiers/kit"
)

// allowEdits lets built-in stages rewrite the tracked files that CI would let them. An install or a build may
// regenerate any file, and a test may use a database. None may if CI asks git what has changed.
func (s *Survey) allowEdits(stages []dsl.Stage) {
	isGated := !s.root.AllowsEdits()
	for i, stage := range stages {
		label, _, _ := strings.Cut(stage.Name, ":")
		job := append(strings.Split(label, "-"), "")[1]
		switch {
		case !stage.BuiltIn || stage.Fixes || stage.DiscardEdits != nil:
		case stage.Network.Open && stage.DiscardNewFiles, !isGated && kit.IsAmong("build prepare", job):
			stages[i].DiscardEdits = []string{"**"}
		case !isGated && job == "test":
			stages[i].DiscardEdits = []string{"**/*.{db,sqlite,sqlite3}", "**/.coverage"}
		}
	}
}
