package pipeline

import (
	"testing"

	"example.com/verify/result"
)

func TestTheSummaryStartsWithWhatDecidesTheVerdict(t *testing.T) {
	failed := func(name string, code result.Code) result.Stage {
		stage := result.Stage{Name: name, Advisory: name == "lint"}
		stage.Status, stage.Code = result.StatusFailed, code
		return stage
	}
	lint, test := failed("lint", result.CodeExitNonzero), failed("test", result.CodeExitNonzero)
	fetch := failed("fetch", result.CodeRegistryUnreachable)
	for want, stages := range map[string][]result.Stage{
		"fetch could not be verified; lint (advisory) failed; 0 of 2 stages passed": {lint, fetch},
		"test failed; fetch could not be verified; 0 of 2 stages passed":            {fetch, test},
		"0 of 1 stage passed; lint (advisory) failed":                               {lint},
	} {
		if got := summarize(&result.Run{Stages: stages}); got != want {
			t.Errorf("summary = %q, want %q", got, want)
		}
	}
}
