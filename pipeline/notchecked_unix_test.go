//go:build unix

package pipeline_test

import (
	"strings"
	"testing"

	"example.com/verify/pipeline"
	"example.com/verify/result"
)

func TestAStepThatAToolSkipsIsNotChecked(t *testing.T) {
	m := newMachine(t, result.LevelNone)
	// Maven says this once for each module.
	const skipped = "[WARNING] Goal makeBom requires online mode for execution " +
		"but Maven is currently offline, skipping\n"
	m.write("log", skipped+skipped)
	m.write("verify.hcl", `stage "build" { command = ["cat", "log"] }`)
	run := m.run()
	if len(run.NotChecked) != 1 || run.NotChecked[0].Command != "makeBom" || len(run.Problems) > 0 {
		t.Fatalf("not checked: %+v, problems: %+v", run.NotChecked, run.Problems)
	}

	otherShard := *run
	otherShard.Stages, otherShard.NotChecked = nil, nil
	merged, err := pipeline.Merge([]*result.Run{&otherShard, run}, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, summary := range []string{run.Summary, merged.Summary} {
		if !strings.HasSuffix(summary, "1 of 1 stage passed; 1 not checked") {
			t.Errorf("summary = %q", summary)
		}
	}
}
